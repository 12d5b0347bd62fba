#include "sim/engine/core.h"

#include <math.h>

/* Every instruction passes through these functions. They are inlined into two copies of the loop,
 * with sites and without, so that neither pays for the other. */
#define HOT static inline __attribute__((always_inline))

enum {
    AMOUNT_PERIOD = 256, /* amounts are recorded about this often, for a timeline's counters */
    STEPS_PER_TURN = 1 << 20,
};

/* Zeroed, with room after it so that two cores' threads share no cache line. */
static void *allocate_padded(size_t size) {
    return calloc(size + _Alignof(struct core), 1);
}

bool core_init(struct core *core, const struct core *prototype, uint32_t index,
               struct error *error) {
    const struct model *model = prototype->model;
    size_t completions = model->queue_names.list.count * prototype->queue_history;
    *core = *prototype;
    core->events = core->sink.get_core(core->sink.context, index);
    core->index = index;
    for (uint32_t unit = 0; unit < model->unit_count; unit++)
        core->unit_ids[unit] = core->ids[model->units[unit]];
    core->slots = allocate_padded(model->slot_count * sizeof *core->slots);
    core->busy_starts = allocate_padded(model->unit_count * sizeof *core->busy_starts);
    core->completions = allocate_padded(completions * sizeof *core->completions);
    if (core->slots && core->busy_starts && core->completions)
        return true;
    core_release(core);
    return FAIL_MEMORY(error);
}

void core_release(struct core *core) {
    free(core->slots);
    free(core->busy_starts);
    free(core->completions);
}

HOT void close_slice(struct core *core) {
    if (core->now > core->open_start)
        core->sink.slice(core->events, core->ids[core->open_name], core->open_start,
                         core->now - core->open_start);
    core->open_start = core->now;
}

HOT void close_busy(struct core *core, uint32_t unit) {
    uint64_t start = core->busy_starts[unit], end = core->slots[unit].ready;
    if (end > start)
        core->sink.slice(core->events, core->unit_ids[unit], start, end - start);
    core->busy_starts[unit] = end;
}

/* Only this moves the clock, so every cycle is recorded under some name. */
HOT void advance(struct core *core, model_name name, uint64_t cycles, model_name site,
                 model_name waits_for, bool has_sites) {
    if (has_sites) {
        const qtrace_id *ids = core->ids;
        core->sink.slice_at(core->events, ids[name], core->now, cycles, ids[site], ids[waits_for]);
    } else if (name != core->open_name) {
        close_slice(core);
        core->open_name = name;
    }
    core->now += cycles;
}

static void wait_for(struct core *core, struct slot slot, model_name site) {
    if (slot.ready > core->now)
        advance(core, slot.stall, slot.ready - core->now, site, slot.site, core->has_sites);
}

static void flush_amounts(struct core *core) {
    core->issued += core->pending_amounts[WORK_INSTRUCTIONS];
    for (size_t i = WORK_TYPED_MACS; i < WORK_VECTOR_OPS; i++)
        core->pending_amounts[WORK_MACS] += core->pending_amounts[i];
    for (size_t i = 0; i < COUNT_OF(core->pending_amounts); i++) {
        if (core->pending_amounts[i])
            core->sink.amount(core->events, core->ids[core->model->work_amounts[i]],
                              core->pending_start, core->pending_amounts[i]);
        core->pending_amounts[i] = 0;
    }
    core->pending_start = core->now;
}

void core_flush(struct core *core) {
    if (!core->has_sites) {
        for (uint32_t unit = 0; unit < core->model->unit_count; unit++)
            close_busy(core, unit);
        close_slice(core);
    }
    flush_amounts(core);
}

/* Like wait_for(), but amounts are not spread over a long wait. */
static void idle_until(struct core *core, struct slot slot, model_name site) {
    bool is_long = slot.ready > core->now + AMOUNT_PERIOD;
    if (is_long)
        core_flush(core);
    wait_for(core, slot, site);
    if (is_long)
        core->pending_start = core->now;
}

/* Finds the input that is ready last. The whole wait is blamed on it. */
HOT struct slot latest_read(const struct core *core, const struct step *step,
                            const struct slot_use *uses) {
    struct slot latest = {.ready = core->now};
    for (const struct slot_use *use = uses; use < uses + step->read_count; use++)
        if (core->slots[use->slot].ready > latest.ready)
            latest = core->slots[use->slot];
    return latest;
}

/* Starts the step now. Its results come `delay` cycles later than its class says. */
HOT void start(struct core *core, const struct step *step, const struct slot_use *uses,
               uint64_t delay, bool has_sites) {
    uint64_t now = core->now;
    const struct slot_use *use = uses + step->read_count;
    for (uint32_t left = step->write_count; left > 0; left--, use++)
        core->slots[use->slot] = (struct slot){now + delay + use->cycles, use->stall, step->site};
    advance(core, step->name, step->issue, step->site, 0, has_sites);
    qtrace_id site = has_sites ? core->ids[step->site] : 0;
    for (const struct slot_use *end = use + step->hold_count; use < end; use++) {
        if (has_sites) {
            core->sink.slice_at(core->events, core->unit_ids[use->slot], now, use->cycles, site, 0);
            if (use->cycles <= step->issue)
                continue; /* it is free again before anything can ask */
        } else if (core->slots[use->slot].ready != now) {
            close_busy(core, use->slot);
            core->busy_starts[use->slot] = now;
        }
        core->slots[use->slot] = (struct slot){now + use->cycles, use->stall, step->site};
    }
    core->completion = MAX(core->completion, now + delay + step->latency);
    core->pending_amounts[WORK_INSTRUCTIONS]++;
    core->pending_amounts[step->mac_type] += step->macs;
    core->pending_amounts[WORK_VECTOR_OPS] += step->vector_ops;
    if (step->blocked)
        advance(core, step->stall, step->blocked + delay, step->site, 0, has_sites);
    if (core->now - core->pending_start >= AMOUNT_PERIOD)
        core_flush(core);
}

static struct slot *completions_of(struct core *core, uint32_t queue) {
    return core->completions + (size_t)queue * core->queue_history;
}

static void join_queue(struct core *core, uint32_t queue, struct slot entry) {
    struct slot *latest = completions_of(core, queue);
    uint32_t place = 0;
    while (place < core->queue_history && latest[place].ready > entry.ready)
        place++;
    if (place == core->queue_history)
        return;
    memmove(latest + place + 1, latest + place, (core->queue_history - place - 1) * sizeof entry);
    latest[place] = entry;
}

/* Books the port from the end of the step's issue. Gives the cycles from now to the last byte. */
static uint64_t start_transfer(struct core *core, const struct step *step,
                               const struct queued_work *queued) {
    const struct transfer *transfer = queued->transfer;
    uint64_t from = MAX(core->now + step->issue, core->port_free[transfer->port_index]);
    uint64_t end = from + queued->cycles;
    if (transfer->uses_dram) {
        /* Reads and writes take turns on the core's share of DRAM, as they do on a port. */
        uint64_t turn = MAX(core->now + step->issue, core->dram_free);
        core->dram_free = turn + (uint64_t)ceil((double)queued->bytes * core->dram_sharers /
                                                core->model->machine->dram_bytes_per_cycle);
        from = MAX(from, turn);
        end = MAX(from + queued->cycles, core->dram_free);
    }
    core->port_free[transfer->port_index] = end;
    core->sink.slice_at(core->events, core->ids[transfer->port], from, end - from,
                        core->ids[step->site], 0);
    core->sink.amount(core->events, core->ids[transfer->amount], from, queued->bytes);
    uint64_t delay = end - core->now - step->issue;
    uint64_t done = core->now + delay + step->latency;
    if (done > core->last_transfer.ready)
        core->last_transfer = (struct slot){done, step->stall, step->site};
    return delay;
}

static void apply_hazard(struct core *core, struct hazard hazard, model_name site) {
    wait_for(core, (struct slot){core->now + hazard.cycles, hazard.stall, 0}, site);
}

static void issue_queued(struct core *core, const struct step *step, const struct slot_use *uses,
                         const struct queued_work *queued) {
    struct slot latest = latest_read(core, step, uses);
    for (uint32_t i = 0; i < queued->await_count; i++) {
        struct await await = queued->awaits[i];
        const struct slot *entry = completions_of(core, await.queue) + await.most;
        if (entry->ready > latest.ready)
            latest = *entry;
    }
    idle_until(core, latest, step->site);
    if (queued->mode_switch.cycles && queued->mode != core->mode) {
        apply_hazard(core, queued->mode_switch, step->site);
        core->mode = queued->mode;
    }
    uint64_t delay = queued->transfer ? start_transfer(core, step, queued) : 0;
    for (uint32_t i = 0; i < queued->class->queue_count; i++) {
        uint32_t queue = queued->class->queues[i];
        model_name stall = core->model->queues[queue].stall;
        join_queue(core, queue,
                   (struct slot){core->now + delay + step->latency, stall ? stall : step->stall,
                                 step->site});
    }
    start(core, step, uses, delay, core->has_sites);
}

/* Instruction memory holds the latest consecutive pages. A jump outside them empties it. */
static void fetch(struct core *core, const struct step *step) {
    if (step->page >= core->lowest_page && step->page <= core->highest_page)
        return;
    apply_hazard(core, core->model->fetch, step->site);
    if (step->page != core->highest_page + 1)
        core->lowest_page = step->page;
    else if (step->page - core->lowest_page >= core->model->instruction_pages)
        core->lowest_page++;
    core->highest_page = step->page;
}

void core_begin(struct core *core, qtrace_id region) {
    core_flush(core);
    core->sink.begin(core->events, region, core->now);
}

void core_end(struct core *core) {
    core_flush(core);
    core->sink.end(core->events, core->now);
}

/* How many steps a core skips at a STEP_CORES. */
static uint32_t skipped_steps(const struct core *core, const struct step *step) {
    return core->index < step->first_core || core->index > step->last_core ? step->distance : 0;
}

/* Runs a step that is not an instruction or part of a loop. Returns how many steps to skip. */
static uint32_t control(struct core *core, const struct step *step) {
    switch (step->kind) {
    case STEP_CORES:
        return skipped_steps(core, step);
    case STEP_BEGIN:
        core_begin(core, core->ids[step->name]);
        break;
    case STEP_END:
        core_end(core);
        break;
    case STEP_KERNEL:
        core->lowest_page = core->highest_page = 0;
        break;
    case STEP_FETCH:
        fetch(core, step);
        break;
    case STEP_DRAIN:
        core_drain(core);
        break;
    default:
        core->state = step->kind == STEP_BARRIER ? CORE_AT_BARRIER : CORE_STOPPED;
    }
    return 0;
}

HOT void run(struct core *core, const struct program *program, bool has_sites) {
    const struct step *step = program->steps.items + core->position;
    const struct slot_use *all_uses = program->uses.items;
    for (int64_t turn = STEPS_PER_TURN; turn > 0; step++) {
        if (step->kind == STEP_ISSUE) {
            const struct slot_use *uses = all_uses + step->uses;
            struct slot latest = latest_read(core, step, uses);
            if (latest.ready > core->now)
                advance(core, latest.stall, latest.ready - core->now, step->site, latest.site,
                        has_sites);
            start(core, step, uses, 0, has_sites);
        } else if (step->kind == STEP_LOOP_END) {
            if (--core->iterations_left[step->depth] == 0)
                continue;
            if (step->blocked)
                advance(core, step->stall, step->blocked, step->site, 0, has_sites);
            if (step->page != NO_INDEX)
                fetch(core, step);
            turn -= step->distance;
            step -= step->distance;
        } else if (step->kind == STEP_LOOP_START) {
            core->iterations_left[step->depth] = step->count;
        } else if (step->kind == STEP_ISSUE_QUEUED) {
            issue_queued(core, step, all_uses + step->uses, &program->queued.items[step->queued]);
        } else {
            step += control(core, step);
            if (core->state != CORE_RUNNING)
                turn = 0;
        }
    }
    core->position = (size_t)(step - program->steps.items);
}

void core_run(struct core *core, const struct program *program) {
    if (core->has_sites)
        run(core, program, true);
    else
        run(core, program, false);
}

bool core_will_use_dram(const struct core *core, const struct program *program) {
    uint32_t entered = 0; /* loops that begin on the way; one pass of those shows all */
    for (const struct step *step = program->steps.items + core->position;
         step->kind != STEP_BARRIER && step->kind != STEP_STOP; step++) {
        if (step->kind == STEP_ISSUE_QUEUED) {
            const struct transfer *transfer = program->queued.items[step->queued].transfer;
            if (transfer && transfer->uses_dram)
                return true;
        } else if (step->kind == STEP_CORES) {
            step += skipped_steps(core, step);
        } else if (step->kind == STEP_LOOP_START) {
            entered++;
        } else if (step->kind == STEP_LOOP_END) {
            if (entered > 0)
                entered--;
            else if (core->iterations_left[step->depth] > 1)
                step -= step->distance; /* this loop holds the barrier that the core just left */
        }
    }
    return false;
}

void core_leave_barrier(struct core *core, const struct program *program, uint64_t cycle) {
    model_name site = program->steps.items[core->position - 1].site;
    idle_until(core, (struct slot){cycle, core->model->core_sync, 0}, site);
    core->state = CORE_RUNNING;
}

void core_drain(struct core *core) {
    uint64_t end = core->completion ? core->completion + core->model->retire_cycles : 0;
    for (uint32_t unit = 0; unit < core->model->unit_count; unit++)
        end = MAX(end, core->slots[unit].ready);
    idle_until(core, core->last_transfer, 0);
    struct slot latest = {0};
    for (uint32_t queue = 0; queue < core->model->queue_names.list.count; queue++)
        if (!core->model->queues[queue].stall && completions_of(core, queue)->ready > latest.ready)
            latest = *completions_of(core, queue);
    idle_until(core, latest, 0);
    idle_until(core, (struct slot){end, core->model->drain, 0}, 0);
}

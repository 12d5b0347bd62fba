#include "sim/engine/core.h"

/* Every instruction passes through these functions. They are inlined into two copies of the loop,
 * with sites and without, so that neither pays for the other. */
#define HOT static inline __attribute__((always_inline))

/* Amounts are recorded at least this often, for a timeline's counters. The count starts again at
 * every flush, such as a loop's checkpoint, so it never depends on the time itself. */
enum { AMOUNT_PERIOD = 256 };

/* Zeroed, with room after it so that two cores' threads share no cache line. */
static void *allocate_padded(size_t size) {
    return calloc(size + _Alignof(struct core), 1);
}

bool core_init(struct core *core, const struct core *prototype, uint32_t index,
               struct error *error) {
    const struct model *model = prototype->model;
    *core = *prototype;
    core->log.handle = core->log.sink->get_core(core->log.sink->context, index);
    core->index = index;
    if (model->pipe_count > 0) {
        core->type = &model->designs[machine_type_of_core(model->machine, index)];
        core->has_sites = true; /* an instruction is long, so its slices are not worth merging */
    }
    for (uint32_t unit = 0; unit < model->unit_count; unit++)
        core->unit_ids[unit] = core->ids[model->units[unit]];
    core->state.slots = allocate_padded(core->layout.count * sizeof(struct slot));
    core->busy_starts = allocate_padded(model->unit_count * sizeof *core->busy_starts);
    if (!core->state.slots || !core->busy_starts) {
        core_release(core);
        return FAIL_MEMORY(error);
    }
    core->latest = core->state.slots + core->layout.latest;
    return true;
}

void core_release(struct core *core) {
    free(core->state.slots);
    free(core->busy_starts);
    watches_release(&core->watches);
    event_log_release(&core->log);
}

HOT void close_slice(struct core *core) {
    if (core->state.now > core->open_start)
        core_log(core, LOGGED_SLICE, core->ids[core->open_name], core->open_start,
                 core->state.now - core->open_start);
    core->open_start = core->state.now;
}

HOT void close_busy(struct core *core, uint32_t unit) {
    uint64_t start = core->busy_starts[unit], end = core->state.slots[unit].ready;
    if (end > start)
        core_log(core, LOGGED_SLICE, core->unit_ids[unit], start, end - start);
    core->busy_starts[unit] = end;
}

/* Only this moves the clock, so every cycle is recorded under some name. */
HOT void advance(struct core *core, model_name name, uint64_t cycles, model_name site,
                 model_name waits_for, bool has_sites) {
    if (has_sites) {
        const qtrace_id *ids = core->ids;
        core_log_slice_at(core, ids[name], core->state.now, cycles, ids[site], ids[waits_for]);
    } else if (name != core->open_name) {
        close_slice(core);
        core->open_name = name;
    }
    core->state.now += cycles;
}

static void wait_for(struct core *core, struct slot slot, model_name site) {
    if (core->type)
        pipes_wait(core, slot, site);
    else if (slot.ready > core->state.now)
        advance(core, slot.stall, slot.ready - core->state.now, site, slot.site, core->has_sites);
}

static void flush_amounts(struct core *core) {
    core->issued += core->pending_amounts[WORK_INSTRUCTIONS];
    for (size_t i = WORK_TYPED_MACS; i < WORK_VECTOR_OPS; i++)
        core->pending_amounts[WORK_MACS] += core->pending_amounts[i];
    for (size_t i = 0; i < COUNT_OF(core->pending_amounts); i++) {
        if (core->pending_amounts[i])
            core_log(core, LOGGED_AMOUNT, core->ids[core->model->work_amounts[i]],
                     core->pending_start, core->pending_amounts[i]);
        core->pending_amounts[i] = 0;
    }
    core->pending_start = core->state.now;
}

void core_flush(struct core *core) {
    if (!core->has_sites) {
        for (uint32_t unit = 0; unit < core->model->unit_count; unit++)
            close_busy(core, unit);
        close_slice(core);
    }
    flush_amounts(core);
}

/* Moves `first` back to the mark, if the log holds it among its last `entries`. */
static void keep_from(const struct event_log *log, struct log_mark mark, size_t entries,
                      struct log_mark *first) {
    if (event_log_holds(log, mark) && mark.entries < first->entries &&
        event_log_end(log).entries - mark.entries <= entries)
        *first = mark;
}

void core_write_log(struct core *core, size_t entries) {
    struct log_mark first = {UINT64_MAX, 0};
    if (core->is_leading)
        keep_from(&core->log, core->segment_mark, entries, &first);
    for (size_t i = 0; i < core->watches.depth; i++)
        if (core->watches.stack.items[i].snapshot.has_mark)
            keep_from(&core->log, core->watches.stack.items[i].snapshot.mark, entries, &first);
    bool keeps_none = first.entries == UINT64_MAX;
    event_log_write(&core->log, keeps_none ? event_log_end(&core->log) : first);
    core->log.is_bypassed = keeps_none && !core->log.is_out_of_memory;
}

/* Like wait_for(), but amounts are not spread over a long wait. */
static void idle_until(struct core *core, struct slot slot, model_name site) {
    bool is_long = slot.ready > core->state.now + AMOUNT_PERIOD;
    if (is_long)
        core_flush(core);
    wait_for(core, slot, site);
    if (is_long)
        core->pending_start = core->state.now;
}

/* Finds the input that is ready last. The whole wait is blamed on it. */
HOT struct slot latest_read(const struct core *core, const struct step *step,
                            const struct slot_use *uses) {
    struct slot latest = {.ready = core->state.now};
    for (const struct slot_use *use = uses; use < uses + step->read_count; use++)
        if (core->state.slots[use->slot].ready > latest.ready)
            latest = core->state.slots[use->slot];
    return latest;
}

/* Starts the step now. Its results come `delay` cycles later than its class says. */
HOT void start(struct core *core, const struct step *step, const struct slot_use *uses,
               uint64_t delay, bool has_sites) {
    uint64_t now = core->state.now;
    const struct slot_use *use = uses + step->read_count;
    for (uint32_t left = step->write_count; left > 0; left--, use++)
        core->state.slots[use->slot] =
            (struct slot){now + delay + use->cycles, use->stall, step->site};
    advance(core, step->name, step->issue, step->site, 0, has_sites);
    qtrace_id site = has_sites ? core->ids[step->site] : 0;
    for (const struct slot_use *end = use + step->hold_count; use < end; use++) {
        if (has_sites) {
            core_log_slice_at(core, core->unit_ids[use->slot], now, use->cycles, site, 0);
            if (use->cycles <= step->issue)
                continue; /* it is free again before anything can ask */
        } else if (core->state.slots[use->slot].ready != now) {
            close_busy(core, use->slot);
            core->busy_starts[use->slot] = now;
        }
        core->state.slots[use->slot] = (struct slot){now + use->cycles, use->stall, step->site};
    }
    uint64_t *retirement = &core->latest[LATEST_RETIREMENT].ready;
    *retirement = MAX(*retirement, now + delay + step->latency + core->model->retire_cycles);
    core->pending_amounts[WORK_INSTRUCTIONS]++;
    core->pending_amounts[step->mac_type] += step->macs;
    core->pending_amounts[WORK_VECTOR_OPS] += step->vector_ops;
    if (step->blocked)
        advance(core, step->stall, step->blocked + delay, step->site, 0, has_sites);
    if (core->state.now - core->pending_start >= AMOUNT_PERIOD)
        core_flush(core);
}

static struct slot *completions_of(struct core *core, uint32_t queue) {
    return core->state.slots + core->layout.queues + (size_t)queue * core->layout.queue_history;
}

static void join_queue(struct core *core, uint32_t queue, struct slot entry) {
    struct slot *latest = completions_of(core, queue);
    uint32_t place = 0;
    while (place < core->layout.queue_history && latest[place].ready > entry.ready)
        place++;
    if (place == core->layout.queue_history)
        return;
    memmove(latest + place + 1, latest + place,
            (core->layout.queue_history - place - 1) * sizeof entry);
    latest[place] = entry;
}

/* Books the port from the end of the step's issue. Gives the cycles from now to the last byte. */
static uint64_t start_transfer(struct core *core, const struct step *step,
                               const struct queued_work *queued) {
    const struct transfer *transfer = queued->transfer;
    uint64_t *port_free = &core->state.slots[core->layout.ports + transfer->port_index].ready;
    uint64_t from = MAX(core->state.now + step->issue, *port_free);
    uint64_t end = from + queued->cycles;
    if (transfer->level != LEVEL_NONE) {
        /* Reads and writes take turns on the core's share of the level, as they do on a port. */
        uint64_t *level_free = &core->state.slots[core->layout.levels + transfer->level].ready;
        uint64_t turn = MAX(core->state.now + step->issue, *level_free);
        *level_free = turn + core_shared_cycles(core, transfer->level, queued->bytes);
        from = MAX(from, turn);
        end = MAX(from + queued->cycles, *level_free);
    }
    *port_free = end;
    core_log_slice_at(core, core->ids[transfer->port], from, end - from, core->ids[step->site], 0);
    core_log(core, LOGGED_AMOUNT, core->ids[transfer->amount], from, queued->bytes);
    uint64_t delay = end - core->state.now - step->issue;
    uint64_t done = core->state.now + delay + step->latency;
    if (done > core->latest[LATEST_TRANSFER].ready)
        core->latest[LATEST_TRANSFER] = (struct slot){done, step->stall, step->site};
    return delay;
}

static void apply_hazard(struct core *core, struct hazard hazard, model_name site) {
    wait_for(core, (struct slot){core->state.now + hazard.cycles, hazard.stall, 0}, site);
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
    if (queued->mode_switch.cycles && queued->mode != core->state.modes.mode) {
        apply_hazard(core, queued->mode_switch, step->site);
        core->state.modes.mode = queued->mode;
    }
    uint64_t delay = queued->transfer ? start_transfer(core, step, queued) : 0;
    for (uint32_t i = 0; i < queued->class->queue_count; i++) {
        uint32_t queue = queued->class->queues[i];
        model_name stall = core->model->queues[queue].stall;
        join_queue(core, queue,
                   (struct slot){core->state.now + delay + step->latency,
                                 stall ? stall : step->stall, step->site});
    }
    start(core, step, uses, delay, core->has_sites);
}

/* Instruction memory holds the latest consecutive pages. A jump outside them empties it. */
static void fetch(struct core *core, const struct step *step) {
    if (step->page >= core->state.modes.lowest_page && step->page <= core->state.modes.highest_page)
        return;
    apply_hazard(core, core->model->fetch, step->site);
    if (step->page != core->state.modes.highest_page + 1)
        core->state.modes.lowest_page = step->page;
    else if (step->page - core->state.modes.lowest_page >= core->model->instruction_pages)
        core->state.modes.lowest_page++;
    core->state.modes.highest_page = step->page;
}

static uint64_t recorded_until(const struct core *core) {
    return core->type ? pipes_recorded_until(core) : core->state.now;
}

void core_log_ocm(struct core *core, enum logged_kind kind, uint64_t bytes) {
    if (core->log.sink->level && core->model->ocm_level)
        core_log(core, kind, core->ids[core->model->ocm_level], recorded_until(core), bytes);
}

void core_begin(struct core *core, qtrace_id region) {
    core_flush(core);
    core_log(core, LOGGED_BEGIN, region, recorded_until(core), 0);
}

void core_end(struct core *core) {
    core_flush(core);
    core_log(core, LOGGED_END, 0, recorded_until(core), 0);
}

/* How many steps a core skips at a STEP_CORES. */
static uint32_t skipped_steps(const struct core *core, const struct step *step) {
    return core->index < step->first_core || core->index > step->last_core ? step->distance : 0;
}

static void pause_as(struct core *core, enum core_status status) {
    core_flush(core);
    core->status = status;
}

/* Runs a step that is neither for the scoreboard nor part of the core's own loop. Returns how many
 * steps to skip. */
static uint32_t control(struct core *core, const struct program *program, const struct step *step) {
    switch (step->kind) {
    case STEP_DISPATCH:
        pipes_issue(core, step, &program->queued.items[step->queued]);
        break;
    case STEP_SET_FLAG:
    case STEP_WAIT_FLAG:
        if (!pipes_use_flag(core, step)) {
            core->faulty_flag = step;
            pause_as(core, CORE_STOPPED);
        }
        break;
    case STEP_CORES:
        return skipped_steps(core, step);
    case STEP_BEGIN:
        core_begin(core, core->ids[step->name]);
        break;
    case STEP_END:
        core_end(core);
        break;
    case STEP_KERNEL:
        core->state.modes.lowest_page = core->state.modes.highest_page = 0;
        pipes_clear_flags(core);
        break;
    case STEP_OCM:
        core_log_ocm(core, LOGGED_ALLOCATED, step->count);
        break;
    case STEP_FETCH:
        fetch(core, step);
        break;
    case STEP_DRAIN:
        core_drain(core);
        break;
    case STEP_BARRIER:
        if (core->type)
            pipes_drain(core, step->site);
        pause_as(core, CORE_AT_BARRIER);
        break;
    default:
        pause_as(core, step->kind == STEP_STOP ? CORE_STOPPED : CORE_AT_JOINT_LOOP);
    }
    return 0;
}

/* The core is flushed whether it skips or not, so that both give the same events. */
static void checkpoint(struct core *core, uint64_t *passes_left) {
    core_flush(core);
    if (core->skips && *passes_left > 0) {
        struct watch *watch = watches_top(&core->watches);
        watch->passes_left = *passes_left;
        steady_checkpoint(core, 1);
        *passes_left = watch->passes_left;
    }
    if (*passes_left == 0)
        steady_leave_loop(core);
}

/* The cost of going back to a loop's start. */
HOT void jump(struct core *core, const struct step *loop_end, bool has_sites) {
    if (loop_end->blocked)
        advance(core, loop_end->stall, loop_end->blocked, loop_end->site, 0, has_sites);
    if (loop_end->page != NO_INDEX)
        fetch(core, loop_end);
}

HOT uint32_t run(struct core *core, const struct program *program, uint32_t steps, bool has_sites) {
    const struct step *step = program->steps.items + core->position;
    const struct slot_use *all_uses = program->uses.items;
    uint32_t done = 0;
    for (; done < steps; step++, done++) {
        if (step->kind == STEP_ISSUE) {
            const struct slot_use *uses = all_uses + step->uses;
            struct slot latest = latest_read(core, step, uses);
            if (latest.ready > core->state.now)
                advance(core, latest.stall, latest.ready - core->state.now, step->site, latest.site,
                        has_sites);
            start(core, step, uses, 0, has_sites);
        } else if (step->kind == STEP_LOOP_END) {
            uint64_t *passes_left = &core->passes_left[step->depth];
            --*passes_left;
            if (step->stride && (*passes_left & (step->stride - 1)) == 0)
                checkpoint(core, passes_left);
            if (*passes_left == 0)
                continue;
            jump(core, step, has_sites);
            step -= step->distance;
        } else if (step->kind == STEP_LOOP_START) {
            core->passes_left[step->depth] = step->count;
            if (step->stride)
                steady_enter_loop(core, step->queues, false);
        } else if (step->kind == STEP_ISSUE_QUEUED) {
            issue_queued(core, step, all_uses + step->uses, &program->queued.items[step->queued]);
        } else {
            step += control(core, program, step);
            if (core->status != CORE_RUNNING)
                steps = 0;
        }
    }
    core->position = (size_t)(step - program->steps.items);
    return done;
}

uint32_t core_run(struct core *core, const struct program *program, uint32_t steps) {
    return core->has_sites ? run(core, program, steps, true) : run(core, program, steps, false);
}

void core_leave_joint_step(struct core *core, const struct program *program) {
    const struct step *step = core_pause(core, program);
    if (step->kind == STEP_JOINT_LOOP_START) {
        core->passes_left[step->depth] = step->count;
        steady_enter_loop(core, step->queues, true);
    } else if (--core->passes_left[step->depth] == 0) {
        steady_leave_loop(core);
    } else {
        jump(core, step, core->has_sites);
        core_flush(core);
        core->position -= step->distance;
    }
    core->status = CORE_RUNNING;
}

bool core_will_use(const struct core *core, const struct program *program, enum level level) {
    uint32_t entered = 0; /* joint loops that begin on the way; one pass of those shows all */
    for (const struct step *step = program->steps.items + core->position;
         step->kind != STEP_BARRIER && step->kind != STEP_STOP; step++) {
        if (step->kind == STEP_ISSUE_QUEUED || step->kind == STEP_DISPATCH) {
            const struct transfer *transfer = program->queued.items[step->queued].transfer;
            if (transfer && transfer->level == level)
                return true;
        } else if (step->kind == STEP_CORES) {
            step += skipped_steps(core, step);
        } else if (step->kind == STEP_JOINT_LOOP_START) {
            entered++;
        } else if (step->kind == STEP_JOINT_LOOP_END) {
            if (entered > 0)
                entered--;
            else if (core->passes_left[step->depth] > 1)
                step -= step->distance; /* this loop holds the barrier that the core just left */
        }
    }
    return false;
}

void core_leave_barrier(struct core *core, const struct program *program, uint64_t peers,
                        struct slot all) {
    model_name site = core_pause(core, program)->site;
    idle_until(core, (struct slot){peers, core->model->core_sync, 0}, site);
    idle_until(core, all, site);
    core->state.modes.has_issued = false;
    core_flush(core);
    core->status = CORE_RUNNING;
}

void core_drain(struct core *core) {
    if (core->type)
        pipes_drain(core, 0);
    uint64_t end = steady_latest(core, LATEST_RETIREMENT).ready;
    for (uint32_t unit = 0; unit < core->model->unit_count; unit++)
        end = MAX(end, core->state.slots[unit].ready);
    idle_until(core, steady_latest(core, LATEST_TRANSFER), 0);
    struct slot latest = {0};
    for (uint32_t queue = 0; queue < core->model->queue_names.list.count; queue++)
        if (!core->model->queues[queue].stall && completions_of(core, queue)->ready > latest.ready)
            latest = *completions_of(core, queue);
    idle_until(core, latest, 0);
    idle_until(core, (struct slot){end, core->model->drain, 0}, 0);
}

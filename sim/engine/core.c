#include "sim/engine/core.h"

/* Every instruction passes through these functions. They are inlined into two copies of the loop,
 * with sites and without, so that neither pays for the other. */
#define HOT static inline __attribute__((always_inline))

enum {
    TALLY_CYCLES = 256, /* amounts are recorded about this often, for a timeline's counters */
    STEPS_PER_TURN = 1 << 20,
};

/* Zeroed, with room after it so that two cores' threads share no cache line. */
static void *allocate_apart(size_t size) {
    return calloc(size + _Alignof(struct core), 1);
}

bool core_init(struct core *core, const struct core *pattern, qtrace_writer *writer, uint32_t index,
               struct error *error) {
    const struct model *model = pattern->model;
    size_t completions = model->queue_names.list.count * pattern->remembered;
    *core = *pattern;
    core->trace = qtrace_get_core(writer, index);
    core->index = index;
    core->mode = WORD_BITS;
    for (uint32_t unit = 0; unit < model->unit_count; unit++)
        core->unit_ids[unit] = core->ids[model->units[unit]];
    core->slots = allocate_apart(model->slot_count * sizeof *core->slots);
    core->busy_starts = allocate_apart(model->unit_count * sizeof *core->busy_starts);
    core->completions = allocate_apart(completions * sizeof *core->completions);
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
        qtrace_slice(core->trace, core->ids[core->open_name], core->open_start,
                     core->now - core->open_start);
    core->open_start = core->now;
}

HOT void close_busy(struct core *core, uint32_t unit) {
    uint64_t start = core->busy_starts[unit], end = core->slots[unit].ready;
    if (end > start)
        qtrace_slice(core->trace, core->unit_ids[unit], start, end - start);
    core->busy_starts[unit] = end;
}

/* The only way in which time passes, so no cycle goes without a name. */
HOT void spend(struct core *core, model_name name, uint64_t cycles, model_name site,
               model_name waits_for, bool has_sites) {
    if (has_sites) {
        const qtrace_id *ids = core->ids;
        qtrace_slice_at(core->trace, ids[name], core->now, cycles, ids[site], ids[waits_for]);
    } else if (name != core->open_name) {
        close_slice(core);
        core->open_name = name;
    }
    core->now += cycles;
}

static void wait_for(struct core *core, struct slot slot, model_name site) {
    if (slot.ready > core->now)
        spend(core, slot.stall, slot.ready - core->now, site, slot.site, core->has_sites);
}

static void record_tally(struct core *core) {
    core->issued += core->tally[QUANTITY_INSTRUCTIONS];
    for (size_t i = QUANTITY_MACS_8X16; i <= QUANTITY_MACS_32X32; i++)
        core->tally[QUANTITY_MACS] += core->tally[i];
    for (size_t i = 0; i < COUNT_OF(core->tally); i++) {
        if (core->tally[i])
            qtrace_amount(core->trace, core->ids[core->model->amounts[i]], core->tally_start,
                          core->tally[i]);
        core->tally[i] = 0;
    }
    core->tally_start = core->now;
}

void core_record_held_back(struct core *core) {
    if (!core->has_sites) {
        for (uint32_t unit = 0; unit < core->model->unit_count; unit++)
            close_busy(core, unit);
        close_slice(core);
    }
    record_tally(core);
}

/* For waits that may be long, during which the tally's work did not happen. */
static void idle_until(struct core *core, struct slot slot, model_name site) {
    bool is_long = slot.ready > core->now + TALLY_CYCLES;
    if (is_long)
        core_record_held_back(core);
    wait_for(core, slot, site);
    if (is_long)
        core->tally_start = core->now;
}

/* Of all that the step reads, what is ready last. It is blamed for the whole wait. */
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
    spend(core, step->name, step->issue, step->site, 0, has_sites);
    qtrace_id site = has_sites ? core->ids[step->site] : 0;
    for (const struct slot_use *end = use + step->hold_count; use < end; use++) {
        if (has_sites) {
            qtrace_slice_at(core->trace, core->unit_ids[use->slot], now, use->cycles, site, 0);
            if (use->cycles <= step->issue)
                continue; /* it is free again before anything can ask */
        } else if (core->slots[use->slot].ready != now) {
            close_busy(core, use->slot);
            core->busy_starts[use->slot] = now;
        }
        core->slots[use->slot] = (struct slot){now + use->cycles, use->stall, step->site};
    }
    core->completion = MAX(core->completion, now + delay + step->latency);
    core->tally[QUANTITY_INSTRUCTIONS]++;
    core->tally[step->mac_type] += step->macs;
    core->tally[QUANTITY_VECTOR_OPS] += step->vector_ops;
    if (step->blocked)
        spend(core, step->stall, step->blocked + delay, step->site, 0, has_sites);
    if (core->now - core->tally_start >= TALLY_CYCLES)
        core_record_held_back(core);
}

static struct slot *completions_of(struct core *core, uint32_t queue) {
    return core->completions + (size_t)queue * core->remembered;
}

static void join_queue(struct core *core, uint32_t queue, struct slot entry) {
    struct slot *latest = completions_of(core, queue);
    uint32_t place = 0;
    while (place < core->remembered && latest[place].ready > entry.ready)
        place++;
    if (place == core->remembered)
        return;
    memmove(latest + place + 1, latest + place, (core->remembered - place - 1) * sizeof entry);
    latest[place] = entry;
}

/* Books the port from the end of the step's issue. Gives the cycles from now to the last byte. */
static uint64_t transfer(struct core *core, const struct step *step,
                         const struct traffic *traffic) {
    const struct model *model = core->model;
    uint64_t from = MAX(core->now + step->issue, core->port_free[traffic->port]);
    core->port_free[traffic->port] = from + traffic->cycles;
    qtrace_slice_at(core->trace, core->ids[model->ports[traffic->port]], from, traffic->cycles,
                    core->ids[step->site], 0);
    qtrace_amount(core->trace, core->ids[model->amounts[traffic->moves]], from, traffic->bytes);
    uint64_t delay = from + traffic->cycles - core->now - step->issue;
    uint64_t done = core->now + delay + step->latency;
    if (done > core->last_transfer.ready)
        core->last_transfer = (struct slot){done, step->stall, step->site};
    return delay;
}

static void suffer(struct core *core, enum hazard_kind kind, model_name site) {
    struct hazard hazard = core->model->hazards[kind];
    wait_for(core, (struct slot){core->now + hazard.cycles, hazard.stall, 0}, site);
}

static void issue_queued(struct core *core, const struct step *step, const struct slot_use *uses,
                         const struct traffic *traffic) {
    struct slot latest = latest_read(core, step, uses);
    for (uint32_t i = 0; i < traffic->await_count; i++) {
        struct await await = traffic->awaits[i];
        const struct slot *entry = completions_of(core, await.queue) + await.most;
        if (entry->ready > latest.ready)
            latest = *entry;
    }
    idle_until(core, latest, step->site);
    if (traffic->mode && traffic->mode != core->mode) {
        suffer(core, HAZARD_MODE, step->site);
        core->mode = traffic->mode;
    }
    uint64_t delay = traffic->bytes ? transfer(core, step, traffic) : 0;
    for (uint32_t i = 0; i < traffic->class->queue_count; i++) {
        uint32_t queue = traffic->class->queues[i];
        model_name stall = core->model->queues[queue].stall;
        join_queue(core, queue,
                   (struct slot){core->now + delay + step->latency, stall ? stall : step->stall,
                                 step->site});
    }
    start(core, step, uses, delay, core->has_sites);
}

/* Instruction memory holds a window of pages, which slides forward and starts anew on a jump. */
static void fetch(struct core *core, const struct step *step) {
    if (step->page >= core->lowest_page && step->page <= core->highest_page)
        return;
    suffer(core, HAZARD_FETCH, step->site);
    if (step->page != core->highest_page + 1)
        core->lowest_page = step->page;
    else if (step->page - core->lowest_page >= core->model->instruction_pages)
        core->lowest_page++;
    core->highest_page = step->page;
}

void core_begin(struct core *core, model_name region) {
    core_record_held_back(core);
    qtrace_begin(core->trace, core->ids[region], core->now);
}

void core_end(struct core *core) {
    core_record_held_back(core);
    qtrace_end(core->trace, core->now);
}

/* Takes a step that is not an instruction or a loop's end. Gives the steps to pass over. */
static uint32_t control(struct core *core, const struct step *step) {
    switch (step->kind) {
    case STEP_CORES:
        return core->index < step->first_core || core->index > step->last_core ? step->distance : 0;
    case STEP_BEGIN:
        core_begin(core, step->name);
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
                spend(core, latest.stall, latest.ready - core->now, step->site, latest.site,
                      has_sites);
            start(core, step, uses, 0, has_sites);
        } else if (step->kind == STEP_AGAIN) {
            if (--core->passes_left[step->depth] == 0)
                continue;
            if (step->blocked)
                spend(core, step->stall, step->blocked, step->site, 0, has_sites);
            if (step->page != NO_INDEX)
                fetch(core, step);
            turn -= step->distance;
            step -= step->distance;
        } else if (step->kind == STEP_REPEAT) {
            core->passes_left[step->depth] = step->count;
        } else if (step->kind == STEP_ISSUE_QUEUED) {
            issue_queued(core, step, all_uses + step->uses, &program->traffic.items[step->traffic]);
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

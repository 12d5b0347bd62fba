#include "sim/engine/pipes.h"

#include "sim/engine/core.h"

static struct slot *pipe_slots(const struct core *core, uint32_t pipe) {
    return core->state.slots + core->layout.pipes[pipe];
}

/* A flag's unawaited sets, oldest first. Each has SIGNAL_SLOTS slots. */
static struct slot *flag_slots(const struct core *core, uint32_t flag) {
    return core->state.slots + core->layout.flags +
           (size_t)flag * core->model->flag_depth * SIGNAL_SLOTS;
}

/* The first cycle at which a pipe could start something new. */
static uint64_t free_from(const struct core *core, uint32_t pipe) {
    return MAX(core->state.now, pipe_slots(core, pipe)[PIPE_FREE].ready);
}

uint64_t pipes_recorded_until(const struct core *core) {
    return free_from(core, core->type->main);
}

static void log_slice(struct core *core, model_name name, uint64_t start, uint64_t end,
                      model_name site, model_name waits_for) {
    if (end > start)
        core_log_slice_at(core, core->ids[name], start, end - start, core->ids[site],
                          core->ids[waits_for]);
}

static void log_amount(struct core *core, model_name name, uint64_t cycle, uint64_t quantity) {
    if (quantity > 0)
        core_log(core, LOGGED_AMOUNT, core->ids[name], cycle, quantity);
}

/* Keeps a pipe from starting anything until a slot is ready. */
static void hold(struct core *core, uint32_t pipe, struct slot slot, model_name site) {
    const struct core_design *type = core->type;
    if (slot.ready <= free_from(core, pipe))
        return;
    if (pipe == type->main || pipe == type->dispatcher)
        log_slice(core, slot.stall, pipes_recorded_until(core), slot.ready, site, slot.site);
    if (pipe == type->dispatcher) {
        core->state.now = slot.ready;
        return;
    }
    struct slot *slots = pipe_slots(core, pipe);
    slots[PIPE_RESUMED] = slot;
    slots[PIPE_FREE].ready = slot.ready;
}

void pipes_wait(struct core *core, struct slot slot, model_name site) {
    hold(core, core->type->dispatcher, slot, site);
}

/* When all that a pipe has been given is complete. */
static void read_signal(const struct core *core, uint32_t pipe, struct slot signal[SIGNAL_SLOTS]) {
    const struct slot *slots = pipe_slots(core, pipe);
    signal[SIGNAL_RESUMED] = slots[PIPE_RESUMED];
    signal[SIGNAL_DONE] =
        slots[PIPE_RESUMED].ready > slots[PIPE_DONE].ready
            ? (struct slot){slots[PIPE_RESUMED].ready, core->model->pipes[pipe].stall, 0}
            : slots[PIPE_DONE];
}

/* For as long as the signalling pipe was itself held up, the wait is blamed on what held it. */
static void await_signal(struct core *core, uint32_t pipe, const struct slot signal[SIGNAL_SLOTS],
                         model_name site) {
    if (pipe == core->type->main || pipe == core->type->dispatcher)
        hold(core, pipe, signal[SIGNAL_RESUMED], site);
    hold(core, pipe, signal[SIGNAL_DONE], site);
}

/* A transfer is no faster than its pipe, nor than the core's share of its level. Pipes do not start
 * in the order of dispatch, so the share is booked from now: the transfer cannot end before the
 * share has moved its bytes and all that were dispatched before them. */
static uint64_t transfer_end(struct core *core, const struct queued_work *work, uint64_t start) {
    enum level level = work->transfer->level;
    if (level == LEVEL_NONE)
        return start + work->cycles;
    uint64_t shared = core_shared_cycles(core, level, work->bytes);
    uint64_t *level_free = &core->state.slots[core->layout.levels + level].ready;
    *level_free = MAX(*level_free, core->state.now) + shared;
    return MAX(start + MAX(work->cycles, shared), *level_free);
}

/* The dispatcher's own work, for which the main pipe may have to wait. */
static void dispatch(struct core *core, const struct step *step) {
    const struct pipe *dispatcher = &core->model->pipes[core->type->dispatcher];
    uint64_t end = core->state.now + step->issue;
    log_slice(core, dispatcher->busy, core->state.now, end, step->site, 0);
    pipes_wait(core, (struct slot){end, dispatcher->stall, 0}, step->site);
    core->pending_amounts[WORK_INSTRUCTIONS]++;
    core->state.modes.has_issued = true;
}

static void log_work(struct core *core, const struct step *step, const struct queued_work *work,
                     uint64_t start) {
    const model_name *amounts = core->model->work_amounts;
    log_amount(core, amounts[WORK_MACS], start, step->macs);
    if (step->mac_type != WORK_MACS)
        log_amount(core, amounts[step->mac_type], start, step->macs);
    log_amount(core, amounts[WORK_VECTOR_OPS], start, work->vector_ops);
    if (work->transfer)
        log_amount(core, work->transfer->amount, start, work->bytes);
}

void pipes_issue(struct core *core, const struct step *step, const struct queued_work *work) {
    const struct instruction_class *class = work->class;
    if (class->pipe == NO_INDEX) {
        dispatch(core, step);
        pipes_wait(core, (struct slot){core->state.now + work->busy, class->stall, 0}, step->site);
        return;
    }
    const struct pipe *pipe = &core->model->pipes[class->pipe];
    struct slot *slots = pipe_slots(core, class->pipe), *queue = slots + PIPE_QUEUE;
    pipes_wait(core, queue[pipe->depth - 1], step->site);
    dispatch(core, step);

    uint64_t start = free_from(core, class->pipe), end = start + work->busy;
    if (work->transfer)
        end = transfer_end(core, work, end);
    log_slice(core, pipe->busy, start, end, step->site, 0);
    if (class->pipe == core->type->main)
        log_slice(core, class->exec, start, end, step->site, 0);
    log_work(core, step, work, start);

    slots[PIPE_FREE].ready = end;
    memmove(queue + 1, queue, (pipe->depth - 1) * sizeof *queue);
    queue[0] = (struct slot){end, pipe->stall, step->site};
    uint64_t done = end + class->latency;
    if (done > slots[PIPE_DONE].ready)
        slots[PIPE_DONE] = (struct slot){done, pipe->stall, step->site};
    uint64_t *retirement = &core->latest[LATEST_RETIREMENT].ready;
    *retirement = MAX(*retirement, done + core->model->retire_cycles);
}

bool pipes_use_flag(struct core *core, const struct step *step) {
    const struct flag *flag = &core->model->flags[step->flag];
    struct slot *signals = flag_slots(core, step->flag);
    uint8_t *sets = &core->state.modes.flag_sets[step->flag];
    if (step->kind == STEP_SET_FLAG) {
        if (*sets == core->model->flag_depth)
            return false;
        read_signal(core, flag->producer, signals + (size_t)(*sets)++ * SIGNAL_SLOTS);
        return true;
    }
    if (*sets == 0)
        return false;
    await_signal(core, flag->consumer, signals, step->site);
    size_t left = (size_t)-- * sets * SIGNAL_SLOTS;
    memmove(signals, signals + SIGNAL_SLOTS, left * sizeof *signals);
    memset(signals + left, 0, SIGNAL_SLOTS * sizeof *signals);
    return true;
}

bool pipes_fail_at_flag(const struct core *core, const struct step *step, struct error *error) {
    const struct model *model = core->model;
    const struct flag *flag = &model->flags[step->flag];
    const char *producer = model_text(model, model->pipes[flag->producer].busy);
    const char *consumer = model_text(model, model->pipes[flag->consumer].busy);
    if (step->kind == STEP_WAIT_FLAG)
        error_set(error,
                  "the pipes would deadlock: %s waits for flag %u from %s, which is not set; each "
                  "wait needs a set of its own earlier in the program",
                  consumer, flag->number, producer);
    else
        error_set(
            error,
            "flag %u from %s to %s is set more than %u times without a wait; add the wait, or "
            "raise the machine's flag_depth",
            flag->number, producer, consumer, model->flag_depth);
    return step->site && FAIL_AT(error, "%s", model_text(model, step->site));
}

void pipes_clear_flags(struct core *core) {
    memset(core->state.modes.flag_sets, 0, sizeof core->state.modes.flag_sets);
    struct slot *first = flag_slots(core, 0);
    memset(first, 0, (size_t)(flag_slots(core, core->model->flag_count) - first) * sizeof *first);
}

void pipes_drain(struct core *core, model_name site) {
    struct slot last[SIGNAL_SLOTS] = {0}, signal[SIGNAL_SLOTS];
    uint64_t last_work = 0;
    /* A pipe that only waits ends with the one that it waits for, which is then the one blamed. */
    for (uint32_t pipe = 0; pipe < core->model->pipe_count; pipe++) {
        uint64_t done = pipe_slots(core, pipe)[PIPE_DONE].ready;
        read_signal(core, pipe, signal);
        if (done > last_work) {
            last_work = done;
            memcpy(last, signal, sizeof last);
        }
    }
    await_signal(core, core->type->dispatcher, last, site);
}

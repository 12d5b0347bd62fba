#include "sim/engine/core.h"

/* Keeping events slows a loop that never recurs. So a snapshot that is to last for more checkpoints
 * keeps none; if its state does recur, the period is run once more, and kept. */
enum { LONGEST_MARKED_LIFETIME = 16 };

void watches_release(struct watches *watches) {
    for (size_t i = 0; i < watches->stack.count; i++)
        free(watches->stack.items[i].snapshot.state.slots);
    free(watches->stack.items);
}

static bool add_watch(struct core *core) {
    struct error ignored;
    struct slot *slots = allocate(core->layout.count, sizeof *slots, &ignored);
    if (slots &&
        ARRAY_PUSH(&core->watches.stack, &ignored, (struct watch){.snapshot.state.slots = slots}))
        return true;
    free(slots);
    core->log.is_out_of_memory = true;
    core->skips = false;
    return false;
}

static void forget(struct snapshot *snapshot) {
    snapshot->number = 0;
    snapshot->has_mark = false;
}

void steady_enter_loop(struct core *core, uint32_t queues, bool is_joint) {
    struct watches *watches = &core->watches;
    if (!core->skips || (watches->depth == watches->stack.count && !add_watch(core)))
        return;
    struct watch *watch = &watches->stack.items[watches->depth++];
    watch->queues = queues;
    watch->is_joint = is_joint;
    forget(&watch->snapshot);
    /* A joint loop leaves them in the state, which must be whole between segments. Its last pass
     * puts them right after a skip. */
    for (unsigned kind = 0; kind < LATEST_KINDS; kind++) {
        watch->outer_latest[kind] = is_joint ? (struct slot){0} : core->latest[kind];
        if (!is_joint)
            core->latest[kind] = (struct slot){0};
    }
}

/* Of equal times, the one that was set first is blamed. */
static struct slot later_of(struct slot first, struct slot second) {
    return second.ready > first.ready ? second : first;
}

void steady_leave_loop(struct core *core) {
    if (!core->skips)
        return;
    for (unsigned kind = 0; kind < LATEST_KINDS; kind++)
        core->latest[kind] =
            later_of(watches_top(&core->watches)->outer_latest[kind], core->latest[kind]);
    core->watches.depth--;
}

struct slot steady_latest(const struct core *core, unsigned kind) {
    struct slot latest = core->latest[kind];
    for (size_t i = core->watches.depth; i-- > 0;)
        latest = later_of(core->watches.stack.items[i].outer_latest[kind], latest);
    return latest;
}

/* The cycles for which the loop's instructions will still complete before every untouched entry of
 * the queues that they join. After that, the order in a queue changes. */
static uint64_t cycles_in_order(const struct core *core, const struct watch *watch) {
    const struct slot_layout *layout = &core->layout;
    uint64_t own = MAX(core->state.now, core->latest[LATEST_RETIREMENT].ready), most = UINT64_MAX;
    for (uint32_t queues = watch->queues; queues; queues &= queues - 1) {
        uint32_t first = layout->queues + (uint32_t)__builtin_ctz(queues) * layout->queue_history;
        for (uint32_t i = first; i < MIN(first + layout->queue_history, layout->latest); i++) {
            uint64_t ready = core->state.slots[i].ready;
            if (ready <= core->state.now)
                break;
            if (ready == watch->snapshot.state.slots[i].ready)
                most = MIN(most, ready > own ? ready - own - 1 : 0);
        }
    }
    return most;
}

/* How many more times the core would repeat what it has done since its snapshot, which must be
 * `first`, or taken with it and as long ago. */
static uint64_t periods_ahead(const struct core *core, const struct snapshot *first,
                              uint64_t period) {
    const struct watch *watch = watches_top(&core->watches);
    const struct snapshot *snapshot = &watch->snapshot;
    uint64_t now = core->state.now, passes = snapshot->passes_left - watch->passes_left;
    if (snapshot->number != first->number || now - snapshot->state.now != period ||
        watch->passes_left < passes + watch->is_joint || now > core->last_cycle ||
        (snapshot->has_mark && !event_log_holds(&core->log, snapshot->mark)) ||
        !state_recurs(&core->state, &snapshot->state, core->layout.count, !core->type))
        return 0;
    uint64_t periods = (watch->passes_left - watch->is_joint) / passes;
    if (period == 0) /* a repeat cannot hold events that take no time */
        return snapshot->has_mark && event_log_end(&core->log).entries == snapshot->mark.entries
                   ? periods
                   : 0;
    /* One period past the last cycle is enough to end the run. */
    uint64_t cycles = MIN(cycles_in_order(core, watch), core->last_cycle - now + period);
    return MIN(periods, cycles / period);
}

static void skip(struct core *core, uint64_t periods, uint64_t period) {
    struct watch *watch = watches_top(&core->watches);
    struct snapshot *snapshot = &watch->snapshot;
    event_log_repeat(&core->log, snapshot->mark, periods + 1, period);
    state_skip(&core->state, &snapshot->state, core->layout.count, periods * period);
    core_resume(core);
    core->issued += periods * (core->issued - snapshot->issued);
    watch->passes_left -= periods * (snapshot->passes_left - watch->passes_left);
    forget(snapshot);
}

static void take_snapshots(struct core *cores, uint32_t count, uint64_t lifetime, bool has_mark) {
    uint64_t number = ++cores->watches.snapshots;
    for (struct core *core = cores; core < cores + count; core++) {
        struct watch *watch = watches_top(&core->watches);
        struct snapshot *snapshot = &watch->snapshot;
        *snapshot = (struct snapshot){.number = number,
                                      .passes_left = watch->passes_left,
                                      .lifetime = lifetime,
                                      .issued = core->issued,
                                      .has_mark = has_mark,
                                      .state = snapshot->state};
        if (has_mark)
            snapshot->mark = event_log_mark(&core->log);
        state_copy(&snapshot->state, &core->state, core->layout.count);
    }
}

void steady_checkpoint(struct core *cores, uint32_t count) {
    struct watch *watch = watches_top(&cores->watches);
    struct snapshot *first = &watch->snapshot;
    uint64_t period = cores->state.now - first->state.now;
    uint64_t periods = first->number ? UINT64_MAX : 0;
    for (uint32_t i = 0; i < count && periods > 0; i++) {
        uint64_t ahead = periods_ahead(&cores[i], first, period);
        periods = MIN(periods, ahead);
    }
    if (periods > 0 && !first->has_mark) {
        take_snapshots(cores, count, first->lifetime, true);
    } else if (periods > 0) {
        for (uint32_t i = 0; i < count; i++)
            skip(&cores[i], periods, period);
    } else if (watch->passes_left > 1 && (!first->number || ++first->age == first->lifetime)) {
        uint64_t lifetime = first->number ? 2 * first->lifetime : 1;
        take_snapshots(cores, count, lifetime, lifetime <= LONGEST_MARKED_LIFETIME);
    }
}

#include "sim/totals_sink.h"

#include "sim/engine/event_log.h"

/* The id of every region and site, and of a name for which there was no memory. */
static const qtrace_id NOT_SUMMED = UINT32_MAX;

static qtrace_id define(void *context, qtrace_kind kind, const char *name) {
    struct totals *totals = context;
    struct error ignored;
    uint32_t index;
    if (kind == QTRACE_REGION || kind == QTRACE_SITE || kind == QTRACE_LEVEL)
        return NOT_SUMMED;
    if (names_add(&totals->names, kind, name, strlen(name), &index, &ignored))
        return index + 1;
    totals->is_out_of_memory = true;
    return NOT_SUMMED;
}

static struct core_totals *core_new(struct totals *totals) {
    struct error ignored;
    struct core_totals *core =
        allocate(1, sizeof *core + totals->names.list.count * sizeof *core->sums, &ignored);
    if (core) {
        core->totals = totals;
        core->passes.count = 1;
    }
    return core;
}

static void core_free(struct core_totals *core) {
    if (core)
        free(core->outer_passes.items);
    free(core);
}

static void *get_core(void *context, uint32_t index) {
    (void)index;
    struct totals *totals = context;
    struct error ignored;
    struct core_totals *core = core_new(totals);
    if (totals->is_out_of_memory || !core || !ARRAY_PUSH(&totals->cores, &ignored, core)) {
        totals->is_out_of_memory = true;
        core_free(core);
        return NULL;
    }
    return core;
}

static bool failed(void *context) {
    const struct totals *totals = context;
    return totals->overflowed || totals->is_out_of_memory;
}

static void reach(struct core_totals *core, uint64_t cycle) {
    core->last_cycle = MAX(core->last_cycle, cycle + core->passes.later);
}

static void end(void *handle, uint64_t cycle) {
    struct core_totals *core = handle;
    if (!core)
        return;
    core->has_region = true;
    reach(core, cycle);
}

static void begin(void *core, qtrace_id region, uint64_t cycle) {
    (void)region;
    end(core, cycle);
}

static void amount(void *handle, qtrace_id id, uint64_t cycle, uint64_t quantity) {
    struct core_totals *core = handle;
    if (!core)
        return;
    reach(core, cycle);
    if (__builtin_mul_overflow(quantity, core->passes.count, &quantity) ||
        __builtin_add_overflow(core->sums[id - 1], quantity, &core->sums[id - 1]))
        core->totals->overflowed = true;
}

static void slice(void *core, qtrace_id id, uint64_t start, uint64_t cycles) {
    amount(core, id, start + cycles, cycles);
}

static void slice_at(void *core, qtrace_id id, uint64_t start, uint64_t cycles, qtrace_id site,
                     qtrace_id waits_for) {
    (void)site, (void)waits_for;
    slice(core, id, start, cycles);
}

static void repeat(void *handle, uint64_t count, uint64_t period) {
    struct core_totals *core = handle;
    struct error ignored;
    if (!core)
        return;
    if (!ARRAY_PUSH(&core->outer_passes, &ignored, core->passes))
        core->totals->is_out_of_memory = true;
    if (__builtin_mul_overflow(core->passes.count, count, &core->passes.count))
        core->totals->overflowed = true;
    core->passes.later += (count - 1) * period;
}

static void repeat_end(void *handle) {
    struct core_totals *core = handle;
    if (core && core->outer_passes.count > 0)
        core->passes = core->outer_passes.items[--core->outer_passes.count];
}

/* One amount for each name, at the clip's last cycle. */
static struct clip *condense(void *context, const struct clip *clip) {
    struct totals *totals = context;
    size_t names = totals->names.list.count;
    struct core_totals *core = clip->count > names ? core_new(totals) : NULL;
    struct clip *sums = core ? malloc(sizeof *sums + (names + 1) * sizeof *sums->events) : NULL;
    if (sums) {
        struct sink sink = totals_sink(totals);
        clip_write(clip, &sink, core);
        sums->count = 0;
        for (qtrace_id id = 1; id <= names; id++)
            if (core->sums[id - 1])
                sums->events[sums->count++] = (struct logged_event){.kind = LOGGED_AMOUNT,
                                                                    .id = id,
                                                                    .cycle = core->last_cycle,
                                                                    .value = core->sums[id - 1]};
        if (core->has_region)
            sums->events[sums->count++] =
                (struct logged_event){.kind = LOGGED_END, .cycle = core->last_cycle};
    }
    core_free(core);
    return sums;
}

struct sink totals_sink(struct totals *totals) {
    return (struct sink){.context = totals,
                         .define = define,
                         .get_core = get_core,
                         .failed = failed,
                         .begin = begin,
                         .end = end,
                         .slice = slice,
                         .slice_at = slice_at,
                         .amount = amount,
                         .repeat = repeat,
                         .repeat_end = repeat_end,
                         .condense = condense};
}

bool totals_check(const struct totals *totals, struct error *error) {
    return (!totals->is_out_of_memory || FAIL_MEMORY(error)) &&
           (!totals->overflowed || FAIL(error, "a sum passes 64 bits"));
}

void totals_release(struct totals *totals) {
    for (size_t i = 0; i < totals->cores.count; i++)
        core_free(totals->cores.items[i]);
    free(totals->cores.items);
    names_release(&totals->names);
}

#include "analyze/import/trace/flow_waits.h"

/* One end of a flow, at `times` cycles from `cycle` to `cycle + reach`. */
struct flow_end {
    uint64_t id, cycle, times, reach;
    uint64_t wait; /* before each time that it comes in */
    uint32_t name, core, region;
};

struct flow_ends {
    struct flow_end *items;
    size_t count, capacity;
};

struct search {
    struct profile *profile;
    const struct trace *trace;
    bool names_regions; /* the profile's regions have their own names */
    uint64_t start;     /* of the run */
    struct flow_ends outs, ins;
    struct map by_name_and_cores; /* to the profile's waits */
    /* Of the core that is being read. */
    uint32_t region;
    bool works;
    uint64_t since; /* its latest work or flow in */
};

static bool take(void *context, const struct point *point, const struct passes *passes,
                 struct error *error) {
    struct search *search = context;
    if (point->kind == POINT_REGION) {
        search->region = point->name;
        return true;
    }
    struct flow_end end = {.id = point->value,
                           .cycle = point->cycle,
                           .times = passes_times(passes),
                           .reach = passes_reach(passes),
                           .wait = search->works ? 0 : point->cycle - search->since,
                           .name = point->name,
                           .core = NO_INDEX,
                           .region = search->region};
    if (point->kind == POINT_FLOW_OUT)
        return ARRAY_PUSH(&search->outs, error, end);
    search->since = point->cycle;
    if (point->kind == POINT_FLOW_IN)
        return ARRAY_PUSH(&search->ins, error, end);
    search->works = point->value;
    return true;
}

static bool skip(void *context, uint64_t cycle, uint64_t period, uint64_t periods,
                 const struct passes *passes, struct error *error) {
    (void)passes, (void)error;
    struct search *search = context;
    if (cycle - search->since <= period)
        search->since += periods * period;
    return true;
}

static void set_core(struct flow_ends *ends, uint32_t core) {
    for (size_t i = ends->count; i-- > 0 && ends->items[i].core == NO_INDEX;)
        ends->items[i].core = core;
}

static bool end_core(void *context, uint32_t core, uint64_t last, struct error *error) {
    (void)last, (void)error;
    struct search *search = context;
    set_core(&search->outs, core);
    set_core(&search->ins, core);
    search->region = WHOLE_RUN;
    search->works = false;
    search->since = search->start;
    return true;
}

static int compare_flows(const struct flow_end *a, const struct flow_end *b) {
    return a->name != b->name ? COMPARE(a->name, b->name) : COMPARE(a->id, b->id);
}

static int compare_ends(const void *left, const void *right) {
    const struct flow_end *a = left, *b = right;
    int order = compare_flows(a, b);
    return order                  ? order
           : a->cycle != b->cycle ? COMPARE(a->cycle, b->cycle)
           : a->core != b->core   ? COMPARE(a->core, b->core)
                                  : COMPARE(b->wait, a->wait);
}

/* The cycle of one of its times. Those of nested repeats are taken to be evenly spaced. */
static long double cycle_at(const struct flow_end *end, uint64_t time) {
    return (long double)end->cycle + (time == 0 ? 0
                                                : (long double)end->reach * (long double)time /
                                                      (long double)(end->times - 1));
}

/* How many of `times` flows were sent only after their wait began. */
static double count_late(const struct flow_end *out, uint64_t sent, const struct flow_end *in,
                         uint64_t taken, uint64_t times) {
    long double first = cycle_at(out, sent) - cycle_at(in, taken) + (long double)in->wait;
    long double last =
        cycle_at(out, sent + times - 1) - cycle_at(in, taken + times - 1) + (long double)in->wait;
    if ((first > 0) == (last > 0))
        return first > 0 ? (double)times : 0;
    return (double)ceill(fmaxl(first, last) * (long double)(times - 1) / fabsl(last - first));
}

static bool add_wait(struct search *search, const struct flow_end *out, const struct flow_end *in,
                     double cycles, struct error *error) {
    _Static_assert(LIMIT_CORES <= 1 << 16, "two cores fit in half a key");
    struct profile *profile = search->profile;
    uint64_t key = map_pair(in->name, out->core << 16 | in->core);
    uint32_t index = map_find(&search->by_name_and_cores, key);
    const char *region = search->names_regions && out->region != WHOLE_RUN
                             ? profile->regions.items[out->region].name
                             : NULL;
    if (index == NO_INDEX) {
        index = (uint32_t)profile->flow_waits.count;
        struct flow_wait added = {search->trace->catalog.names[SPACE_FLOW].items[in->name].text,
                                  region, out->core, in->core, 0};
        if (!ARRAY_PUSH(&profile->flow_waits, error, added) ||
            !map_put(&search->by_name_and_cores, key, index, error))
            return false;
    }
    struct flow_wait *wait = &profile->flow_waits.items[index];
    wait->cycles += cycles;
    wait->region = wait->region == region ? region : NULL;
    return true;
}

/* Joins the nth out of each name and id to the nth in. */
static bool join(struct search *search, struct error *error) {
    ARRAY_SORT(&search->outs, compare_ends);
    ARRAY_SORT(&search->ins, compare_ends);
    uint64_t sent = 0, taken = 0; /* times of the current out and in that are joined */
    for (size_t o = 0, i = 0; o < search->outs.count && i < search->ins.count;) {
        const struct flow_end *out = &search->outs.items[o], *in = &search->ins.items[i];
        int order = compare_flows(out, in);
        if (order == 0) {
            uint64_t times = MIN(out->times - sent, in->times - taken);
            double cycles = (double)in->wait * count_late(out, sent, in, taken, times);
            if (cycles > 0 && out->core != in->core && !add_wait(search, out, in, cycles, error))
                return false;
            sent += times;
            taken += times;
        }
        if (order < 0 || sent == out->times) {
            o++;
            sent = 0;
        }
        if (order > 0 || taken == in->times) {
            i++;
            taken = 0;
        }
    }
    return true;
}

bool flow_waits_find(struct profile *profile, struct trace *trace,
                     const struct load_options *options, struct error *error) {
    if (trace->catalog.names[SPACE_FLOW].count == 0)
        return true;
    struct search search = {profile, trace, options->grouping < GROUP_BY_TYPE, .start = UINT64_MAX};
    for (size_t i = 0; i < trace->catalog.blocks.count; i++)
        if (!trace->catalog.blocks.items[i].lost)
            search.start = MIN(search.start, trace->catalog.blocks.items[i].summary.first_cycle);
    search.since = search.start;
    struct point_pass pass = {{&search, take, skip}, SPACE_FLOW, end_core};
    bool ok = point_scan(profile, trace, &pass, options, error) && join(&search, error);
    free(search.outs.items);
    free(search.ins.items);
    map_release(&search.by_name_and_cores);
    return ok;
}

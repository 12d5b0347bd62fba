#include "analyze/import/chrome/chrome_work.h"

#include "analyze/import/shapes/work.h"

/* A kernel, and the outermost operator around it whose work is known. */
struct worker {
    uint32_t owner, kernel;
    uint32_t estimate;
};

struct estimate {
    struct work work;
    bool known;
};

struct search {
    const struct chrome_trace *trace;
    const struct chrome_nesting *nesting;
    ARRAY(struct estimate) estimates;
    struct map by_label_and_arguments;
    ARRAY(struct worker) workers;
};

uint32_t chrome_operator_of(const struct chrome_nesting *nesting, const struct chrome_trace *trace,
                            uint32_t slice) {
    enum chrome_role role =
        nesting->producer->linking == LINK_BY_PLACE ? SLICE_KERNEL : SLICE_OPERATOR;
    while (slice != NO_INDEX && chrome_role_at(nesting, trace, slice) != role)
        slice = nesting->parents[slice];
    return slice;
}

void chrome_operator_shape(const struct chrome_trace *trace, uint32_t slice, struct buffer *shape) {
    struct chrome_arguments arguments = chrome_trace_arguments(trace, slice);
    operands_describe(shape, arguments.dims);
    if (arguments.output_dims.size == 0)
        return;
    buffer_append_text(shape, " to ");
    operands_describe(shape, arguments.output_dims);
}

/* Outputs are taken to have the type of the first input. */
static bool find_estimate(struct search *search, uint32_t slice, uint32_t *index,
                          struct error *error) {
    const struct chrome_slice *call = &search->trace->slices.items[slice];
    uint64_t key = map_pair(call->label, call->arguments);
    if ((*index = map_find(&search->by_label_and_arguments, key)) < search->estimates.count)
        return true;
    struct chrome_arguments arguments = chrome_trace_arguments(search->trace, slice);
    struct recorded_call recorded = {
        chrome_operator_type(search->trace, slice),
        {arguments.dims, .types = arguments.types},
        {text_until(arguments.output_dims, ';'), .types = arguments.types},
        arguments.values,
    };
    struct estimate estimate = {0};
    estimate.known = work_from_shapes(&estimate.work, &recorded);
    *index = (uint32_t)search->estimates.count;
    return ARRAY_PUSH(&search->estimates, error, estimate) &&
           map_put(&search->by_label_and_arguments, key, *index, error);
}

static bool add_worker(struct search *search, uint32_t kernel, struct error *error) {
    struct worker worker = {.owner = NO_INDEX};
    for (uint32_t at = kernel, index; at != NO_INDEX; at = search->nesting->parents[at]) {
        if (search->trace->slices.items[at].arguments == NO_INDEX)
            continue;
        if (!find_estimate(search, at, &index, error))
            return false;
        if (search->estimates.items[index].known)
            worker = (struct worker){at, kernel, index};
    }
    return worker.owner == NO_INDEX || ARRAY_PUSH(&search->workers, error, worker);
}

static int compare_workers(const void *left, const void *right) {
    const struct worker *a = left, *b = right;
    return COMPARE(map_pair(a->owner, a->kernel), map_pair(b->owner, b->kernel));
}

static double duration_of(const struct search *search, uint32_t slice) {
    const struct chrome_slice *found = &search->trace->slices.items[slice];
    return (double)(found->end - found->start);
}

/* One call's work belongs to the operator that launched its longest kernel, not to helpers such as
 * the addition of a bias. That operator's kernels share it by their time. */
static bool share_work(struct profile *profile, const struct search *search,
                       const struct worker *first, const struct worker *end,
                       const uint32_t *regions, struct error *error) {
    const struct chrome_nesting *nesting = search->nesting;
    uint32_t longest = first->kernel;
    for (const struct worker *at = first; at < end; at++)
        if (duration_of(search, at->kernel) > duration_of(search, longest))
            longest = at->kernel;
    uint32_t launcher = chrome_operator_of(nesting, search->trace, longest);
    struct work work = search->estimates.items[first->estimate].work;
    double whole = 0, done = 0;
    for (const struct worker *at = first; at < end; at++) {
        if (chrome_operator_of(nesting, search->trace, at->kernel) != launcher)
            continue;
        whole += duration_of(search, at->kernel);
        work_refine_type(&work, chrome_trace_label(search->trace, at->kernel)->name);
    }

    for (const struct worker *at = first; at < end; at++) {
        if (chrome_operator_of(nesting, search->trace, at->kernel) != launcher)
            continue;
        double from = done;
        done += whole > 0 ? duration_of(search, at->kernel) : at->kernel == longest;
        if (!work_add(profile, regions[at->kernel], &work, from / fmax(whole, 1),
                      done / fmax(whole, 1), whole, error))
            return false;
    }
    return true;
}

bool chrome_add_work(struct profile *profile, const struct chrome_trace *trace,
                     const struct chrome_nesting *nesting, const uint32_t *regions,
                     struct error *error) {
    struct search search = {.trace = trace, .nesting = nesting};

    bool ok = true;
    for (uint32_t i = 0; ok && i < trace->slices.count; i++)
        ok = chrome_role_at(nesting, trace, i) != SLICE_KERNEL || add_worker(&search, i, error);
    ARRAY_SORT(&search.workers, compare_workers);
    const struct worker *workers = search.workers.items;
    for (size_t first = 0, end = 0; ok && first < search.workers.count; first = end) {
        while (end < search.workers.count && workers[end].owner == workers[first].owner)
            end++;
        ok = share_work(profile, &search, workers + first, workers + end, regions, error);
    }
    free(search.estimates.items);
    free(search.workers.items);
    map_release(&search.by_label_and_arguments);
    return ok && work_finish(profile, error);
}

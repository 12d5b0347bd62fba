#include "analyze/import/chrome/chrome_nesting.h"

#include "base/limits.h"

static bool classify(struct chrome_nesting *nesting, const struct chrome_trace *trace,
                     struct error *error) {
    nesting->producer = chrome_producer_of(trace);
    nesting->rules = allocate(trace->labels.count, sizeof(const struct chrome_rule *), error);
    if (!nesting->rules)
        return false;
    for (size_t i = 0; i < trace->labels.count; i++)
        nesting->rules[i] = chrome_rule_of(nesting->producer, trace, &trace->labels.items[i]);
    size_t *counts = nesting->counts;
    for (size_t i = 0; i < trace->slices.count; i++)
        counts[chrome_role_at(nesting, trace, i)]++;
    nesting->has_tasks = counts[SLICE_KERNEL] || counts[SLICE_COLLECTIVE] ||
                         counts[SLICE_COLLECTIVE_KERNEL] ||
                         (counts[SLICE_COPY] && !counts[SLICE_OPERATOR]);
    return true;
}

static bool is_kept(const struct chrome_nesting *nesting, const struct chrome_trace *trace,
                    size_t slice) {
    enum chrome_role role = chrome_role_at(nesting, trace, slice);
    if (role == SLICE_COLLECTIVE_KERNEL)
        return nesting->counts[SLICE_COLLECTIVE] == 0;
    if (chrome_role_is_task(role) || chrome_trace_label(trace, slice)->is_flow_start)
        return nesting->has_tasks && role < SLICE_IGNORED;
    return role < SLICE_IGNORED;
}

static void drop_unused(const struct chrome_nesting *nesting, struct chrome_trace *trace) {
    size_t kept = 0;
    uint64_t latest_operator = NO_LINK;
    for (size_t i = 0; i < trace->slices.count; i++) {
        struct chrome_slice slice = trace->slices.items[i];
        if (nesting->producer->linking == LINK_BY_ORDER) {
            latest_operator =
                chrome_role_at(nesting, trace, i) == SLICE_OPERATOR ? i : latest_operator;
            slice.link = latest_operator;
        }
        if (is_kept(nesting, trace, i))
            trace->slices.items[kept++] = slice;
    }
    trace->slices.count = kept;
}

/* Outer slices come first. glibc's qsort_r is a merge sort, so ties keep the file's order. */
static int compare_slices(const void *left, const void *right, void *context) {
    const struct chrome_slice *a = left, *b = right;
    const struct chrome_rule *const *rules = ((const struct chrome_nesting *)context)->rules;
    if (a->start != b->start)
        return COMPARE(a->start, b->start);
    return a->end != b->end ? COMPARE(b->end, a->end)
                            : COMPARE(rules[a->label]->role, rules[b->label]->role);
}

/* A host thread, as the slices are gone through in order of time. */
struct stack {
    uint32_t top;   /* its innermost open slice, or NO_INDEX */
    uint32_t depth; /* how many are open */
    uint32_t owner; /* the thread whose stack it uses: itself, or the first with its id */
    bool is_used;
    double annotated[SLICE_ANNOTATION + 1]; /* its time in steps, and in annotations */
};

struct sweep {
    struct chrome_nesting *nesting;
    const struct chrome_trace *trace;
    struct stack *stacks;   /* by thread */
    uint32_t *main_threads; /* by process */
};

static struct stack *stack_of(const struct sweep *sweep, uint32_t slice) {
    return &sweep->stacks[sweep->stacks[chrome_trace_label(sweep->trace, slice)->thread].owner];
}

static bool start_stacks(struct sweep *sweep, struct error *error) {
    const struct chrome_trace *trace = sweep->trace;
    struct map owners = {0}; /* by the number of a thread's id among `ids` */
    struct names ids = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < trace->threads.count; i++) {
        const struct chrome_thread *thread = &trace->threads.items[i];
        uint32_t id, tag = sweep->nesting->producer->threads_span_processes ? 0 : thread->process;
        ok = names_add(&ids, tag, thread->id, strlen(thread->id), &id, error) &&
             (id < owners.count || map_put(&owners, id, i, error));
        sweep->stacks[i] = (struct stack){.top = NO_INDEX, .owner = map_find(&owners, id)};
    }
    names_release(&ids);
    map_release(&owners);
    return ok;
}

/* A process's main thread is the one with the steps or, failing those, with the annotations. */
static void find_main_threads(struct sweep *sweep) {
    const struct chrome_trace *trace = sweep->trace;
    for (uint32_t i = 0; i < trace->slices.count; i++) {
        enum chrome_role role = chrome_role_at(sweep->nesting, trace, i);
        if (role <= SLICE_ANNOTATION)
            stack_of(sweep, i)->annotated[role] +=
                (double)(trace->slices.items[i].end - trace->slices.items[i].start);
    }
    for (uint32_t i = 0; i < trace->threads.count; i++)
        sweep->main_threads[trace->threads.items[i].process] = i;
    for (uint32_t i = 0; i < trace->threads.count; i++) {
        uint32_t *main = &sweep->main_threads[trace->threads.items[i].process];
        const double *own = sweep->stacks[i].annotated, *best = sweep->stacks[*main].annotated;
        enum chrome_role role = own[SLICE_STEP] != best[SLICE_STEP] ? SLICE_STEP : SLICE_ANNOTATION;
        if (own[role] > best[role])
            *main = i;
    }
}

/* Real slices overlap their neighbours a little, so one is inside another if most of it is. */
static bool lies_in(const struct chrome_slice *inner, const struct chrome_slice *outer) {
    return inner->end - outer->end <= outer->end - inner->start;
}

/* For a slice that lies in nothing on its own thread. A backward pass belongs to the annotation in
 * which the main thread waits for it, and other device work to the step. */
static uint32_t join_main_thread(const struct sweep *sweep, uint32_t slice) {
    const struct chrome_trace *trace = sweep->trace;
    const struct chrome_label *label = chrome_trace_label(trace, slice);
    const struct stack *main =
        &sweep->stacks[sweep->main_threads[trace->threads.items[label->thread].process]];
    if (main->top == NO_INDEX || chrome_role_at(sweep->nesting, trace, slice) == SLICE_STEP)
        return NO_INDEX;
    bool is_backward = chrome_name_is_backward(label->name);
    if (!is_backward && !sweep->nesting->has_tasks)
        return NO_INDEX;
    uint32_t around = main->top;
    while (around != NO_INDEX &&
           (chrome_role_at(sweep->nesting, trace, around) >
                (is_backward ? SLICE_ANNOTATION : SLICE_STEP) ||
            trace->slices.items[around].end <= trace->slices.items[slice].start))
        around = sweep->nesting->parents[around];
    return around;
}

static bool nest_by_time(struct sweep *sweep, uint32_t slice, struct error *error) {
    const struct chrome_slice *slices = sweep->trace->slices.items;
    uint32_t *parents = sweep->nesting->parents;
    struct stack *stack = stack_of(sweep, slice);
    while (stack->depth > 0 && !lies_in(&slices[slice], &slices[stack->top]))
        stack->top = --stack->depth > 0 ? parents[stack->top] : NO_INDEX;
    parents[slice] = stack->depth > 0 ? stack->top : join_main_thread(sweep, slice);
    sweep->nesting->host_threads += !stack->is_used;
    stack->is_used = true;
    if (chrome_role_is_task(chrome_role_at(sweep->nesting, sweep->trace, slice)))
        return true;
    stack->top = slice;
    return ++stack->depth <= LIMIT_NESTING ||
           FAIL(error, "slices are nested more than %d deep, the limit", LIMIT_NESTING);
}

static bool nest_threads(struct chrome_nesting *nesting, const struct chrome_trace *trace,
                         struct error *error) {
    struct sweep sweep = {nesting, trace,
                          allocate(trace->threads.count, sizeof *sweep.stacks, error),
                          allocate(trace->processes.count, sizeof *sweep.main_threads, error)};
    bool ok = sweep.stacks && sweep.main_threads && start_stacks(&sweep, error);
    if (ok)
        find_main_threads(&sweep);
    for (uint32_t i = 0; ok && i < trace->slices.count; i++) {
        nesting->parents[i] = NO_INDEX;
        if (nesting->producer->linking == LINK_BY_PLACE ||
            !chrome_role_is_task(chrome_role_at(nesting, trace, i)))
            ok = nest_by_time(&sweep, i, error);
    }
    free(sweep.stacks);
    free(sweep.main_threads);
    return ok;
}

static bool link_tasks(struct chrome_nesting *nesting, const struct chrome_trace *trace,
                       struct error *error) {
    const struct chrome_slice *slices = trace->slices.items;
    enum chrome_role launcher =
        nesting->producer->linking == LINK_BY_ORDER ? SLICE_OPERATOR : SLICE_LAUNCH;
    struct map launches = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < trace->slices.count; i++)
        if (slices[i].link != NO_LINK && chrome_role_at(nesting, trace, i) == launcher)
            ok = map_put(&launches, slices[i].link, i, error);
    for (uint32_t i = 0; ok && i < trace->slices.count; i++) {
        if (chrome_role_is_task(chrome_role_at(nesting, trace, i))) {
            nesting->parents[i] = map_find(&launches, slices[i].link);
            nesting->has_launched_tasks |= nesting->parents[i] != NO_INDEX;
        }
    }
    map_release(&launches);
    return ok;
}

bool chrome_nest(struct chrome_nesting *nesting, struct chrome_trace *trace, struct error *error) {
    if (!classify(nesting, trace, error))
        return false;
    drop_unused(nesting, trace);
    if (trace->slices.count > 1)
        qsort_r(trace->slices.items, trace->slices.count, sizeof *trace->slices.items,
                compare_slices, nesting);
    nesting->parents = allocate(trace->slices.count, sizeof *nesting->parents, error);
    return nesting->parents && nest_threads(nesting, trace, error) &&
           (nesting->producer->linking == LINK_BY_PLACE || link_tasks(nesting, trace, error));
}

void chrome_nesting_release(struct chrome_nesting *nesting) {
    free(nesting->rules);
    free(nesting->parents);
}

/* Threads sum a block each, and the sums are merged in the catalog's order. So each core's come
 * together, and the result is the same at any thread count. */
#include "analyze/sites/site_scan.h"

#include "analyze/sites/scoped_cursor.h"
#include "format/trace_scan.h"

struct worker {
    struct scoped_cursor scoped;
    struct block_summary block;
    size_t position;
    struct costs costs;
    int64_t instructions;
};

/* The core whose blocks are being merged. */
struct core_sums {
    bool is_open;
    uint32_t core;
    uint64_t first, last; /* of its blocks */
    uint64_t region_cycles;
};

struct scan {
    struct site_profile *sites;
    uint32_t instructions; /* among the trace's amounts, or NO_INDEX */
    bool *wanted;          /* by block */
    struct worker *workers;
    struct core_sums core;
    int64_t *executions; /* on that core, by site */
    ARRAY(uint32_t) executed;
};

static bool wants(void *context, const struct block_entry *entry) {
    const struct scan *scan = context;
    return scan->wanted[entry - scan->sites->trace->catalog.blocks.items];
}

static bool add_batch(const struct scan *scan, struct worker *worker, struct error *error) {
    const struct cursor *cursor = &worker->scoped.cursor;
    bool is_cut = scope_has_cycles(scan->sites->scope);
    /* An amount may count work from either side of a cut. */
    for (size_t i = 0; i < cursor->count && scan->instructions != NO_INDEX && !is_cut; i++) {
        const struct event *event = &cursor->events[i];
        if (event->kind == EVENT_AMOUNT && event->name == scan->instructions &&
            !sum_add(&worker->instructions, event->value, error))
            return false;
    }
    return costs_add_events(&worker->costs, cursor->events, cursor->count,
                            is_cut ? &worker->scoped.window : NULL, error);
}

static bool visit(void *context, unsigned index, const struct block *block, size_t position,
                  struct error *error) {
    const struct scan *scan = context;
    struct worker *worker = &scan->workers[index];
    worker->block = block->summary;
    worker->position = position;
    worker->instructions = 0;
    costs_clear(&worker->costs);
    scoped_cursor_start(&worker->scoped, block, error);
    while (scoped_cursor_next(&worker->scoped, error))
        if (!add_batch(scan, worker, error))
            return FAIL_AT(error, "%s", scan->sites->trace->source->name);
    return scoped_cursor_finish(&worker->scoped, error);
}

static int64_t greatest_divisor(int64_t a, int64_t b) {
    return b == 0 ? a : greatest_divisor(b, a % b);
}

static bool close_core(struct scan *scan, struct error *error) {
    struct site_profile *sites = scan->sites;
    struct core_sums core = scan->core;
    scan->core = (struct core_sums){0};
    for (; scan->executed.count > 0; scan->executed.count--) {
        int64_t *executions = &scan->executions[scan->executed.items[scan->executed.count - 1]];
        sites->iterations = greatest_divisor(*executions, sites->iterations);
        *executions = 0;
    }
    uint64_t cycles = sites->scope->regions.count ? core.region_cycles : core.last - core.first;
    if (!sum_add(&sites->total.core_cycles, cycles, error))
        return false;
    sites->cores += core.is_open;
    sites->total.cycles = MAX(sites->total.cycles, (int64_t)cycles);
    return true;
}

static bool merge_costs(struct scan *scan, const struct costs *costs, struct error *error) {
    const struct measure *measures = scan->sites->profile->measures.items;
    for (size_t i = 0; i < costs->list.count; i++) {
        const struct cost *cost = &costs->list.items[i];
        if (!costs_add(&scan->sites->costs, cost, error))
            return false;
        if (!cost->site || !cost->slices || measures[cost->measure].kind != EVENT_EXEC)
            continue;
        if (!scan->executions[cost->site] && !ARRAY_PUSH(&scan->executed, error, cost->site))
            return false;
        scan->executions[cost->site] += cost->slices;
    }
    return true;
}

static bool merge(struct scan *scan, const struct worker *worker, struct error *error) {
    struct site_profile *sites = scan->sites;
    struct core_sums *core = &scan->core;
    if (core->core != worker->block.core && !close_core(scan, error))
        return false;
    uint64_t first = window_clip(&worker->scoped.window, worker->block.first_cycle);
    uint64_t last = window_clip(&worker->scoped.window, worker->block.last_cycle);
    if (!core->is_open)
        *core = (struct core_sums){true, worker->block.core, first, last, 0};
    core->first = MIN(core->first, first);
    core->last = MAX(core->last, last);
    if (sites->costs.list.count == 0)
        sites->first_block = worker->position;
    sites->total.outlived |= sites->scope->regions.count > 0 && worker->scoped.outlived;
    core->region_cycles += worker->scoped.cycles;
    return sum_add(&sites->instructions, (uint64_t)worker->instructions, error) &&
           merge_costs(scan, &worker->costs, error);
}

static bool commit(void *context, unsigned index, struct error *error) {
    struct scan *scan = context;
    const struct worker *worker = &scan->workers[index];
    bool is_outside = scan->sites->scope->regions.count > 0 && !worker->scoped.matched;
    return is_outside || merge(scan, worker, error) ||
           FAIL_AT(error, "%s", scan->sites->trace->source->name);
}

bool site_scan(struct site_profile *sites, struct trace *trace, const struct load_options *options,
               struct error *error) {
    uint32_t measure = profile_find_measure(sites->profile, EVENT_AMOUNT, AMOUNT_INSTRUCTIONS);
    uint32_t first_amount = (uint32_t)trace->catalog.names[SPACE_SLICE].count;
    struct scan scan = {
        .sites = sites,
        .instructions = measure == NO_INDEX ? NO_INDEX : measure - first_amount,
        .wanted = scope_find_blocks(sites->scope, trace, error),
        .workers = allocate(options->threads, sizeof *scan.workers, error),
        .executions =
            allocate(trace->catalog.names[SPACE_SITE].count + 1, sizeof *scan.executions, error),
    };
    unsigned workers = scan.workers ? options->threads : 0;
    for (unsigned i = 0; i < workers; i++)
        scoped_cursor_init(&scan.workers[i].scoped, trace, sites->scope);
    struct trace_scan blocks = {.context = &scan,
                                .wants = wants,
                                .visit = visit,
                                .commit = commit,
                                .threads = options->threads,
                                .progress = options->progress};
    bool ok = scan.wanted && scan.workers && scan.executions && trace_scan(trace, &blocks, error) &&
              (close_core(&scan, error) || FAIL_AT(error, "%s", trace->source->name));
    for (unsigned i = 0; i < workers; i++) {
        scoped_cursor_release(&scan.workers[i].scoped);
        costs_release(&scan.workers[i].costs);
    }
    free(scan.wanted);
    free(scan.workers);
    free(scan.executions);
    free(scan.executed.items);
    return ok;
}

/* Each thread sums one block at a time. The sums are merged in the catalog's order, so a core's
 * blocks are merged one after another and the result is the same at any thread count. */
#include "analyze/sites/site_scan.h"

#include "analyze/import/trace/overlaps.h"
#include "analyze/scope/scoped_cursor.h"
#include "base/text/decimal.h"
#include "format/trace/scan.h"

struct worker {
    struct scoped_cursor scoped;
    uint32_t core;
    size_t position;
    struct open_passes passes;
    struct costs costs;
    struct overlap_check check;
    int64_t instructions;
};

/* The core whose blocks are being merged. */
struct core_sums {
    bool is_open;
    uint32_t core;
    uint64_t region_cycles;
};

struct scan {
    struct site_profile *sites;
    uint32_t instructions; /* among the trace's amounts, or NO_INDEX */
    bool *wanted;          /* by block */
    struct worker *workers;
    struct overlaps overlaps;
    struct core_sums core;
    int64_t *executions; /* on that core, by site */
    ARRAY(uint32_t) executed;
    /* Totals of exec and stall cycles, and of busy cycles. No row can exceed them, so only they are
     * checked for overflow. */
    int64_t spent, busy;
    uint64_t steps; /* for passes_spend */

    /* On a machine with core_types. The two measures are otherwise NO_INDEX. */
    uint32_t idle;
    uint32_t dispatchers[LIMIT_CORE_TYPES]; /* whose slices, and not exec slices, are executions */
    int64_t type_cores[LIMIT_CORE_TYPES], idle_cycles[LIMIT_CORE_TYPES];
};

/* Valid until empty rows are dropped. The row of site 0 is the last. */
static struct site_row *row_of_site(const struct site_profile *sites, uint32_t site) {
    return &sites->rows.items[(site ? site : sites->rows.count) - 1];
}

static bool wants(void *context, const struct block_entry *entry) {
    const struct scan *scan = context;
    return scan->wanted[entry - scan->sites->trace->catalog.blocks.items];
}

/* Adds events that lie between two starts or ends of repeats. */
static bool add_events(const struct scan *scan, struct worker *worker, const struct event *events,
                       size_t count, struct error *error) {
    const struct passes *passes = worker->passes.innermost;
    bool has_window = scope_has_cycles(scan->sites->scope);
    /* Instruction counts are ignored in a window, since they may include work outside it. */
    for (size_t i = 0; i < count && scan->instructions != NO_INDEX && !has_window; i++)
        if (events[i].kind == EVENT_AMOUNT && events[i].name == scan->instructions &&
            !sum_add(&worker->instructions, events_add(0, passes_times(passes), events[i].value),
                     error))
            return false;
    for (const struct event *event = events; event < events + count; event++)
        if (event->kind == EVENT_BUSY)
            overlap_check_add(&worker->check, event->name, event->cycle, event->value);
    return costs_add_events(&worker->costs, events, count, passes,
                            has_window ? &worker->scoped.window : NULL, error);
}

static bool add_batch(const struct scan *scan, struct worker *worker, struct error *error) {
    const struct cursor *cursor = &worker->scoped.cursor;
    const struct block *block = cursor->decoder.block;
    size_t first = 0;
    for (size_t i = 0; block->summary.repeats > 0 && i < cursor->count; i++) {
        if (cursor->events[i].kind < EVENT_REPEAT)
            continue;
        if (!add_events(scan, worker, cursor->events + first, i - first, error))
            return false;
        open_passes_follow(&worker->passes, block, &cursor->events[i]);
        first = i + 1;
    }
    return add_events(scan, worker, cursor->events + first, cursor->count - first, error);
}

static bool visit(void *context, unsigned index, const struct block *block, struct error *error) {
    const struct scan *scan = context;
    struct worker *worker = &scan->workers[index];
    worker->core = block->summary.core;
    worker->position = block->position;
    worker->instructions = 0;
    overlap_check_clear(&worker->check);
    costs_clear(&worker->costs);
    scoped_cursor_start(&worker->scoped, block, error);
    while (scoped_cursor_next(&worker->scoped, error))
        if (!add_batch(scan, worker, error))
            return FAIL_AT(error, "%s", scan->sites->trace->source->name);
    return scoped_cursor_finish(&worker->scoped, error);
}

static bool add_core(struct scan *scan, uint32_t core, uint64_t cycles, struct error *error) {
    struct site_profile *sites = scan->sites;
    uint32_t type = machine_type_of_core(&sites->profile->machine, core);
    if (!sum_add(&sites->total.core_cycles, cycles, error))
        return false;
    sites->cores++;
    scan->type_cores[type]++;
    sites->type_cycles[type] += (int64_t)cycles;
    sites->total.cycles = MAX(sites->total.cycles, (int64_t)cycles);
    return true;
}

/* Unless regions are picked, a core's cycles are the part of its span that lies in the window.
 * That comes from all its blocks, because the window may start or end in a gap between two.
 * The scope's cycles run from the first of any core to the last. */
static bool add_spans(struct scan *scan, struct error *error) {
    struct site_profile *sites = scan->sites;
    const struct block_entry *entry = sites->trace->catalog.blocks.items;
    struct window window = scope_window(sites->scope);
    uint64_t run_first = UINT64_MAX, run_last = 0;
    for (size_t at = 0, count = sites->trace->catalog.blocks.count; at < count;) {
        struct block_summary span = {.core = entry[at].summary.core, .first_cycle = UINT64_MAX};
        for (; at < count && entry[at].summary.core == span.core; at++) {
            if (entry[at].lost)
                continue;
            span.first_cycle = MIN(span.first_cycle, entry[at].summary.first_cycle);
            span.last_cycle = MAX(span.last_cycle, entry[at].summary.last_cycle);
        }
        if (!scope_meets_block(sites->scope, &span))
            continue;
        uint64_t first = window_clip(&window, span.first_cycle),
                 last = window_clip(&window, span.last_cycle);
        if (!add_core(scan, span.core, last - first, error))
            return false;
        run_first = MIN(run_first, first);
        run_last = MAX(run_last, last);
    }
    sites->total.cycles = sites->cores ? (int64_t)MIN(run_last - run_first, INT64_MAX) : 0;
    return true;
}

static bool finish_core(struct scan *scan, struct error *error) {
    struct site_profile *sites = scan->sites;
    struct core_sums core = scan->core;
    scan->core = (struct core_sums){0};
    for (; scan->executed.count > 0; scan->executed.count--) {
        int64_t *executions = &scan->executions[scan->executed.items[scan->executed.count - 1]];
        sites->iterations =
            (int64_t)greatest_common_divisor((uint64_t)*executions, (uint64_t)sites->iterations);
        *executions = 0;
    }
    return !core.is_open || sites->scope->regions.count == 0 ||
           add_core(scan, core.core, core.region_cycles, error);
}

static bool count_executions(struct scan *scan, const struct cost *cost, struct error *error) {
    if (!sum_add(&scan->sites->total.calls, (uint64_t)cost->slices, error))
        return false;
    row_of_site(scan->sites, cost->site)->row.calls += cost->slices;
    if (!cost->site || !cost->slices)
        return true;
    if (!scan->executions[cost->site] && !ARRAY_PUSH(&scan->executed, error, cost->site))
        return false;
    scan->executions[cost->site] += cost->slices;
    return true;
}

static bool merge_cost(struct scan *scan, const struct cost *cost, struct error *error) {
    struct site_profile *sites = scan->sites;
    struct row *row = &row_of_site(sites, cost->site)->row;
    enum event_kind kind = site_measure(sites, cost->measure)->kind;
    uint64_t cycles = (uint64_t)cost->cycles;
    if (cost->slices == 0 && cycles == 0)
        return true; /* the window lies between its passes */
    if (!sum_add(kind == EVENT_BUSY ? &scan->busy : &scan->spent, cycles, error))
        return false;
    uint32_t type = machine_type_of_core(&sites->profile->machine, scan->core.core);
    if (cost->measure == scan->idle) {
        scan->idle_cycles[type] += cost->cycles;
        return true;
    }
    uint32_t dispatcher = scan->dispatchers[type];
    bool executes = dispatcher == NO_INDEX ? kind == EVENT_EXEC : cost->measure == dispatcher;
    row->core_cycles += kind == EVENT_BUSY ? 0 : cost->cycles;
    return (!executes || count_executions(scan, cost, error)) &&
           (kind != EVENT_STALL || !cost->waits_for || costs_add(&sites->waits, cost, error)) &&
           tallies_add(&row->tallies, cost->measure, cycles, error) &&
           tallies_add(&sites->total.tallies, cost->measure, cycles, error);
}

static bool merge(struct scan *scan, const struct worker *worker, struct error *error) {
    struct site_profile *sites = scan->sites;
    if (scan->core.core != worker->core && !finish_core(scan, error))
        return false;
    scan->core =
        (struct core_sums){true, worker->core, scan->core.region_cycles + worker->scoped.cycles};
    if (sites->total.calls == 0 && sites->total.tallies.count == 0)
        sites->first_block = worker->position;
    sites->total.outlived |= sites->scope->regions.count > 0 && worker->scoped.outlived;
    for (size_t i = 0; i < worker->costs.list.count; i++)
        if (!merge_cost(scan, &worker->costs.list.items[i], error))
            return false;
    return overlaps_add_block(&scan->overlaps, &worker->check, worker->position, error) &&
           sum_add(&sites->instructions, (uint64_t)worker->instructions, error);
}

/* A cycle in which several slices are in flight counts for the one that started first. */
static bool remove_overlap(void *context, uint32_t core, const struct busy_slice *part,
                           const struct passes *passes, struct error *error) {
    (void)core;
    struct scan *scan = context;
    struct site_profile *sites = scan->sites;
    struct clipped inside;
    passes_allow(&scan->steps, 1);
    if (!passes_clip(passes, &scan->workers->scoped.window, part->start, part->end, &inside,
                     &scan->steps, error))
        return false;
    int64_t cycles = (int64_t)inside.cycles;
    if (cycles == 0)
        return true;
    *tallies_find(&row_of_site(sites, part->owner)->row.tallies, part->unit) -= cycles;
    *tallies_find(&sites->total.tallies, part->unit) -= cycles;
    return true;
}

/* As in a summary, a type of core does not count while it has no part in what runs. */
static void remove_idle_cycles(struct scan *scan) {
    struct site_profile *sites = scan->sites;
    for (uint32_t type = 0; type < sites->profile->machine.core_type_count; type++) {
        int64_t idle = MIN(scan->idle_cycles[type], sites->type_cycles[type]);
        sites->type_cycles[type] -= idle;
        sites->total.core_cycles -= idle;
        if (sites->type_cycles[type] == 0 && sites->cores > scan->type_cores[type])
            sites->cores -= scan->type_cores[type];
    }
}

static void find_type_measures(struct scan *scan) {
    const struct profile *profile = scan->sites->profile;
    const struct machine *machine = &profile->machine;
    scan->idle = machine->core_type_count ? profile_find_measure(profile, EVENT_STALL, STALL_IDLE)
                                          : NO_INDEX;
    bool is_simulated = json_object_get(machine->json, "classes");
    for (uint32_t type = 0; type < LIMIT_CORE_TYPES; type++) {
        const char *first_pipe = json_string_value(
            json_array_get(json_object_get(machine->core_types[type].json, "pipes"), 0));
        scan->dispatchers[type] = is_simulated && first_pipe
                                      ? profile_find_measure(profile, EVENT_BUSY, first_pipe)
                                      : NO_INDEX;
    }
}

static bool finish(struct scan *scan, struct error *error) {
    struct site_profile *sites = scan->sites;
    if (!finish_core(scan, error) || (sites->scope->regions.count == 0 && !add_spans(scan, error)))
        return FAIL_AT(error, "%s", sites->trace->source->name);
    remove_idle_cycles(scan);
    return true;
}

static bool commit(void *context, unsigned index, struct error *error) {
    struct scan *scan = context;
    const struct worker *worker = &scan->workers[index];
    bool is_outside = scan->sites->scope->regions.count > 0 && !worker->scoped.matched;
    return is_outside || merge(scan, worker, error) ||
           FAIL_AT(error, "%s", scan->sites->trace->source->name);
}

/* Gives every site a row, and adds the blocks into the rows and totals. */
static bool sum_blocks(struct site_profile *sites, struct trace *trace,
                       const struct load_options *options, struct error *error) {
    uint32_t measure = profile_find_measure(sites->profile, EVENT_AMOUNT, AMOUNT_INSTRUCTIONS);
    uint32_t first_amount = (uint32_t)trace->catalog.names[SPACE_SLICE].count;
    size_t rows = trace->catalog.names[SPACE_SITE].count + 1;
    if (!(sites->rows.items = allocate(rows, sizeof *sites->rows.items, error)))
        return false;
    sites->rows.count = sites->rows.capacity = rows;
    struct scan scan = {
        .sites = sites,
        .instructions = measure == NO_INDEX ? NO_INDEX : measure - first_amount,
        .wanted = scope_find_blocks(sites->scope, trace, error),
        .workers = allocate(options->threads, sizeof *scan.workers, error),
        .executions = allocate(rows, sizeof *scan.executions, error),
    };
    find_type_measures(&scan);
    unsigned workers = scan.workers ? options->threads : 0;
    bool ok = scan.wanted && scan.workers && scan.executions;
    for (unsigned i = 0; i < workers; i++) {
        scoped_cursor_init(&scan.workers[i].scoped, trace, sites->scope);
        ok = ok && overlap_check_init(&scan.workers[i].check, trace, error);
    }
    struct trace_scan blocks = {.context = &scan,
                                .wants = wants,
                                .visit = visit,
                                .commit = commit,
                                .threads = options->threads,
                                .progress = options->progress};
    ok = ok && trace_scan(trace, &blocks, error) &&
         (overlaps_remove(&scan.overlaps, trace, sites->scope, remove_overlap, &scan, options,
                          error) ||
          FAIL_AT(error, "%s", trace->source->name)) &&
         finish(&scan, error);
    for (unsigned i = 0; i < workers; i++) {
        scoped_cursor_release(&scan.workers[i].scoped);
        overlap_check_release(&scan.workers[i].check);
        costs_release(&scan.workers[i].costs);
    }
    free(scan.overlaps.items);
    free(scan.wanted);
    free(scan.workers);
    free(scan.executions);
    free(scan.executed.items);
    return ok;
}

/* Orders by site, then by cycles, the most first. */
static int compare_waits(const void *left, const void *right) {
    const struct cost *a = left, *b = right;
    if (a->site != b->site)
        return COMPARE(a->site, b->site);
    if (a->cycles != b->cycles)
        return COMPARE(b->cycles, a->cycles);
    return COMPARE(map_pair(a->waits_for, a->measure), map_pair(b->waits_for, b->measure));
}

static void attach_waits(struct site_profile *sites) {
    ARRAY_SORT(&sites->waits.list, compare_waits);
    for (size_t i = 0; i < sites->waits.list.count; i++) {
        const struct cost *wait = &sites->waits.list.items[i];
        struct site_row *row = row_of_site(sites, wait->site);
        if (wait->cycles > 0 && row->wait_count++ == 0)
            row->waits = wait;
        row_of_site(sites, wait->waits_for)->caused += wait->cycles;
    }
}

static void drop_empty_rows(struct site_profile *sites) {
    size_t count = sites->rows.count;
    sites->rows.count = 0;
    for (size_t i = 0; i < count; i++) {
        struct site_row row = sites->rows.items[i];
        row.site = (uint32_t)((i + 1) % count);
        if (row.row.calls || row.row.tallies.count || row.caused)
            sites->rows.items[sites->rows.count++] = row;
    }
}

/* The count that the trace states applies only to the whole run, since a region may be an inner
 * loop. Otherwise the count inferred from the executions stays. */
static void choose_iterations(struct site_profile *sites) {
    const char *described = sites->trace->catalog.description[DESCRIPTION_ITERATIONS];
    struct text digits = text_of(described ? described : "");
    uint64_t stated = 0, passes = (uint64_t)sites->iterations;
    if (passes == 0 || scope_has_cycles(sites->scope)) {
        sites->iterations = UNKNOWN_COUNT;
        return;
    }
    if (decimal_take_digits(&digits, &stated) && stated > 0 && stated <= INT64_MAX &&
        sites->scope->regions.count == 0)
        sites->iterations = (int64_t)stated;
    sites->iterations_are_inferred = (uint64_t)sites->iterations != stated;
}

static bool fail_empty_scope(const struct site_profile *sites, struct error *error) {
    const struct scope *scope = sites->scope;
    const char *file = sites->trace->source->name;
    if (scope_has_cycles(scope) || scope_has_cores(scope))
        return FAIL(error,
                    "%s has nothing in the cycles, cores and regions asked for; 'qprof summarize "
                    "--per-core' shows what it has",
                    file);
    if (scope->regions.count > 0 && sites->cores == 0)
        return globs_refuse(&scope->regions, "", error);
    return FAIL(error, "%s has no slices%s", file, scope->regions.count ? " in those regions" : "");
}

bool site_scan(struct site_profile *sites, struct trace *trace, const struct profile *profile,
               const struct scope *scope, const struct load_options *options, struct error *error) {
    *sites = (struct site_profile){.trace = trace, .profile = profile, .scope = scope};
    if (!sum_blocks(sites, trace, options, error))
        return false;
    attach_waits(sites);
    drop_empty_rows(sites);
    choose_iterations(sites);
    sites->instructions_are_slices = sites->instructions == 0;
    if (sites->instructions_are_slices)
        sites->instructions = sites->total.calls;
    return sites->rows.count > 0 || fail_empty_scope(sites, error);
}

#include "cli/qtrace/sweep_run.h"

#include <malloc.h>
#include <pthread.h>

#include "analyze/import/importer.h"
#include "analyze/model/core_types.h"
#include "base/parallel.h"
#include "cli/terminal.h"
#include "sim/totals_sink.h"

/* The workload with one set of options, read once for all the designs that have them. */
struct variant {
    struct point_options options;
    struct machine machine; /* with which it was read */
    struct workload workload;
    bool is_read;
    const char *failure; /* why no machine can read it, or NULL */
};

struct runner {
    struct sweep_grid *grid;
    struct sweep_run_options options;
    struct variant **variants; /* at the first point that has the options; elsewhere NULL */
    unsigned workers;
    atomic_size_t next_turn;
    atomic_bool is_out_of_memory;
    pthread_mutex_t lock; /* guards the two below */
    double done;          /* designs, with the parts of those that are running */
    struct progress_line line;
};

struct design_progress {
    struct progress progress;
    struct runner *runner;
    double fraction;
};

static bool should_stop(const struct runner *runner) {
    return *runner->options.stop || runner->is_out_of_memory;
}

/* Takes any error but a lack of memory as the design's reason. */
static bool refuse_design(struct design *design, struct error *error) {
    design->state = DESIGN_CANNOT_RUN;
    return !error_is_memory(error) &&
           ((design->outcome = strdup(error->message)) || FAIL_MEMORY(error));
}

static bool add_notes(struct notes *all, const struct notes *notes, struct error *error) {
    for (size_t i = 0; i < notes->count; i++)
        if (!notes_add_once(all, notes->items[i], error))
            return false;
    return true;
}

/* Reads the design's variant, unless an earlier design has. */
static bool read_variant(struct runner *runner, struct design *design, struct error *error) {
    struct sweep_grid *grid = runner->grid;
    struct variant **slot = &runner->variants[grid_workload_point(grid, design->point)];
    if (!*slot && (!(*slot = allocate(1, sizeof **slot, error)) ||
                   !grid_workload_options(grid, design->point, &(*slot)->options, error)))
        return false;
    struct variant *variant = *slot;
    if (variant->is_read)
        return true;
    if (variant->failure) {
        error_set(error, "%s", variant->failure);
        return refuse_design(design, error);
    }
    if (!grid_machine(grid, design->point, &variant->machine, error))
        return refuse_design(design, error);
    variant->is_read = workload_read(&variant->workload, runner->options.source, &variant->machine,
                                     variant->options.given.options, error);
    if (variant->is_read)
        return add_notes(&grid->sweep.notes, &variant->workload.notes, error);
    bool ok = refuse_design(design, error);
    if (!variant->workload.reading_needs_machine)
        variant->failure = design->outcome;
    workload_release(&variant->workload);
    return ok;
}

static bool read_variants(struct runner *runner, struct error *error) {
    const struct sweep *sweep = &runner->grid->sweep;
    size_t refused = 0;
    for (size_t i = 0; i < sweep->designs.count && !should_stop(runner); i++) {
        if (!read_variant(runner, &sweep->designs.items[i], error))
            return false;
        refused += sweep->designs.items[i].state == DESIGN_CANNOT_RUN;
    }
    /* A shard's rows must not depend on which other designs it has. */
    bool is_shard = !sweep->doubles && sweep->designs.count < sweep->points;
    return refused < sweep->designs.count || is_shard ||
           FAIL(error, "%s", sweep->designs.items->outcome);
}

static enum event_kind event_kind_of(qtrace_kind kind) {
    return kind == QTRACE_EXEC    ? EVENT_EXEC
           : kind == QTRACE_STALL ? EVENT_STALL
           : kind == QTRACE_BUSY  ? EVENT_BUSY
                                  : EVENT_AMOUNT;
}

static bool add_core(struct profile *profile, const struct core_totals *core, uint32_t index,
                     struct error *error) {
    if (core->last_cycle == 0 && !core->has_region)
        return true;
    struct core_part *part = builder_part(profile, WHOLE_RUN, index, error);
    bool ok = part && sum_add(&part->cycles, core->last_cycle, error);
    for (uint32_t measure = 0; ok && measure < profile->measures.count; measure++)
        ok = !core->sums[measure] ||
             builder_add(profile, WHOLE_RUN, part, measure, core->sums[measure], error);
    return ok;
}

/* The profile that the run's trace would give, without its regions. */
static bool fill_profile(struct profile *profile, const struct totals *totals,
                         struct load_options options, struct error *error) {
    for (size_t kind = EVENT_EXEC; kind < EVENT_KINDS; kind++)
        profile->counts[kind] = true;
    bool ok = builder_start(profile, error) && load_context(profile, &options, NULL, NULL, error);
    for (uint32_t i = 0, measure; ok && i < totals->names.list.count; i++) {
        const struct name *name = &totals->names.list.items[i];
        ok = builder_measure(profile, event_kind_of(name->tag), text_of(name->text), &measure,
                             error);
    }
    ok = ok && core_types_declare(profile, error);
    for (uint32_t i = 0; ok && i < totals->cores.count; i++)
        ok = add_core(profile, totals->cores.items[i], i, error);
    return ok && builder_finish(profile, error);
}

static bool judge(struct design *design, const struct totals *totals, struct load_options options,
                  struct error *error) {
    struct profile profile;
    struct buffer words = {0};
    profile_init(&profile);
    bool ok = totals_check(totals, error) && fill_profile(&profile, totals, options, error);
    if (ok) {
        const struct region *whole = &profile.regions.items[WHOLE_RUN];
        struct verdict verdict = verdict_of(&profile, whole, &whole->row);
        if (verdict.basis != VERDICT_UNKNOWN)
            verdict_describe(&words, verdict, &profile, &whole->row);
        *design = (struct design){.point = design->point,
                                  .state = DESIGN_RAN,
                                  .cycles = whole->row.cycles,
                                  .seconds = whole->row.seconds,
                                  .verdict = {.basis = verdict.basis, .limit = verdict.limit},
                                  .outcome = strdup(buffer_text(&words))};
        ok = buffer_check(&words, error) && (design->outcome || FAIL_MEMORY(error));
    }
    buffer_release(&words);
    profile_release(&profile);
    return ok;
}

static bool simulate(const struct runner *runner, struct design *design, struct progress *progress,
                     struct error *error) {
    const struct variant *variant =
        runner->variants[grid_workload_point(runner->grid, design->point)];
    struct simulation_options options = {.threads = runner->options.threads / runner->workers,
                                         .stop = runner->options.stop,
                                         .progress = progress};
    struct machine machine = {0};
    struct workload workload = {0};
    struct totals totals = {0};
    struct load_options context = {.machine = &machine, .buckets = runner->options.buckets};
    bool ok = grid_machine(runner->grid, design->point, &machine, error) &&
              workload_share(&workload, &variant->workload, &machine, error) &&
              workload_plan(&workload, error) &&
              workload_run(&workload, totals_sink(&totals), options, error) &&
              (*options.stop || judge(design, &totals, context, error));
    totals_release(&totals);
    workload_release(&workload);
    machine_release(&machine);
    return ok;
}

static void report_progress(struct progress *progress, double fraction) {
    struct design_progress *design = (struct design_progress *)progress;
    struct runner *runner = design->runner;
    if (fraction < 1 && fraction - design->fraction < 1e-3)
        return;
    pthread_mutex_lock(&runner->lock);
    runner->done += fraction - design->fraction;
    design->fraction = fraction;
    progress_report(&runner->line.progress, runner->done,
                    (double)runner->grid->sweep.designs.count);
    pthread_mutex_unlock(&runner->lock);
}

/* Designs run in a scattered order, so that the first few tell how long all will take. */
static void run_designs(void *context, unsigned worker) {
    (void)worker;
    struct runner *runner = context;
    const struct sweep *sweep = &runner->grid->sweep;
    size_t count = sweep->designs.count;
    for (size_t turn; !should_stop(runner) && (turn = runner->next_turn++) < count;) {
        struct design *design = &sweep->designs.items[grid_scatter(turn, count)];
        struct design_progress progress = {{report_progress}, runner, 0};
        struct error error;
        if (design->state == DESIGN_NOT_RUN &&
            !simulate(runner, design, &progress.progress, &error) && !refuse_design(design, &error))
            runner->is_out_of_memory = true;
        if (!should_stop(runner))
            report_progress(&progress.progress, 1);
    }
}

static void release_variant(struct variant *variant) {
    if (!variant)
        return;
    if (variant->is_read)
        workload_release(&variant->workload);
    machine_release(&variant->machine);
    point_options_release(&variant->options);
    free(variant);
}

/* Each design frees what the next one needs. Giving that back to the system cost a tenth of the
 * time. */
static void keep_freed_memory(void) {
#ifdef M_TRIM_THRESHOLD
    mallopt(M_TRIM_THRESHOLD, 64 << 20);
    mallopt(M_MMAP_THRESHOLD, 16 << 20);
#endif
}

bool sweep_run(struct sweep_grid *grid, struct sweep_run_options options, struct error *error) {
    struct sweep *sweep = &grid->sweep;
    struct runner runner = {.grid = grid,
                            .options = options,
                            .variants = allocate(sweep->points, sizeof(struct variant *), error),
                            .workers = (unsigned)MIN(options.threads, sweep->designs.count),
                            .lock = PTHREAD_MUTEX_INITIALIZER};
    bool ok = runner.variants && read_variants(&runner, error);
    if (ok) {
        keep_freed_memory();
        progress_line_start(&runner.line, "sweeping");
        progress_line_warn_if_long(&runner.line, "this sweep",
                                   "Ctrl-C prints what is done, and --shard spreads a grid");
        parallel_run(runner.workers, run_designs, &runner);
        progress_line_finish(&runner.line);
    }
    for (size_t point = 0; runner.variants && point < sweep->points; point++)
        release_variant(runner.variants[point]);
    free(runner.variants);
    sweep->complete = true;
    for (size_t i = 0; i < sweep->designs.count; i++)
        sweep->complete &= sweep->designs.items[i].state != DESIGN_NOT_RUN;
    return ok && (!runner.is_out_of_memory || FAIL_MEMORY(error));
}

#include "report/sweep/sweep.h"

#include "base/parallel.h"
#include "cli/chart_file.h"
#include "cli/command.h"
#include "cli/machine_options.h"
#include "cli/output.h"
#include "cli/qtrace/stop.h"
#include "cli/qtrace/sweep_run.h"
#include "cli/terminal.h"

static const struct option_spec WITHIN_OPTION = {
    "within", 0, "TIME", "Keep only the designs that take at most this long, such as 5ms"};
static const struct option_spec JSON_OPTION = {"json", 0, NULL, "Print JSON"};
static const struct option_spec CSV_OPTION = {"csv", 0, NULL, "Print CSV"};
static const struct option_spec CHART_OPTION = {
    "output", 'o', "FILE", "Also draw a chart: a .svg, .png or .pdf, or .gp for the script"};

static bool read_deadline(struct sweep *sweep, const struct arguments *arguments,
                          struct error *error) {
    const char *given = arguments_text(arguments, &WITHIN_OPTION, NULL);
    double nanoseconds = given ? arguments_nanoseconds(given) : INFINITY;
    sweep->deadline = nanoseconds / 1e9;
    return !isnan(nanoseconds) ||
           FAIL(error, "--within is '%s'; it must be a time, such as 250us or 5ms", given);
}

/* Before the work, so that a slip costs no time. */
static bool check_outputs(const struct arguments *arguments, enum picture_format *format,
                          struct error *error) {
    if (arguments_have(arguments, &JSON_OPTION) && arguments_have(arguments, &CSV_OPTION))
        return FAIL(error, "give --json or --csv, not both");
    const char *path = arguments_text(arguments, &CHART_OPTION, NULL);
    if (path && strcmp(path, "-") == 0)
        return FAIL(error, "the rows go to standard output; give the chart a file's name");
    return !path || (picture_format_of(path, format, error) &&
                     output_check_not_input(path, arguments, error));
}

static bool note_gaps(struct sweep *sweep, struct error *error) {
    bool is_unsure = false;
    for (size_t i = 0; i < sweep->designs.count; i++) {
        const struct design *design = &sweep->designs.items[i];
        is_unsure |= design->pareto == PARETO_UNKNOWN;
        if (isfinite(sweep->deadline) && design->state == DESIGN_RAN && isnan(design->seconds) &&
            !notes_add_once(&sweep->notes,
                            "--within leaves out machines without a clock; set clock_ghz", error))
            return false;
    }
    return (sweep->complete ||
            notes_add(&sweep->notes, error, "interrupted; the rows are the designs that ended")) &&
           (!is_unsure || notes_add(&sweep->notes, error,
                                    "this is part of a grid, so a Pareto mark is left open where "
                                    "a cheaper design was not run"));
}

static bool print(const struct sweep *sweep, const struct arguments *arguments,
                  struct error *error) {
    struct stream stream = {.file = stdout};
    struct page page = terminal_page(&stream);
    if (arguments_have(arguments, &JSON_OPTION))
        sweep_print_json(&stream, sweep);
    else if (arguments_have(arguments, &CSV_OPTION))
        sweep_print_csv(&stream, sweep);
    else
        sweep_print(&page, sweep);
    terminal_notes(NULL, &sweep->notes);
    return stream_close(&stream, true, error);
}

static bool draw(const struct sweep *sweep, const struct arguments *arguments,
                 enum picture_format format, struct error *error) {
    const char *path = arguments_text(arguments, &CHART_OPTION, NULL);
    struct chart_input input = {.sweep = sweep, .most_rows = CHART_DEFAULT_ROWS};
    if (!path)
        return true;
    if (!SWEEP_CHART.check(&input, error)) {
        terminal_say("note: %s, so %s is not written", error->message, path);
        return true;
    }
    return chart_file_write(path, arguments, &SWEEP_CHART, &input, format, error);
}

static bool run_grid(struct sweep_grid *grid, const struct arguments *arguments,
                     struct error *error) {
    uint64_t threads = parallel_processors();
    struct source source = {0};
    char *buckets = NULL;
    bool has_source = arguments->operands.count > 0;
    bool ok = arguments_count(arguments, &THREADS_OPTION, 1, LIMIT_THREADS, &threads, error) &&
              machine_options_buckets(&buckets, arguments, error) &&
              (!has_source || source_open(&source, arguments->operands.items[0], error)) &&
              sweep_run(grid,
                        (struct sweep_run_options){has_source ? &source : NULL, buckets,
                                                   (unsigned)threads, stop_on_signals()},
                        error);
    grid->sweep.workload = has_source && ok ? basename(source.name) : EXAMPLE_NAME;
    source_close(&source);
    free(buckets);
    return ok;
}

static enum exit_status run(const struct arguments *arguments, struct error *error) {
    struct sweep_grid grid = {0};
    struct sweep *sweep = &grid.sweep;
    enum picture_format format = PICTURE_SVG;
    bool ok = check_outputs(arguments, &format, error) && read_deadline(sweep, arguments, error) &&
              grid_read(&grid, arguments, error) && run_grid(&grid, arguments, error) &&
              sweep_judge(sweep, error) && note_gaps(sweep, error) &&
              print(sweep, arguments, error) && draw(sweep, arguments, format, error);
    enum exit_status status = !ok               ? STATUS_FAILED
                              : sweep->complete ? STATUS_DONE
                                                : STATUS_INCOMPLETE;
    grid_release(&grid);
    return status;
}

const struct command SWEEP_COMMAND = {
    .name = "sweep",
    .operands = "[WORKLOAD]",
    .summary = "Simulate a workload on many designs, and mark the best",
    .description =
        "Runs every combination of the values of --vary, on all processors and without traces. "
        "Each row has the cycles and the verdict that record would give. A Pareto design is one "
        "that no other beats with no more of anything; designs with different workload options do "
        "not compete.\n"
        "Without --vary, it doubles each of the machine's resources in turn and ranks the gains.\n"
        "Ctrl-C prints the designs that are done, with exit status 3.",
    .options = {&VARY_OPTION, &WITHIN_OPTION, &SHARD_OPTION, &CSV_OPTION, &JSON_OPTION,
                &CHART_OPTION, &MACHINE_OPTION, &SET_OPTION, WORKLOAD_OPTIONS, &BUCKETS_OPTION,
                &THREADS_OPTION},
    .examples = "qtrace sweep resnet.csv\n"
                "qtrace sweep resnet.csv --vary cores=2,4,8 --vary ocm_bytes=1MB,4MB --within 5ms\n"
                "qtrace sweep config.json --vary machine=qc-p,qc-u --vary tokens=128,1024 --csv\n"
                "qtrace sweep model.onnx --vary dim.sequence=64,128 --vary dtype=int8,fp16 -o "
                "chart.svg",
    .run = run,
};

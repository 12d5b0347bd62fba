#include "report/export/export.h"
#include "cli/output.h"
#include "cli/qprof/inputs.h"
#include "cli/terminal.h"

enum { TIME_REAL, TIME_CYCLES };

static const struct option_spec OUTPUT_OPTION = {
    "output", 'o', "FILE",
    "Where to write, or - for standard output; by default trace.json. NAME.pftrace is Perfetto's "
    "protobuf"};
static const struct option_spec MAX_EVENTS_OPTION = {
    "max-events", 0, "N",
    "The most events to write, of all kinds; by default 300,000, or ten times that for .pftrace"};
static const struct option_spec TIME_OPTION = {
    "time", 0, "real|cycles", "Show time by the clock, or a cycle as one nanosecond"};

/* Rough figures, for the warning before a long export. */
static const double WRITTEN_PER_SECOND = 5e6, READ_PER_SECOND = 2e8;

static void warn_if_long(const struct export_format *format, double rows_read,
                         double events_written) {
    terminal_warn_if_long(
        "the export", rows_read / READ_PER_SECOND + events_written / WRITTEN_PER_SECOND,
        events_written * format->bytes_per_event,
        "lower --max-events, or narrow it with --from and --to, --region or --core");
}

/* The rows of the blocks that are wanted. A repeat's are stored once. */
static double rows_to_read(const struct timeline *timeline) {
    const struct catalog *catalog = &timeline->trace->catalog;
    double rows = 0;
    for (size_t i = 0; i < catalog->blocks.count; i++)
        if (timeline->wanted[i])
            rows +=
                catalog->blocks.items[i].summary.steps + catalog->blocks.items[i].summary.amounts;
    return rows;
}

/* What will be written is known only once the blocks are read, which takes a moment for most. */
static bool fit(struct timeline_budget *budget, const struct export_format *format,
                struct inputs *inputs, uint64_t most_events, struct error *error) {
    if (!budget_open(budget, &inputs->trace, &inputs->described, &inputs->scope, most_events,
                     &inputs->load, error))
        return false;
    warn_if_long(format, rows_to_read(&budget->timeline),
                 (double)MIN(most_events, format->default_events));
    if (!budget_fit(budget, most_events, error))
        return false;
    warn_if_long(format, 0, (double)budget->events);
    return true;
}

static bool write_trace(struct export_target *target, struct inputs *inputs, uint64_t most_events,
                        struct error *error) {
    struct timeline_budget budget = {0};
    bool ok = inputs_open_trace(inputs, inputs->arguments->operands.items[0], error) &&
              inputs_read_trace_scope(inputs, error) &&
              fit(&budget, target->format, inputs, most_events, error) &&
              inputs_note_losses(inputs, error) &&
              export_trace(target, &budget, &inputs->described, error);
    budget_close(&budget);
    return ok;
}

static bool write_synthetic(struct export_target *target, struct inputs *inputs,
                            uint64_t most_events, struct error *error) {
    struct run *run = inputs->runs.items;
    struct synthetic_timeline synthetic = {
        .profile = &run->profile,
        .selection = &run->selection,
        .by_time = synthetic_needs_time(&run->profile, target->as_cycles)};
    if (!inputs_read_scope(inputs, 0, synthetic.by_time ? 1 : run->profile.machine.clock_ghz,
                           error))
        return false;
    synthetic.scope = inputs->scope;
    bool ok = synthetic_fit(&synthetic, most_events, error) &&
              export_synthetic(target, &synthetic, &run->profile, error);
    synthetic_release(&synthetic);
    return ok;
}

static bool export(struct inputs *inputs, struct error *error) {
    const struct arguments *arguments = inputs->arguments;
    const char *path = arguments_text(arguments, &OUTPUT_OPTION, "trace.json");
    const struct export_format *format = export_format_of(path);
    uint64_t most_events = format->default_events;
    unsigned time = TIME_REAL;
    struct output output;
    inputs->load.per_core = true;
    if (!arguments_count(arguments, &MAX_EVENTS_OPTION, LEAST_EVENTS, INT64_MAX, &most_events,
                         error) ||
        !arguments_choice(arguments, &TIME_OPTION, &time, error) ||
        !inputs_open_any(inputs, arguments->operands.items[0], error))
        return false;
    if (time == TIME_CYCLES && inputs->runs.count > 0 &&
        synthetic_needs_time(&inputs->runs.items->profile, true))
        return FAIL(error, "%s counts no cycles, which --time cycles needs", inputs->source.name);
    if (!output_open(&output, path, arguments, error))
        return false;
    struct export_target target = {
        format, {.file = output.file}, time == TIME_CYCLES, inputs->load.threads};
    bool ok = (inputs_have_events(inputs) ? write_trace : write_synthetic)(&target, inputs,
                                                                           most_events, error);
    return output_close(&output, stream_close(&target.stream, ok, error), error);
}

const struct command EXPORT_COMMAND = {
    .name = "export",
    .operands = "FILE",
    .summary = "Write a timeline for Perfetto, as its protobuf or as Chrome trace JSON",
    .description =
        "Open the result at https://ui.perfetto.dev. Each core is a process, with its regions and "
        "the exec and stall slices under them, a thread for each unit, and counters for external "
        "bandwidth, MAC use, levels and your own amounts. Flows are arrows.\n"
        "Past --max-events, slices are merged into bins of time and the deepest regions are "
        "folded; every bucket's total stays exact in args.cycles. --from, --to, --region and "
        "--core spend the same number of events on less, down to full detail.\n"
        "A device's stream is a core. A profile with no start times is laid out region after "
        "region.",
    .options = {&OUTPUT_OPTION, &FROM_OPTION, &TO_OPTION, &REGION_OPTION, &CORE_OPTION,
                &MAX_EVENTS_OPTION, &TIME_OPTION, INPUT_OPTIONS},
    .examples = "qprof export run.qtr -o run.pftrace\n"
                "qprof export run.qtr --from 1.2ms --to 1.25ms -o zoom.json\n"
                "qprof export run.qtr --region conv3 --core 0 --time cycles -o conv3.json",
    .run = inputs_run,
    .work = export,
};

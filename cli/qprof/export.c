#include "report/export/export.h"
#include "cli/output.h"
#include "cli/qprof/inputs.h"
#include "cli/qprof/scope_options.h"

enum { DEFAULT_MOST_EVENTS = 300000 };
enum { TIME_REAL, TIME_CYCLES };

static const struct option_spec OUTPUT_OPTION = {
    "output", 'o', "FILE", "Where to write, or - for standard output; by default trace.json"};
static const struct option_spec MAX_EVENTS_OPTION = {
    "max-events", 0, "N", "The most events to write, of all kinds; by default 300,000"};
static const struct option_spec TIME_OPTION = {
    "time", 0, "real|cycles", "Show time by the clock, or a cycle as one nanosecond"};

struct request {
    const struct arguments *arguments;
    uint64_t most_events;
    unsigned time;
};

static bool write_trace(struct stream *stream, struct inputs *inputs, const struct request *request,
                        struct error *error) {
    struct timeline_budget budget = {0};
    struct scope scope;
    bool ok =
        inputs_open_trace(inputs, request->arguments->operands.items[0], error) &&
        scope_options_load_trace(&scope, request->arguments, inputs, error) &&
        budget_fit(&budget, &inputs->trace, &inputs->described, &scope, request->most_events,
                   &inputs->load, error) &&
        inputs_note_losses(inputs, error) &&
        export_trace(stream, &budget, &inputs->described, request->time == TIME_CYCLES, error);
    timeline_close(&budget.timeline);
    return ok;
}

static bool write_synthetic(struct stream *stream, struct inputs *inputs,
                            const struct request *request, struct error *error) {
    inputs->load.per_core = true;
    if (!inputs_load(inputs, request->arguments->operands.items, 1, error))
        return false;
    struct run *run = inputs->runs.items;
    bool as_cycles = request->time == TIME_CYCLES;
    struct synthetic_timeline synthetic = {.profile = &run->profile,
                                           .selection = &run->selection,
                                           .by_time =
                                               synthetic_needs_time(&run->profile, as_cycles)};
    if (as_cycles && synthetic.by_time)
        return FAIL(error, "%s counts no cycles, which --time cycles needs", run->profile.file);
    bool ok = scope_options_load(&synthetic.scope, request->arguments, &inputs->regions, 0,
                                 synthetic.by_time ? 1 : run->profile.machine.clock_ghz, error) &&
              synthetic_fit(&synthetic, request->most_events, error) &&
              export_synthetic(stream, &synthetic, &run->profile, as_cycles, error);
    synthetic_release(&synthetic);
    return ok;
}

static enum exit_status run(const struct arguments *arguments, struct error *error) {
    struct inputs inputs;
    struct output output;
    struct request request = {arguments, DEFAULT_MOST_EVENTS, TIME_REAL};
    if (!inputs_init(&inputs, arguments, error) ||
        !arguments_count(arguments, &MAX_EVENTS_OPTION, LEAST_EVENTS, INT64_MAX,
                         &request.most_events, error) ||
        !arguments_choice(arguments, &TIME_OPTION, &request.time, error) ||
        !inputs_open(&inputs, arguments->operands.items[0], error) ||
        !output_open(&output, arguments_text(arguments, &OUTPUT_OPTION, "trace.json"), arguments,
                     error))
        return inputs_finish(&inputs, false, error);
    struct stream stream = {.file = output.file};
    bool ok = (trace_recognise(&inputs.source) ? write_trace : write_synthetic)(&stream, &inputs,
                                                                                &request, error);
    return inputs_finish(&inputs, output_close(&output, stream_close(&stream, ok, error), error),
                         error);
}

const struct command EXPORT_COMMAND = {
    .name = "export",
    .operands = "FILE",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Write a timeline for Perfetto, as Chrome trace JSON",
    .description =
        "Open the result at https://ui.perfetto.dev. Each core is a process, with its regions and "
        "the exec and stall slices under them, a thread for each unit, and counters for external "
        "bandwidth and MAC use.\n"
        "Past --max-events, slices are merged into bins of time and the deepest regions are "
        "folded; every bucket's total stays exact in args.cycles. --from, --to, --region and "
        "--core spend the same number of events on less, down to full detail.\n"
        "A profile with no timeline is laid out region after region.",
    .options = (const struct option_spec *const[]){&OUTPUT_OPTION, &FROM_OPTION, &TO_OPTION,
                                                   &REGION_OPTION, &CORE_OPTION, &MAX_EVENTS_OPTION,
                                                   &TIME_OPTION, INPUT_OPTIONS, NULL},
    .examples = "qprof export run.qtr -o trace.json\n"
                "qprof export run.qtr --from 1.2ms --to 1.25ms -o zoom.json\n"
                "qprof export run.qtr --region conv3 --core 0 --time cycles -o conv3.json",
    .run = run,
};

#include "cli/machine_options.h"
#include "cli/qtrace/recording.h"
#include "cli/terminal.h"

static enum exit_status pack(const struct arguments *arguments, struct source *source,
                             const struct machine *machine, struct error *error) {
    struct recording recording;
    if (!recording_open(&recording, arguments, machine,
                        &(struct recorded_workload){.name = source->name}, error))
        return STATUS_FAILED;
    source->stop = recording.stop;
    struct progress_line line;
    bool ok = events_csv_record(source, &recording, progress_line_start(&line, "packing"), error);
    progress_line_finish(&line);
    /* A signal may also have cut the input short, which is then no fault. */
    return recording_close(&recording, ok || *recording.stop, error);
}

static enum exit_status run(const struct arguments *arguments, struct error *error) {
    struct machine machine;
    struct source source = {0};
    machine_init(&machine);
    enum exit_status status = STATUS_FAILED;
    if (machine_options_load(&machine, arguments, NULL, error) &&
        source_open_once(&source, arguments->operands.items[0], error))
        status = pack(arguments, &source, &machine, error);
    source_close(&source);
    machine_release(&machine);
    return status;
}

const struct command PACK_COMMAND = {
    .name = "pack",
    .operands = "EVENTS.csv",
    .summary = "Make a trace of events that any language or testbench wrote as CSV",
    .description =
        "The header is core,kind,name,cycle,value, as 'qprof dump' writes it; - is standard input. "
        "kind is begin, end, exec, stall, busy, amount, level, flow_out or flow_in. value is a "
        "slice's length, an amount's "
        "quantity, a level's signed reading or the id that joins a flow's ends, and is empty for "
        "begin and end. Columns site and waits_for are optional.\n"
        "Events that stop inside a region or a line are kept as an incomplete trace, with status "
        "3.\n"
        "--machine, --set and --buckets are embedded in the trace.",
    .options = {&TRACE_OUTPUT_OPTION, &MACHINE_OPTION, &SET_OPTION, &BUCKETS_OPTION},
    .examples = "qtrace pack events.csv -o run.qtr --set clock_ghz=1.7\n"
                "qprof dump run.qtr | qtrace pack - -o copy.qtr",
    .run = run,
};

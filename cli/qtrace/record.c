#include "cli/machine_options.h"
#include "cli/qtrace/recording.h"
#include "cli/qtrace/workload_json.h"
#include "cli/qtrace/workload_options.h"
#include "cli/terminal.h"
#include "sim/machines.h"

static const struct option_spec EMIT_ASM = {"emit-asm", 0, NULL,
                                            "Print the workload's program, and record nothing"};

static const struct option_spec NO_SKIP = {
    "no-skip", 0, NULL,
    "Simulate every instruction, even in steady state. It is far slower, and the events are the "
    "same"};

static bool open_recording(struct recording *recording, const struct workload *workload,
                           const struct arguments *arguments, struct error *error) {
    json_t *options = workload_options_json(&workload->options);
    struct recorded_workload recorded = {.name = workload->name,
                                         .iterations = arguments_have(arguments, &ITERATIONS_OPTION)
                                                           ? workload->options.iterations
                                                           : 0,
                                         .options = options,
                                         .notes = workload->notes};
    bool ok = (options || FAIL_MEMORY(error)) &&
              recording_open(recording, arguments, workload->model.machine, &recorded, error);
    json_decref(options);
    return ok;
}

/* A list that is too long to store is left out; only sites need it. */
static bool store_operators(const struct workload *workload, qtrace_writer *writer,
                            struct error *error) {
    if (workload->graph.operators.count == 0)
        return true;
    struct buffer list = {0};
    bool ok = workload_json(workload, &list, error);
    if (ok)
        qtrace_store_workload(writer, buffer_text(&list));
    buffer_release(&list);
    return ok;
}

static enum exit_status record(struct workload *workload, const struct arguments *arguments,
                               struct error *error) {
    struct simulation_options options = {.no_skip = arguments_have(arguments, &NO_SKIP)};
    struct recording recording;
    if (!machine_options_threads(&options.threads, arguments, error) ||
        !open_recording(&recording, workload, arguments, error))
        return STATUS_FAILED;
    struct progress_line line;
    options.stop = recording.stop;
    progress_line_start(&line, "recording");
    line.output = strcmp(recording.path, "-") == 0 ? "/dev/stdout" : recording.path;
    options.progress =
        progress_line_warn_if_long(&line, "this run", "Ctrl-C stops it and keeps the trace so far");
    bool ok = store_operators(workload, recording.writer, error) &&
              workload_run(workload, trace_sink(recording.writer), options, error);
    progress_line_finish(&line);
    return recording_close(&recording, ok, error);
}

static enum exit_status run(const struct arguments *arguments, struct error *error) {
    bool prints = arguments_have(arguments, &EMIT_ASM);
    if (prints && arguments_have(arguments, &TRACE_OUTPUT_OPTION)) {
        error_set(error, "--emit-asm prints to standard output; redirect that instead of -o");
        return STATUS_FAILED;
    }
    struct given_workload given;
    enum exit_status status = STATUS_FAILED;
    if (given_workload_read(&given, arguments, error) && workload_plan(&given.workload, error)) {
        if (!prints)
            status = record(&given.workload, arguments, error);
        else if (workload_print(&given.workload, stdout, NULL, error))
            status = STATUS_DONE;
    }
    given_workload_release(&given);
    return status;
}

const struct command RECORD_COMMAND = {
    .name = "record",
    .operands = "[WORKLOAD]",
    .summary = "Simulate a workload and record its trace",
    .description =
        "WORKLOAD is an ONNX model, a SCALE-Sim topology CSV, a JSON list of operators, a Hugging "
        "Face "
        "config.json or an assembly program; its content tells which. Without one, a small image "
        "classifier runs.\n"
        "The machine is " DEFAULT_MACHINE " unless --machine names another. The whole workload is "
        "checked before the output is touched.",
    .options = {&TRACE_OUTPUT_OPTION, &MACHINE_OPTION, &SET_OPTION, WORKLOAD_OPTIONS, &EMIT_ASM,
                &BUCKETS_OPTION, &THREADS_OPTION, &NO_SKIP},
    .examples = "qtrace record\n"
                "qtrace record resnet.csv --machine qc-u --set ocm_bytes=4MB -o big.qtr\n"
                "qtrace record model.onnx --dim sequence=128 --dtype int8\n"
                "qtrace record config.json --tokens 1024 --layers 1\n"
                "qtrace record config.json --tokens 4096 --decode\n"
                "qtrace record network.json --emit-asm > network.qasm",
    .run = run,
};

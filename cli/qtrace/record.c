#include "cli/machine_options.h"
#include "cli/progress.h"
#include "cli/qtrace/recording.h"
#include "cli/terminal.h"
#include "sim/machines.h"
#include "sim/workload/workload.h"

static const struct option_spec ITERATIONS = {"iterations", 0, "N",
                                              "Run the whole workload N times"};
static const struct option_spec TOKENS = {
    "tokens", 0, "N", "For a language model: the prompt's length, or with --decode the cache's"};
static const struct option_spec DECODE = {"decode", 0, NULL,
                                          "Generate one token, instead of reading the prompt"};
static const struct option_spec LAYERS = {"layers", 0, "N",
                                          "Run only the embedding and the first N layers"};
static const struct option_spec EMIT_ASM = {"emit-asm", 0, NULL,
                                            "Print the workload's program, and record nothing"};

static bool read_options(struct workload_options *options, const struct arguments *arguments,
                         struct error *error) {
    *options = (struct workload_options){.decode = arguments_have(arguments, &DECODE)};
    if (arguments_have(arguments, &EMIT_ASM) && arguments_have(arguments, &TRACE_OUTPUT_OPTION))
        return FAIL(error, "--emit-asm prints to standard output; redirect that instead of -o");
    return arguments_count(arguments, &ITERATIONS, 1, LIMIT_SIMULATED_STEPS, &options->iterations,
                           error) &&
           arguments_count(arguments, &TOKENS, 1, LIMIT_DIMENSION, &options->tokens, error) &&
           arguments_count(arguments, &LAYERS, 1, LIMIT_DIMENSION, &options->layers, error);
}

/* What shaped the workload, as the trace stores it. The iterations have a key of their own. */
static json_t *describe_options(const struct workload_options *options) {
    json_t *json = options->tokens ? json_pack("{sIsb}", "tokens", (json_int_t)options->tokens,
                                               "decode", options->decode)
                                   : json_object();
    if (options->layers &&
        json_object_set_new(json, "layers", json_integer((json_int_t)options->layers)) != 0) {
        json_decref(json);
        return NULL;
    }
    return json;
}

static bool open_recording(struct recording *recording, const struct workload *workload,
                           const struct arguments *arguments, struct error *error) {
    json_t *options = describe_options(&workload->options);
    struct recorded_workload recorded = {
        .name = workload->source ? workload->source->name : EXAMPLE_NAME,
        .iterations = arguments_have(arguments, &ITERATIONS) ? workload->options.iterations : 0,
        .options = options,
        .notes = workload->notes};
    bool ok = (options || FAIL_MEMORY(error)) &&
              recording_open(recording, arguments, workload->model.machine, &recorded, error);
    json_decref(options);
    return ok;
}

static enum exit_status record(struct workload *workload, const struct arguments *arguments,
                               struct error *error) {
    struct simulation_options options = {0};
    struct recording recording;
    if (!machine_options_threads(&options.threads, arguments, error) ||
        !open_recording(&recording, workload, arguments, error))
        return STATUS_FAILED;
    struct progress_line line;
    options.stop = recording.stop;
    options.progress = progress_line_start(&line, "recording");
    bool ok = workload_run(workload, trace_sink(recording.writer), options, error);
    progress_line_finish(&line);
    return recording_close(&recording, ok, error);
}

static enum exit_status run(const struct arguments *arguments, struct error *error) {
    struct machine machine;
    machine_init(&machine);
    struct source source = {0};
    struct workload_options options;
    struct workload workload = {0};
    bool has_source = arguments->operands.count > 0;
    enum exit_status status = STATUS_FAILED;
    if (read_options(&options, arguments, error) &&
        machine_options_load(&machine, arguments, DEFAULT_MACHINE, error) &&
        (!has_source || source_open(&source, arguments->operands.items[0], error)) &&
        workload_load(&workload, has_source ? &source : NULL, &machine, options, error)) {
        for (size_t i = 0; i < workload.notes.count; i++)
            terminal_say("note: %s", workload.notes.items[i]);
        if (!arguments_have(arguments, &EMIT_ASM))
            status = record(&workload, arguments, error);
        else if (workload_print(&workload, stdout, error))
            status = STATUS_DONE;
    }
    workload_release(&workload);
    source_close(&source);
    machine_release(&machine);
    return status;
}

const struct command RECORD_COMMAND = {
    .name = "record",
    .operands = "[WORKLOAD]",
    .most_operands = 1,
    .summary = "Simulate a workload and record its trace",
    .description =
        "WORKLOAD is a SCALE-Sim topology CSV, a JSON list of operators, a Hugging Face "
        "config.json or an assembly program; its content tells which. Without one, a small image "
        "classifier runs.\n"
        "The machine is " DEFAULT_MACHINE " unless --machine names another. The whole workload is "
        "checked before the output is touched.",
    .options =
        (const struct option_spec *const[]){&TRACE_OUTPUT_OPTION, &MACHINE_OPTION, &SET_OPTION,
                                            &ITERATIONS, &TOKENS, &DECODE, &LAYERS, &EMIT_ASM,
                                            &BUCKETS_OPTION, &THREADS_OPTION, NULL},
    .examples = "qtrace record\n"
                "qtrace record resnet.csv --machine qc-u --set ocm_bytes=4MB -o big.qtr\n"
                "qtrace record config.json --tokens 1024 --layers 1\n"
                "qtrace record config.json --tokens 4096 --decode\n"
                "qtrace record network.json --emit-asm > network.qasm",
    .run = run,
};

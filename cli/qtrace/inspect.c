#include <unistd.h>

#include "cli/command.h"
#include "cli/machine_options.h"
#include "cli/qtrace/inspect_table.h"
#include "cli/qtrace/workload_json.h"
#include "cli/qtrace/workload_options.h"
#include "cli/terminal.h"

static const struct option_spec JSON = {
    "json", 0, NULL, "Print a list of operators that record runs to the same cycles"};

static bool inspect(struct workload *workload, const struct arguments *arguments,
                    struct stream *stream, struct error *error) {
    if (workload->graph.operators.count == 0)
        return FAIL(error,
                    "%s is assembly, which has no operators; record it, and see its "
                    "instructions with 'qprof hotspots'",
                    workload->name);
    if (arguments_have(arguments, &JSON))
        return workload_json(workload, &stream->buffer, error);
    struct page page = terminal_page(stream);
    /* In a file or a pipe names stay whole, so that they can be searched for. */
    if (!isatty(STDOUT_FILENO))
        page.width = 2 * LIMIT_NAME_BYTES;
    bool places = arguments_have(arguments, &MACHINE_OPTION) ||
                  arguments_have(arguments, &SET_OPTION) ||
                  arguments_have(arguments, &ITERATIONS_OPTION);
    return (!places || workload_plan(workload, error)) &&
           inspect_table_print(&page, workload, error);
}

static enum exit_status run(const struct arguments *arguments, struct error *error) {
    struct given_workload given;
    struct stream stream = {.file = stdout};
    bool ok = given_workload_read(&given, arguments, error) &&
              inspect(&given.workload, arguments, &stream, error);
    given_workload_release(&given);
    return stream_close(&stream, ok, error) ? STATUS_DONE : STATUS_FAILED;
}

const struct command INSPECT_COMMAND = {
    .name = "inspect",
    .operands = "[WORKLOAD]",
    .summary = "List a workload's operators, with their shapes, types, MACs and bytes",
    .description =
        "WORKLOAD is anything that record takes, except assembly. Nothing is simulated.\n"
        "An operator marked + is fused into the one above it. With --machine, --set or "
        "--iterations, a last column says which tensors stay on chip. Figures are for one "
        "iteration.",
    .options = {&JSON, WORKLOAD_OPTIONS, &MACHINE_OPTION, &SET_OPTION},
    .examples = "qtrace inspect model.onnx --dim sequence=128\n"
                "qtrace inspect config.json --tokens 4096 --decode --weights int4\n"
                "qtrace inspect model.onnx --dtype int8 --set ocm_bytes=16MB\n"
                "qtrace inspect model.onnx --json > model.json",
    .run = run,
};

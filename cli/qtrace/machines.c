#include "sim/machines.h"
#include "cli/command.h"
#include "cli/machine_options.h"
#include "cli/terminal.h"
#include "report/output/table.h"

static bool list_machines(struct error *error) {
    struct table table = {0};
    table_column(&table, "Machine", TABLE_TEXT);
    table_column(&table, "Cores", TABLE_NUMBER);
    table_column(&table, "GHz", TABLE_NUMBER);
    table_column(&table, "MACs/cycle", TABLE_NUMBER);
    table_column(&table, "Description", TABLE_TEXT);
    bool ok = true;
    for (const struct embedded_file *file = BUILT_IN_MACHINES; ok && file->name; file++) {
        struct machine machine;
        machine_init(&machine);
        ok = machines_load(&machine, file->name, error);
        const char *description = json_string_value(json_object_get(machine.json, "description"));
        table_text(&table, "%s", file->name);
        table_count(&table, machine.cores);
        table_fixed(&table, machine.clock_ghz, 2);
        table_fixed(&table, machine.macs_per_cycle * machine.cores, 0);
        table_text(&table, "%s", description ? description : "");
        machine_release(&machine);
    }
    struct stream stream = {.file = stdout};
    struct page page = terminal_page(&stream);
    table_print(&table, &page);
    return stream_close(&stream, ok, error);
}

static bool print_machine(const struct arguments *arguments, struct error *error) {
    struct machine machine;
    machine_init(&machine);
    bool ok = machine_options_load(&machine, arguments, arguments->operands.items[0], error) &&
              machines_print(&machine, stdout, error);
    machine_release(&machine);
    return ok;
}

static enum exit_status run(const struct arguments *arguments, struct error *error) {
    bool ok = arguments->operands.count > 0            ? print_machine(arguments, error)
              : arguments_have(arguments, &SET_OPTION) ? FAIL(error, "--set needs a machine's name")
                                                       : list_machines(error);
    return ok ? STATUS_DONE : STATUS_FAILED;
}

const struct command MACHINES_COMMAND = {
    .name = "machines",
    .operands = "[NAME]",
    .summary = "List the built-in machines, or print one as JSON to edit",
    .description = "NAME may also be a machine file, which is checked and printed whole. Any key "
                   "that is printed can be changed with --set, by its dotted path.",
    .options = {&SET_OPTION},
    .examples = "qtrace machines\n"
                "qtrace machines qc-p --set name=mine --set cores=8 > mine.json",
    .run = run,
};

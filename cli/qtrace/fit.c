#include "sim/fit/fit.h"

#include <math.h>

#include "cli/command.h"
#include "cli/machine_options.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "report/output/csv_writer.h"
#include "report/output/table.h"
#include "sim/machines.h"

static const struct option_spec FIT = {
    "fit", 0, "KEY,…", "Machine settings to fit, by their dotted paths; may be repeated"};
static const struct option_spec HOLD_OUT = {
    "hold-out", 0, NULL, "Fit on every second family of shapes, and report the rest apart"};
static const struct option_spec OUTPUT = {"output", 'o', "FILE", "Write the fitted machine here"};
static const struct option_spec CSV = {"csv", 0, NULL,
                                       "Print each measurement with its prediction"};

struct calibration {
    struct machine machine;
    struct names keys;
    struct fit_settings settings;
    double starts[LIMIT_FITTED_SETTINGS];
    struct measurements measurements;
    double *seconds; /* predicted */
    double *scratch; /* as many */
};

static bool read_keys(struct calibration *calibration, const struct arguments *arguments,
                      struct error *error) {
    struct names *keys = &calibration->keys;
    for (size_t i = 0; i < arguments->options.count; i++) {
        if (arguments->options.items[i].spec != &FIT)
            continue;
        for (struct text rest = text_of(arguments->options.items[i].value); rest.size > 0;) {
            struct text key = text_trim(text_take_until(&rest, ','));
            uint32_t index;
            if (key.size > 0 && !names_add(keys, 0, key.bytes, key.size, &index, error))
                return false;
        }
    }
    if (keys->list.count > LIMIT_FITTED_SETTINGS)
        return FAIL(error, "--fit takes at most %d settings", LIMIT_FITTED_SETTINGS);
    calibration->settings.count = keys->list.count;
    for (size_t i = 0; i < keys->list.count; i++) {
        calibration->settings.keys[i] = keys->list.items[i].text;
        calibration->starts[i] =
            machine_setting(&calibration->machine, keys->list.items[i].text).number;
    }
    return true;
}

static int compare_errors(const void *left, const void *right) {
    double first = *(const double *)left, second = *(const double *)right;
    return (first > second) - (first < second);
}

static double percentile(const double *sorted, size_t count, double part) {
    double place = part * (double)(count - 1);
    size_t below = (size_t)place;
    return sorted[below] +
           (place - (double)below) * (sorted[MIN(below + 1, count - 1)] - sorted[below]);
}

static void add_errors(struct table *table, const struct calibration *calibration, uint32_t class,
                       bool held_out, const char *part) {
    const struct measurements *measurements = &calibration->measurements;
    double *errors = calibration->scratch, missed = 0, measured = 0;
    size_t count = 0;
    for (size_t i = 0; i < measurements->list.count; i++) {
        const struct measurement *measurement = &measurements->list.items[i];
        if (measurement->class != class || measurement->is_held_out != held_out)
            continue;
        double miss = fabs(calibration->seconds[i] - measurement->seconds);
        errors[count++] = miss / measurement->seconds;
        missed += miss;
        measured += measurement->seconds;
    }
    if (count == 0)
        return;
    qsort(errors, count, sizeof *errors, compare_errors);
    table_text(table, "%s", measurements->classes.list.items[class].text);
    table_text(table, "%s", part);
    table_count(table, (int64_t)count);
    table_percent(table, percentile(errors, count, 0.5));
    table_percent(table, percentile(errors, count, 0.9));
    table_percent(table, missed / measured);
}

static void print_errors(struct page *page, const struct calibration *calibration, bool holds_out) {
    struct table table = {0};
    table_column(&table, "Class", TABLE_NAME);
    table_column(&table, "Part", TABLE_TEXT);
    table_column(&table, "Operators", TABLE_NUMBER);
    table_column(&table, "Median error", TABLE_NUMBER);
    table_column(&table, "90th percentile", TABLE_NUMBER);
    table_column(&table, "Weighted by time", TABLE_NUMBER);
    for (uint32_t class = 0; class < calibration->measurements.classes.list.count; class ++) {
        add_errors(&table, calibration, class, false,
                   holds_out || calibration->settings.count ? "fitted" : "all");
        add_errors(&table, calibration, class, true, "held out");
    }
    table_print(&table, page);
}

static void print_settings(struct page *page, const struct calibration *calibration) {
    struct table table = {0};
    table_column(&table, "Setting", TABLE_TEXT);
    table_column(&table, "Before", TABLE_NUMBER);
    table_column(&table, "Fitted", TABLE_NUMBER);
    for (size_t i = 0; i < calibration->settings.count; i++) {
        const char *key = calibration->settings.keys[i];
        double value = machine_setting(&calibration->machine, key).number;
        table_text(&table, "%s", key);
        table_number(&table, number_exact(calibration->starts[i]).text, calibration->starts[i]);
        table_number(&table, number_exact(value).text, value);
    }
    table_print_if(&table, page, calibration->settings.count > 0);
}

static void print_csv(struct stream *stream, const struct calibration *calibration) {
    static const char *const TITLES[] = {"line", "class", "held_out", "measured_seconds",
                                         "seconds"};
    const struct measurements *measurements = &calibration->measurements;
    struct csv_writer csv = {.stream = stream};
    csv_put_titles(&csv, TITLES, COUNT_OF(TITLES));
    csv_end_row(&csv);
    for (size_t i = 0; i < measurements->list.count; i++) {
        const struct measurement *measurement = &measurements->list.items[i];
        csv_put_count(&csv, measurement->line);
        csv_put_text(&csv, measurements->classes.list.items[measurement->class].text);
        csv_put_flag(&csv, measurement->is_held_out);
        csv_put_number(&csv, measurement->seconds);
        csv_put_number(&csv, calibration->seconds[i]);
        csv_end_row(&csv);
    }
}

static bool print_results(const struct calibration *calibration, const struct arguments *arguments,
                          struct error *error) {
    struct stream stream = {.file = stdout};
    struct page page = terminal_page(&stream);
    if (arguments_have(arguments, &CSV)) {
        print_csv(&stream, calibration);
    } else {
        print_errors(&page, calibration, arguments_have(arguments, &HOLD_OUT));
        print_settings(&page, calibration);
    }
    return stream_close(&stream, true, error);
}

/* A fitted machine must not pass for the one that it started from. */
static bool write_machine(struct machine *machine, const char *path,
                          const struct arguments *arguments, struct error *error) {
    struct output output;
    json_t *name = json_sprintf("%.200s-fitted", machine->name ? machine->name : "machine");
    machine->name = NULL;
    json_object_del(machine->json, "description");
    return (json_object_set_new(machine->json, "name", name) == 0 || FAIL_MEMORY(error)) &&
           output_open(&output, path, arguments, error) &&
           output_close(&output, machines_print(machine, output.file, error), error);
}

static enum exit_status run(const struct arguments *arguments, struct error *error) {
    struct calibration calibration = {0};
    struct measurements *measurements = &calibration.measurements;
    struct source source = {0};
    const char *path = arguments_text(arguments, &OUTPUT, NULL);
    machine_init(&calibration.machine);
    bool ok =
        (!path || output_check_not_input(path, arguments, error)) &&
        machine_options_load(&calibration.machine, arguments, DEFAULT_MACHINE, error) &&
        read_keys(&calibration, arguments, error) &&
        source_open(&source, arguments->operands.items[0], error) &&
        measurements_read(measurements, &source, error) &&
        (!arguments_have(arguments, &HOLD_OUT) || measurements_hold_out(measurements, error)) &&
        (calibration.seconds = allocate(measurements->list.count, sizeof(double), error)) &&
        (calibration.scratch = allocate(measurements->list.count, sizeof(double), error)) &&
        fit_machine(&calibration.machine, &calibration.settings, measurements, calibration.seconds,
                    error) &&
        print_results(&calibration, arguments, error) &&
        (!path || write_machine(&calibration.machine, path, arguments, error));
    free(calibration.seconds);
    free(calibration.scratch);
    measurements_release(measurements);
    source_close(&source);
    names_release(&calibration.keys);
    machine_release(&calibration.machine);
    return ok ? STATUS_DONE : STATUS_FAILED;
}

const struct command FIT_COMMAND = {
    .name = "fit",
    .operands = "MEASUREMENTS",
    .summary = "Compare a machine with measured operators, and calibrate its settings to them",
    .description =
        "MEASUREMENTS has a JSON object on each line: \"operator\", as in a list of operators; "
        "\"us\", its measured microseconds; and, to group the errors, perhaps \"class\".\n"
        "A fit starts from the machine's own values, and finds the best ones nearby. Without "
        "--fit, only the errors are printed. A family of shapes is the operators that differ only "
        "in their batch and their rows (M).",
    .options = {&MACHINE_OPTION, &SET_OPTION, &FIT, &HOLD_OUT, &OUTPUT, &CSV},
    .examples =
        "qtrace fit times.jsonl -m ascend-910b2\n"
        "qtrace fit times.jsonl -m ascend-910b4 --hold-out --fit dram_efficiency -o mine.json",
    .run = run,
};

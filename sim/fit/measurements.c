#include "sim/fit/measurements.h"

#include <math.h>

#include "base/text/lines.h"
#include "sim/totals_sink.h"
#include "sim/workload/json_size.h"
#include "sim/workload/operator_keys.h"

static bool read_measurement(struct measurements *measurements, const json_t *json, uint64_t line,
                             struct error *error) {
    struct measurement read = {.seconds = json_number_value(json_object_get(json, "us")) * 1e-6,
                               .line = (uint32_t)line};
    const json_t *operator_json = json_object_get(json, "operator");
    const json_t *class = json_object_get(json, "class");
    if (!json_is_string(json_object_get(operator_json, "op")))
        return FAIL(error,
                    "a line needs \"operator\", an object with \"op\" as in a list of operators");
    if (!isnormal(read.seconds) || read.seconds < 0)
        return FAIL(error, "a line needs \"us\", the measured microseconds, as a number above 0");
    if (class && !json_is_string(class))
        return FAIL(error, "\"class\" must be text");
    if (!json_keys_check(json, "operator us class comment ", error) ||
        !operation_from_json(&read.operation, operator_json, "name comment ", error) ||
        !operation_complete(&read.operation, error))
        return false;
    const char *name = class ? json_string_value(class) : OPERATOR_TRAITS[read.operation.kind].name;
    return names_add(&measurements->classes, 0, name, strlen(name), &read.class, error) &&
           ARRAY_PUSH(&measurements->list, error, read);
}

bool measurements_read(struct measurements *measurements, const struct source *source,
                       struct error *error) {
    struct lines lines;
    measurements->name = source->name;
    bool ok = lines_open(&lines, source, error);
    while (ok && lines_next(&lines, error)) {
        struct text line = text_trim(lines.line);
        if (line.size == 0)
            continue;
        json_error_t fault;
        json_t *json = json_loadb(line.bytes, line.size, JSON_REJECT_DUPLICATES, &fault);
        ok = json ? read_measurement(measurements, json, lines.number, error)
                  : FAIL(error, "each line must be one JSON object: %s", fault.text);
        json_decref(json);
        if (!ok)
            lines_locate(&lines, error);
    }
    ok = ok && !lines.failed;
    lines_close(&lines);
    return ok &&
           (measurements->list.count > 0 || FAIL(error, "%s has no measurements", source->name));
}

void measurements_release(struct measurements *measurements) {
    free(measurements->list.items);
    names_release(&measurements->classes);
}

bool measurements_hold_out(struct measurements *measurements, struct error *error) {
    struct names families = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < measurements->list.count; i++) {
        struct operation family = measurements->list.items[i].operation;
        family.batch = family.rows = 0;
        uint32_t index = 0;
        ok = names_add(&families, 0, (const char *)&family, sizeof family, &index, error);
        measurements->list.items[i].is_held_out = index % 2;
    }
    names_release(&families);
    return ok;
}

bool measurements_simulate(const struct measurements *measurements, size_t index,
                           const struct machine *machine, struct fused_operation *kernel,
                           double *seconds, struct error *error) {
    const struct measurement *measured = &measurements->list.items[index];
    struct operator_spec spec = {.operation = measured->operation, .line = measured->line};
    struct workload workload;
    struct totals totals = {0};
    bool ok = workload_init(&workload, measurements->name, machine, (struct workload_options){0},
                            error) &&
              graph_add(&workload.graph, &spec, NULL, error) &&
              fusion_init(&workload.fusion, &workload.graph, false, error) &&
              workload_plan(&workload, error) &&
              workload_run(&workload, totals_sink(&totals),
                           (struct simulation_options){.threads = 1}, error) &&
              totals_check(&totals, error);
    uint64_t cycles = 0;
    for (size_t i = 0; i < totals.cores.count; i++)
        cycles = MAX(cycles, totals.cores.items[i]->last_cycle);
    *seconds = (double)cycles / machine->clock_ghz * 1e-9;
    if (ok)
        *kernel = *placement_kernel(&workload.placement, 0, FIRST_ITERATION);
    totals_release(&totals);
    workload_release(&workload);
    return ok;
}

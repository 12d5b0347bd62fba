/* Reads a machine's description into a model. */
#include <math.h>
#include <stdio.h>

#include "format/trace/event.h"
#include "sim/engine/pipe_model.h"

/* Without `otherwise`, the key is required. */
static bool read_name(struct model *model, const json_t *object, const char *key, qtrace_kind kind,
                      const char *otherwise, model_name *name, struct error *error) {
    const char *text = json_string_value(json_object_get(object, key));
    if (!text && !otherwise)
        return FAIL(error, "\"%s\" is missing", key);
    return model_add_name(model, kind, text_of(text ? text : otherwise), name, error);
}

static void read_levels(struct model *model) {
    const struct machine *machine = model->machine;
    const json_t *efficiency = json_object_get(machine->json, "dram_efficiency");
    model->levels[LEVEL_DRAM] =
        (struct shared_level){"dram_gbps", machine->dram_bytes_per_cycle *
                                               (efficiency ? json_number_value(efficiency) : 1)};
    model->levels[LEVEL_L2] =
        (struct shared_level){"l2_gbps", machine_bytes_per_cycle(machine, "l2_gbps")};
}

static enum level level_of(const struct model *model, const char *amount) {
    static const char *const AMOUNTS[LEVELS][2] = {
        [LEVEL_DRAM] = {AMOUNT_EXT_LOAD_BYTES, AMOUNT_EXT_STORE_BYTES},
        [LEVEL_L2] = {AMOUNT_L2_LOAD_BYTES, AMOUNT_L2_STORE_BYTES}};
    for (enum level level = 0; level < LEVELS; level++)
        if (!isnan(model->levels[level].bytes_per_cycle) &&
            (strcmp(amount, AMOUNTS[level][0]) == 0 || strcmp(amount, AMOUNTS[level][1]) == 0))
            return level;
    return LEVEL_NONE;
}

static bool read_port(struct model *model, struct transfer *transfer, const json_t *json,
                      struct error *error) {
    if (model->pipe_count > 0)
        return !json_object_get(json, "port") ||
               FAIL(error, "a transfer takes its turn on a pipe, so it has no \"port\"");
    if (!read_name(model, json, "port", QTRACE_BUSY, NULL, &transfer->port, error))
        return false;
    while (model->transfers[transfer->port_index].port != transfer->port)
        transfer->port_index++;
    return true;
}

static bool read_transfer(struct model *model, const char *name, const json_t *json,
                          struct error *error) {
    if (model->transfer_count == LIMIT_MACHINE_TRANSFERS)
        return FAIL(error, "a machine may have %d transfers at most", LIMIT_MACHINE_TRANSFERS);
    struct transfer *transfer = &model->transfers[model->transfer_count++];
    transfer->name = name;
    transfer->level = LEVEL_NONE;
    const json_t *own_rate = json_object_get(json, "bytes_per_cycle");
    const char *setting = json_string_value(json_object_get(json, "rate"));
    if (!own_rate == !setting)
        return FAIL(error, setting ? "it has both \"rate\" and \"bytes_per_cycle\"; give one"
                                   : "\"rate\" is missing, or else \"bytes_per_cycle\"");
    transfer->rate = setting ? setting : "bytes_per_cycle";
    transfer->bytes_per_cycle =
        setting ? machine_bytes_per_cycle(model->machine, setting) : json_number_value(own_rate);
    /* What the machine cannot do gets no name, so that reports show it as unknown, not as 0. */
    if (isnan(transfer->bytes_per_cycle) && !machine_has_bandwidth(model->machine))
        return true;
    if (!read_port(model, transfer, json, error) ||
        !read_name(model, json, "amount", QTRACE_AMOUNT, NULL, &transfer->amount, error))
        return false;
    transfer->level = level_of(model, model_text(model, transfer->amount));
    return true;
}

static bool read_queue(struct model *model, const char *name, const json_t *json,
                       struct error *error) {
    uint32_t index;
    if (model->queue_names.list.count == LIMIT_MACHINE_QUEUES)
        return FAIL(error, "a machine may have %d queues at most", LIMIT_MACHINE_QUEUES);
    if (!names_add(&model->queue_names, 0, name, strlen(name), &index, error))
        return false;
    model->queues[index].depth = machine_count(json, "depth", 0);
    return !json_object_get(json, "stall") ||
           read_name(model, json, "stall", QTRACE_STALL, NULL, &model->queues[index].stall, error);
}

static bool use_unit(struct model *model, struct instruction_class *class, const char *text,
                     uint32_t hold, struct error *error) {
    model_name name;
    if (!model_add_name(model, QTRACE_BUSY, text_of(text), &name, error))
        return false;
    for (uint32_t i = 0; i < model->transfer_count; i++)
        if (name == model->transfers[i].port)
            return FAIL(error, "%s is held by transfers alone; give the unit another name", text);
    uint32_t unit = 0;
    while (unit < model->unit_count && model->units[unit] != name)
        unit++;
    if (unit == LIMIT_MACHINE_UNITS || class->unit_count == LIMIT_CLASS_UNITS)
        return FAIL(error, "a machine may have %d units at most, and a class %d",
                    LIMIT_MACHINE_UNITS, LIMIT_CLASS_UNITS);
    model->units[unit] = name;
    model->unit_count = MAX(model->unit_count, unit + 1);
    class->units[class->unit_count++] = (struct unit_use){unit, hold};
    return true;
}

static bool read_class_resources(struct model *model, struct instruction_class *class,
                                 const json_t *json, struct error *error) {
    const char *name;
    json_t *value;
    json_object_foreach (json_object_get(json, "units"), name, value)
        if (!use_unit(model, class, name, (uint32_t)json_integer_value(value), error))
            return false;
    size_t index;
    json_array_foreach (json_object_get(json, "queues"), index, value) {
        if (index == LIMIT_CLASS_QUEUES)
            return FAIL(error, "a class may join %d queues at most", LIMIT_CLASS_QUEUES);
        if (!model_queue(model, text_of(json_string_value(value)),
                         &class->queues[class->queue_count++], error))
            return false;
    }
    return true;
}

static bool read_class(struct model *model, const char *name, const json_t *json,
                       struct error *error) {
    const json_t *share = json_object_get(json, "port_share");
    struct instruction_class class = {
        .port_share = share ? json_number_value(share) : 1,
        .issue = machine_count(json, "issue", 1),
        .blocks = json_is_true(json_object_get(json, "blocks")),
        .vector = json_is_true(json_object_get(json, "vector")),
    };
    bool has_pipes = model->pipe_count > 0;
    class.latency = MAX(machine_count(json, "latency", 0), has_pipes ? 0 : class.issue);
    if (!pipe_model_read_class(model, &class, json, error) ||
        ((!has_pipes || json_object_get(json, "exec")) &&
         !read_name(model, json, "exec", QTRACE_EXEC, NULL, &class.exec, error)) ||
        !read_name(model, json, "stall", QTRACE_STALL, "DEPENDENCY", &class.stall, error))
        return false;
    const char *stall = model_text(model, class.stall);
    uint32_t index;
    return read_name(model, json, "unit_stall", QTRACE_STALL, stall, &class.unit_stall, error) &&
           read_class_resources(model, &class, json, error) &&
           names_add(&model->class_names, 0, name, strlen(name), &index, error) &&
           ARRAY_PUSH(&model->classes, error, class);
}

/* Adds the name of the hazard's stall. model_hazard() reads the rest. */
static bool read_hazard(struct model *model, const char *name, const json_t *json,
                        struct error *error) {
    (void)name;
    model_name stall;
    return json_object_size(json) == 0 ||
           read_name(model, json, "stall", QTRACE_STALL, NULL, &stall, error);
}

static bool read_group(struct model *model, const char *key,
                       bool (*read)(struct model *, const char *, const json_t *, struct error *),
                       struct error *error) {
    const char *name;
    json_t *value;
    json_object_foreach (json_object_get(model->machine->json, key), name, value)
        if (!read(model, name, value, error))
            return FAIL_AT(error, "the machine's %s.%s", key, name);
    return true;
}

static bool add_mac_names(struct model *model, struct error *error) {
    const json_t *types = json_object_get(model->machine->json, "mac_types");
    if (json_array_size(types) > LIMIT_MACHINE_MAC_TYPES)
        return FAIL(error, "a machine may have %d mac_types at most", LIMIT_MACHINE_MAC_TYPES);
    bool ok = model_add_name(model, QTRACE_AMOUNT, text_of(AMOUNT_MACS),
                             &model->work_amounts[WORK_MACS], error);
    for (size_t i = 0; ok && i < json_array_size(types); i++) {
        char name[sizeof AMOUNT_TYPED_MACS + LIMIT_NAME_BYTES];
        snprintf(name, sizeof name, AMOUNT_TYPED_MACS "%s",
                 json_string_value(json_array_get(types, i)));
        ok = model_add_name(model, QTRACE_AMOUNT, text_of(name),
                            &model->work_amounts[WORK_TYPED_MACS + i], error);
    }
    return ok;
}

static bool add_own_names(struct model *model, struct error *error) {
    model_name *work = model->work_amounts;
    bool has_macs = !isnan(model->machine->macs_per_cycle) ||
                    json_object_get(model->machine->json, "mac_peaks");
    return model_add_name(model, QTRACE_STALL, text_of("DRAIN"), &model->drain, error) &&
           model_add_name(model, QTRACE_STALL, text_of("CORE_SYNC"), &model->core_sync, error) &&
           model_add_name(model, QTRACE_AMOUNT, text_of(AMOUNT_INSTRUCTIONS),
                          &work[WORK_INSTRUCTIONS], error) &&
           (!has_macs || add_mac_names(model, error)) &&
           model_add_name(model, QTRACE_AMOUNT, text_of(AMOUNT_VECTOR_OPS), &work[WORK_VECTOR_OPS],
                          error);
}

bool model_init(struct model *model, const struct machine *machine, struct error *error) {
    *model = (struct model){
        .machine = machine,
        .page_instructions = machine_count(machine->json, "page_instructions", UINT32_MAX),
        .instruction_pages = machine_count(machine->json, "instruction_pages", UINT32_MAX),
        .retire_cycles = machine_count(machine->json, "retire_cycles", 0),
    };
    if (machine->cores == 0 || json_object_size(json_object_get(machine->json, "classes")) == 0)
        return FAIL(error, "a machine needs \"cores\" and \"classes\" to be simulated; start from "
                           "`qtrace machines qc-p`, or add \"base\": \"qc-p\"");
    read_levels(model);
    if (!pipe_model_read(model, error))
        return false;
    if (model->pipe_count == 0 && json_object_get(machine->json, "mac_peaks"))
        return FAIL(error, "a machine with \"mac_peaks\" cannot be simulated: the simulator's "
                           "peaks follow from macs_per_pe");
    if (model->pipe_count == 0 && json_object_get(machine->json, "vector_peak"))
        return FAIL(error, "a machine with \"vector_peak\" cannot be simulated: the simulator's "
                           "peak follows from pe_rows and pe_columns");
    bool ok = add_own_names(model, error) && read_group(model, "transfers", read_transfer, error) &&
              read_group(model, "queues", read_queue, error) &&
              read_group(model, "classes", read_class, error) &&
              read_group(model, "hazards", read_hazard, error);
    model->slot_count = model->unit_count;
    if (ok)
        model->fetch = model_hazard(model, "fetch");
    return ok;
}

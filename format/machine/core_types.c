/* The types of core in a machine description. */
#include "format/machine/machine.h"

bool machine_read_core_types(struct machine *machine, struct error *error) {
    json_t *types = json_object_get(machine->json, "core_types"), *json;
    if (json_object_size(types) > LIMIT_CORE_TYPES)
        return FAIL(error, "a machine may have %d core_types at most", LIMIT_CORE_TYPES);
    uint64_t groups = machine->cores, first = 0;
    if (groups == 0 && json_object_size(types) > 0)
        return FAIL(error, "core_types needs \"cores\"");
    const char *name;
    json_object_foreach (types, name, json) {
        uint64_t count = groups * machine_count(json, "count", 1);
        if (first + count > LIMIT_CORES)
            return FAIL(error, "cores and core_types come to more than %d cores", LIMIT_CORES);
        machine->core_types[machine->core_type_count++] =
            (struct machine_core_type){name, json, (uint32_t)first, (uint32_t)count};
        first += count;
        machine->cores = (uint32_t)first;
    }
    return true;
}

uint32_t machine_type_of_core(const struct machine *machine, uint32_t core) {
    uint32_t type = 0;
    while (type + 1 < machine->core_type_count && core >= machine->core_types[type + 1].first)
        type++;
    return type;
}

static bool lists_pipe(const struct machine_core_type *type, const char *name) {
    size_t i;
    json_t *pipe;
    json_array_foreach (json_object_get(type->json, "pipes"), i, pipe)
        if (strcmp(json_string_value(pipe), name) == 0)
            return true;
    return false;
}

bool machine_type_has_unit(const struct machine *machine, uint32_t type, const char *name) {
    bool is_listed = false;
    for (uint32_t i = 0; i < machine->core_type_count; i++)
        is_listed |= lists_pipe(&machine->core_types[i], name);
    return !is_listed || lists_pipe(&machine->core_types[type], name);
}

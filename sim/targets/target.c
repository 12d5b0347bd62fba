#include "sim/targets/target.h"

#include "base/text/json_file.h"

/* Where two rate a file alike, the earlier one reads it. */
const struct target *const TARGETS[] = {&AMDGPU_TARGET, &CHIMERA_TARGET, NULL};

const struct target *target_of(const struct machine *machine) {
    for (const struct target *const *target = TARGETS; *target; target++)
        if (json_object_get(json_object_get(machine->json, "classes"), (*target)->own_class))
            return *target;
    return &CHIMERA_TARGET;
}

static bool check_names(json_t *machine, json_t *defaults, struct error *error) {
    const char *group, *name;
    json_t *known, *value;
    json_object_foreach (defaults, group, known)
        json_object_foreach (json_object_get(machine, group), name, value)
            if (!json_object_get(known, name))
                return machine_fail_unknown_key(known, text_of(name), error) ||
                       FAIL_AT(error, "%s", group);
    return true;
}

bool target_add_defaults(struct machine *machine, struct error *error) {
    if (!json_object_get(machine->json, "classes"))
        return true; /* it is only for reports */
    const struct target *target = target_of(machine);
    json_t *whole = json_file_parse(text_of(target->defaults->text), target->name, error);
    /* Merging there and back keeps the machine's keys in their order. */
    bool ok = whole && check_names(machine->json, whole, error) &&
              ((json_object_update_recursive(whole, machine->json) == 0 &&
                json_object_update(machine->json, whole) == 0) ||
               FAIL_MEMORY(error));
    json_decref(whole);
    return ok;
}

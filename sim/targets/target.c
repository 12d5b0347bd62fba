#include "sim/targets/target.h"

/* Where two rate a file alike, the earlier one reads it. */
const struct target *const TARGETS[] = {&ASCEND_TARGET, &PIPES_TARGET, &AMDGPU_TARGET,
                                        &CHIMERA_TARGET, NULL};

const struct target *target_of(const struct machine *machine) {
    for (const struct target *const *target = TARGETS; *target; target++)
        if ((*target)->own_class &&
            json_object_get(json_object_get(machine->json, "classes"), (*target)->own_class))
            return *target;
    return json_object_get(machine->json, "pipes") ? &PIPES_TARGET : &CHIMERA_TARGET;
}

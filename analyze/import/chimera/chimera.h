/* What Chimera's profile.json and console log share. Both give, for each core, an entry for each
 * region and one named "default" for the whole run. */
#pragma once

#include "analyze/import/importer.h"

#define CHIMERA_GROUPS "ExecCycles|StallCycles|ExtBytes"
#define CHIMERA_SECOND_RUN "a second run starts here; give each run its own file"

struct chimera_entry {
    int64_t cycles; /* UNKNOWN_COUNT until it is given */
    struct tallies tallies;
};

/* Start as `{.index = index}`. */
struct chimera_core {
    uint32_t index;
    struct chimera_entry entry;   /* the one being read */
    struct chimera_entry regions; /* the sum of those before it */
    bool has_whole_run, has_repeats;
};

/* The measure of GROUP[NAME], such as StallCycles[MEU]; NO_INDEX if the group is none of ours. */
bool chimera_measure(struct profile *profile, struct text group, struct text name,
                     uint32_t *measure, struct error *error);

/* Starts the core's entry, and gives the region that it is about. An entry after the whole run's
 * is refused if `in_order`; a second one for the whole run always is. */
bool chimera_begin(struct profile *profile, struct chimera_core *core, struct text name,
                   bool in_order, uint32_t *region, struct error *error);

/* Adds the entry, whose cycles are known, to the profile. */
bool chimera_add(struct profile *profile, struct chimera_core *core, uint32_t region,
                 struct error *error);

/* If the core has no entry for the whole run, uses the sum of its regions. `warnings` starts as 0,
 * and gains a bit for each note that chimera_finish() must add. */
bool chimera_finish_core(struct profile *profile, struct chimera_core *core, unsigned *warnings,
                         struct error *error);
bool chimera_finish(struct profile *profile, unsigned warnings, struct error *error);

/* The N of a name such as "region: 3 / N", or 0. */
uint64_t chimera_region_count(const char *name);

void chimera_core_release(struct chimera_core *core);

/* How a reader of one format fills a profile. analyze/import/load.c starts and finishes it. */
#pragma once

#include "analyze/model/profile.h"
#include "base/text/text.h"

/* Adds the row of the whole run. */
bool builder_start(struct profile *profile, struct error *error);

/* These three find their object, or add it. Measures take their meaning from `profile->buckets`
 * as it is then. A part is valid until the region gains another. */
bool builder_measure(struct profile *profile, enum event_kind kind, struct text name,
                     uint32_t *measure, struct error *error);
bool builder_region(struct profile *profile, uint32_t parent, struct text name, uint32_t *region,
                    struct error *error);
struct core_part *builder_part(struct profile *profile, uint32_t region, uint32_t core,
                               struct error *error);

/* For a source that names its cores: numbers them as they come. */
bool builder_core(struct profile *profile, struct text name, uint32_t *core, struct error *error);

/* Adds to a measure of the region and of one of its parts, but not of the regions around it. */
bool builder_add(struct profile *profile, uint32_t region, struct core_part *part, uint32_t measure,
                 uint64_t value, struct error *error);

/* For a reader that gave each region only its own figures: adds them, with the cores' cycles, to
 * the regions around it and to the whole run. */
bool builder_roll_up(struct profile *profile, struct error *error);

/* For a reader that gave counters only to the core parts of top-level regions: adds them to those
 * regions and to the whole run. Call it once the counters' rules are final. */
bool builder_sum_counters(struct profile *profile, struct error *error);

/* Makes each core N the core `numbers[N]`. */
void builder_renumber_cores(struct profile *profile, const uint32_t *numbers);

/* Puts the regions into their final order. Siblings follow `order`, which lists every region once,
 * each after its parent; NULL is the order in which they were added. No region can be added after
 * this. */
bool builder_arrange(struct profile *profile, const uint32_t *order, struct error *error);

/* Arranges the regions if that is still to do, gives each row with core parts its calls, cycles,
 * time and imbalance, notes the categories that no map names, and defines the rates. */
bool builder_finish(struct profile *profile, struct error *error);

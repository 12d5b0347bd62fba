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

/* For an input with very many regions, after it has reserved room for those that it expects. Like
 * builder_region, but the name must last as long as the profile, as it does in `name_arena`, and
 * the region cannot take tasks. */
bool builder_reserve_regions(struct profile *profile, size_t count, struct error *error);
bool builder_lean_region(struct profile *profile, uint32_t parent, struct text name,
                         uint32_t *region, struct error *error);

/* The region, or NO_INDEX. Threads may call it at once. */
uint32_t builder_find_region(const struct profile *profile, uint32_t parent, struct text name);

/* Says what operator a region is. An empty text says nothing. A region that is told two different
 * ones gets "various". */
bool builder_describe(struct profile *profile, uint32_t region, struct text type, struct text shape,
                      struct error *error);
bool builder_describe_fused(struct profile *profile, uint32_t region, struct text fused,
                            struct error *error);

/* For a source that names its cores: numbers them as they come. */
bool builder_core(struct profile *profile, struct text name, uint32_t *core, struct error *error);

/* Adds to a measure of the region and of one of its parts, but not of the regions around it. */
bool builder_add(struct profile *profile, uint32_t region, struct core_part *part, uint32_t measure,
                 uint64_t value, struct error *error);

/* Adds a type of core, whose name must outlive the profile, and defines its counter of time. */
bool builder_core_type(struct profile *profile, const char *name, uint32_t *type,
                       struct error *error);

/* Adds a unit, and gives it the measure of that name. Add those of one name one after another. */
bool builder_unit(struct profile *profile, struct text name, struct timed_unit unit,
                  struct error *error);

/* For an input that lists tasks: adds some to a region, and returns the counters to which theirs
 * belong. `nanoseconds` is their sum, or NaN. After the last, builder_sum_tasks() adds each
 * region's time and counters to the regions around it and to the whole run. */
struct counter_values *builder_add_tasks(struct profile *profile, uint32_t region, int64_t calls,
                                         double nanoseconds, bool have_counters);
bool builder_sum_tasks(struct profile *profile, struct error *error);

/* Counts a call of a region that only holds others, whose tasks took this long in all. */
void builder_add_call(struct profile *profile, uint32_t region, double nanoseconds);

/* Counts calls that each took from `least` to `greatest` nanoseconds. It adds no time. */
void builder_add_calls(struct profile *profile, uint32_t region, int64_t calls, double least,
                       double greatest);

/* For a region whose name differs from run to run: gives it a text that does not. */
bool builder_region_key(struct profile *profile, uint32_t region, struct text key,
                        struct error *error);

/* For an input that says when tasks ran. These two find their object, or add it; names are shown
 * as they are given, such as "GPU 0" and "stream 7". Add only those that get a task. */
bool builder_device(struct profile *profile, struct text name, uint32_t *device,
                    struct error *error);
bool builder_stream(struct profile *profile, uint32_t device, struct text name, uint16_t *stream,
                    struct error *error);

/* Adds a task, in any order, and counts it as one call of its region. End with builder_sum_tasks().
 */
bool builder_task(struct profile *profile, const struct task *task, struct error *error);

/* Likewise for a task that builder_add_tasks() has counted already. */
bool builder_place_task(struct profile *profile, const struct task *task, struct error *error);

/* If the core types' time is in cycles: gives every row and core part its core cycles and, rounded,
 * its units' busy cycles. */
bool builder_count_cycles(struct profile *profile, struct error *error);

/* Adds the cycles and tallies of one part to another's. */
bool builder_add_part(struct core_part *to, const struct core_part *from, struct error *error);

/* For a reader that gave each region only its own figures: adds them, with the cores' cycles, to
 * the regions around it and to the whole run. */
bool builder_roll_up(struct profile *profile, struct error *error);

/* For a reader that gave counters only to the core parts of top-level regions: adds them to those
 * regions and to the whole run. Call it once the counters' rules are final. */
bool builder_sum_counters(struct profile *profile, struct error *error);

/* For an input with cores and no regions: the run has their counters, and the slowest one's time.
 */
bool builder_sum_cores(struct profile *profile, struct error *error);

/* Makes each core N the core `numbers[N]`. */
void builder_renumber_cores(struct profile *profile, const uint32_t *numbers);

/* Puts the regions into their final order. Siblings follow `order`, which lists every region once,
 * each after its parent; NULL is the order in which they were added. No region can be added after
 * this. */
bool builder_arrange(struct profile *profile, const uint32_t *order, struct error *error);

/* Arranges the regions if that is still to do, gives each row with core parts its calls, cycles,
 * time and imbalance, and notes the categories that no map names. */
bool builder_finish(struct profile *profile, struct error *error);

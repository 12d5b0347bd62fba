/* The profile of a .qtr trace. */
#pragma once

#include "analyze/import/load.h"
#include "analyze/model/builder.h"
#include "format/trace/trace.h"

/* Gives an initialised profile only what the catalog holds: the machine, the workload and the
 * measures. For a command that reads the events itself. A slice's measure is its number in
 * SPACE_SLICE; amounts follow the slices. */
bool trace_profile_describe(struct profile *profile, const struct trace *trace,
                            const struct load_options *options, struct error *error);

/* For passes after the first, which has added every region: the child of `parent` whose name has
 * this number, or NO_INDEX. Threads may call it at once. */
static inline uint32_t trace_profile_region(const struct profile *profile,
                                            const struct trace *trace, uint32_t parent,
                                            uint32_t number) {
    const struct name *name = &trace->catalog.names[SPACE_REGION].items[number];
    return builder_find_region(profile, parent, (struct text){name->text, name->size});
}

/* Gives a Chrome trace's kernels the work that their operators' shapes call for. */
#pragma once

#include "analyze/import/chrome/chrome_nesting.h"
#include "analyze/model/profile.h"

/* The innermost operator that a slice belongs to, or NO_INDEX. A kernel that runs on the host is
 * its own. */
uint32_t chrome_operator_of(const struct chrome_nesting *nesting, const struct chrome_trace *trace,
                            uint32_t slice);

/* An operator that states no type is named after it. */
static inline struct text chrome_operator_type(const struct chrome_trace *trace, uint32_t slice) {
    const struct chrome_label *label = chrome_trace_label(trace, slice);
    return text_of(*label->type ? label->type : label->name);
}

/* Appends the shapes of its inputs and, where they are recorded, of its outputs. */
void chrome_operator_shape(const struct chrome_trace *trace, uint32_t slice, struct buffer *shape);

/* `regions` has the region of each slice that is a kernel. Call it after builder_sum_tasks(). */
bool chrome_add_work(struct profile *profile, const struct chrome_trace *trace,
                     const struct chrome_nesting *nesting, const uint32_t *regions,
                     struct error *error);

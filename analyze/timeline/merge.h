/* Writes a scanned timeline with its slices merged. Time is cut at the edges of bins and of
 * regions, and each stretch between two cuts gets one slice for each bucket in it, end to end. */
#pragma once

#include "analyze/timeline/overlay/overlay.h"

/* How coarsely to draw. */
struct resolution {
    size_t stride, counter_stride; /* how many bins of the histogram are drawn as one */
    uint32_t fold_limit;           /* calls with this score or more are folded */
};

/* `overlay` may be NULL. */
void merge_write(const struct timeline *timeline, const struct resolution *resolution,
                 const struct overlay *overlay, struct timeline_sink *sink);

/* Parts that the export in full detail shares: the counters of the lane with this index, and a
 * call. */
void merge_counters(const struct timeline *timeline, size_t index, size_t stride,
                    struct timeline_sink *sink);
void merge_put_call(const struct timeline *timeline, const struct region_call *call,
                    struct timeline_sink *sink);

/* Turns a scanned timeline into pieces. Time is cut at the edges of bins and of regions, and each
 * stretch between two cuts gets one slice for each bucket in it, end to end. */
#pragma once

#include "analyze/timeline/piece.h"
#include "analyze/timeline/timeline.h"

/* How coarsely to draw. */
struct resolution {
    size_t stride, counter_stride; /* in bins of the histogram */
    uint32_t fold_limit;           /* regions from this score up are folded */
};

void merge_timeline(const struct timeline *timeline, const struct resolution *resolution,
                    struct piece_sink *sink);

/* Only the counters, of the lane with this index. */
void merge_counters(const struct timeline *timeline, size_t index, size_t stride,
                    struct piece_sink *sink);

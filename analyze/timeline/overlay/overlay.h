/* A timeline's levels and flows, which are drawn over its slices. They are read in passes of their
 * own, and only if the trace has some:
 *
 *     marks           reads them, with their repeats folded
 *     level_counters  makes counters of the levels
 *     arrows          joins the flows' ends */
#pragma once

#include "analyze/timeline/overlay/arrows.h"
#include "analyze/timeline/overlay/level_counters.h"

/* All zero is an overlay with nothing to draw. */
struct overlay {
    struct level_counters levels;
    struct arrows arrows;
    /* About how many events it takes to draw everything; and with levels in their finest bins. */
    uint64_t needed, needed_in_bins;
};

/* Release the overlay whatever the result. */
bool overlay_read(struct overlay *overlay, const struct timeline *timeline, uint64_t most_events,
                  struct error *error);
void overlay_release(struct overlay *overlay);

/* Call it once, after the timeline's last scan. Returns the events that will be written. */
uint64_t overlay_fit(struct overlay *overlay, uint64_t most_events);

/* Writes a lane's levels and adds its track for flows. arrows_write follows the last lane. */
void overlay_write_lane(const struct overlay *overlay, size_t lane, struct timeline_sink *sink);

bool overlay_explain(const struct overlay *overlay, struct notes *notes, struct error *error);

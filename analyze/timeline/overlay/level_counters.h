/* Levels as counters: every reading if they fit, and otherwise the peak in each bin of time. */
#pragma once

#include "analyze/timeline/overlay/marks.h"
#include "analyze/timeline/sink.h"

struct level_reading {
    struct mark_copy at;
    size_t block;
    int64_t value;
};

struct level_bin {
    struct level_reading last;
    int64_t peak;
    bool used, at_start; /* it has a reading; and one in its first cycle */
};

/* One level on one core or, once fitted, on one lane. */
struct level_track {
    uint32_t owner; /* an index into the timeline's cores; then that of a lane */
    uint32_t name;
    bool is_held;
    struct level_reading held; /* the last before the window */
    ARRAY(struct level_reading) readings;
    struct level_bin *bins;
};

struct level_counters {
    const struct timeline *timeline;
    struct histogram shape; /* of the bins; it has no sums */
    ARRAY(struct level_track) tracks;
    struct map track_of;              /* from an owner and a name */
    uint64_t readings, most_readings; /* in the window; none are listed past the most */

    /* From level_counters_fit. */
    size_t stride;       /* bins drawn as one, or 0 to draw every reading */
    size_t tracks_drawn; /* the first so many */
};

/* Release the counters whatever the result. */
bool level_counters_init(struct level_counters *levels, const struct timeline *timeline,
                         uint64_t most_readings, struct error *error);
void level_counters_release(struct level_counters *levels);

bool level_counters_add(struct level_counters *levels, const struct mark *mark,
                        struct error *error);

/* For each of the timeline's cores, the cycle from which blocks may still change what is held when
 * the window starts. */
void level_counters_settled(const struct level_counters *levels, uint64_t *cycles);

/* After the timeline's last scan. Returns the events that will be written. */
uint64_t level_counters_fit(struct level_counters *levels, uint64_t most_events);

void level_counters_write(const struct level_counters *levels, size_t lane,
                          struct timeline_sink *sink);
bool level_counters_explain(const struct level_counters *levels, struct notes *notes,
                            struct error *error);

/* Flows as arrows. A viewer draws an arrow between two slices, so each end is a slice of no length
 * on a track of its own. An end whose partner is not shown has no arrow. If the flows do not all
 * fit, the earliest are drawn. */
#pragma once

#include "analyze/timeline/overlay/marks.h"
#include "analyze/timeline/sink.h"

struct arrow_end {
    uint64_t cycle, id;
    uint32_t name, core;
    uint32_t flow; /* from 1, in order of time; 0 if the end is not drawn */
    bool is_in, picked;
    bool joined; /* to its other end, by an arrow */
};

/* The ends with one name and id. */
struct arrow_group {
    uint64_t id;
    uint32_t name;
    uint64_t earlier[2]; /* the outs and the ins before the window */
};

/* Start as `{timeline, most_ends, cycles}`, with the window's cycles. */
struct arrows {
    const struct timeline *timeline;
    uint64_t most_ends;
    struct starts cycles;         /* shortened while they hold more ends than the most */
    ARRAY(struct arrow_end) ends; /* all in those cycles, on any core */
    ARRAY(struct arrow_group) groups;
    size_t count, drawn; /* flows with an end in the scope, and those that fit */
    uint8_t *costs;      /* by flow: the events that it takes */
    uint32_t *tracks;    /* by lane: its first flow or 0, until its track is added and put here */
};

void arrows_release(struct arrows *arrows);

/* Call these in order: the first for each end that may be in the window, and the third for each
 * that may be before it. */
bool arrows_add(struct arrows *arrows, const struct mark *mark, struct error *error);
bool arrows_group(struct arrows *arrows, struct error *error);
void arrows_count_earlier(struct arrows *arrows, const struct mark *mark);
bool arrows_join(struct arrows *arrows, struct error *error);

/* After the timeline's last scan. Returns the events that will be written. */
uint64_t arrows_fit(struct arrows *arrows, uint64_t most_events);

/* The first is for each lane as it is written, and the second follows them all. */
void arrows_add_track(const struct arrows *arrows, size_t lane, struct timeline_sink *sink);
void arrows_write(const struct arrows *arrows, struct timeline_sink *sink);

bool arrows_explain(const struct arrows *arrows, struct notes *notes, struct error *error);

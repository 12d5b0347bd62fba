/* A block's outermost repeats, as outlines. */
#pragma once

#include "analyze/scope/region_matcher.h"
#include "analyze/timeline/repeats/curve.h"
#include "analyze/timeline/repeats/spread.h"
#include "analyze/timeline/series.h"

/* The events in the window and in the regions picked. */
struct event_counts {
    uint64_t regions, slices, busy_slices, amounts;
    uint64_t instants; /* amounts that are not spread over any time */
};

static inline void event_counts_add(struct event_counts *sum, const struct event_counts *counts) {
    sum->regions += counts->regions;
    sum->slices += counts->slices;
    sum->busy_slices += counts->busy_slices;
    sum->amounts += counts->amounts;
    sum->instants += counts->instants;
}

struct outer_repeat {
    size_t first_event, first_amount, end_amount; /* in the list's outlines */
    __uint128_t series;                           /* a bit for each that it adds to in the window */
    struct event_counts counts;                   /* but for regions */
    uint64_t totals[BUCKETS];                     /* its cycles in the window */
    /* For the caller: the block's calls that begin before it, and the block's totals until then. */
    size_t calls_before;
    uint64_t totals_before[BUCKETS];
};

/* Start as all zero. Slices and amounts are named by their measures. */
struct repeat_list {
    const struct series *series;
    const struct window *window;
    struct region_matcher *matcher;

    ARRAY(struct outer_repeat) repeats;
    struct outline events;  /* as stored, without the amounts that no series shows */
    struct outline amounts; /* spread over their cycles */
    struct spreader spreader;
    struct nest nest;
    uint32_t open[LIMIT_NESTING + LIMIT_REPEAT_NESTING]; /* begins and repeats, in `events` */
    size_t end_step;                                     /* of the decoder, after the last repeat */
};

/* Starts a block. */
void repeat_list_start(struct repeat_list *list, const struct series *series,
                       const struct window *window, struct region_matcher *matcher);
void repeat_list_release(struct repeat_list *list);

/* Sets `found` if an outermost repeat is next, and then reads it to its end and appends it.
 * `picked` tells whether the region around it is. */
bool repeat_list_read(struct repeat_list *list, struct decoder *decoder, bool picked, bool *found,
                      struct error *error);

static inline struct outline_part repeat_list_events(const struct repeat_list *list,
                                                     const struct outer_repeat *repeat) {
    const struct outline_event *first = &list->events.items[repeat->first_event];
    return (struct outline_part){first, first + first->length + 1};
}

/* Fails if a nest's or a curve's steps have passed their limit. */
bool repeat_list_check(const struct repeat_list *list, uint64_t steps, struct error *error);

/* Adds the repeats' slices and amounts to a lane. `curves` is working memory. */
bool repeat_list_add_to_bins(const struct repeat_list *list, struct curves *curves,
                             struct histogram *histogram, size_t lane, struct error *error);

/* An outline lists events as a block stores them: a repeat is its start, its body once, and its
 * end. The other files of this folder work on outlines, and never expand one:
 *
 *     nest         counts and finds the copies of one event
 *     curve        gives the sum of all copies up to any cycle
 *     spread       decides over which cycles each amount is spread
 *     doubled      takes off the cycles in which a unit overlaps itself
 *     repeat_list  reads a block's repeats into outlines */
#pragma once

#include "analyze/scope/window.h"
#include "analyze/timeline/repeats/nest.h"
#include "format/trace/event.h"

struct outline_event {
    union {
        struct {
            uint64_t start, end; /* in the first pass; a begin has those of its whole call */
            uint64_t value;      /* of a slice or an amount */
        };
        struct {
            uint64_t count, period;
            uint64_t length; /* in a repeat's start: how many places later its end is */
        };
    };
    uint32_t name, site, waits_for;
    uint16_t depth;       /* of a begin: the regions open around it */
    uint8_t kind;         /* an enum event_kind */
    bool picked : 1;      /* by --region */
    bool in_picked : 1;   /* of a begin: the region around it is picked too */
    bool outlived : 1;    /* of a begin: a unit's work outlasts its call */
    bool moves_clock : 1; /* of a repeat's start */
};

struct outline {
    struct outline_event *items;
    size_t count, capacity;
};

/* A part of an outline that holds whole repeats. */
struct outline_part {
    const struct outline_event *first, *end;
};

static inline struct outline_part outline_whole(const struct outline *outline) {
    return (struct outline_part){outline->items,
                                 outline->count ? outline->items + outline->count : outline->items};
}

/* Where a copy of the event must start, if it is to meet the window. */
static inline struct starts outline_starts(const struct outline_event *event,
                                           const struct window *window) {
    uint64_t overhang = MAX(event->end - event->start, 1) - 1;
    return (struct starts){window->from - MIN(overhang, window->from), window->to};
}

/* Takes the next picked event off the front of `part`, or NULL. `nest` has the repeats around it.
 */
static inline const struct outline_event *outline_next(struct outline_part *part,
                                                       struct nest *nest) {
    while (part->first != part->end) {
        const struct outline_event *event = part->first++;
        if (event->kind == EVENT_REPEAT)
            nest_push(nest, event->count, event->period);
        else if (event->kind == EVENT_REPEAT_END)
            nest->depth--;
        else if (event->picked)
            return event;
    }
    return NULL;
}

/* The copies of an event that meet a window, in groups that have the same cycles inside it. */
enum { COPY_GROUPS = 3 };
struct copy_group {
    uint64_t copies, cycles;
};

/* Only for calls and for exec and stall slices, whose copies come in order of time. The window can
 * then cut short only the first and the last. */
void outline_group_copies(const struct outline_event *event, struct nest *nest,
                          const struct window *window, struct copy_group groups[COPY_GROUPS]);

struct outline_visitor {
    void *context;
    /* Asked once for each picked event. It may want only begins, and exec and stall slices. */
    bool (*wants)(void *context, const struct outline_event *event);
    /* Takes a copy of a wanted event, with its own start and end. */
    bool (*take)(void *context, const struct outline_event *copy, struct error *error);
};

/* Gives the wanted copies that meet the window, in the order of recording. The time that it takes
 * follows their number and the outline's length. */
bool outline_unroll(struct outline_part part, const struct window *window,
                    const struct outline_visitor *visitor, struct error *error);

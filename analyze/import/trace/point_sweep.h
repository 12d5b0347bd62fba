/* Puts points in time, such as a level's readings, in order. Repeats stay folded: where all that
 * happens is periodic, one period stands for the others. Unlike busy_sweep.h, it is for readers
 * that carry a state from each point to the next. */
#pragma once

#include "analyze/scope/passes.h"
#include "base/arena.h"
#include "base/array.h"

/* Points of one cycle come in this order, and those of one kind as they were recorded. */
enum point_kind {
    POINT_REPEAT, /* from a block: `value` passes, `cycle` apart, up to a POINT_REPEAT_END */
    POINT_REPEAT_END,
    POINT_FLOW_OUT,
    POINT_FLOW_IN,
    POINT_WORK,   /* the core starts to work if `value` is 1, and stops if it is 0 */
    POINT_REGION, /* `name` is the profile's region that is innermost from here on */
    POINT_LEVEL,
};

/* A place in the order of recording. Every pass counts, so 64 bits are too few. */
__extension__ typedef unsigned __int128 point_order __attribute__((aligned(8)));

struct point {
    point_order order;
    uint64_t cycle, value;
    const struct point_repeat *repeat; /* of a POINT_REPEAT that the sweep holds */
    uint32_t name;
    enum point_kind kind;
};

struct points {
    struct point *items;
    size_t count, capacity;
};

struct point_reader {
    void *context;
    /* The point, and the time since the one before, stand for the same at each of the passes. */
    bool (*take)(void *context, const struct point *point, const struct passes *passes,
                 struct error *error);
    /* Time reaches `cycle` with these passes, and then jumps by `periods` more like the last. */
    bool (*skip)(void *context, uint64_t cycle, uint64_t period, uint64_t periods,
                 const struct passes *passes, struct error *error);
};

/* Set `reader`, and leave the rest zero. */
struct point_sweep {
    struct point_reader reader;
    struct points held;
    struct points stack; /* the lists of all levels of the sweep */
    struct arena arena;  /* of the repeats that are held */
    point_order recorded;
    uint64_t swept; /* all before this cycle is done */
    uint64_t steps; /* for passes_spend */
};

/* Takes a block's points, in the order of recording. None lies before `swept`. */
bool point_sweep_add(struct point_sweep *sweep, const struct points *points, struct error *error);

/* Gives the reader all that lies before the cycle `to`. */
bool point_sweep_run(struct point_sweep *sweep, uint64_t to, struct error *error);

void point_sweep_release(struct point_sweep *sweep);

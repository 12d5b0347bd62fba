/* The shapes in a row of an Ascend table, and the work that they call for. */
#pragma once

#include "analyze/import/ascend/ascend_row.h"
#include "analyze/import/shapes/work.h"
#include "analyze/model/groups.h"

enum { ASCEND_RECENT_CALLS = 4096 };

/* A run repeats the same few calls, so recent ones are kept, by the hash of their cells. All zero
 * is empty. */
struct ascend_shapes {
    struct ascend_call {
        struct buffer shape;
        struct work work;
        bool has_work;
    } * recent;
    uint32_t count;
    struct map by_hash;
};

/* Finds the region of the reader's row, which is called `name`, and adds the row's work to it. */
bool ascend_shapes_add(struct ascend_shapes *shapes, struct profile *profile,
                       const struct csv_reader *reader, struct text name, double nanoseconds,
                       uint32_t *region, struct error *error);

void ascend_shapes_release(struct ascend_shapes *shapes);

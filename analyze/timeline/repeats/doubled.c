#include "analyze/timeline/repeats/doubled.h"

enum { MOST_PARTS = 1 << 16 };

static bool add_mark(struct doubled *doubled, enum event_kind kind, const struct passes *level,
                     struct error *error) {
    return ARRAY_PUSH(&doubled->parts, error,
                      (struct outline_event){
                          .count = level->count, .period = level->period, .kind = (uint8_t)kind});
}

static bool close_repeats(struct doubled *doubled, size_t depth, struct error *error) {
    for (; doubled->nest.depth > depth; doubled->nest.depth--)
        if (!add_mark(doubled, EVENT_REPEAT_END, nest_passes(&doubled->nest), error))
            return false;
    return true;
}

bool doubled_flush(struct doubled *doubled, struct curves *curves, struct error *error) {
    curves->steps = 0;
    bool ok =
        doubled->parts.count == 0 || (close_repeats(doubled, 0, error) &&
                                      curves_add_to_bins(curves, outline_whole(&doubled->parts),
                                                         doubled->series_of, doubled->row, error) &&
                                      passes_spend(&curves->steps, 0, error));
    doubled->parts.count = 0;
    return ok;
}

bool doubled_add(struct doubled *doubled, struct curves *curves, struct bin_row row,
                 const struct busy_slice *part, const struct passes *passes, struct error *error) {
    if ((row.lane != doubled->row.lane || row.series != doubled->row.series ||
         doubled->parts.count >= MOST_PARTS) &&
        !doubled_flush(doubled, curves, error))
        return false;
    doubled->row = row;
    /* The part stays in those of the open repeats that have the same counts and periods as its own.
     */
    struct nest *nest = &doubled->nest;
    const struct passes *levels[LIMIT_REPEAT_NESTING];
    size_t depth = passes_sort(passes, levels), shared = 0;
    while (shared < MIN(depth, nest->depth) &&
           levels[shared]->count == nest->levels[shared].count &&
           levels[shared]->period == nest->levels[shared].period)
        shared++;
    if (!close_repeats(doubled, shared, error))
        return false;
    for (; shared < depth; shared++) {
        nest_push(nest, levels[shared]->count, levels[shared]->period);
        if (!add_mark(doubled, EVENT_REPEAT, levels[shared], error))
            return false;
    }
    return ARRAY_PUSH(&doubled->parts, error,
                      (struct outline_event){.start = part->start,
                                             .end = part->end,
                                             .value = part->end - part->start,
                                             .name = part->unit,
                                             .kind = EVENT_BUSY,
                                             .picked = true});
}

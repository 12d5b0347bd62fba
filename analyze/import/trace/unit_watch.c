#include "analyze/import/trace/unit_watch.h"

bool unit_watch_init(struct unit_watch *watch, const struct trace *trace, struct error *error) {
    size_t names = trace->catalog.names[SPACE_SLICE].count;
    *watch = (struct unit_watch){.ends = allocate(names, sizeof *watch->ends, error),
                                 .extents = allocate(names, sizeof *watch->extents, error),
                                 .seen = allocate(names, sizeof *watch->seen, error)};
    if (!watch->ends || !watch->extents || !watch->seen)
        return false;
    for (size_t i = 0; i < names; i++)
        watch->ends[i] = watch->extents[i].first = UINT64_MAX;
    return true;
}

void unit_watch_release(struct unit_watch *watch) {
    free(watch->ends);
    free(watch->extents);
    free(watch->seen);
}

void unit_watch_clear(struct unit_watch *watch) {
    while (watch->seen_count > 0) {
        uint32_t unit = watch->seen[--watch->seen_count];
        watch->ends[unit] = watch->extents[unit].first = UINT64_MAX;
    }
}

void unit_watch_note(struct unit_watch *watch, uint32_t unit, uint64_t start) {
    struct unit_extent *extent = &watch->extents[unit];
    extent->disordered = extent->first != UINT64_MAX;
    extent->first = MIN(extent->first, start);
    if (!extent->disordered)
        watch->seen[watch->seen_count++] = unit;
}

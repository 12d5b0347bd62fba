#include "analyze/import/trace/overlap_check.h"

bool overlap_check_init(struct overlap_check *check, const struct trace *trace,
                        struct error *error) {
    size_t names = trace->catalog.names[SPACE_SLICE].count;
    *check = (struct overlap_check){.extents = allocate(names, sizeof *check->extents, error),
                                    .seen = allocate(names, sizeof *check->seen, error)};
    if (!check->extents || !check->seen)
        return false;
    for (size_t i = 0; i < names; i++)
        check->extents[i].last = check->extents[i].first = UINT64_MAX;
    return true;
}

void overlap_check_release(struct overlap_check *check) {
    free(check->extents);
    free(check->seen);
}

void overlap_check_clear(struct overlap_check *check) {
    while (check->seen_count > 0) {
        uint32_t unit = check->seen[--check->seen_count];
        check->extents[unit].last = check->extents[unit].first = UINT64_MAX;
    }
}

void overlap_check_note(struct overlap_check *check, uint32_t unit, uint64_t start) {
    struct unit_extent *extent = &check->extents[unit];
    extent->disordered = extent->first != UINT64_MAX;
    extent->first = MIN(extent->first, start);
    if (!extent->disordered)
        check->seen[check->seen_count++] = unit;
}

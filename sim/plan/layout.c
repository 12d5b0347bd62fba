#include "sim/plan/layout.h"

/* Layouts come with ever fewer rows. */
static void add_layout(struct pe_layouts *layouts, struct pe_layout layout) {
    if (layouts->count > 0) {
        struct pe_layout last = layouts->items[layouts->count - 1];
        if (last.columns >= layout.columns)
            return;
        layouts->count -= last.rows == layout.rows;
    }
    layouts->items[layouts->count++] = layout;
}

struct pe_layouts pe_layouts_for(uint64_t pe_count, uint64_t rows, uint64_t columns) {
    struct pe_layouts layouts = {0};
    uint64_t down = power_below(pe_count + 1);
    for (uint64_t across = 1; down > 0; across *= 2, down /= 2) {
        add_layout(&layouts,
                   (struct pe_layout){MIN(pe_count / across, rows), MIN(across, columns)});
        add_layout(&layouts, (struct pe_layout){MIN(down, rows), MIN(pe_count / down, columns)});
    }
    return layouts;
}

uint64_t passes_along(uint64_t extent, uint64_t tile, uint64_t pe_count) {
    return extent / tile * divide_up(tile, pe_count) + divide_up(extent % tile, pe_count);
}

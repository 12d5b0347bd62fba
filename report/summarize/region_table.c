#include "report/summarize/region_table.h"

#include "base/text/short_name.h"

/* Ratios with different denominators would mislead side by side, so where several types of core
 * ran, each gets a row of its own. */
static void put_cells(struct region_table *regions, const struct core_part *part) {
    struct region_row *record = regions->record;
    const struct profile *profile = record->profile;
    uint32_t types = 0;
    region_row_fill(record, part);
    for (uint32_t type = 0; regions->by_core_type && type < profile->core_types.count; type++)
        types += units_type_share(profile, &record->row, type) > 0;
    regions->any_split |= record->split = types > 1;
    fields_cells(&regions->table, record->fields, regions->views, record);
    record->split = false;
    for (uint32_t type = 0; types > 1 && type < profile->core_types.count; type++) {
        double share = units_type_share(profile, &record->row, type);
        if (!(share > 0))
            continue;
        table_indented(&regions->table, regions->level + 1, "%s, %s",
                       profile->core_types.items[type].name, number_rough_percent(share).text);
        record->core_type = type;
        fields_cells(&regions->table, record->fields, regions->views, record);
    }
}

static void put_core(struct region_table *regions, const struct profile *profile,
                     const struct core_part *part, unsigned level, const char *remark) {
    const char *name = profile_core_name(profile, part->core);
    if (name)
        table_indented(&regions->table, level, "· %s%s", name, remark);
    else
        table_indented(&regions->table, level, "· core %u%s", (unsigned)part->core, remark);
    put_cells(regions, part);
}

static void put_cores(struct region_table *regions, const struct profile *profile,
                      const struct region *region, unsigned level) {
    const struct core_part *parts = region->cores.items, *most = parts, *least = parts;
    for (size_t i = 0; i < region->cores.count; i++) {
        if (region->cores.count <= regions->most_cores)
            put_core(regions, profile, &parts[i], level, "");
        most = core_part_working(&parts[i]) > core_part_working(most) ? &parts[i] : most;
        least = core_part_working(&parts[i]) <= core_part_working(least) ? &parts[i] : least;
    }
    if (region->cores.count > regions->most_cores) {
        put_core(regions, profile, most, level, ", most");
        put_core(regions, profile, least, level, ", least");
        regions->cores_left_out = true;
    }
}

static void put_region(struct region_table *regions, const struct profile *profile,
                       const struct region *region, unsigned level) {
    const struct row *row = &region->row;
    if (row->calls > 1)
        buffer_printf(&regions->label, " ×%s", number_grouped(row->calls).text);
    if (row_details(&region->row)->fused)
        buffer_printf(&regions->label, " + %s", row_details(&region->row)->fused);
    regions->any_outlived |= row->outlived;
    table_indented(&regions->table, level, "%s%s", buffer_text(&regions->label),
                   row->outlived ? " *" : "");
    regions->label.size = 0;
    regions->record->region = region;
    regions->level = level;
    put_cells(regions, NULL);
    if (profile->per_core && regions->most_cores > 0)
        put_cores(regions, profile, region, level + 1);
}

static void put_tree(struct region_table *regions, const struct profile *profile,
                     const struct selection *shown, unsigned level) {
    int32_t matched_depth = 0;
    for (uint32_t i = 0; i < profile->regions.count; i++) {
        const struct region *region = &profile->regions.items[i];
        if (shown->picks[i] == PICK_MATCHED) {
            matched_depth = region->depth;
            profile_short_path(profile, i, SHORT_PATH_BYTES, &regions->label);
        } else if (shown->picks[i] == PICK_INSIDE) {
            short_name_append(&regions->label, region->name);
        } else {
            continue;
        }
        put_region(regions, profile, region, (unsigned)(region->depth - matched_depth) + level);
    }
}

/* With several runs, the row of each whole run is labelled with its file's name. */
static void put_run(struct region_table *regions, const struct profile *profile,
                    const struct selection *shown, bool only_run) {
    regions->record->profile = profile;
    buffer_printf(&regions->label, "%s%s", only_run ? "(whole run)" : profile->file,
                  only_run || profile->complete ? "" : " (INCOMPLETE)");
    put_region(regions, profile, &profile->regions.items[WHOLE_RUN], 0);
    if (!profile->regions_unordered) {
        put_tree(regions, profile, shown, !only_run);
        return;
    }
    /* Regions without a meaningful order are listed largest first. */
    for (size_t i = 0; i < shown->count; i++) {
        const struct region *region = &profile->regions.items[shown->ranking[i]];
        if (regions->is_shown && !regions->is_shown(profile, &region->row))
            continue;
        short_name_append(&regions->label, region->name);
        put_region(regions, profile, region, !only_run);
    }
}

bool region_table_print(struct region_table *regions, struct page *page, const struct run *runs,
                        size_t count, size_t most_regions, struct error *error) {
    bool ok = true;
    table_column(&regions->table, count == 1 ? "Region" : "File and region", TABLE_NAME);
    region_row_start(regions->record, &runs->profile);
    fields_columns(&regions->table, regions->record->fields, regions->views, regions->record);
    for (size_t i = 0; ok && i < count; i++) {
        struct selection shown;
        const struct profile *profile = &runs[i].profile;
        ok = selection_largest(&shown, &runs[i].selection, profile, most_regions / count, error);
        if (ok)
            put_run(regions, profile, &shown, count == 1);
        regions->regions_left_out += runs[i].selection.count - shown.count;
        selection_release(&shown);
    }
    page->stream->buffer.failed |= !ok || regions->label.failed;
    buffer_release(&regions->label);
    table_print(&regions->table, page);
    if (regions->regions_left_out > 0 && !regions->is_shown)
        page_line(page, "… %s smaller regions are left out; --top N or --region GLOB shows them.",
                  number_grouped((int64_t)regions->regions_left_out).text);
    if (regions->any_outlived)
        page_line(
            page,
            "* marks a region whose units work outside it; it has no efficiency or pipe ratio.");
    if (regions->cores_left_out)
        page_line(page, "Only the cores that work most and least are shown; --csv has them all.");
    return ok;
}

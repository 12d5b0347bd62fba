#include "report/summarize/region_table.h"

#include "base/text/short_name.h"
#include "report/summarize/outline.h"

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

static void append_calls_and_fused(struct buffer *label, const struct row *row) {
    if (row->calls > 1)
        buffer_printf(label, " ×%s", number_grouped(row->calls).text);
    if (row_details(row)->fused)
        buffer_printf(label, " + %s", row_details(row)->fused);
}

static void put_region(struct region_table *regions, const struct profile *profile,
                       const struct region *region, unsigned level) {
    const struct row *row = &region->row;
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

static void put_line(struct region_table *regions, const struct run *run,
                     const struct outline_line *line, unsigned level) {
    const struct profile *profile = &run->profile;
    const struct region *last = &profile->regions.items[line->last];
    if (regions->is_shown && profile->regions_unordered && !regions->is_shown(profile, &last->row))
        return;
    for (uint32_t i = line->first; i <= line->last; i++) {
        buffer_append_text(&regions->label, i > line->first ? "/" : "");
        if (run->selection.picks[i] == PICK_MATCHED)
            profile_short_path(profile, i, SHORT_PATH_BYTES, &regions->label);
        else
            short_name_append(&regions->label, profile->regions.items[i].name);
    }
    append_calls_and_fused(&regions->label, &last->row);
    if (line->alike > 1)
        buffer_printf(&regions->label, " (%s alike: %s)", number_unsigned(line->alike).text,
                      number_rough_percent(line->alike_share).text);
    regions->any_alike |= line->alike > 1;
    put_region(regions, profile, last, level + line->level);
}

/* With several runs, the row of each whole run is labelled with its file's name. */
static void put_run(struct region_table *regions, const struct run *run,
                    const struct outline *outline, bool only_run) {
    const struct profile *profile = &run->profile;
    regions->record->profile = profile;
    buffer_printf(&regions->label, "%s%s", only_run ? "(whole run)" : profile->file,
                  only_run || profile->complete ? "" : " (INCOMPLETE)");
    append_calls_and_fused(&regions->label, profile_total(profile));
    put_region(regions, profile, &profile->regions.items[WHOLE_RUN], 0);
    for (size_t i = 0; i < outline->lines.count; i++)
        put_line(regions, run, &outline->lines.items[i], !only_run);
}

bool region_table_print(struct region_table *regions, struct page *page, const struct run *runs,
                        size_t count, size_t most_regions, struct error *error) {
    bool ok = true;
    table_column(&regions->table, count == 1 ? "Region" : "File and region", TABLE_NAME);
    region_row_start(regions->record, &runs->profile);
    fields_columns(&regions->table, regions->record->fields, regions->views, regions->record);
    for (size_t i = 0; ok && i < count; i++) {
        struct outline outline = {0};
        ok = (regions->folds ? outline_folded : outline_plain)(
            &outline, &runs[i].profile, &runs[i].selection, most_regions / count, error);
        if (ok)
            put_run(regions, &runs[i], &outline, count == 1);
        regions->regions_left_out += runs[i].selection.count - outline.lines.count;
        free(outline.lines.items);
    }
    page->stream->buffer.failed |= !ok || regions->label.failed;
    buffer_release(&regions->label);
    table_print(&regions->table, page);
    if (regions->regions_left_out > 0 && !regions->is_shown && !regions->folds)
        page_line(page, "… %s smaller regions are left out; --top N or --region GLOB shows them.",
                  number_grouped((int64_t)regions->regions_left_out).text);
    if (regions->any_alike)
        page_line(page,
                  "alike: the row is one of several layers within %d%% of it; their share follows.",
                  ALIKE_PERCENT);
    if (regions->any_outlived)
        page_line(
            page,
            "* marks a region whose units work outside it; it has no efficiency or pipe ratio.");
    if (regions->cores_left_out)
        page_line(page, "Only the cores that work most and least are shown; --csv has them all.");
    return ok;
}

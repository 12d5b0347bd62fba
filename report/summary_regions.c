/* The region tree of a summary. */
#include <string.h>

#include "report/summary.h"
#include "report/table.h"

enum { MOST_CORES = 16 };

struct tree {
    struct table table;
    const struct profile *profile;
    struct buffer label;
    size_t regions_left_out;
    bool cores_left_out, any_outlived, any_only_memory;
};

static void put_ratio(struct tree *tree, double ratio) {
    tree->any_only_memory |= isinf(ratio);
    if (isinf(ratio))
        table_text(&tree->table, NUMBER_UNKNOWN " (M)");
    else
        table_fixed(&tree->table, ratio, ratio < 99.995 ? 2 : 0);
}

/* The cells that follow a row's name. */
static void put_figures(struct tree *tree, const struct row *row) {
    struct table *table = &tree->table;
    const struct profile *profile = tree->profile;
    struct breakdown breakdown = metrics_breakdown(profile, row);
    struct memory_bound bound = metrics_memory_bound(profile, row);
    table_count(table, row->cycles);
    if (profile->per_core)
        table_number(table, isnan(row->imbalance) ? "" : number_fixed(row->imbalance, 2).text,
                     row->imbalance);
    else
        table_seconds(table, row->seconds);
    table_percent(table, metrics_share(profile, row));
    table_bar(table, &breakdown);
    put_ratio(tree, bound.pipes);
    put_ratio(tree, bound.buckets);
    double share = metrics_ratio(breakdown.top_stall.value, breakdown.core_cycles);
    if (share > 0)
        table_text(table, "%s %.0f%%", profile->measures.items[breakdown.top_stall.measure].name,
                   100 * share);
    else
        table_text(table, NUMBER_UNKNOWN);
}

static int64_t working_cycles(const struct core_part *part) {
    return part->cycles - part->waiting;
}

static void put_core(struct tree *tree, const struct core_part *part, unsigned level,
                     const char *remark) {
    struct row row = profile_core_row(tree->profile, part);
    table_indented(&tree->table, level, "· core %u%s", (unsigned)part->core, remark);
    put_figures(tree, &row);
}

static void put_cores(struct tree *tree, const struct region *region, unsigned level) {
    const struct core_part *parts = region->cores.items, *most = parts, *least = parts;
    for (size_t i = 0; i < region->cores.count; i++) {
        if (region->cores.count <= MOST_CORES)
            put_core(tree, &parts[i], level, "");
        most = working_cycles(&parts[i]) > working_cycles(most) ? &parts[i] : most;
        least = working_cycles(&parts[i]) <= working_cycles(least) ? &parts[i] : least;
    }
    if (region->cores.count > MOST_CORES) {
        put_core(tree, most, level, ", most");
        put_core(tree, least, level, ", least");
        tree->cores_left_out = true;
    }
}

static void put_region(struct tree *tree, const struct region *region, unsigned level) {
    const struct row *row = &region->row;
    if (row->calls > 1)
        buffer_printf(&tree->label, " ×%s", number_grouped(row->calls).text);
    tree->any_outlived |= row->outlived;
    table_indented(&tree->table, level, "%s%s", buffer_text(&tree->label),
                   row->outlived ? " *" : "");
    tree->label.size = 0;
    put_figures(tree, row);
    if (tree->profile->per_core)
        put_cores(tree, region, level + 1);
}

/* Several runs each stand under their file's name. */
static void put_run(struct tree *tree, const struct selection *shown, bool alone) {
    const struct profile *profile = tree->profile;
    buffer_printf(&tree->label, "%s%s", alone ? "(whole run)" : profile->file,
                  alone || profile->complete ? "" : " (INCOMPLETE)");
    put_region(tree, &profile->regions.items[WHOLE_RUN], 0);
    int32_t matched_depth = 0;
    for (uint32_t i = 0; i < profile->regions.count; i++) {
        const struct region *region = &profile->regions.items[i];
        if (shown->picks[i] == PICK_MATCHED) {
            matched_depth = region->depth;
            profile_path(profile, i, &tree->label);
        } else if (shown->picks[i] == PICK_INSIDE) {
            buffer_append_text(&tree->label, region->name);
        } else {
            continue;
        }
        put_region(tree, region, (unsigned)(region->depth - matched_depth) + !alone);
    }
}

static void put_captions(struct page *page, const struct tree *tree, bool alone) {
    struct breakdown whole =
        metrics_breakdown(tree->profile, &tree->profile->regions.items[WHOLE_RUN].row);
    if (tree->regions_left_out > 0)
        page_line(page, "… %s smaller regions are left out; --top N or --region GLOB shows them.",
                  number_grouped((int64_t)tree->regions_left_out).text);
    page_paragraph(page,
                   "Pipes and Buckets are the two memory-bound ratios: above 1 is memory bound.");
    if (tree->any_only_memory)
        page_line(page, "(M) is memory bound with no compute to compare with.");
    if (tree->any_outlived)
        page_line(page, "* marks a region whose units work outside it; it has no pipe ratio.");
    if (tree->cores_left_out)
        page_line(page, "Only the cores that work most and least are shown; --csv has them all.");
    page_legend(page, alone ? &whole : NULL);
}

bool summary_regions(struct page *page, const struct run *runs, size_t count, size_t most_regions,
                     struct error *error) {
    struct tree tree = {.profile = &runs->profile};
    table_column(&tree.table, count == 1 ? "Region" : "File and region", TABLE_NAME);
    table_column(&tree.table, "Cycles", TABLE_NUMBER);
    table_column(&tree.table, runs->profile.per_core ? "Imbalance" : "Time", TABLE_NUMBER);
    table_column(&tree.table, "Share", TABLE_NUMBER);
    table_column(&tree.table, "Spent on", TABLE_TEXT);
    table_column(&tree.table, "Pipes", TABLE_NUMBER);
    table_column(&tree.table, "Buckets", TABLE_NUMBER);
    table_column(&tree.table, "Top stall", TABLE_NAME);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        struct selection shown;
        tree.profile = &runs[i].profile;
        ok = selection_largest(&shown, &runs[i].selection, tree.profile, most_regions / count,
                               error);
        if (ok)
            put_run(&tree, &shown, count == 1);
        tree.regions_left_out += runs[i].selection.count - shown.count;
        selection_release(&shown);
    }
    page->stream->buffer.failed |= !ok || tree.label.failed;
    table_print(&tree.table, page);
    put_captions(page, &tree, count == 1);
    buffer_release(&tree.label);
    return ok;
}

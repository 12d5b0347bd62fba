/* The region tree of a summary. */
#include "report/summarize/region_table.h"

struct tree {
    struct region_table regions; /* first, so that put_figures() finds the rest */
    bool shows_imbalance, any_only_memory;
};

static void put_figures(struct region_table *regions, const struct profile *profile,
                        const struct row *row) {
    struct tree *tree = (struct tree *)regions;
    struct table *table = &regions->table;
    struct breakdown breakdown = metrics_breakdown(profile, row);
    struct memory_bound bound = metrics_memory_bound(profile, row);
    table_count(table, row->cycles);
    if (tree->shows_imbalance)
        table_number(table, isnan(row->imbalance) ? "" : number_fixed(row->imbalance, 2).text,
                     row->imbalance);
    else
        table_seconds(table, row->seconds);
    table_percent(table, metrics_share(profile, row));
    table_bar(table, &breakdown);
    tree->any_only_memory |= region_table_put_bound(regions, bound.pipes);
    tree->any_only_memory |= region_table_put_bound(regions, bound.buckets);
    double share = metrics_ratio(breakdown.top_stall.value, breakdown.core_cycles);
    if (share > 0)
        table_text(table, "%s %s", profile->measures.items[breakdown.top_stall.measure].name,
                   number_rough_percent(share).text);
    else
        table_text(table, NUMBER_UNKNOWN);
}

bool summary_regions(struct page *page, const struct run *runs, size_t count, size_t most_regions,
                     struct error *error) {
    struct tree tree = {.regions = {.put_figures = put_figures, .most_cores = USUAL_MOST_CORES}};
    bool pipes_only = true;
    for (size_t i = 0; i < count; i++)
        pipes_only &= runs[i].profile.pipes_only;
    if (pipes_only)
        return summary_pipes(page, runs, count, most_regions, error);
    for (size_t i = 0; i < count; i++)
        tree.shows_imbalance |= runs[i].profile.per_core && !runs[i].profile.pipes_only;
    struct table *table = &tree.regions.table;
    region_table_start(&tree.regions, count);
    table_column(table, "Cycles", TABLE_NUMBER);
    table_column(table, tree.shows_imbalance ? "Imbalance" : "Time", TABLE_NUMBER);
    table_column(table, "Share", TABLE_NUMBER);
    table_column(table, "Spent on", TABLE_TEXT);
    table_column(table, "Pipes", TABLE_NUMBER);
    table_column(table, "Buckets", TABLE_NUMBER);
    table_column(table, "Top stall", TABLE_NAME);
    if (!region_table_print(&tree.regions, page, runs, count, most_regions, error))
        return false;
    page_paragraph(
        page, "Pipes and Buckets are the two memory-bound ratios: memory time over compute time.");
    if (tree.any_only_memory)
        page_line(page, MEMORY_ONLY_CAPTION);
    struct breakdown whole = metrics_breakdown(&runs->profile, profile_total(&runs->profile));
    page_legend(page, count == 1 ? &whole : NULL);
    return true;
}

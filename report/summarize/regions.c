/* The regions of a summary, with the columns that its runs can fill. Pipe ratios get a second
 * table, because in one they would leave no room for a region's name. */
#include "report/summarize/region_table.h"
#include "report/summarize/summary_row.h"

#define MEMORY_ONLY_CAPTION "(M) marks memory time with no compute time to divide it by."

/* Without stall cycles nothing tells which core works most, so many more are listed. */
enum { MOST_CORES_WITHOUT_STALLS = 256 };

static bool has_pipes(const struct profile *profile, const struct row *row) {
    return busiest_pipe_find(profile, row).measure != NO_INDEX;
}

static bool calls_vary(const struct run *runs, size_t count) {
    for (const struct run *run = runs; run < runs + count; run++)
        for (size_t i = 0; i < run->profile.regions.count; i++)
            if (row_details(&run->profile.regions.items[i].row)->least_call <
                row_details(&run->profile.regions.items[i].row)->greatest_call)
                return true;
    return false;
}

static void add_ratio(struct summary_row *row, const char *title, const struct counter *counter) {
    for (const struct ratio_column *other = row->ratios; other < row->ratios + row->ratio_count;
         other++)
        if (counter && other->counter ? strcmp(other->counter->key, counter->key) == 0
                                      : strcmp(other->title, title) == 0)
            return;
    if (row->ratio_count < MOST_RATIO_COLUMNS)
        row->ratios[row->ratio_count++] = (struct ratio_column){title, counter};
}

/* The pipes, then the highlighted counters; or nothing, if there are no pipes. */
static void choose_ratios(struct summary_row *row, const struct run *runs, size_t count) {
    for (const struct run *run = runs; run < runs + count; run++)
        if (has_pipes(&run->profile, profile_total(&run->profile)))
            for (size_t i = 0; i < run->profile.measures.count; i++)
                if (run->profile.measures.items[i].kind == EVENT_BUSY)
                    add_ratio(row, run->profile.measures.items[i].name, NULL);
    for (const struct run *run = runs; row->ratio_count > 0 && run < runs + count; run++) {
        const struct counters *counters = &run->profile.counters;
        for (size_t i = 0; i < counters->highlights.count; i++)
            add_ratio(row, counters->highlights.items[i].label,
                      &counters->list.items[counters->highlights.items[i].counter]);
    }
}

static void explain_cycles(struct page *page, const struct run *runs, size_t count, bool brief,
                           bool any_only_memory) {
    if (!brief) {
        page_paragraph(page,
                       "Two ratios of memory time to compute time; above 1, memory takes longer:");
        page_line(page, "Load/math is the inbound pipe's busy time ÷ max(MAC, vector pipe).");
        page_line(page,
                  "Data/math is the cycles in (data_ocm + data_external) ÷ max(mac, compute).");
    }
    if (any_only_memory)
        page_line(page, MEMORY_ONLY_CAPTION);
    struct breakdown whole = metrics_breakdown(&runs->profile, profile_total(&runs->profile));
    page_legend(page, count == 1 ? &whole : NULL);
}

static void explain_ratios(struct page *page, const struct summary_row *row, bool has_table,
                           bool any_split) {
    if (has_table)
        page_paragraph(page,
                       "A pipe's ratio is its busy share of its cores' cycles. Pipes overlap.");
    for (size_t i = 0; has_table && i < row->ratio_count; i++)
        if (row->ratios[i].counter)
            page_line(page, "%s is %s, not a pipe.", row->ratios[i].title,
                      row->ratios[i].counter->name);
    page_line(page, "Memory bound is inbound ÷ max(MAC, vector): above 1, loading outlasts both.");
    if (any_split)
        page_line(page,
                  "Each kind of core counts in it by the share of the cycles beside its name.");
    if (*row->any_only_memory)
        page_line(page, MEMORY_ONLY_CAPTION);
}

bool summary_regions_as(struct page *page, const struct run *runs, size_t count,
                        const struct summary_layout *layout, struct error *error) {
    bool brief = !layout->all;
    bool cycles = false, imbalance = false, regions = false, timed = false, any_only_memory = false;
    for (const struct run *run = runs; run < runs + count; run++) {
        cycles |= summary_has_cycles(&run->profile);
        imbalance |= summary_has_cycles(&run->profile) && run->profile.per_core;
        regions |= run->profile.regions.count > 1;
        timed |= profile_has_time(&run->profile);
    }
    struct summary_row row = SUMMARY_ROW;
    row.any_only_memory = &any_only_memory;
    if (!cycles)
        choose_ratios(&row, runs, count);
    bool pipes = row.ratio_count > 0;
    /* Beside cycles, time gives way to the names on a narrow page. */
    bool time = !imbalance && !(brief && cycles && (!timed || page->width < PAGE_WIDTH));
    struct region_table table = {
        .record = &row.base,
        .views = (imbalance ? VIEW_IMBALANCE : 0) | (time ? VIEW_TIME : 0) |
                 (cycles ? VIEW_CYCLES : VIEW_CALLS) | (cycles && !brief ? VIEW_BOTH_BOUNDS : 0) |
                 (pipes ? VIEW_BOUND | VIEW_BUSIEST : 0) |
                 (!brief && !cycles && !pipes && calls_vary(runs, count) ? VIEW_CALL_RANGE : 0),
        .most_cores = layout->few_cores ? 2
                      : cycles          ? USUAL_MOST_CORES
                                        : MOST_CORES_WITHOUT_STALLS,
        .folds = layout->folds};
    struct region_table ratios = {.record = &row.base,
                                  .views = VIEW_RATIOS,
                                  .is_shown = has_pipes,
                                  .most_cores = table.most_cores,
                                  .by_core_type = true};
    if (!regions) /* then the table of ratios stands alone */
        ratios.views |= timed ? VIEW_TIME | VIEW_SHORT_BOUND : VIEW_BOUND;
    bool has_ratios = pipes && (!brief || !regions);
    if (((regions || !pipes) &&
         !region_table_print(&table, page, runs, count, layout->most_regions, error)) ||
        (has_ratios &&
         !region_table_print(&ratios, page, runs, count, layout->most_regions, error)))
        return false;
    if (cycles)
        explain_cycles(page, runs, count, brief, any_only_memory);
    else if (pipes)
        explain_ratios(page, &row, has_ratios, ratios.any_split);
    else if (!runs->counters && profile_total(&runs->profile)->counters.count > 0)
        page_line(page, "--counters GLOB shows this input's counters.");
    return true;
}

bool summary_regions(struct page *page, const struct run *runs, size_t count, size_t most_regions,
                     struct error *error) {
    struct summary_layout layout = {.all = true, .most_regions = most_regions};
    return summary_regions_as(page, runs, count, &layout, error);
}

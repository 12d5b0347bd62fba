/* The regions of a source that knows only durations and pipes: the tasks ranked by time, and then
 * their pipes side by side. In one table, they would leave no room for a task's name. */
#include "analyze/metrics/busiest_pipe.h"
#include "report/summarize/region_table.h"

/* A source has few pipes; any more are left to JSON and CSV. */
enum { MOST_COLUMNS = 12, MOST_CORES = 256 };

struct pipes {
    struct region_table regions; /* first, so that put_figures() finds the rest */
    const struct counter *columns[MOST_COLUMNS];
    const char *titles[MOST_COLUMNS];
    size_t count, pipe_count; /* the columns after the pipes are highlights */
    bool has_tasks, has_time, any_only_memory, any_mixed;
};

static void put_bound(struct pipes *pipes, const struct profile *profile, const struct row *row) {
    pipes->any_only_memory |=
        region_table_put_bound(&pipes->regions, metrics_memory_bound(profile, row).pipes);
}

static bool has_pipes(const struct profile *profile, const struct row *row) {
    return metrics_busiest_pipe(profile, row) != NO_INDEX;
}

static void put_task(struct region_table *regions, const struct profile *profile,
                     const struct row *row) {
    struct pipes *pipes = (struct pipes *)regions;
    struct table *table = &regions->table;
    table_seconds(table, row->seconds);
    table_percent(table, metrics_share(profile, row));
    if (regions->region->depth < 0)
        table_number(table, "", NAN);
    else
        table_seconds(table, metrics_seconds_per_call(row));
    if (pipes->pipe_count == 0)
        return;
    put_bound(pipes, profile, row);
    struct busiest_pipe pipe = busiest_pipe_find(profile, row);
    if (pipe.measure == NO_INDEX)
        table_text(table, NUMBER_UNKNOWN);
    else
        table_text(table, "%s %s", profile->measures.items[pipe.measure].name,
                   number_rough_percent(pipe.use).text);
}

static void put_columns(struct pipes *pipes, const struct profile *profile, const struct row *row,
                        bool blank) {
    struct table *table = &pipes->regions.table;
    for (size_t i = 0; i < pipes->count; i++) {
        if (blank)
            table_number(table, "", NAN);
        else
            table_fixed(table, rates_by_key(profile, row, pipes->columns[i]->key), 3);
    }
    if (!pipes->has_tasks)
        put_bound(pipes, profile, row);
}

/* Ratios of different denominators would mislead side by side, so where several kinds of core ran,
 * each gets its own row. */
static void put_ratios(struct region_table *regions, const struct profile *profile,
                       const struct row *row) {
    struct pipes *pipes = (struct pipes *)regions;
    struct table *table = &regions->table;
    bool shows_time = !pipes->has_tasks && pipes->has_time;
    unsigned kinds = 0;
    for (unsigned kind = 1; kind <= MOST_CORE_KINDS; kind++)
        kinds += rates_kind_share(profile, row, kind) > 0;
    pipes->any_mixed |= kinds > 1;
    if (shows_time)
        table_seconds(table, row->seconds);
    put_columns(pipes, profile, row, kinds > 1);
    for (unsigned kind = 1; kinds > 1 && kind <= MOST_CORE_KINDS; kind++) {
        double share = rates_kind_share(profile, row, kind);
        struct row view = rates_kind_row(row, kind);
        if (!(share > 0))
            continue;
        table_indented(table, regions->level + 1, "%s, %s", profile->core_kinds[kind],
                       number_rough_percent(share).text);
        if (shows_time)
            table_number(table, "", NAN);
        put_columns(pipes, profile, &view, false);
    }
}

static void add_column(struct pipes *pipes, const struct profile *profile, uint32_t index,
                       const char *title) {
    const struct counter *counter = &profile->counters.list.items[index];
    for (size_t i = 0; i < pipes->count; i++)
        if (strcmp(pipes->columns[i]->key, counter->key) == 0)
            return;
    if (pipes->count < MOST_COLUMNS) {
        pipes->titles[pipes->count] = title;
        pipes->columns[pipes->count++] = counter;
    }
}

static void choose_columns(struct pipes *pipes, const struct run *runs, size_t count) {
    for (const struct run *run = runs; run < runs + count; run++) {
        const struct profile *profile = &run->profile;
        pipes->has_tasks |= profile->regions.count > 1;
        pipes->has_time |= !isnan(profile_total(profile)->seconds);
        if (!has_pipes(profile, profile_total(profile)))
            continue;
        for (size_t i = 0; i < profile->measures.count; i++)
            add_column(pipes, profile, profile->measures.items[i].ratio,
                       profile->measures.items[i].name);
    }
    pipes->pipe_count = pipes->count;
    for (const struct run *run = runs; run < runs + count; run++) {
        const struct highlight *highlights = run->profile.counters.highlights.items;
        for (size_t i = 0; i < run->profile.counters.highlights.count; i++)
            add_column(pipes, &run->profile, highlights[i].counter, highlights[i].label);
    }
}

static void start_tasks(struct pipes *pipes, size_t run_count) {
    struct table *table = &pipes->regions.table;
    pipes->regions = (struct region_table){.put_figures = put_task, .most_cores = MOST_CORES};
    region_table_start(&pipes->regions, run_count);
    table_column(table, "Time", TABLE_NUMBER);
    table_column(table, "Share", TABLE_NUMBER);
    table_column(table, "Per call", TABLE_NUMBER);
    if (pipes->pipe_count > 0) {
        table_column(table, "Memory bound", TABLE_NUMBER);
        table_column(table, "Busiest", TABLE_TEXT);
    }
}

static void start_ratios(struct pipes *pipes, size_t run_count) {
    struct table *table = &pipes->regions.table;
    pipes->regions = (struct region_table){
        .put_figures = put_ratios, .is_shown = has_pipes, .most_cores = MOST_CORES};
    region_table_start(&pipes->regions, run_count);
    if (!pipes->has_tasks && pipes->has_time)
        table_column(table, "Time", TABLE_NUMBER);
    for (size_t i = 0; i < pipes->count; i++)
        table_column(table, pipes->titles[i], TABLE_NUMBER);
    if (!pipes->has_tasks)
        table_column(table, pipes->has_time ? "Bound" : "Memory bound", TABLE_NUMBER);
}

static void put_captions(struct page *page, const struct pipes *pipes) {
    page_paragraph(page, "A pipe's ratio is its busy share of its cores' cycles. Pipes overlap.");
    for (size_t i = pipes->pipe_count; i < pipes->count; i++)
        page_line(page, "%s is %s, not a pipe.", pipes->titles[i], pipes->columns[i]->name);
    page_line(page, "Memory bound is inbound ÷ max(MAC, vector): above 1, memory holds it back.");
    if (pipes->any_mixed)
        page_line(page,
                  "Each kind of core counts in it by the share of the cycles beside its name.");
    if (pipes->any_only_memory)
        page_line(page, MEMORY_ONLY_CAPTION);
}

bool summary_pipes(struct page *page, const struct run *runs, size_t count, size_t most_regions,
                   struct error *error) {
    struct pipes pipes = {0};
    choose_columns(&pipes, runs, count);
    if (pipes.has_tasks || pipes.pipe_count == 0) {
        start_tasks(&pipes, count);
        if (!region_table_print(&pipes.regions, page, runs, count, most_regions, error))
            return false;
    }
    if (pipes.pipe_count == 0) {
        bool has_others = profile_total(&runs->profile)->counters.count > 0;
        page_paragraph(page, "There are no pipe ratios here%s.",
                       has_others ? "; --counters shows what there is" : "");
        return true;
    }
    start_ratios(&pipes, count);
    if (!region_table_print(&pipes.regions, page, runs, count, most_regions, error))
        return false;
    put_captions(page, &pipes);
    return true;
}

/* The timeline of `qprof pipeline`: a row for each execution, and a character for each cycle. */
#include "report/pipeline/pipeline.h"

#include "report/output/csv_writer.h"
#include "report/output/table.h"

/* The chart fits a page, and starts again from the left when the rows run off it. */
enum { CHART_CYCLES = 40, TICK_CYCLES = 10, MOST_LEAD_CYCLES = 10 };

/* The ruler shows only the last digits of a cycle. */
enum { TICK_DIGITS = 6, TICK_MODULUS = 1000000 };

static const char EVENT_CHARACTERS[EVENT_KINDS] = {
    [EVENT_EXEC] = 'I', [EVENT_STALL] = '=', [EVENT_BUSY] = 'u'};

static int64_t as_count(uint64_t cycle) {
    return (int64_t)MIN(cycle, INT64_MAX);
}

static const char *slice_name(const struct site_profile *sites, const struct event *event) {
    return site_measure(sites, event->name)->name;
}

/* When it issued; or, if it did not, when its first slice starts. */
static uint64_t issue_cycle(const struct issue_log *log, const struct issue *issue) {
    return log->events.items[issue->exec == SIZE_MAX ? issue->first : issue->exec].cycle;
}

static void put_ruler(struct table *table, uint64_t left) {
    char ruler[CHART_CYCLES + 1];
    for (unsigned at = 0; at < CHART_CYCLES; at += TICK_CYCLES)
        snprintf(ruler + at, TICK_CYCLES + 1, "|%-*.*u", TICK_CYCLES - 1,
                 left + at < TICK_MODULUS ? 1 : TICK_DIGITS,
                 (unsigned)((left + at) % TICK_MODULUS));
    table_text(table, "%s", "");
    table_text(table, "%s", ruler);
    table_end_row(table);
}

static void draw(char *chart, uint64_t left, const struct event *event) {
    uint64_t end = event->cycle + event->value;
    if (end <= left || event->value == 0)
        return;
    for (uint64_t at = MAX(event->cycle, left) - left; at < MIN(end - left, CHART_CYCLES); at++)
        if (event->kind != EVENT_BUSY || !strchr("I=", chart[at]))
            chart[at] = EVENT_CHARACTERS[event->kind];
    if (event->cycle < left && chart[0] != EVENT_CHARACTERS[EVENT_EXEC])
        chart[0] = '<';
    if (end - left > CHART_CYCLES)
        chart[CHART_CYCLES] = '>';
}

static void put_issue(struct table *table, const struct site_labels *labels,
                      const struct issue_log *log, const struct issue *issue, uint64_t left) {
    char chart[CHART_CYCLES + 2] = {0};
    for (unsigned at = 0; at < CHART_CYCLES; at++)
        chart[at] = at % TICK_CYCLES ? ' ' : '.';
    for (size_t i = 0; i < issue->count; i++)
        draw(chart, left, &log->events.items[issue->first + i]);
    const struct event *longest =
        issue->longest_stall == SIZE_MAX ? NULL : &log->events.items[issue->longest_stall];
    table_count(table, as_count(issue_cycle(log, issue)));
    table_text(table, "%s", chart);
    if (issue->site || issue->exec != SIZE_MAX || !longest)
        table_text(table, "%s", site_label(labels, issue->site));
    else
        table_text(table, "(%s)", slice_name(labels->sites, longest));
    if (longest)
        table_count(table, as_count(issue->stalled));
    if (longest && longest->waits_for && labels->prefix_size)
        table_text(
            table, "%s",
            number_plain(site_location(site_name(labels->sites, longest->waits_for)).line).text);
    table_end_row(table);
}

void issue_chart_print(struct page *page, const struct site_labels *labels,
                       const struct issue_log *log) {
    if (log->issues.count == 0)
        return;
    page_paragraph(
        page, "Timeline of core %u, a cycle to a character: I issue, = stall, u unit still busy",
        log->core);
    struct table table = {0};
    table_column(&table, "Cycle", TABLE_NUMBER);
    table_column(&table, "", TABLE_TEXT);
    table_column(&table, "Instruction", TABLE_NAME);
    table_column(&table, "Stall", TABLE_NUMBER);
    if (labels->prefix_size) /* a line number alone then identifies a site */
        table_column(&table, "For", TABLE_NUMBER);
    uint64_t left = 0;
    for (size_t i = 0; i < log->issues.count; i++) {
        const struct issue *issue = &log->issues.items[i];
        uint64_t cycle = issue_cycle(log, issue);
        if (i == 0 || cycle < left || cycle - left >= CHART_CYCLES) {
            uint64_t start = MIN(log->events.items[issue->first].cycle, cycle);
            left = (cycle - MIN(cycle - start, MOST_LEAD_CYCLES)) / TICK_CYCLES * TICK_CYCLES;
            put_ruler(&table, left);
        }
        put_issue(&table, labels, log, issue, left);
    }
    table_print(&table, page);
    if (log->is_cut)
        page_line(page, "It goes on with --from %s; --top shows more at a time.",
                  number_plain(as_count(log->end)).text);
}

void issue_chart_json(struct json_writer *json, const struct site_profile *sites,
                      const struct issue_log *log) {
    json_put_count(json, "timeline_core", log->core);
    json_put_flag(json, "timeline_cut", log->is_cut);
    json_open_list(json, "timeline");
    for (size_t i = 0; i < log->issues.count && stream_drain(json->stream); i++) {
        const struct issue *issue = &log->issues.items[i];
        json_open_object(json, NULL);
        json_put_text(json, "site", site_name(sites, issue->site));
        json_put_count(json, "issue",
                       issue->exec == SIZE_MAX ? UNKNOWN_COUNT : as_count(issue_cycle(log, issue)));
        json_open_list(json, "slices");
        for (size_t at = issue->first; at < issue->first + issue->count; at++) {
            const struct event *event = &log->events.items[at];
            json_open_object(json, NULL);
            json_put_text(json, "kind", EVENT_KIND_NAMES[event->kind]);
            json_put_text(json, "name", slice_name(sites, event));
            json_put_count(json, "cycle", as_count(event->cycle));
            json_put_count(json, "cycles", as_count(event->value));
            json_put_text(json, "waits_for", site_name(sites, event->waits_for));
            json_close_object(json);
        }
        json_close_list(json);
        json_close_object(json);
    }
    json_close_list(json);
}

void issue_chart_csv(struct stream *stream, const struct site_profile *sites,
                     const struct issue_log *log) {
    struct csv_writer csv = {.stream = stream};
    buffer_append_text(&stream->buffer, "row,core,kind,name,cycle,value,site,waits_for\n");
    for (size_t i = 0; i < log->issues.count && stream_drain(stream); i++) {
        const struct issue *issue = &log->issues.items[i];
        for (size_t at = issue->first; at < issue->first + issue->count; at++) {
            const struct event *event = &log->events.items[at];
            csv_put_count(&csv, (int64_t)i);
            csv_put_count(&csv, log->core);
            csv_put_text(&csv, EVENT_KIND_NAMES[event->kind]);
            csv_put_text(&csv, slice_name(sites, event));
            csv_put_count(&csv, as_count(event->cycle));
            csv_put_count(&csv, as_count(event->value));
            csv_put_text(&csv, site_name(sites, event->site));
            csv_put_text(&csv, site_name(sites, event->waits_for));
            csv_end_row(&csv);
        }
    }
}

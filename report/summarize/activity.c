/* How devices spent their time: part by part for one device, or a row for each of several. */
#include "analyze/metrics/activity.h"
#include "report/output/table.h"
#include "report/summarize/summary.h"

static void put_part(struct table *table, unsigned level, const char *name, int64_t nanoseconds,
                     const struct activity *activity) {
    table_indented(table, level, "%s", name);
    table_seconds(table, activity_seconds(nanoseconds));
    table_percent(table, metrics_ratio(nanoseconds, activity_span(activity)));
}

static void put_device(struct page *page, const struct tasks *tasks) {
    const struct activity *activity = &tasks->all;
    struct table table = {0};
    table_column(&table, tasks->devices.list.items[0].text, TABLE_NAME);
    table_column(&table, "Time", TABLE_NUMBER);
    table_column(&table, "Share", TABLE_NUMBER);
    for (enum activity_part part = 0; part < (int)ACTIVITY_PARTS; part++)
        if (activity_part(activity, part) > 0 || part == ACTIVITY_IDLE)
            put_part(&table, part > ACTIVITY_IDLE, ACTIVITY_WORDS[part].name,
                     activity_part(activity, part), activity);
    put_part(&table, 0, "(first start to last end)", activity_span(activity), activity);
    table_print(&table, page);
    int64_t hidden = activity->communication - activity->parts[TASK_COMMUNICATION];
    if (activity->communication > 0)
        page_line(page, "Compute overlaps %s of the %s of communication.",
                  number_percent(metrics_ratio(hidden, activity->communication)).text,
                  number_seconds(activity_seconds(activity->communication)).text);
}

static void put_ranks(struct page *page, const struct run *runs, size_t count, size_t most) {
    enum activity_part last = ACTIVITY_IDLE;
    for (const struct run *run = runs; run < runs + count; run++)
        if (profile_has_activity(&run->profile) && run->profile.tasks.all.host_wait >= 0)
            last = ACTIVITY_GAPS;
    struct table table = {0};
    table_column(&table, count > 1 ? "File and device" : "Device", TABLE_NAME);
    table_column(&table, "Span", TABLE_NUMBER);
    for (enum activity_part part = 0; part <= last; part++)
        table_column(&table, ACTIVITY_WORDS[part].title, TABLE_NUMBER);
    for (const struct run *run = runs; run < runs + count; run++) {
        const struct tasks *tasks = &run->profile.tasks;
        for (size_t i = 0; i < MIN(tasks->devices.list.count, most); i++) {
            table_text(&table, "%s%s%s", count > 1 ? run->profile.file : "", count > 1 ? ", " : "",
                       tasks->devices.list.items[i].text);
            table_seconds(&table, activity_seconds(activity_span(&tasks->by_device[i])));
            for (enum activity_part part = 0; part <= last; part++)
                table_seconds(&table, activity_seconds(activity_part(&tasks->by_device[i], part)));
        }
    }
    table_print(&table, page);
    if (last > ACTIVITY_IDLE)
        page_line(page, "Host wait and Gaps are the two parts of Idle.");
}

void summary_first_devices(struct page *page, const struct run *runs, size_t count, size_t most) {
    size_t devices = 0, left_out = 0;
    for (const struct run *run = runs; run < runs + count; run++) {
        size_t own = run->profile.tasks.devices.list.count;
        devices += own;
        left_out += own - MIN(own, most);
    }
    if (devices > 1 || (devices == 1 && count > 1))
        put_ranks(page, runs, count, most);
    else if (devices == 1 && runs->profile.tasks.list.count > 1)
        put_device(page, &runs->profile.tasks);
    if (left_out > 0)
        page_line(page, "… and %zu more, which --all shows.", left_out);
}

void summary_activity(struct page *page, const struct run *runs, size_t count) {
    summary_first_devices(page, runs, count, SIZE_MAX);
}

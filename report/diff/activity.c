#include "report/diff/activity.h"

#include "analyze/metrics/activity.h"
#include "report/output/table.h"

/* A smaller change in the share of communication that compute overlaps is not mentioned. */
static const double LEAST_OVERLAP_CHANGE = 0.05;

/* One figure in both runs, in seconds. */
struct times {
    double base, new;
};

static bool has_activity(const struct diff *diff) {
    return !diff->filtered && profile_has_activity(diff->profiles[SIDE_BASE]) &&
           profile_has_activity(diff->profiles[SIDE_NEW]);
}

static const struct activity *activity_of(const struct diff *diff, enum side side) {
    return &diff->activities[side];
}

static struct times times_of(const struct diff *diff, int64_t base, int64_t new) {
    return (struct times){diff_seconds(diff, SIDE_BASE, base), diff_seconds(diff, SIDE_NEW, new)};
}

static struct times part_times(const struct diff *diff, enum activity_part part) {
    return times_of(diff, activity_part(activity_of(diff, SIDE_BASE), part),
                    activity_part(activity_of(diff, SIDE_NEW), part));
}

static struct times span_times(const struct diff *diff) {
    return times_of(diff, activity_span(activity_of(diff, SIDE_BASE)),
                    activity_span(activity_of(diff, SIDE_NEW)));
}

static double change_of(struct times times) {
    return times.new - times.base;
}

/* Of the parts from `first` to `last`, the one that changed most in the direction of `net`. */
static enum activity_part find_cause(const struct diff *diff, enum activity_part first,
                                     enum activity_part last, double net) {
    enum activity_part cause = first;
    for (enum activity_part part = first; part <= last; part++)
        if (change_of(part_times(diff, part)) * net > change_of(part_times(diff, cause)) * net)
            cause = part;
    return cause;
}

static void append_overlap(struct buffer *line, const struct diff *diff) {
    struct times all = times_of(diff, activity_of(diff, SIDE_BASE)->communication,
                                activity_of(diff, SIDE_NEW)->communication);
    struct times exposed = part_times(diff, ACTIVITY_EXPOSED_COMMUNICATION);
    double base = 1 - exposed.base / all.base, new = 1 - exposed.new / all.new;
    if (fabs(new - base) >= LEAST_OVERLAP_CHANGE)
        buffer_printf(line, "; its overlap with compute went from %s to %s",
                      number_rough_percent(base).text, number_rough_percent(new).text);
}

/* Where both runs only compute, the parts would just repeat the headline. */
static bool has_several_parts(const struct diff *diff) {
    bool several = false;
    for (enum side side = 0; has_activity(diff) && side < (int)SIDES; side++)
        several |=
            activity_of(diff, side)->parts[TASK_COMPUTE] < activity_span(activity_of(diff, side));
    return several;
}

void diff_append_activity_cause(struct buffer *line, const struct diff *diff) {
    double net = has_several_parts(diff) ? change_of(span_times(diff)) : 0;
    if (net == 0)
        return;
    enum activity_part cause = find_cause(diff, ACTIVITY_COMPUTE, ACTIVITY_IDLE, net);
    buffer_printf(line, "Main cause: %s, %s of a net %s", ACTIVITY_WORDS[cause].name,
                  number_seconds_delta(change_of(part_times(diff, cause))).text,
                  number_seconds_delta(net).text);
    if (cause == ACTIVITY_EXPOSED_COMMUNICATION)
        append_overlap(line, diff);
    if (cause == ACTIVITY_IDLE && !isnan(change_of(part_times(diff, ACTIVITY_HOST_WAIT))))
        buffer_printf(
            line, "; mostly %s",
            ACTIVITY_WORDS[find_cause(diff, ACTIVITY_HOST_WAIT, ACTIVITY_GAPS, net)].name);
}

static void put_times(struct table *table, unsigned level, const char *name, struct times times) {
    table_indented(table, level, "%s", name);
    table_seconds(table, times.base);
    table_seconds(table, times.new);
    table_number(table, number_seconds_delta(change_of(times)).text, change_of(times));
    table_growth(table, diff_of_base(change_of(times), times.base));
}

void diff_print_activity(struct page *page, const struct diff *diff) {
    static const char *const TITLES[] = {"Base", "New", "Change", "Of base"};
    if (!has_several_parts(diff))
        return;
    struct table table = {.heading = "How the device spent its time"};
    table_column(&table, "Device time", TABLE_NAME);
    for (size_t i = 0; i < COUNT_OF(TITLES); i++)
        table_column(&table, TITLES[i], TABLE_NUMBER);
    bool changed = false;
    for (enum activity_part part = 0; part < (int)ACTIVITY_PARTS; part++) {
        struct times times = part_times(diff, part);
        if (!(times.base + times.new > 0))
            continue;
        put_times(&table, part > ACTIVITY_IDLE, ACTIVITY_WORDS[part].name, times);
        changed |= change_of(times) != 0;
    }
    put_times(&table, 0, "(first start to last end)", span_times(diff));
    table_print_if(&table, page, changed);
}

void diff_activity_json(struct json_writer *json, const struct diff *diff) {
    if (!has_activity(diff)) {
        json_put_null(json, "activity");
        return;
    }
    json_open_object(json, "activity");
    for (enum activity_part part = 0; part < (int)ACTIVITY_PARTS; part++) {
        struct times times = part_times(diff, part);
        json_open_object(json, ACTIVITY_WORDS[part].key);
        json_put_number(json, "base", times.base);
        json_put_number(json, "new", times.new);
        json_put_number(json, "delta", change_of(times));
        json_close_object(json);
    }
    json_close_object(json);
}

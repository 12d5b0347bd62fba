/* A diff's tables. */

#include "analyze/diff/counters.h"
#include "report/diff/activity.h"
#include "report/diff/diff.h"
#include "report/diff/record.h"

enum { MOST_CATEGORIES = 16, MOST_UNITS = 32 };

static void start_table(struct table *table, const char *heading, const char *title) {
    table->heading = heading;
    table_column(table, title, TABLE_NAME);
    fields_columns(table, FIGURE_FIELDS, 0, &(struct figure){0});
}

static void put_counts(struct table *table, const char *name, int64_t base, int64_t new) {
    struct figure figure = figure_of_counts(NULL, name, base, new);
    table_text(table, "%s", name);
    fields_cells(table, FIGURE_FIELDS, 0, &figure);
}

static void put_known_counts(struct table *table, const char *name, int64_t base, int64_t new) {
    if (base != UNKNOWN_COUNT || new != UNKNOWN_COUNT)
        put_counts(table, name, base, new);
}

/* An amount is shown if it changed. MACs and external bytes are shown even if they did not. */
static bool is_shown_amount(const struct change *change) {
    static const char ALWAYS[] = AMOUNT_MACS "|" AMOUNT_EXT_LOAD_BYTES "|" AMOUNT_EXT_STORE_BYTES;
    return change->measure->kind == EVENT_AMOUNT && change->delta != UNKNOWN_COUNT &&
           (change->delta != 0 || text_match(text_of(change->measure->name), ALWAYS));
}

static void put_totals(struct page *page, const struct diff *diff) {
    struct row_pair scope = diff_scope(diff);
    const struct row *base = scope.rows[SIDE_BASE], *new = scope.rows[SIDE_NEW];
    struct table table = {0};
    start_table(&table, "Totals", diff->filtered ? "These regions" : "Whole run");
    put_known_counts(&table, "cycles", base->cycles, new->cycles);
    if (!isnan(base->seconds) || !isnan(new->seconds)) {
        double change = new->seconds - base->seconds;
        table_text(&table, "time");
        table_seconds(&table, base->seconds);
        table_seconds(&table, new->seconds);
        table_number(&table, number_seconds_delta(change).text, change);
        table_growth(&table, diff_of_base(change, base->seconds));
    }
    put_known_counts(&table, "core cycles", base->core_cycles, new->core_cycles);
    bool changed = base->cycles != new->cycles || base->core_cycles != new->core_cycles ||
                   islessgreater(base->seconds, new->seconds);
    size_t amounts = 0;
    for (size_t i = 0; i < diff->changes.count; i++) {
        const struct change *change = &diff->changes.items[i];
        if (!is_shown_amount(change) || amounts++ >= MOST_CATEGORIES)
            continue;
        put_known_counts(&table, change->measure->name, change->values[SIDE_BASE],
                         change->values[SIDE_NEW]);
        changed |= change->delta != 0;
    }
    table_print_if(&table, page, changed);
}

static void add_share_columns(struct table *table, const char *base, const char *new) {
    table_column(table, base, TABLE_NUMBER);
    table_column(table, new, TABLE_NUMBER);
    table_column(table, "Points", TABLE_NUMBER);
}

/* The three cells that give two shares and their difference. */
static void put_shares(struct table *table, double base, double new) {
    table_percent(table, base);
    table_percent(table, new);
    double points = round(10 * (100 * (new - base))) / 10; /* so that 0.0 has no sign */
    table_number(table, number_signed(points, number_fixed(fabs(points), 1)).text, points);
}

/* The rows that a table leaves out are summed in one, so that every column adds up. */
struct rest {
    int64_t values[SIDES];
    size_t count, changed;
};

static void leave_out(struct rest *rest, int64_t base, int64_t new) {
    rest->values[SIDE_BASE] += base;
    rest->values[SIDE_NEW] += new;
    rest->count += base != 0 || new != 0;
    rest->changed += base != new;
}

static void put_rest(struct table *table, const struct rest *rest) {
    if (rest->count == 0)
        return;
    char name[64];
    snprintf(name, sizeof name, "(%.40s %s)", number_grouped((int64_t)rest->count).text,
             rest->changed ? "more" : "unchanged");
    put_counts(table, name, rest->values[SIDE_BASE], rest->values[SIDE_NEW]);
    table_end_row(table);
}

static void put_bucket(struct table *table, const char *name, const struct breakdown *sides,
                       int64_t base, int64_t new) {
    put_counts(table, name, base, new);
    put_shares(table, metrics_ratio(base, sides[SIDE_BASE].core_cycles),
               metrics_ratio(new, sides[SIDE_NEW].core_cycles));
}

static void put_buckets(struct page *page, const struct breakdown *sides,
                        const struct breakdown *delta) {
    const struct breakdown *base = &sides[SIDE_BASE], *new = &sides[SIDE_NEW];
    struct table table = {0};
    start_table(&table, "Core cycles by bucket", "Bucket");
    add_share_columns(&table, "Base share", "New share");
    enum bucket order[BUCKETS];
    diff_rank_buckets(delta, order);
    struct rest rest = {0};
    for (const enum bucket *bucket = order; bucket < order + BUCKETS; bucket++) {
        if (delta->buckets[*bucket] == 0)
            leave_out(&rest, base->buckets[*bucket], new->buckets[*bucket]);
        else
            put_bucket(&table, BUCKET_NAMES[*bucket], sides, base->buckets[*bucket],
                       new->buckets[*bucket]);
    }
    if (base->unattributed != 0 || new->unattributed != 0)
        put_bucket(&table, "unattributed", sides, base->unattributed, new->unattributed);
    bool changed = table.cells.count > 0;
    put_rest(&table, &rest);
    put_known_counts(&table, "(core cycles)", base->core_cycles, new->core_cycles);
    table_end_row(&table);
    table_print_if(&table, page, changed);
}

static void put_categories(struct page *page, const struct diff *diff, enum event_kind kind,
                           int64_t base, int64_t new) {
    struct table table = {0};
    start_table(&table, kind == EVENT_EXEC ? "Core cycles of execution" : "Core cycles of stalls",
                kind == EVENT_EXEC ? "Exec" : "Stall");
    table_column(&table, "Bucket", TABLE_TEXT);
    struct rest rest = {0};
    size_t shown = 0;
    for (size_t i = 0; i < diff->changes.count; i++) {
        const struct change *change = &diff->changes.items[i];
        if (change->measure->kind != kind)
            continue;
        if (change->delta == 0 || shown == MOST_CATEGORIES) {
            leave_out(&rest, change->values[SIDE_BASE], change->values[SIDE_NEW]);
            continue;
        }
        put_known_counts(&table, change->measure->name, change->values[SIDE_BASE],
                         change->values[SIDE_NEW]);
        table_text(&table, "%s", BUCKET_NAMES[change->measure->meaning.bucket]);
        shown++;
    }
    put_rest(&table, &rest);
    put_known_counts(&table, "(all)", base, new);
    table_end_row(&table);
    table_print_if(&table, page, shown > 0);
}

static void put_units(struct page *page, const struct diff *diff) {
    struct table table = {0};
    start_table(&table, "Busy cycles by unit", "Unit");
    add_share_columns(&table, "Base use", "New use");
    size_t changed = 0;
    for (struct unit_change unit = {0}; diff_next_unit(diff, diff_scope(diff), &unit);) {
        int64_t delta = diff_counts(unit.busy[SIDE_BASE], unit.busy[SIDE_NEW]);
        if (!(delta == UNKNOWN_COUNT ? islessgreater(unit.use[SIDE_BASE], unit.use[SIDE_NEW])
                                     : delta != 0) ||
            changed++ >= MOST_UNITS)
            continue;
        put_counts(&table, unit.name, unit.busy[SIDE_BASE], unit.busy[SIDE_NEW]);
        put_shares(&table, unit.use[SIDE_BASE], unit.use[SIDE_NEW]);
    }
    table_print_if(&table, page, changed > 0);
    if (changed > MOST_UNITS)
        page_line(page, "… and %zu more; --json lists them all.", changed - MOST_UNITS);
}

/* A counter chosen by --counters is printed in full; a highlight is rounded. */
static struct number_text counter_text(const struct counter_change *counter, double value) {
    if (!counter->highlight || (counter->highlight->to_percent == 0 && value == trunc(value)))
        return number_figure(value);
    return counter->highlight->to_percent == 0
               ? number_fixed(value, 3)
               : number_percent(value * counter->highlight->to_percent / 100);
}

static bool is_shown_counter(const struct counter_change *counter) {
    double base = counter->values[SIDE_BASE], new = counter->values[SIDE_NEW];
    if (!counter->highlight)
        return fabs(base) > 0 || fabs(new) > 0;
    double to_percent = counter->highlight->to_percent;
    return fabs(new - base) >= (to_percent == 0 ? 0.0005 : 0.05 / to_percent);
}

static void put_counter(struct table *table, const struct counter_change *counter) {
    double base = counter->values[SIDE_BASE], new = counter->values[SIDE_NEW], change = new - base;
    double to_percent = counter->highlight ? counter->highlight->to_percent : 0;
    struct number_text size = counter_text(counter, fabs(change));
    if (to_percent != 0)
        snprintf(size.text, sizeof size.text, "%.1f points", fabs(change) * to_percent);
    if (counter->highlight)
        table_text(table, "%s: %s", counter->highlight->group, counter->highlight->label);
    else
        table_text(table, "%s", counter->name);
    table_number(table, counter_text(counter, base).text, base);
    table_number(table, counter_text(counter, new).text, new);
    table_number(table, number_signed(change, size).text, change);
    table_growth(table, diff_of_base(change, base));
}

static void put_counters(struct page *page, const struct diff *diff) {
    struct table table = {0};
    start_table(&table, "Counters", "Counter");
    size_t same = 0;
    for (struct counter_change counter = {0};
         diff_next_counter(diff, diff_scope(diff), &counter);) {
        if (is_shown_counter(&counter))
            put_counter(&table, &counter);
        else
            same++;
    }
    bool any = table.cells.count > 0;
    table_print_if(&table, page, any);
    if (diff->counter_glob && same > 0)
        page_paragraph(page, "%s counters are 0 in both runs; --json and --csv list them.",
                       number_grouped((int64_t)same).text);
    else if (diff->counter_glob && !any)
        page_paragraph(page, "Neither run has such counters.");
}

void diff_print_tables(struct page *page, const struct diff *diff, size_t most) {
    struct row_pair scope = diff_scope(diff);
    struct breakdown delta = diff_breakdown(diff, scope), sides[SIDES];
    for (size_t side = 0; side < SIDES; side++)
        sides[side] = metrics_breakdown(diff->profiles[side], scope.rows[side]);
    diff_print_activity(page, diff);
    diff_print_regions(page, diff, most);
    if (delta.known && diff_cause(diff, scope).delta != 0) {
        put_buckets(page, sides, &delta);
        put_categories(page, diff, EVENT_STALL, sides[SIDE_BASE].stall, sides[SIDE_NEW].stall);
        put_categories(page, diff, EVENT_EXEC, sides[SIDE_BASE].exec, sides[SIDE_NEW].exec);
    }
    put_totals(page, diff);
    put_units(page, diff);
    put_counters(page, diff);
}

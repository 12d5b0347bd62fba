#include "report/diff/labels.h"

#include "base/text/short_name.h"

enum { MOST_SETTINGS = 12 };

struct number_text diff_cost_text(const struct diff *diff, const struct row *row) {
    return diff->basis == BASIS_CYCLES && row->cycles != UNKNOWN_COUNT
               ? number_grouped(row->cycles)
               : number_seconds(diff_cost(diff, row));
}

void diff_name_cause(struct buffer *out, struct cause cause) {
    if (cause.measure)
        buffer_printf(out, "%s %s", cause.measure->name, EVENT_KIND_NAMES[cause.measure->kind]);
    else
        buffer_append_text(out, "unattributed");
}

/* Shortens a name that only gives a position to "#3". */
static void append_position(struct buffer *out, const char *name) {
    const char *digits = name + strcspn(name, "0123456789");
    buffer_printf(out, "#%.*s", (int)strspn(digits, "0123456789"), digits);
}

/* A pair of names is long, so a name that only gives a position is shortened. */
void diff_name_row(struct buffer *out, const struct diff *diff, uint32_t row) {
    const struct diff_row *found = &diff->rows.items[row];
    const struct profile *base = diff->profiles[SIDE_BASE], *new = diff->profiles[SIDE_NEW];
    if ((diff->match == MATCH_NAME && found->pairing == PAIRED_AS_ASKED) ||
        diff_status(found) != DIFF_MATCHED) {
        diff_short_path(diff, row, out);
        return;
    }
    const char *old_name = base->regions.items[found->regions[SIDE_BASE]].name;
    const char *new_name = new->regions.items[found->regions[SIDE_NEW]].name;
    if (base->positional_names && !new->positional_names)
        append_position(out, old_name);
    else
        diff_short_path(diff, row, out);
    if (strcmp(old_name, new_name) == 0)
        return;
    buffer_append_text(out, " → ");
    if (new->positional_names)
        append_position(out, new_name);
    else
        short_name_append(out, new_name);
}

static void append_changes(struct buffer *line, const char *title,
                           const struct setting_changes *changes) {
    for (size_t i = 0; i < MIN(changes->count, MOST_SETTINGS); i++) {
        const struct setting_change *setting = &changes->items[i];
        const char *base = setting->values[SIDE_BASE], *new = setting->values[SIDE_NEW];
        buffer_printf(line, "%s %s %s → %s", i == 0 ? title : ",", setting->key,
                      base ? base : NUMBER_UNKNOWN, new ? new : NUMBER_UNKNOWN);
    }
    if (changes->count > MOST_SETTINGS)
        buffer_printf(line, ", and %zu more that --json lists", changes->count - MOST_SETTINGS);
}

void diff_name_settings(struct buffer *line, const struct diff *diff) {
    append_changes(line, "Options:", &diff->options);
    append_changes(line, diff->options.count ? "; settings:" : "Settings:", &diff->settings);
}

/* Says how the work of a row is spread over the cores in each run. */
static void append_balance(struct buffer *text, const struct diff *diff, uint32_t index) {
    size_t cores[SIDES] = {0};
    for (size_t side = 0; side < SIDES; side++) {
        uint32_t region = diff->rows.items[index].regions[side];
        cores[side] = region == NO_INDEX
                          ? 0
                          : profile_part_count(diff->profiles[side],
                                               &diff->profiles[side]->regions.items[region]);
    }
    struct row_pair pair = diff_pair(diff, index);
    if (cores[SIDE_BASE] != cores[SIDE_NEW])
        buffer_printf(text, "cores %zu → %zu", cores[SIDE_BASE], cores[SIDE_NEW]);
    else
        buffer_printf(text, "imbalance %s → %s",
                      number_fixed(pair.rows[SIDE_BASE]->imbalance, 2).text,
                      number_fixed(pair.rows[SIDE_NEW]->imbalance, 2).text);
}

void diff_explain_row(struct buffer *text, const struct diff *diff, uint32_t index) {
    const struct diff_row *row = &diff->rows.items[index];
    struct row_pair pair = diff_pair(diff, index);
    const struct row *base = pair.rows[SIDE_BASE], *new = pair.rows[SIDE_NEW];
    if (!row->has_children && diff_is_rebalanced(diff, pair)) {
        append_balance(text, diff, index);
        return;
    }
    bool paired = index != WHOLE_RUN && diff_status(row) == DIFF_MATCHED;
    double before = diff_calls(diff, SIDE_BASE, base), after = diff_calls(diff, SIDE_NEW, new);
    if (paired && before != after)
        buffer_printf(text, "calls %s → %s",
                      number_fixed(before, before == floor(before) ? 0 : 2).text,
                      number_fixed(after, after == floor(after) ? 0 : 2).text);
    if (row->cause.delta == 0) {
        if (row->pairing != PAIRED_AS_ASKED)
            buffer_printf_item(text, "another kernel");
        return;
    }
    buffer_append_text(text, text->size ? ", " : "");
    double delta = (double)row->cause.delta;
    diff_name_cause(text, row->cause);
    buffer_printf(text, " %s", number_signed(delta, number_scaled(fabs(delta))).text);
}

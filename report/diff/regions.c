#include "report/diff/regions.h"

#include "report/diff/labels.h"
#include "report/output/table.h"

enum { MOST_LISTED = 10 };

struct listing {
    struct table table;
    const struct diff *diff;
    struct buffer text;
    bool shows_cost, shows_core_cycles; /* which columns of own changes there are */
    bool any_parent;
};

static void put_text(struct listing *listing) {
    table_text(&listing->table, "%s", buffer_text(&listing->text));
    listing->text.size = 0;
}

static void put_costs(struct listing *listing, struct row_pair pair, enum diff_status status) {
    for (enum side side = 0; side < (int)SIDES; side++) {
        bool absent = status == (side == SIDE_BASE ? DIFF_ADDED : DIFF_REMOVED);
        table_number(&listing->table,
                     absent ? NUMBER_UNKNOWN : diff_cost_text(listing->diff, pair.rows[side]).text,
                     diff_cost(listing->diff, pair.rows[side]));
    }
    double growth = diff_growth(listing->diff, pair);
    table_number(&listing->table,
                 status == DIFF_MATCHED ? number_growth(growth).text : DIFF_STATUS_NAMES[status],
                 growth);
}

static void skip_costs(struct listing *listing) {
    for (size_t i = 0; i < SIDES + 1; i++)
        table_number(&listing->table, "", NAN);
}

static void put_own(struct listing *listing, int64_t core_cycles, double cost) {
    bool in_cycles = listing->diff->basis == BASIS_CYCLES;
    if (listing->shows_cost)
        table_number(&listing->table,
                     in_cycles ? number_signed(cost, number_fixed(fabs(cost), 0)).text
                               : number_seconds_delta(cost).text,
                     cost);
    if (listing->shows_core_cycles)
        table_delta(&listing->table, core_cycles);
}

static void append_balance(struct buffer *text, const struct diff *diff, uint32_t index) {
    struct row_pair pair = diff_pair(diff, index);
    size_t base = diff_cores(diff, index, SIDE_BASE), new = diff_cores(diff, index, SIDE_NEW);
    if (base != new)
        buffer_printf(text, "cores %zu → %zu", base, new);
    else
        buffer_printf(text, "imbalance %s → %s",
                      number_fixed(pair.rows[SIDE_BASE]->imbalance, 2).text,
                      number_fixed(pair.rows[SIDE_NEW]->imbalance, 2).text);
}

static void append_cause(struct buffer *text, const struct diff *diff, uint32_t index) {
    const struct diff_row *row = &diff->rows.items[index];
    struct row_pair pair = diff_pair(diff, index);
    const struct row *base = pair.rows[SIDE_BASE], *new = pair.rows[SIDE_NEW];
    if (!row->has_children && diff_is_rebalanced(diff, pair)) {
        append_balance(text, diff, index);
        return;
    }
    bool paired = index != WHOLE_RUN && diff_status(row) == DIFF_MATCHED;
    if (paired && base->calls != new->calls)
        buffer_printf(text, "calls %s → %s%s", number_grouped(base->calls).text,
                      number_grouped(new->calls).text, row->cause.delta != 0 ? ", " : "");
    if (row->cause.delta == 0)
        return;
    double delta = (double)row->cause.delta;
    diff_name_cause(text, row->cause);
    buffer_printf(text, " %s", number_signed(delta, number_scaled(fabs(delta))).text);
}

static void put_row(struct listing *listing, uint32_t index) {
    const struct diff *diff = listing->diff;
    const struct diff_row *row = &diff->rows.items[index];
    if (index == WHOLE_RUN) {
        table_text(&listing->table,
                   diff->match == MATCH_ORDER ? "(outside these)" : "(outside any region)");
        skip_costs(listing);
    } else {
        diff_name_row(&listing->text, diff, index);
        buffer_append_text(&listing->text, row->has_children ? " *" : "");
        listing->any_parent |= row->has_children;
        put_text(listing);
        put_costs(listing, diff_pair(diff, index), diff_status(row));
    }
    put_own(listing, row->own_core_cycles, row->own_cost);
    append_cause(&listing->text, diff, index);
    put_text(listing);
}

static void put_sums(struct listing *listing, size_t shown) {
    const struct diff *diff = listing->diff;
    if (shown < diff->ranked.count) {
        struct own_change rest = diff_sum_ranked(diff, shown);
        table_text(&listing->table, "(%s more)",
                   number_grouped((int64_t)(diff->ranked.count - shown)).text);
        skip_costs(listing);
        put_own(listing, rest.core_cycles, rest.cost);
        table_end_row(&listing->table);
    }
    table_text(&listing->table, diff->filtered ? "(these regions)" : "(whole run)");
    struct row_pair scope = diff_scope(diff);
    const struct row *base = scope.rows[SIDE_BASE], *new = scope.rows[SIDE_NEW];
    put_costs(listing, scope, DIFF_MATCHED);
    put_own(listing, diff_counts(base->core_cycles, new->core_cycles),
            diff_cost(diff, new) - diff_cost(diff, base));
    table_end_row(&listing->table);
}

/* Lists the added or removed regions, without those inside a listed one. */
static void list_unpaired(struct page *page, struct listing *listing, enum diff_status status) {
    const struct diff *diff = listing->diff;
    size_t count = 0;
    for (uint32_t i = 0; i < diff->rows.count; i++) {
        const struct diff_row *row = &diff->rows.items[i], *parent = &diff->rows.items[row->parent];
        if (!row->picked || diff_status(row) != status ||
            (parent->picked && diff_status(parent) == status) || count++ >= MOST_LISTED)
            continue;
        buffer_append_text(&listing->text, count > 1 ? ", " : "");
        diff_path(diff, i, &listing->text);
    }
    if (count > MOST_LISTED)
        buffer_printf(&listing->text, " and %s more",
                      number_grouped((int64_t)count - MOST_LISTED).text);
    if (count > 0)
        page_line(page, "%s: %s", status == DIFF_ADDED ? "Added" : "Removed",
                  buffer_text(&listing->text));
    listing->text.size = 0;
}

void diff_print_regions(struct page *page, const struct diff *diff, size_t most) {
    if (diff->rows.count == 1)
        return;
    if (diff->ranked.count == 0) {
        page_paragraph(page, "No region changed.");
        return;
    }
    bool in_cycles = diff->basis == BASIS_CYCLES;
    struct listing listing = {.diff = diff,
                              .shows_cost = !diff->by_core_cycles,
                              .shows_core_cycles = diff->by_core_cycles ||
                                                   diff_breakdown(diff, diff_scope(diff)).known};
    table_column(&listing.table, "Region", TABLE_NAME);
    table_column(&listing.table, in_cycles ? "Base cycles" : "Base time", TABLE_NUMBER);
    table_column(&listing.table, in_cycles ? "New cycles" : "New time", TABLE_NUMBER);
    table_column(&listing.table, "Of base", TABLE_NUMBER);
    if (listing.shows_cost)
        table_column(&listing.table, "Change", TABLE_NUMBER);
    if (listing.shows_core_cycles)
        table_column(&listing.table, "Δ core cycles", TABLE_NUMBER);
    table_column(&listing.table, "Main cause", TABLE_NAME);
    size_t shown = MIN(most, diff->ranked.count);
    for (size_t i = 0; i < shown; i++)
        put_row(&listing, diff->ranked.items[i]);
    put_sums(&listing, shown);
    table_print(&listing.table, page);
    if (shown < diff->ranked.count)
        page_line(page, "… --top N or --region GLOB shows the smaller changes.");
    if (listing.shows_core_cycles && listing.shows_cost)
        page_line(page, "Each cause explains the change in core cycles, not that in %s.",
                  in_cycles ? "cycles" : "time");
    if (listing.any_parent)
        page_line(page, "* The columns after \"Of base\" leave out the regions inside this one.");
    list_unpaired(page, &listing, DIFF_ADDED);
    list_unpaired(page, &listing, DIFF_REMOVED);
    stream_release_text(page->stream, &listing.text);
}

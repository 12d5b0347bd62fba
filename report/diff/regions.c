/* A diff's table of regions. */
#include "report/diff/diff.h"

#include "report/diff/labels.h"
#include "report/diff/record.h"

enum { MOST_LISTED = 10 };

static void put_row(struct table *table, unsigned views, struct diff_record record,
                    struct buffer *label) {
    record.label = buffer_text(label);
    fields_cells(table, DIFF_ROW_FIELDS, views, &record);
    fields_cells(table, DIFF_OWN_FIELDS, views, &record);
    label->size = 0;
}

static struct diff_record region_record(const struct diff *diff, uint32_t index,
                                        struct buffer *label) {
    const struct diff_row *row = &diff->rows.items[index];
    struct diff_record record = {diff, index, .status = diff_status(row),
                                 .own = {row->own_core_cycles, row->own_cost}};
    if (index == WHOLE_RUN) {
        buffer_append_text(label, diff->match == MATCH_ORDER
                                      ? "(outside these)"
                                      : profile_rest_name(diff->profiles[SIDE_NEW]));
        return record;
    }
    diff_name_row(label, diff, index);
    buffer_append_text(label, row->has_children ? " *" : "");
    record.pair = diff_pair(diff, index);
    return record;
}

static void put_sums(struct table *table, unsigned views, const struct diff *diff, size_t shown,
                     struct buffer *label) {
    struct diff_record sum = {diff, NO_INDEX, .own = diff_sum_ranked(diff, shown)};
    if (shown < diff->ranked.count) {
        buffer_printf(label, "(%s more)",
                      number_grouped((int64_t)(diff->ranked.count - shown)).text);
        put_row(table, views, sum, label);
    }
    sum.pair = diff_scope(diff);
    const struct row *base = sum.pair.rows[SIDE_BASE], *new = sum.pair.rows[SIDE_NEW];
    sum.own = (struct own_change){diff_counts(base->core_cycles, new->core_cycles),
                                  diff_cost(diff, new) - diff_cost(diff, base)};
    buffer_append_text(label, diff->filtered ? "(these regions)" : "(whole run)");
    put_row(table, views, sum, label);
}

/* Lists the added or removed regions, without those inside a listed one. */
static void list_unpaired(struct page *page, const struct diff *diff, enum diff_status status,
                          struct buffer *text) {
    size_t count = 0;
    for (uint32_t i = 0; i < diff->rows.count; i++) {
        const struct diff_row *row = &diff->rows.items[i], *parent = &diff->rows.items[row->parent];
        if (!row->picked || diff_status(row) != status ||
            (parent->picked && diff_status(parent) == status) || count++ >= MOST_LISTED)
            continue;
        buffer_append_text(text, count > 1 ? ", " : "");
        diff_short_path(diff, i, text);
    }
    if (count > MOST_LISTED)
        buffer_printf(text, " and %s more", number_grouped((int64_t)count - MOST_LISTED).text);
    if (count > 0)
        page_line(page, "%s: %s", status == DIFF_ADDED ? "Added" : "Removed", buffer_text(text));
    text->size = 0;
}

static void list_renamed(struct page *page, const struct diff *diff, struct buffer *text) {
    static const char *const REASONS[] = {[PAIRED_BY_BARE_NAME] = "bare name",
                                          [PAIRED_BY_OPERATOR] = "operator",
                                          [PAIRED_BY_POSITION] = "position"};
    size_t count = 0;
    for (size_t i = 0; i < diff->ranked.count; i++) {
        uint32_t row = diff->ranked.items[i];
        if (diff->rows.items[row].pairing == PAIRED_AS_ASKED || count++ >= MOST_LISTED)
            continue;
        diff_name_row(text, diff, row);
        page_line(page, "Paired by %s: %s", REASONS[diff->rows.items[row].pairing],
                  buffer_text(text));
        text->size = 0;
    }
    if (count > MOST_LISTED)
        page_line(page, "… and %s more pairs, which --json lists.",
                  number_unsigned(count - MOST_LISTED).text);
}

void diff_print_regions(struct page *page, const struct diff *diff, size_t most) {
    if (diff->rows.count == 1)
        return;
    if (diff->ranked.count == 0) {
        page_paragraph(page, "No region changed.");
        return;
    }
    bool in_cycles = diff->basis == BASIS_CYCLES;
    bool has_core_cycles = diff->by_core_cycles || diff_breakdown(diff, diff_scope(diff)).known;
    /* On a narrow page, a second column of changes gives way to the cause. */
    bool has_room = diff->by_core_cycles || page->format != PAGE_TEXT || page->width >= PAGE_WIDTH;
    unsigned views = (in_cycles ? VIEW_CYCLES : VIEW_TIME) |
                     (diff->by_core_cycles ? 0 : VIEW_OWN_COST) |
                     (has_core_cycles && has_room ? VIEW_OWN_CORE_CYCLES : 0);
    struct table table = {.heading = "Regions that changed most"};
    fields_columns(&table, DIFF_ROW_FIELDS, views, &(struct diff_record){0});
    fields_columns(&table, DIFF_OWN_FIELDS, views, &(struct diff_record){0});
    struct buffer text = {0};
    size_t shown = MIN(most, diff->ranked.count);
    bool any_parent = false;
    for (const uint32_t *row = diff->ranked.items; row < diff->ranked.items + shown; row++) {
        put_row(&table, views, region_record(diff, *row, &text), &text);
        any_parent |= *row != WHOLE_RUN && diff->rows.items[*row].has_children;
    }
    put_sums(&table, views, diff, shown, &text);
    table_print(&table, page);
    if (shown < diff->ranked.count)
        page_line(page, "… --top N or --region GLOB shows the smaller changes.");
    if (has_core_cycles && !diff->by_core_cycles)
        page_line(page, "Each cause explains the change in core cycles, not that in %s.",
                  in_cycles ? "cycles" : "time");
    if (any_parent)
        page_line(page, "* The columns after \"Of base\" leave out the regions inside this one.");
    list_renamed(page, diff, &text);
    list_unpaired(page, diff, DIFF_ADDED, &text);
    list_unpaired(page, diff, DIFF_REMOVED, &text);
    stream_release_text(page->stream, &text);
}

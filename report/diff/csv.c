/* A diff as one long table: a line for each region and figure. */
#include "analyze/diff/counters.h"
#include "report/diff/diff.h"
#include "report/diff/record.h"

static void put_line(struct sheet *sheet, const struct diff_record *record, struct figure figure) {
    sheet_line(sheet, (const void *[]){record, record, &figure});
}

static void put_breakdown(struct sheet *sheet, const struct diff_record *record) {
    struct breakdown base =
        metrics_breakdown(record->diff->profiles[SIDE_BASE], record->pair.rows[SIDE_BASE]);
    struct breakdown new =
        metrics_breakdown(record->diff->profiles[SIDE_NEW], record->pair.rows[SIDE_NEW]);
    if (!base.known || !new.known)
        return;
    put_line(sheet, record,
             figure_of_counts("unattributed", NULL, base.unattributed, new.unattributed));
    for (size_t i = 0; i < BUCKETS; i++)
        if (base.buckets[i] != 0 || new.buckets[i] != 0)
            put_line(sheet, record,
                     figure_of_counts("bucket", BUCKET_NAMES[i], base.buckets[i], new.buckets[i]));
}

static void put_options_and_notes(struct sheet *sheet, const struct diff_record *record) {
    const struct diff *diff = record->diff;
    for (size_t i = 0; i < diff->options.count; i++) {
        const struct setting_change *option = &diff->options.items[i];
        put_line(sheet, record,
                 (struct figure){"option", option->key,
                                 .base = TEXT_VALUE(option->values[SIDE_BASE]),
                                 .new = TEXT_VALUE(option->values[SIDE_NEW])});
    }
    const struct notes *base = &diff->profiles[SIDE_BASE]->notes,
                       *new = &diff->profiles[SIDE_NEW]->notes;
    for (size_t i = 0; i < base->count; i++)
        put_line(sheet, record, (struct figure){"note", .base = TEXT_VALUE(base->items[i])});
    for (size_t i = 0; i < new->count; i++)
        put_line(sheet, record, (struct figure){"note", .new = TEXT_VALUE(new->items[i])});
}

static void put_row(struct sheet *sheet, const struct diff_record *record) {
    const struct diff *diff = record->diff;
    struct row_pair pair = record->pair;
    const struct row *base = pair.rows[SIDE_BASE], *new = pair.rows[SIDE_NEW];
    put_line(sheet, record, figure_of_counts("cycles", NULL, base->cycles, new->cycles));
    put_line(sheet, record, figure_of_numbers("seconds", NULL, base->seconds, new->seconds));
    put_line(sheet, record,
             figure_of_counts("core_cycles", NULL, base->core_cycles, new->core_cycles));
    put_line(sheet, record,
             (struct figure){"own_core_cycles", .delta = COUNT_VALUE(record->own.core_cycles)});
    if (record->index == WHOLE_RUN)
        put_options_and_notes(sheet, record);
    put_breakdown(sheet, record);
    struct change change;
    for (size_t position = 0; diff_next_change(diff, pair, &position, &change);)
        put_line(sheet, record,
                 figure_of_counts(EVENT_KIND_NAMES[change.measure->kind], change.measure->name,
                                  change.values[SIDE_BASE], change.values[SIDE_NEW]));
    for (struct unit_change unit = {0}; diff_next_unit(diff, pair, &unit);)
        put_line(sheet, record,
                 figure_of_numbers("use", unit.name, unit.use[SIDE_BASE], unit.use[SIDE_NEW]));
    for (struct counter_change counter = {0};
         diff->counter_glob && diff_next_counter(diff, pair, &counter);)
        put_line(sheet, record,
                 figure_of_numbers("counter", counter.name, counter.values[SIDE_BASE],
                                   counter.values[SIDE_NEW]));
}

void diff_csv(struct stream *stream, const struct diff *diff) {
    static const struct field *const TABLES[] = {DIFF_ROW_FIELDS, DIFF_OWN_FIELDS, FIGURE_FIELDS,
                                                 NULL};
    static const char *const FIRST[] = {"row",  "path", "new_path", "status", "kind",
                                        "name", "base", "new",      "delta",  NULL};
    struct sheet sheet;
    struct diff_record record = {0};
    struct buffer paths[SIDES] = {{0}};
    sheet_start(&sheet, stream, TABLES, FIRST,
                (const void *[]){&record, &record, &(struct figure){0}});
    for (uint32_t i = 0; i < diff->rows.count && stream_drain(stream); i++) {
        if (i != WHOLE_RUN && !diff->rows.items[i].picked)
            continue;
        record = diff_record_of(diff, i, paths);
        put_row(&sheet, &record);
    }
    for (size_t side = 0; side < SIDES; side++)
        stream_release_text(stream, &paths[side]);
}

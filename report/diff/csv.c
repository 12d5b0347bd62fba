/* A diff as one long table: a line for each region and figure. */
#include "analyze/diff/counters.h"
#include "report/diff/diff.h"
#include "report/output/csv_writer.h"

struct sheet {
    struct csv_writer csv;
    const struct diff *diff;
    const struct diff_row *row;
    struct buffer paths[SIDES];
};

static void start_line(struct sheet *sheet, const char *kind, const char *name) {
    enum diff_status status = diff_status(sheet->row);
    csv_put_text(&sheet->csv, sheet->row == sheet->diff->rows.items ? "total" : "region");
    csv_put_text(&sheet->csv,
                 buffer_text(&sheet->paths[status == DIFF_ADDED ? SIDE_NEW : SIDE_BASE]));
    csv_put_text(&sheet->csv, buffer_text(&sheet->paths[SIDE_NEW]));
    csv_put_text(&sheet->csv, DIFF_STATUS_NAMES[status]);
    csv_put_text(&sheet->csv, kind);
    csv_put_text(&sheet->csv, name);
}

static void put_counts(struct sheet *sheet, const char *kind, const char *name, int64_t base,
                       int64_t new, int64_t delta) {
    start_line(sheet, kind, name);
    csv_put_count(&sheet->csv, base);
    csv_put_count(&sheet->csv, new);
    csv_put_count(&sheet->csv, delta);
    csv_end_row(&sheet->csv);
}

static void put_numbers(struct sheet *sheet, const char *kind, const char *name, double base,
                        double new) {
    start_line(sheet, kind, name);
    csv_put_number(&sheet->csv, base);
    csv_put_number(&sheet->csv, new);
    csv_put_number(&sheet->csv, new - base);
    csv_end_row(&sheet->csv);
}

static void put_breakdown(struct sheet *sheet, struct row_pair pair) {
    const struct diff *diff = sheet->diff;
    struct breakdown delta = diff_breakdown(diff, pair);
    if (!delta.known)
        return;
    struct breakdown base = metrics_breakdown(diff->profiles[SIDE_BASE], pair.rows[SIDE_BASE]);
    struct breakdown new = metrics_breakdown(diff->profiles[SIDE_NEW], pair.rows[SIDE_NEW]);
    put_counts(sheet, "unattributed", NULL, base.unattributed, new.unattributed,
               delta.unattributed);
    for (size_t i = 0; i < BUCKETS; i++)
        if (base.buckets[i] != 0 || new.buckets[i] != 0)
            put_counts(sheet, "bucket", BUCKET_NAMES[i], base.buckets[i], new.buckets[i],
                       delta.buckets[i]);
}

static void put_texts(struct sheet *sheet, const char *kind, const char *name,
                      const char *const texts[SIDES]) {
    start_line(sheet, kind, name);
    csv_put_text(&sheet->csv, texts[SIDE_BASE]);
    csv_put_text(&sheet->csv, texts[SIDE_NEW]);
    csv_put_text(&sheet->csv, NULL);
    csv_end_row(&sheet->csv);
}

static void put_context(struct sheet *sheet) {
    const struct diff *diff = sheet->diff;
    for (size_t i = 0; i < diff->options.count; i++)
        put_texts(sheet, "option", diff->options.items[i].key, diff->options.items[i].values);
    for (size_t side = 0; side < SIDES; side++) {
        for (size_t i = 0; i < diff->profiles[side]->notes.count; i++) {
            const char *texts[SIDES] = {0};
            texts[side] = diff->profiles[side]->notes.items[i];
            put_texts(sheet, "note", NULL, texts);
        }
    }
}

static void put_row(struct sheet *sheet, uint32_t index) {
    const struct diff *diff = sheet->diff;
    sheet->row = &diff->rows.items[index];
    for (size_t side = 0; side < SIDES; side++) {
        sheet->paths[side].size = 0;
        if (sheet->row->regions[side] != NO_INDEX)
            profile_path(diff->profiles[side], sheet->row->regions[side], &sheet->paths[side]);
    }
    struct row_pair pair = diff_pair(diff, index);
    const struct row *base = pair.rows[SIDE_BASE], *new = pair.rows[SIDE_NEW];
    put_counts(sheet, "cycles", NULL, base->cycles, new->cycles,
               diff_counts(base->cycles, new->cycles));
    put_numbers(sheet, "seconds", NULL, base->seconds, new->seconds);
    put_counts(sheet, "core_cycles", NULL, base->core_cycles, new->core_cycles,
               diff_counts(base->core_cycles, new->core_cycles));
    put_counts(sheet, "own_core_cycles", NULL, UNKNOWN_COUNT, UNKNOWN_COUNT,
               sheet->row->own_core_cycles);
    if (index == WHOLE_RUN)
        put_context(sheet);
    put_breakdown(sheet, pair);
    struct change change;
    for (size_t position = 0; diff_next_change(diff, pair, &position, &change);)
        put_counts(sheet, EVENT_KIND_NAMES[change.measure->kind], change.measure->name,
                   change.values[SIDE_BASE], change.values[SIDE_NEW], change.delta);
    struct unit_change unit;
    for (size_t position = 0; diff_next_unit(diff, pair, &position, &unit);)
        put_numbers(sheet, "use", unit.name, unit.use[SIDE_BASE], unit.use[SIDE_NEW]);
    struct counter_change counter;
    for (size_t position = 0;
         diff->counter_glob && diff_next_counter(diff, pair, &position, &counter);)
        put_numbers(sheet, "counter", counter.name, counter.values[SIDE_BASE],
                    counter.values[SIDE_NEW]);
}

void diff_csv(struct stream *stream, const struct diff *diff) {
    static const char *const TITLES[] = {"row",  "path", "new_path", "status", "kind",
                                         "name", "base", "new",      "delta"};
    struct sheet sheet = {.csv = {.stream = stream}, .diff = diff};
    csv_put_titles(&sheet.csv, TITLES, COUNT_OF(TITLES));
    csv_end_row(&sheet.csv);
    for (uint32_t i = 0; i < diff->rows.count && stream_drain(stream); i++)
        if (i == WHOLE_RUN || diff->rows.items[i].picked)
            put_row(&sheet, i);
    stream_release_text(stream, &sheet.paths[SIDE_BASE]);
    stream_release_text(stream, &sheet.paths[SIDE_NEW]);
}

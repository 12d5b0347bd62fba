/* Levels, and the amounts that a user's own simulator counts, of which no other table knows. */
#include "report/summarize/region_table.h"

enum { BRIEF_MOST_LEVELS = 4, BRIEF_MOST_COLUMNS = 6, BRIEF_MOST_REGIONS = 8 };

static bool is_own_amount(const struct measure *measure) {
    static const char *const STANDARD[] = {AMOUNT_MACS,
                                           AMOUNT_VECTOR_OPS,
                                           AMOUNT_INSTRUCTIONS,
                                           AMOUNT_EXT_BYTES,
                                           AMOUNT_EXT_LOAD_BYTES,
                                           AMOUNT_EXT_STORE_BYTES,
                                           AMOUNT_L2_LOAD_BYTES,
                                           AMOUNT_L2_STORE_BYTES,
                                           AMOUNT_OCM_LOAD_BYTES,
                                           AMOUNT_OCM_STORE_BYTES,
                                           NULL};
    return measure->kind == EVENT_AMOUNT && !*sheet_find_key(STANDARD, measure->name) &&
           strncmp(measure->name, AMOUNT_TYPED_MACS, strlen(AMOUNT_TYPED_MACS)) != 0;
}

/* A small mean has two decimals. */
static void put_figure(struct table *table, double value) {
    table_fixed(table, value, fabs(value) < 100 && value != trunc(value) ? 2 : 0);
}

/* The first of the innermost regions that reach the maximum, or WHOLE_RUN. */
static uint32_t find_peak(const struct run *run, const struct profile_level *level, double most) {
    const struct region *regions = run->profile.regions.items;
    uint32_t peak = WHOLE_RUN;
    for (uint32_t i = WHOLE_RUN + 1; i < regions[peak].end; i++)
        if (run->selection.picks[i] != PICK_NONE &&
            level_most(level, &regions[i].row.counters) == most)
            peak = i;
    return peak;
}

static void put_levels(struct page *page, const struct run *run, const struct row *row,
                       size_t most_levels) {
    const struct levels *levels = &run->profile.levels;
    struct table table = {0};
    struct buffer path = {0};
    table_column(&table, "Level", TABLE_NAME);
    table_column(&table, "Mean", TABLE_NUMBER);
    table_column(&table, "Max", TABLE_NUMBER);
    table_column(&table, "First reached in", TABLE_NAME);
    for (size_t i = 0; i < MIN(levels->count, most_levels); i++) {
        const struct profile_level *level = &levels->items[i];
        double mean = level_mean(level, &row->counters), most = level_most(level, &row->counters);
        path.size = 0;
        profile_short_path(&run->profile, find_peak(run, level, most), SHORT_PATH_BYTES, &path);
        table_text(&table, "%s", level->name);
        put_figure(&table, mean);
        put_figure(&table, most);
        table_text(&table, "%s", path.size ? buffer_text(&path) : NUMBER_UNKNOWN);
    }
    stream_release_text(page->stream, &path);
    table_print(&table, page);
    if (levels->count > most_levels)
        page_line(page, "… %zu more levels are left out; --all shows them.",
                  levels->count - most_levels);
}

struct own_columns_row {
    struct region_row base;
    size_t most_columns;
};

static void put_own_columns(struct field_writer *writer, const void *record) {
    const struct own_columns_row *own = record;
    const struct profile *profile = own->base.profile;
    const struct row *row = &own->base.row;
    size_t left = own->most_columns;
    for (uint32_t i = 0; left > 0 && i < profile->measures.count; i++) {
        if (!is_own_amount(&profile->measures.items[i]))
            continue;
        field_member(writer, profile->measures.items[i].name,
                     COUNT_VALUE(tallies_get(&row->tallies, i)));
        left--;
    }
    for (size_t i = 0; i < MIN(profile->levels.count, left / 2); i++)
        level_members(writer, profile->levels.items[i].name, " ", &profile->levels.items[i], row);
}

static void compute_nothing(struct region_row *row) {
    (void)row;
}

static bool put_regions(struct page *page, const struct run *run, size_t amounts,
                        const struct summary_layout *layout, struct error *error) {
    static const struct field FIELDS[] = {{NULL, "Own", FIELD_NUMBER, .members = put_own_columns},
                                          {0}};
    struct own_columns_row row = {{.fields = FIELDS, .compute = compute_nothing},
                                  layout->all ? TABLE_MOST_COLUMNS - 2 : BRIEF_MOST_COLUMNS};
    struct region_table table = {.record = &row.base,
                                 .most_cores = layout->few_cores ? 2 : USUAL_MOST_CORES};
    size_t most =
        layout->folds ? MIN(layout->most_regions, BRIEF_MOST_REGIONS) : layout->most_regions;
    if (!region_table_print(&table, page, run, 1, most, error))
        return false;
    if (amounts + 2 * run->profile.levels.count > row.most_columns)
        page_line(page, "… more amounts or levels are left out; --csv has them all.");
    return true;
}

bool summary_levels_and_amounts(struct page *page, const struct run *run,
                                const struct summary_layout *layout, struct error *error) {
    const struct profile *profile = &run->profile;
    size_t amounts = 0, levels = profile->levels.count;
    for (size_t i = 0; profile->has_events && i < profile->measures.count; i++)
        amounts += is_own_amount(&profile->measures.items[i]);
    /* In a brief summary, our simulator's level is not worth half the regions' lines. */
    size_t shown = levels - (!layout->all && levels_find(&profile->levels, LEVEL_OCM_BYTES));
    if (amounts + shown > 0 && !put_regions(page, run, amounts, layout, error))
        return false;
    if (levels == 0)
        return true;
    struct row sum = {0};
    bool ok = !run->selection.filtered || selection_sum(&run->selection, profile, &sum, error);
    if (ok)
        put_levels(page, run, run->selection.filtered ? &sum : profile_total(profile),
                   layout->all ? SIZE_MAX : BRIEF_MOST_LEVELS);
    free(sum.tallies.items);
    free(sum.counters.items);
    return ok;
}

void level_members(struct field_writer *writer, const char *name, const char *separator,
                   const struct profile_level *level, const struct row *row) {
    const struct {
        const char *key;
        double value;
    } figures[] = {{"mean", level_mean(level, &row->counters)},
                   {"max", level_most(level, &row->counters)}};
    if (writer->format == TO_JSON) {
        if (!writer->opened)
            json_open_object(writer->json, writer->field->key);
        writer->opened = true;
        json_open_object(writer->json, name);
    }
    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        char title[LIMIT_NAME_BYTES + sizeof " mean"];
        if (writer->titles)
            snprintf(title, sizeof title, "%s%s%s", name, separator, figures[i].key);
        if (writer->format == TO_TABLE && !writer->titles)
            put_figure(writer->table, figures[i].value);
        else
            field_member(writer, writer->titles ? title : figures[i].key,
                         NUMBER_VALUE(figures[i].value));
    }
    if (writer->format == TO_JSON)
        json_close_object(writer->json);
}

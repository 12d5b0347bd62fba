/* The counters that --counters asks for. A few become columns of the region table. If there are too
 * many for that, the table is turned, and each counter is a row. */
#include "base/text/short_name.h"
#include "report/output/escape.h"
#include "report/summarize/region_table.h"
#include "report/summarize/summary_row.h"

/* Widths in characters, chosen to leave room on a page for the regions' names. */
enum { MOST_TITLES_WIDTH = 76, LEAST_TITLE_WIDTH = 8, MOST_SUBJECTS = 4, SUBJECT_WIDTH = 16 };

static bool fit_side_by_side(const struct counter_union *counters) {
    size_t width = 0;
    for (size_t i = 0; i < counters->list.count; i++)
        width += MAX(strlen(counters->list.items[i]->name), LEAST_TITLE_WIDTH) + 2;
    return width <= MOST_TITLES_WIDTH;
}

/* The runs, regions or cores that are the columns when each counter is a row. */
struct subjects {
    struct table *table;
    struct {
        const struct profile *profile;
        struct row row;
    } items[MOST_SUBJECTS];
    size_t count, left_out;
};

static void add_subject(struct subjects *subjects, const char *title, const struct profile *profile,
                        struct row row) {
    if (subjects->count == MOST_SUBJECTS) {
        subjects->left_out++;
        return;
    }
    subjects->items[subjects->count].profile = profile;
    subjects->items[subjects->count++].row = row;
    struct buffer name = {0}, shown = {0};
    short_name_append(&name, title);
    printed_shorten(&shown, buffer_text(&name), SUBJECT_WIDTH);
    buffer_release_part(&shown, &name);
    table_column(subjects->table, buffer_text(&shown), TABLE_NUMBER);
    buffer_release_part(&subjects->table->text, &shown);
}

static void add_cores(struct subjects *subjects, const struct profile *profile,
                      const struct region *region) {
    for (size_t i = 0; i < region->cores.count; i++) {
        const struct core_part *part = &region->cores.items[i];
        char title[24];
        snprintf(title, sizeof title, "core %u", (unsigned)part->core);
        add_subject(subjects, title, profile, profile_core_row(profile, part));
    }
}

/* Adds the whole run or, if regions were asked for, the largest. Its cores follow with --per-core,
 * and otherwise the other regions do. */
static bool add_parts(struct subjects *subjects, const struct run *run, struct error *error) {
    const struct profile *profile = &run->profile;
    const struct region *regions = profile->regions.items, *first = &regions[WHOLE_RUN];
    struct selection largest;
    bool ok = selection_largest(&largest, &run->selection, profile, SIZE_MAX, error);
    if (ok && largest.filtered)
        first = &regions[largest.ranking[0]];
    add_subject(subjects, first->depth < 0 ? "Whole run" : first->name, profile, first->row);
    if (profile->per_core && first->cores.count > 0)
        add_cores(subjects, profile, first);
    else
        for (size_t i = largest.filtered; ok && largest.count > 1 && i < largest.count; i++)
            add_subject(subjects, regions[largest.ranking[i]].name, profile,
                        regions[largest.ranking[i]].row);
    selection_release(&largest);
    return ok;
}

static bool print_as_rows(const struct counter_union *counters, struct page *page,
                          const struct run *runs, size_t count, struct error *error) {
    struct table *table = &(struct table){0};
    struct subjects subjects = {.table = table};
    table_column(table, "Counter", TABLE_NAME);
    bool ok = count > 1 || add_parts(&subjects, runs, error);
    for (const struct run *run = runs; count > 1 && run < runs + count; run++)
        add_subject(&subjects, run->profile.file, &run->profile, *profile_total(&run->profile));
    for (size_t i = 0; i < counters->list.count; i++) {
        const struct counter *counter = counters->list.items[i];
        table_text(table, "%s", counter->name);
        for (size_t k = 0; k < subjects.count; k++) {
            double value =
                rates_by_key(subjects.items[k].profile, &subjects.items[k].row, counter->key);
            table_number(table, number_figure(value).text, value);
        }
    }
    table_print(table, page);
    if (subjects.left_out > 0)
        page_line(page,
                  "… %s more columns are left out; --csv, or a GLOB for a few counters, "
                  "shows them.",
                  number_grouped((int64_t)subjects.left_out).text);
    return ok;
}

bool summary_counters(struct page *page, const struct run *runs, size_t count, size_t most_regions,
                      struct error *error) {
    struct summary_row row = SUMMARY_ROW;
    struct region_table regions = {
        .record = &row.base, .views = VIEW_COUNTERS, .most_cores = USUAL_MOST_CORES};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = counter_union_add(&row.counters, &runs[i].profile.counters, runs[i].counters, error);
    if (ok && row.counters.list.count == 0)
        page_paragraph(page, "There are no counters here.");
    else if (ok && fit_side_by_side(&row.counters))
        ok = region_table_print(&regions, page, runs, count, most_regions, error);
    else if (ok)
        ok = print_as_rows(&row.counters, page, runs, count, error);
    counter_union_release(&row.counters);
    return ok;
}

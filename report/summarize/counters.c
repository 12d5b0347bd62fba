/* The counters that --counters asks for. A few stand beside the regions; many stand one to a row.
 */
#include "report/output/escape.h"
#include "report/summarize/region_table.h"

/* What leaves room for the names, in a page's width. */
enum { MOST_TITLES_WIDTH = 76, LEAST_TITLE_WIDTH = 8, MOST_SUBJECTS = 4, SUBJECT_WIDTH = 16 };

struct chosen {
    struct region_table regions; /* first, so that put_figures() finds the rest */
    struct counter_union counters;
};

static void put_counter(struct table *table, const struct profile *profile, const struct row *row,
                        const struct counter *counter) {
    double value = rates_by_key(profile, row, counter->key);
    table_number(table, number_figure(value).text, value);
}

static void put_figures(struct region_table *regions, const struct profile *profile,
                        const struct row *row) {
    const struct counter_union *counters = &((struct chosen *)regions)->counters;
    for (size_t i = 0; i < counters->list.count; i++)
        put_counter(&regions->table, profile, row, counters->list.items[i]);
}

static bool fit_side_by_side(const struct counter_union *counters) {
    size_t width = 0;
    for (size_t i = 0; i < counters->list.count; i++)
        width += MAX(strlen(counters->list.items[i]->name), LEAST_TITLE_WIDTH) + 2;
    return width <= MOST_TITLES_WIDTH;
}

/* What the columns are about, when the counters are the rows. */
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
    struct buffer shown = {0};
    printed_shorten(&shown, title, SUBJECT_WIDTH);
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

/* The whole run, unless regions were asked for; then the first's cores, or the largest regions. */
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

static bool print_as_rows(struct chosen *chosen, struct page *page, const struct run *runs,
                          size_t count, struct error *error) {
    struct table *table = &chosen->regions.table;
    struct subjects subjects = {.table = table};
    table_column(table, "Counter", TABLE_NAME);
    bool ok = count > 1 || add_parts(&subjects, runs, error);
    for (const struct run *run = runs; count > 1 && run < runs + count; run++)
        add_subject(&subjects, run->profile.file, &run->profile, *profile_total(&run->profile));
    for (size_t i = 0; i < chosen->counters.list.count; i++) {
        const struct counter *counter = chosen->counters.list.items[i];
        table_text(table, "%s", counter->name);
        for (size_t k = 0; k < subjects.count; k++)
            put_counter(table, subjects.items[k].profile, &subjects.items[k].row, counter);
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
    struct chosen chosen = {
        .regions = {.put_figures = put_figures, .most_cores = USUAL_MOST_CORES}};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok =
            counter_union_add(&chosen.counters, &runs[i].profile.counters, runs[i].counters, error);
    if (ok && chosen.counters.list.count == 0) {
        page_paragraph(page, "There are no counters here.");
    } else if (ok && fit_side_by_side(&chosen.counters)) {
        region_table_start(&chosen.regions, count);
        for (size_t i = 0; i < chosen.counters.list.count; i++)
            table_column(&chosen.regions.table, chosen.counters.list.items[i]->name, TABLE_NUMBER);
        ok = region_table_print(&chosen.regions, page, runs, count, most_regions, error);
    } else if (ok) {
        ok = print_as_rows(&chosen, page, runs, count, error);
    }
    counter_union_release(&chosen.counters);
    return ok;
}

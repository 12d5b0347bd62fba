#include "report/summary.h"

#include "report/table.h"

enum { MOST_CATEGORIES = 30 };

static void append_amount(struct buffer *line, const struct profile *profile, const char *name,
                          struct number_text (*format)(double), const char *words) {
    int64_t amount = metrics_amount(profile, &profile->regions.items[WHOLE_RUN].row, name);
    if (amount > 0)
        buffer_printf(line, "%s%s %s", line->size ? ", " : "", format((double)amount).text, words);
}

static void put_identity(struct page *page, const struct profile *profile, struct buffer *line) {
    const struct machine *machine = &profile->machine;
    buffer_printf(line, "%s: %s", profile->file,
                  profile->workload ? profile->workload : profile->format);
    if (machine->name)
        buffer_printf(line, " on %s", machine->name);
    if (profile->cores != UNKNOWN_COUNT)
        buffer_printf(line, ", %s core%s", number_grouped(profile->cores).text,
                      profile->cores == 1 ? "" : "s");
    if (!isnan(machine->clock_ghz))
        buffer_printf(line, " at %g GHz", machine->clock_ghz);
    page_heading(page, "%s%s", buffer_text(line), profile->complete ? "" : " (INCOMPLETE)");
}

static void put_totals(struct page *page, const struct profile *profile, struct buffer *line) {
    const struct row *whole = &profile->regions.items[WHOLE_RUN].row;
    const char *verdict = metrics_verdict(profile, whole);
    if (whole->cycles != UNKNOWN_COUNT)
        buffer_printf(line, "%s cycles", number_grouped(whole->cycles).text);
    if (!isnan(whole->seconds))
        buffer_printf(line, "%s%s", line->size ? ", " : "", number_seconds(whole->seconds).text);
    append_amount(line, profile, AMOUNT_MACS, number_scaled, "MACs");
    append_amount(line, profile, AMOUNT_EXT_LOAD_BYTES, number_bytes, "loaded");
    append_amount(line, profile, AMOUNT_EXT_STORE_BYTES, number_bytes, "stored");
    if (verdict)
        buffer_printf(line, "%sbound by %s", line->size ? "; " : "", verdict);
    page_line(page, "%s", buffer_text(line));
}

void summary_header(struct page *page, const struct profile *profile) {
    struct buffer line = {0};
    put_identity(page, profile, &line);
    line.size = 0;
    put_totals(page, profile, &line);
    page->stream->buffer.failed |= line.failed;
    buffer_release(&line);
}

static int compare_tallies(const void *left, const void *right) {
    const struct tally *a = left, *b = right;
    return a->value != b->value ? COMPARE(b->value, a->value) : COMPARE(a->measure, b->measure);
}

static void put_category_row(struct table *table, const char *name, const char *bucket,
                             int64_t cycles, const struct breakdown *breakdown) {
    table_text(table, "%s", name);
    table_text(table, "%s", bucket);
    table_count(table, cycles);
    table_percent(table, metrics_ratio(cycles, breakdown->core_cycles));
}

/* `ranked` holds a row's tallies, the largest first. */
static void put_categories(struct page *page, const struct profile *profile, enum event_kind kind,
                           const struct tallies *ranked, const struct breakdown *breakdown) {
    struct table table = {0};
    table_column(&table, kind == EVENT_EXEC ? "Exec" : "Stall", TABLE_NAME);
    table_column(&table, "Bucket", TABLE_TEXT);
    table_column(&table, "Core cycles", TABLE_NUMBER);
    table_column(&table, "Share", TABLE_NUMBER);
    int64_t total = kind == EVENT_EXEC ? breakdown->exec : breakdown->stall, rest = total;
    size_t count = 0;
    for (uint32_t i = 0; i < ranked->count; i++) {
        const struct measure *measure = &profile->measures.items[ranked->items[i].measure];
        if (measure->kind != kind || ++count > MOST_CATEGORIES)
            continue;
        put_category_row(&table, measure->name, BUCKET_NAMES[measure->meaning.bucket],
                         ranked->items[i].value, breakdown);
        rest -= ranked->items[i].value;
    }
    if (count > MOST_CATEGORIES) {
        char more[40];
        snprintf(more, sizeof more, "(%zu more)", count - MOST_CATEGORIES);
        put_category_row(&table, more, "", rest, breakdown);
    }
    put_category_row(&table, "(all)", "", total, breakdown);
    table_print(&table, page);
}

bool summary_categories(struct page *page, const struct run *run, struct error *error) {
    const struct profile *profile = &run->profile;
    struct row sum = profile->regions.items[WHOLE_RUN].row;
    sum.tallies = (struct tallies){0};
    sum.counters = (struct counter_values){0};
    bool ok =
        run->selection.filtered
            ? selection_sum(&run->selection, profile, &sum, error)
            : tallies_add_all(&sum.tallies, &profile->regions.items[WHOLE_RUN].row.tallies, error);
    struct breakdown breakdown = ok ? metrics_breakdown(profile, &sum) : (struct breakdown){0};
    if (breakdown.known) {
        page_heading(page, "%s: %s core cycles = %s exec + %s stall %s %s unattributed",
                     run->selection.filtered ? "These regions" : "Whole run",
                     number_grouped(breakdown.core_cycles).text,
                     number_grouped(breakdown.exec).text, number_grouped(breakdown.stall).text,
                     breakdown.unattributed < 0 ? "−" : "+",
                     number_grouped(llabs(breakdown.unattributed)).text);
        ARRAY_SORT(&sum.tallies, compare_tallies);
        put_categories(page, profile, EVENT_EXEC, &sum.tallies, &breakdown);
        put_categories(page, profile, EVENT_STALL, &sum.tallies, &breakdown);
    }
    free(sum.tallies.items);
    free(sum.counters.items);
    return ok;
}

bool summary_print(struct page *page, const struct run *runs, size_t count, size_t most_regions,
                   struct error *error) {
    if (count == 1)
        summary_header(page, &runs->profile);
    return summary_regions(page, runs, count, most_regions, error) &&
           (count > 1 || summary_categories(page, runs, error));
}

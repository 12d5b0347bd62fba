#include "report/summarize/summary.h"

#include "analyze/metrics/verdict.h"
#include "analyze/model/settings.h"
#include "report/output/table.h"

enum { MOST_CATEGORIES = 30, TOP_STALLS = 5 };

static void append_amount(struct buffer *line, const struct profile *profile, const char *name,
                          struct number_text (*format)(double), const char *words) {
    int64_t amount = metrics_amount(profile, profile_total(profile), name);
    if (amount > 0 && metrics_work_is_known(profile, profile_total(profile)))
        buffer_printf_item(line, "%s%s %s", profile->estimates_work ? "≈" : "",
                           format((double)amount).text, words);
}

static void append_options(struct buffer *line, const struct profile *profile) {
    struct error error;
    json_t *options = settings_flatten(profile->options, &error), *value;
    line->failed |= !options;
    const char *key;
    size_t count = 0;
    json_object_foreach (options, key, value) {
        const char *text = json_string_value(value);
        bool is_flag = strcmp(text, "true") == 0;
        if (strcmp(text, "false") != 0)
            buffer_printf(line, "%s%s%s%s", count++ ? ", " : " (", key, is_flag ? "" : " ",
                          is_flag ? "" : text);
    }
    buffer_append_text(line, count ? ")" : "");
    json_decref(options);
}

static void append_bandwidth(struct buffer *line, struct bandwidth total) {
    if (isnan(total.read))
        return;
    buffer_printf(line, ", %g GB/s", total.read);
    if (total.write != total.read && !isnan(total.write))
        buffer_printf(line, " read and %g written", total.write);
    buffer_append_text(line, " in total");
}

void summary_identify(struct buffer *line, const struct profile *profile) {
    const struct machine *machine = &profile->machine;
    buffer_printf(line, "%s: %s", profile->file,
                  profile->workload ? profile->workload : profile->format);
    append_options(line, profile);
    if (machine->name)
        buffer_printf(line, " on %s", machine->name);
    if (profile->cores != UNKNOWN_COUNT)
        buffer_printf(line, ", %s core%s", number_grouped(profile->cores).text,
                      profile->cores == 1 ? "" : "s");
    /* A run that was only timed may not have had its datasheet's clock. */
    if (!isnan(machine->clock_ghz) && (!profile->measures_time || profile_has_cycles(profile)))
        buffer_printf(line, " at %g GHz", machine->clock_ghz);
    append_bandwidth(line, profile_bandwidth(profile));
}

void summary_title(struct page *page, const struct profile *profile) {
    struct buffer line = {0};
    summary_identify(&line, profile);
    page_heading(page, "%s%s", buffer_text(&line), profile->complete ? "" : " (INCOMPLETE)");
    stream_release_text(page->stream, &line);
}

static void put_totals(struct page *page, const struct profile *profile, struct buffer *line) {
    const struct row *whole = profile_total(profile);
    struct verdict verdict = verdict_of(profile, &profile->regions.items[WHOLE_RUN], whole);
    if (whole->cycles != UNKNOWN_COUNT)
        buffer_printf(line, "%s cycles", number_grouped(whole->cycles).text);
    if (!isnan(whole->seconds))
        buffer_printf_item(line, "%s", number_seconds(whole->seconds).text);
    append_amount(line, profile, AMOUNT_MACS, number_scaled, "MACs");
    append_amount(line, profile, AMOUNT_EXT_LOAD_BYTES, number_bytes, "loaded");
    append_amount(line, profile, AMOUNT_EXT_STORE_BYTES, number_bytes, "stored");
    if (profile->uncounted > 0 && profile->measures.count > 0)
        buffer_printf(line, ", %s of %s in tasks without counters",
                      number_percent(profile->uncounted).text,
                      profile_has_activity(profile) ? "task time" : "it");
    if (verdict.basis != VERDICT_UNKNOWN) {
        buffer_append_text(line, line->size ? "; " : "");
        if (2 * profile->tasks.all.idle > activity_span(&profile->tasks.all))
            buffer_append_text(line, "mostly idle; while busy, ");
        verdict_describe(line, verdict, profile, whole);
    }
    if (line->size > 0)
        page_line(page, "%s", buffer_text(line));
}

void summary_header(struct page *page, const struct profile *profile) {
    struct buffer line = {0};
    summary_title(page, profile);
    put_totals(page, profile, &line);
    double tokens = metrics_tokens_per_second(profile);
    if (!isnan(tokens))
        page_line(page, "%s tokens/s",
                  number_fixed(tokens, tokens < 1     ? 3
                                       : tokens < 100 ? 2
                                                      : 0)
                      .text);
    stream_release_text(page->stream, &line);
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
                           const struct tallies *ranked, const struct breakdown *breakdown,
                           size_t most) {
    struct table table = {0};
    table_column(&table, kind == EVENT_EXEC ? "Exec" : "Stall", TABLE_NAME);
    table_column(&table, "Bucket", TABLE_TEXT);
    table_column(&table, "Core cycles", TABLE_NUMBER);
    table_column(&table, "Share", TABLE_NUMBER);
    int64_t total = kind == EVENT_EXEC ? breakdown->exec : breakdown->stall, rest = total;
    size_t count = 0;
    for (uint32_t i = 0; i < ranked->count; i++) {
        const struct measure *measure = &profile->measures.items[ranked->items[i].measure];
        if (measure->kind != kind || ++count > most)
            continue;
        put_category_row(&table, measure->name, BUCKET_NAMES[measure->meaning.bucket],
                         ranked->items[i].value, breakdown);
        rest -= ranked->items[i].value;
    }
    if (count > most) {
        char more[40];
        snprintf(more, sizeof more, "(%zu more)", count - most);
        put_category_row(&table, more, "", rest, breakdown);
    }
    if (count != 1)
        put_category_row(&table, "(all)", "", total, breakdown);
    table_print(&table, page);
}

static void put_units(struct page *page, const struct profile *profile, const struct row *row,
                      const struct tallies *ranked) {
    struct table table = {0};
    size_t count = 0;
    bool has_roles = false;
    for (size_t role = 0; role < ROLES; role++)
        has_roles |= role != ROLE_OTHER && profile->has_role[role];
    for (uint32_t i = 0; i < ranked->count; i++) {
        struct tally tally = ranked->items[i];
        const struct measure *unit = &profile->measures.items[tally.measure];
        if (unit->kind != EVENT_BUSY || ++count > MOST_CATEGORIES)
            continue;
        if (count == 1) {
            table_column(&table, "Unit", TABLE_NAME);
            if (has_roles)
                table_column(&table, "Role", TABLE_TEXT);
            table_column(&table, "Busy cycles", TABLE_NUMBER);
            table_column(&table, "Use", TABLE_NUMBER);
        }
        table_text(&table, "%s", unit->name);
        if (has_roles)
            table_text(&table, "%s", ROLE_NAMES[unit->meaning.role]);
        table_count(&table, tally.value);
        table_percent(&table, rates_use(profile, row, tally.measure));
    }
    table_print(&table, page);
    if (count > MOST_CATEGORIES)
        page_line(page, "… %zu more units are left out; --csv has them all.",
                  count - MOST_CATEGORIES);
}

struct number_text summary_highlight(const struct profile *profile, const struct row *row,
                                     const struct highlight *highlight) {
    double value = rates_counter(profile, row, highlight->counter);
    return highlight->to_percent > 0 ? number_percent(value * highlight->to_percent / 100)
                                     : number_fixed(value, value == trunc(value) ? 0 : 3);
}

/* Prints the highlighted counters, one line for each group of them. */
static void put_highlights(struct page *page, const struct profile *profile,
                           const struct row *row) {
    const struct highlight *all = profile->counters.highlights.items;
    size_t count = profile->counters.highlights.count;
    struct buffer line = {0};
    for (size_t i = 0, first = 0; i < count; i++) {
        buffer_printf_item(&line, "%s %s", all[i].label,
                           summary_highlight(profile, row, &all[i]).text);
        if (i + 1 < count && strcmp(all[i + 1].group, all[i].group) == 0)
            continue;
        (first == 0 ? page_paragraph : page_line)(page, "%s: %s", all[i].group, buffer_text(&line));
        line.size = 0;
        first = i + 1;
    }
    stream_release_text(page->stream, &line);
}

static void put_cycle_tables(struct page *page, const struct run *run, const struct row *row,
                             const struct tallies *ranked, bool all) {
    struct breakdown breakdown = metrics_breakdown(&run->profile, row);
    if (!breakdown.known)
        return;
    page_heading(page, "%s: %s core cycles = %s exec + %s stall %s %s unattributed",
                 run->selection.filtered ? "These regions" : "Whole run",
                 number_grouped(breakdown.core_cycles).text, number_grouped(breakdown.exec).text,
                 number_grouped(breakdown.stall).text, breakdown.unattributed < 0 ? "−" : "+",
                 number_grouped(llabs(breakdown.unattributed)).text);
    if (all)
        put_categories(page, &run->profile, EVENT_EXEC, ranked, &breakdown, MOST_CATEGORIES);
    if (all || breakdown.stall > 0)
        put_categories(page, &run->profile, EVENT_STALL, ranked, &breakdown,
                       all ? MOST_CATEGORIES : TOP_STALLS);
}

static bool put_breakdown(struct page *page, const struct run *run, bool all, struct error *error) {
    const struct profile *profile = &run->profile;
    if (!summary_has_cycles(profile))
        return true;
    struct row sum = {0};
    struct tallies ranked = {0};
    const struct row *row = run->selection.filtered ? &sum : profile_total(profile);
    bool ok = (row != &sum || selection_sum(&run->selection, profile, &sum, error)) &&
              tallies_add_all(&ranked, &row->tallies, error);
    if (ok) {
        ARRAY_SORT(&ranked, tally_compare_values);
        put_cycle_tables(page, run, row, &ranked, all);
    }
    if (ok && all) {
        put_units(page, profile, row, &ranked);
        put_highlights(page, profile, row);
    }
    free(ranked.items);
    free(sum.tallies.items);
    free(sum.counters.items);
    return ok;
}

bool summary_categories(struct page *page, const struct run *run, struct error *error) {
    return put_breakdown(page, run, true, error);
}

bool summary_top_stalls(struct page *page, const struct run *run, struct error *error) {
    return put_breakdown(page, run, false, error);
}

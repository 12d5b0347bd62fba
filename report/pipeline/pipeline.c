#include "report/pipeline/pipeline.h"

#include "report/output/csv_writer.h"
#include "report/output/table.h"

/* Unit columns are titled by name if the names fit in MOST_TITLES_WIDTH, and by number if not. */
enum { MOST_UNIT_COLUMNS = 8, MOST_TITLES_WIDTH = 62, COLUMN_GAP = 2 };

/* The units that have work, the busiest first. */
struct units {
    struct tally *items;
    size_t count, columns;
    bool numbered;
};

/* The scope's next unit with any work, from its tally `*at` on; or NULL. */
static const struct tally *next_unit(const struct site_profile *sites, uint32_t *at) {
    while (*at < sites->total.tallies.count) {
        const struct tally *tally = &sites->total.tallies.items[(*at)++];
        if (site_measure(sites, tally->measure)->kind == EVENT_BUSY)
            return tally;
    }
    return NULL;
}

static const char *unit_name(const struct site_profile *sites, const struct tally *unit) {
    return site_measure(sites, unit->measure)->name;
}

static struct number_text whole_or_two_decimals(double value) {
    return number_fixed(value, value == floor(value) ? 0 : 2);
}

static void put_iterations(struct page *page, const struct site_profile *sites) {
    int64_t iterations = site_profile_iterations(sites);
    if (iterations > 1)
        page_line(
            page, "%s iterations%s, each of %s instructions in %s cycles",
            number_grouped(iterations).text,
            sites->iterations_are_inferred ? " (inferred from the executions)" : "",
            whole_or_two_decimals(site_profile_per_iteration(sites, sites->instructions)).text,
            number_fixed(site_profile_per_iteration(sites, sites->total.core_cycles), 2).text);
    else if (iterations == 1)
        page_line(page, "1 iteration");
    if (sites->scope->regions.count == 0 && sites->trace->catalog.names[SPACE_REGION].count > 1)
        page_line(page, "All regions are summed; --region picks one, such as '%s' or '%s'",
                  trace_name(sites->trace, SPACE_REGION, 0),
                  trace_name(sites->trace, SPACE_REGION, 1));
}

static bool rank_units(struct units *units, const struct site_profile *sites, struct error *error) {
    *units = (struct units){0};
    if (!(units->items = allocate(sites->total.tallies.count, sizeof *units->items, error)))
        return false;
    uint32_t at = 0;
    for (const struct tally *unit; (unit = next_unit(sites, &at));)
        units->items[units->count++] = *unit;
    qsort(units->items, units->count, sizeof *units->items, tally_compare_values);
    units->columns = MIN(units->count, MOST_UNIT_COLUMNS);
    size_t width = 0;
    for (size_t i = 0; i < units->columns; i++)
        width += strlen(unit_name(sites, &units->items[i])) + COLUMN_GAP;
    units->numbered = width > MOST_TITLES_WIDTH;
    return true;
}

static void put_units(struct page *page, const struct site_profile *sites,
                      const struct units *units, size_t count) {
    struct table table = {0};
    table_column(&table, "Unit", TABLE_NAME);
    table_column(&table, "Busy cycles", TABLE_NUMBER);
    table_column(&table, "Per iteration", TABLE_NUMBER);
    table_column(&table, "Use", TABLE_NUMBER);
    for (size_t i = 0; i < count; i++) {
        const struct tally *unit = &units->items[i];
        if (units->numbered)
            table_text(&table, "[%zu] %s", i, unit_name(sites, unit));
        else
            table_text(&table, "%s", unit_name(sites, unit));
        table_count(&table, unit->value);
        table_fixed(&table, site_profile_per_iteration(sites, unit->value), 2);
        table_percent(&table, site_profile_use(sites, unit));
    }
    table_print(&table, page);
}

static int compare_program_order(const void *left, const void *right) {
    return COMPARE(*(const struct site_row *const *)left, *(const struct site_row *const *)right);
}

static bool put_sites(struct page *page, const struct site_labels *labels,
                      const struct units *units, size_t most, struct error *error) {
    const struct site_profile *sites = labels->sites;
    const struct site_row **rows = site_profile_rank(sites, false, error);
    if (!rows)
        return false;
    size_t count = 0;
    for (size_t i = 0; i < sites->rows.count; i++)
        if (rows[i]->row.calls > 0)
            rows[count++] = rows[i];
    qsort(rows, MIN(count, most), sizeof(const struct site_row *), compare_program_order);
    struct table table = {0};
    table_column(&table, "Unit cycles per execution", TABLE_NAME);
    for (size_t unit = 0; unit < units->columns; unit++) {
        const char number[] = {'[', (char)('0' + unit), ']', '\0'};
        table_column(&table, units->numbered ? number : unit_name(sites, &units->items[unit]),
                     TABLE_NUMBER);
    }
    for (size_t i = 0; i < MIN(count, most); i++) {
        table_text(&table, "%s", site_label(labels, rows[i]->site));
        for (size_t unit = 0; unit < units->columns; unit++) {
            double cycles = site_profile_pressure(sites, rows[i], units->items[unit].measure);
            table_number(&table, cycles == 0 ? "." : whole_or_two_decimals(cycles).text, cycles);
        }
    }
    table_print(&table, page);
    if (count > most)
        page_line(page, "These are the costliest of %s; --top 0 shows all.",
                  number_grouped((int64_t)count).text);
    free(rows);
    return true;
}

bool pipeline_print(struct page *page, const struct site_profile *sites,
                    const struct issue_log *log, size_t most, struct error *error) {
    struct units units;
    if (!rank_units(&units, sites, error))
        return false;
    struct site_labels labels = site_view_header(page, sites);
    put_iterations(page, sites);
    if (units.count > 0)
        put_units(page, sites, &units, MIN(units.count, MAX(most, units.columns)));
    else
        page_paragraph(page, "No unit is busy here, so there is no pressure to show.");
    bool ok = units.count == 0 || scope_has_cycles(sites->scope) ||
              put_sites(page, &labels, &units, most, error);
    if (ok)
        issue_chart_print(page, &labels, log);
    free(units.items);
    return ok;
}

static void put_json_site(struct json_writer *json, const struct site_profile *sites,
                          const struct site_row *row) {
    site_row_open_json(json, sites, row);
    json_open_object(json, "pressure");
    for (uint32_t i = 0; i < row->row.tallies.count; i++) {
        const struct tally *tally = &row->row.tallies.items[i];
        if (site_measure(sites, tally->measure)->kind == EVENT_BUSY)
            json_put_number(json, unit_name(sites, tally),
                            site_profile_pressure(sites, row, tally->measure));
    }
    json_close_object(json);
    json_close_object(json);
}

void pipeline_json(struct stream *stream, const struct site_profile *sites,
                   const struct issue_log *log) {
    struct json_writer json = {.stream = stream};
    site_view_open_json(&json, sites);
    json_put_count(&json, "iterations", site_profile_iterations(sites));
    json_put_flag(&json, "iterations_are_inferred", sites->iterations_are_inferred);
    json_put_number(&json, "cycles_per_iteration",
                    site_profile_per_iteration(sites, sites->total.core_cycles));
    json_open_object(&json, "units");
    uint32_t at = 0;
    for (const struct tally *unit; (unit = next_unit(sites, &at));) {
        json_open_object(&json, unit_name(sites, unit));
        json_put_count(&json, "busy", unit->value);
        json_put_number(&json, "per_iteration", site_profile_per_iteration(sites, unit->value));
        json_put_number(&json, "use", site_profile_use(sites, unit));
        json_close_object(&json);
    }
    json_close_object(&json);
    json_open_list(&json, "sites");
    for (size_t i = 0; i < sites->rows.count && stream_drain(stream); i++)
        put_json_site(&json, sites, &sites->rows.items[i]);
    json_close_list(&json);
    issue_chart_json(&json, sites, log);
    json_close_report(&json, &sites->profile->notes);
}

void pipeline_csv(struct stream *stream, const struct site_profile *sites) {
    static const char *const TITLES[] = {"site", "executions", "cycles"};
    struct csv_writer csv = {.stream = stream};
    const struct tally *unit;
    csv_put_titles(&csv, TITLES, COUNT_OF(TITLES));
    for (uint32_t at = 0; (unit = next_unit(sites, &at));)
        csv_put_dotted(&csv, "pressure", unit_name(sites, unit));
    csv_end_row(&csv);
    csv_put_text(&csv, "(iteration)");
    csv_put_count(&csv, site_profile_iterations(sites));
    csv_put_count(&csv, sites->total.core_cycles);
    for (uint32_t at = 0; (unit = next_unit(sites, &at));)
        csv_put_number(&csv, site_profile_per_iteration(sites, unit->value));
    csv_end_row(&csv);
    for (size_t i = 0; i < sites->rows.count && stream_drain(stream); i++) {
        const struct site_row *row = &sites->rows.items[i];
        csv_put_text(&csv, site_name(sites, row->site));
        csv_put_count(&csv, row->row.calls);
        csv_put_count(&csv, row->row.core_cycles);
        for (uint32_t at = 0; (unit = next_unit(sites, &at));)
            csv_put_number(&csv, site_profile_pressure(sites, row, unit->measure));
        csv_end_row(&csv);
    }
}

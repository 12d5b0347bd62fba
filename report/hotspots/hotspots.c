#include "report/hotspots/hotspots.h"

#include "report/hotspots/site_text.h"
#include "report/output/csv_writer.h"
#include "report/output/profile_fields.h"
#include "report/output/table.h"

enum { MOST_WAITS_SHOWN = 2, MOST_CAUSES_SHOWN = 10 };

static const char *top_stall(const struct site_profile *sites, const struct breakdown *breakdown) {
    return breakdown->top_stall.value ? site_measure(sites, breakdown->top_stall.measure)->name
                                      : NULL;
}

static void put_site(struct table *table, const struct site_labels *labels,
                     const struct site_row *row) {
    const struct site_profile *sites = labels->sites;
    struct breakdown breakdown = metrics_breakdown(sites->profile, &row->row);
    const char *stall = top_stall(sites, &breakdown);
    table_text(table, "%s", site_label(labels, row->site));
    table_count(table, row->row.calls);
    table_count(table, row->row.core_cycles);
    table_percent(table, site_profile_share(sites, row->row.core_cycles));
    table_count(table, breakdown.stall);
    table_text(table, "%s", stall ? stall : "");
    for (size_t i = 0; i < MIN(row->wait_count, MOST_WAITS_SHOWN); i++) {
        const struct cost *wait = &row->waits[i];
        table_indented(table, 1, "waits for %s", site_label(labels, wait->waits_for));
        for (int column = 0; column < 3; column++)
            table_text(table, "%s", "");
        table_count(table, wait->cycles);
        table_text(table, "%s", site_measure(sites, wait->measure)->name);
    }
}

static void put_costliest(struct page *page, const struct site_labels *labels,
                          const struct site_row **ranked, size_t most) {
    const struct site_profile *sites = labels->sites;
    struct table table = {0};
    table_column(&table, "Instruction", TABLE_NAME);
    table_column(&table, "Executions", TABLE_NUMBER);
    table_column(&table, "Cycles", TABLE_NUMBER);
    table_column(&table, "Share", TABLE_NUMBER);
    table_column(&table, "Stalled", TABLE_NUMBER);
    table_column(&table, "Top stall", TABLE_NAME);
    int64_t left_out = 0, cycles_left_out = 0;
    for (size_t i = 0; i < sites->rows.count; i++) {
        const struct row *row = &ranked[i]->row;
        if (row->core_cycles == 0 && row->calls == 0)
            continue;
        if (i < most) {
            put_site(&table, labels, ranked[i]);
        } else {
            left_out++;
            cycles_left_out += row->core_cycles;
        }
    }
    table_print(&table, page);
    if (left_out > 0)
        page_line(page, "%s more, with %s of the cycles, are left out; --top 0 shows all.",
                  number_grouped(left_out).text,
                  number_percent(site_profile_share(sites, cycles_left_out)).text);
}

static void put_causes(struct page *page, const struct site_labels *labels,
                       const struct site_row **ranked, size_t most) {
    const struct site_profile *sites = labels->sites;
    if (ranked[0]->caused == 0)
        return;
    struct table table = {0};
    table_column(&table, "Most waited for", TABLE_NAME);
    table_column(&table, "Stalls caused", TABLE_NUMBER);
    table_column(&table, "Share", TABLE_NUMBER);
    for (size_t i = 0; i < MIN(most, sites->rows.count) && ranked[i]->caused > 0; i++) {
        table_text(&table, "%s", site_label(labels, ranked[i]->site));
        table_count(&table, ranked[i]->caused);
        table_percent(&table, site_profile_share(sites, ranked[i]->caused));
    }
    table_print(&table, page);
}

bool hotspots_print(struct page *page, const struct site_profile *sites, size_t most,
                    struct error *error) {
    const struct site_row **by_cycles = site_profile_rank(sites, false, error);
    const struct site_row **by_caused = by_cycles ? site_profile_rank(sites, true, error) : NULL;
    bool ok = by_caused;
    if (ok) {
        struct site_labels labels = site_view_header(page, sites);
        put_costliest(page, &labels, by_cycles, most);
        put_causes(page, &labels, by_caused, MIN(most, MOST_CAUSES_SHOWN));
    }
    free(by_cycles);
    free(by_caused);
    return ok;
}

static void put_json_row(struct json_writer *json, const struct site_profile *sites,
                         const struct site_row *row) {
    site_row_open_json(json, sites, row);
    json_put_number(json, "share", site_profile_share(sites, row->row.core_cycles));
    json_put_tallies(json, "exec", sites->profile, &row->row, EVENT_EXEC);
    json_put_tallies(json, "stall", sites->profile, &row->row, EVENT_STALL);
    json_put_count(json, "caused", row->caused);
    json_open_list(json, "waits_for");
    for (size_t i = 0; i < row->wait_count; i++) {
        const struct cost *wait = &row->waits[i];
        json_open_object(json, NULL);
        json_put_text(json, "site", site_name(sites, wait->waits_for));
        json_put_text(json, "stall", site_measure(sites, wait->measure)->name);
        json_put_count(json, "times", wait->slices);
        json_put_count(json, "cycles", wait->cycles);
        json_close_object(json);
    }
    json_close_list(json);
    json_close_object(json);
}

bool hotspots_json(struct stream *stream, const struct site_profile *sites, struct error *error) {
    const struct site_row **ranked = site_profile_rank(sites, false, error);
    if (!ranked)
        return false;
    struct json_writer json = {.stream = stream};
    site_view_open_json(&json, sites);
    json_open_list(&json, "sites");
    for (size_t i = 0; i < sites->rows.count && stream_drain(stream); i++)
        put_json_row(&json, sites, ranked[i]);
    json_close_list(&json);
    json_close_report(&json, &sites->profile->notes);
    free(ranked);
    return true;
}

/* Ends a CSV row with each stall category's cycles, or with its title if `row` is NULL. */
static void end_csv_row(struct csv_writer *csv, const struct site_profile *sites,
                        const struct site_row *row) {
    for (uint32_t i = 0; i < sites->total.tallies.count; i++) {
        uint32_t measure = sites->total.tallies.items[i].measure;
        if (site_measure(sites, measure)->kind != EVENT_STALL)
            continue;
        if (row)
            csv_put_count(csv, tallies_get(&row->row.tallies, measure));
        else
            csv_put_dotted(csv, "stall", site_measure(sites, measure)->name);
    }
    csv_end_row(csv);
}

bool hotspots_csv(struct stream *stream, const struct site_profile *sites, struct error *error) {
    static const char *const TITLES[] = {"site",  "executions", "cycles",    "share",    "exec",
                                         "stall", "caused",     "top_stall", "waits_for"};
    const struct site_row **ranked = site_profile_rank(sites, false, error);
    if (!ranked)
        return false;
    struct csv_writer csv = {.stream = stream};
    csv_put_titles(&csv, TITLES, COUNT_OF(TITLES));
    end_csv_row(&csv, sites, NULL);
    for (size_t i = 0; i < sites->rows.count && stream_drain(stream); i++) {
        const struct site_row *row = ranked[i];
        struct breakdown breakdown = metrics_breakdown(sites->profile, &row->row);
        csv_put_text(&csv, site_name(sites, row->site));
        csv_put_count(&csv, row->row.calls);
        csv_put_count(&csv, row->row.core_cycles);
        csv_put_number(&csv, site_profile_share(sites, row->row.core_cycles));
        csv_put_count(&csv, breakdown.exec);
        csv_put_count(&csv, breakdown.stall);
        csv_put_count(&csv, row->caused);
        csv_put_text(&csv, top_stall(sites, &breakdown));
        csv_put_text(&csv, row->wait_count ? site_name(sites, row->waits->waits_for) : NULL);
        end_csv_row(&csv, sites, row);
    }
    free(ranked);
    return true;
}

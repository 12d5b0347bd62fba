/* A roofline for people to read. */
#include "report/roofline/roofline.h"

#include "analyze/metrics/verdict.h"
#include "report/summarize/region_table.h"

struct listing {
    struct region_table regions; /* first, so that put_figures can find the rest */
    bool any_vector, any_unbound, any_mixed, any_beyond, any_on_fewer_cores;
};

static void put_peaks(struct page *page, const struct profile *profile) {
    struct buffer line = {0};
    static const char *const UNITS[RESOURCES] = {"MACs", "vector operations", "B read", "B written",
                                                 "B on chip"};
    for (enum resource resource = 0; resource < (int)RESOURCES; resource++) {
        double peak = roofline_run_peak(profile, resource);
        if (!isnan(peak))
            buffer_printf_item(&line, "%s %s", number_fixed(peak, peak == round(peak) ? 0 : 1).text,
                               UNITS[resource]);
    }
    page_line(page, "Peaks per cycle: %s", buffer_text(&line));
    stream_release_text(page->stream, &line);
    struct mac_mix mix = mac_mix_of(profile, profile_total(profile));
    if (mix.count > 0 && mix.types[0].name) {
        struct buffer types = {0};
        double cores = (double)roofline_cores(&profile->regions.items[WHOLE_RUN]);
        for (const struct mac_type *type = mix.types; type < mix.types + mix.count; type++)
            buffer_printf_item(&types, "%s for %s", number_fixed(type->peak * cores, 0).text,
                               type->name ? type->name : "the rest");
        page_line(page, "The MAC peak follows each row's operands: %s.", buffer_text(&types));
        stream_release_text(page->stream, &types);
    }
    double ridge = roofline_ridge(profile, RESOURCE_MAC);
    if (!isnan(ridge))
        page_line(page, "The MAC peak needs %s MACs for each byte read.",
                  number_fixed(ridge, 1).text);
}

static void put_rate(struct table *table, double rate, const char *mark) {
    char text[80];
    int decimals = rate >= 99.95 || rate == 0 ? 0 : rate >= 9.995 ? 1 : 2;
    snprintf(text, sizeof text, "%s%s", isfinite(rate) ? mark : "",
             isinf(rate) ? "∞" : number_fixed(rate, decimals).text);
    table_number(table, text, rate);
}

static void put_bound(struct table *table, const struct roofline_point *point,
                      struct verdict verdict) {
    if (verdict.basis == VERDICT_PEAK)
        table_text(table, "%s %.0f%%", RESOURCE_NAMES[point->busiest].words,
                   100 * point->use[point->busiest]);
    else if (verdict.basis == VERDICT_MIXED)
        table_text(table, "mixed (%s)", verdict.words);
    else
        table_text(table, "%s", verdict.basis == VERDICT_UNKNOWN ? NUMBER_UNKNOWN : verdict.words);
}

static void put_figures(struct region_table *regions, const struct profile *profile,
                        const struct row *row) {
    struct listing *listing = (struct listing *)regions;
    struct table *table = &regions->table;
    struct roofline_point point =
        roofline_of_region(profile, (uint32_t)(regions->region - profile->regions.items));
    bool vector = point.array == RESOURCE_VECTOR;
    const char *mark = vector ? "v " : point.estimated ? "≈" : "";
    listing->any_vector |= vector && !isnan(point.operations);
    listing->any_unbound |= point.bound != BOUND_BY_BUSIEST;
    struct verdict verdict = verdict_of(profile, regions->region, row);
    listing->any_mixed |= verdict.basis == VERDICT_MIXED;
    listing->any_beyond |= point.use[point.busiest] > 1.005;
    listing->any_on_fewer_cores |= point.cores < profile->cores;
    table_count(table, row->cycles);
    put_rate(table, point.intensity, mark);
    put_rate(table, point.attained, mark);
    put_rate(table, point.roof, mark);
    table_percent(table, point.efficiency);
    put_bound(table, &point, verdict);
}

static void put_captions(struct page *page, const struct listing *listing,
                         const struct notes *notes) {
    page_paragraph(page, "Intensity is MACs per external byte. Attained and Roof are MACs per "
                         "cycle, over all cores.");
    if (listing->any_on_fewer_cores)
        page_line(page, "A region that only some cores enter is held to the peaks of those cores.");
    if (listing->any_beyond)
        page_line(page, "Above 100%%, the peaks are not this run's, or work is counted in the "
                        "wrong region.");
    if (listing->any_vector)
        page_line(page, "v: a region without MACs is measured in vector operations.");
    if (listing->any_unbound)
        page_line(page,
                  "Where nothing is at %.0f%% of its peak, Bound by names what takes most cycles.",
                  100 * ROOFLINE_BINDS);
    if (listing->any_mixed)
        page_line(page, "mixed: nothing takes half of the cycles; the largest share follows.");
    for (size_t i = 0; i < notes->count; i++)
        page_line(page, "%s", notes->items[i]);
}

bool roofline_print(struct page *page, const struct run *run, size_t most_regions,
                    struct error *error) {
    static const char *const FIGURES[] = {"Cycles", "Intensity", "Attained", "Roof", "Efficiency"};
    struct listing listing = {.regions = {.put_figures = put_figures}};
    struct notes notes = {0};
    put_peaks(page, &run->profile);
    region_table_start(&listing.regions, 1);
    for (size_t i = 0; i < COUNT_OF(FIGURES); i++)
        table_column(&listing.regions.table, FIGURES[i], TABLE_NUMBER);
    table_column(&listing.regions.table, "Bound by", TABLE_TEXT);
    bool ok = region_table_print(&listing.regions, page, run, 1, most_regions, error) &&
              roofline_note(&run->profile, &notes, error);
    put_captions(page, &listing, &notes);
    notes_release(&notes);
    return ok;
}

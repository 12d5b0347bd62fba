#include "report/roofline/roofline.h"

#include "report/summarize/region_table.h"

static void put_peaks(struct page *page, const struct profile *profile) {
    struct buffer line = {0};
    static const char *const UNITS[RESOURCES] = {"MACs",      "vector operations", "B read",
                                                 "B written", "B on chip",         "B of DRAM"};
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
        double cores = (double)roofline_run_cores(profile, RESOURCE_MAC);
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

static void put_peaks_per_second(struct page *page, const struct profile *profile) {
    double ghz = profile->machine.clock_ghz;
    double cores = (double)roofline_run_cores(profile, RESOURCE_MAC);
    struct buffer line = {0};
    struct mac_mix mix = mac_mix_of(profile, profile_total(profile));
    for (const struct mac_type *type = mix.types; type < mix.types + mix.count; type++)
        buffer_printf_item(&line, "%.4g TFLOP/s for %s", 2 * type->peak * cores * ghz / 1e3,
                           type->name ? type->name : "the rest");
    double bandwidth =
        fmin(roofline_run_peak(profile, RESOURCE_DRAM), roofline_run_peak(profile, RESOURCE_READ));
    if (!isnan(bandwidth))
        buffer_printf_item(&line, "%s GB/s", number_fixed(bandwidth * ghz, 0).text);
    page_line(page, "Peaks of %s: %s",
              profile->machine.name ? profile->machine.name : "the machine", buffer_text(&line));
    stream_release_text(page->stream, &line);
}

static void put_captions(struct page *page, const struct roofline_row *row,
                         const struct notes *notes, bool per_cycle, bool rates) {
    page_paragraph(page, "Intensity is MACs per external byte. %s",
                   rates ? "Attained and Roof are MACs per cycle, over all cores."
                         : "Efficiency is the share of the roof that is reached.");
    if (row->any_on_fewer_cores)
        page_line(page, "A region that only some cores enter is held to the peaks of those cores.");
    if (row->any_beyond)
        page_line(page, "Above 100%%, the peaks are not this run's, or %s.",
                  per_cycle ? "work is counted in the wrong region" : "data came from a cache");
    if (row->any_vector)
        page_line(page, "v: a region without MACs is measured in vector operations.");
    if (row->any_unbound && per_cycle)
        page_line(page,
                  "Where nothing is at %.0f%% of its peak, Bound by names what takes most cycles.",
                  100 * ROOFLINE_BINDS);
    if (row->any_mixed)
        page_line(page, "mixed: nothing takes half of the cycles; the largest share follows.");
    for (size_t i = 0; i < notes->count; i++)
        page_line(page, "%s", notes->items[i]);
}

bool roofline_print(struct page *page, const struct run *run, size_t most_regions,
                    struct error *error) {
    struct roofline_row row = ROOFLINE_ROW;
    bool per_cycle = profile_has_cycles(&run->profile);
    /* On a narrow page, the two rates give way to the efficiency, which is their ratio. */
    bool rates = per_cycle && (page->format != PAGE_TEXT || page->width >= PAGE_WIDTH);
    struct region_table regions = {.record = &row.base,
                                   .views = (per_cycle ? ROOFLINE_PER_CYCLE : ROOFLINE_PER_SECOND) |
                                            (rates ? ROOFLINE_RATES : 0)};
    struct notes notes = {0};
    (per_cycle ? put_peaks : put_peaks_per_second)(page, &run->profile);
    bool ok = region_table_print(&regions, page, run, 1, most_regions, error) &&
              roofline_note(&run->profile, &notes, error);
    put_captions(page, &row, &notes, per_cycle, rates);
    notes_release(&notes);
    return ok;
}

bool roofline_json(struct stream *stream, const struct run *run, struct error *error) {
    const struct profile *profile = &run->profile;
    struct json_writer json = {.stream = stream};
    struct roofline_row row = ROOFLINE_ROW;
    struct notes notes = {0};
    bool ok = roofline_note(profile, &notes, error);
    for (size_t i = 0; ok && i < profile->notes.count; i++)
        ok = notes_add(&notes, error, "%s", profile->notes.items[i]);
    if (ok) {
        json_open_report(&json);
        fields_json(&json, RUN_FIELDS, profile);
        json_open_object(&json, "core_peaks");
        for (enum resource resource = 0; resource < (int)RESOURCES; resource++)
            json_put_number(&json, RESOURCE_NAMES[resource].key, roofline_peak(profile, resource));
        json_close_object(&json);
        region_rows_json(&json, run, &row.base);
        json_close_report(&json, &notes);
    }
    notes_release(&notes);
    return ok;
}

void roofline_csv(struct stream *stream, const struct run *run) {
    static const char *const ORDER[] = {
        "row",        "path",       "name",      "depth",          "cycles",   "cores",
        "estimated",  "outlived",   "intensity", "macs_per_cycle", "attained", "roof",
        "efficiency", "operations", "bound",     "largest_bucket", "use",      NULL};
    struct roofline_row row = ROOFLINE_ROW;
    const void *records[] = {&row, &row};
    struct sheet sheet;
    region_row_start(&row.base, &run->profile);
    sheet_start(&sheet, stream, (const struct field *[]){REGION_FIELDS, row.base.fields, NULL},
                ORDER, records);
    region_rows_csv(&sheet, records, run, &row.base);
}

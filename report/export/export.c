#include "report/export/export.h"

#include <math.h>

#include "base/text/number.h"
#include "report/export/formats.h"

static const struct export_format FORMATS[] = {
    {"json", 300000, 110, chrome_open},
    {"pftrace|perfetto-trace", 3000000, 5, perfetto_open},
};

const struct export_format *export_format_of(const char *path) {
    const char *dot = strrchr(path, '.');
    for (size_t i = 0; dot && i < COUNT_OF(FORMATS); i++)
        if (text_match(text_of(dot + 1), FORMATS[i].suffixes))
            return &FORMATS[i];
    return FORMATS;
}

/* Completes the header with its axis, and starts the file. NULL on failure. */
static struct timeline_sink *open_sink(struct export_target *target, struct timeline_header *header,
                                       struct profile *profile, const struct window *window,
                                       bool as_nanoseconds, struct error *error) {
    struct notes *notes = &profile->notes;
    bool no_clock = !as_nanoseconds && isnan(profile->machine.clock_ghz);
    header->threads = target->threads;
    header->axis =
        axis_make(window, as_nanoseconds || no_clock ? 1 : 1 / profile->machine.clock_ghz);
    bool ok =
        (!no_clock || notes_add(notes, error,
                                "the clock is not known, so a cycle is shown as a nanosecond; "
                                "--set clock_ghz=N gives one")) &&
        (header->axis.shrinking == 0 ||
         notes_add(notes, error, "the run is too long for Perfetto, so times are divided by 1e%u",
                   header->axis.shrinking));
    return ok ? target->format->open(header, &target->stream, error) : NULL;
}

bool export_trace(struct export_target *target, const struct timeline_budget *budget,
                  struct profile *profile, struct error *error) {
    const struct timeline *timeline = &budget->timeline;
    size_t cores = timeline->cores.count;
    char advice[160];
    snprintf(advice, sizeof advice, "merged into bins of %s; zoom in with --from and --to",
             length_text(profile, budget_bin_cycles(budget)).text);
    struct timeline_header header = {
        .profile = profile,
        .trace = budget->detailed ? timeline->trace : NULL,
        .last_core = cores ? timeline->cores.items[cores - 1].core : 0,
        .main_track_name = budget->detailed ? "Regions and slices" : "Regions and buckets (merged)",
        .lane_remark = budget->detailed ? NULL : advice};
    struct timeline_sink *sink;
    if (!budget_explain(budget, &profile->notes, error) ||
        !(sink = open_sink(target, &header, profile, &timeline->window, target->as_cycles, error)))
        return false;
    if (!budget->detailed)
        merge_write(timeline, &budget->resolution, &budget->overlay, sink);
    bool ok = !budget->detailed || detail_write(budget, sink, error);
    if (ok)
        arrows_write(&budget->overlay.arrows, sink);
    return sink_close(sink, ok, error);
}

bool export_synthetic(struct export_target *target, struct synthetic_timeline *synthetic,
                      struct profile *profile, struct error *error) {
    const struct region *whole = &profile->regions.items[WHOLE_RUN];
    struct timeline_header header = {
        .profile = profile,
        .last_core = synthetic->per_core ? whole->cores.items[whole->cores.count - 1].core : 0,
        .main_track_name = "Regions (laid out)",
        .lane_remark = "laid out region after region: not a recorded timeline"};
    struct timeline_sink *sink;
    if (!synthetic_explain(synthetic, &profile->notes, error) ||
        !(sink = open_sink(target, &header, profile, &synthetic->window,
                           target->as_cycles || synthetic->by_time, error)))
        return false;
    synthetic_write(synthetic, sink);
    return sink_close(sink, true, error);
}

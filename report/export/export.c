#include "report/export/export.h"

#include <math.h>

#include "base/text/number.h"
#include "report/export/detail.h"

static bool make_axis(struct chrome_file *file, struct profile *profile,
                      const struct window *window, bool as_they_are, struct error *error) {
    struct notes *notes = &profile->notes;
    bool no_clock = !as_they_are && isnan(profile->machine.clock_ghz);
    /* A trace's machine that has peaks is not open to --set. */
    bool has_peaks = machine_has_peaks(&profile->machine);
    file->axis = axis_make(window, as_they_are || no_clock ? 1 : 1 / profile->machine.clock_ghz);
    return (!no_clock ||
            notes_add(notes, error, "the clock is not known, so a cycle is shown as a nanosecond%s",
                      has_peaks ? "" : "; --set clock_ghz=N gives one")) &&
           (file->axis.shrinking == 0 ||
            notes_add(notes, error,
                      "the run is too long for Perfetto, so times are divided by 1e%u",
                      file->axis.shrinking));
}

bool export_trace(struct stream *stream, const struct timeline_budget *budget,
                  struct profile *profile, bool as_cycles, struct error *error) {
    const struct timeline *timeline = &budget->timeline;
    size_t cores = timeline->cores.count;
    char advice[160];
    snprintf(advice, sizeof advice, "merged into bins of %s cycles; zoom in with --from and --to",
             number_unsigned(budget_bin_cycles(budget)).text);
    struct chrome_file file = {.profile = profile,
                               .remark = budget->detailed ? "Regions and slices"
                                                          : "Regions and buckets (merged)",
                               .advice = budget->detailed ? NULL : advice};
    struct chrome_sink sink;
    chrome_sink_init(&sink, &file, stream);
    bool ok = budget_explain(budget, &profile->notes, error) &&
              make_axis(&file, profile, &timeline->window, as_cycles, error) &&
              chrome_begin(&file, cores ? timeline->cores.items[cores - 1].core : 0, stream, error);
    if (ok && budget->detailed)
        ok = detail_write(&sink, budget, error);
    else if (ok)
        merge_timeline(timeline, &budget->resolution, &sink.sink);
    chrome_end(stream);
    chrome_release(&file);
    return ok;
}

bool export_synthetic(struct stream *stream, struct synthetic_timeline *synthetic,
                      struct profile *profile, bool as_cycles, struct error *error) {
    const struct region *whole = &profile->regions.items[WHOLE_RUN];
    uint32_t last_core = synthetic->per_core ? whole->cores.items[whole->cores.count - 1].core : 0;
    struct chrome_file file = {.profile = profile,
                               .remark = "Regions (laid out)",
                               .advice = "laid out region after region: not a recorded timeline"};
    struct chrome_sink sink;
    chrome_sink_init(&sink, &file, stream);
    bool ok =
        synthetic_explain(synthetic, &profile->notes, error) &&
        make_axis(&file, profile, &synthetic->window, as_cycles || synthetic->by_time, error) &&
        chrome_begin(&file, last_core, stream, error);
    if (ok)
        synthetic_put(synthetic, &sink.sink);
    chrome_end(stream);
    chrome_release(&file);
    return ok;
}

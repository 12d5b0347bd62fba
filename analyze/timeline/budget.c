#include "analyze/timeline/budget.h"

#include <stdio.h>

#include "base/text/number.h"

enum {
    LEAST_BINS = 8,       /* cores share a lane rather than have fewer bins than this */
    MOST_WIDENING = 8,    /* bins grow up to this many times wider before regions are folded */
    MOST_SPARSENESS = 8,  /* the most that bins are made finer because few of them will be used */
    MOST_REFINEMENT = 4,  /* the most that they are made finer because few have every series */
    READS_PER_EVENT = 32, /* reading this many events takes as long as writing one */
    EVENTS_PER_UNIT = 64, /* with fewer events than this for each unit, units are summed by role */
    MOST_SAMPLES = 1000,  /* of a counter */
    MOST_CELLS = 1 << 21, /* in the histogram, whatever the events allowed */
    MOST_CALLS = 1 << 22, /* likewise, in the call list */
    INSTANTS_PER_SAMPLE = 2, /* fewer would show when amounts were recorded, not their rate */
    OVERLAY_SHARE = 3,       /* levels and flows may take one in this many events from the slices */
    LEAST_COUNTER_EVENTS = 2,      /* a value, and its end */
    MOST_EVENTS_ADVISED = 2000000, /* Perfetto takes about 20 s to load this many */
};

static uint64_t counters_per_lane(const struct series *series) {
    return GAUGES + series->count - series->first_own;
}

/* The events that full detail needs, not counting counters. */
static uint64_t detail_events(const struct timeline *timeline, struct event_counts counts) {
    uint64_t cores = timeline->cores.count;
    return events_add(counts.regions + counts.slices, 1,
                      cores * LANE_EVENTS +
                          MIN(cores * timeline->series.units, counts.busy_slices) * TRACK_EVENTS);
}

static uint64_t least_detail_events(const struct timeline *timeline, struct event_counts counts) {
    uint64_t counters =
        MIN(timeline->cores.count * counters_per_lane(&timeline->series), counts.amounts);
    return events_add(detail_events(timeline, counts), counters, LEAST_COUNTER_EVENTS);
}

static struct timeline_shape detail_shape(const struct timeline *timeline) {
    size_t cores = MAX(timeline->cores.count, 1);
    size_t bins = timeline->has_amounts ? MOST_CELLS / cores / timeline->series.count : 1;
    return (struct timeline_shape){.cores_per_lane = 1, .most_bins = MIN(bins, MOST_SAMPLES)};
}

/* About how many bins there are for each that the regions picked touch. */
static size_t sparseness(const struct timeline *timeline) {
    return timeline->density * MOST_SPARSENESS < 1 ? MOST_SPARSENESS
                                                   : (size_t)(1 / timeline->density);
}

/* How much finer to make the bins than those that are sure to fit. Finer bins mean more events to
 * write, which is only worth it where reading the trace takes longer still. */
static size_t fineness(const struct timeline *timeline, uint64_t most_events) {
    uint64_t refinement = MIN(timeline->events / READS_PER_EVENT / most_events, MOST_REFINEMENT);
    return sparseness(timeline) * (size_t)MAX(refinement, 1);
}

/* Bins are sure to fit if they take half the events when every one has every series. The other half
 * is for regions, and for the slices that their edges cut in two. */
static struct timeline_shape merged_shape(const struct timeline *timeline, uint64_t most_events) {
    const struct series *series = &timeline->series;
    uint64_t per_bin = MAX(series->used, 1), cores = MAX(timeline->cores.count, 1);
    uint64_t fixed = LANE_EVENTS + counters_per_lane(series) +
                     (series->first_own - FIRST_UNIT_SERIES) * TRACK_EVENTS;
    uint64_t lanes = MIN(MAX(most_events / (fixed + 2 * per_bin * LEAST_BINS), 1), cores);
    uint64_t cores_per_lane = (cores + lanes - 1) / lanes;
    lanes = (cores + cores_per_lane - 1) / cores_per_lane;
    uint64_t bins = (most_events / lanes - fixed) / (2 * per_bin) * fineness(timeline, most_events);
    bins = MIN(bins, MOST_CELLS / lanes / series->count);
    return (struct timeline_shape){(size_t)cores_per_lane, (size_t)bins,
                                   cores_per_lane == 1 ? (size_t)MIN(most_events / 2, MOST_CALLS)
                                                       : 0};
}

static size_t finest_counter_stride(const struct timeline *timeline) {
    const struct event_counts *counts = &timeline->counts;
    uint64_t samples = MOST_SAMPLES * sparseness(timeline);
    if (counts->instants > counts->amounts / 2)
        samples =
            MIN(samples, counts->amounts / timeline->histogram.lanes / INSTANTS_PER_SAMPLE + 1);
    return (size_t)((timeline->histogram.bins + samples - 1) / samples);
}

static void fit_detail(struct timeline_budget *budget, uint64_t most_events) {
    const struct timeline *timeline = &budget->timeline;
    uint64_t room = most_events - detail_events(timeline, timeline->counts);
    size_t stride = finest_counter_stride(timeline);
    for (;; stride *= 2) {
        struct timeline_sink sink = {0};
        for (size_t lane = 0; lane < timeline->histogram.lanes; lane++)
            merge_counters(timeline, lane, stride, &sink);
        budget->events = most_events - room + sink.events;
        if (sink.events <= room || stride >= timeline->histogram.bins)
            break;
    }
    budget->detailed = true;
    budget->resolution.counter_stride = stride;
}

static bool try_resolution(struct timeline_budget *budget, size_t stride, uint32_t fold_limit,
                           uint64_t most_events) {
    struct timeline_sink sink = {0};
    budget->resolution = (struct resolution){
        stride, MAX(stride, finest_counter_stride(&budget->timeline)), fold_limit};
    merge_write(&budget->timeline, &budget->resolution, NULL, &sink);
    budget->events = sink.events;
    return sink.events <= most_events;
}

/* The highest fold limit that fits with bins this wide, given that the call list's own does not. */
static uint32_t fit_fold_limit(struct timeline_budget *budget, size_t stride,
                               uint64_t most_events) {
    const struct call_list *call_list = &budget->timeline.call_list;
    uint32_t fits = call_list->fold_limit, too_high = 0;
    for (size_t i = 0; i < call_list->calls.count; i++) {
        uint32_t score = call_fold_score(&call_list->calls.items[i], &call_list->window);
        fits = MIN(fits, score);
        too_high = MAX(too_high, score + 1);
    }
    while (fits + 1 < too_high) {
        uint32_t middle = (fits + too_high) / 2;
        if (try_resolution(budget, stride, middle, most_events))
            fits = middle;
        else
            too_high = middle;
    }
    return fits;
}

/* Keeps the most regions that it can, and then the narrowest bins. */
static void fit_merged(struct timeline_budget *budget, uint64_t most_events) {
    uint32_t fold_limit = budget->timeline.call_list.fold_limit;
    size_t widest = MOST_WIDENING * fineness(&budget->timeline, most_events), stride = 2;
    if (try_resolution(budget, 1, fold_limit, most_events))
        return;
    if (!try_resolution(budget, widest, fold_limit, most_events)) {
        fold_limit = fit_fold_limit(budget, widest, most_events);
        stride = 1;
    }
    while (!try_resolution(budget, stride, fold_limit, most_events) && stride < widest)
        stride = MIN(2 * stride, widest);
}

bool budget_open(struct timeline_budget *budget, struct trace *trace, const struct profile *profile,
                 const struct scope *scope, uint64_t most_events,
                 const struct load_options *options, struct error *error) {
    return timeline_open(&budget->timeline, trace, profile, scope,
                         (size_t)(most_events / EVENTS_PER_UNIT), options, error);
}

void budget_close(struct timeline_budget *budget) {
    overlay_release(&budget->overlay);
    timeline_close(&budget->timeline);
}

static bool fit_slices(struct timeline_budget *budget, uint64_t most_events, struct error *error) {
    struct timeline *timeline = &budget->timeline;
    budget->detailed = false;
    /* Guess from the index whether full detail fits. A wrong guess costs a second scan, or finer
     * bins than were needed. */
    struct event_counts indexed = {.slices = timeline->events,
                                   .busy_slices = timeline->events,
                                   .amounts = timeline->has_amounts ? timeline->events : 0};
    bool likely = least_detail_events(timeline, indexed) <= most_events;
    if (!timeline_scan(
            timeline, likely ? detail_shape(timeline) : merged_shape(timeline, most_events), error))
        return false;
    if (least_detail_events(timeline, timeline->counts) <= most_events) {
        if (timeline->cores_per_lane > 1 && !timeline_scan(timeline, detail_shape(timeline), error))
            return false;
        fit_detail(budget, most_events);
        return true;
    }
    if (likely && !timeline_scan(timeline, merged_shape(timeline, most_events), error))
        return false;
    fit_merged(budget, most_events);
    return true;
}

bool budget_fit(struct timeline_budget *budget, uint64_t most_events, struct error *error) {
    if (!overlay_read(&budget->overlay, &budget->timeline, most_events, error))
        return false;
    uint64_t reserved =
        MIN(budget->overlay.needed_in_bins, (most_events - LEAST_EVENTS) / OVERLAY_SHARE);
    if (!fit_slices(budget, most_events - reserved, error))
        return false;
    uint64_t room = most_events - MIN(budget->events, most_events);
    uint64_t events = overlay_fit(&budget->overlay, room);
    budget->events += events;
    budget->spare_events = room - events;
    return true;
}

uint64_t budget_bin_cycles(const struct timeline_budget *budget) {
    return histogram_edge(&budget->timeline.histogram, budget->resolution.stride) -
           budget->timeline.window.from;
}

static bool explain_folding(const struct timeline_budget *budget, struct notes *notes,
                            struct error *error) {
    const struct timeline *timeline = &budget->timeline;
    uint64_t folded = timeline->counts.regions;
    for (size_t i = 0; i < timeline->call_list.calls.count; i++)
        folded -= call_fold_score(&timeline->call_list.calls.items[i], &timeline->window) <
                  budget->resolution.fold_limit;
    if (timeline->cores_per_lane > 1)
        return notes_add(notes, error,
                         "up to %s cores share a process, which shows their mean and no regions; "
                         "--core picks some of them",
                         number_unsigned(timeline->cores_per_lane).text);
    return folded == 0 ||
           notes_add(notes, error, "%s of %s regions are folded: the deepest, then the shortest",
                     number_unsigned(folded).text, number_unsigned(timeline->counts.regions).text);
}

static bool explain_merging(const struct timeline_budget *budget, struct notes *notes,
                            struct error *error) {
    const struct timeline *timeline = &budget->timeline;
    uint64_t needed =
        events_add(least_detail_events(timeline, timeline->counts), timeline->cores.count,
                   counters_per_lane(&timeline->series) * MOST_SAMPLES);
    needed = events_add(needed, 1, budget->overlay.needed);
    char advice[96] = "";
    if (needed <= MOST_EVENTS_ADVISED)
        snprintf(advice, sizeof advice, ", or keep them all with --max-events %s",
                 number_plain((int64_t)needed).text);
    return notes_add(notes, error,
                     "%s slices do not fit --max-events, so they are merged into bins of %s"
                     ", with every bucket's total exact in args.cycles; zoom in with --from "
                     "and --to, --region or --core%s",
                     number_unsigned(timeline->counts.slices + timeline->counts.regions).text,
                     length_text(timeline->profile, budget_bin_cycles(budget)).text, advice) &&
           explain_folding(budget, notes, error) &&
           (!timeline->series.by_role || notes_add(notes, error, "the %s units are summed by role",
                                                   number_unsigned(timeline->series.units).text));
}

bool budget_explain(const struct timeline_budget *budget, struct notes *notes,
                    struct error *error) {
    const struct series *series = &budget->timeline.series;
    size_t shown = series->count - series->first_own;
    return (budget->detailed || explain_merging(budget, notes, error)) &&
           (series->own_left_out == 0 ||
            notes_add(notes, error,
                      "only the first %zu of the trace's %zu own amounts have counters", shown,
                      shown + series->own_left_out)) &&
           overlay_explain(&budget->overlay, notes, error);
}

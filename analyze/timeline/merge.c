#include "analyze/timeline/merge.h"

struct lane {
    const struct histogram *histogram;
    struct timeline_sink *sink;
    size_t index, cores, stride;
    struct core_extent extent;
    /* How far the buckets are drawn. */
    size_t next_edge;
    uint64_t cycle, drawn[BUCKETS];
};

static struct lane lane_of(const struct timeline *timeline, size_t index, size_t stride,
                           struct timeline_sink *sink) {
    size_t first = index * timeline->cores_per_lane;
    struct lane lane = {.histogram = &timeline->histogram,
                        .sink = sink,
                        .index = index,
                        .cores = MIN(timeline->cores_per_lane, timeline->cores.count - first),
                        .stride = stride,
                        .extent = timeline->cores.items[first],
                        .next_edge = stride};
    for (size_t i = first; i < first + lane.cores; i++) {
        lane.extent.first = MIN(lane.extent.first, timeline->cores.items[i].first);
        lane.extent.last = MAX(lane.extent.last, timeline->cores.items[i].last);
    }
    lane.cycle = lane.extent.first = window_clip(&timeline->window, lane.extent.first);
    lane.extent.last = window_clip(&timeline->window, lane.extent.last);
    return lane;
}

/* Draws what each bucket has gained since the last cut, up to this one. A lane of several cores is
 * drawn as their mean. */
static void put_stretch(struct lane *lane, uint64_t cycle, const uint64_t before[BUCKETS]) {
    uint64_t room = MAX(cycle, lane->cycle) - lane->cycle, sum = 0, start = lane->cycle;
    for (uint32_t bucket = 0; bucket < BUCKETS; bucket++) {
        if (before[bucket] <= lane->drawn[bucket])
            continue;
        uint64_t cycles = before[bucket] - lane->drawn[bucket];
        sum += cycles;
        uint64_t end = lane->cycle + MIN(lane->cores == 1 ? sum : sum / lane->cores, room);
        sink_put_slice(lane->sink,
                       &(struct timeline_slice){start, end, (int64_t)cycles, .label = bucket});
        lane->drawn[bucket] = before[bucket];
        start = end;
    }
    lane->cycle += room;
}

/* Draws the bins that end by `cycle`. */
static void put_bins(struct lane *lane, uint64_t cycle) {
    const struct histogram *histogram = lane->histogram;
    for (; lane->next_edge < histogram->bins + lane->stride &&
           histogram_edge(histogram, lane->next_edge) <= cycle;
         lane->next_edge += lane->stride) {
        uint64_t before[BUCKETS];
        for (size_t bucket = 0; bucket < BUCKETS; bucket++)
            before[bucket] = histogram_before(histogram, lane->index, bucket, lane->next_edge);
        put_stretch(lane, histogram_edge(histogram, lane->next_edge), before);
    }
}

static void cut_at(struct lane *lane, uint64_t cycle, const uint64_t before[BUCKETS]) {
    cycle = window_clip(&lane->histogram->window, cycle);
    put_bins(lane, cycle);
    put_stretch(lane, cycle, before);
}

void merge_put_call(const struct timeline *timeline, const struct region_call *call,
                    struct timeline_sink *sink) {
    uint64_t start = window_clip(&timeline->window, call->begin),
             end = window_clip(&timeline->window, call->end);
    sink_put_slice(sink, &(struct timeline_slice){
                             start, end, (int64_t)(end - start),
                             .region = trace_name(timeline->trace, SPACE_REGION, call->name)});
}

/* Draws the calls of the lane's core from `next` on, and returns the first of a later core. */
static size_t put_regions(struct lane *lane, const struct timeline *timeline, size_t next,
                          uint32_t fold_limit) {
    const struct window *window = &timeline->window;
    const struct region_call *calls = timeline->call_list.calls.items, *open[LIMIT_NESTING];
    size_t depth = 0;
    for (; next < timeline->call_list.calls.count && calls[next].core == lane->extent.core;
         next++) {
        const struct region_call *call = &calls[next];
        if (call_fold_score(call, window) >= fold_limit)
            continue;
        for (; depth > 0 && open[depth - 1]->depth >= call->depth; depth--)
            cut_at(lane, open[depth - 1]->end, open[depth - 1]->after);
        cut_at(lane, call->begin, call->before);
        merge_put_call(timeline, call, lane->sink);
        open[depth++] = call;
    }
    while (depth-- > 0)
        cut_at(lane, open[depth]->end, open[depth]->after);
    return next;
}

static bool lane_has(const struct lane *lane, size_t series) {
    return histogram_before(lane->histogram, lane->index, series, SIZE_MAX) > 0;
}

/* The units of one role may together be busy for longer than a bin, and are drawn as filling it. */
static void put_unit(const struct lane *lane, size_t series, uint32_t label) {
    const struct histogram *histogram = lane->histogram;
    uint32_t track = sink_add_track(lane->sink, label, 0, true);
    for (size_t bin = 0; bin < histogram->bins; bin += lane->stride) {
        uint64_t cycles = histogram_before(histogram, lane->index, series, bin + lane->stride) -
                          histogram_before(histogram, lane->index, series, bin);
        if (cycles == 0)
            continue;
        uint64_t end = histogram_edge(histogram, bin + lane->stride);
        uint64_t start = MIN(MAX(histogram_edge(histogram, bin), lane->extent.first), end);
        end = start + MIN(cycles / lane->cores, end - start);
        sink_put_slice(lane->sink, &(struct timeline_slice){start, end, (int64_t)cycles, label,
                                                            .track = track});
    }
}

static struct gauge_style rate_style(const struct timeline *timeline, size_t series) {
    if (series < FIRST_UNIT_SERIES)
        return gauge_style(timeline->profile, (enum gauge)(series - FIRST_GAUGE_SERIES));
    const char *name = label_name(timeline->profile, timeline->series.labels[series]);
    return (struct gauge_style){name, name, "per cycle", 1};
}

void merge_counters(const struct timeline *timeline, size_t index, size_t stride,
                    struct timeline_sink *sink) {
    const struct histogram *histogram = &timeline->histogram;
    struct lane lane = lane_of(timeline, index, stride, sink);
    for (size_t series = FIRST_GAUGE_SERIES; series < timeline->series.count; series++) {
        if (!series_is_rate(&timeline->series, series) || !lane_has(&lane, series))
            continue;
        struct gauge_style style = rate_style(timeline, series);
        double scale = style.scale / (double)lane.cores, last = -1;
        sink_begin_counter(sink, style.name, style.unit);
        for (size_t bin = 0; bin < histogram->bins + stride; bin += stride) {
            double value = bin < histogram->bins
                               ? sink_round(scale * histogram_rate(histogram, index, series, bin,
                                                                   bin + stride))
                               : 0;
            if (value != last)
                sink_put_counter(sink, histogram_edge(histogram, bin), last = value);
        }
    }
}

void merge_write(const struct timeline *timeline, const struct resolution *resolution,
                 const struct overlay *overlay, struct timeline_sink *sink) {
    size_t next_call = 0;
    for (size_t index = 0; index < timeline->histogram.lanes; index++) {
        struct lane lane = lane_of(timeline, index, resolution->stride, sink);
        size_t last = index * timeline->cores_per_lane + lane.cores - 1;
        sink_begin_lane(sink, lane.extent.core, timeline->cores.items[last].core);
        next_call = put_regions(&lane, timeline, next_call, resolution->fold_limit);
        put_bins(&lane, UINT64_MAX);
        for (size_t series = FIRST_UNIT_SERIES; series < timeline->series.first_own; series++)
            if (lane_has(&lane, series))
                put_unit(&lane, series, timeline->series.labels[series]);
        merge_counters(timeline, index, resolution->counter_stride, sink);
        if (overlay)
            overlay_write_lane(overlay, index, sink);
    }
}

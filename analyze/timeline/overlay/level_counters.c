/* Readings may be recorded in any order, so a bin keeps only what no order changes: its greatest
 * reading and its last. */
#include "analyze/timeline/overlay/level_counters.h"

enum { MOST_BINS = 1000, MOST_CELLS = 1 << 20 };

static size_t level_names(const struct level_counters *levels) {
    return levels->timeline->trace->catalog.names[SPACE_LEVEL].count;
}

bool level_counters_init(struct level_counters *levels, const struct timeline *timeline,
                         uint64_t most_readings, struct error *error) {
    *levels = (struct level_counters){.timeline = timeline, .most_readings = most_readings};
    size_t tracks = MAX(timeline->cores.count * level_names(levels), 1);
    return histogram_init(&levels->shape, timeline->window, MIN(MOST_CELLS / tracks, MOST_BINS), 0,
                          0, error);
}

static void release_track(struct level_track *track) {
    free(track->readings.items);
    free(track->bins);
}

void level_counters_release(struct level_counters *levels) {
    for (size_t i = 0; i < levels->tracks.count; i++)
        release_track(&levels->tracks.items[i]);
    free(levels->tracks.items);
    map_release(&levels->track_of);
    histogram_release(&levels->shape);
}

static int compare_readings(const void *left, const void *right) {
    const struct level_reading *a = left, *b = right;
    return a->at.cycle != b->at.cycle ? COMPARE(a->at.cycle, b->at.cycle)
           : a->block != b->block     ? COMPARE(a->block, b->block)
                                      : COMPARE(a->at.order, b->at.order);
}

static void keep_later(struct level_reading *last, bool *used, const struct level_reading *next) {
    if (!*used || compare_readings(next, last) > 0)
        *last = *next;
    *used = true;
}

static struct level_track *find_track(struct level_counters *levels, uint32_t owner, uint32_t name,
                                      struct error *error) {
    uint32_t index = map_find(&levels->track_of, map_pair(owner, name));
    if (index != NO_INDEX)
        return &levels->tracks.items[index];
    index = (uint32_t)levels->tracks.count;
    if (!ARRAY_PUSH(&levels->tracks, error, (struct level_track){.owner = owner, .name = name}) ||
        !map_put(&levels->track_of, map_pair(owner, name), index, error))
        return NULL;
    struct level_track *track = &levels->tracks.items[index];
    track->bins = allocate(levels->shape.bins, sizeof *track->bins, error);
    return track->bins ? track : NULL;
}

/* Goes back through the copies: all of them while they are listed, and then those that matter to
 * the bins. */
bool level_counters_add(struct level_counters *levels, const struct mark *mark,
                        struct error *error) {
    const struct window *window = &levels->shape.window;
    uint32_t owner = timeline_find_core(levels->timeline, mark->core);
    if (owner == NO_INDEX || mark->event.cycle >= window->to)
        return true;
    struct level_track *track = find_track(levels, owner, mark->event.name, error);
    if (!track)
        return false;
    levels->readings = events_add(levels->readings, 1,
                                  mark_count(mark, (struct starts){window->from, window->to}));
    bool listed = levels->readings <= levels->most_readings;
    struct level_reading reading = {.block = mark->block, .value = (int64_t)mark->event.value};
    for (uint64_t before = window->to; mark_last_before(mark, before, &reading.at);) {
        uint64_t cycle = reading.at.cycle;
        if (cycle < window->from) {
            keep_later(&track->held, &track->is_held, &reading);
            break;
        }
        if (listed && !ARRAY_PUSH(&track->readings, error, reading))
            return false;
        size_t index = histogram_bin(&levels->shape, cycle);
        uint64_t start = histogram_edge(&levels->shape, index);
        struct level_bin *bin = &track->bins[index];
        bin->peak = bin->used ? MAX(bin->peak, reading.value) : reading.value;
        bin->at_start |= cycle == start;
        keep_later(&bin->last, &bin->used, &reading);
        before = listed || cycle == start ? cycle : start + 1;
    }
    return true;
}

void level_counters_settled(const struct level_counters *levels, uint64_t *cycles) {
    for (uint32_t owner = 0; owner < levels->timeline->cores.count; owner++) {
        cycles[owner] = UINT64_MAX;
        for (uint32_t name = 0; name < level_names(levels) && cycles[owner] > 0; name++) {
            uint32_t index = map_find(&levels->track_of, map_pair(owner, name));
            cycles[owner] = index == NO_INDEX
                                ? 0
                                : MIN(cycles[owner], levels->tracks.items[index].held.at.cycle);
        }
    }
}

/* Carries each reading on into the bins through which it holds. */
static void carry_readings(const struct level_counters *levels, struct level_track *track) {
    bool is_held = track->is_held;
    int64_t held = track->held.value;
    for (struct level_bin *bin = track->bins; bin < track->bins + levels->shape.bins; bin++) {
        if (is_held && !bin->at_start)
            bin->peak = bin->used ? MAX(bin->peak, held) : held;
        held = bin->used ? bin->last.value : held;
        bin->used = is_held = is_held || bin->used;
    }
}

static int compare_tracks(const void *left, const void *right) {
    const struct level_track *a = left, *b = right;
    return COMPARE(map_pair(a->owner, a->name), map_pair(b->owner, b->name));
}

static void raise_peak(struct level_bin *bin, const struct level_bin *other) {
    if (other->used && (!bin->used || other->peak > bin->peak))
        *bin = *other;
}

/* Puts the tracks in order. A lane of several cores gets the peaks of them all. */
static void gather_lanes(struct level_counters *levels) {
    struct level_track *tracks = levels->tracks.items;
    for (size_t i = 0; i < levels->tracks.count; i++) {
        carry_readings(levels, &tracks[i]);
        tracks[i].owner /= (uint32_t)levels->timeline->cores_per_lane;
    }
    ARRAY_SORT(&levels->tracks, compare_tracks);
    size_t kept = 0;
    for (size_t i = 0; i < levels->tracks.count; i++) {
        if (kept == 0 || compare_tracks(&tracks[kept - 1], &tracks[i]) != 0) {
            tracks[kept++] = tracks[i];
            continue;
        }
        for (size_t bin = 0; bin < levels->shape.bins; bin++)
            raise_peak(&tracks[kept - 1].bins[bin], &tracks[i].bins[bin]);
        release_track(&tracks[i]);
    }
    levels->tracks_drawn = levels->tracks.count = kept;
}

/* Of the readings in one cycle, the last recorded holds. */
static void put_readings(const struct level_counters *levels, const struct level_track *track,
                         struct timeline_sink *sink) {
    const struct level_reading *readings = track->readings.items;
    uint64_t from = levels->shape.window.from;
    if (track->is_held && !track->bins[0].at_start)
        sink_put_counter(sink, from, (double)track->held.value);
    for (size_t i = 0; i < track->readings.count; i++)
        if (i + 1 == track->readings.count || readings[i + 1].at.cycle > readings[i].at.cycle)
            sink_put_counter(sink, readings[i].at.cycle, (double)readings[i].value);
}

static void put_peaks(const struct level_counters *levels, const struct level_track *track,
                      struct timeline_sink *sink) {
    struct level_bin last = {0};
    for (size_t first = 0; first < levels->shape.bins; first += levels->stride) {
        struct level_bin wide = {0};
        for (size_t bin = first; bin < MIN(first + levels->stride, levels->shape.bins); bin++)
            raise_peak(&wide, &track->bins[bin]);
        if (wide.used && (!last.used || wide.peak != last.peak))
            sink_put_counter(sink, histogram_edge(&levels->shape, first), (double)wide.peak);
        last = wide;
    }
}

static void put_track(const struct level_counters *levels, const struct level_track *track,
                      struct timeline_sink *sink) {
    sink_begin_counter(sink, trace_name(levels->timeline->trace, SPACE_LEVEL, track->name),
                       levels->stride ? "(peak)" : "(level)");
    (levels->stride ? put_peaks : put_readings)(levels, track, sink);
}

uint64_t level_counters_fit(struct level_counters *levels, uint64_t most_events) {
    gather_lanes(levels);
    bool listed =
        levels->readings <= levels->most_readings && levels->timeline->cores_per_lane == 1;
    for (size_t i = 0; listed && i < levels->tracks.count; i++)
        ARRAY_SORT(&levels->tracks.items[i].readings, compare_readings);
    for (levels->stride = !listed;; levels->stride = MAX(2 * levels->stride, 1)) {
        struct timeline_sink sink = {0};
        for (size_t i = 0; i < levels->tracks.count; i++)
            put_track(levels, &levels->tracks.items[i], &sink);
        if (sink.events > most_events && levels->stride < levels->shape.bins)
            continue;
        /* At the widest, each track is one event. */
        levels->tracks_drawn = (size_t)MIN(levels->tracks.count, most_events);
        return MIN(sink.events, most_events);
    }
}

void level_counters_write(const struct level_counters *levels, size_t lane,
                          struct timeline_sink *sink) {
    size_t first = 0;
    for (size_t end = levels->tracks_drawn; first < end;) {
        size_t middle = first + (end - first) / 2;
        if (levels->tracks.items[middle].owner < lane)
            first = middle + 1;
        else
            end = middle;
    }
    for (; first < levels->tracks_drawn && levels->tracks.items[first].owner == lane; first++)
        put_track(levels, &levels->tracks.items[first], sink);
}

bool level_counters_explain(const struct level_counters *levels, struct notes *notes,
                            struct error *error) {
    if (levels->stride == 0 || levels->tracks.count == 0)
        return true;
    uint64_t width = histogram_edge(&levels->shape, levels->stride) - levels->shape.window.from;
    size_t left_out = levels->tracks.count - levels->tracks_drawn;
    return (levels->tracks_drawn == 0 ||
            notes_add(notes, error, "levels show their peak in each bin of %s, not every reading",
                      length_text(levels->timeline->profile, width).text)) &&
           (left_out == 0 ||
            notes_add(notes, error, "%s of %s counters of levels do not fit --max-events",
                      number_unsigned(left_out).text, number_unsigned(levels->tracks.count).text));
}

#include "analyze/timeline/sink.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>

static const double LONGEST_NANOSECONDS = 1e15;

struct axis axis_make(const struct window *window, double nanoseconds_per_cycle) {
    struct axis axis = {.origin = window->from, .scale = nanoseconds_per_cycle};
    for (; (double)(window->end - window->from) * axis.scale > LONGEST_NANOSECONDS;
         axis.shrinking++)
        axis.scale /= 10;
    axis.cycles_per_step = fmax(ceil(1 / axis.scale - 1e-9), 1);
    return axis;
}

static uint64_t axis_time(const struct axis *axis, uint64_t cycle) {
    return (uint64_t)(int64_t)((double)(cycle - axis->origin) * axis->scale + 0.5);
}

static void leave_ended_regions(struct timeline_sink *sink, uint64_t cycle) {
    while (sink->depth > 0 && sink->open[sink->depth - 1].end <= cycle)
        sink->depth--;
}

/* The time of a cycle inside the open regions. Above 1 GHz a region's last cycle could round to its
 * end, where a viewer would draw it outside; so the last few are moved back by a nanosecond. */
static inline uint64_t nested_time(const struct timeline_sink *sink, uint64_t cycle) {
    const struct axis *axis = &sink->header->axis;
    uint64_t time = axis_time(axis, cycle);
    if (sink->depth == 0)
        return time;
    const struct sink_region *region = &sink->open[sink->depth - 1];
    if (cycle >= region->end)
        return region->end_time;
    double cycles_left = (double)(region->end - cycle);
    if ((double)(int64_t)(region->end_time - time) * axis->cycles_per_step < cycles_left) {
        uint64_t steps = (uint64_t)ceil(cycles_left / axis->cycles_per_step);
        time = region->end_time - MIN(steps, region->end_time);
    }
    return MAX(time, region->start_time);
}

uint32_t sink_id_base(const struct timeline_header *header) {
    uint32_t base = 1000;
    while (base <= header->last_core)
        base *= 10;
    return base;
}

void sink_enter_lane(struct timeline_sink *sink, uint32_t core, const char *name) {
    sink->core = core;
    sink->depth = 0;
    sink->format->lane(sink, name);
}

void sink_begin_lane(struct timeline_sink *sink, uint32_t first_core, uint32_t last_core) {
    sink->events += LANE_EVENTS;
    if (!sink->format)
        return;
    const struct profile *profile = sink->header->profile;
    const char *given = first_core == last_core && first_core != ALL_CORES
                            ? profile_core_name(profile, first_core)
                            : NULL;
    sink->name.size = 0;
    if (first_core == ALL_CORES)
        buffer_append_text(&sink->name, profile->cores > 1 ? "All cores" : "Run");
    else if (given)
        buffer_printf(&sink->name, isdigit((unsigned char)*given) ? "Core %s" : "%s", given);
    else
        buffer_printf(&sink->name,
                      first_core == last_core ? "Core %" PRIu32 : "Cores %" PRIu32 "–%" PRIu32,
                      first_core, last_core);
    buffer_append_text(&sink->name, profile->complete ? "" : " (INCOMPLETE)");
    sink_enter_lane(sink, first_core == ALL_CORES ? 0 : first_core, buffer_text(&sink->name));
}

struct sink_region sink_enter_region(struct timeline_sink *sink, uint64_t start, uint64_t end) {
    leave_ended_regions(sink, start);
    struct sink_region region = {end, nested_time(sink, start), nested_time(sink, end)};
    if (sink->depth < LIMIT_NESTING)
        sink->open[sink->depth++] = region;
    return region;
}

uint32_t sink_add_track(struct timeline_sink *sink, uint32_t label, size_t copy, bool named) {
    sink->events += named ? TRACK_EVENTS : 0;
    sink->tracks++;
    if (sink->format) {
        const char *unit = label_name(sink->header->profile, label);
        sink->name.size = 0;
        buffer_printf(&sink->name, copy ? "%s (%zu)" : "%s", *unit ? unit : "(unit)", copy + 1);
        sink->format->track(sink, sink->tracks, label, named ? buffer_text(&sink->name) : NULL);
    }
    return sink->tracks;
}

void sink_put_slice(struct timeline_sink *sink, const struct timeline_slice *slice) {
    sink->events++;
    if (!sink->format)
        return;
    const struct axis *axis = &sink->header->axis;
    uint64_t start, end;
    if (slice->region) {
        struct sink_region region = sink_enter_region(sink, slice->start, slice->end);
        start = region.start_time;
        end = region.end_time;
    } else if (slice->track == MAIN_TRACK) {
        leave_ended_regions(sink, slice->start);
        start = nested_time(sink, slice->start);
        end = nested_time(sink, slice->end);
    } else {
        start = axis_time(axis, slice->start);
        end = axis_time(axis, slice->end);
    }
    sink->format->slice(sink, slice, start, MAX(start, end));
}

void sink_begin_counter(struct timeline_sink *sink, const char *name, const char *unit) {
    sink->counter.name = name;
    sink->counter.unit = unit;
    sink->counter.is_new = true;
}

double sink_round(double value) {
    double scale = 1000;
    while (value > 0 && value * scale < 100 && scale < 1e22)
        scale *= 10;
    return value == floor(value) ? value : round(value * scale) / scale;
}

void sink_put_counter(struct timeline_sink *sink, uint64_t cycle, double value) {
    sink->events++;
    if (sink->format)
        sink->format->counter(sink, axis_time(&sink->header->axis, cycle), sink_round(value));
    sink->counter.is_new = false;
}

uint32_t sink_add_flow_track(struct timeline_sink *sink) {
    sink->events += TRACK_EVENTS;
    uint32_t last_label = FIRST_MEASURE_LABEL + (uint32_t)sink->header->profile->measures.count;
    sink->format->track(sink, ++sink->tracks, last_label, "Flows");
    return sink->tracks;
}

void sink_put_flow(struct timeline_sink *sink, uint32_t core, uint64_t cycle,
                   const struct timeline_flow *flow) {
    sink->events++;
    sink_enter_lane(sink, core, NULL);
    sink->format->flow(sink, flow, axis_time(&sink->header->axis, cycle));
}

bool sink_close(struct timeline_sink *sink, bool ok, struct error *error) {
    if (!sink)
        return ok;
    ok = ok && buffer_check(&sink->name, error);
    buffer_release(&sink->name);
    sink->format->close(sink);
    return ok;
}

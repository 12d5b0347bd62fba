#include "analyze/timeline/sink.h"

#include <ctype.h>
#include <inttypes.h>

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
    sink->core = first_core == ALL_CORES ? 0 : first_core;
    sink->nest.depth = 0;
    sink->format->lane(sink, buffer_text(&sink->name));
}

void sink_resume_lane(struct timeline_sink *sink, uint32_t core) {
    sink->core = core;
    sink->nest.depth = 0;
    sink->format->lane(sink, NULL);
}

void sink_resume_region(struct timeline_sink *sink, uint64_t start, uint64_t end) {
    axis_nest_open(&sink->nest, &sink->header->axis, start, end);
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
        struct axis_frame frame = axis_nest_open(&sink->nest, axis, slice->start, slice->end);
        start = frame.begin_time;
        end = frame.end_time;
    } else if (slice->track == MAIN_TRACK) {
        axis_nest_reach(&sink->nest, slice->start);
        start = axis_nest_time(&sink->nest, axis, slice->start);
        end = axis_nest_time(&sink->nest, axis, slice->end);
    } else {
        start = axis_time(axis, slice->start);
        end = axis_time(axis, slice->end);
    }
    sink->format->slice(sink, slice, start, MAX(start, end));
}

void sink_put_counter(struct timeline_sink *sink, enum gauge gauge, uint64_t cycle, double value) {
    sink->events++;
    if (sink->format)
        sink->format->counter(sink, gauge, axis_time(&sink->header->axis, cycle), value);
}

bool sink_close(struct timeline_sink *sink, bool ok, struct error *error) {
    if (!sink)
        return ok;
    ok = ok && buffer_check(&sink->name, error);
    buffer_release(&sink->name);
    sink->format->close(sink);
    return ok;
}

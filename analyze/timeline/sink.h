/* Every exported timeline is written to a sink, as lanes, tracks, slices, counters and flows. The
 * sink turns cycles into nanoseconds and chooses names; a `struct timeline_format` writes the
 * bytes.
 *
 * A lane is one core or several, and a viewer shows it as a process. Its main track has the regions
 * and the exec and stall slices, which come in order of start, parents first. Each unit's busy
 * slices are on tracks of their own. */
#pragma once

#include "analyze/scope/window.h"
#include "analyze/timeline/series.h"
#include "format/trace/trace.h"

/* What a lane and a track count towards --max-events, for their names and their order. */
enum { LANE_EVENTS = 5, TRACK_EVENTS = 2 };
enum { MAIN_TRACK = 0 };
#define ALL_CORES UINT32_MAX /* as a lane's first core: it stands for the whole run */

/* Turns cycles into the whole nanoseconds that a trace viewer counts in. */
struct axis {
    uint64_t origin;
    double scale;           /* nanoseconds per cycle */
    double cycles_per_step; /* the most cycles that round to one nanosecond */
    unsigned shrinking;     /* powers of ten by which the scale is less than was asked */
};

/* A viewer reads times as doubles, so a window too long for those to be exact is shrunk. */
struct axis axis_make(const struct window *window, double nanoseconds_per_cycle);

/* What a format is told before the first event. */
struct timeline_header {
    const struct profile *profile;
    const struct trace *trace; /* names the slices' sites; NULL if they have none */
    uint32_t last_core;
    unsigned threads; /* that a format may use */
    struct axis axis;
    const char *main_track_name;
    const char *lane_remark; /* shown beside each lane's name; or NULL */
};

struct timeline_slice {
    uint64_t start, end;      /* where it is drawn, in cycles */
    int64_t cycles;           /* the exact number that it stands for, or UNKNOWN_COUNT */
    uint32_t label, track;    /* see label_name and sink_add_track */
    uint32_t site, waits_for; /* as in a struct event */
    const char *region;       /* a region's name, in place of the label; or NULL */
};

/* One end of an arrow. */
struct timeline_flow {
    const char *name;
    uint64_t id;    /* as recorded */
    uint32_t arrow; /* which only its two ends share; or 0 for an end alone */
    uint32_t track;
    enum event_kind kind;
};

/* A format's own state starts with one of these. All zero is a sink that only counts events. */
struct timeline_sink {
    const struct timeline_format *format;
    const struct timeline_header *header;
    uint64_t events;
    uint32_t core;   /* the first of the current lane */
    uint32_t tracks; /* added so far, in all lanes */
    size_t depth;
    struct sink_region {
        uint64_t end, start_time, end_time;
    } open[LIMIT_NESTING]; /* the regions open on the main track */
    struct {
        const char *name, *unit;
        bool is_new; /* it has no value yet */
    } counter;
    struct buffer name; /* where a lane's or a track's name is composed */
};

/* Times are in nanoseconds. A failure shows later, in `join` or when the output closes. */
struct timeline_format {
    /* Events go to the lane of `sink->core` from now on. `name` is NULL if it was begun before. */
    void (*lane)(struct timeline_sink *sink, const char *name);
    /* `name` may be NULL. Tracks are shown in order of label. */
    void (*track)(struct timeline_sink *sink, uint32_t track, uint32_t label, const char *name);
    void (*slice)(struct timeline_sink *sink, const struct timeline_slice *slice, uint64_t start,
                  uint64_t end);
    void (*counter)(struct timeline_sink *sink, uint64_t time, double value);
    void (*flow)(struct timeline_sink *sink, const struct timeline_flow *flow, uint64_t time);

    /* Makes a sink that another thread can fill with the main track's slices, or returns NULL.
     * `join` moves what it holds to the output, and leaves it empty. */
    struct timeline_sink *(*fork)(struct timeline_sink *sink, struct error *error);
    bool (*join)(struct timeline_sink *sink, struct timeline_sink *forked, struct error *error);
    /* Frees the format's state. A sink that was not forked ends its output first. */
    void (*close)(struct timeline_sink *sink);
};

/* What a core's number is added to, to make a process id. Perfetto prints an id after each name,
 * so ids start well above the cores' numbers. */
uint32_t sink_id_base(const struct timeline_header *header);

void sink_begin_lane(struct timeline_sink *sink, uint32_t first_core, uint32_t last_core);

/* A forked sink starts by entering its lane, with no name, and then each region that is open. */
void sink_enter_lane(struct timeline_sink *sink, uint32_t core, const char *name);
struct sink_region sink_enter_region(struct timeline_sink *sink, uint64_t start, uint64_t end);

/* Adds a track for a unit, and returns its number. `copy` counts the unit's tracks from 0. */
uint32_t sink_add_track(struct timeline_sink *sink, uint32_t label, size_t copy, bool named);

void sink_put_slice(struct timeline_sink *sink, const struct timeline_slice *slice);

/* A lane's counters come one after another. Each value holds until the next. */
void sink_begin_counter(struct timeline_sink *sink, const char *name, const char *unit);
void sink_put_counter(struct timeline_sink *sink, uint64_t cycle, double value);

/* A counter's value as it is written: to thousandths, or to three digits where that is finer. */
double sink_round(double value);

/* Adds the lane's track for the ends of arrows. These follow all lanes, in order of time; `core` is
 * the first of the end's lane. */
uint32_t sink_add_flow_track(struct timeline_sink *sink);
void sink_put_flow(struct timeline_sink *sink, uint32_t core, uint64_t cycle,
                   const struct timeline_flow *flow);

/* Takes NULL too. Returns `ok`, or false if the sink ran out of memory. */
bool sink_close(struct timeline_sink *sink, bool ok, struct error *error);

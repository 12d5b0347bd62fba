/* What a timeline is drawn from, whether it was merged from a trace or laid out from a profile.
 * Pieces come lane by lane: its regions and slices in order, parents first; then its tracks, each
 * with its busy slices; and its counters. */
#pragma once

#include "analyze/timeline/series.h"

enum piece_kind { PIECE_LANE, PIECE_REGION, PIECE_SLICE, PIECE_TRACK, PIECE_BUSY, PIECE_COUNTER };

/* What a piece takes of --max-events: a lane and a track must be named and put in order. */
enum { LANE_EVENTS = 5, TRACK_EVENTS = 2 };

struct piece {
    enum piece_kind kind;
    uint32_t label;      /* a slice's or a track's; a counter's gauge */
    uint64_t start, end; /* where to draw it; a lane's first and last core */
    int64_t cycles;      /* what it stands for, exactly; or UNKNOWN_COUNT */
    const char *name;    /* a region's */
    double value;        /* a counter's, in its gauge's unit */
};

/* A lane's `start` if it stands for the whole run. */
#define ALL_CORES UINT64_MAX

/* With no `put`, it only counts. */
struct piece_sink {
    void (*put)(struct piece_sink *sink, const struct piece *piece);
    uint64_t events;
};

static inline void piece_put(struct piece_sink *sink, struct piece piece) {
    sink->events += piece.kind == PIECE_LANE    ? LANE_EVENTS
                    : piece.kind == PIECE_TRACK ? TRACK_EVENTS
                                                : 1;
    if (sink->put)
        sink->put(sink, &piece);
}

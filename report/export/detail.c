/* Threads format the regions and the exec and stall slices of their blocks. Busy slices wait for
 * their block's turn, since the thread that one goes on depends on those before it. */
#include "report/export/detail.h"

#include "format/trace/cursor.h"
#include "report/output/escape.h"

enum { TRACKS_TRIED = 32, USUAL_EVENT_BYTES = 160 };

struct worker {
    struct buffer text;
    ARRAY(struct event) busy;
    struct chrome_pen pen;
    struct cursor cursor;
};

struct track {
    struct chrome_thread thread;
    uint64_t start, end; /* of all that is on it */
};

/* A unit that overlaps itself has several tracks. */
struct unit {
    ARRAY(struct track) tracks;
    size_t turn; /* among those past the first few */
    size_t lane; /* whose tracks they are, from 1 */
};

struct detail {
    const struct timeline_budget *budget;
    struct chrome_sink *sink;
    struct worker *workers;
    struct unit *units; /* by slice */
    size_t lanes;       /* begun so far */
    uint64_t spare_events;
};

static struct piece piece_of(const struct window *window, uint64_t start, uint64_t end) {
    struct piece piece = {.start = window_clip(window, start), .end = window_clip(window, end)};
    piece.cycles = (int64_t)(piece.end - piece.start);
    return piece;
}

static void put_call(struct worker *worker, const struct timeline *timeline,
                     const struct region_call *call, bool is_new) {
    if (!call_is_shown(call, &timeline->window))
        return;
    struct piece piece = piece_of(&timeline->window, call->begin, call->end);
    piece.name = trace_name(timeline->trace, SPACE_REGION, call->name);
    if (is_new)
        chrome_put_region(&worker->pen, &piece);
    else
        axis_nest_open(&worker->pen.nest, &worker->pen.file->axis, piece.start, piece.end);
}

static void put_slice(struct chrome_pen *pen, const struct chrome_thread *thread,
                      const struct window *window, const struct event *event) {
    struct piece piece = piece_of(window, event->cycle, event->cycle + event->value);
    piece.label = FIRST_MEASURE_LABEL + event->name;
    chrome_put_slice(pen, thread, &piece, event->site, event->waits_for);
}

/* Goes through the block beside its binned, which has a call for each begin. `picked_depth` counts
 * the open regions that are picked. */
static bool put_events(struct worker *worker, const struct timeline *timeline,
                       const struct block_bins *binned, size_t picked_depth, struct error *error) {
    const struct window *window = &timeline->window;
    size_t next_call = binned->block->depth;
    struct cursor *cursor = &worker->cursor;
    uint64_t slices_left = binned->counts.slices;
    cursor_init(cursor, timeline->trace, binned->block);
    while ((slices_left > 0 || next_call < binned->calls.count) && cursor_next(cursor)) {
        for (const struct event *event = cursor->events; event < cursor->events + cursor->count;
             event++) {
            if (event->kind == EVENT_BEGIN) {
                const struct region_call *call = &binned->calls.items[next_call++];
                picked_depth += call->picked;
                put_call(worker, timeline, call, true);
            } else if (event->kind == EVENT_END) {
                picked_depth -= picked_depth > 0;
            } else if (event->kind != EVENT_AMOUNT && picked_depth > 0 &&
                       window_meets(window, event->cycle, event->cycle + event->value)) {
                slices_left--;
                if (event->kind != EVENT_BUSY)
                    put_slice(&worker->pen, NULL, window, event);
                else if (!ARRAY_PUSH(&worker->busy, error, *event))
                    return false;
            }
        }
    }
    return cursor_finish(cursor, error);
}

static int compare_starts(const void *left, const void *right) {
    const struct event *a = left, *b = right;
    return a->cycle != b->cycle ? COMPARE(a->cycle, b->cycle) : COMPARE(a->value, b->value);
}

static bool visit(void *context, unsigned index, struct block_bins *binned, struct error *error) {
    struct detail *detail = context;
    struct worker *worker = &detail->workers[index];
    const struct timeline *timeline = &detail->budget->timeline;
    uint32_t continued = call_list_complete(&timeline->call_list, binned);
    size_t picked_depth = timeline->scope.regions.count == 0; /* the run itself counts as one */
    worker->text.size = worker->busy.count = 0;
    buffer_reserve(&worker->text, (size_t)binned->counts.slices * USUAL_EVENT_BYTES);
    chrome_pen_init(&worker->pen, detail->sink->file, &worker->text, binned->block->summary.core);
    for (uint32_t i = 0; i < binned->block->depth; i++) {
        picked_depth += binned->calls.items[i].picked;
        put_call(worker, timeline, &binned->calls.items[i], i >= continued);
    }
    if (!put_events(worker, timeline, binned, picked_depth, error))
        return false;
    ARRAY_SORT(&worker->busy, compare_starts);
    return buffer_check(&worker->text, error);
}

static bool track_takes(struct track *track, const struct event *event) {
    uint64_t end = event->cycle + event->value;
    if (event->cycle < track->end && end > track->start)
        return false;
    track->start = MIN(track->start, event->cycle);
    track->end = MAX(track->end, end);
    return true;
}

/* The first track with room. Past the first few, only the one whose turn it is is tried. */
static struct track *find_track(struct detail *detail, const struct event *event,
                                struct error *error) {
    struct unit *unit = &detail->units[event->name];
    if (unit->lane != detail->lanes)
        unit->tracks.count = unit->turn = 0;
    unit->lane = detail->lanes;
    size_t count = unit->tracks.count;
    for (size_t i = 0; i < MIN(count, TRACKS_TRIED); i++)
        if (track_takes(&unit->tracks.items[i], event))
            return &unit->tracks.items[i];
    if (count > TRACKS_TRIED) {
        struct track *track =
            &unit->tracks.items[TRACKS_TRIED + unit->turn++ % (count - TRACKS_TRIED)];
        if (track_takes(track, event))
            return track;
    }
    /* The budget allows for one thread a unit, so further ones are named while events are spare. */
    bool named = count == 0 || detail->spare_events >= TRACK_EVENTS;
    detail->spare_events -= count > 0 && named ? TRACK_EVENTS : 0;
    struct track track = {chrome_add_thread(&detail->sink->pen, detail->sink->file,
                                            FIRST_MEASURE_LABEL + event->name, count, named),
                          event->cycle, event->cycle + event->value};
    return ARRAY_PUSH(&unit->tracks, error, track) ? &unit->tracks.items[count] : NULL;
}

/* Begins the lanes up to a core's, each with its counters. */
static void reach_core(struct detail *detail, uint32_t core) {
    const struct timeline *timeline = &detail->budget->timeline;
    for (;
         detail->lanes < timeline->cores.count && timeline->cores.items[detail->lanes].core <= core;
         detail->lanes++) {
        uint64_t next = timeline->cores.items[detail->lanes].core;
        piece_put(&detail->sink->sink, (struct piece){PIECE_LANE, .start = next, .end = next});
        merge_counters(timeline, detail->lanes, detail->budget->resolution.counter_stride,
                       &detail->sink->sink);
    }
}

static bool commit(void *context, unsigned index, struct block_bins *binned, struct error *error) {
    struct detail *detail = context;
    struct worker *worker = &detail->workers[index];
    struct stream *stream = detail->sink->stream;
    reach_core(detail, binned->block->summary.core);
    stream_write(stream, worker->text.bytes, worker->text.size);
    for (size_t i = 0; i < worker->busy.count && stream_drain(stream); i++) {
        const struct track *track = find_track(detail, &worker->busy.items[i], error);
        if (!track)
            return false;
        put_slice(&detail->sink->pen, &track->thread, &detail->budget->timeline.window,
                  &worker->busy.items[i]);
    }
    return stream_check(stream, error);
}

bool detail_write(struct chrome_sink *sink, const struct timeline_budget *budget,
                  struct error *error) {
    const struct timeline *timeline = &budget->timeline;
    size_t slices = timeline->trace->catalog.names[SPACE_SLICE].count;
    unsigned threads = timeline->options->threads;
    struct detail detail = {.budget = budget,
                            .sink = sink,
                            .workers = allocate(threads, sizeof *detail.workers, error),
                            .units = allocate(slices, sizeof *detail.units, error),
                            .spare_events = budget->spare_events};
    struct timeline_pass pass = {&detail, KEEP_ALL_CALLS, visit, commit};
    bool ok =
        detail.workers && detail.units &&
        escaped_names_init(&sink->file->sites, timeline->trace, SPACE_SITE, escape_json, error) &&
        timeline_read(timeline, &pass, error);
    for (unsigned i = 0; detail.workers && i < threads; i++) {
        buffer_release(&detail.workers[i].text);
        free(detail.workers[i].busy.items);
    }
    for (size_t i = 0; detail.units && i < slices; i++)
        free(detail.units[i].tracks.items);
    free(detail.workers);
    free(detail.units);
    return ok;
}

/* Each thread writes its block's main track to a forked sink. Busy slices are written in the
 * blocks' order, because the track that one goes on depends on those before it. A block with
 * repeats may give any number of events, so all of it is written in its turn, a batch at a time. */
#include "analyze/timeline/budget.h"

#include "format/trace/cursor.h"

enum { TRACKS_TRIED = 32, BATCH_EVENTS = 1 << 16 };

struct worker {
    struct timeline_sink *sink;
    ARRAY(struct event) busy;  /* outside repeats, in order of start */
    ARRAY(struct event) batch; /* of busy slices, to be written next */
    struct cursor cursor;
};

struct track {
    uint32_t number;
    uint64_t end; /* of its last slice */
};

/* A unit that overlaps itself has several tracks. */
struct unit {
    ARRAY(struct track) tracks;
    size_t turn; /* counts tries among the tracks past TRACKS_TRIED */
    size_t lane; /* whose tracks they are, from 1 */
};

struct detail {
    const struct timeline_budget *budget;
    struct timeline_sink *sink;
    struct worker *workers;
    struct unit *units; /* by slice */
    size_t lanes;       /* begun so far */
    uint64_t spare_events;
};

static void put_call(struct timeline_sink *sink, const struct timeline *timeline,
                     const struct region_call *call, bool is_new) {
    const struct window *window = &timeline->window;
    if (!call_is_shown(call, window))
        return;
    if (is_new)
        merge_put_call(timeline, call, sink);
    else
        sink_enter_region(sink, window_clip(window, call->begin), window_clip(window, call->end));
}

static void put_slice(struct timeline_sink *sink, uint32_t track, const struct window *window,
                      const struct event *event) {
    uint64_t start = window_clip(window, event->cycle),
             end = window_clip(window, event->cycle + event->value);
    sink_put_slice(sink, &(struct timeline_slice){start, end, (int64_t)(end - start),
                                                  FIRST_MEASURE_LABEL + event->name, track,
                                                  event->site, event->waits_for, NULL});
}

static int compare_starts(const void *left, const void *right) {
    const struct event *a = left, *b = right;
    return a->cycle != b->cycle   ? COMPARE(a->cycle, b->cycle)
           : a->value != b->value ? COMPARE(a->value, b->value)
           : a->name != b->name   ? COMPARE(a->name, b->name)
           : a->site != b->site   ? COMPARE(a->site, b->site)
                                  : COMPARE(a->waits_for, b->waits_for);
}

static struct event slice_at(const struct outline_event *slice, uint64_t cycle) {
    return (struct event){cycle,       slice->value,     slice->name,
                          slice->site, slice->waits_for, slice->kind};
}

/* Where the events in a block's repeats go. */
struct repeat_writer {
    struct detail *detail;
    struct worker *worker;
    size_t written;
    const struct outline_event *busy; /* the slice whose copies are being listed */
    struct error *error;
};

static bool is_on_main_track(void *context, const struct outline_event *event) {
    (void)context;
    return event->kind == EVENT_BEGIN || event->kind == EVENT_EXEC || event->kind == EVENT_STALL;
}

static bool put_copy(void *context, const struct outline_event *copy, struct error *error) {
    struct repeat_writer *writer = context;
    const struct timeline *timeline = &writer->detail->budget->timeline;
    struct timeline_sink *sink = writer->worker->sink;
    if (copy->kind == EVENT_BEGIN) {
        struct region_call call = call_of_copy(copy, sink->core);
        merge_put_call(timeline, &call, sink);
    } else {
        struct event slice = slice_at(copy, copy->start);
        put_slice(sink, MAIN_TRACK, &timeline->window, &slice);
    }
    return ++writer->written % BATCH_EVENTS != 0 ||
           sink->format->join(writer->detail->sink, sink, error);
}

/* Reads the block's events again; `binned` has a call for each begin among them. */
static bool put_main_track(struct detail *detail, struct worker *worker, struct block_bins *binned,
                           struct error *error) {
    const struct timeline *timeline = &detail->budget->timeline;
    const struct window *window = &timeline->window;
    uint32_t continued = call_list_complete(&timeline->call_list, binned), next_call = 0;
    /* The open regions that are picked. With no --region, the run itself counts as one. */
    size_t picked_depth = timeline->scope.regions.count == 0;
    worker->busy.count = 0;
    sink_enter_lane(worker->sink, binned->block->summary.core, NULL);
    for (; next_call < binned->block->depth; next_call++) {
        picked_depth += binned->calls.items[next_call].picked;
        put_call(worker->sink, timeline, &binned->calls.items[next_call], next_call >= continued);
    }
    struct cursor *cursor = &worker->cursor;
    uint64_t slices_left = binned->counts.slices;
    const struct outer_repeat *repeat = binned->repeats.repeats.items;
    struct repeat_writer writer = {.detail = detail, .worker = worker};
    size_t repeat_depth = 0;
    cursor_init(cursor, timeline->trace, binned->block);
    cursor->folded = true;
    while ((slices_left > 0 || next_call < binned->calls.count ||
            binned->block->summary.repeats > 0) &&
           cursor_next(cursor)) {
        for (const struct event *event = cursor->events; event < cursor->events + cursor->count;
             event++) {
            if (repeat_depth > 0 || event->kind == EVENT_REPEAT) {
                if (repeat_depth == 0 &&
                    !outline_unroll(repeat_list_events(&binned->repeats, repeat++), window,
                                    &(struct outline_visitor){&writer, is_on_main_track, put_copy},
                                    error))
                    return false;
                repeat_depth += event->kind == EVENT_REPEAT;
                repeat_depth -= event->kind == EVENT_REPEAT_END;
            } else if (event->kind == EVENT_BEGIN) {
                const struct region_call *call = &binned->calls.items[next_call++];
                picked_depth += call->picked;
                put_call(worker->sink, timeline, call, true);
            } else if (event->kind == EVENT_END) {
                picked_depth -= picked_depth > 0;
            } else if (event->kind != EVENT_AMOUNT && picked_depth > 0 &&
                       window_meets(window, event->cycle, event->cycle + event->value)) {
                slices_left--;
                if (event->kind != EVENT_BUSY)
                    put_slice(worker->sink, MAIN_TRACK, window, event);
                else if (!ARRAY_PUSH(&worker->busy, error, *event))
                    return false;
            }
        }
    }
    ARRAY_SORT(&worker->busy, compare_starts);
    return cursor_finish(cursor, error);
}

static bool visit(void *context, unsigned index, struct block_bins *binned, struct error *error) {
    struct detail *detail = context;
    return binned->block->summary.repeats > 0 ||
           put_main_track(detail, &detail->workers[index], binned, error);
}

/* A track only goes forward in time, which Perfetto's protobuf needs. */
static bool track_takes(struct track *track, const struct event *event) {
    if (event->cycle < track->end)
        return false;
    track->end = event->cycle + event->value;
    return true;
}

/* Finds a track with room for the slice, or adds one. It tries the first TRACKS_TRIED, and one of
 * the rest in turn, so that the time per slice is bounded. */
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
    /* The budget covers one track for each unit. Further ones get a name only while events are
     * spare. */
    bool named = count == 0 || detail->spare_events >= TRACK_EVENTS;
    detail->spare_events -= count > 0 && named ? TRACK_EVENTS : 0;
    struct track track = {
        sink_add_track(detail->sink, FIRST_MEASURE_LABEL + event->name, count, named),
        event->cycle + event->value};
    return ARRAY_PUSH(&unit->tracks, error, track) ? &unit->tracks.items[count] : NULL;
}

/* Begins the lanes up to a core's, each with its counters. */
static void reach_core(struct detail *detail, uint32_t core) {
    const struct timeline *timeline = &detail->budget->timeline;
    for (;
         detail->lanes < timeline->cores.count && timeline->cores.items[detail->lanes].core <= core;
         detail->lanes++) {
        uint32_t next = timeline->cores.items[detail->lanes].core;
        sink_begin_lane(detail->sink, next, next);
        merge_counters(timeline, detail->lanes, detail->budget->resolution.counter_stride,
                       detail->sink);
        overlay_write_lane(&detail->budget->overlay, detail->lanes, detail->sink);
    }
}

static bool put_busy(struct detail *detail, const struct event *slice, struct error *error) {
    const struct track *track = find_track(detail, slice, error);
    if (track)
        put_slice(detail->sink, track->number, &detail->budget->timeline.window, slice);
    return track != NULL;
}

/* The next busy slice of an outline, and where its copies that are in the window and in `batch`
 * start. NULL at the end. */
static const struct outline_event *next_busy(struct repeat_list *list, struct outline_part *part,
                                             struct starts batch, struct starts *starts) {
    for (const struct outline_event *event; (event = outline_next(part, &list->nest));) {
        *starts =
            (struct starts){MAX(outline_starts(event, list->window).from, batch.from), batch.to};
        if (event->kind == EVENT_BUSY && starts->from < starts->to)
            return event;
    }
    return NULL;
}

static bool add_to_batch(void *context, uint64_t cycle) {
    struct repeat_writer *writer = context;
    return ARRAY_PUSH(&writer->worker->batch, writer->error, slice_at(writer->busy, cycle));
}

/* Writes the repeats' busy slices that start in some cycles, and the block's others that come
 * before them, from `next` on. It halves the cycles until the slices are few enough to sort in
 * memory. */
static bool put_repeated_busy(struct repeat_writer *writer, struct repeat_list *list,
                              struct starts cycles, size_t *next) {
    struct worker *worker = writer->worker;
    struct outline_part part = outline_whole(&list->events);
    struct starts starts;
    uint64_t count = 0, middle = cycles.from + (cycles.to - cycles.from) / 2;
    while ((writer->busy = next_busy(list, &part, cycles, &starts)))
        count += nest_count(&list->nest, writer->busy->start, starts);
    if (!repeat_list_check(list, list->nest.steps, writer->error))
        return false;
    if (count > LIMIT_BLOCK_EVENTS && middle > cycles.from)
        return put_repeated_busy(writer, list, (struct starts){cycles.from, middle}, next) &&
               put_repeated_busy(writer, list, (struct starts){middle, cycles.to}, next);
    worker->batch.count = 0;
    part = outline_whole(&list->events);
    while (count > 0 && (writer->busy = next_busy(list, &part, cycles, &starts)))
        if (!nest_list(&list->nest, writer->busy->start, starts, add_to_batch, writer))
            return false;
    ARRAY_SORT(&worker->batch, compare_starts);
    for (size_t i = 0; i < worker->batch.count;) {
        bool other_first = *next < worker->busy.count &&
                           compare_starts(&worker->busy.items[*next], &worker->batch.items[i]) < 0;
        if (!put_busy(writer->detail,
                      other_first ? &worker->busy.items[(*next)++] : &worker->batch.items[i++],
                      writer->error))
            return false;
    }
    /* There is nothing to join, but a failed write shows here. */
    return count == 0 ||
           writer->detail->sink->format->join(writer->detail->sink, worker->sink, writer->error);
}

static bool commit(void *context, unsigned index, struct block_bins *binned, struct error *error) {
    struct detail *detail = context;
    struct worker *worker = &detail->workers[index];
    struct repeat_writer writer = {detail, worker, .error = error};
    size_t next = 0;
    reach_core(detail, binned->block->summary.core);
    bool ok =
        (binned->block->summary.repeats == 0 || put_main_track(detail, worker, binned, error)) &&
        detail->sink->format->join(detail->sink, worker->sink, error) &&
        put_repeated_busy(&writer, &binned->repeats,
                          (struct starts){0, detail->budget->timeline.window.to}, &next);
    while (ok && next < worker->busy.count)
        ok = put_busy(detail, &worker->busy.items[next++], error);
    return ok;
}

bool detail_write(const struct timeline_budget *budget, struct timeline_sink *sink,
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
    bool ok = detail.workers && detail.units;
    for (unsigned i = 0; ok && i < threads; i++)
        ok = (detail.workers[i].sink = sink->format->fork(sink, error)) != NULL;
    ok = ok && timeline_read(timeline, &pass, error);
    if (ok) /* a core whose blocks are all lost still has its lane */
        reach_core(&detail, UINT32_MAX);
    for (unsigned i = 0; detail.workers && i < threads; i++) {
        ok = sink_close(detail.workers[i].sink, ok, error);
        free(detail.workers[i].busy.items);
        free(detail.workers[i].batch.items);
    }
    for (size_t i = 0; detail.units && i < slices; i++)
        free(detail.units[i].tracks.items);
    free(detail.workers);
    free(detail.units);
    return ok;
}

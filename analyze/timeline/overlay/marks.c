#include "analyze/timeline/overlay/marks.h"

#include "format/trace/decoder.h"
#include "format/trace/scan.h"

/* A mark, or a repeat's start or end. */
struct stored_mark {
    struct event event;
    uint64_t order; /* of a repeat's start: the marks in one pass */
    bool picked;
};

struct worker {
    const struct block *block;
    ARRAY(struct stored_mark) marks;
    struct region_matcher matcher;
    struct decoder_memory memory;
    uint64_t order;
    uint32_t depth, repeat_depth;
    bool picked[LIMIT_NESTING + 1];       /* by the number of regions open */
    size_t repeats[LIMIT_REPEAT_NESTING]; /* those open, in `marks` */
};

struct reading {
    const struct trace *trace;
    const struct mark_visitor *visitor;
    struct worker *workers;
    struct nest nest;
    uint64_t marks_per_pass[LIMIT_REPEAT_NESTING];
};

static bool wants_block(void *context, const struct block_entry *entry) {
    const struct reading *reading = context;
    return entry->summary.amounts > 0 &&
           reading->visitor->wants(reading->visitor->context, &entry->summary);
}

static bool enter_region(struct worker *worker, uint32_t name, struct error *error) {
    uint32_t depth = worker->depth++;
    return region_matcher_enter(&worker->matcher, depth, name, &worker->picked[depth + 1], error);
}

static bool store(struct worker *worker, const struct event *event, struct error *error) {
    struct stored_mark mark = {*event, worker->order, worker->picked[worker->depth]};
    if (event->kind == EVENT_REPEAT) {
        worker->repeats[worker->repeat_depth++] = worker->marks.count;
    } else if (event->kind == EVENT_REPEAT_END) {
        struct stored_mark *start = &worker->marks.items[worker->repeats[--worker->repeat_depth]];
        start->order = worker->order - start->order;
        worker->order = events_add(worker->order, start->event.value - 1, start->order);
    } else {
        worker->order++;
    }
    return ARRAY_PUSH(&worker->marks, error, mark);
}

/* Passes over most slices, which only move the clock. That is far quicker than a cursor. */
static bool next_event(struct decoder *decoder, struct event *event) {
    struct decoder copy = *decoder;
    struct event slice;
    while (decode_slice(&copy, DATED, &slice))
        continue;
    decoder_catch_up(decoder, &copy);
    return (decode_recorded(decoder, WITH_LEVELS_AND_FLOWS, event) ||
            decode_repeat(decoder, event)) &&
           !decoder->malformed;
}

static bool list_marks(void *context, unsigned index, const struct block *block,
                       struct error *error) {
    struct reading *reading = context;
    struct worker *worker = &reading->workers[index];
    worker->block = block;
    worker->marks.count = worker->order = worker->depth = worker->repeat_depth = 0;
    if (block->widths[COLUMN_AMOUNT_CODE] <= AMOUNT_KIND_SHIFT / 8)
        return true;
    bool ok = true;
    for (uint32_t i = 0; ok && i < block->depth; i++)
        ok = enter_region(worker, block->open[i].name, error);
    struct decoder decoder;
    struct event event;
    decoder_init(&decoder, &worker->memory, reading->trace, block);
    while (ok && next_event(&decoder, &event)) {
        if (event.kind >= EVENT_LEVEL)
            ok = store(worker, &event, error);
        else if (event.kind == EVENT_BEGIN)
            ok = enter_region(worker, event.name, error);
        else
            worker->depth -= event.kind == EVENT_END;
    }
    return ok && decoder_finish(&decoder, error);
}

static bool give_marks(void *context, unsigned index, struct error *error) {
    struct reading *reading = context;
    const struct worker *worker = &reading->workers[index];
    const struct block *block = worker->block;
    struct nest *nest = &reading->nest;
    nest->steps = nest->depth = 0;
    for (size_t i = 0; i < worker->marks.count; i++) {
        const struct stored_mark *stored = &worker->marks.items[i];
        if (stored->event.kind == EVENT_REPEAT) {
            reading->marks_per_pass[nest->depth] = stored->order;
            nest_push(nest, stored->event.value, block->repeats[stored->event.name].period);
        } else if (stored->event.kind == EVENT_REPEAT_END) {
            nest->depth--;
        } else {
            struct mark mark = {stored->event,          block->summary.core, stored->picked,
                                block->position,        stored->order,       nest,
                                reading->marks_per_pass};
            if (!reading->visitor->take(reading->visitor->context, &mark, error))
                return false;
        }
    }
    return passes_spend(&nest->steps, 0, error) ||
           FAIL_AT(error, "%s", reading->trace->source->name);
}

bool marks_read(const struct timeline *timeline, const struct mark_visitor *visitor,
                struct error *error) {
    unsigned threads = timeline_threads(timeline);
    struct reading reading = {timeline->trace, visitor,
                              .workers = allocate(threads, sizeof *reading.workers, error)};
    if (!reading.workers)
        return false;
    for (unsigned i = 0; i < threads; i++) {
        reading.workers[i].matcher.trace = timeline->trace;
        reading.workers[i].matcher.globs = &timeline->scope.regions;
        reading.workers[i].picked[0] = timeline->scope.regions.count == 0;
    }
    struct trace_scan scan = {&reading,   wants_block, list_marks,
                              give_marks, threads,     timeline->options->progress};
    bool ok = trace_scan(timeline->trace, &scan, error);
    for (unsigned i = 0; i < threads; i++) {
        region_matcher_release(&reading.workers[i].matcher);
        free(reading.workers[i].marks.items);
    }
    free(reading.workers);
    return ok;
}

struct search {
    const struct mark *mark;
    const struct passes *repeats[LIMIT_REPEAT_NESTING];
    uint64_t before;
    struct mark_copy *best;
};

/* Tries the passes of the repeats from `at` on, which span `reach` together: those that the cycle
 * cuts, and the last that lies wholly before it. `copy` lies before the cycle. */
static void search_from(const struct search *search, size_t at, struct mark_copy copy,
                        uint64_t reach) {
    struct nest *nest = search->mark->nest;
    struct mark_copy *best = search->best;
    if (at == nest->depth) {
        if (copy.cycle != best->cycle ? copy.cycle > best->cycle : copy.order > best->order)
            *best = copy;
        return;
    }
    const struct passes *repeat = search->repeats[at];
    uint64_t marks = search->mark->marks_per_pass[repeat - nest->levels];
    reach -= (repeat->count - 1) * repeat->period;
    struct pass_range cut =
        passes_meeting(repeat->count, repeat->period, copy.cycle, copy.cycle + reach,
                       (struct starts){search->before, search->before});
    /* A cycle cuts at most one pass, unless passes overlap. Only the further ones count as work. */
    nest->steps = events_add(nest->steps, 1, MAX(cut.end - cut.first, 1) - 1);
    for (uint64_t pass = MAX(cut.first, 1) - 1; pass < cut.end && nest->steps <= LIMIT_PASS_STEPS;
         pass++)
        search_from(
            search, at + 1,
            (struct mark_copy){copy.cycle + pass * repeat->period, copy.order + pass * marks},
            reach);
}

bool mark_last_before(const struct mark *mark, uint64_t cycle, struct mark_copy *copy) {
    *copy = (struct mark_copy){mark->event.cycle, mark->order};
    if (copy->cycle >= cycle)
        return false;
    struct search search;
    search.mark = mark;
    search.before = cycle;
    search.best = copy;
    passes_sort(nest_passes(mark->nest), search.repeats);
    search_from(&search, 0, *copy, passes_reach(nest_passes(mark->nest)));
    return true;
}

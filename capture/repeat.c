#include "capture/repeat.h"

#include <inttypes.h>

#include "capture/rows.h"

_Static_assert(QTRACE_REPEAT_EVENTS == LIMIT_BLOCK_EVENTS, "a repeat fits a block");
_Static_assert(QTRACE_REPEAT_NESTING == LIMIT_REPEAT_NESTING, "qtrace.h states the limit");

enum { MOST_IDLE_EVENTS = 128 }; /* for which a core keeps room between repeats */

/* What the events of a pass cover. */
struct extent {
    struct cycle_range all, busy;
    struct cycle_range clocked; /* begins, ends, exec and stall slices */
    uint64_t events;            /* with inner repeats expanded */
};

struct held_repeat {
    uint64_t count, period; /* count is 1 once the repeat has been dropped */
    struct extent body;
    size_t first_event; /* its EVENT_REPEAT among the held events */
    size_t depth;       /* of the regions that are open around it */
};

struct held_repeats {
    ARRAY(struct event) events;        /* a repeat's start and end name its place in `repeats` */
    ARRAY(struct held_repeat) repeats; /* in the order of their starts */
    /* The core's state before the held events. */
    uint64_t clock;
    size_t depth;
    /* Each qtrace_repeat that awaits its end: a place in `repeats`, or NO_INDEX if not held. */
    uint32_t open[LIMIT_REPEAT_NESTING];
    size_t open_count;
    uint64_t too_deep; /* repeats past the limit of nesting; as many ends will be ignored */
    uint32_t kept;     /* how many of `open` are held */
};

static void extend(struct cycle_range *range, struct cycle_range pass, uint64_t reach) {
    if (pass.first <= pass.last)
        cycle_range_extend(range, pass.first, pass.last + reach);
}

static uint64_t reach_of(const struct held_repeat *repeat) {
    return (repeat->count - 1) * repeat->period;
}

static bool moves_clock(const struct held_repeat *repeat) {
    return repeat->body.clocked.first <= repeat->body.clocked.last;
}

/* The innermost held repeat among the first `count` open ones, or NULL. */
static struct held_repeat *innermost(const struct held_repeats *held, size_t count) {
    while (count-- > 0)
        if (held->open[count] != NO_INDEX)
            return &held->repeats.items[held->open[count]];
    return NULL;
}

static void put_start(qtrace_core *core, const struct held_repeat *repeat) {
    bytes_put_varint(&core->staging->repeats, repeat->count);
    bytes_put_varint(&core->staging->repeats, repeat->period);
    core->repeats++;
    core_put_marker(core, END_VALUE_REPEAT,
                    moves_clock(repeat) ? repeat->body.clocked.first : core->clock);
}

static void put_end(qtrace_core *core, const struct held_repeat *repeat) {
    core_put_marker(core, END_VALUE_REPEAT_END, core->clock);
    if (moves_clock(repeat))
        core->clock = core->step_cycle = core->clock + reach_of(repeat);
    extend(&core->block, repeat->body.all, reach_of(repeat));
    extend(&core->busy, repeat->body.busy, reach_of(repeat));
    core->later_events = events_add(core->later_events, repeat->count - 1, repeat->body.events);
}

/* The number of held events from a kept repeat's start to its end. */
static uint32_t rows_of(const struct event *start) {
    uint32_t rows = 2;
    while (start[rows - 1].kind != EVENT_REPEAT_END || start[rows - 1].name != start->name)
        rows++;
    return rows;
}

/* Puts the first `count` held events into blocks. No kept repeat is open after them. */
static void put_events(qtrace_core *core, size_t count) {
    const struct held_repeats *held = core->held;
    size_t reserved = 0; /* the block has room for the events before this one */
    for (size_t i = 0; i < count; i++) {
        const struct event *event = &held->events.items[i];
        const struct held_repeat *repeat =
            event->kind >= EVENT_REPEAT ? &held->repeats.items[event->name] : NULL;
        if (repeat && repeat->count == 1)
            continue;
        if (i >= reserved) {
            uint32_t rows = repeat ? rows_of(event) : 1;
            if (!core_reserve(core, rows)) {
                core->frames.count = 0; /* the recording is over, and the ends are lost */
                return;
            }
            reserved = i + rows;
        }
        if (!repeat)
            core_put_event(core, event);
        else if (event->kind == EVENT_REPEAT)
            put_start(core, repeat);
        else
            put_end(core, repeat);
    }
}

/* Forgets the held events before `first`, the outermost repeat that is left, and opens the regions
 * of the others again. */
static void hold_from(qtrace_core *core, const struct held_repeat *first) {
    struct held_repeats *held = core->held;
    size_t events = first->first_event;
    uint32_t repeats = (uint32_t)(first - held->repeats.items);
    held->events.count -= events;
    held->repeats.count -= repeats;
    memmove(held->events.items, held->events.items + events,
            held->events.count * sizeof(struct event));
    memmove(held->repeats.items, first, held->repeats.count * sizeof *first);
    for (size_t i = 0; i < held->repeats.count; i++)
        held->repeats.items[i].first_event -= events;
    for (size_t i = 0; i < held->open_count; i++)
        held->open[i] -= held->open[i] == NO_INDEX ? 0 : repeats;
    for (size_t i = 0; i < held->events.count; i++) {
        struct event *event = &held->events.items[i];
        if (event->kind >= EVENT_REPEAT)
            event->name -= repeats;
        else if (event->kind == EVENT_BEGIN)
            core_push_region(core, event);
        else if (event->kind == EVENT_END)
            core->frames.count--;
    }
}

/* Records the held events that are in no open repeat any more. */
static void release_events(qtrace_core *core) {
    struct held_repeats *held = core->held;
    const struct held_repeat *outermost = NULL;
    for (size_t i = 0; i < held->open_count && !outermost; i++)
        outermost = innermost(held, i + 1);
    uint64_t clock = core->clock;
    core->clock = held->clock;
    core->frames.count = held->depth;
    core_set_holding(core, false);
    put_events(core, outermost ? outermost->first_event : held->events.count);
    held->clock = core->clock;
    held->depth = core->frames.count;
    core_set_holding(core, outermost != NULL);
    if (outermost)
        hold_from(core, outermost);
    else
        held->events.count = held->repeats.count = 0;
    core->clock = clock;
    /* Thousands of cores may each record a long repeat, one after another. */
    if (!outermost && held->events.capacity > MOST_IDLE_EVENTS) {
        free(held->events.items);
        memset(&held->events, 0, sizeof held->events);
        core_submit_if_oversized(core);
    }
}

/* Stops holding the open repeat at `place`, and adds its passes to the one around it. */
static void fold(qtrace_core *core, size_t place) {
    struct held_repeats *held = core->held;
    const struct held_repeat *repeat = &held->repeats.items[held->open[place]];
    struct held_repeat *outer = innermost(held, place);
    held->open[place] = NO_INDEX;
    held->kept--;
    if (!outer) {
        release_events(core);
        return;
    }
    extend(&outer->body.all, repeat->body.all, reach_of(repeat));
    extend(&outer->body.busy, repeat->body.busy, reach_of(repeat));
    extend(&outer->body.clocked, repeat->body.clocked, reach_of(repeat));
    outer->body.events = events_add(outer->body.events, repeat->count, repeat->body.events);
}

static void drop(qtrace_core *core, size_t place) {
    core->held->repeats.items[core->held->open[place]].count = 1;
    fold(core, place);
}

/* Drops outermost repeats until `events` more fit, beside the ends of those that are open. */
static void make_room(qtrace_core *core, size_t events) {
    struct held_repeats *held = core->held;
    for (size_t place = 0;
         core->holding && held->events.count + held->kept + events > LIMIT_BLOCK_EVENTS; place++) {
        if (held->open[place] == NO_INDEX)
            continue;
        core_note_misuse(core, "a repeat holds more than %d events; unroll it", LIMIT_BLOCK_EVENTS);
        drop(core, place);
    }
}

bool repeat_make_room(qtrace_core *core) {
    make_room(core, 1);
    return core->holding;
}

static bool push(qtrace_core *core, struct event event) {
    struct error ignored;
    if (ARRAY_PUSH(&core->held->events, &ignored, event))
        return true;
    failure_note_memory(&core->writer->failure);
    return false;
}

void repeat_hold(qtrace_core *core, struct event event) {
    struct extent *body = &innermost(core->held, core->held->open_count)->body;
    uint64_t end = event_end(&event);
    if (!push(core, event))
        return;
    body->events = events_add(body->events, 1, 1);
    cycle_range_extend(&body->all, event.cycle, end);
    if (event.kind == EVENT_BUSY)
        cycle_range_extend(&body->busy, event.cycle, end);
    if (event.kind <= EVENT_STALL) {
        cycle_range_extend(&body->clocked, event.cycle, end);
        core->clock = end;
    }
    if (event.kind == EVENT_BEGIN)
        core_push_region(core, &event);
    else if (event.kind == EVENT_END)
        core->frames.count--;
}

/* Gives the new repeat's place, or NO_INDEX if memory runs out. */
static uint32_t start_holding(qtrace_core *core, uint64_t count, uint64_t period) {
    struct held_repeats *held = core->held;
    make_room(core, 2);
    struct held_repeat repeat = {count,
                                 period,
                                 {CYCLE_RANGE_EMPTY, CYCLE_RANGE_EMPTY, CYCLE_RANGE_EMPTY, 0},
                                 held->events.count,
                                 core->frames.count};
    uint32_t place = (uint32_t)held->repeats.count;
    struct error ignored;
    if (!ARRAY_PUSH(&held->repeats, &ignored, repeat) ||
        !push(core, (struct event){.kind = EVENT_REPEAT, .name = place})) {
        failure_note_memory(&core->writer->failure);
        return NO_INDEX;
    }
    if (held->kept++ == 0) {
        held->clock = core->clock;
        held->depth = core->frames.count;
        core_set_holding(core, true);
    }
    return place;
}

void qtrace_repeat(qtrace_core *core, uint64_t count, uint64_t period) {
    if (!core || writer_is_in_forked_child(core->writer))
        return;
    if (!core->held && !(core->held = calloc(1, sizeof *core->held))) {
        failure_note_memory(&core->writer->failure);
        return;
    }
    struct held_repeats *held = core->held;
    if (held->open_count == LIMIT_REPEAT_NESTING) {
        core_note_misuse(core, "repeats are nested more than %d deep; is an end missing?",
                         LIMIT_REPEAT_NESTING);
        held->too_deep++;
        return;
    }
    if (count == 0 || period == 0)
        core_note_misuse(core, "a repeat's count and period must each be at least 1");
    uint32_t place = count > 1 && period > 0 ? start_holding(core, count, period) : NO_INDEX;
    held->open[held->open_count++] = place;
}

/* Whether the repeat, whose body is complete, keeps the rules. */
static bool check_body(qtrace_core *core, const struct held_repeat *repeat) {
    const struct extent *body = &repeat->body;
    if (core->frames.count != repeat->depth)
        core_note_misuse(core, "a region that begins inside a repeat must end inside it");
    else if (moves_clock(repeat) && body->clocked.last - body->clocked.first > repeat->period)
        core_note_misuse(core,
                         "a repeat's first pass runs from cycle %" PRIu64 " to %" PRIu64
                         ", which is longer than its period of %" PRIu64,
                         body->clocked.first, body->clocked.last, repeat->period);
    else if (repeat->count - 1 > (UINT64_MAX - body->all.last) / repeat->period)
        core_note_misuse(core, "a repeat of %" PRIu64 " times %" PRIu64 " cycles passes 64 bits",
                         repeat->count, repeat->period);
    else
        return true;
    return false;
}

void qtrace_repeat_end(qtrace_core *core) {
    if (!core || writer_is_in_forked_child(core->writer))
        return;
    struct held_repeats *held = core->held;
    if (!held || held->open_count == 0) {
        core_note_misuse(core, "a repeat ends, but none is open");
        return;
    }
    if (held->too_deep > 0) {
        held->too_deep--;
        return;
    }
    size_t place = held->open_count - 1;
    if (held->open[place] != NO_INDEX) {
        struct held_repeat *repeat = &held->repeats.items[held->open[place]];
        if (repeat->body.events == 0 || !check_body(core, repeat) ||
            !push(core, (struct event){.kind = EVENT_REPEAT_END, .name = held->open[place]}))
            repeat->count = 1;
        if (moves_clock(repeat))
            core->clock += reach_of(repeat);
        fold(core, place);
    }
    held->open_count--;
}

void repeat_leave_region(qtrace_core *core) {
    const struct held_repeats *held = core->held;
    for (size_t place = held->open_count; place-- > 0;) {
        if (held->open[place] == NO_INDEX)
            continue;
        if (held->repeats.items[held->open[place]].depth < core->frames.count)
            return;
        core_note_misuse(core, "a region that ends inside a repeat must begin inside it");
        drop(core, place);
    }
}

bool repeat_drop_all(qtrace_core *core) {
    struct held_repeats *held = core->held;
    bool any = held && held->open_count > 0;
    for (; held && held->open_count > 0; held->open_count--)
        if (held->open[held->open_count - 1] != NO_INDEX)
            drop(core, held->open_count - 1);
    return any;
}

void repeat_release(qtrace_core *core) {
    if (core->held) {
        free(core->held->events.items);
        free(core->held->repeats.items);
    }
    free(core->held);
}

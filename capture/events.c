/* The recording calls. They run once for each event, so the usual case is a few predictable checks
 * and a few byte stores, with everything else behind a call. */
#include <inttypes.h>

#include "capture/rows.h"

static __attribute__((cold)) void refuse_id(qtrace_core *core, qtrace_id id, const char *wanted) {
    core_note_misuse(core, "%" PRIu32 " is not the id of %s; use one that qtrace_define gave", id,
                     wanted);
}

static __attribute__((cold)) void refuse_cycle(qtrace_core *core, enum event_kind kind,
                                               uint32_t name, uint64_t cycle) {
    if (writer_is_in_forked_child(core->writer))
        return;
    core_note_misuse(core,
                     "%s '%s' is at cycle %" PRIu64 ", but the core has reached cycle %" PRIu64
                     "; regions and exec and stall slices must come in order, and not overlap",
                     EVENT_KIND_NAMES[kind],
                     dictionary_text(&core->writer->dictionary, event_space(kind), name), cycle,
                     core->clock);
}

static __attribute__((cold, noinline)) void refuse_slice(qtrace_core *core, qtrace_id id,
                                                         uint64_t start, uint64_t cycles) {
    enum event_kind kind = id < SLICE_ID_END ? core->dictionary->slice_kinds[id] : 0;
    if (!kind)
        refuse_id(core, id, "an exec category, a stall category or a unit");
    else if (start + cycles < start)
        core_note_misuse(core,
                         "a slice of %" PRIu64 " cycles from cycle %" PRIu64 " passes 64 bits",
                         cycles, start);
    else
        refuse_cycle(core, kind, id - FIRST_SLICE_ID, start);
}

HOT bool slice_is_valid(const qtrace_core *core, qtrace_id id, uint64_t start, uint64_t cycles) {
    if (UNLIKELY(id >= SLICE_ID_END))
        return false;
    enum event_kind kind = core->dictionary->slice_kinds[id];
    return kind && start + cycles >= start && (kind == EVENT_BUSY || start >= core->clock);
}

/* Takes a checked event that the fast paths do not. */
HOT void record(qtrace_core *core, const struct event *event) {
    if (UNLIKELY(core->holding) && repeat_make_room(core))
        repeat_hold(core, *event);
    else if (core_has_room(core, event->kind < EVENT_AMOUNT ? core->steps : core->amounts) ||
             core_reserve(core, 1))
        core_put_event(core, event);
}

HOT uint32_t site_number(qtrace_id site) {
    return site ? site - FIRST_SITE_ID + 1 : 0;
}

HOT bool site_is_valid(const qtrace_core *core, qtrace_id site) {
    return site == 0 || site - FIRST_SITE_ID < dictionary_count(core->dictionary, SPACE_SITE);
}

/* The slow path, for a slice that is invalid, starts a block, is in a repeat, or has wide sites. */
static __attribute__((noinline)) void put_slice_slowly(qtrace_core *core, qtrace_id id,
                                                       uint64_t start, uint64_t cycles,
                                                       qtrace_id site, qtrace_id waits_for) {
    if (!core)
        return;
    if (!slice_is_valid(core, id, start, cycles)) {
        refuse_slice(core, id, start, cycles);
    } else if (!site_is_valid(core, site) || !site_is_valid(core, waits_for)) {
        refuse_id(core, site_is_valid(core, site) ? waits_for : site, "a site");
    } else {
        record(core, &(struct event){start, cycles, id - FIRST_SLICE_ID, site_number(site),
                                     site_number(waits_for), core->dictionary->slice_kinds[id]});
    }
}

HOT void put_narrow_site(qtrace_core *core, enum column column, qtrace_id site) {
    uint32_t number = site - FIRST_SITE_ID + 1;
    uint8_t *bytes = core->bytes + PLANE(column, 0) * core->stride + core->steps;
    bytes[0] = (uint8_t)number;
    if (number >> 8) /* planes of sites start as zeros */
        bytes[COLUMNS * core->stride] = (uint8_t)(number >> 8);
}

void qtrace_slice_at(qtrace_core *core, qtrace_id id, uint64_t start, uint64_t cycles,
                     qtrace_id site, qtrace_id waits_for) {
    if (UNLIKELY(!core || site - FIRST_SITE_ID >= core->narrow_sites[0] ||
                 (waits_for && waits_for - FIRST_SITE_ID >= core->narrow_sites[1]) ||
                 !core_has_room(core, core->steps) || !slice_is_valid(core, id, start, cycles))) {
        put_slice_slowly(core, id, start, cycles, site, waits_for);
        return;
    }
    put_narrow_site(core, COLUMN_SITE, site);
    if (waits_for)
        put_narrow_site(core, COLUMN_WAITS_FOR, waits_for);
    put_slice(core, id, start, cycles);
}

static __attribute__((noinline)) void put_any_slice(qtrace_core *core, qtrace_id id, uint64_t start,
                                                    uint64_t cycles) {
    if (UNLIKELY(!core || !slice_is_valid(core, id, start, cycles) ||
                 !core_has_room(core, core->steps)))
        put_slice_slowly(core, id, start, cycles, 0, 0);
    else
        put_slice(core, id, start, cycles);
}

HOT bool is_exec_or_stall(uint8_t kind) {
    return kind == EVENT_EXEC || kind == EVENT_STALL;
}

/* Most slices are short, and most slices and amounts start at the clock. Such an event needs no
 * offset and widens no range, which saves a tenth of the recording time. */
void qtrace_slice(qtrace_core *core, qtrace_id id, uint64_t start, uint64_t cycles) {
    if (UNLIKELY(!core || id >= NARROW_CODES >> STEP_SHIFT || cycles >= NARROW_VALUES ||
                 start != core->clock || start + cycles < start ||
                 !core_has_room(core, core->steps) || start < core->block.first ||
                 !is_exec_or_stall(core->dictionary->slice_kinds[id]))) {
        put_any_slice(core, id, start, cycles);
        return;
    }
    core->step_cycle = start;
    core->clock = start + cycles;
    put_narrow_row(core, COLUMN_CODE, core->steps++, id << STEP_SHIFT, cycles);
}

/* The slow path for amounts, and the only one for levels and flows. */
static __attribute__((noinline)) void put_amount_slowly(qtrace_core *core, qtrace_id id,
                                                        uint64_t cycle, uint64_t value,
                                                        enum event_kind kind) {
    static const struct {
        qtrace_id first_id;
        const char *wanted;
    } SPACES[] = {[SPACE_AMOUNT] = {FIRST_AMOUNT_ID, "an amount"},
                  [SPACE_LEVEL] = {FIRST_LEVEL_ID, "a level"},
                  [SPACE_FLOW] = {FIRST_FLOW_ID, "a flow"}};
    if (!core)
        return;
    enum name_space space = event_space(kind);
    uint32_t name = id - SPACES[space].first_id;
    if (name >= dictionary_count(core->dictionary, space))
        refuse_id(core, id, SPACES[space].wanted);
    else
        record(core, &(struct event){cycle, value, name, .kind = kind});
}

static __attribute__((noinline)) void put_any_amount(qtrace_core *core, qtrace_id id,
                                                     uint64_t cycle, uint64_t quantity) {
    uint32_t name = id - FIRST_AMOUNT_ID;
    if (UNLIKELY(!core || name >= dictionary_count(core->dictionary, SPACE_AMOUNT) ||
                 !core_has_room(core, core->amounts)))
        put_amount_slowly(core, id, cycle, quantity, EVENT_AMOUNT);
    else
        put_amount(core, name << AMOUNT_SHIFT, cycle, quantity);
}

void qtrace_amount(qtrace_core *core, qtrace_id id, uint64_t cycle, uint64_t quantity) {
    uint32_t name = id - FIRST_AMOUNT_ID;
    if (UNLIKELY(!core || name >= NARROW_CODES >> AMOUNT_SHIFT ||
                 name >= dictionary_count(core->dictionary, SPACE_AMOUNT) ||
                 quantity >= NARROW_VALUES || cycle != core->clock || cycle < core->block.first ||
                 !core_has_room(core, core->amounts))) {
        put_any_amount(core, id, cycle, quantity);
        return;
    }
    *core->last_code |= CODE_AMOUNT_FOLLOWS;
    put_narrow_row(core, COLUMN_AMOUNT_CODE, core->amounts++, name << AMOUNT_SHIFT, quantity);
}

void qtrace_level(qtrace_core *core, qtrace_id id, uint64_t cycle, int64_t reading) {
    put_amount_slowly(core, id, cycle, (uint64_t)reading, EVENT_LEVEL);
}

void qtrace_flow_out(qtrace_core *core, qtrace_id id, uint64_t cycle, uint64_t token) {
    put_amount_slowly(core, id, cycle, token, EVENT_FLOW_OUT);
}

void qtrace_flow_in(qtrace_core *core, qtrace_id id, uint64_t cycle, uint64_t token) {
    put_amount_slowly(core, id, cycle, token, EVENT_FLOW_IN);
}

/* A begin or end that comes too early is moved up to the clock. To drop it would put the events
 * after it in the wrong region. */
static uint64_t clamp_to_clock(qtrace_core *core, enum event_kind kind, uint32_t name,
                               uint64_t cycle) {
    if (UNLIKELY(cycle < core->clock))
        refuse_cycle(core, kind, name, cycle);
    return MAX(cycle, core->clock);
}

void qtrace_begin(qtrace_core *core, qtrace_id region, uint64_t cycle) {
    if (!core)
        return;
    struct error error;
    uint32_t name = region - FIRST_REGION_ID;
    if (name >= dictionary_count(core->dictionary, SPACE_REGION)) {
        refuse_id(core, region, "a region");
        core->refused_begins++;
    } else if (core->frames.count == LIMIT_NESTING) {
        core_note_misuse(core, "regions are nested more than %d deep; is an end missing?",
                         LIMIT_NESTING);
        core->refused_begins++;
    } else if (!ARRAY_RESERVE(&core->frames, core->frames.count + 1, &error)) {
        failure_note_memory(&core->writer->failure);
        core->capacity = 0;
    } else {
        record(core, &(struct event){clamp_to_clock(core, EVENT_BEGIN, name, cycle),
                                     core->refused_begins, name, .kind = EVENT_BEGIN});
        core->refused_begins = 0;
    }
}

void qtrace_end(qtrace_core *core, uint64_t cycle) {
    if (!core)
        return;
    if (core->refused_begins > 0) {
        core->refused_begins--;
        return;
    }
    if (core->frames.count == 0) {
        core_note_misuse(core, "a region ends at cycle %" PRIu64 ", but none is open", cycle);
        return;
    }
    const struct region_frame *frame = &core->frames.items[core->frames.count - 1];
    cycle = clamp_to_clock(core, EVENT_END, frame->region.name, cycle);
    core->refused_begins = frame->refused_begins;
    if (UNLIKELY(core->holding))
        repeat_leave_region(core);
    record(core, &(struct event){cycle, .kind = EVENT_END});
}

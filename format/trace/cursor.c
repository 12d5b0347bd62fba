#include "format/trace/cursor.h"

static bool may_hold(const struct cursor *cursor, uint64_t region) {
    return region < cursor->trace->catalog.names[SPACE_REGION].count &&
           cursor->block->summary.regions & region_bit(region);
}

void cursor_init(struct cursor *cursor, const struct trace *trace, const struct block *block) {
    cursor->count = 0;
    cursor->depth = block->depth;
    cursor->trace = trace;
    cursor->block = block;
    cursor->clock = cursor->step_cycle = block->clock;
    cursor->step = cursor->amount = 0;
    cursor->amount_is_next = block->lead;
    cursor->malformed = false;
    for (uint32_t i = 0; i < block->depth; i++) {
        cursor->open[i] = block->open[i];
        cursor->malformed |= !may_hold(cursor, block->open[i].name);
    }
}

static bool fits(const struct block *block, uint64_t start, uint64_t cycles) {
    const struct block_summary *summary = &block->summary;
    return start >= summary->first_cycle && start <= summary->last_cycle &&
           cycles <= summary->last_cycle - start;
}

static bool read_amount(struct cursor *cursor, struct event *event) {
    const struct block *block = cursor->block;
    uint32_t row = cursor->amount++;
    if (row >= block->summary.amounts)
        return false;
    uint64_t code = block_get(block, COLUMN_AMOUNT_CODE, row, 1);
    uint64_t base = code & CODE_FROM_STEP ? cursor->step_cycle : cursor->clock;
    *event = (struct event){
        .kind = EVENT_AMOUNT,
        .name = (uint32_t)(code >> AMOUNT_SHIFT),
        .cycle = base + unzigzag(block_get(block, COLUMN_AMOUNT_OFFSET, row, 1)),
        .value = block_get(block, COLUMN_AMOUNT_VALUE, row, 2),
    };
    cursor->amount_is_next = code & CODE_AMOUNT_FOLLOWS;
    return code >> AMOUNT_SHIFT < cursor->trace->catalog.names[SPACE_AMOUNT].count &&
           fits(block, event->cycle, 0);
}

static bool read_region(struct cursor *cursor, bool begins, uint64_t value, struct event *event) {
    if (begins) {
        if (cursor->depth == LIMIT_NESTING || !may_hold(cursor, value))
            return false;
        cursor->open[cursor->depth++] = (struct open_region){event->cycle, (uint32_t)value};
        event->kind = EVENT_BEGIN;
        event->name = (uint32_t)value;
    } else {
        if (cursor->depth == 0)
            return false;
        const struct open_region *region = &cursor->open[--cursor->depth];
        event->kind = EVENT_END;
        event->name = region->name;
        event->value = region->begin;
        cursor->outlived[event - cursor->events] = value != 0;
    }
    cursor->clock = event->cycle;
    return fits(cursor->block, event->cycle, 0);
}

static bool read_step(struct cursor *cursor, struct event *event) {
    const struct block *block = cursor->block;
    const struct catalog *catalog = &cursor->trace->catalog;
    uint32_t row = cursor->step++;
    if (row >= block->summary.steps)
        return false;
    uint64_t code = block_get(block, COLUMN_CODE, row, 1);
    uint64_t value = block_get(block, COLUMN_VALUE, row, 2);
    uint64_t offset = block_get(block, COLUMN_OFFSET, row, 1);
    uint64_t operation = code >> STEP_SHIFT, clock = cursor->clock;
    cursor->amount_is_next = code & CODE_AMOUNT_FOLLOWS;
    if (operation < OPERATION_FIRST_SLICE) {
        *event = (struct event){.cycle = cursor->step_cycle = clock + offset};
        return event->cycle >= clock &&
               read_region(cursor, operation == OPERATION_BEGIN, value, event);
    }
    uint64_t name = operation - OPERATION_FIRST_SLICE;
    if (name >= catalog->names[SPACE_SLICE].count)
        return false;
    enum event_kind kind = catalog->names[SPACE_SLICE].items[name].tag;
    uint64_t site = block_get(block, COLUMN_SITE, row, 0);
    uint64_t waits_for = block_get(block, COLUMN_WAITS_FOR, row, 0);
    bool busy = kind == EVENT_BUSY;
    uint64_t start = cursor->step_cycle = clock + (busy ? unzigzag(offset) : offset);
    cursor->clock = busy ? clock : start + value;
    *event =
        (struct event){start, value, (uint32_t)name, (uint32_t)site, (uint32_t)waits_for, kind};
    return (busy || start >= clock) && fits(block, start, value) &&
           MAX(site, waits_for) <= catalog->names[SPACE_SITE].count;
}

bool cursor_next(struct cursor *cursor) {
    const struct block_summary *summary = &cursor->block->summary;
    size_t left = summary->steps - cursor->step + summary->amounts - cursor->amount;
    size_t count = MIN(left, CURSOR_BATCH);
    bool sound = !cursor->malformed;
    for (size_t i = 0; i < count && sound; i++)
        sound = cursor->amount_is_next ? read_amount(cursor, &cursor->events[i])
                                       : read_step(cursor, &cursor->events[i]);
    cursor->malformed = !sound || (count == left && cursor->amount_is_next);
    cursor->count = cursor->malformed ? 0 : count;
    return cursor->count > 0;
}

bool cursor_finish(const struct cursor *cursor, struct error *error) {
    return !cursor->malformed || trace_refuse_block(cursor->trace, cursor->block, error);
}

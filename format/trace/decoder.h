/* The only code that turns a block's columns back into events. It is inline because every reader's
 * hot loop is built on it, and the compiler then drops the fields that a reader does not use.
 *
 * Each decode_ function gives the next event if it is of that function's kind. For the order in
 * which events were recorded, use format/trace/cursor.h. A reader that only needs to know which
 * region each event is in runs several times faster by taking one kind at a time:
 *
 *     while (!decoder_done(&decoder)) {
 *         while (decode_slice(&decoder, DATED, &event)) ...
 *         while (decode_amount(&decoder, DATED, &event)) ...
 *         if (decode_repeat(&decoder, &event)) ...
 *         else if (decode_begin_or_end(&decoder, &event)) ...
 *     }
 *     return decoder_finish(&decoder, error);
 *
 * Run the inner loops on a local copy of the decoder, so that it stays in registers, and then call
 * decoder_catch_up.
 *
 * A repeat comes as EVENT_REPEAT, its body once, and EVENT_REPEAT_END. A reader multiplies what it
 * finds in the body, or reads the passes that it wants with decoder_seek_pass. Every event of a
 * block with repeats has been checked beforehand, and lies within the block's cycles at any pass.
 *
 * Names and nesting are always checked, and so are the cycles of begins and ends. A reader that
 * relies on a slice's sites, or on the cycles of a slice or an amount, checks them itself. */
#pragma once

#include "format/trace/trace.h"

#define DECODER_INLINE static inline __attribute__((always_inline))

/* Whether a reader needs the cycles of amounts. It passes the same constant to every call. The last
 * is DATED too; without it, decode_amount passes over levels and flows. */
enum amount_dates { UNDATED, DATED, WITH_LEVELS_AND_FLOWS };

/* A slice, begin or end that amounts were recorded after, and the core's clock just after it. */
struct step_time {
    uint64_t start, end, clock;
};

enum { DECODER_QUEUE = 512 };

struct open_repeat {
    const struct repeat *repeat;
    uint64_t start;      /* the clock at its first pass, in the current passes of those around it */
    uint64_t pass;       /* the one being read */
    size_t step, amount; /* the row of its start, and its body's first amount */
    uint32_t depth;      /* of the regions that are open around it */
};

/* The decoder's arrays, which are kept apart so that it is cheap to copy. */
struct decoder_memory {
    struct open_region open[LIMIT_NESTING]; /* outermost first */
    struct step_time queue[DECODER_QUEUE];  /* the steps whose amounts are still to be read */
    struct open_repeat repeats[LIMIT_REPEAT_NESTING]; /* outermost first */
};

struct decoder {
    uint64_t clock;        /* the end of the last begin, end, exec or stall */
    uint32_t depth;        /* the number of open regions */
    uint32_t repeat_depth; /* the number of open repeats */
    size_t step;           /* the number of slices, begins and ends read */
    bool outlived;         /* after an end: a busy slice of that region lies partly outside it */
    bool malformed;        /* once this is set, no more events come */
    const struct trace *trace;
    const struct block *block;

    struct decoder_memory *memory;
    uint32_t slice_names, amount_names; /* how many the trace defines */
    uint32_t next_repeat;
    size_t amount;          /* the next row of amounts */
    size_t queued, served;  /* steps put in the queue, and those whose amounts are all read */
    size_t narrow_steps;    /* all the steps if their numbers fit the low planes, or else 0 */
    uint64_t checked_clock; /* the clock at the last begin or end */
};

void decoder_init(struct decoder *decoder, struct decoder_memory *memory, const struct trace *trace,
                  const struct block *block);

/* Fails if the block turned out to be malformed. A reader may stop before it is done. */
bool decoder_finish(const struct decoder *decoder, struct error *error);

/* Moves the decoder past the slices and amounts that its copy has read. */
DECODER_INLINE void decoder_catch_up(struct decoder *decoder, const struct decoder *copy) {
    decoder->clock = copy->clock;
    decoder->step = copy->step;
    decoder->amount = copy->amount;
    decoder->queued = copy->queued;
    decoder->served = copy->served;
    decoder->malformed = copy->malformed;
}

DECODER_INLINE bool decoder_done(const struct decoder *decoder) {
    return decoder->step == decoder->block->summary.steps && decoder->served == decoder->queued;
}

/* Marks the block as malformed, skips the rest of it, and returns false. */
DECODER_INLINE bool decoder_refuse(struct decoder *decoder) {
    decoder->malformed = true;
    decoder->step = decoder->block->summary.steps;
    decoder->queued = decoder->served = decoder->repeat_depth = 0;
    return false;
}

/* Whether the cycles from `start` to `end` lie within those that the block states. */
DECODER_INLINE bool block_covers(const struct block *block, uint64_t start, uint64_t end) {
    return block->summary.first_cycle <= start && start <= end && end <= block->summary.last_cycle;
}

/* Whether the trace defines the region, and the block states that it has it. */
DECODER_INLINE bool decoder_knows_region(const struct decoder *decoder, uint64_t name) {
    return name < decoder->trace->catalog.names[SPACE_REGION].count &&
           decoder->block->summary.regions & region_bit(name);
}

/* The `low` bytes of a number, which can be read whatever the column's width. */
DECODER_INLINE uint64_t decode_low(const struct block *block, enum column column, size_t row,
                                   unsigned low) {
    uint64_t value = 0;
    for (unsigned byte = 0; byte < low; byte++)
        value |= (uint64_t)block->planes[PLANE(column, byte)][row] << 8 * byte;
    return value;
}

/* A whole number, which nearly always fits its `low` bytes. */
DECODER_INLINE uint64_t decode_number(const struct block *block, enum column column, size_t row,
                                      unsigned low) {
    uint64_t value = decode_low(block, column, row, low);
    if (__builtin_expect(block->widths[column] > low, 0))
        for (unsigned byte = low; byte < block->widths[column]; byte++)
            value |= (uint64_t)block->planes[PLANE(column, byte)][row] << 8 * byte;
    return value;
}

struct step_row {
    uint64_t operation, value, offset;
    bool amount_follows;
};

/* Reads the next step without moving past it. In most blocks one comparison tests both for the end
 * of the block and for the widths of all three columns. */
DECODER_INLINE bool decoder_peek(const struct decoder *decoder, struct step_row *row) {
    const struct block *block = decoder->block;
    size_t at = decoder->step;
    uint64_t code;
    if (__builtin_expect(at < decoder->narrow_steps, 1)) {
        code = decode_low(block, COLUMN_CODE, at, 1);
        row->value = decode_low(block, COLUMN_VALUE, at, 2);
        row->offset = decode_low(block, COLUMN_OFFSET, at, 2);
    } else if (at < block->summary.steps) {
        code = decode_number(block, COLUMN_CODE, at, 1);
        row->value = decode_number(block, COLUMN_VALUE, at, 2);
        row->offset = decode_number(block, COLUMN_OFFSET, at, 1);
    } else {
        return false;
    }
    row->operation = code >> STEP_SHIFT;
    row->amount_follows = code & CODE_AMOUNT_FOLLOWS;
    return true;
}

/* A site of the next step. One too large for an event stays too large to be defined. */
DECODER_INLINE uint32_t decode_site(const struct decoder *decoder, enum column column) {
    uint64_t site = decode_number(decoder->block, column, decoder->step, 0);
    return (uint32_t)MIN(site, UINT32_MAX);
}

/* With DATED it also stops when the queue is full, until decode_amount has emptied it. */
DECODER_INLINE bool decode_slice(struct decoder *decoder, enum amount_dates dates,
                                 struct event *slice) {
    struct step_row row;
    if ((dates != UNDATED && decoder->queued == DECODER_QUEUE) || !decoder_peek(decoder, &row))
        return false;
    uint64_t name = row.operation - OPERATION_FIRST_SLICE;
    if (name >= decoder->slice_names)
        return row.operation >= OPERATION_FIRST_SLICE && decoder_refuse(decoder);
    slice->name = (uint32_t)name;
    slice->kind = decoder->trace->catalog.slice_kinds[name];
    slice->value = row.value;
    slice->site = decode_site(decoder, COLUMN_SITE);
    slice->waits_for = decode_site(decoder, COLUMN_WAITS_FOR);
    if (slice->kind == EVENT_BUSY) {
        slice->cycle = decoder->clock + unzigzag(row.offset);
    } else {
        slice->cycle = decoder->clock + row.offset;
        decoder->clock = slice->cycle + row.value;
    }
    if (dates != UNDATED)
        decoder->memory->queue[decoder->queued] =
            (struct step_time){slice->cycle, slice->cycle + row.value, decoder->clock};
    decoder->queued += row.amount_follows;
    decoder->step++;
    return true;
}

/* Moves past a row of the amounts table. */
DECODER_INLINE void decoder_pass_amount(struct decoder *decoder, uint64_t code) {
    decoder->served += 1 - (code & CODE_AMOUNT_FOLLOWS);
    decoder->amount++;
}

DECODER_INLINE void decoder_skip_levels_and_flows(struct decoder *decoder) {
    const struct block *block = decoder->block;
    if (__builtin_expect(block->widths[COLUMN_AMOUNT_CODE] <= AMOUNT_KIND_SHIFT / 8, 1))
        return;
    while (decoder->served != decoder->queued && decoder->amount < block->summary.amounts &&
           block->planes[PLANE(COLUMN_AMOUNT_CODE, AMOUNT_KIND_SHIFT / 8)][decoder->amount])
        decoder_pass_amount(decoder, decode_low(block, COLUMN_AMOUNT_CODE, decoder->amount, 1));
}

/* The step that the next amount was recorded after. Only for readers that pass DATED. */
DECODER_INLINE const struct step_time *decoder_amount_step(struct decoder *decoder) {
    decoder_skip_levels_and_flows(decoder);
    return &decoder->memory->queue[decoder->served];
}

/* Makes a level or flow of a row that is no amount. False if it is none of those either. */
DECODER_INLINE bool decode_level_or_flow(const struct decoder *decoder, uint64_t code,
                                         struct event *event) {
    uint64_t kind = EVENT_AMOUNT + (code >> AMOUNT_KIND_SHIFT);
    event->kind = (enum event_kind)MIN(kind, EVENT_FLOW_IN);
    event->name = (uint16_t)code >> AMOUNT_SHIFT;
    if (kind == EVENT_LEVEL)
        event->value = unzigzag(event->value);
    return kind == event->kind &&
           event->name < decoder->trace->catalog.names[event_space(event->kind)].count;
}

/* Gives the amounts that were recorded after the steps read so far. */
DECODER_INLINE bool decode_amount(struct decoder *decoder, enum amount_dates dates,
                                  struct event *amount) {
    const struct block *block = decoder->block;
    if (dates != WITH_LEVELS_AND_FLOWS)
        decoder_skip_levels_and_flows(decoder);
    size_t at = decoder->amount;
    if (decoder->served == decoder->queued) {
        decoder->queued = decoder->served = 0;
        return false;
    }
    if (at == block->summary.amounts)
        return decoder_refuse(decoder);
    uint64_t code = decode_number(block, COLUMN_AMOUNT_CODE, at, 1);
    *amount = (struct event){.kind = EVENT_AMOUNT,
                             .name = (uint32_t)(code >> AMOUNT_SHIFT),
                             .value = decode_number(block, COLUMN_AMOUNT_VALUE, at, 2)};
    if (code >> AMOUNT_SHIFT >= decoder->amount_names &&
        (dates != WITH_LEVELS_AND_FLOWS || !decode_level_or_flow(decoder, code, amount)))
        return decoder_refuse(decoder);
    if (dates != UNDATED) {
        const struct step_time *step = &decoder->memory->queue[decoder->served];
        amount->cycle = (code & CODE_FROM_STEP ? step->start : step->clock) +
                        unzigzag(decode_number(block, COLUMN_AMOUNT_OFFSET, at, 1));
    }
    decoder_pass_amount(decoder, code);
    return true;
}

DECODER_INLINE bool row_is_repeat(const struct step_row *row) {
    return row->operation == OPERATION_END && row->value >= END_VALUE_REPEAT;
}

/* Moves past the start or end of a region or a repeat, which leaves the clock at `cycle`. */
DECODER_INLINE void decoder_pass_boundary(struct decoder *decoder, const struct step_row *row,
                                          uint64_t cycle) {
    decoder->clock = decoder->checked_clock = cycle;
    decoder->memory->queue[0] = (struct step_time){cycle, cycle, cycle};
    decoder->queued = row->amount_follows;
    decoder->step++;
}

/* Call it only after decode_amount and decode_repeat have returned false. */
DECODER_INLINE bool decode_begin_or_end(struct decoder *decoder, struct event *event) {
    struct step_row row;
    if (!decoder_peek(decoder, &row) || row.operation >= OPERATION_FIRST_SLICE)
        return false;
    uint64_t cycle = decoder->clock + row.offset;
    if (decoder->clock < decoder->checked_clock || cycle < decoder->clock ||
        !block_covers(decoder->block, cycle, cycle))
        return decoder_refuse(decoder);
    if (row.operation == OPERATION_BEGIN) {
        if (decoder->depth == LIMIT_NESTING || !decoder_knows_region(decoder, row.value))
            return decoder_refuse(decoder);
        decoder->memory->open[decoder->depth++] = (struct open_region){cycle, (uint32_t)row.value};
        *event = (struct event){cycle, 0, (uint32_t)row.value, .kind = EVENT_BEGIN};
    } else {
        if (decoder->depth == 0 || row_is_repeat(&row))
            return decoder_refuse(decoder);
        const struct open_region *region = &decoder->memory->open[--decoder->depth];
        *event = (struct event){cycle, region->begin, region->name, .kind = EVENT_END};
        decoder->outlived = row.value != 0;
    }
    decoder_pass_boundary(decoder, &row, cycle);
    return true;
}

bool decode_repeat_row(struct decoder *decoder, struct event *event);

/* Gives a repeat's start, at the cycle where its first pass starts, or its end, at the cycle where
 * its last pass leaves the clock. The clock moves there, whichever pass was read. Call it only
 * after decode_amount has returned false. */
DECODER_INLINE bool decode_repeat(struct decoder *decoder, struct event *event) {
    return decoder->block->summary.repeats > 0 && decode_repeat_row(decoder, event);
}

/* The innermost open repeat. */
DECODER_INLINE const struct open_repeat *decoder_repeat(const struct decoder *decoder) {
    return &decoder->memory->repeats[decoder->repeat_depth - 1];
}

/* What to add to the cycles in the innermost `struct repeat`, for the pass being read. */
DECODER_INLINE uint64_t decoder_shift(const struct decoder *decoder) {
    const struct open_repeat *open = decoder_repeat(decoder);
    return open->start - open->repeat->start + open->pass * open->repeat->period;
}

/* Whether the next step is the innermost repeat's end. */
bool decoder_at_repeat_end(const struct decoder *decoder);

/* From anywhere in the innermost repeat, goes to the start of its body at a pass below its count.
 * Events then come at that pass's cycles. The clock is the pass's start, even where the body does
 * not move the core's own. */
void decoder_seek_pass(struct decoder *decoder, uint64_t pass);

/* From anywhere in the innermost repeat, goes to where decode_repeat gives its end. */
void decoder_skip_body(struct decoder *decoder);

/* Gives the next event in the order of recording, with everything checked. False at a repeat's
 * start or end, as at the end of the block. */
DECODER_INLINE bool decode_recorded(struct decoder *decoder, enum amount_dates dates,
                                    struct event *event) {
    uint64_t clock = decoder->clock;
    if (decode_amount(decoder, dates, event))
        return block_covers(decoder->block, event->cycle, event->cycle) || decoder_refuse(decoder);
    if (decode_slice(decoder, dates, event))
        return (block_covers(decoder->block, event->cycle, event->cycle + event->value) &&
                (event->kind == EVENT_BUSY || event->cycle >= clock) &&
                MAX(event->site, event->waits_for) <=
                    decoder->trace->catalog.names[SPACE_SITE].count) ||
               decoder_refuse(decoder);
    struct step_row row;
    if (decoder->block->summary.repeats > 0 && decoder_peek(decoder, &row) && row_is_repeat(&row))
        return false;
    return decode_begin_or_end(decoder, event);
}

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
 *         if (decode_begin_or_end(&decoder, &event)) ...
 *     }
 *     return decoder_finish(&decoder, error);
 *
 * Run the inner loops on a local copy of the decoder, so that it stays in registers, and then call
 * decoder_catch_up.
 *
 * Names and nesting are always checked, and so are the cycles of begins and ends. A reader that
 * relies on a slice's sites, or on the cycles of a slice or an amount, checks them itself. */
#pragma once

#include "format/trace/trace.h"

#define DECODER_INLINE static inline __attribute__((always_inline))

/* Whether a reader needs the cycles of amounts. It passes the same constant to every call. */
enum amount_dates { UNDATED, DATED };

/* A slice, begin or end that amounts were recorded after, and the core's clock just after it. */
struct step_time {
    uint64_t start, end, clock;
};

enum { DECODER_QUEUE = 512 };

/* The decoder's arrays, which are kept apart so that it is cheap to copy. */
struct decoder_memory {
    struct open_region open[LIMIT_NESTING]; /* outermost first */
    struct step_time queue[DECODER_QUEUE];  /* the steps whose amounts are still to be read */
};

struct decoder {
    uint64_t clock; /* the end of the last begin, end, exec or stall */
    uint32_t depth; /* the number of open regions */
    size_t step;    /* the number of slices, begins and ends read */
    bool outlived;  /* after an end: a busy slice of that region lies partly outside it */
    bool malformed; /* once this is set, no more events come */
    const struct trace *trace;
    const struct block *block;

    struct decoder_memory *memory;
    uint32_t slice_names, amount_names; /* how many the trace defines */
    size_t amount;                      /* the next row of amounts */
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
    decoder->queued = decoder->served = 0;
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
    if ((dates == DATED && decoder->queued == DECODER_QUEUE) || !decoder_peek(decoder, &row))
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
    if (dates == DATED)
        decoder->memory->queue[decoder->queued] =
            (struct step_time){slice->cycle, slice->cycle + row.value, decoder->clock};
    decoder->queued += row.amount_follows;
    decoder->step++;
    return true;
}

/* The step that the next amount was recorded after. Only for readers that pass DATED. */
DECODER_INLINE const struct step_time *decoder_amount_step(const struct decoder *decoder) {
    return &decoder->memory->queue[decoder->served];
}

/* Gives the amounts that were recorded after the steps read so far. */
DECODER_INLINE bool decode_amount(struct decoder *decoder, enum amount_dates dates,
                                  struct event *amount) {
    const struct block *block = decoder->block;
    size_t at = decoder->amount;
    if (decoder->served == decoder->queued) {
        decoder->queued = decoder->served = 0;
        return false;
    }
    if (at == block->summary.amounts)
        return decoder_refuse(decoder);
    uint64_t code = decode_number(block, COLUMN_AMOUNT_CODE, at, 1);
    if (code >> AMOUNT_SHIFT >= decoder->amount_names)
        return decoder_refuse(decoder);
    *amount = (struct event){.kind = EVENT_AMOUNT,
                             .name = (uint32_t)(code >> AMOUNT_SHIFT),
                             .value = decode_number(block, COLUMN_AMOUNT_VALUE, at, 2)};
    if (dates == DATED) {
        const struct step_time *step = decoder_amount_step(decoder);
        amount->cycle = (code & CODE_FROM_STEP ? step->start : step->clock) +
                        unzigzag(decode_number(block, COLUMN_AMOUNT_OFFSET, at, 1));
    }
    decoder->served += 1 - (code & CODE_AMOUNT_FOLLOWS);
    decoder->amount++;
    return true;
}

/* Call it only after decode_amount has returned false. */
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
        if (decoder->depth == 0)
            return decoder_refuse(decoder);
        const struct open_region *region = &decoder->memory->open[--decoder->depth];
        *event = (struct event){cycle, region->begin, region->name, .kind = EVENT_END};
        decoder->outlived = row.value != 0;
    }
    decoder->clock = decoder->checked_clock = cycle;
    decoder->memory->queue[0] = (struct step_time){cycle, cycle, cycle};
    decoder->queued = row.amount_follows;
    decoder->step++;
    return true;
}

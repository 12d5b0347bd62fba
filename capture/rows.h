/* Turns checked events into the rows of a core's block. Inline, for the recording calls. */
#pragma once

#include "capture/writer.h"

#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define HOT static inline __attribute__((always_inline))

/* These put a checked event, or a repeat's start or end, into a block that has room for it. */
void core_put_event(qtrace_core *core, const struct event *event);
void core_put_marker(qtrace_core *core, uint64_t value, uint64_t cycle);

/* Writes the bytes of a row that put_row leaves. */
void core_put_wide_row(qtrace_core *core, enum column first, size_t row, uint64_t code,
                       uint64_t value, uint64_t offset);

/* Codes and values below these fit the bytes that every row writes. */
enum { NARROW_CODES = 1 << 8 * FAST_CODE_BYTES, NARROW_VALUES = 1 << 8 * FAST_VALUE_BYTES };

/* Writes the low bytes of a row of the table whose code column is `first`, and leaves its offset 0.
 */
HOT uint8_t *put_narrow_row(qtrace_core *core, enum column first, size_t row, uint64_t code,
                            uint64_t value) {
    size_t stride = core->stride;
    uint8_t *bytes = core->last_code = core->bytes + PLANE(first, 0) * stride + row;
    bytes[0] = (uint8_t)code;
    bytes[PLANE(COLUMN_VALUE, 0) * stride] = (uint8_t)value;
    bytes[PLANE(COLUMN_VALUE, 1) * stride] = (uint8_t)(value >> 8);
    return bytes;
}

HOT void put_row(qtrace_core *core, enum column first, size_t row, uint64_t code, uint64_t value,
                 uint64_t offset) {
    size_t stride = core->stride;
    put_narrow_row(core, first, row, code, value)[PLANE(COLUMN_OFFSET, 0) * stride] =
        (uint8_t)offset;
    if (UNLIKELY(code >> 8 * FAST_CODE_BYTES | value >> 8 * FAST_VALUE_BYTES |
                 offset >> 8 * FAST_OFFSET_BYTES))
        core_put_wide_row(core, first, row, code, value, offset);
}

HOT void put_slice(qtrace_core *core, qtrace_id id, uint64_t start, uint64_t cycles) {
    uint64_t offset = start - core->clock;
    if (core->dictionary->slice_kinds[id] == EVENT_BUSY) {
        offset = zigzag(offset);
        cycle_range_extend(&core->busy, start, start + cycles);
    } else {
        core->clock = start + cycles;
        if (UNLIKELY(start < core->block.first))
            core->block.first = start;
    }
    core->step_cycle = start;
    put_row(core, COLUMN_CODE, core->steps++, id << STEP_SHIFT, cycles, offset);
}

HOT void put_amount(qtrace_core *core, uint32_t code, uint64_t cycle, uint64_t quantity) {
    bool from_step = (cycle == core->step_cycle) & (cycle != core->clock);
    uint64_t offset = from_step ? 0 : zigzag(cycle - core->clock);
    cycle_range_extend(&core->block, cycle, cycle);
    *core->last_code |= CODE_AMOUNT_FOLLOWS;
    put_row(core, COLUMN_AMOUNT_CODE, core->amounts++, code | (from_step ? CODE_FROM_STEP : 0),
            quantity, offset);
}

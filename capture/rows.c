#include "capture/rows.h"

void core_put_wide_row(qtrace_core *core, enum column first, size_t row, uint64_t code,
                       uint64_t value, uint64_t offset) {
    staging_put_wide(core->staging, first, row, FAST_CODE_BYTES, code);
    staging_put_wide(core->staging, first + COLUMN_VALUE, row, FAST_VALUE_BYTES, value);
    staging_put_wide(core->staging, first + COLUMN_OFFSET, row, FAST_OFFSET_BYTES, offset);
}

static void put_sites(qtrace_core *core, const struct event *slice) {
    const uint32_t sites[] = {slice->site, slice->waits_for};
    for (unsigned i = 0; i < COUNT_OF(sites); i++) {
        if (sites[i] == 0)
            continue;
        unsigned *width = &core->staging->block.widths[COLUMN_SITE + i];
        staging_put_wide(core->staging, COLUMN_SITE + i, core->steps, 0, sites[i]);
        *width = MAX(*width, 2);
        core->narrow_sites[i] = MIN(dictionary_count(core->dictionary, SPACE_SITE), UINT16_MAX);
    }
}

HOT void put_boundary(qtrace_core *core, unsigned operation, uint64_t cycle, uint64_t value) {
    uint64_t offset = cycle - core->clock;
    core->clock = core->step_cycle = cycle;
    put_row(core, COLUMN_CODE, core->steps++, operation << STEP_SHIFT, value, offset);
}

void core_put_marker(qtrace_core *core, uint64_t value, uint64_t cycle) {
    put_boundary(core, OPERATION_END, cycle, value);
}

static void put_begin(qtrace_core *core, const struct event *begin) {
    core_merge_busy(core);
    core_push_region(core, begin);
    core->region_bits |= region_bit(begin->name);
    core->block.first = MIN(core->block.first, begin->cycle);
    put_boundary(core, OPERATION_BEGIN, begin->cycle, begin->name);
}

static void put_end(qtrace_core *core, uint64_t cycle) {
    core_merge_busy(core);
    const struct region_frame *frame = &core->frames.items[--core->frames.count];
    bool outlived = frame->busy.first < frame->region.begin || frame->busy.last > cycle;
    if (core->frames.count > 0)
        cycle_range_extend(&core->frames.items[core->frames.count - 1].busy, frame->busy.first,
                           frame->busy.last);
    put_boundary(core, OPERATION_END, cycle, outlived);
}

void core_put_event(qtrace_core *core, const struct event *event) {
    if (event->kind == EVENT_BEGIN) {
        put_begin(core, event);
    } else if (event->kind == EVENT_END) {
        put_end(core, event->cycle);
    } else if (event->kind <= EVENT_BUSY) {
        put_sites(core, event);
        put_slice(core, FIRST_SLICE_ID + event->name, event->cycle, event->value);
    } else {
        uint32_t kind = event->kind - EVENT_AMOUNT;
        put_amount(core, kind << AMOUNT_KIND_SHIFT | event->name << AMOUNT_SHIFT, event->cycle,
                   event->kind == EVENT_LEVEL ? zigzag(event->value) : event->value);
    }
}

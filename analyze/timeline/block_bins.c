/* This reads the planes directly, as analyze/import/trace/block_sums.c does. Nearly every slice
 * lies in the same bin as the one before, and then costs one comparison and one addition. */
#include "analyze/timeline/block_bins.h"

#include "format/trace/scan.h"

enum { BATCH_ROWS = 512 };

/* A step that amounts follow. */
struct anchor {
    uint64_t start, end, clock;
};

bool block_bins_init(struct block_bins *binned, const struct trace *trace,
                     const struct globs *regions, const struct series *series,
                     const struct histogram *histogram, uint32_t fold_limit, struct error *error) {
    binned->matcher.trace = trace;
    binned->matcher.globs = regions;
    binned->series = series;
    binned->histogram = histogram;
    binned->fold_limit = fold_limit;
    return overlap_check_init(&binned->check, trace, error);
}

void block_bins_release(struct block_bins *binned) {
    free(binned->calls.items);
    free(binned->contributions.items);
    overlap_check_release(&binned->check);
    region_matcher_release(&binned->matcher);
}

static void contribution(struct block_bins *binned, struct contribution contribution) {
    const struct window *window = &binned->histogram->window;
    struct error error;
    binned->out_of_memory |= !ARRAY_PUSH(&binned->contributions, &error, contribution);
    if (contribution.series < BUCKETS)
        binned->totals[contribution.series] +=
            contribution.start == contribution.end
                ? contribution.value
                : window_clip(window, contribution.end) - window_clip(window, contribution.start);
}

static void flush_bin(struct block_bins *binned, struct open_bin *bin) {
    for (uint32_t series = 0; series < binned->series->count; series++) {
        if (bin->sums[series] && bin->in_window && binned->picked)
            contribution(binned, (struct contribution){bin->start, bin->start, bin->sums[series],
                                                       series, false});
        bin->sums[series] = 0;
    }
}

static void move_bin(struct block_bins *binned, struct open_bin *bin, uint64_t cycle) {
    const struct histogram *histogram = binned->histogram;
    flush_bin(binned, bin);
    bin->in_window = cycle >= histogram->window.from && cycle < histogram->window.to;
    uint64_t end = cycle < histogram->window.from ? histogram->window.from : UINT64_MAX;
    bin->start = cycle < histogram->window.from ? 0 : histogram->window.to;
    if (bin->in_window) {
        size_t index = histogram_bin(histogram, cycle);
        bin->start = histogram_edge(histogram, index);
        end = index + 1 < histogram->bins ? histogram_edge(histogram, index + 1)
                                          : histogram->window.to;
    }
    bin->width = end - bin->start;
}

static inline bool bin_holds(const struct open_bin *bin, uint64_t start, uint64_t cycles) {
    uint64_t offset = start - bin->start;
    return offset < bin->width && cycles <= bin->width - offset;
}

/* Takes what does not lie in its bin's bin. Returns whether it is part of the timeline. */
static bool add_sbin(struct block_bins *binned, struct contribution sbin) {
    const struct block_summary *block = &binned->block->summary;
    bool sound =
        sbin.start >= block->first_cycle && sbin.start <= sbin.end && sbin.end <= block->last_cycle;
    bool shown =
        sound && binned->picked && window_meets(&binned->histogram->window, sbin.start, sbin.end);
    binned->malformed |= !sound;
    if (shown && sbin.value > 0)
        contribution(binned, sbin);
    return shown;
}

/* One busy slice may lie anywhere, so it takes two in a row to move the bin. */
static __attribute__((noinline)) void add_sbin_slice(struct block_bins *binned,
                                                     struct contribution slice, uint32_t row) {
    bool busy = slice.series >= BUCKETS, shown = add_sbin(binned, slice);
    binned->counts.slices += shown;
    binned->counts.busy_slices += shown && busy;
    if (!busy || binned->last_sbin + 1 == row)
        move_bin(binned, &binned->slices, slice.end);
    binned->last_sbin = row;
}

/* An amount accrues over the slice at whose start or end it is dated; or else from its date up to
 * the cycle at which it was recorded. */
static inline struct contribution place_amount(const struct anchor *anchor, uint64_t code,
                                               uint64_t offset) {
    uint64_t cycle = (code & CODE_FROM_STEP ? anchor->start : anchor->clock) + unzigzag(offset);
    if (cycle == anchor->start || cycle == anchor->end)
        return (struct contribution){.start = anchor->start, .end = anchor->end};
    return (struct contribution){.start = cycle, .end = MAX(cycle, anchor->clock)};
}

/* Adds the run of amounts that follows each anchor. */
static void add_amounts(struct block_bins *binned, const struct anchor *anchors, size_t count) {
    const struct block *block = binned->block;
    const struct catalog *catalog = &binned->matcher.trace->catalog;
    const uint8_t *series_of = binned->series->of_measure + catalog->names[SPACE_SLICE].count;
    struct open_bin *bin = &binned->amounts;
    uint32_t row = binned->amount;
    size_t anchor = 0;
    for (; anchor < count && row < block->summary.amounts; row++) {
        uint64_t code = block_get(block, COLUMN_AMOUNT_CODE, row, 1);
        if (code >> AMOUNT_SHIFT >= catalog->names[SPACE_AMOUNT].count)
            break;
        struct contribution amount =
            place_amount(&anchors[anchor], code, block_get(block, COLUMN_AMOUNT_OFFSET, row, 1));
        anchor += 1 - (code & CODE_AMOUNT_FOLLOWS);
        if ((amount.series = series_of[code >> AMOUNT_SHIFT]) == NO_SERIES)
            continue;
        amount.value = block_get(block, COLUMN_AMOUNT_VALUE, row, 2);
        bool shown = bin->in_window & binned->picked;
        if (bin_holds(bin, amount.start, amount.end - amount.start)) {
            uint64_t *sum = &bin->sums[amount.series];
            binned->wrapped |= __builtin_add_overflow(*sum, amount.value, sum);
        } else {
            shown = add_sbin(binned, amount);
            move_bin(binned, bin, amount.end);
        }
        binned->counts.amounts += shown;
        binned->counts.instants += shown & (amount.start == amount.end);
    }
    binned->malformed |= anchor < count;
    binned->amount = row;
}

/* Adds a batch of slices, or those up to the next begin or end. Returns whether it was whole. */
static bool add_slices(struct block_bins *binned) {
    const struct block *block = binned->block;
    const uint8_t *series_of = binned->series->of_measure;
    uint64_t slices = binned->matcher.trace->catalog.names[SPACE_SLICE].count,
             clock = binned->clock;
    struct open_bin *bin = &binned->slices;
    struct anchor anchors[BATCH_ROWS];
    size_t anchored = 0, held = 0, held_busy = 0;
    uint32_t row = binned->step, rows = MIN(row + BATCH_ROWS, block->summary.steps);
    for (; row < rows; row++) {
        uint64_t code = block_get(block, COLUMN_CODE, row, 1);
        uint64_t slice = (code >> STEP_SHIFT) - OPERATION_FIRST_SLICE;
        if (slice >= slices)
            break;
        uint64_t cycles = block_get(block, COLUMN_VALUE, row, 2);
        uint64_t offset = block_get(block, COLUMN_OFFSET, row, 1);
        uint32_t series = series_of[slice];
        bool busy = series >= BUCKETS;
        uint64_t start = clock + (busy ? unzigzag(offset) : offset);
        clock = busy ? clock : start + cycles;
        overlap_check_add(&binned->check, (uint32_t)slice, start, cycles);
        anchors[anchored] = (struct anchor){start, start + cycles, clock};
        anchored += code & CODE_AMOUNT_FOLLOWS;
        if (__builtin_expect(bin_holds(bin, start, cycles), 1)) {
            if (__builtin_add_overflow(bin->sums[series], cycles, &bin->sums[series]))
                binned->wrapped |= bin->in_window;
            held += bin->in_window;
            held_busy += bin->in_window & busy;
        } else {
            add_sbin_slice(
                binned, (struct contribution){start, start + cycles, cycles, series, false}, row);
        }
    }
    binned->counts.slices += binned->picked ? held : 0;
    binned->counts.busy_slices += binned->picked ? held_busy : 0;
    binned->malformed |= clock < binned->clock;
    binned->clock = clock;
    binned->step = row;
    add_amounts(binned, anchors, anchored);
    return row == rows && row < block->summary.steps;
}

/* Notes each bucket's cycles so far. */
static void mark(const struct block_bins *binned, uint64_t cycles[BUCKETS]) {
    bool counted = binned->slices.in_window && binned->picked;
    for (size_t bucket = 0; bucket < BUCKETS; bucket++)
        cycles[bucket] = binned->totals[bucket] + (counted ? binned->slices.sums[bucket] : 0);
}

static void set_picked(struct block_bins *binned, bool picked) {
    if (picked != binned->picked) {
        flush_bin(binned, &binned->slices);
        flush_bin(binned, &binned->amounts);
    }
    binned->picked = picked;
}

static bool open_call(struct block_bins *binned, uint64_t begin, uint64_t name,
                      struct error *error) {
    const struct trace *trace = binned->matcher.trace;
    if (binned->depth == LIMIT_NESTING || name >= trace->catalog.names[SPACE_REGION].count)
        return trace_refuse_block(trace, binned->block, error);
    if (!ARRAY_RESERVE(&binned->calls, binned->calls.count + 1, error))
        return false;
    struct region_call *call = &binned->calls.items[binned->calls.count];
    call->begin = call->end = begin;
    call->name = (uint32_t)name;
    call->core = binned->block->summary.core;
    call->depth = (uint16_t)binned->depth;
    call->closed = call->outlived = false;
    if (!region_matcher_enter(&binned->matcher, binned->depth, call->name, &call->picked, error))
        return false;
    set_picked(binned, call->picked);
    mark(binned, call->before);
    binned->open[binned->depth++] = (uint32_t)binned->calls.count++;
    return true;
}

/* One that would be folded is only counted, unless it still holds others. */
static void close_call(struct block_bins *binned, bool outlived) {
    const struct window *window = &binned->histogram->window;
    uint32_t index = binned->open[--binned->depth];
    struct region_call *call = &binned->calls.items[index];
    call->end = binned->clock;
    call->closed = true;
    call->outlived = outlived;
    bool shown = call_is_shown(call, window);
    uint32_t score = shown          ? call_fold_score(call, window)
                     : call->picked ? FOLD_SCORES
                                    : KEEP_PICKED_CALLS;
    bool is_last = index >= binned->inherited && index + 1 == binned->calls.count;
    if (is_last && score >= binned->fold_limit) {
        binned->calls.count--;
        binned->counts.regions += shown;
    } else {
        mark(binned, call->after);
    }
    set_picked(binned, binned->depth > 0
                           ? binned->calls.items[binned->open[binned->depth - 1]].picked
                           : binned->matcher.globs->count == 0);
}

/* Adds the amounts that follow something other than a slice. */
static void add_amounts_at_clock(struct block_bins *binned, uint64_t code) {
    if (code & CODE_AMOUNT_FOLLOWS)
        add_amounts(binned, &(struct anchor){binned->clock, binned->clock, binned->clock}, 1);
}

/* Takes the begin or end at the current step. */
static bool cross(struct block_bins *binned, struct error *error) {
    const struct block *block = binned->block;
    uint32_t row = binned->step++;
    uint64_t code = block_get(block, COLUMN_CODE, row, 1), operation = code >> STEP_SHIFT;
    uint64_t value = block_get(block, COLUMN_VALUE, row, 2);
    uint64_t offset = block_get(block, COLUMN_OFFSET, row, 1);
    if (__builtin_add_overflow(binned->clock, offset, &binned->clock) ||
        operation > OPERATION_BEGIN || (operation == OPERATION_END && binned->depth == 0))
        return trace_refuse_block(binned->matcher.trace, block, error);
    if (operation == OPERATION_END)
        close_call(binned, value != 0);
    else if (!open_call(binned, binned->clock, value, error))
        return false;
    add_amounts_at_clock(binned, code);
    return true;
}

static bool start_block(struct block_bins *binned, const struct block *block, struct error *error) {
    overlap_check_clear(&binned->check);
    binned->block = block;
    binned->calls.count = binned->contributions.count = 0;
    binned->counts = (struct event_counts){0};
    memset(binned->totals, 0, sizeof binned->totals);
    binned->first_clock = binned->clock = block->clock;
    binned->step = binned->amount = binned->depth = 0;
    binned->inherited = block->depth;
    binned->picked = binned->matcher.globs->count == 0;
    for (uint32_t i = 0; i < block->depth; i++)
        if (!open_call(binned, block->open[i].begin, block->open[i].name, error))
            return false;
    return true;
}

bool block_bins_fill(struct block_bins *binned, const struct block *block, size_t position,
                     struct error *error) {
    const struct trace *trace = binned->matcher.trace;
    binned->position = position;
    if (!start_block(binned, block, error))
        return false;
    add_amounts_at_clock(binned, block->lead);
    while (binned->step < block->summary.steps)
        if (!add_slices(binned) && binned->step < block->summary.steps && !cross(binned, error))
            return false;
    flush_bin(binned, &binned->slices);
    flush_bin(binned, &binned->amounts);
    if (binned->malformed || binned->amount != block->summary.amounts ||
        binned->clock > block->summary.last_cycle)
        return trace_refuse_block(trace, block, error);
    if (binned->wrapped)
        return FAIL(error, "%s: a sum passes 64 bits", trace->source->name);
    return !binned->out_of_memory || FAIL_MEMORY(error);
}

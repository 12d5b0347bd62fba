/* This reads the planes directly, as analyze/import/trace/block_sums.c does. Nearly every slice
 * lies in the same bin as the one before, and then costs one comparison and one addition. */
#include "analyze/timeline/digest.h"

#include "format/trace/scan.h"

enum { BATCH_ROWS = 512 };

/* A step that amounts follow. */
struct anchor {
    uint64_t start, end, clock;
};

bool digest_init(struct digest *digest, const struct trace *trace, const struct globs *regions,
                 const struct series *series, const struct grid *grid, uint32_t rank_limit,
                 struct error *error) {
    digest->picker.trace = trace;
    digest->picker.globs = regions;
    digest->series = series;
    digest->grid = grid;
    digest->rank_limit = rank_limit;
    return unit_watch_init(&digest->watch, trace, error);
}

void digest_release(struct digest *digest) {
    free(digest->spans.items);
    free(digest->deposits.items);
    unit_watch_release(&digest->watch);
    picker_release(&digest->picker);
}

static void deposit(struct digest *digest, struct deposit deposit) {
    const struct window *window = &digest->grid->window;
    struct error error;
    digest->out_of_memory |= !ARRAY_PUSH(&digest->deposits, &error, deposit);
    if (deposit.series < BUCKETS)
        digest->totals[deposit.series] +=
            deposit.start == deposit.end
                ? deposit.value
                : window_clip(window, deposit.end) - window_clip(window, deposit.start);
}

static void empty_tray(struct digest *digest, struct tray *tray) {
    for (uint32_t series = 0; series < digest->series->count; series++) {
        if (tray->sums[series] && tray->in_window && digest->picked)
            deposit(digest,
                    (struct deposit){tray->start, tray->start, tray->sums[series], series, false});
        tray->sums[series] = 0;
    }
}

static void move_tray(struct digest *digest, struct tray *tray, uint64_t cycle) {
    const struct grid *grid = digest->grid;
    empty_tray(digest, tray);
    tray->in_window = cycle >= grid->window.from && cycle < grid->window.to;
    uint64_t end = cycle < grid->window.from ? grid->window.from : UINT64_MAX;
    tray->start = cycle < grid->window.from ? 0 : grid->window.to;
    if (tray->in_window) {
        size_t bin = grid_bin(grid, cycle);
        tray->start = grid_edge(grid, bin);
        end = bin + 1 < grid->bins ? grid_edge(grid, bin + 1) : grid->window.to;
    }
    tray->width = end - tray->start;
}

static inline bool tray_holds(const struct tray *tray, uint64_t start, uint64_t cycles) {
    uint64_t offset = start - tray->start;
    return offset < tray->width && cycles <= tray->width - offset;
}

/* Takes what does not lie in its tray's bin. Returns whether it is part of the timeline. */
static bool add_stray(struct digest *digest, struct deposit stray) {
    const struct block_summary *block = &digest->block->summary;
    bool sound = stray.start >= block->first_cycle && stray.start <= stray.end &&
                 stray.end <= block->last_cycle;
    bool shown =
        sound && digest->picked && window_meets(&digest->grid->window, stray.start, stray.end);
    digest->malformed |= !sound;
    if (shown && stray.value > 0)
        deposit(digest, stray);
    return shown;
}

/* One busy slice may lie anywhere, so it takes two in a row to move the tray. */
static __attribute__((noinline)) void add_stray_slice(struct digest *digest, struct deposit slice,
                                                      uint32_t row) {
    bool busy = slice.series >= BUCKETS, shown = add_stray(digest, slice);
    digest->counts.slices += shown;
    digest->counts.busy_slices += shown && busy;
    if (!busy || digest->last_stray + 1 == row)
        move_tray(digest, &digest->slices, slice.end);
    digest->last_stray = row;
}

/* An amount accrues over the slice at whose start or end it is dated; or else from its date up to
 * the cycle at which it was recorded. */
static inline struct deposit place_amount(const struct anchor *anchor, uint64_t code,
                                          uint64_t offset) {
    uint64_t cycle = (code & CODE_FROM_STEP ? anchor->start : anchor->clock) + unzigzag(offset);
    if (cycle == anchor->start || cycle == anchor->end)
        return (struct deposit){.start = anchor->start, .end = anchor->end};
    return (struct deposit){.start = cycle, .end = MAX(cycle, anchor->clock)};
}

/* Adds the run of amounts that follows each anchor. */
static void add_amounts(struct digest *digest, const struct anchor *anchors, size_t count) {
    const struct block *block = digest->block;
    const struct catalog *catalog = &digest->picker.trace->catalog;
    const uint8_t *series_of = digest->series->of_measure + catalog->names[SPACE_SLICE].count;
    struct tray *tray = &digest->amounts;
    uint32_t row = digest->amount;
    size_t anchor = 0;
    for (; anchor < count && row < block->summary.amounts; row++) {
        uint64_t code = block_get(block, COLUMN_AMOUNT_CODE, row, 1);
        if (code >> AMOUNT_SHIFT >= catalog->names[SPACE_AMOUNT].count)
            break;
        struct deposit amount =
            place_amount(&anchors[anchor], code, block_get(block, COLUMN_AMOUNT_OFFSET, row, 1));
        anchor += 1 - (code & CODE_AMOUNT_FOLLOWS);
        if ((amount.series = series_of[code >> AMOUNT_SHIFT]) == NO_SERIES)
            continue;
        amount.value = block_get(block, COLUMN_AMOUNT_VALUE, row, 2);
        bool shown = tray->in_window & digest->picked;
        if (tray_holds(tray, amount.start, amount.end - amount.start)) {
            uint64_t *sum = &tray->sums[amount.series];
            digest->wrapped |= __builtin_add_overflow(*sum, amount.value, sum);
        } else {
            shown = add_stray(digest, amount);
            move_tray(digest, tray, amount.end);
        }
        digest->counts.amounts += shown;
        digest->counts.instants += shown & (amount.start == amount.end);
    }
    digest->malformed |= anchor < count;
    digest->amount = row;
}

/* Adds a batch of slices, or those up to the next begin or end. Returns whether it was whole. */
static bool add_slices(struct digest *digest) {
    const struct block *block = digest->block;
    const uint8_t *series_of = digest->series->of_measure;
    uint64_t slices = digest->picker.trace->catalog.names[SPACE_SLICE].count, clock = digest->clock;
    struct tray *tray = &digest->slices;
    struct anchor anchors[BATCH_ROWS];
    size_t anchored = 0, held = 0, held_busy = 0;
    uint32_t row = digest->step, rows = MIN(row + BATCH_ROWS, block->summary.steps);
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
        unit_watch_add(&digest->watch, (uint32_t)slice, start, cycles);
        anchors[anchored] = (struct anchor){start, start + cycles, clock};
        anchored += code & CODE_AMOUNT_FOLLOWS;
        if (__builtin_expect(tray_holds(tray, start, cycles), 1)) {
            if (__builtin_add_overflow(tray->sums[series], cycles, &tray->sums[series]))
                digest->wrapped |= tray->in_window;
            held += tray->in_window;
            held_busy += tray->in_window & busy;
        } else {
            add_stray_slice(digest, (struct deposit){start, start + cycles, cycles, series, false},
                            row);
        }
    }
    digest->counts.slices += digest->picked ? held : 0;
    digest->counts.busy_slices += digest->picked ? held_busy : 0;
    digest->malformed |= clock < digest->clock;
    digest->clock = clock;
    digest->step = row;
    add_amounts(digest, anchors, anchored);
    return row == rows && row < block->summary.steps;
}

/* Notes each bucket's cycles so far. */
static void mark(const struct digest *digest, uint64_t cycles[BUCKETS]) {
    bool counted = digest->slices.in_window && digest->picked;
    for (size_t bucket = 0; bucket < BUCKETS; bucket++)
        cycles[bucket] = digest->totals[bucket] + (counted ? digest->slices.sums[bucket] : 0);
}

static void set_picked(struct digest *digest, bool picked) {
    if (picked != digest->picked) {
        empty_tray(digest, &digest->slices);
        empty_tray(digest, &digest->amounts);
    }
    digest->picked = picked;
}

static bool open_span(struct digest *digest, uint64_t begin, uint64_t name, struct error *error) {
    const struct trace *trace = digest->picker.trace;
    if (digest->depth == LIMIT_NESTING || name >= trace->catalog.names[SPACE_REGION].count)
        return trace_refuse_block(trace, digest->block, error);
    if (!ARRAY_RESERVE(&digest->spans, digest->spans.count + 1, error))
        return false;
    struct span *span = &digest->spans.items[digest->spans.count];
    span->begin = span->end = begin;
    span->name = (uint32_t)name;
    span->core = digest->block->summary.core;
    span->depth = (uint16_t)digest->depth;
    span->closed = span->outlived = false;
    if (!picker_enter(&digest->picker, digest->depth, span->name, &span->picked, error))
        return false;
    set_picked(digest, span->picked);
    mark(digest, span->before);
    digest->open[digest->depth++] = (uint32_t)digest->spans.count++;
    return true;
}

/* One that would be folded is only counted, unless it still holds others. */
static void close_span(struct digest *digest, bool outlived) {
    const struct window *window = &digest->grid->window;
    uint32_t index = digest->open[--digest->depth];
    struct span *span = &digest->spans.items[index];
    span->end = digest->clock;
    span->closed = true;
    span->outlived = outlived;
    bool shown = span_is_shown(span, window);
    uint32_t rank = shown ? span_rank(span, window) : span->picked ? RANKS : KEEP_PICKED_SPANS;
    bool is_last = index >= digest->inherited && index + 1 == digest->spans.count;
    if (is_last && rank >= digest->rank_limit) {
        digest->spans.count--;
        digest->counts.regions += shown;
    } else {
        mark(digest, span->after);
    }
    set_picked(digest, digest->depth > 0
                           ? digest->spans.items[digest->open[digest->depth - 1]].picked
                           : digest->picker.globs->count == 0);
}

/* Adds the amounts that follow something other than a slice. */
static void add_amounts_at_clock(struct digest *digest, uint64_t code) {
    if (code & CODE_AMOUNT_FOLLOWS)
        add_amounts(digest, &(struct anchor){digest->clock, digest->clock, digest->clock}, 1);
}

/* Takes the begin or end at the current step. */
static bool cross(struct digest *digest, struct error *error) {
    const struct block *block = digest->block;
    uint32_t row = digest->step++;
    uint64_t code = block_get(block, COLUMN_CODE, row, 1), operation = code >> STEP_SHIFT;
    uint64_t value = block_get(block, COLUMN_VALUE, row, 2);
    uint64_t offset = block_get(block, COLUMN_OFFSET, row, 1);
    if (__builtin_add_overflow(digest->clock, offset, &digest->clock) ||
        operation > OPERATION_BEGIN || (operation == OPERATION_END && digest->depth == 0))
        return trace_refuse_block(digest->picker.trace, block, error);
    if (operation == OPERATION_END)
        close_span(digest, value != 0);
    else if (!open_span(digest, digest->clock, value, error))
        return false;
    add_amounts_at_clock(digest, code);
    return true;
}

static bool start_block(struct digest *digest, const struct block *block, struct error *error) {
    unit_watch_clear(&digest->watch);
    digest->block = block;
    digest->spans.count = digest->deposits.count = 0;
    digest->counts = (struct event_counts){0};
    memset(digest->totals, 0, sizeof digest->totals);
    digest->first_clock = digest->clock = block->clock;
    digest->step = digest->amount = digest->depth = 0;
    digest->inherited = block->depth;
    digest->picked = digest->picker.globs->count == 0;
    for (uint32_t i = 0; i < block->depth; i++)
        if (!open_span(digest, block->open[i].begin, block->open[i].name, error))
            return false;
    return true;
}

bool digest_block(struct digest *digest, const struct block *block, size_t position,
                  struct error *error) {
    const struct trace *trace = digest->picker.trace;
    digest->position = position;
    if (!start_block(digest, block, error))
        return false;
    add_amounts_at_clock(digest, block->lead);
    while (digest->step < block->summary.steps)
        if (!add_slices(digest) && digest->step < block->summary.steps && !cross(digest, error))
            return false;
    empty_tray(digest, &digest->slices);
    empty_tray(digest, &digest->amounts);
    if (digest->malformed || digest->amount != block->summary.amounts ||
        digest->clock > block->summary.last_cycle)
        return trace_refuse_block(trace, block, error);
    if (digest->wrapped)
        return FAIL(error, "%s: a sum passes 64 bits", trace->source->name);
    return !digest->out_of_memory || FAIL_MEMORY(error);
}

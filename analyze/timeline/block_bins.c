/* Nearly every slice lies in the same bin as the one before, and then costs one comparison and one
 * addition. */
#include "analyze/timeline/block_bins.h"

void block_bins_release(struct block_bins *binned) {
    free(binned->calls.items);
    free(binned->contributions.items);
    repeat_list_release(&binned->repeats);
    overlap_check_release(&binned->check);
    region_matcher_release(&binned->matcher);
}

static void add_contribution(struct block_bins *binned, struct contribution contribution) {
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
            add_contribution(binned, (struct contribution){bin->start, bin->start,
                                                           bin->sums[series], series, false});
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

/* Adds a value that does not lie within its open bin. Returns whether the timeline shows it. */
static bool add_outlier(struct block_bins *binned, struct contribution outlier) {
    bool sound = block_covers(binned->block, outlier.start, outlier.end);
    bool shown = sound && binned->picked &&
                 window_meets(&binned->histogram->window, outlier.start, outlier.end);
    binned->malformed |= !sound;
    if (shown && outlier.value > 0)
        add_contribution(binned, outlier);
    return shown;
}

/* A busy slice may lie far from its neighbours, so it takes two in a row to move the bin. */
static __attribute__((noinline)) void add_outlier_slice(struct block_bins *binned,
                                                        struct contribution slice, size_t step) {
    bool busy = slice.series >= BUCKETS, shown = add_outlier(binned, slice);
    binned->counts.slices += shown;
    binned->counts.busy_slices += shown && busy;
    if (!busy || binned->last_outlier + 1 == step)
        move_bin(binned, &binned->slices, slice.end);
    binned->last_outlier = step;
}

static inline void add_amounts(struct block_bins *binned) {
    struct decoder decoder = binned->decoder;
    const uint8_t *series_of =
        binned->series->of_measure + decoder.trace->catalog.names[SPACE_SLICE].count;
    const double *weights =
        binned->series->weights + decoder.trace->catalog.names[SPACE_SLICE].count;
    struct open_bin *bin = &binned->amounts;
    struct event event;
    for (const struct step_time *step = decoder_amount_step(&decoder);
         decode_amount(&decoder, DATED, &event); step = decoder_amount_step(&decoder)) {
        struct contribution amount = spread_amount(step, event.cycle);
        if ((amount.series = series_of[event.name]) == NO_SERIES)
            continue;
        amount.value = series_weigh(weights[event.name], event.value);
        bool shown = bin->in_window & binned->picked;
        if (bin_holds(bin, amount.start, amount.end - amount.start)) {
            uint64_t *sum = &bin->sums[amount.series];
            binned->overflowed |= __builtin_add_overflow(*sum, amount.value, sum);
        } else {
            shown = add_outlier(binned, amount);
            move_bin(binned, bin, amount.end);
        }
        binned->counts.amounts += shown;
        binned->counts.instants += shown & (amount.start == amount.end);
    }
    decoder_catch_up(&binned->decoder, &decoder);
}

static inline void add_slices(struct block_bins *binned) {
    struct decoder decoder = binned->decoder;
    const uint8_t *series_of = binned->series->of_measure;
    struct open_bin *bin = &binned->slices;
    size_t held = 0, held_busy = 0;
    struct event slice;
    while (decode_slice(&decoder, DATED, &slice)) {
        uint32_t series = series_of[slice.name];
        bool busy = slice.kind == EVENT_BUSY;
        if (busy)
            overlap_check_add(&binned->check, slice.name, slice.cycle, slice.value);
        if (__builtin_expect(bin_holds(bin, slice.cycle, slice.value), 1)) {
            if (__builtin_add_overflow(bin->sums[series], slice.value, &bin->sums[series]))
                binned->overflowed |= bin->in_window;
            held += bin->in_window;
            held_busy += bin->in_window & busy;
        } else {
            add_outlier_slice(binned,
                              (struct contribution){slice.cycle, slice.cycle + slice.value,
                                                    slice.value, series, false},
                              decoder.step);
        }
    }
    binned->counts.slices += binned->picked ? held : 0;
    binned->counts.busy_slices += binned->picked ? held_busy : 0;
    decoder_catch_up(&binned->decoder, &decoder);
}

/* Stores each bucket's cycles so far. */
static void store_totals(const struct block_bins *binned, uint64_t cycles[BUCKETS]) {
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

static bool open_call(struct block_bins *binned, uint64_t begin, uint32_t name,
                      struct error *error) {
    if (!ARRAY_RESERVE(&binned->calls, binned->calls.count + 1, error))
        return false;
    struct region_call *call = &binned->calls.items[binned->calls.count];
    call->begin = call->end = begin;
    call->name = name;
    call->core = binned->block->summary.core;
    call->depth = (uint16_t)binned->depth;
    call->closed = call->outlived = false;
    if (!region_matcher_enter(&binned->matcher, binned->depth, call->name, &call->picked, error))
        return false;
    set_picked(binned, call->picked);
    store_totals(binned, call->before);
    binned->open[binned->depth++] = (uint32_t)binned->calls.count++;
    return true;
}

/* A call that would be folded is dropped and only counted, unless calls inside it were kept. */
static void close_call(struct block_bins *binned) {
    const struct window *window = &binned->histogram->window;
    uint32_t index = binned->open[--binned->depth];
    struct region_call *call = &binned->calls.items[index];
    call->end = binned->decoder.clock;
    call->closed = true;
    call->outlived = binned->decoder.outlived;
    bool shown = call_is_shown(call, window);
    uint32_t score = shown          ? call_fold_score(call, window)
                     : call->picked ? FOLD_SCORES
                                    : KEEP_PICKED_CALLS;
    bool is_last = index >= binned->fixed_calls && index + 1 == binned->calls.count;
    if (is_last && score >= binned->fold_limit) {
        binned->calls.count--;
        binned->counts.regions += shown;
    } else {
        store_totals(binned, call->after);
    }
    set_picked(binned, binned->depth > 0
                           ? binned->calls.items[binned->open[binned->depth - 1]].picked
                           : binned->matcher.globs->count == 0);
}

/* Reads the repeat that is next, if one is. */
static __attribute__((noinline)) bool add_repeat(struct block_bins *binned, bool *found,
                                                 struct error *error) {
    struct repeat_list *list = &binned->repeats;
    if (!repeat_list_read(list, &binned->decoder, binned->picked, found, error))
        return false;
    if (!*found)
        return true;
    struct outer_repeat *repeat = &list->repeats.items[list->repeats.count - 1];
    binned->fixed_calls = repeat->calls_before = binned->calls.count;
    store_totals(binned, repeat->totals_before);
    for (size_t bucket = 0; bucket < BUCKETS; bucket++)
        binned->totals[bucket] += repeat->totals[bucket];
    event_counts_add(&binned->counts, &repeat->counts);
    struct outline_part part = repeat_list_events(list, repeat);
    for (const struct outline_event *event = part.first; event != part.end; event++)
        if (event->kind == EVENT_BUSY)
            overlap_check_add(&binned->check, event->name, event->start, event->value);
    return true;
}

bool block_bins_fill(struct block_bins *binned, const struct block *block, struct error *error) {
    const struct trace *trace = binned->matcher.trace;
    decoder_init(&binned->decoder, &binned->memory, trace, block);
    overlap_check_clear(&binned->check);
    binned->block = block;
    binned->calls.count = binned->contributions.count = binned->depth = 0;
    binned->fixed_calls = block->depth;
    repeat_list_start(&binned->repeats, binned->series, &binned->histogram->window,
                      &binned->matcher);
    binned->counts = (struct event_counts){0};
    memset(binned->totals, 0, sizeof binned->totals);
    binned->picked = binned->matcher.globs->count == 0;
    for (uint32_t i = 0; i < binned->decoder.depth; i++)
        if (!open_call(binned, block->open[i].begin, block->open[i].name, error))
            return false;
    while (!decoder_done(&binned->decoder)) {
        add_slices(binned);
        add_amounts(binned);
        struct event event;
        bool was_repeat = false;
        if (block->summary.repeats > 0 && !add_repeat(binned, &was_repeat, error))
            return false;
        if (was_repeat || !decode_begin_or_end(&binned->decoder, &event))
            continue;
        if (event.kind == EVENT_END)
            close_call(binned);
        else if (!open_call(binned, event.cycle, event.name, error))
            return false;
    }
    flush_bin(binned, &binned->slices);
    flush_bin(binned, &binned->amounts);
    if (binned->malformed)
        return trace_refuse_block(trace, block, error);
    return decoder_finish(&binned->decoder, error) &&
           (!binned->overflowed || FAIL(error, "%s: a sum passes 64 bits", trace->source->name)) &&
           (!binned->out_of_memory || FAIL_MEMORY(error));
}

/* An external sort by start. Slices are held until no later block can have an earlier one, so few
 * are held if they come roughly in order. If too many are, the later half is dropped, and the core
 * is read again from that cycle on. The result is exact for any order.
 *
 * In a trace with repeats, the sorted slices and the folded repeats go through busy_sweep.h. */
#include "analyze/import/trace/overlaps.h"

#include <stdatomic.h>

#include "format/trace/scan.h"

enum {
    FIRST_MOST_HELD = 1 << 17,
    /* Where a reading drops more than this many times what it may hold, the next may hold more. So
     * slices in no order at all take a bounded number of readings. */
    MOST_DROPPED_PER_HELD = 8,
    /* Insertion sort gives way to qsort after this many moves for each slice. */
    MOST_MOVES = 32,
};

/* By block. */
struct block_starts {
    uint64_t first, later; /* the least start in it, and in the core's later blocks */
    bool is_held;          /* its repeats have been taken, in this reading or an earlier one */
};

/* The memory of one block's repeats, which is needed until the cycle `end`. */
struct held_repeats {
    struct arena arena;
    uint64_t end;
};

struct worker {
    struct busy_slices slices;
    struct busy_items repeats;
    struct arena arena;
    size_t position;
};

struct sorter {
    struct trace *trace;
    const struct overlap_pass *pass;
    struct block_starts *starts; /* `first` is UINT64_MAX if the block need not be read */
    bool *overlapping;           /* by unit */
    ARRAY(uint32_t) units;       /* those that are */
    struct worker *workers;
    struct busy_slices *waiting; /* by unit */
    size_t held, most_held, next_release, dropped;
    /* This reading starts at the cycle `from` of `first_core`. */
    uint32_t first_core;
    uint64_t from;
    /* The core being sorted. Once `until` is lowered, the reading ends at that cycle of it. */
    _Atomic uint32_t core;
    _Atomic uint64_t until;

    struct busy_items *unswept; /* by unit; NULL if no block that is read has repeats */
    ARRAY(struct held_repeats) repeats;
    struct busy_sweep sweep;
    uint64_t swept; /* the core is done up to this cycle */
};

bool overlaps_add_block(struct overlaps *overlaps, const struct overlap_check *check,
                        size_t position, struct error *error) {
    for (size_t i = 0; i < check->seen_count; i++) {
        struct unit_extent extent = check->extents[check->seen[i]];
        extent.unit = check->seen[i];
        extent.position = position;
        if (!ARRAY_PUSH(overlaps, error, extent))
            return false;
    }
    return true;
}

static uint32_t core_at(const struct sorter *sorter, size_t position) {
    return sorter->trace->catalog.blocks.items[position].summary.core;
}

static bool has_repeats(const struct sorter *sorter, size_t position) {
    return sorter->trace->catalog.blocks.items[position].summary.repeats > 0;
}

/* From here on, a group of units is treated as its first unit. */
static uint32_t group_of(const struct sorter *sorter, uint32_t unit) {
    return sorter->pass->groups ? sorter->pass->groups[unit] : unit;
}

static int compare_extents(const void *left, const void *right) {
    const struct unit_extent *a = left, *b = right;
    return a->unit != b->unit ? COMPARE(a->unit, b->unit) : COMPARE(a->position, b->position);
}

/* Finds the units that may overlap themselves on some core, and the blocks that hold them there. */
static bool choose_blocks(struct sorter *sorter, struct overlaps *overlaps, struct error *error) {
    size_t blocks = sorter->trace->catalog.blocks.count;
    struct block_starts *starts = sorter->starts;
    for (size_t i = 0; i < blocks; i++)
        starts[i].first = starts[i].later = UINT64_MAX;
    bool any_repeats = false;
    for (size_t i = 0; i < overlaps->count; i++) {
        struct unit_extent *extent = &overlaps->items[i];
        extent->unit = group_of(sorter, extent->unit);
        if (has_repeats(sorter, extent->position)) {
            extent->first =
                sorter->trace->catalog.blocks.items[extent->position].summary.first_cycle;
            any_repeats = extent->disordered = true;
        }
    }
    if (any_repeats && !(sorter->unswept = allocate(sorter->trace->catalog.names[SPACE_SLICE].count,
                                                    sizeof *sorter->unswept, error)))
        return false;
    ARRAY_SORT(overlaps, compare_extents);
    const struct unit_extent *extents = overlaps->items;
    for (size_t at = 0, end; at < overlaps->count; at = end) {
        uint32_t unit = extents[at].unit, core = core_at(sorter, extents[at].position);
        bool disordered = extents[at].disordered;
        for (end = at + 1; end < overlaps->count && extents[end].unit == unit &&
                           core_at(sorter, extents[end].position) == core;
             end++)
            disordered |= extents[end].disordered || extents[end].first < extents[end - 1].last;
        if (!disordered)
            continue;
        if (!sorter->overlapping[unit] && !ARRAY_PUSH(&sorter->units, error, unit))
            return false;
        sorter->overlapping[unit] = true;
        for (size_t i = at; i < end; i++)
            starts[extents[i].position].first =
                MIN(starts[extents[i].position].first, extents[i].first);
    }
    return true;
}

static int compare_starts(const void *left, const void *right) {
    const struct busy_slice *a = left, *b = right;
    return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(a->owner, b->owner);
}

/* They are nearly sorted as a rule, and then insertion is many times faster than qsort. */
static void sort_by_start(struct busy_slices *slices) {
    struct busy_slice *items = slices->items;
    size_t moves = 0;
    for (size_t i = 1; i < slices->count; i++) {
        if (items[i - 1].start < items[i].start)
            continue;
        struct busy_slice slice = items[i];
        size_t at = i;
        for (; at > 0 && compare_starts(&slice, &items[at - 1]) < 0; at--)
            items[at] = items[at - 1];
        items[at] = slice;
        if ((moves += i - at) > MOST_MOVES * slices->count) {
            ARRAY_SORT(slices, compare_starts);
            return;
        }
    }
}

static bool pass_on(struct sorter *sorter, uint32_t group, const struct busy_slice *slices,
                    size_t count, struct error *error) {
    if (!sorter->unswept)
        return sorter->pass->take(sorter->pass->context, sorter->core, slices, count, NULL, error);
    for (size_t i = 0; i < count; i++)
        if (!ARRAY_PUSH(&sorter->unswept[group], error, (struct busy_item){slices[i], NULL, group}))
            return false;
    return true;
}

/* Frees the repeats that end by `cycle`. */
static void release_repeats(struct sorter *sorter, uint64_t cycle) {
    size_t count = sorter->repeats.count;
    sorter->repeats.count = 0;
    for (size_t i = 0; i < count; i++) {
        if (sorter->repeats.items[i].end <= cycle)
            arena_release(&sorter->repeats.items[i].arena);
        else
            sorter->repeats.items[sorter->repeats.count++] = sorter->repeats.items[i];
    }
}

/* Everything that starts before `cycle` has been passed on. */
static bool sweep_until(struct sorter *sorter, uint64_t cycle, struct error *error) {
    if (!sorter->unswept || cycle <= sorter->swept)
        return true;
    sorter->sweep.core = sorter->core;
    for (size_t i = 0; i < sorter->units.count; i++)
        if (!busy_sweep_run(&sorter->sweep, &sorter->unswept[sorter->units.items[i]], sorter->swept,
                            cycle, error))
            return false;
    sorter->swept = cycle;
    release_repeats(sorter, cycle);
    return true;
}

/* Passes the waiting slices that start at or before `cycle` to `take`. */
static bool release(struct sorter *sorter, uint64_t cycle, struct error *error) {
    for (size_t i = 0; i < sorter->units.count && sorter->held > 0; i++) {
        struct busy_slices *slices = &sorter->waiting[sorter->units.items[i]];
        sort_by_start(slices);
        size_t ready = 0;
        while (ready < slices->count && slices->items[ready].start <= cycle)
            ready++;
        if (ready == 0)
            continue;
        if (!pass_on(sorter, sorter->units.items[i], slices->items, ready, error))
            return false;
        slices->count -= ready;
        sorter->held -= ready;
        memmove(slices->items, slices->items + ready, slices->count * sizeof *slices->items);
    }
    uint64_t until = sorter->until;
    return sweep_until(sorter, MIN(cycle, until), error);
}

/* Leaves the later half of the longest list, and all that start as late, to another reading. */
static void drop_later_half(struct sorter *sorter) {
    const struct busy_slices *longest = &sorter->waiting[sorter->units.items[0]];
    for (size_t i = 1; i < sorter->units.count; i++)
        if (sorter->waiting[sorter->units.items[i]].count > longest->count)
            longest = &sorter->waiting[sorter->units.items[i]];
    uint64_t until = longest->items[longest->count / 2].start;
    sorter->until = until;
    for (size_t i = 0; i < sorter->units.count; i++) {
        struct busy_slices *slices = &sorter->waiting[sorter->units.items[i]];
        for (; slices->count > 0 && slices->items[slices->count - 1].start >= until; sorter->held--)
            slices->count--;
    }
}

static uint64_t core_from(const struct sorter *sorter, uint32_t core) {
    return core == sorter->first_core ? sorter->from : 0;
}

static bool wants(void *context, const struct block_entry *entry) {
    const struct sorter *sorter = context;
    uint32_t core = entry->summary.core;
    uint64_t until = sorter->until;
    return sorter->starts[entry - sorter->trace->catalog.blocks.items].first < until &&
           core >= sorter->first_core && entry->summary.last_cycle >= core_from(sorter, core) &&
           (until == UINT64_MAX || core == sorter->core);
}

static bool visit(void *context, unsigned index, const struct block *block, struct error *error) {
    const struct sorter *sorter = context;
    struct worker *worker = &sorter->workers[index];
    worker->position = block->position;
    worker->slices.count = worker->repeats.count = 0;
    arena_release(&worker->arena);
    return sorter->pass->collect(sorter->pass->context, index, block, &worker->slices, error) &&
           (block->summary.repeats == 0 ||
            busy_tree_build(&worker->slices, block, sorter->pass->groups, &worker->arena,
                            &worker->repeats, error));
}

static bool hold_repeats(struct sorter *sorter, struct worker *worker, struct error *error) {
    const struct block_summary *block =
        &sorter->trace->catalog.blocks.items[worker->position].summary;
    passes_allow(&sorter->sweep.steps, block->steps);
    if (worker->repeats.count == 0 || sorter->starts[worker->position].is_held)
        return true;
    sorter->starts[worker->position].is_held = true;
    if (!ARRAY_PUSH(&sorter->repeats, error,
                    (struct held_repeats){worker->arena, block->last_cycle}))
        return false;
    worker->arena = (struct arena){0};
    for (size_t i = 0; i < worker->repeats.count; i++) {
        struct busy_item item = worker->repeats.items[i];
        if (sorter->overlapping[item.group] &&
            !ARRAY_PUSH(&sorter->unswept[item.group], error, item))
            return false;
    }
    return true;
}

/* Adds the slices that this reading sorts to those that wait, a run of one unit at a time. */
static bool hold(struct sorter *sorter, const struct busy_slices *slices, uint64_t from,
                 struct error *error) {
    if (slices->count == 0)
        return true;
    const uint64_t until = sorter->until;
    const struct busy_slice *end = slices->items + slices->count;
    for (const struct busy_slice *run = slices->items, *next; run < end; run = next) {
        uint32_t group = group_of(sorter, run->unit);
        for (next = run;
             next < end && next->unit == run->unit && next->start >= from && next->start < until;)
            next++;
        size_t count = (size_t)(next - run);
        if (count == 0) {
            sorter->dropped += sorter->overlapping[group] && run->start >= until;
            next++;
        } else if (sorter->overlapping[group]) {
            struct busy_slices *waiting = &sorter->waiting[group];
            if (!ARRAY_RESERVE(waiting, waiting->count + count, error))
                return false;
            memcpy(waiting->items + waiting->count, run, count * sizeof *run);
            waiting->count += count;
            sorter->held += count;
        }
    }
    return true;
}

static bool commit(void *context, unsigned index, struct error *error) {
    struct sorter *sorter = context;
    struct worker *worker = &sorter->workers[index];
    if (!wants(sorter, &sorter->trace->catalog.blocks.items[worker->position]))
        return true;
    uint32_t core = core_at(sorter, worker->position);
    if (core != sorter->core) {
        if (!release(sorter, UINT64_MAX, error))
            return false;
        sorter->core = core;
        sorter->swept = sorter->next_release = 0;
    }
    uint64_t from = core_from(sorter, core);
    if (!hold(sorter, &worker->slices, from, error) || !hold_repeats(sorter, worker, error))
        return false;
    if (sorter->held < sorter->next_release)
        return true;
    uint64_t later = sorter->starts[worker->position].later;
    if (!release(sorter, later > from ? later - 1 : from, error))
        return false;
    while (sorter->held > sorter->most_held)
        drop_later_half(sorter);
    /* Slices that must go on waiting are not sorted again until there are twice as many. */
    sorter->next_release = 2 * sorter->held;
    return true;
}

static bool read_blocks(struct sorter *sorter, const struct load_options *options,
                        struct error *error) {
    struct block_starts *starts = sorter->starts;
    for (size_t i = sorter->trace->catalog.blocks.count - 1; i > 0; i--)
        if (core_at(sorter, i) == core_at(sorter, i - 1))
            starts[i - 1].later = MIN(starts[i].first, starts[i].later);
    struct trace_scan scan = {sorter, wants, visit, commit, options->threads, options->progress};
    do {
        sorter->until = UINT64_MAX;
        sorter->dropped = sorter->next_release = 0;
        if (!trace_scan(sorter->trace, &scan, error) || !release(sorter, UINT64_MAX, error))
            return false;
        sorter->first_core = sorter->core;
        sorter->from = sorter->until;
        sorter->most_held = MAX(sorter->most_held, sorter->dropped / MOST_DROPPED_PER_HELD);
    } while (sorter->until != UINT64_MAX);
    return true;
}

bool overlaps_sort(struct overlaps *overlaps, struct trace *trace, const struct overlap_pass *pass,
                   const struct load_options *options, struct error *error) {
    size_t names = trace->catalog.names[SPACE_SLICE].count;
    struct sorter sorter = {.trace = trace,
                            .pass = pass,
                            .starts =
                                allocate(trace->catalog.blocks.count, sizeof *sorter.starts, error),
                            .overlapping = allocate(names, sizeof *sorter.overlapping, error),
                            .workers = allocate(options->threads, sizeof *sorter.workers, error),
                            .waiting = allocate(names, sizeof *sorter.waiting, error),
                            .most_held = FIRST_MOST_HELD,
                            .sweep = {.take = pass->take, .context = pass->context}};
    bool ok = sorter.starts && sorter.overlapping && sorter.workers && sorter.waiting &&
              choose_blocks(&sorter, overlaps, error) &&
              (sorter.units.count == 0 || read_blocks(&sorter, options, error));
    for (size_t i = 0; i < sorter.units.count; i++) {
        free(sorter.waiting[sorter.units.items[i]].items);
        free(sorter.unswept ? sorter.unswept[sorter.units.items[i]].items : NULL);
    }
    for (unsigned i = 0; sorter.workers && i < options->threads; i++) {
        free(sorter.workers[i].slices.items);
        free(sorter.workers[i].repeats.items);
        arena_release(&sorter.workers[i].arena);
    }
    release_repeats(&sorter, UINT64_MAX);
    free(sorter.repeats.items);
    free(sorter.unswept);
    free(sorter.sweep.stack.items);
    free(sorter.starts);
    free(sorter.overlapping);
    free(sorter.units.items);
    free(sorter.workers);
    free(sorter.waiting);
    return ok;
}

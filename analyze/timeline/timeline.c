#include "analyze/timeline/timeline.h"

#include <math.h>

#include "analyze/import/trace/overlaps.h"
#include "analyze/scope/block_filter.h"
#include "analyze/scope/scoped_cursor.h"
#include "analyze/timeline/repeats/doubled.h"
#include "base/text/number.h"
#include "format/trace/scan.h"

enum { MANY_BLOCKS = 1000, SMALL_BLOCK_STEPS = 2000 };

struct reading {
    const struct timeline *timeline;
    const struct timeline_pass *pass;
    struct block_bins *workers;
};

static bool wants_block(void *context, const struct block_entry *entry) {
    const struct timeline *timeline = ((struct reading *)context)->timeline;
    return timeline->wanted[entry - timeline->trace->catalog.blocks.items];
}

static bool visit_block(void *context, unsigned worker, const struct block *block,
                        struct error *error) {
    struct reading *reading = context;
    const struct timeline_pass *pass = reading->pass;
    struct block_bins *binned = &reading->workers[worker];
    return block_bins_fill(binned, block, error) &&
           (!pass->visit || pass->visit(pass->context, worker, binned, error));
}

static bool commit_block(void *context, unsigned worker, struct error *error) {
    struct reading *reading = context;
    return reading->pass->commit(reading->pass->context, worker, &reading->workers[worker], error);
}

/* Threads that take turns over small blocks spend longer waking each other than reading. */
unsigned timeline_threads(const struct timeline *timeline) {
    const struct catalog *catalog = &timeline->trace->catalog;
    uint64_t steps = 0;
    for (size_t i = 0; i < catalog->blocks.count; i++)
        steps += catalog->blocks.items[i].summary.steps;
    bool many_small =
        catalog->blocks.count > MANY_BLOCKS && steps / catalog->blocks.count < SMALL_BLOCK_STEPS;
    return many_small ? 1 : timeline->options->threads;
}

bool timeline_read(const struct timeline *timeline, const struct timeline_pass *pass,
                   struct error *error) {
    unsigned threads = timeline_threads(timeline);
    struct reading reading = {timeline, pass, allocate(threads, sizeof *reading.workers, error)};
    if (!reading.workers)
        return false;
    bool ok = true;
    for (struct block_bins *binned = reading.workers; binned < reading.workers + threads;
         binned++) {
        binned->matcher.trace = timeline->trace;
        binned->matcher.globs = &timeline->scope.regions;
        binned->series = &timeline->series;
        binned->histogram = &timeline->histogram;
        binned->fold_limit = pass->fold_limit;
        ok = ok && overlap_check_init(&binned->check, timeline->trace, error);
    }
    struct trace_scan scan = {&reading,     wants_block, visit_block,
                              commit_block, threads,     timeline->options->progress};
    ok = ok && trace_scan(timeline->trace, &scan, error);
    for (unsigned i = 0; i < threads; i++)
        block_bins_release(&reading.workers[i]);
    free(reading.workers);
    return ok;
}

struct summing {
    struct timeline *timeline;
    size_t core; /* an index into the timeline's cores */
    struct overlaps overlaps;
    struct curves curves;
    struct doubled doubled;
};

/* Blocks arrive in order of core, so the search only moves forward. */
static size_t find_lane(struct summing *summing, uint32_t core) {
    while (summing->timeline->cores.items[summing->core].core != core)
        summing->core++;
    return summing->core / summing->timeline->cores_per_lane;
}

/* Whether the core has a next block that is skipped, although it does not lie before the window. */
static bool continues_unread(const struct timeline *timeline, const struct block_bins *binned) {
    const struct catalog *catalog = &timeline->trace->catalog;
    size_t next = binned->block->position + 1;
    return next < catalog->blocks.count && !timeline->wanted[next] &&
           catalog->blocks.items[next].summary.core == binned->block->summary.core &&
           catalog->blocks.items[next].summary.last_cycle >= timeline->window.from;
}

static bool add_block(void *context, unsigned worker, struct block_bins *binned,
                      struct error *error) {
    (void)worker;
    struct summing *summing = context;
    struct timeline *timeline = summing->timeline;
    size_t lane = find_lane(summing, binned->block->summary.core);
    for (size_t i = 0; i < binned->contributions.count; i++)
        if (!histogram_add(&timeline->histogram, lane, &binned->contributions.items[i], error))
            return false;
    event_counts_add(&timeline->counts, &binned->counts);
    bool ok =
        repeat_list_add_to_bins(&binned->repeats, &summing->curves, &timeline->histogram, lane,
                                error) &&
        overlaps_add_block(&summing->overlaps, &binned->check, binned->block->position, error) &&
        call_list_add(&timeline->call_list, binned, continues_unread(timeline, binned), error);
    binned->fold_limit = timeline->call_list.fold_limit;
    return ok;
}

static bool remove_overlap(void *context, uint32_t core, const struct busy_slice *part,
                           const struct passes *passes, struct error *error) {
    struct summing *summing = context;
    struct timeline *timeline = summing->timeline;
    struct contribution twice = {part->start, part->end, part->end - part->start,
                                 timeline->series.of_measure[part->unit], .negative = true};
    struct histogram *histogram = &timeline->histogram;
    size_t lane = find_lane(summing, core);
    return passes ? doubled_add(&summing->doubled, &summing->curves,
                                (struct bin_row){histogram, lane, twice.series, true}, part, passes,
                                error)
                  : histogram_add(histogram, lane, &twice, error);
}

bool timeline_scan(struct timeline *timeline, struct timeline_shape shape, struct error *error) {
    histogram_release(&timeline->histogram);
    call_list_release(&timeline->call_list);
    timeline->counts = (struct event_counts){0};
    timeline->cores_per_lane = MAX(shape.cores_per_lane, 1);
    size_t lanes =
        (timeline->cores.count + timeline->cores_per_lane - 1) / timeline->cores_per_lane;
    if (!histogram_init(&timeline->histogram, timeline->window, shape.most_bins, lanes,
                        timeline->series.count, error) ||
        !call_list_init(&timeline->call_list, timeline->window,
                        timeline->trace->catalog.blocks.count, shape.most_calls, error))
        return false;
    struct summing summing = {.timeline = timeline,
                              .doubled.series_of = timeline->series.of_measure};
    struct timeline_pass pass = {&summing, timeline->call_list.fold_limit, NULL, add_block};
    bool ok = timeline_read(timeline, &pass, error);
    summing.core = 0;
    ok = ok &&
         overlaps_remove(&summing.overlaps, timeline->trace, &timeline->scope, remove_overlap,
                         &summing, timeline->options, error) &&
         doubled_flush(&summing.doubled, &summing.curves, error);
    free(summing.doubled.parts.items);
    free(summing.overlaps.items);
    curves_release(&summing.curves);
    if (!ok)
        return false;
    call_list_finish(&timeline->call_list);
    timeline->counts.regions = timeline->call_list.count;
    return histogram_finish(&timeline->histogram, error) ||
           FAIL_AT(error, "%s", timeline->trace->source->name);
}

static int compare_cores(const void *core, const void *extent) {
    return COMPARE(*(const uint32_t *)core, ((const struct core_extent *)extent)->core);
}

uint32_t timeline_find_core(const struct timeline *timeline, uint32_t core) {
    const struct core_extent *cores = timeline->cores.items;
    const struct core_extent *found =
        cores ? bsearch(&core, cores, timeline->cores.count, sizeof *cores, compare_cores) : NULL;
    return found ? (uint32_t)(found - cores) : NO_INDEX;
}

double timeline_share(const struct timeline *timeline, size_t bucket, size_t bin) {
    return histogram_rate(&timeline->histogram, 0, bucket, bin, bin + 1) /
           (double)timeline->cores.count;
}

static void cover(struct core_extent *extent, uint64_t first, uint64_t last) {
    extent->first = MIN(extent->first, first);
    extent->last = MAX(extent->last, last);
}

struct core_extent timeline_extent(const struct trace *trace) {
    struct core_extent extent = {.first = trace->catalog.blocks.count > 0 ? UINT64_MAX : 0};
    for (size_t i = 0; i < trace->catalog.blocks.count; i++) {
        const struct block_summary *block = &trace->catalog.blocks.items[i].summary;
        cover(&extent, block->first_cycle, block->last_cycle);
    }
    return extent;
}

/* A block also covers the gap before it, since it names the regions that are open there. */
static uint64_t first_covered(const struct catalog *catalog, size_t position) {
    const struct block_entry *entry = &catalog->blocks.items[position];
    bool follows = position > 0 && entry[-1].summary.core == entry->summary.core;
    return MIN(entry->summary.first_cycle, follows ? entry[-1].summary.last_cycle : UINT64_MAX);
}

/* Lists the cores that have a wanted block. Also estimates the events in the window, as if they
 * were spread evenly over each block. */
static bool list_cores(struct timeline *timeline, struct error *error) {
    const struct catalog *catalog = &timeline->trace->catalog;
    struct core_extent *extent = NULL;
    for (size_t i = 0; i < catalog->blocks.count; i++) {
        const struct block_summary *block = &catalog->blocks.items[i].summary;
        if (!timeline->wanted[i])
            continue;
        if (!extent || extent->core != block->core) {
            if (!ARRAY_PUSH(&timeline->cores, error,
                            (struct core_extent){UINT64_MAX, 0, block->core}))
                return false;
            extent = &timeline->cores.items[timeline->cores.count - 1];
        }
        cover(extent, first_covered(catalog, i), block->last_cycle);
        uint64_t inside = window_clip(&timeline->window, block->last_cycle) -
                          window_clip(&timeline->window, block->first_cycle);
        double part = ((double)inside + 1) / ((double)(block->last_cycle - block->first_cycle) + 1);
        double events = ceil(part * (double)block->events);
        timeline->events += events < (double)block->events ? (uint64_t)events : block->events;
        timeline->has_amounts |= block->amounts > 0;
    }
    return true;
}

/* The cycles that the picked regions cover, and those that their blocks cover. */
struct search {
    struct timeline *timeline;
    struct core_extent regions, blocks;
    double cycles; /* in them, over all cores */
    bool outlived; /* a unit's work outlasts one of them, and may lie anywhere in their blocks */
};

/* Adds the picked calls in a block's repeats to the search. Returns whether there are any. */
static bool note_repeated(struct search *search, struct repeat_list *list) {
    struct outline_part part = outline_whole(&list->events);
    bool found = false;
    for (const struct outline_event *event; (event = outline_next(&part, &list->nest));) {
        if (event->kind != EVENT_BEGIN)
            continue;
        const struct passes *around = nest_passes(&list->nest);
        found = true;
        cover(&search->regions, event->start, event->end + around->reach);
        search->outlived |= event->outlived;
        search->cycles +=
            event->in_picked ? 0 : (double)((event->end - event->start) * around->times);
    }
    return found;
}

/* Adds a block's picked calls to the search. A block with none is no longer wanted. */
static bool note_picked(void *context, unsigned worker, struct block_bins *binned,
                        struct error *error) {
    (void)worker, (void)error;
    struct search *search = context;
    const struct timeline *timeline = search->timeline;
    size_t next = binned->block->position + 1;
    /* Only a region's end tells whether its units' work lies outside it. */
    bool end_unseen = timeline->series.units > 0 &&
                      (next == timeline->trace->catalog.blocks.count || !timeline->wanted[next]);
    bool needed = false;
    uint64_t counted = binned->block->clock;
    for (size_t i = 0; i < binned->calls.count; i++) {
        const struct region_call *call = &binned->calls.items[i];
        uint64_t end = call->closed ? call->end : binned->decoder.clock;
        if (!call->picked)
            continue;
        needed = true;
        cover(&search->regions, call->begin,
              call->closed ? end : binned->block->summary.last_cycle);
        search->outlived |= call->closed ? call->outlived : end_unseen;
        search->cycles += (double)(MAX(end, counted) - MAX(call->begin, counted));
        counted = MAX(end, counted);
    }
    needed |= note_repeated(search, &binned->repeats);
    if (needed)
        cover(&search->blocks, binned->block->summary.first_cycle,
              binned->block->summary.last_cycle);
    search->timeline->wanted[binned->block->position] = needed;
    return true;
}

/* Narrows the window to the regions picked, and to units' work that outlives them. */
static bool find_regions(struct timeline *timeline, struct search *search, struct error *error) {
    struct timeline_pass pass = {search, KEEP_PICKED_CALLS, NULL, note_picked};
    if (!histogram_init(&timeline->histogram, timeline->window, 1, 0, 0, error) ||
        !timeline_read(timeline, &pass, error))
        return false;
    struct core_extent found = search->regions;
    if (search->outlived)
        cover(&found, search->blocks.first, search->blocks.last);
    timeline->window = window_of(&timeline->scope, found.first, found.last);
    bool narrowed = scope_has_cycles(&timeline->scope);
    return timeline->window.from < timeline->window.to ||
           globs_refuse(&timeline->scope.regions, narrowed ? " in those cycles" : "", error);
}

bool timeline_open(struct timeline *timeline, struct trace *trace, const struct profile *profile,
                   const struct scope *scope, size_t most_units, const struct load_options *options,
                   struct error *error) {
    struct core_extent run = timeline_extent(trace);
    *timeline = (struct timeline){.trace = trace,
                                  .profile = profile,
                                  .options = options,
                                  .scope = *scope,
                                  .window = window_of(scope, run.first, run.last),
                                  .density = 1};
    if (timeline->window.from >= timeline->window.to)
        return FAIL(error, "--from and --to leave nothing of %s, which runs from cycle %s to %s",
                    trace->source->name, number_unsigned(run.first).text,
                    number_unsigned(run.last).text);
    if (!(timeline->wanted = filter_blocks(trace, &scope->regions, error)) ||
        !series_init(&timeline->series, profile, most_units, error))
        return false;
    uint64_t events = 0;
    for (size_t i = 0; i < trace->catalog.blocks.count; i++) {
        struct block_summary covered = trace->catalog.blocks.items[i].summary;
        covered.first_cycle = first_covered(&trace->catalog, i);
        timeline->wanted[i] &= scope_meets_block(scope, &covered);
        events = events_add(events, timeline->wanted[i], covered.events);
    }
    if (events == UINT64_MAX)
        return FAIL(error, "%s: the number of events passes 64 bits", trace->source->name);
    struct search search = {timeline, {.first = UINT64_MAX}, {.first = UINT64_MAX}, 0, false};
    if ((scope->regions.count > 0 && !find_regions(timeline, &search, error)) ||
        !list_cores(timeline, error))
        return false;
    if (search.cycles > 0)
        timeline->density = fmin(1, search.cycles / (double)timeline->cores.count /
                                        (double)(timeline->window.to - timeline->window.from));
    return timeline->cores.count > 0 || trace->catalog.blocks.count == 0 ||
           FAIL(error, "%s has no events on those cores, in those cycles", trace->source->name);
}

void timeline_close(struct timeline *timeline) {
    free(timeline->wanted);
    free(timeline->cores.items);
    free(timeline->series.of_measure);
    free(timeline->series.weights);
    histogram_release(&timeline->histogram);
    call_list_release(&timeline->call_list);
}

/* Threads turn blocks into points. These are held until no later block can have an earlier one, so
 * few are held if they were recorded roughly in order. */
#include "analyze/import/trace/point_scan.h"

#include "analyze/import/trace/trace_profile.h"
#include "format/trace/decoder.h"
#include "format/trace/scan.h"

struct worker {
    struct points points;
    const struct block *block;
    uint32_t region;
    struct decoder_memory memory;
};

struct scanner {
    const struct profile *profile;
    const struct trace *trace;
    const struct point_pass *pass;
    bool regions_are_work; /* the trace has no exec slices to say when a core works */
    struct worker *workers;
    uint64_t *later; /* by block: the first cycle of the core's later blocks */
    /* Of the core that is being read. */
    struct point_sweep sweep;
    uint32_t core;
    uint64_t last;
    size_t next_run;
};

/* The list has room. */
static void put(struct worker *worker, enum point_kind kind, uint64_t cycle, uint32_t name,
                uint64_t value) {
    worker->points.items[worker->points.count++] =
        (struct point){.cycle = cycle, .value = value, .name = name, .kind = kind};
}

/* Takes back the last point if it is of this kind and cycle. */
static bool take_back(struct worker *worker, enum point_kind kind, uint64_t cycle) {
    struct points *points = &worker->points;
    bool is_there = points->count > 0 && points->items[points->count - 1].kind == kind &&
                    points->items[points->count - 1].cycle == cycle;
    points->count -= is_there;
    return is_there;
}

static void put_work(const struct scanner *scanner, struct worker *worker,
                     const struct event *slice) {
    const struct measure *measure = &scanner->profile->measures.items[slice->name];
    if (slice->kind == EVENT_STALL ? !measure->meaning.times_macs : slice->kind != EVENT_EXEC)
        return;
    if (!take_back(worker, POINT_WORK, slice->cycle))
        put(worker, POINT_WORK, slice->cycle, 0, 1);
    put(worker, POINT_WORK, event_end(slice), 0, 0);
}

/* Adds the points up to the next start or end of a region or a repeat. False if one lies outside
 * the block. */
static bool put_events(const struct scanner *scanner, struct worker *worker,
                       struct decoder *shared) {
    static const enum point_kind KINDS[RECORDED_KINDS] = {[EVENT_LEVEL] = POINT_LEVEL,
                                                          [EVENT_FLOW_OUT] = POINT_FLOW_OUT,
                                                          [EVENT_FLOW_IN] = POINT_FLOW_IN};
    struct decoder decoder = *shared;
    enum name_space space = scanner->pass->space;
    bool sound = true;
    struct event event;
    while (decode_slice(&decoder, WITH_LEVELS_AND_FLOWS, &event)) {
        if (space == SPACE_FLOW && !scanner->regions_are_work) {
            sound &= block_covers(worker->block, event.cycle, event_end(&event));
            put_work(scanner, worker, &event);
        }
    }
    while (decode_amount(&decoder, WITH_LEVELS_AND_FLOWS, &event)) {
        if (event_space(event.kind) == space) {
            sound &= block_covers(worker->block, event.cycle, event.cycle);
            put(worker, KINDS[event.kind], event.cycle, event.name, event.value);
        }
    }
    decoder_catch_up(shared, &decoder);
    return sound;
}

static void put_region(const struct scanner *scanner, struct worker *worker, uint64_t cycle) {
    if (scanner->regions_are_work)
        put(worker, POINT_WORK, cycle, 0, worker->region != WHOLE_RUN);
    take_back(worker, POINT_REGION, cycle);
    put(worker, POINT_REGION, cycle, worker->region, 0);
}

static void put_repeat(struct worker *worker, const struct event *event) {
    const struct repeat *repeat = &worker->block->repeats[event->name];
    if (event->kind == EVENT_REPEAT)
        put(worker, POINT_REPEAT, repeat->period, 0, repeat->count);
    else if (!take_back(worker, POINT_REPEAT, repeat->period))
        put(worker, POINT_REPEAT_END, 0, 0, 0);
}

static bool follows_a_loss(const struct trace *trace, const struct block *block) {
    const struct block_entry *entry = &trace->catalog.blocks.items[block->position];
    return block->summary.sequence > 0 &&
           (block->position == 0 || entry[-1].lost ||
            entry[-1].summary.core != block->summary.core ||
            entry[-1].summary.sequence + 1 != block->summary.sequence);
}

static bool visit(void *context, unsigned index, const struct block *block, struct error *error) {
    const struct scanner *scanner = context;
    const struct profile *profile = scanner->profile;
    struct worker *worker = &scanner->workers[index];
    worker->block = block;
    worker->points.count = 0;
    if (!ARRAY_RESERVE(&worker->points,
                       2 * ((size_t)block->summary.steps + 1) + block->summary.amounts, error))
        return false;
    struct decoder decoder;
    decoder_init(&decoder, &worker->memory, scanner->trace, block);
    worker->region = WHOLE_RUN;
    for (uint32_t i = 0; i < decoder.depth; i++)
        worker->region =
            trace_profile_region(profile, scanner->trace, worker->region, block->open[i].name);
    while (!decoder_done(&decoder)) {
        if (worker->region == NO_INDEX || !put_events(scanner, worker, &decoder))
            return trace_refuse_block(scanner->trace, block, error);
        struct event event;
        if (decode_repeat(&decoder, &event)) {
            put_repeat(worker, &event);
        } else if (decode_begin_or_end(&decoder, &event)) {
            worker->region =
                event.kind == EVENT_END
                    ? profile->regions.items[worker->region].parent
                    : trace_profile_region(profile, scanner->trace, worker->region, event.name);
            put_region(scanner, worker, event.cycle);
        }
    }
    return worker->region == NO_INDEX ? trace_refuse_block(scanner->trace, block, error)
                                      : decoder_finish(&decoder, error);
}

static bool end_core(struct scanner *scanner, struct error *error) {
    const struct point_pass *pass = scanner->pass;
    if (scanner->core == NO_INDEX)
        return true;
    bool ok = point_sweep_run(&scanner->sweep, UINT64_MAX, error) &&
              pass->end_core(pass->reader.context, scanner->core, scanner->last, error);
    scanner->sweep.swept = scanner->sweep.held.count = scanner->last = scanner->next_run = 0;
    return ok;
}

/* After a lost block, only the next one's header tells which regions are open. */
static bool resume(struct scanner *scanner, const struct block *block, struct error *error) {
    struct point point = {.cycle = MAX(block->clock, block->summary.first_cycle),
                          .name = WHOLE_RUN,
                          .kind = POINT_REGION};
    for (uint32_t i = 0; i < block->depth; i++)
        point.name =
            trace_profile_region(scanner->profile, scanner->trace, point.name, block->open[i].name);
    return point.name == NO_INDEX || point.cycle > block->summary.last_cycle ||
           point_sweep_add(&scanner->sweep, &(struct points){&point, 1, 1}, error);
}

static bool commit(void *context, unsigned index, struct error *error) {
    struct scanner *scanner = context;
    const struct worker *worker = &scanner->workers[index];
    const struct block *block = worker->block;
    if (block->summary.core != scanner->core && !end_core(scanner, error))
        return false;
    scanner->core = block->summary.core;
    scanner->last = MAX(scanner->last, block->summary.last_cycle);
    if ((follows_a_loss(scanner->trace, block) && !resume(scanner, block, error)) ||
        !point_sweep_add(&scanner->sweep, &worker->points, error))
        return false;
    if (scanner->sweep.held.count < scanner->next_run)
        return true;
    bool ok = point_sweep_run(&scanner->sweep, scanner->later[block->position], error);
    /* Points that must go on waiting are not sorted again until there are twice as many. */
    scanner->next_run = 2 * scanner->sweep.held.count;
    return ok;
}

static bool has_exec(const struct profile *profile) {
    for (size_t i = 0; i < profile->measures.count; i++)
        if (profile->measures.items[i].kind == EVENT_EXEC)
            return true;
    return false;
}

bool point_scan(const struct profile *profile, struct trace *trace, const struct point_pass *pass,
                const struct load_options *options, struct error *error) {
    const struct block_entry *blocks = trace->catalog.blocks.items;
    size_t count = trace->catalog.blocks.count;
    struct scanner scanner = {.profile = profile,
                              .trace = trace,
                              .pass = pass,
                              .regions_are_work = pass->space == SPACE_FLOW && !has_exec(profile),
                              .workers = allocate(options->threads, sizeof *scanner.workers, error),
                              .later = allocate(count, sizeof *scanner.later, error),
                              .sweep.reader = pass->reader,
                              .core = NO_INDEX};
    bool ok = scanner.workers && scanner.later;
    for (size_t i = count; ok && i-- > 0;)
        scanner.later[i] = i + 1 < count && blocks[i + 1].summary.core == blocks[i].summary.core
                               ? MIN(blocks[i + 1].summary.first_cycle, scanner.later[i + 1])
                               : UINT64_MAX;
    struct trace_scan scan = {&scanner, NULL, visit, commit, options->threads, options->progress};
    ok = ok && trace_scan(trace, &scan, error) && end_core(&scanner, error);
    for (unsigned i = 0; scanner.workers && i < options->threads; i++)
        free(scanner.workers[i].points.items);
    point_sweep_release(&scanner.sweep);
    free(scanner.workers);
    free(scanner.later);
    return ok;
}

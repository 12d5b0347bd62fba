#include "analyze/scope/scoped_cursor.h"

#include "analyze/scope/block_filter.h"

bool scope_meets_block(const struct scope *scope, const struct block_summary *block) {
    return block->core >= scope->first_core && block->core <= scope->last_core &&
           block->first_cycle < scope->to && block->last_cycle >= scope->from;
}

bool *scope_find_blocks(const struct scope *scope, const struct trace *trace, struct error *error) {
    const struct block_entry *blocks = trace->catalog.blocks.items;
    bool *wanted = filter_blocks(trace, &scope->regions, error);
    for (size_t i = 0; wanted && i < trace->catalog.blocks.count; i++) {
        /* A block also holds the cycles that a region spends in the gap before its first event. */
        struct block_summary reach = blocks[i].summary;
        if (scope->regions.count > 0 && i > 0 && blocks[i - 1].summary.core == reach.core)
            reach.first_cycle = MIN(reach.first_cycle, blocks[i - 1].summary.first_cycle);
        wanted[i] &= scope_meets_block(scope, &reach);
    }
    return wanted;
}

void scoped_cursor_init(struct scoped_cursor *scoped, const struct trace *trace,
                        const struct scope *scope) {
    scoped->window = scope_window(scope);
    scoped->matcher = (struct region_matcher){.trace = trace, .globs = &scope->regions};
    scoped->keeps_all = scope->regions.count == 0 && !scope_has_cycles(scope);
}

void scoped_cursor_release(struct scoped_cursor *scoped) {
    region_matcher_release(&scoped->matcher);
}

static void enter(struct scoped_cursor *scoped, uint32_t name, uint64_t cycle,
                  struct error *error) {
    bool picked = false;
    if (!scoped->picked_depth && !scoped->failed)
        scoped->failed =
            !region_matcher_enter(&scoped->matcher, scoped->depth, name, &picked, error);
    scoped->depth++;
    if (picked) {
        scoped->matched = true;
        scoped->picked_depth = scoped->depth;
        scoped->picked_since = cycle;
    }
}

static void leave_match(struct scoped_cursor *scoped, uint64_t cycle, struct error *error) {
    struct clipped clipped = {0};
    scoped->failed = scoped->failed ||
                     !passes_clip(scoped->passes.innermost, &scoped->window, scoped->picked_since,
                                  cycle, &clipped, &scoped->steps, error);
    scoped->cycles += clipped.cycles;
    scoped->picked_depth = 0;
}

void scoped_cursor_start(struct scoped_cursor *scoped, const struct block *block,
                         struct error *error) {
    cursor_init(&scoped->cursor, scoped->matcher.trace, block);
    scoped->cursor.folded = true;
    scoped->passes.innermost = NULL;
    passes_allow(&scoped->steps, block->summary.steps);
    scoped->matched = scoped->outlived = scoped->failed = false;
    scoped->cycles = scoped->depth = scoped->picked_depth = 0;
    for (uint32_t i = 0; i < scoped->cursor.decoder.depth; i++)
        enter(scoped, block->open[i].name, block->clock, error);
}

static bool keeps(struct scoped_cursor *scoped, const struct event *event, struct error *error) {
    if (event->kind >= EVENT_REPEAT) {
        open_passes_follow(&scoped->passes, scoped->cursor.decoder.block, event);
        return true;
    }
    if (event->kind == EVENT_BEGIN)
        enter(scoped, event->name, event->cycle, error);
    if (event->kind == EVENT_END && scoped->depth-- == scoped->picked_depth) {
        scoped->outlived |= scoped->cursor.outlived[event - scoped->cursor.events];
        leave_match(scoped, event->cycle, error);
    }
    if (event->kind <= EVENT_END || (scoped->matcher.globs->count > 0 && !scoped->picked_depth))
        return false;
    uint64_t reach = passes_reach(scoped->passes.innermost);
    return event->cycle < scoped->window.to && (event_end(event) + reach > scoped->window.from ||
                                                event->cycle + reach >= scoped->window.from);
}

bool scoped_cursor_next(struct scoped_cursor *scoped, struct error *error) {
    struct cursor *cursor = &scoped->cursor;
    if (!cursor_next(cursor))
        return false;
    if (!scoped->keeps_all) {
        size_t kept = 0;
        for (size_t i = 0; i < cursor->count; i++)
            if (keeps(scoped, &cursor->events[i], error))
                cursor->events[kept++] = cursor->events[i];
        cursor->count = kept;
    }
    return !scoped->failed;
}

bool scoped_cursor_finish(struct scoped_cursor *scoped, struct error *error) {
    if (scoped->picked_depth && !scoped->passes.innermost)
        leave_match(scoped, scoped->cursor.decoder.clock, error);
    return !scoped->failed && cursor_finish(&scoped->cursor, error);
}

#include "format/trace/cursor.h"

void cursor_init(struct cursor *cursor, const struct trace *trace, const struct block *block) {
    cursor->count = 0;
    cursor->from = 0;
    cursor->to = UINT64_MAX;
    cursor->folded = cursor->levels_and_flows = false;
    cursor->passes[0] = (struct pass_view){0};
    decoder_init(&cursor->decoder, &cursor->memory, trace, block);
}

/* Notes where an event of the current pass lies. An end stands for its whole region. */
static void view_event(const struct cursor *cursor, struct pass_view *view,
                       const struct event *event) {
    uint64_t start = event->kind == EVENT_END ? event->value : event->cycle, end = event_end(event);
    if (end < cursor->from)
        view->before = MAX(view->before, end + 1);
    else
        view->meets |= start <= cursor->to;
}

/* Moves to the innermost repeat's next pass that may meet the window. False if there is none. */
static bool next_pass(struct cursor *cursor) {
    struct decoder *decoder = &cursor->decoder;
    const struct open_repeat *open = decoder_repeat(decoder);
    struct pass_view *view = &cursor->passes[decoder->repeat_depth], *outer = view - 1;
    uint64_t left = open->repeat->count - 1 - open->pass, period = open->repeat->period;
    uint64_t skipped = view->meets    ? 0
                       : view->before ? MIN(left, (cursor->from - view->before) / period)
                                      : left;
    outer->meets |= view->meets;
    if (view->before)
        outer->before = MAX(outer->before, view->before + skipped * period);
    *view = (struct pass_view){0};
    if (skipped < left)
        decoder_seek_pass(decoder, open->pass + skipped + 1);
    return skipped < left;
}

/* Adds events to the batch until it is full, or a repeat's start or end or the block's is next. */
DECODER_INLINE void fill(struct cursor *cursor, enum amount_dates dates) {
    struct decoder decoder = cursor->decoder;
    size_t count = cursor->count;
    for (; count < CURSOR_BATCH && decode_recorded(&decoder, dates, &cursor->events[count]);
         count++)
        cursor->outlived[count] = decoder.outlived;
    cursor->decoder = decoder;
    cursor->count = count;
}

/* Moves past a repeat's start or end, or back to its next pass. False at the end of the block. */
static bool cross_repeat(struct cursor *cursor) {
    struct decoder *decoder = &cursor->decoder;
    if (!cursor->folded && decoder_at_repeat_end(decoder) && next_pass(cursor))
        return true;
    struct event *event = &cursor->events[cursor->count];
    if (!decode_repeat(decoder, event))
        return false;
    if (event->kind == EVENT_REPEAT)
        cursor->passes[decoder->repeat_depth] = (struct pass_view){0};
    cursor->count += cursor->folded;
    return true;
}

bool cursor_next(struct cursor *cursor) {
    cursor->count = 0;
    do {
        size_t first = cursor->count;
        uint32_t depth = cursor->decoder.repeat_depth;
        if (cursor->levels_and_flows)
            fill(cursor, WITH_LEVELS_AND_FLOWS);
        else
            fill(cursor, DATED);
        struct pass_view *view = &cursor->passes[depth];
        for (size_t i = first; depth > 0 && !view->meets && i < cursor->count; i++)
            view_event(cursor, view, &cursor->events[i]);
    } while (cursor->count < CURSOR_BATCH && cross_repeat(cursor));
    if (cursor->decoder.malformed)
        cursor->count = 0;
    return cursor->count > 0;
}

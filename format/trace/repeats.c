#include "format/trace/repeats.h"

#include "format/trace/decoder.h"

static void cover(struct repeat *repeat, uint64_t first, uint64_t last, uint64_t events) {
    repeat->first = MIN(repeat->first, first);
    repeat->last = MAX(repeat->last, last);
    repeat->events = events_add(repeat->events, 1, events);
}

/* Checks a repeat whose body has been read, and adds all its passes to the one around it. */
static bool close_repeat(const struct block *block, struct repeat *repeat, struct repeat *outer) {
    bool clock_is_sound =
        repeat->moves_clock ? repeat->end <= repeat->last : repeat->end == repeat->start;
    if (repeat->events == 0 || !clock_is_sound || repeat->end - repeat->start > repeat->period ||
        repeat->count - 1 > (block->summary.last_cycle - repeat->last) / repeat->period)
        return false;
    cover(outer, repeat->first, repeat->last + repeat_reach(repeat),
          events_add(0, repeat->count, repeat->events));
    outer->moves_clock |= repeat->moves_clock;
    return true;
}

static bool measure(const struct trace *trace, struct block *block) {
    struct decoder decoder;
    struct decoder_memory memory;
    struct repeat whole = {0};
    struct level {
        struct repeat *repeat;
        uint32_t depth; /* of the regions that are open around the body */
    } levels[LIMIT_REPEAT_NESTING + 1] = {{&whole, 0}}, *level = levels;
    decoder_init(&decoder, &memory, trace, block);
    struct event event;
    for (uint64_t clock = decoder.clock; decode_recorded(&decoder, WITH_LEVELS_AND_FLOWS, &event) ||
                                         decode_repeat(&decoder, &event);
         clock = decoder.clock) {
        struct repeat *repeat = level->repeat;
        if (event.kind == EVENT_REPEAT) {
            *++level = (struct level){&block->repeats[event.name], decoder.depth};
            level->repeat->start = event.cycle;
            level->repeat->first = UINT64_MAX;
            if (event.cycle < clock ||
                (event.cycle > clock && !block_covers(block, event.cycle, event.cycle)))
                return false;
        } else if (event.kind == EVENT_REPEAT_END) {
            repeat->end = clock;
            repeat->end_step = (uint32_t)decoder.step - 1;
            repeat->end_amount = (uint32_t)decoder.amount;
            repeat->end_repeat = decoder.next_repeat;
            if (level == levels || decoder.depth != level->depth ||
                !close_repeat(block, repeat, (--level)->repeat))
                return false;
        } else if (decoder.depth < level->depth) {
            return false;
        } else {
            cover(repeat, event.cycle, event_end(&event), 1);
            repeat->moves_clock |= event.kind <= EVENT_STALL;
        }
    }
    return decoder_finish(&decoder, &(struct error){0}) && level == levels &&
           decoder.next_repeat == block->summary.repeats && whole.events == block->summary.events;
}

void repeats_measure(const struct trace *trace, struct block *block) {
    block->malformed = block->summary.repeats > 0 && !measure(trace, block);
}

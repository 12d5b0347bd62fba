#include "format/trace/cursor.h"

void cursor_init(struct cursor *cursor, const struct trace *trace, const struct block *block) {
    cursor->count = 0;
    decoder_init(&cursor->decoder, &cursor->memory, trace, block);
}

bool cursor_next(struct cursor *cursor) {
    struct decoder decoder = cursor->decoder;
    size_t sites = decoder.trace->catalog.names[SPACE_SITE].count, count = 0;
    for (; count < CURSOR_BATCH; count++) {
        struct event *event = &cursor->events[count];
        uint64_t clock = decoder.clock;
        if (decode_amount(&decoder, DATED, event)) {
            if (!block_covers(decoder.block, event->cycle, event->cycle))
                decoder_refuse(&decoder);
        } else if (decode_slice(&decoder, DATED, event)) {
            if (!block_covers(decoder.block, event->cycle, event->cycle + event->value) ||
                (event->kind != EVENT_BUSY && event->cycle < clock) ||
                MAX(event->site, event->waits_for) > sites)
                decoder_refuse(&decoder);
        } else if (decode_begin_or_end(&decoder, event)) {
            cursor->outlived[count] = decoder.outlived;
        } else {
            break;
        }
    }
    cursor->decoder = decoder;
    cursor->count = decoder.malformed ? 0 : count;
    return cursor->count > 0;
}

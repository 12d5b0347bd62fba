#include "format/trace/block.h"

#include "base/array.h"

void block_summary_put(struct buffer *buffer, const struct block_summary *summary) {
    bytes_put_varint(buffer, summary->core);
    bytes_put_varint(buffer, summary->sequence);
    bytes_put_varint(buffer, summary->first_cycle);
    bytes_put_varint(buffer, summary->last_cycle - summary->first_cycle);
    bytes_put_varint(buffer, summary->steps);
    bytes_put_varint(buffer, summary->amounts);
    bytes_put_varint(buffer, summary->regions);
    bytes_put_varint(buffer, summary->repeats);
    if (summary->repeats > 0)
        bytes_put_varint(buffer, summary->events);
}

struct block_summary block_summary_get(struct byte_reader *reader, unsigned version) {
    struct block_summary summary;
    summary.core = (uint32_t)bytes_get_varint(reader, LIMIT_CORES - 1);
    summary.sequence = bytes_get_varint(reader, INT64_MAX);
    summary.first_cycle = bytes_get_varint(reader, UINT64_MAX);
    summary.last_cycle =
        summary.first_cycle + bytes_get_varint(reader, UINT64_MAX - summary.first_cycle);
    summary.steps = (uint32_t)bytes_get_varint(reader, LIMIT_BLOCK_EVENTS);
    summary.amounts = (uint32_t)bytes_get_varint(reader, LIMIT_BLOCK_EVENTS);
    summary.regions = bytes_get_varint(reader, UINT64_MAX);
    summary.repeats = version < 2 ? 0 : (uint32_t)bytes_get_varint(reader, summary.steps / 2);
    summary.events = summary.repeats > 0 ? bytes_get_varint(reader, UINT64_MAX)
                                         : summary.steps + summary.amounts;
    return summary;
}

ZSTD_CCtx *block_new_compressor(void) {
    ZSTD_CCtx *compressor = ZSTD_createCCtx();
    if (compressor) {
        ZSTD_CCtx_setParameter(compressor, ZSTD_c_compressionLevel, 1);
        /* A plane has few distinct bytes, so short matches arise by chance, and cost more time and
         * space than the bytes that they replace. */
        ZSTD_CCtx_setParameter(compressor, ZSTD_c_minMatch, 7);
        ZSTD_CCtx_setParameter(compressor, ZSTD_c_hashLog, 12);
    }
    return compressor;
}

static bool plane_is_stored(const struct block *block, unsigned plane) {
    size_t rows = block_rows(&block->summary, plane % COLUMNS);
    const uint8_t *bytes = block->planes[plane];
    return rows > 0 && plane / COLUMNS < block->widths[plane % COLUMNS] &&
           (bytes[0] != 0 || memcmp(bytes, bytes + 1, rows - 1) != 0);
}

static void put_frame(const void *bytes, size_t count, ZSTD_CCtx *compressor,
                      struct buffer *payload) {
    size_t most = ZSTD_compressBound(count);
    char *frame = buffer_reserve(payload, most);
    if (!frame)
        return;
    size_t size = ZSTD_compress2(compressor, frame, most, bytes, count);
    if (ZSTD_isError(size))
        payload->failed = true;
    else
        payload->size += size;
}

void block_encode(const struct block *block, const struct buffer *repeats, ZSTD_CCtx *compressor,
                  struct buffer *payload) {
    block_summary_put(payload, &block->summary);
    bytes_put_varint(payload, block->clock);
    bytes_put_varint(payload, block->lead);
    bytes_put_varint(payload, block->depth);
    for (uint32_t i = 0; i < block->depth; i++) {
        bytes_put_varint(payload, block->open[i].name);
        bytes_put_varint(payload, block->clock - block->open[i].begin);
    }
    uint64_t stored = 0;
    for (unsigned plane = 0; plane < PLANES; plane++)
        stored |= (uint64_t)plane_is_stored(block, plane) << plane;
    bytes_put_varint(payload, stored);
    for (unsigned plane = 0; plane < PLANES; plane++)
        if (stored >> plane & 1)
            put_frame(block->planes[plane], block_rows(&block->summary, plane % COLUMNS),
                      compressor, payload);
    payload->failed |= repeats->failed;
    if (block->summary.repeats > 0)
        put_frame(repeats->bytes, repeats->size, compressor, payload);
}

void block_decompressor_release(struct block_decompressor *decompressor) {
    ZSTD_freeDCtx(decompressor->zstd);
    buffer_release(&decompressor->planes);
}

/* Gives the size of the next frame's content, or an error code that is above `most`. */
static size_t get_frame(ZSTD_DCtx *zstd, struct byte_reader *reader, void *room, size_t most) {
    size_t size = ZSTD_findFrameCompressedSize(reader->at, reader->left);
    if (ZSTD_isError(size))
        return size;
    reader->at += size;
    reader->left -= size;
    return ZSTD_decompressDCtx(zstd, room, most, reader->at - size, size);
}

enum { MOST_REPEAT_BYTES = 20 }; /* two varints */

/* `room` has MOST_REPEAT_BYTES for each repeat. */
static bool get_repeats(struct block_decompressor *decompressor, struct byte_reader *reader,
                        uint8_t *room) {
    struct block *block = &decompressor->block;
    size_t most = (size_t)block->summary.repeats * MOST_REPEAT_BYTES;
    struct byte_reader plain = {room, get_frame(decompressor->zstd, reader, room, most), false};
    if (plain.left > most)
        return false;
    for (uint32_t i = 0; i < block->summary.repeats; i++) {
        struct repeat *repeat = &block->repeats[i];
        *repeat = (struct repeat){.count = bytes_get_varint(&plain, UINT64_MAX)};
        repeat->period = bytes_get_varint(&plain, UINT64_MAX);
        plain.failed |= repeat->count < 2 || repeat->period == 0;
    }
    return !plain.failed;
}

static bool get_planes(struct block_decompressor *decompressor, struct byte_reader *reader) {
    static uint8_t
        zeros[LIMIT_BLOCK_EVENTS]; /* not const, which would put it in the program file */
    struct block *block = &decompressor->block;
    size_t repeats = block->summary.repeats;
    uint64_t stored = bytes_get_varint(reader, UINT64_MAX);
    size_t most_rows = MAX(block->summary.steps, block->summary.amounts);
    if (!decompressor->zstd && !(decompressor->zstd = ZSTD_createDCtx()))
        decompressor->planes.failed = true;
    uint8_t *room = (uint8_t *)buffer_reserve(
        &decompressor->planes, repeats * (sizeof(struct repeat) + MOST_REPEAT_BYTES) +
                                   (size_t)__builtin_popcountll(stored) * most_rows);
    if (!room)
        return false;
    block->repeats = (void *)room;
    room += repeats * sizeof(struct repeat);
    for (unsigned plane = 0; plane < PLANES; plane++) {
        block->planes[plane] = zeros;
        if (!(stored >> plane & 1))
            continue;
        size_t rows = block_rows(&block->summary, plane % COLUMNS);
        if (get_frame(decompressor->zstd, reader, room, rows) != rows)
            return false;
        block->planes[plane] = room;
        block->widths[plane % COLUMNS] = plane / COLUMNS + 1;
        room += rows;
    }
    return !reader->failed && (repeats == 0 || get_repeats(decompressor, reader, room));
}

bool block_decompress(struct block_decompressor *decompressor, unsigned version,
                      const void *payload, size_t size) {
    struct byte_reader reader = {payload, size, false};
    struct block *block = &decompressor->block;
    *block =
        (struct block){.summary = block_summary_get(&reader, version), .open = decompressor->open};
    block->clock = bytes_get_varint(&reader, block->summary.last_cycle);
    block->lead = (uint8_t)bytes_get_varint(&reader, CODE_AMOUNT_FOLLOWS);
    block->depth = (uint32_t)bytes_get_varint(&reader, LIMIT_NESTING);
    uint64_t age = block->clock;
    for (uint32_t i = 0; i < block->depth; i++) {
        decompressor->open[i].name = (uint32_t)bytes_get_varint(&reader, LIMIT_REGIONS - 1);
        age = bytes_get_varint(&reader, age);
        decompressor->open[i].begin = block->clock - age;
    }
    return get_planes(decompressor, &reader);
}

#include "format/trace/trace.h"

#include <inttypes.h>

#include "format/trace/record.h"

enum { SEARCH_BYTES = 64 << 10, END_RECORD_BYTES = RECORD_HEADER_BYTES + END_MARKER_BYTES };

struct walk {
    struct trace *trace;
    struct error *error;
    struct buffer payload, plain;
    ZSTD_DCtx *decompressor;
    bool use_index;
    uint64_t end_offset;      /* of the end record, once it has been seen */
    uint64_t damaged_until;   /* where the last damaged spot ended */
    uint64_t bad_payload_end; /* where the last payload that failed its checksum claimed to end */
};

enum reading { READ_FAILED, READ_NO_HEADER, READ_BAD_PAYLOAD, READ_SOUND };

static bool ends_as_a_trace(const struct source *source) {
    char end[RECORD_HEADER_BYTES];
    struct record_header header;
    struct error ignored;
    return source->size >= END_RECORD_BYTES &&
           source_read(source, source->size - END_RECORD_BYTES, end, sizeof end, &ignored) &&
           record_parse_header(end, &header);
}

bool trace_recognise(const struct source *source) {
    if (source->head_size < RECORD_MARKER_BYTES)
        return source->head_size > 0 && memcmp(source->head, RECORD_MARKER, source->head_size) == 0;
    return memmem(source->head, source->head_size, RECORD_MARKER, RECORD_MARKER_BYTES) ||
           ends_as_a_trace(source);
}

static bool read_bytes(struct walk *walk, uint64_t offset, size_t size) {
    char *room = buffer_reserve(&walk->payload, size);
    return room ? source_read(walk->trace->source, offset, room, size, walk->error)
                : FAIL_MEMORY(walk->error);
}

/* Reads the record that starts at `offset` and must end by `end`. */
static enum reading read_record(struct walk *walk, uint64_t offset, uint64_t end,
                                struct record_header *header) {
    if (end - offset < RECORD_HEADER_BYTES)
        return READ_NO_HEADER;
    if (!read_bytes(walk, offset, RECORD_HEADER_BYTES))
        return READ_FAILED;
    if (!record_parse_header(walk->payload.bytes, header))
        return READ_NO_HEADER;
    if (header->version == 0 || header->version > TRACE_VERSION) {
        error_set(walk->error,
                  "%s has format version %u, and this release reads only 1 to %d; upgrade",
                  walk->trace->source->name, header->version, TRACE_VERSION);
        return READ_FAILED;
    }
    walk->trace->version = header->version;
    if (header->size > end - offset - RECORD_HEADER_BYTES)
        return READ_NO_HEADER;
    if (!read_bytes(walk, offset + RECORD_HEADER_BYTES, header->size))
        return READ_FAILED;
    return record_payload_is_sound(header, walk->payload.bytes) ? READ_SOUND : READ_BAD_PAYLOAD;
}

/* Moves `offset` on to the next sound header of a record that ends by `end`, or to `end`. */
static bool find_header(struct walk *walk, uint64_t *offset, uint64_t end) {
    for (; end - *offset >= RECORD_HEADER_BYTES; *offset += 1) {
        size_t size = (size_t)MIN(end - *offset, SEARCH_BYTES);
        if (!read_bytes(walk, *offset, size))
            return false;
        for (size_t at = 0; at + RECORD_HEADER_BYTES <= size; at++, *offset += 1) {
            struct record_header header;
            if (walk->payload.bytes[at] == RECORD_MARKER[0] &&
                record_parse_header(walk->payload.bytes + at, &header) &&
                header.size <= end - *offset - RECORD_HEADER_BYTES)
                return true;
        }
        *offset -= 1;
    }
    *offset = end;
    return true;
}

static void note_damage(struct walk *walk, uint64_t from, uint64_t to) {
    struct trace *trace = walk->trace;
    if (trace->damaged_spots == 0)
        trace->first_damaged_offset = from;
    trace->damaged_spots += trace->damaged_spots == 0 || from != walk->damaged_until;
    trace->damaged_bytes += to - from;
    walk->damaged_until = to;
}

static bool decompress(struct walk *walk, struct byte_reader *reader) {
    unsigned long long size = ZSTD_getFrameContentSize(reader->at, reader->left);
    char *room = buffer_reserve(&walk->plain, size <= LIMIT_RECORD_BYTES ? (size_t)size : 0);
    if (!room)
        return FAIL_MEMORY(walk->error);
    bool sound =
        size <= LIMIT_RECORD_BYTES && ZSTD_decompressDCtx(walk->decompressor, room, (size_t)size,
                                                          reader->at, reader->left) == size;
    *reader = (struct byte_reader){(const uint8_t *)room, sound ? (size_t)size : 0, !sound};
    return true;
}

static bool take_record(struct walk *walk, uint64_t offset, const struct record_header *header,
                        struct byte_reader *reader) {
    struct trace *trace = walk->trace;
    struct catalog *catalog = &trace->catalog;
    switch (header->type) {
    case RECORD_DESCRIPTION:
        return decompress(walk, reader) && catalog_get_description(catalog, reader, walk->error);
    case RECORD_NAMES:
        return decompress(walk, reader) && catalog_get_names(catalog, reader, walk->error);
    case RECORD_INDEX:
        /* An index may name no more blocks than the file has room for. */
        reader->failed = catalog->blocks.count > trace->source->size / RECORD_HEADER_BYTES;
        return !walk->use_index || reader->failed ||
               (decompress(walk, reader) &&
                catalog_get_index(catalog, header->version, reader, walk->error));
    case RECORD_BLOCK: {
        struct block_entry entry = {block_summary_get(reader, header->version), offset,
                                    RECORD_HEADER_BYTES + header->size, false};
        return reader->failed || ARRAY_PUSH(&catalog->blocks, walk->error, entry);
    }
    case RECORD_END:
        reader->failed = header->size != END_MARKER_BYTES;
        if (!reader->failed) {
            struct end_marker end = catalog_get_end(walk->payload.bytes);
            trace->has_end = true;
            trace->ending = end.ending;
            trace->shifted = end.offset != offset;
            walk->end_offset = offset;
        }
        return true;
    default:
        return true;
    }
}

static bool refuse_second_trace(const struct trace *trace, uint64_t offset, struct error *error) {
    return FAIL(error, "%s holds a second trace at byte %" PRIu64 "; keep each run in its own file",
                trace->source->name, offset);
}

/* Skips bytes that are not a valid record. The search for the next record starts inside a bad
 * payload, which may have lost bytes. Each byte is searched only once, or a run of false headers
 * would take quadratic time. */
static bool skip_damage(struct walk *walk, uint64_t *offset, uint64_t claimed_end, uint64_t end) {
    uint64_t from = *offset;
    *offset = claimed_end && from < walk->bad_payload_end ? claimed_end : from + 1;
    walk->bad_payload_end = MAX(walk->bad_payload_end, claimed_end);
    if (!find_header(walk, offset, end))
        return false;
    bool is_cut = *offset == walk->trace->source->size && !walk->trace->has_end && !claimed_end;
    if (!is_cut)
        note_damage(walk, from, *offset);
    return true;
}

static bool walk_records(struct walk *walk, uint64_t offset, uint64_t end) {
    while (offset < end) {
        struct record_header header = {0};
        enum reading reading = read_record(walk, offset, end, &header);
        uint64_t next = offset + RECORD_HEADER_BYTES + header.size;
        if (reading == READ_FAILED)
            return false;
        if (reading != READ_SOUND) {
            if (!skip_damage(walk, &offset, reading == READ_BAD_PAYLOAD ? next : 0, end))
                return false;
            continue;
        }
        if (walk->trace->has_end && offset > walk->end_offset)
            return refuse_second_trace(walk->trace, offset, walk->error);
        struct byte_reader reader = {(const uint8_t *)walk->payload.bytes, header.size, false};
        if (!take_record(walk, offset, &header, &reader))
            return false;
        if (reader.failed)
            note_damage(walk, offset, next);
        offset = next;
    }
    return true;
}

static bool index_is_sound(const struct trace *trace, uint64_t closing_offset) {
    uint64_t reached = 0;
    for (size_t i = 0; i < trace->catalog.blocks.count; i++) {
        const struct block_entry *entry = &trace->catalog.blocks.items[i];
        if (entry->offset < reached || entry->size < RECORD_HEADER_BYTES)
            return false;
        reached = entry->offset + entry->size;
    }
    return reached <= closing_offset && trace->damaged_spots == 0;
}

/* Reads the closing records, if an end marker leads to them and they are sound. Then `unread`,
 * which starts as the file's size, becomes their offset. */
static bool read_closing(struct walk *walk, uint64_t *unread) {
    struct trace *trace = walk->trace;
    uint64_t size = *unread, offset = size - MIN(size, END_RECORD_BYTES);
    struct record_header header;
    enum reading reading = read_record(walk, offset, size, &header);
    if (reading != READ_SOUND || header.type != RECORD_END || header.size != END_MARKER_BYTES)
        return reading != READ_FAILED;
    struct end_marker end = catalog_get_end(walk->payload.bytes);
    if (end.offset != offset || end.closing_offset > offset)
        return true;
    walk->use_index = true;
    if (!walk_records(walk, end.closing_offset, size))
        return false;
    walk->use_index = false;
    if (index_is_sound(trace, end.closing_offset)) {
        *unread = end.closing_offset;
    } else {
        trace->catalog.blocks.count = 0;
        trace->damaged_spots = trace->damaged_bytes = walk->bad_payload_end = 0;
    }
    return true;
}

/* Reads the records between the indexed blocks. Without an index, that is the whole file. */
static bool read_gaps(struct walk *walk, uint64_t end) {
    uint64_t offset = 0;
    for (size_t i = 0, indexed = walk->trace->catalog.blocks.count; i < indexed; i++) {
        struct block_entry entry = walk->trace->catalog.blocks.items[i];
        if (!walk_records(walk, offset, entry.offset))
            return false;
        offset = entry.offset + entry.size;
    }
    return walk_records(walk, offset, end);
}

static int compare_blocks(const void *left, const void *right) {
    const struct block_entry *a = left, *b = right;
    return a->summary.core != b->summary.core ? COMPARE(a->summary.core, b->summary.core)
                                              : COMPARE(a->offset, b->offset);
}

static bool order_blocks(struct trace *trace, struct error *error) {
    ARRAY_SORT(&trace->catalog.blocks, compare_blocks);
    const struct block_entry *blocks = trace->catalog.blocks.items;
    for (size_t i = 1; i < trace->catalog.blocks.count; i++)
        if (blocks[i].summary.core == blocks[i - 1].summary.core &&
            blocks[i].summary.sequence <= blocks[i - 1].summary.sequence)
            return refuse_second_trace(trace, blocks[i].offset, error);
    return true;
}

bool trace_open(struct trace *trace, const struct source *source, struct error *error) {
    *trace = (struct trace){.source = source, .version = TRACE_VERSION};
    if (!trace_recognise(source))
        return FAIL(error, "%s is %s; this command needs the events of a .qtr trace", source->name,
                    source->size ? "not a trace" : "empty");
    struct walk walk = {.trace = trace, .error = error, .decompressor = ZSTD_createDCtx()};
    uint64_t unread = source->size;
    bool ok = (walk.decompressor || FAIL_MEMORY(error)) && read_closing(&walk, &unread) &&
              read_gaps(&walk, unread) && order_blocks(trace, error);
    ZSTD_freeDCtx(walk.decompressor);
    buffer_release(&walk.payload);
    buffer_release(&walk.plain);
    return ok;
}

bool trace_refuse_block(const struct trace *trace, const struct block *block, struct error *error) {
    return FAIL(error,
                "%s: block %" PRIu64 " of core %" PRIu32
                " holds impossible events; the program that wrote it is at fault",
                trace->source->name, block->summary.sequence, block->summary.core);
}

void trace_close(struct trace *trace) {
    catalog_release(&trace->catalog);
}

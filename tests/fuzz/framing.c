#include "format/trace/catalog.h"
#include "format/trace/record.h"
#include "tests/fuzz/targets.h"
#include "tests/support/support.h"

static void put_frame(struct buffer *file, const void *plain, size_t size) {
    char *room = buffer_reserve(file, ZSTD_compressBound(size));
    require(room);
    file->size += ZSTD_compress(room, ZSTD_compressBound(size), plain, size, -100);
}

static void put_record(struct buffer *file, enum record_type type, const void *plain, size_t size) {
    size_t start = record_start(file);
    if (type == RECORD_BLOCK || type == RECORD_END)
        buffer_append(file, plain, size);
    else
        put_frame(file, plain, size);
    record_finish(file, start, type);
}

/* Each record is a type byte and a string. An end with no payload becomes a true one, which leads
 * to the first index. */
void fuzz_write_records(const char *path, const uint8_t *bytes, size_t size) {
    struct buffer file = {0};
    struct byte_reader reader = {bytes, size, false};
    uint64_t closing = 0;
    while (reader.left > 0 && !reader.failed) {
        enum record_type type = (enum record_type)bytes_get_varint(&reader, 127);
        const char *plain = bytes_get_string(&reader, size, &(size_t){0});
        size_t length = (size_t)((const char *)reader.at - plain);
        closing = type == RECORD_INDEX && !closing ? file.size : closing;
        if (type == RECORD_END && length == 0) {
            size_t start = record_start(&file);
            catalog_put_end(&file, &(struct end_marker){start, closing ? closing : start, 0});
            record_finish(&file, start, type);
        } else {
            put_record(&file, type, plain, length);
        }
    }
    write_bytes(path, buffer_text(&file), file.size);
    buffer_release(&file);
}

/* Copies a block's varints, and compresses its planes from the bytes that follow. Its
 * repeats, if it has any, come from a string after those. */
static void put_block(struct buffer *file, struct byte_reader *reader) {
    const uint8_t *header = reader->at;
    struct block_summary summary = block_summary_get(reader, TRACE_VERSION);
    bytes_get_varint(reader, UINT64_MAX);
    bytes_get_varint(reader, UINT64_MAX);
    for (uint64_t left = 2 * bytes_get_varint(reader, 64); left > 0; left--)
        bytes_get_varint(reader, UINT64_MAX);
    uint64_t stored = bytes_get_varint(reader, UINT64_MAX);
    reader->failed |= summary.steps + summary.amounts > 4096;
    size_t start = record_start(file);
    buffer_append(file, header, (size_t)(reader->at - header));
    for (unsigned plane = 0; plane < PLANES; plane++) {
        size_t rows = MIN(block_rows(&summary, plane % COLUMNS), reader->left);
        if (stored >> plane & 1) {
            put_frame(file, reader->at, rows);
            reader->at += rows;
            reader->left -= rows;
        }
    }
    if (summary.repeats > 0) {
        size_t size;
        const char *repeats = bytes_get_string(reader, reader->left, &size);
        put_frame(file, repeats, size);
    }
    record_finish(file, start, RECORD_BLOCK);
}

void fuzz_write_block(const char *path, const uint8_t *bytes, size_t size) {
    static const char MACHINE[] = "\7machine\17{\"clock_ghz\":2}";
    static const char *const NAMES[] = {"\0\0\1a\1b\1c",
                                        "\1\0\2\3MAC\3\3MEU\4\6DMA_IN",
                                        "\2\0\4macs\16ext_load_bytes",
                                        "\3\0\1x\1y",
                                        "\6\0\5depth",
                                        "\7\0\4tile"};
    struct buffer file = {0};
    put_record(&file, RECORD_DESCRIPTION, MACHINE, sizeof MACHINE - 1);
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        put_record(&file, RECORD_NAMES, NAMES[i], 2 + strlen(NAMES[i] + 2));
    struct byte_reader reader = {bytes, size, false};
    for (int blocks = 0; blocks < 8 && reader.left > 0 && !reader.failed; blocks++)
        put_block(&file, &reader);
    write_bytes(path, file.bytes, file.size);
    buffer_release(&file);
}

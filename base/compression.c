#include "base/compression.h"

#include <string.h>
#include <zlib.h>
#include <zstd.h>

#include "base/array.h"
#include "base/bytes.h"
#include "base/file.h"
#include "base/limits.h"
#include "base/record_marker.h"

enum { BLOCK_BYTES = 128 << 10 };

/* A trace that has lost its first bytes may also start with a zstd frame, but a record marker
 * follows it. */
static bool is_zstd(const char *head, size_t size) {
    uint64_t magic = size >= 4 ? bytes_load(head, 4) : 0;
    if (magic != ZSTD_MAGICNUMBER &&
        (magic & ZSTD_MAGIC_SKIPPABLE_MASK) != ZSTD_MAGIC_SKIPPABLE_START)
        return false;
    for (size_t frame; !ZSTD_isError(frame = ZSTD_findFrameCompressedSize(head, size));) {
        head += frame;
        size -= frame;
    }
    return size < RECORD_MARKER_BYTES || memcmp(head, RECORD_MARKER, RECORD_MARKER_BYTES) != 0;
}

static void *start_zstd(void) {
    ZSTD_DCtx *context = ZSTD_createDCtx();
    if (context) /* for files made with --long */
        ZSTD_DCtx_setParameter(context, ZSTD_d_windowLogMax,
                               ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
    return context;
}

static const char *step_zstd(struct decompressor *reader, struct decompressed *output) {
    ZSTD_inBuffer in = {reader->block, reader->block_size, reader->block_used};
    ZSTD_outBuffer out = {output->bytes, output->capacity, output->size};
    size_t left = ZSTD_decompressStream(reader->state, &out, &in);
    reader->block_used = in.pos;
    output->size = out.pos;
    reader->cut = left != 0;
    return ZSTD_isError(left) ? ZSTD_getErrorName(left) : NULL;
}

static void finish_zstd(void *state) {
    ZSTD_freeDCtx(state);
}

static bool is_gzip(const char *head, size_t size) {
    return size >= 3 && memcmp(head, "\x1F\x8B\x08", 3) == 0;
}

static void *start_gzip(void) {
    enum { GZIP_WRAPPER = 16 };
    z_stream *stream = calloc(1, sizeof *stream);
    if (stream && inflateInit2(stream, GZIP_WRAPPER + MAX_WBITS) == Z_OK)
        return stream;
    free(stream);
    return NULL;
}

/* A file may hold several members, one after another, and may be padded with zeros. */
static const char *step_gzip(struct decompressor *reader, struct decompressed *output) {
    if (!reader->cut && reader->block[reader->block_used] == 0) {
        reader->block_used++;
        return NULL;
    }
    z_stream *stream = reader->state;
    stream->next_in = (Bytef *)reader->block + reader->block_used;
    stream->avail_in = (uInt)(reader->block_size - reader->block_used);
    stream->next_out = (Bytef *)output->bytes + output->size;
    stream->avail_out = (uInt)(output->capacity - output->size);
    int status = inflate(stream, Z_NO_FLUSH);
    reader->block_used = reader->block_size - stream->avail_in;
    output->size = output->capacity - stream->avail_out;
    reader->cut = status != Z_STREAM_END;
    if (status == Z_STREAM_END)
        status = inflateReset(stream);
    if (status == Z_OK || status == Z_BUF_ERROR)
        return NULL;
    return stream->msg ? stream->msg : zError(status);
}

static void finish_gzip(void *state) {
    inflateEnd(state);
    free(state);
}

static const struct compression COMPRESSIONS[] = {
    {"zstd", is_zstd, start_zstd, step_zstd, finish_zstd},
    {"gzip", is_gzip, start_gzip, step_gzip, finish_gzip},
};

const struct compression *compression_of(const char *head, size_t size) {
    for (size_t i = 0; i < COUNT_OF(COMPRESSIONS); i++)
        if (COMPRESSIONS[i].recognise(head, size))
            return &COMPRESSIONS[i];
    return NULL;
}

bool decompressor_open(struct decompressor *reader, const struct compression *compression,
                       int descriptor, uint64_t size, const char *name, struct error *error) {
    *reader = (struct decompressor){compression, name, descriptor, .size = size};
    reader->block = allocate(BLOCK_BYTES, 1, error);
    return reader->block && ((reader->state = compression->start()) || FAIL_MEMORY(error));
}

static bool refill(struct decompressor *reader, struct error *error) {
    uint64_t offset = reader->offset;
    reader->block_used = 0;
    reader->block_size = (size_t)MIN(reader->size - offset, BLOCK_BYTES);
    reader->offset += reader->block_size;
    return file_read_at(reader->descriptor, reader->name, offset, reader->block, reader->block_size,
                        error);
}

bool decompressor_read(struct decompressor *reader, void *bytes, size_t *size,
                       struct error *error) {
    struct decompressed output = {bytes, 0, *size};
    while (output.size < output.capacity) {
        if (reader->block_used == reader->block_size && !refill(reader, error))
            return false;
        /* Inside a frame, the decoder may still hold output when the file has ended. */
        bool has_input = reader->block_size > 0;
        size_t before = output.size;
        const char *problem =
            has_input || reader->cut ? reader->compression->step(reader, &output) : NULL;
        if (problem)
            return FAIL(error, "cannot decompress %s with %s: %s", reader->name,
                        reader->compression->name, problem);
        if (!has_input && output.size == before)
            break;
    }
    *size = output.size;
    reader->produced += output.size;
    return reader->produced <= LIMIT_EXPANDED_BYTES + LIMIT_EXPANSION * reader->offset ||
           FAIL(error,
                "%s expands to more than %d times its size, the limit; if it is sound, decompress "
                "it first",
                reader->name, LIMIT_EXPANSION);
}

void decompressor_close(struct decompressor *reader) {
    if (reader->state)
        reader->compression->finish(reader->state);
    free(reader->block);
    *reader = (struct decompressor){0};
}

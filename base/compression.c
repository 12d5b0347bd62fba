#include "base/compression.h"

#include <string.h>
#include <zstd.h>

#include "base/array.h"
#include "base/bytes.h"
#include "base/file.h"
#include "base/record_marker.h"

enum { CHUNK_BYTES = 128 << 10 };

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

static bool expand_zstd(int input, uint64_t size, const char *name, int output, bool *cut,
                        struct error *error) {
    ZSTD_DCtx *context = ZSTD_createDCtx();
    char *bytes = allocate(2, CHUNK_BYTES, error);
    bool ok = (context && bytes) || FAIL_MEMORY(error);
    if (ok) /* for files made with --long */
        ZSTD_DCtx_setParameter(context, ZSTD_d_windowLogMax,
                               ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
    for (uint64_t offset = 0; ok && offset < size; offset += CHUNK_BYTES) {
        ZSTD_inBuffer in = {bytes, (size_t)MIN(size - offset, CHUNK_BYTES), 0};
        ok = file_read_at(input, name, offset, bytes, in.size, error);
        for (bool more = true; ok && more;) {
            ZSTD_outBuffer out = {bytes + CHUNK_BYTES, CHUNK_BYTES, 0};
            size_t left = ZSTD_decompressStream(context, &out, &in);
            ok = (!ZSTD_isError(left) || FAIL(error, "cannot decompress %s with zstd: %s", name,
                                              ZSTD_getErrorName(left))) &&
                 (file_write(output, out.dst, out.pos) ||
                  FAIL_SYSTEM(error, "cannot decompress %s into $TMPDIR", name));
            *cut = left != 0;
            more = in.pos < in.size || (*cut && out.pos == out.size);
        }
    }
    ZSTD_freeDCtx(context);
    free(bytes);
    return ok;
}

static const struct compression COMPRESSIONS[] = {
    {"zstd", is_zstd, expand_zstd},
};

const struct compression *compression_of(const char *head, size_t size) {
    for (size_t i = 0; i < COUNT_OF(COMPRESSIONS); i++)
        if (COMPRESSIONS[i].recognise(head, size))
            return &COMPRESSIONS[i];
    return NULL;
}

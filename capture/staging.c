#include "capture/staging.h"

#include <sys/mman.h>

enum { CACHE_LINE = 64 };

static const unsigned FAST_WIDTHS[COLUMNS] = {
    [COLUMN_CODE] = FAST_CODE_BYTES,          [COLUMN_VALUE] = FAST_VALUE_BYTES,
    [COLUMN_OFFSET] = FAST_OFFSET_BYTES,      [COLUMN_AMOUNT_CODE] = FAST_CODE_BYTES,
    [COLUMN_AMOUNT_VALUE] = FAST_VALUE_BYTES, [COLUMN_AMOUNT_OFFSET] = FAST_OFFSET_BYTES,
};

struct staging *staging_new(uint32_t capacity) {
    struct staging *staging = calloc(1, sizeof *staging);
    if (!staging)
        return NULL;
    staging->capacity = capacity;
    staging->stride = capacity + CACHE_LINE; /* puts a row's bytes in different cache sets */
    size_t size = PLANES * staging->stride;
    staging->bytes = mmap(NULL, size, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (staging->bytes == MAP_FAILED) {
        free(staging);
        return NULL;
    }
    madvise(staging->bytes, size, MADV_NOHUGEPAGE);
    for (size_t plane = 0; plane < PLANES; plane++)
        staging->block.planes[plane] = staging->bytes + plane * staging->stride;
    staging_clear(staging);
    return staging;
}

void staging_free(struct staging *staging) {
    if (!staging)
        return;
    munmap(staging->bytes, PLANES * staging->stride);
    free(staging->open.items);
    buffer_release(&staging->repeats);
    free(staging);
}

void staging_clear(struct staging *staging) {
    struct block *block = &staging->block;
    for (enum column column = 0; column < (int)COLUMNS; column++) {
        for (unsigned byte = 0; byte < block->widths[column]; byte++)
            memset(staging->bytes + PLANE(column, byte) * staging->stride, 0,
                   block_rows(&block->summary, column));
        block->widths[column] = FAST_WIDTHS[column];
    }
    block->lead = 0;
    staging->repeats.size = 0;
}

void staging_put_wide(struct staging *staging, enum column column, size_t row, unsigned byte,
                      uint64_t value) {
    for (value >>= 8 * byte; value; value >>= 8, byte++)
        staging->bytes[PLANE(column, byte) * staging->stride + row] = (uint8_t)value;
    staging->block.widths[column] = MAX(staging->block.widths[column], byte);
}

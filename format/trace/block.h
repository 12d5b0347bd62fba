/* How a block is stored. It holds a stretch of one core's events as two tables of integers: one of
 * amounts, and one of "steps", which are slices, begins and ends. Each column is split into byte
 * planes, which are compressed one by one. Every row then has a fixed place, so neither side
 * branches on the size of a number, and a plane of zeros is not stored at all.
 *
 * Only the writer in capture/ and format/trace/decoder.h use the columns and their codes. */
#pragma once

#include <zstd.h>

#include "base/bytes.h"
#include "base/limits.h"

enum column {
    COLUMN_CODE,
    COLUMN_VALUE,
    COLUMN_OFFSET,
    COLUMN_AMOUNT_CODE,
    COLUMN_AMOUNT_VALUE,
    COLUMN_AMOUNT_OFFSET,
    COLUMN_SITE,
    COLUMN_WAITS_FOR,
};
enum { COLUMNS = COLUMN_WAITS_FOR + 1, PLANES = 8 * COLUMNS };
#define PLANE(column, byte) ((byte)*COLUMNS + (unsigned)(column))

/* A step's code is `operation << STEP_SHIFT`, and an amount's is `name << AMOUNT_SHIFT`. Either has
 * CODE_AMOUNT_FOLLOWS if the next event is an amount. CODE_FROM_STEP says that an amount's offset
 * counts from the start of the last step, not from the clock. */
enum { CODE_AMOUNT_FOLLOWS = 1, CODE_FROM_STEP = 2, STEP_SHIFT = 1, AMOUNT_SHIFT = 2 };
enum { OPERATION_END, OPERATION_BEGIN, OPERATION_FIRST_SLICE };

/* With these values, a row of OPERATION_END is a repeat's start or end, and not a region's end. */
enum { END_VALUE_REPEAT = 2, END_VALUE_REPEAT_END = 3 };

/* In the amounts table, a code's bits from here up are its event's kind minus EVENT_AMOUNT. */
enum { AMOUNT_KIND_SHIFT = 16 };

/* The rows of a full block. Only a long repeat makes a writer go past this. */
enum { USUAL_BLOCK_ROWS = 65536 };

/* The start of a block's payload. The index has a copy. */
struct block_summary {
    uint64_t sequence;                /* among its core's blocks, from 0 */
    uint64_t first_cycle, last_cycle; /* no event lies outside them */
    uint64_t regions; /* the region_bit of each that is open before the block or begins in it */
    uint64_t events;  /* with repeats expanded, up to UINT64_MAX */
    uint32_t core;
    uint32_t steps, amounts, repeats;
};

static inline uint64_t region_bit(uint64_t name) {
    return UINT64_C(1) << name % 64;
}

struct open_region {
    uint64_t begin;
    uint32_t name;
};

/* Pass k of a repeat is its body, k × period cycles later. A block stores the count and period, and
 * format/trace/repeats.h works out the rest. Cycles are those of the first pass, within the first
 * pass of each repeat around it. */
struct repeat {
    uint64_t count, period; /* at least 2, and at least 1 */
    uint64_t start, end;    /* the clock before and after the body; at most `period` apart */
    uint64_t first, last;   /* no event of the body, or of a repeat in it, lies outside them */
    uint64_t events;        /* in one pass with inner repeats expanded: 1 to UINT64_MAX */
    bool moves_clock;       /* the body has a begin, end, exec or stall */
    uint32_t end_step, end_amount, end_repeat; /* the first of each after the body */
};

/* How much later the last pass is than the first. */
static inline uint64_t repeat_reach(const struct repeat *repeat) {
    return (repeat->count - 1) * repeat->period;
}

struct block {
    struct block_summary summary;
    size_t position; /* in the catalog, for a block that trace_scan gives */
    uint64_t clock;  /* before the block: the end of the last begin, end, exec or stall */
    uint8_t lead;    /* CODE_AMOUNT_FOLLOWS if the first event is an amount */
    uint32_t depth;
    const struct open_region *open; /* before the block, outermost first */
    const uint8_t *planes[PLANES];
    unsigned widths[COLUMNS]; /* planes from here up are all zero */
    struct repeat *repeats;   /* in the order of their starts */
    bool malformed;           /* its repeats are impossible */
};

static inline uint32_t block_rows(const struct block_summary *summary, enum column column) {
    bool amount = column >= COLUMN_AMOUNT_CODE && column <= COLUMN_AMOUNT_OFFSET;
    return amount ? summary->amounts : summary->steps;
}

void block_summary_put(struct buffer *buffer, const struct block_summary *summary);
struct block_summary block_summary_get(struct byte_reader *reader, unsigned version);

/* A compressor tuned to planes, or NULL. */
ZSTD_CCtx *block_new_compressor(void);

/* Appends the payload of a block record. `repeats` has each one's count and period, as varints.
 * Running out of memory sets `payload->failed`. */
void block_encode(const struct block *block, const struct buffer *repeats, ZSTD_CCtx *compressor,
                  struct buffer *payload);

/* Holds the block that was decompressed last. It starts as all zero. */
struct block_decompressor {
    struct block block;
    struct open_region open[LIMIT_NESTING];
    ZSTD_DCtx *zstd;
    struct buffer planes; /* and the repeats */
};

/* False if the payload is malformed, or if memory runs out, which sets `planes.failed`. The numbers
 * in the planes are checked later, by the decoder. */
bool block_decompress(struct block_decompressor *decompressor, unsigned version,
                      const void *payload, size_t size);
void block_decompressor_release(struct block_decompressor *decompressor);

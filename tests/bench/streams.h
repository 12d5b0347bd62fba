/* The two standard streams: slices on 4 cores in two levels of regions, in 40 categories of which
 * 8 carry a byte count. */
#pragma once

#include "tests/bench/harness.h"

enum stream_kind {
    STREAM_RANDOM, /* random categories, with geometric durations of mean 32 */
    STREAM_LOOP,   /* 64 such slices over and over, with 1% of the durations perturbed */
};

enum {
    STREAM_SLICES = 10000000,
    STREAM_CORES = 4,
    STREAM_CATEGORIES = 40,
    STREAM_EXEC_CATEGORIES = 16,  /* the first; the rest are stalls */
    STREAM_FIRST_WITH_BYTES = 32, /* four loads, then four stores */
    STREAM_FIRST_STORE = 36,
    STREAM_BYTES_PER_CYCLE = 64,
    STREAM_TILE_SLICES = 2500, /* in an inner region */
    STREAM_TILES = 50,         /* in a layer */
    STREAM_TILE_NAMES = 5,
    STREAM_LAYER_NAMES = 20,
};

/* Made beforehand, so that no timing includes the generator. Cores take the slices in turn, a tile
 * at a time. A run longer than `count` starts again from the first. */
struct stream_slices {
    uint8_t *categories;
    uint16_t *durations;
    size_t count;
    /* After stream_order_by_time, each slice, and each boundary of a tile as 0 cycles. */
    struct stream_turn {
        uint32_t start;
        uint16_t cycles;
        uint8_t core, category;
    } * turns;
};

struct stream_slices stream_make(enum stream_kind kind, size_t count);
/* Keeps each core's events, and makes the cores take turns slice by slice, in order of time. Such a
 * stream is played whole, once. */
void stream_order_by_time(struct stream_slices *slices);
void stream_release(struct stream_slices *slices);

const char *stream_category_name(unsigned category);

/* What a recorder does for each event. */
struct stream_recorder {
    void (*begin)(void *context, unsigned core, unsigned region, uint64_t cycle);
    void (*end)(void *context, unsigned core, unsigned region, uint64_t cycle);
    void (*slice)(void *context, unsigned core, unsigned category, uint64_t start, uint64_t cycles);
};

/* Layers are regions 0 and up, and tiles follow them. */
enum { STREAM_REGIONS = STREAM_LAYER_NAMES + STREAM_TILE_NAMES };

/* Inline, so that a constant recorder costs no indirect call. */
#define STREAM_INLINE static inline __attribute__((always_inline))

/* Ends the regions that end before tile number `tile` of `tiles`, and begins those that begin with
 * it. */
STREAM_INLINE void stream_turn_tile(struct stream_recorder recorder, void *context, unsigned core,
                                    size_t tile, size_t tiles, uint64_t now) {
    if (tile > 0)
        recorder.end(context, core, STREAM_LAYER_NAMES + (unsigned)((tile - 1) % STREAM_TILE_NAMES),
                     now);
    if (tile > 0 && (tile % STREAM_TILES == 0 || tile == tiles))
        recorder.end(context, core, (unsigned)((tile - 1) / STREAM_TILES % STREAM_LAYER_NAMES),
                     now);
    if (tile < tiles && tile % STREAM_TILES == 0)
        recorder.begin(context, core, (unsigned)(tile / STREAM_TILES % STREAM_LAYER_NAMES), now);
    if (tile < tiles)
        recorder.begin(context, core, STREAM_LAYER_NAMES + (unsigned)(tile % STREAM_TILE_NAMES),
                       now);
}

STREAM_INLINE void stream_play_by_time(const struct stream_slices *slices, size_t tiles,
                                       struct stream_recorder recorder, void *context) {
    size_t begun[STREAM_CORES] = {0};
    for (const struct stream_turn *turn = slices->turns,
                                  *end = turn + slices->count + (tiles + 1) * STREAM_CORES;
         turn < end; turn++) {
        if (__builtin_expect(turn->cycles > 0, 1))
            recorder.slice(context, turn->core, turn->category, turn->start, turn->cycles);
        else
            stream_turn_tile(recorder, context, turn->core, begun[turn->core]++, tiles,
                             turn->start);
    }
}

/* Plays `total` slices, a whole number of tiles on each core. */
STREAM_INLINE void stream_play(const struct stream_slices *slices, size_t total,
                               struct stream_recorder recorder, void *context) {
    uint64_t clocks[STREAM_CORES] = {0};
    size_t tiles = total / STREAM_TILE_SLICES / STREAM_CORES, at = 0;
    if (slices->turns) {
        stream_play_by_time(slices, tiles, recorder, context);
        return;
    }
    for (size_t tile = 0; tile <= tiles; tile++) {
        for (unsigned core = 0; core < STREAM_CORES; core++) {
            uint64_t now = clocks[core];
            stream_turn_tile(recorder, context, core, tile, tiles, now);
            if (tile == tiles)
                continue;
            at = at + STREAM_TILE_SLICES > slices->count ? 0 : at;
            for (size_t end = at + STREAM_TILE_SLICES; at < end; at++) {
                uint64_t cycles = slices->durations[at];
                recorder.slice(context, core, slices->categories[at], now, cycles);
                now += cycles;
            }
            clocks[core] = now;
        }
    }
}

/* Records `total` slices with libqtrace, on a 1 GHz machine. Gives the seconds from open to close.
 */
double stream_record(const char *path, const struct stream_slices *slices, size_t total);

/* The sums that every reader must find. */
struct stream_sums {
    uint64_t cycles[STREAM_CATEGORIES], bytes;
};
struct stream_sums stream_sum(const struct stream_slices *slices);

/* The seconds that one `qprof summarize --json` takes. Fails unless it finds these sums. */
double stream_summarize(const char *path, unsigned threads, const struct stream_sums *sums);

/* A row for two timings of STREAM_SLICES slices. */
static inline void stream_compare(const char *what, double seconds, double peer, double target) {
    bench_compare(what, "ns/slice", seconds * 1e9 / STREAM_SLICES, peer * 1e9 / STREAM_SLICES,
                  target);
}

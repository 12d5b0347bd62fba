#include "tests/bench/streams.h"

#include <jansson.h>
#include <math.h>
#include <qtrace.h>
#include <stdio.h>
#include <unistd.h>

#include "base/text/number.h"

enum { MEAN_DURATION = 32, LOOP_SLICES = 64 };

const char *stream_category_name(unsigned category) {
    static const char *const NAMES[STREAM_CATEGORIES] = {"COMPUTE",
                                                         "COMPARE",
                                                         "CONDITIONAL",
                                                         "BRANCH",
                                                         "LOOP_SETUP",
                                                         "ITERATIVE",
                                                         "PREDICATION",
                                                         "CONSTANT_MATERIALIZATION",
                                                         "FLOW_SETUP",
                                                         "INTERRUPT",
                                                         "KERNEL_SETUP",
                                                         "MAC",
                                                         "MAC_REDUCE",
                                                         "REG_MOVEMENT",
                                                         "DATA_MOVEMENT",
                                                         "OTHER",
                                                         "BRANCH",
                                                         "DIV",
                                                         "MUL",
                                                         "DEREF_REGPTR_CONFLICT",
                                                         "SPRF_RAW",
                                                         "MODE_WRITE",
                                                         "PREDICATION",
                                                         "INTERRUPT",
                                                         "INSTRUCTION_FETCH",
                                                         "MEU",
                                                         "NBR_RAW",
                                                         "QLS_Q_FULL",
                                                         "TENSOR_TABLE_FULL",
                                                         "PATCH_MESH",
                                                         "BAR_BUBBLE",
                                                         "MAC_REDUCE",
                                                         "EXT_LOAD",
                                                         "LOAD",
                                                         "BAR_LOAD",
                                                         "RAU",
                                                         "EXT_STORE",
                                                         "STORE",
                                                         "BAR_STORE",
                                                         "MLS_SEND"};
    return NAMES[category];
}

static uint16_t random_duration(uint64_t *seed) {
    double uniform = (double)((random_next(seed) >> 11) + 1) * 0x1p-53;
    return (uint16_t)(1 + log(uniform) / log(1 - 1.0 / MEAN_DURATION));
}

static void *take_memory(size_t bytes) {
    void *memory = malloc(bytes);
    if (!memory)
        bench_fail("out of memory");
    return memory;
}

struct stream_slices stream_make(enum stream_kind kind, size_t count) {
    struct stream_slices slices = {take_memory(count), take_memory(count * sizeof(uint16_t)), count,
                                   NULL};
    uint64_t seed = 1, loop_seed = 0;
    for (size_t i = 0; i < count; i++) {
        if (kind == STREAM_LOOP && i % LOOP_SLICES == 0)
            loop_seed = 2;
        uint64_t *source = kind == STREAM_LOOP ? &loop_seed : &seed;
        slices.categories[i] = (uint8_t)random_below(source, STREAM_CATEGORIES);
        slices.durations[i] = random_duration(source);
        if (kind == STREAM_LOOP && random_below(&seed, 100) == 0)
            slices.durations[i] += random_duration(&seed);
    }
    return slices;
}

void stream_order_by_time(struct stream_slices *slices) {
    size_t boundaries = slices->count / STREAM_TILE_SLICES + STREAM_CORES;
    struct stream_turn *turn = slices->turns =
        take_memory((slices->count + boundaries) * sizeof *turn);
    uint32_t clocks[STREAM_CORES] = {0};
    size_t taken[STREAM_CORES] = {0};
    for (unsigned core = 0; core < STREAM_CORES; core++)
        *turn++ = (struct stream_turn){.core = (uint8_t)core};
    for (size_t left = slices->count; left > 0; left--) {
        uint8_t core = 0;
        for (unsigned other = 1; other < STREAM_CORES; other++)
            core = clocks[other] < clocks[core] ? (uint8_t)other : core;
        size_t tile = taken[core] / STREAM_TILE_SLICES * STREAM_CORES + core;
        size_t at = tile * STREAM_TILE_SLICES + taken[core]++ % STREAM_TILE_SLICES;
        *turn++ =
            (struct stream_turn){clocks[core], slices->durations[at], core, slices->categories[at]};
        clocks[core] += slices->durations[at];
        if (taken[core] % STREAM_TILE_SLICES == 0)
            *turn++ = (struct stream_turn){clocks[core], .core = core};
        if (taken[core] == slices->count / STREAM_CORES)
            clocks[core] = UINT32_MAX;
    }
}

void stream_release(struct stream_slices *slices) {
    free(slices->turns);
    free(slices->categories);
    free(slices->durations);
}

struct handles {
    qtrace_core *cores[STREAM_CORES];
    qtrace_id regions[STREAM_REGIONS], categories[STREAM_CATEGORIES], loaded, stored;
};

static void begin(void *context, unsigned core, unsigned region, uint64_t cycle) {
    struct handles *handles = context;
    qtrace_begin(handles->cores[core], handles->regions[region], cycle);
}

static void end(void *context, unsigned core, unsigned region, uint64_t cycle) {
    (void)region;
    qtrace_end(((struct handles *)context)->cores[core], cycle);
}

static void slice(void *context, unsigned core, unsigned category, uint64_t start,
                  uint64_t cycles) {
    struct handles *handles = context;
    qtrace_slice(handles->cores[core], handles->categories[category], start, cycles);
    if (category >= STREAM_FIRST_WITH_BYTES)
        qtrace_amount(handles->cores[core],
                      category < STREAM_FIRST_STORE ? handles->loaded : handles->stored,
                      start + cycles, cycles * STREAM_BYTES_PER_CYCLE);
}

double stream_record(const char *path, const struct stream_slices *slices, size_t total) {
    unlink(path);
    double start = bench_now();
    qtrace_error error;
    qtrace_options options = {.machine = "{\"clock_ghz\": 1}"};
    qtrace_writer *writer = qtrace_open(path, &options, &error);
    struct handles handles = {.loaded = qtrace_define(writer, QTRACE_AMOUNT, "ext_load_bytes"),
                              .stored = qtrace_define(writer, QTRACE_AMOUNT, "ext_store_bytes")};
    for (unsigned i = 0; i < STREAM_CORES; i++)
        handles.cores[i] = qtrace_get_core(writer, i);
    for (unsigned i = 0; i < STREAM_REGIONS; i++) {
        char name[16];
        snprintf(name, sizeof name, i < STREAM_LAYER_NAMES ? "layer%u" : "tile%u",
                 i % STREAM_LAYER_NAMES);
        handles.regions[i] = qtrace_define(writer, QTRACE_REGION, name);
    }
    for (unsigned i = 0; i < STREAM_CATEGORIES; i++)
        handles.categories[i] =
            qtrace_define(writer, i < STREAM_EXEC_CATEGORIES ? QTRACE_EXEC : QTRACE_STALL,
                          stream_category_name(i));
    stream_play(slices, total, (struct stream_recorder){begin, end, slice}, &handles);
    if (!qtrace_close(writer, &error))
        bench_fail("%s", error.message);
    return bench_now() - start;
}

struct stream_sums stream_sum(const struct stream_slices *slices) {
    struct stream_sums sums = {0};
    for (size_t i = 0; i < slices->count; i++) {
        sums.cycles[slices->categories[i]] += slices->durations[i];
        if (slices->categories[i] >= STREAM_FIRST_WITH_BYTES)
            sums.bytes += slices->durations[i] * (uint64_t)STREAM_BYTES_PER_CYCLE;
    }
    return sums;
}

static uint64_t total_of(const json_t *summary, const char *kind, const char *name) {
    return (uint64_t)json_integer_value(
        json_object_get(json_object_get(json_object_get(summary, "total"), kind), name));
}

double stream_summarize(const char *path, unsigned threads, const struct stream_sums *sums) {
    struct timing timing =
        bench_run(1, "sums.json",
                  WORDS(QPROF, "summarize", path, "--json", "-j", number_plain(threads).text));
    json_t *summary = json_load_file("sums.json", 0, NULL);
    bool same = total_of(summary, "amounts", "ext_load_bytes") +
                    total_of(summary, "amounts", "ext_store_bytes") ==
                sums->bytes;
    for (unsigned i = 0; i < STREAM_CATEGORIES; i++)
        same &= total_of(summary, i < STREAM_EXEC_CATEGORIES ? "exec" : "stall",
                         stream_category_name(i)) == sums->cycles[i];
    json_decref(summary);
    if (!same)
        bench_fail("qprof's sums are wrong");
    return timing.seconds;
}

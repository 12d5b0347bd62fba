/* Shapes of trace that are far from the usual one, through the library and each command. Every
 * shape is run at two sizes, ten times apart, to show that time is linear and memory flat. */
#include <qtrace.h>
#include <stdio.h>
#include <string.h>

#include "tests/bench/harness.h"

enum { CATEGORIES = 40, SITES = 5000, TABLE = 1 << 16, LONG_RUN = 1000000000 };

static const struct shape {
    const char *name;
    size_t slices;
    unsigned cores, depth;
    unsigned region_slices; /* in each innermost region */
    unsigned region_names;  /* 0 gives each region its own */
    unsigned duration_bits, gap_bits;
    bool sites;
} SHAPES[] = {
    {"plain", 20000000, 4, 1, 10000, 100, 6, 0, false},
    {"tiny regions", 20000000, 4, 1, 2, 100, 6, 0, false},
    {"a million regions", 4000000, 1, 1, 4, 0, 6, 0, false},
    {"1,024 cores", 20000000, 1024, 1, 1000, 20, 6, 0, false},
    {"4,096 cores", 20000000, 4096, 1, 1000, 20, 6, 0, false},
    {"nested 1,000 deep", 20000000, 4, 1000, 10000, 1, 6, 0, false},
    {"sites", 20000000, 4, 1, 10000, 100, 6, 0, true},
    {"gaps", 20000000, 4, 1, 10000, 100, 6, 10, false},
    {"jittered durations", 20000000, 4, 1, 10000, 100, 24, 0, false},
};

struct recorder {
    const struct shape *shape;
    qtrace_writer *writer;
    qtrace_id categories[CATEGORIES], sites[SITES], regions[100];
    uint32_t durations[TABLE], gaps[TABLE];
    uint8_t picks[TABLE];
    qtrace_core *cores[4096];
    uint64_t clocks[4096];
};

static qtrace_id define(qtrace_writer *writer, qtrace_kind kind, size_t number) {
    char name[32];
    snprintf(name, sizeof name, "name %zu", number);
    return qtrace_define(writer, kind, name);
}

/* Of any width up to `bits`, so that no branch on a number's size is predictable. */
static uint32_t some_number(uint64_t *seed, unsigned bits) {
    return (uint32_t)(random_next(seed) & ((1U << random_below(seed, bits + 1)) - 1));
}

static void prepare(struct recorder *recorder) {
    uint64_t seed = 5;
    for (size_t i = 0; i < TABLE; i++) {
        recorder->picks[i] = (uint8_t)random_below(&seed, CATEGORIES);
        recorder->durations[i] = 1 + some_number(&seed, recorder->shape->duration_bits);
        recorder->gaps[i] = some_number(&seed, recorder->shape->gap_bits);
    }
    for (size_t i = 0; i < CATEGORIES; i++)
        recorder->categories[i] = define(recorder->writer, i % 2 ? QTRACE_STALL : QTRACE_EXEC, i);
    for (size_t i = 0; recorder->shape->sites && i < SITES; i++)
        recorder->sites[i] = define(recorder->writer, QTRACE_SITE, i);
    for (size_t i = 0; i < recorder->shape->region_names; i++)
        recorder->regions[i] = define(recorder->writer, QTRACE_REGION, i);
    for (unsigned i = 0; i < recorder->shape->cores; i++)
        recorder->cores[i] = qtrace_get_core(recorder->writer, i);
}

/* Cores take turns slice by slice, as in a cycle-driven simulator. */
static void play_region(struct recorder *recorder, qtrace_id region, size_t slices,
                        uint64_t *seed) {
    const struct shape *shape = recorder->shape;
    for (unsigned core = 0; core < shape->cores; core++)
        for (unsigned level = 0; level < shape->depth; level++)
            qtrace_begin(recorder->cores[core], region, recorder->clocks[core]);
    for (size_t i = 0; i < slices; i++) {
        for (unsigned core = 0; core < shape->cores; core++) {
            size_t at = (*seed = *seed * 6364136223846793005 + 1) >> 48;
            qtrace_id category = recorder->categories[recorder->picks[at]];
            uint64_t start = recorder->clocks[core] + recorder->gaps[at],
                     cycles = recorder->durations[at];
            if (shape->sites)
                qtrace_slice_at(recorder->cores[core], category, start, cycles,
                                recorder->sites[at % SITES], 0);
            else
                qtrace_slice(recorder->cores[core], category, start, cycles);
            recorder->clocks[core] = start + cycles;
        }
    }
    for (unsigned core = 0; core < shape->cores; core++)
        for (unsigned level = 0; level < shape->depth; level++)
            qtrace_end(recorder->cores[core], recorder->clocks[core]);
}

/* A process of its own, so that its memory can be measured. */
static int record(const struct shape *shape, size_t slices) {
    static struct recorder recorder;
    qtrace_error error;
    remove("run.qtr");
    recorder.shape = shape;
    recorder.writer = qtrace_open("run.qtr", NULL, &error);
    prepare(&recorder);
    uint64_t seed = 6;
    for (size_t left = slices / shape->cores, number = 0, now; left > 0; left -= now, number++) {
        qtrace_id region = shape->region_names ? recorder.regions[number % shape->region_names]
                                               : define(recorder.writer, QTRACE_REGION, number);
        play_region(&recorder, region, now = MIN(left, shape->region_slices), &seed);
    }
    if (!qtrace_close(recorder.writer, &error))
        bench_fail("%s", error.message);
    return 0;
}

static void put_cell(size_t slices, const char *const *words) {
    struct timing timing = bench_run(slices < LONG_RUN ? 2 : 1, NULL, words);
    printf(" %7.1f %4.0f", timing.seconds * 1e9 / (double)slices, timing.peak_bytes / 1e6);
    fflush(stdout);
}

static void put_row(const char *self, const struct shape *shape, size_t slices) {
    char count[24];
    snprintf(count, sizeof count, "%zu", slices);
    printf("%-19s %6.1fM", shape->name, (double)slices / 1e6);
    put_cell(slices, WORDS(self, shape->name, count));
    put_cell(slices, WORDS(QPROF, "summarize", "run.qtr"));
    put_cell(slices, WORDS(QPROF, "check", "run.qtr"));
    put_cell(slices, WORDS(QPROF, "dump", "run.qtr"));
    put_cell(slices, WORDS(QPROF, "diff", "run.qtr", "run.qtr"));
    put_cell(slices, WORDS(QPROF, "export", "run.qtr", "-o", "/dev/null"));
    putchar('\n');
}

/* With a shape's name, measures only that; with a count of slices too, records it. */
int main(int count, char **words) {
    if (count < 3)
        printf("\nCorners: ns a slice, and peak MB\n%-19s %7s %12s %12s %12s %12s %12s %12s\n", "",
               "slices", "capture", "summarize", "check", "dump", "diff", "export");
    for (const struct shape *shape = SHAPES; shape < SHAPES + COUNT_OF(SHAPES); shape++) {
        if (count > 1 && strcmp(words[1], shape->name) != 0)
            continue;
        if (count > 2)
            return record(shape, strtoull(words[2], NULL, 10));
        put_row(words[0], shape, shape->slices / 10);
        put_row(words[0], shape, shape->slices);
    }
    if (count == 1)
        put_row(words[0], SHAPES, LONG_RUN);
    return 0;
}

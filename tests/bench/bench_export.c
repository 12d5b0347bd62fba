/* qprof export: in full detail beside fprintf, and by default and in a window beside summarize. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "tests/bench/streams.h"

enum { RUNS = 5, DETAIL_SLICES = 2000000, LONG_SLICES = 10 * STREAM_SLICES };

/* The usual way to write this JSON. It is handed its events, where we must read ours. */
struct printer {
    FILE *file;
    uint64_t begins[STREAM_CORES][2];
    size_t events;
};

static void print_region(struct printer *printer, unsigned core, unsigned region, uint64_t end) {
    uint64_t begin = printer->begins[core][region >= STREAM_LAYER_NAMES];
    fprintf(
        printer->file,
        ",\n{\"ph\":\"X\",\"name\":\"region %u\",\"cat\":\"region\",\"args\":{\"start\":%" PRIu64
        ",\"cycles\":%" PRIu64 "},\"pid\":%u,\"tid\":%u,\"ts\":%" PRIu64 ".%03" PRIu64
        ",\"dur\":%" PRIu64 ".%03" PRIu64 "}",
        region, begin, end - begin, 1000 + core, 2000 + core, begin / 1000, begin % 1000,
        (end - begin) / 1000, (end - begin) % 1000);
}

static void on_begin(void *context, unsigned core, unsigned region, uint64_t cycle) {
    ((struct printer *)context)->begins[core][region >= STREAM_LAYER_NAMES] = cycle;
}

static void on_end(void *context, unsigned core, unsigned region, uint64_t cycle) {
    print_region(context, core, region, cycle);
    ((struct printer *)context)->events++;
}

static void on_slice(void *context, unsigned core, unsigned category, uint64_t start,
                     uint64_t cycles) {
    struct printer *printer = context;
    fprintf(printer->file,
            ",\n{\"ph\":\"X\",\"name\":\"%s\",\"cat\":\"%s\",\"args\":{\"kind\":\"%s\",\"cycles\":"
            "%" PRIu64 "},\"pid\":%u,\"tid\":%u,\"ts\":%" PRIu64 ".%03" PRIu64 ",\"dur\":%" PRIu64
            ".%03" PRIu64 "}",
            stream_category_name(category), "compute",
            category < STREAM_EXEC_CATEGORIES ? "exec" : "stall", cycles, 1000 + core, 2000 + core,
            start / 1000, start % 1000, cycles / 1000, cycles % 1000);
    printer->events++;
}

static double time_fprintf(const struct stream_slices *slices, size_t *events) {
    remove("peer.json");
    double start = bench_now();
    struct printer printer = {.file = fopen("peer.json", "w")};
    if (!printer.file)
        bench_fail("cannot create peer.json");
    stream_play(slices, DETAIL_SLICES, (struct stream_recorder){on_begin, on_end, on_slice},
                &printer);
    if (fclose(printer.file) != 0)
        bench_fail("cannot write peer.json");
    *events = printer.events;
    return bench_now() - start;
}

static size_t count_slices(const char *path) {
    FILE *file = fopen(path, "r");
    char line[1024];
    size_t count = 0;
    while (file && fgets(line, sizeof line, file))
        count += strstr(line, "\"ph\":\"X\"") != NULL;
    if (file)
        fclose(file);
    return count;
}

/* Freeing the last run's file is no part of the next run, for us or for the peer. */
static struct timing time_export(const char *const *words) {
    struct timing best = {0};
    for (unsigned run = 0; run < RUNS; run++) {
        remove("trace.json");
        struct timing timing = bench_run(1, NULL, words);
        best = run == 0 || timing.seconds < best.seconds ? timing : best;
    }
    return best;
}

static void measure_detail(const struct stream_slices *slices) {
    size_t events = 0;
    double peer = time_fprintf(slices, &events);
    for (unsigned run = 1; run < RUNS; run++) {
        double seconds = time_fprintf(slices, &events);
        peer = MIN(peer, seconds);
    }
    remove("peer.json");
    stream_record("run.qtr", slices, DETAIL_SLICES);
    struct timing one = time_export(
        WORDS(QPROF, "export", "run.qtr", "--max-events", "1000000000", "--threads", "1"));
    struct timing all =
        time_export(WORDS(QPROF, "export", "run.qtr", "--max-events", "1000000000"));
    if (count_slices("trace.json") != events)
        bench_fail("the export and the peer differ in their number of slices");
    bench_title("Full-detail export of %dM slices to a file, beside fprintf",
                DETAIL_SLICES / 1000000);
    bench_compare("one thread", "ns a slice", one.seconds * 1e9 / DETAIL_SLICES,
                  peer * 1e9 / DETAIL_SLICES, 0);
    bench_compare("all threads", "ns a slice", all.seconds * 1e9 / DETAIL_SLICES,
                  peer * 1e9 / DETAIL_SLICES, 3);
    bench_limit("peak memory", "MB", all.peak_bytes / 1e6, 64);
}

static void measure_default(const struct stream_slices *slices, size_t total) {
    struct stream_sums sums = stream_sum(slices);
    double cycles = 0;
    for (size_t i = 0; i < STREAM_CATEGORIES; i++)
        cycles += (double)sums.cycles[i] / STREAM_CORES * (double)total / (double)slices->count;
    char from[32], to[32];
    snprintf(from, sizeof from, "%.0f", 0.50 * cycles);
    snprintf(to, sizeof to, "%.0f", 0.51 * cycles);
    stream_record("run.qtr", slices, total);
    struct timing summary = bench_run(RUNS, NULL, WORDS(QPROF, "summarize", "run.qtr"));
    struct timing whole = time_export(WORDS(QPROF, "export", "run.qtr"));
    struct timing window =
        time_export(WORDS(QPROF, "export", "run.qtr", "--from", from, "--to", to));
    bench_title("Default export of %zuM slices", total / 1000000);
    bench_limit("summarize", "ms", summary.seconds * 1e3, 0);
    bench_limit("export, within 3 times that", "ms", whole.seconds * 1e3, 3e3 * summary.seconds);
    bench_limit("1% window, within a tenth of that", "ms", window.seconds * 1e3,
                1e2 * whole.seconds);
    bench_limit("peak memory", "MB", MAX(whole.peak_bytes, window.peak_bytes) / 1e6, 64);
}

int main(void) {
    struct stream_slices slices = stream_make(STREAM_RANDOM, DETAIL_SLICES);
    measure_detail(&slices);
    measure_default(&slices, STREAM_SLICES);
    measure_default(&slices, LONG_SLICES);
    stream_release(&slices);
    return 0;
}

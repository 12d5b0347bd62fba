/* The same sums beside DuckDB over Parquet, whose table already has each slice's regions as small
 * integers. Both are timed as whole commands. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "tests/bench/streams.h"
#include "tests/support/path.h"

enum { RUNS = 9 };

struct sheet {
    FILE *file;
    unsigned layer, tile;
};

static void begin(void *context, unsigned core, unsigned region, uint64_t cycle) {
    (void)core, (void)cycle;
    struct sheet *sheet = context;
    *(region < STREAM_LAYER_NAMES ? &sheet->layer : &sheet->tile) = region;
}

static void end(void *context, unsigned core, unsigned region, uint64_t cycle) {
    (void)context, (void)core, (void)region, (void)cycle;
}

static void slice(void *context, unsigned core, unsigned category, uint64_t start,
                  uint64_t cycles) {
    struct sheet *sheet = context;
    fprintf(sheet->file, "%u,%u,%u,%u,%" PRIu64 ",%" PRIu64 ",%" PRIu64 "\n", core, sheet->layer,
            sheet->tile, category, start, cycles,
            category >= STREAM_FIRST_WITH_BYTES ? cycles * STREAM_BYTES_PER_CYCLE : 0);
}

static void write_parquet(const struct stream_slices *slices) {
    static const char CONVERT[] =
        "COPY (FROM read_csv('slices.csv', header = false, columns = {core: 'UTINYINT', "
        "layer: 'UTINYINT', tile: 'UTINYINT', category: 'UTINYINT', start: 'BIGINT', "
        "cycles: 'INTEGER', bytes: 'INTEGER'})) TO 'slices.parquet'";
    struct sheet sheet = {.file = fopen("slices.csv", "w")};
    if (!sheet.file)
        bench_fail("cannot create slices.csv");
    stream_play(slices, slices->count, (struct stream_recorder){begin, end, slice}, &sheet);
    fclose(sheet.file);
    bench_run(1, NULL, WORDS("duckdb", "-c", CONVERT));
    remove("slices.csv");
}

static double run_duckdb(unsigned threads, const struct stream_sums *expected) {
    char query[200], line[200];
    snprintf(query, sizeof query,
             "SET threads = %u; SELECT category, sum(cycles), sum(bytes), layer, tile "
             "FROM 'slices.parquet' GROUP BY layer, tile, category",
             threads);
    struct timing timing =
        bench_run(1, "sums.csv", WORDS("duckdb", "-csv", "-noheader", "-c", query));
    struct stream_sums sums = {0};
    FILE *file = fopen("sums.csv", "r");
    for (char *at; file && (at = fgets(line, sizeof line, file));) {
        size_t category = strtoul(at, &at, 10) % STREAM_CATEGORIES;
        sums.cycles[category] += strtoull(at + 1, &at, 10);
        sums.bytes += strtoull(at + 1, &at, 10);
    }
    if (!file || fclose(file) != 0 || memcmp(&sums, expected, sizeof sums) != 0)
        bench_fail("DuckDB's sums are wrong");
    return timing.seconds;
}

int main(void) {
    if (!path_has_program("duckdb")) {
        puts("\nBeside DuckDB: skipped; it needs duckdb on the PATH (conda-forge: duckdb-cli)");
        return 0;
    }
    struct stream_slices slices = stream_make(STREAM_RANDOM, STREAM_SLICES);
    struct stream_sums sums = stream_sum(&slices);
    stream_record("run.qtr", &slices, slices.count);
    write_parquet(&slices);
    stream_release(&slices);
    bench_title("Beside DuckDB over Parquet: %d slices, random stream", STREAM_SLICES);
    for (unsigned threads = 1; threads <= 2; threads++) {
        double ours = INFINITY, peer = INFINITY;
        for (int run = 0; run < RUNS; run++) {
            ours = fmin(ours, stream_summarize("run.qtr", threads, &sums));
            peer = fmin(peer, run_duckdb(threads, &sums));
        }
        stream_compare(threads == 1 ? "sums, one thread" : "sums, two threads", ours, peer, 3);
    }
    return 0;
}

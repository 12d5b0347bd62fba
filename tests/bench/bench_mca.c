/* Simulating a block of 100 gfx1010 instructions, beside llvm-mca. We write the trace, and
 * llvm-mca its usual report: both hold each instruction's pressure. Its bare summary is timed too.
 */
#include <jansson.h>
#include <stdio.h>

#include "tests/bench/harness.h"

enum { BLOCK = 100, RUNS = 5, PEER_RUNS = 2 };

/* Each side runs long enough for its start to count for little. */
#define PEER_ITERATIONS "10000"
#define OUR_ITERATIONS "200000"

#define LLVM_MCA                                                                                   \
    "llvm-mca-14", "-mtriple=amdgcn", "-mcpu=gfx1010", "--json", "--iterations", PEER_ITERATIONS,  \
        "block.s"

static const char *const MNEMONICS[] = {"v_add_f32", "v_mul_f32", "v_max_f32", "v_and_b32"};

/* One instruction in eight is transcendental. Each reads the result of the one before it, or else
 * one that is long since ready. */
static void write_block(bool dependent) {
    FILE *file = fopen("block.s", "w");
    if (!file)
        bench_fail("cannot write block.s");
    uint64_t seed = 1;
    for (int i = 0; i < BLOCK; i++) {
        int source = (i + BLOCK - (dependent ? 1 : 20)) % BLOCK;
        if (random_below(&seed, 8) == 0)
            fprintf(file, "v_rcp_f32 v%d, v%d\n", i, source);
        else
            fprintf(file, "%s v%d, v%d, v%d\n", MNEMONICS[random_below(&seed, COUNT_OF(MNEMONICS))],
                    i, source, (i + BLOCK / 2) % BLOCK);
    }
    if (fclose(file) != 0)
        bench_fail("cannot write block.s");
}

static struct timing record(unsigned runs, const char *iterations) {
    return bench_run(
        runs, NULL,
        WORDS((QTRACE), "record", "block.s", "--machine", "gfx1010", "--iterations", iterations));
}

static void check_cycles(void) {
    record(1, PEER_ITERATIONS);
    bench_run(1, "ours.json", WORDS((QPROF), "pipeline", "run.qtr", "--json"));
    json_t *ours = json_load_file("ours.json", 0, NULL),
           *peer = json_load_file("peer.json", 0, NULL);
    json_int_t our_cycles, peer_cycles;
    if (json_unpack(ours, "{s:I}", "cycles", &our_cycles) != 0 ||
        json_unpack(peer, "{s:[{s:{s:I}}]}", "CodeRegions", "SummaryView", "TotalCycles",
                    &peer_cycles) != 0 ||
        our_cycles != peer_cycles)
        bench_fail("llvm-mca counts other cycles than we do");
    json_decref(ours);
    json_decref(peer);
}

static double nanoseconds_each(struct timing timing, const char *iterations) {
    return timing.seconds * 1e9 / (BLOCK * strtod(iterations, NULL));
}

static void measure(const char *what, bool dependent) {
    write_block(dependent);
    struct timing peer = bench_run(PEER_RUNS, "peer.json", WORDS(LLVM_MCA));
    struct timing bare =
        bench_run(PEER_RUNS, NULL, WORDS(LLVM_MCA, "--all-views=false", "--summary-view"));
    check_cycles();
    struct timing ours = record(RUNS, OUR_ITERATIONS);
    bench_compare(what, "ns", nanoseconds_each(ours, OUR_ITERATIONS),
                  nanoseconds_each(peer, PEER_ITERATIONS), 20);
    bench_compare("  beside its summary alone", "ns", nanoseconds_each(ours, OUR_ITERATIONS),
                  nanoseconds_each(bare, PEER_ITERATIONS), 0);
    bench_limit("  peak memory", "MB", ours.peak_bytes / 1e6, 64);
    struct timing view = bench_run(RUNS, NULL, WORDS(QPROF, "hotspots", "run.qtr"));
    bench_limit("  qprof hotspots", "ns", nanoseconds_each(view, OUR_ITERATIONS), 0);
}

int main(void) {
    bench_title("Simulating 100 gfx1010 instructions, beside llvm-mca 14: time per instruction");
    measure("Dependent", true);
    measure("Independent", false);
    return 0;
}

/* Simulating gfx1010 instructions, beside llvm-mca. Both sides get the same file, the same number
 * of iterations and the same number of runs. llvm-mca's usual report gives each instruction's
 * pressure, so it stands beside our recording and our report together. */
#include <jansson.h>
#include <stdio.h>

#include <sys/wait.h>
#include <unistd.h>

#include "tests/bench/harness.h"

enum { RUNS = 3, REGISTERS = 100 };

#define LLVM_MCA(iterations)                                                                       \
    "llvm-mca-14", "-mtriple=amdgcn", "-mcpu=gfx1010", "--json", "--iterations", iterations,       \
        "block.s"

static const struct contest {
    const char *title;
    const char *iterations;
    int instructions;
    bool dependent, no_skip;
    double target; /* for recording and report together */
} CONTESTS[] = {
    {"Code that does not repeat, dependent", "1", 100000, true, false, 0},
    {"Code that does not repeat, independent", "1", 100000, false, false, 0},
    {"A loop with --no-skip, dependent", "10000", 100, true, true, 20},
    {"A loop with --no-skip, independent", "10000", 100, false, true, 20},
    {"A loop whose steady state we skip", "10000", 100, true, false, 0},
};

/* The mnemonics are random, and one in eight is transcendental. Each instruction reads the result
 * of the one before it, or else one that is long since ready. */
static void write_block(const struct contest *contest) {
    static const char *const MNEMONICS[] = {"v_add_f32", "v_mul_f32", "v_max_f32", "v_and_b32"};
    FILE *file = fopen("block.s", "w");
    if (!file)
        bench_fail("cannot write block.s");
    uint64_t seed = 1;
    for (int i = 0; i < contest->instructions; i++) {
        int source = (i + REGISTERS - (contest->dependent ? 1 : 20)) % REGISTERS;
        if (random_below(&seed, 8) == 0)
            fprintf(file, "v_rcp_f32 v%d, v%d\n", i % REGISTERS, source);
        else
            fprintf(file, "%s v%d, v%d, v%d\n", MNEMONICS[random_below(&seed, COUNT_OF(MNEMONICS))],
                    i % REGISTERS, source, (i + REGISTERS / 2) % REGISTERS);
    }
    if (fclose(file) != 0)
        bench_fail("cannot write block.s");
}

static void check_cycles(void) {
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

/* In nanoseconds for each instruction that is run. */
static double each(const struct contest *contest, struct timing timing) {
    return timing.seconds * 1e9 / (contest->instructions * strtod(contest->iterations, NULL));
}

static double time_of(const struct contest *contest, const char *output, const char *const *words) {
    return each(contest, bench_run(RUNS, output, words));
}

static void measure(const struct contest *contest) {
    const char *iterations = contest->iterations;
    write_block(contest);
    double peer = time_of(contest, "peer.json", WORDS(LLVM_MCA(iterations)));
    double bare = time_of(contest, "bare.json",
                          WORDS(LLVM_MCA(iterations), "--all-views=false", "--summary-view"));
    struct timing recorded =
        bench_run(RUNS, NULL,
                  WORDS((QTRACE), "record", "block.s", "--machine", "gfx1010", "--iterations",
                        iterations, contest->no_skip ? "--no-skip" : NULL));
    double recording = each(contest, recorded);
    double report = time_of(contest, "ours.json", WORDS((QPROF), "pipeline", "run.qtr", "--json"));
    double summary =
        time_of(contest, "summary.json", WORDS((QPROF), "summarize", "run.qtr", "--json"));
    check_cycles();
    bench_title("%s, beside llvm-mca 14: %d instructions × %s", contest->title,
                contest->instructions, iterations);
    bench_compare("record and pipeline, beside its report", "ns", recording + report, peer,
                  contest->target);
    bench_compare("record and summarize, beside its summary", "ns", recording + summary, bare, 0);
    bench_compare("record alone, beside its report", "ns", recording, peer, 0);
    bench_limit("  peak memory", "MB", recorded.peak_bytes / 1e6, 64);
    bench_limit("qprof hotspots", "ns", time_of(contest, NULL, WORDS(QPROF, "hotspots", "run.qtr")),
                0);
}

int main(void) {
    /* Each in a process of its own: a command's peak memory starts at its parent's, and reading
     * the peer's report takes hundreds of megabytes. */
    for (size_t i = 0; i < COUNT_OF(CONTESTS); i++) {
        int status = 0;
        pid_t child = fork();
        if (child == 0) {
            measure(&CONTESTS[i]);
            return 0;
        }
        if (child < 0 || waitpid(child, &status, 0) != child || status != 0)
            return 1;
    }
    return 0;
}

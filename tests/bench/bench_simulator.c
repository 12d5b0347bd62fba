/* The simulator on Qwen3-8B and on a loop with no steady state, with the trace written. */
#include <stdio.h>

#include "tests/bench/harness.h"

enum { RUNS = 5 };

static const char CONFIG[] = SOURCE_DIR "/samples/qwen3_8b.json";
#define QWEN3 QTRACE, "record", CONFIG, "--tokens", "1024"

static void measure(const char *what, double most_seconds, double most_memory, double most_trace,
                    const char *const *words) {
    struct timing timing = bench_run(RUNS, NULL, words);
    bench_limit(what, "s", timing.seconds, most_seconds);
    bench_limit("  peak memory", "MB", timing.peak_bytes / 1e6, most_memory);
    bench_limit("  trace", "MB", bench_file_bytes("run.qtr") / 1e6, most_trace);
}

static void measure_long_prefill(void) {
    struct timing record =
        bench_run(RUNS, NULL, WORDS(QTRACE, "record", CONFIG, "--tokens", "131072"));
    struct timing export =
        bench_run(RUNS, NULL, WORDS(QPROF, "export", "run.qtr", "-o", "run.json"));
    bench_limit("131,072 tokens: record and export", "s", record.seconds + export.seconds, 4);
    bench_limit("  record alone", "s", record.seconds, 0);
    bench_limit("  peak memory", "MB", MAX(record.peak_bytes, export.peak_bytes) / 1e6, 64);
    bench_limit("  trace", "MB", bench_file_bytes("run.qtr") / 1e6, 0);
}

/* The flows fall ever further behind, so no pass can be skipped. */
static void measure_unsteady_loop(void) {
    FILE *file = fopen("unsteady.qasm", "w");
    if (!file ||
        fputs("loop 2000000\nflow.load 4kB\ncp r1, [p0]\nadd p0, p0, 4\nmul r2, r1, r1\n"
              "mac r0, r1, r2, steps=4\nend\n",
              file) < 0 ||
        fclose(file) != 0)
        bench_fail("cannot write unsteady.qasm");
    measure("48M instructions that never repeat", 0, 64, 0,
            WORDS(QTRACE, "record", "unsteady.qasm"));
}

int main(void) {
    bench_title("Simulating Qwen3-8B on qc-p, 1,024 tokens");
    measure("36 layers and the head", 0.1, 64, 1, WORDS(QWEN3));
    bench_limit("  summarize", "s",
                bench_run(RUNS, NULL, WORDS(QPROF, "summarize", "run.qtr")).seconds, 0.05);
    measure("One layer with --no-skip", 2, 64, 0, WORDS(QWEN3, "--layers", "1", "--no-skip"));
    measure("One layer on 1,024 cores", 0, 64, 0,
            WORDS(QWEN3, "--layers", "1", "--set", "cores=1024", "--set",
                  "kernels.replicate_embedding=false"));
    measure("Decoding one token", 0, 64, 0, WORDS(QWEN3, "--decode"));
    measure_long_prefill();
    measure_unsteady_loop();
    return 0;
}

/* The simulator on Qwen3-8B, with the trace written. */
#include "tests/bench/harness.h"

static const char CONFIG[] = SOURCE_DIR "/samples/qwen3_8b.json";
#define QWEN3 QTRACE, "record", CONFIG, "--tokens", "1024"

static void measure(const char *what, unsigned runs, double most_seconds,
                    const char *const *words) {
    struct timing timing = bench_run(runs, NULL, words);
    bench_limit(what, "s", timing.seconds, most_seconds);
    bench_limit("  peak memory", "MB", timing.peak_bytes / 1e6, 64);
    bench_limit("  trace", "MB", bench_file_bytes("run.qtr") / 1e6, 0);
}

int main(void) {
    bench_title("Simulating Qwen3-8B on qc-p, 1,024 tokens");
    measure("One layer", 3, 2, WORDS(QWEN3, "--layers", "1"));
    measure("One layer on one thread", 3, 0, WORDS(QWEN3, "--layers", "1", "--threads", "1"));
    measure("One layer on 1,024 cores", 1, 0,
            WORDS(QWEN3, "--layers", "1", "--set", "cores=1024", "--set",
                  "kernels.replicate_embedding=false"));
    measure("36 layers and the head", 1, 60, WORDS(QWEN3));
    measure("Decoding one token", 3, 0, WORDS(QWEN3, "--decode"));
    return 0;
}

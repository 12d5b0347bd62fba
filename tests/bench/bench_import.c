/* Summarizes large vendor files beside the scripts that people write for them. */
#include <jansson.h>
#include <string.h>
#include <unistd.h>

#include "tests/bench/harness.h"
#include "tests/bench/vendor_files.h"

enum { RUNS = 3, TARGET = 3 };
#define INPUT "input.txt"
#define PEER(name) (SOURCE_DIR "/tests/bench/peers/" name)

static const struct contest {
    const char *title;
    void (*write)(FILE *file, long bytes);
    long bytes;
    const char *const *peer;
    const char *group, *key; /* of the figure, in our whole run, that the peer prints */
} CONTESTS[] = {
    {"Ascend CSV, beside Python's csv", vendor_write_ascend, 200000000,
     WORDS("python3", PEER("ascend.py"), INPUT), "busy", "mte2"},
    {"gem5 stats.txt, beside mawk", vendor_write_gem5, 500000000,
     WORDS("mawk", "-f", PEER("gem5.awk"), INPUT), "counters", "totalCycles"},
    {"Chimera log, beside mawk", vendor_write_chimera, 500000000,
     WORDS("mawk", "-f", PEER("chimera.awk"), INPUT), "stall", "REASON_0"},
};

static void check_results(const struct contest *contest) {
    /* One region keeps the JSON small; the whole run's row is not affected. */
    bench_run(1, "ours.json",
              WORDS((QPROF), "summarize", INPUT, "--json", "--region", "*[_ ]1", "--region",
                    "region: 1 /*"));
    json_t *ours = json_load_file("ours.json", 0, NULL);
    json_t *peer = json_load_file("peer.json", JSON_DECODE_ANY, NULL);
    json_t *group = json_object_get(json_object_get(ours, "total"), contest->group);
    double figure = json_number_value(json_object_get(group, contest->key));
    /* Python's sum of products is rounded at each step. */
    double gap = figure - json_number_value(peer);
    if (figure <= 0 || gap > 1 || gap < -1)
        bench_fail("%s: ours is %.0f, and the peer's %.0f", contest->key, figure, figure - gap);
    json_decref(ours);
    json_decref(peer);
}

static void run(const struct contest *contest) {
    FILE *file = fopen(INPUT, "w");
    if (!file)
        bench_fail("cannot create " INPUT);
    contest->write(file, contest->bytes);
    if (fflush(file) != 0 || fsync(fileno(file)) != 0 || fclose(file) != 0)
        bench_fail("cannot write " INPUT);
    bench_title("%s, %.0f MB", contest->title, bench_file_bytes(INPUT) / 1e6);
    struct timing ours = bench_run(RUNS, NULL, WORDS(QPROF, "summarize", INPUT));
    struct timing peer = bench_run(RUNS, "peer.json", contest->peer);
    check_results(contest);
    bench_compare("summarize", "s", ours.seconds, peer.seconds, TARGET);
    bench_compare("peak memory", "MB", ours.peak_bytes / 1e6, peer.peak_bytes / 1e6, 0);
    unlink(INPUT);
}

/* A word of a title, such as "gem5", runs that one alone. */
int main(int count, char **words) {
    for (size_t i = 0; i < COUNT_OF(CONTESTS); i++)
        if (count < 2 || strstr(CONTESTS[i].title, words[1]))
            run(&CONTESTS[i]);
    return 0;
}

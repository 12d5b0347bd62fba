/* Capture beside LTTng-UST, and reading beside Babeltrace 2. Both get the benefit of the doubt: the
 * capture is timed without its final flush, and the reader only counts events. */
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "tests/bench/streams.h"

#ifndef HAVE_LTTNG
int main(void) {
    puts("\nBeside LTTng: skipped; it needs liblttng-ust-dev, lttng-tools and babeltrace2");
    return 0;
}
#else
#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "tests/bench/lttng_events.h"

enum { RUNS = 5 }; /* for us and for the peers, in turn */
enum { BEGIN = 64, END = 128 };

static void begin(void *count, unsigned core, unsigned region, uint64_t cycle) {
    lttng_ust_tracepoint(npu, event, core, BEGIN + region, cycle, 0, 0);
    ++*(size_t *)count;
}

static void end(void *count, unsigned core, unsigned region, uint64_t cycle) {
    lttng_ust_tracepoint(npu, event, core, END + region, cycle, 0, 0);
    ++*(size_t *)count;
}

static void slice(void *count, unsigned core, unsigned category, uint64_t start, uint64_t cycles) {
    lttng_ust_tracepoint(npu, event, core, category, start, cycles,
                         category >= STREAM_FIRST_WITH_BYTES ? cycles * STREAM_BYTES_PER_CYCLE : 0);
    ++*(size_t *)count;
}

/* A traced program meets the session when it starts, so this runs as a process of its own. */
static int record_lttng(void) {
    struct stream_slices slices = stream_make(STREAM_RANDOM, STREAM_SLICES);
    size_t count = 0;
    double start = bench_now();
    stream_play(&slices, slices.count, (struct stream_recorder){begin, end, slice}, &count);
    printf("%f %zu\n", bench_now() - start, count);
    stream_release(&slices);
    return 0;
}

/* The `place`th number in a file that starts with numbers. */
static double number_in(const char *path, int place) {
    char text[200] = "", *at = text;
    FILE *file = fopen(path, "r");
    if (!file || fread(text, 1, sizeof text - 1, file) == 0 || fclose(file) != 0)
        bench_fail("cannot read %s", path);
    double number = strtod(at, &at);
    while (place-- > 0)
        number = strtod(at, &at);
    return number;
}

static void stop_daemon(void) {
    kill((pid_t)number_in("daemon.pid", 0), SIGTERM);
}

static void run_peer(const char *self, double *capture, double *reading) {
    bench_run(1, NULL, WORDS("rm", "-rf", "ctf"));
    bench_run(1, NULL, WORDS("lttng", "create", "qtrace-bench", "--output=ctf"));
    bench_run(1, NULL,
              WORDS("lttng", "enable-channel", "-u", "--blocking-timeout=inf", "--subbuf-size=4M",
                    "--num-subbuf=8", "events"));
    bench_run(1, NULL, WORDS("lttng", "enable-event", "-u", "-c", "events", "npu:*"));
    bench_run(1, NULL, WORDS("lttng", "start"));
    bench_run(1, "recorded.txt", WORDS(self, "record"));
    bench_run(1, NULL, WORDS("lttng", "destroy"));
    struct timing timing = bench_run(
        1, "counted.txt", WORDS("babeltrace2", "ctf", "-c", "sink.utils.counter", "-p", "step=+0"));
    if (number_in("counted.txt", 0) != number_in("recorded.txt", 1))
        bench_fail("LTTng lost events");
    *capture = fmin(*capture, number_in("recorded.txt", 0));
    *reading = fmin(*reading, timing.seconds);
}

int main(int count, char **words) {
    if (count > 1)
        return record_lttng();
    char here[4096];
    setenv("LTTNG_HOME", getcwd(here, sizeof here) ? here : ".", true);
    setenv("LTTNG_UST_ALLOW_BLOCKING", "1", true);
    bench_run(1, NULL,
              WORDS("lttng-sessiond", "--background", "--no-kernel", "--pidfile=daemon.pid"));
    atexit(stop_daemon);
    double peer_capture = INFINITY, peer_reading = INFINITY, capture = INFINITY, reading = INFINITY;
    struct stream_slices slices = stream_make(STREAM_RANDOM, STREAM_SLICES);
    struct stream_sums sums = stream_sum(&slices);
    for (int run = 0; run < RUNS; run++) {
        run_peer(words[0], &peer_capture, &peer_reading);
        capture = fmin(capture, stream_record("run.qtr", &slices, slices.count));
        reading = fmin(reading, stream_summarize("run.qtr", 1, &sums));
    }
    stream_release(&slices);
    bench_title("Beside LTTng-UST and Babeltrace 2: %d slices, random stream", STREAM_SLICES);
    stream_compare("capture", capture, peer_capture, 15);
    stream_compare("qprof summarize, one thread", reading, peer_reading, 50);
    return 0;
}
#endif

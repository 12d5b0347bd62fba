/* Every command, with each of its allocations and writes failing in turn. */
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/buffer.h"
#include "tests/cli/sketch.h"
#include "tests/support/faults.h"
#include "tests/support/in_process.h"
#include "tests/support/run.h"

static const char OLD[] = "what was there before";

static int redirect(int descriptor, const char *path) {
    unlink(path);
    int saved = dup(descriptor), file = open(path, O_WRONLY | O_CREAT, 0600);
    require(saved >= 0 && file >= 0 && dup2(file, descriptor) == descriptor && close(file) == 0);
    return saved;
}

static void restore(int descriptor, int saved) {
    require(dup2(saved, descriptor) == descriptor && close(saved) == 0);
}

/* Returns whether the fault happened. `output` is the file that the command writes, or NULL. */
static bool run_faulty(enum fault fault, size_t nth, const char *const *words, const char *output,
                       struct result *result) {
    if (output)
        write_text(output, OLD);
    fflush(stdout);
    int out = redirect(STDOUT_FILENO, "out.txt"), err = redirect(STDERR_FILENO, "err.txt");
    faults_arm(fault, nth);
    result->status = run_in_process(words);
    bool happened = faults_disarm();
    fflush(stdout);
    restore(STDOUT_FILENO, out);
    restore(STDERR_FILENO, err);
    result->out = read_file(output ? output : "out.txt", &result->out_size);
    result->err = read_file("err.txt", NULL);
    return happened;
}

/* A command either gives its usual result, or exits 2 with the cause and keeps the old file.
 * Returns the number of the first call that it did not make. */
static size_t fail_each(enum fault fault, const char *output, const char *const *words) {
    bool records = strcmp(words[0], "qtrace") == 0 && output;
    struct result usual, result;
    run_faulty(fault, 0, words, output, &usual);
    expect_status(0, usual);
    size_t nth = 1;
    for (; run_faulty(fault, nth, words, output, &result); nth++) {
        bool same = result.status == 0 && result.out_size == usual.out_size &&
                    memcmp(result.out, usual.out, usual.out_size) == 0;
        bool named = strstr(result.err, fault == FAULT_WRITE ? "No space left" : "memory") ||
                     strstr(result.err, "cannot start a thread");
        bool kept = !output || strcmp(result.out, OLD) == 0 ||
                    (records && strcmp(read_file("made.qtr.old", NULL), OLD) == 0);
        if (!same && !(result.status == 2 && named && kept))
            stop_test(__FILE__, __LINE__, "%s %s %s: call %zu gave status %d: %s", words[0],
                      words[1], words[2], nth, result.status, result.err);
    }
    assert_true(nth > 1);
    glob_t left = {0};
    assert_int_equal(glob(".qtrace-*", 0, NULL, &left), GLOB_NOMATCH);
    return nth;
}

static void fail_both(const char *output, const char *const *words) {
    fail_each(FAULT_ALLOCATION, output, words);
    fail_each(FAULT_WRITE, output, words);
}

static void sweeping_survives(void **state) {
    (void)state;
    write_text("net.csv", "Layer,M,N,K\na,8,8,8\n");
    fail_both(NULL, WORDS("qtrace", "sweep", "net.csv", "-j1", "--vary", "cores=1", "--vary",
                          "dtype=int8"));
}

static void recording_survives(void **state) {
    (void)state;
    const char *const workloads[] = {
        write_text("net.csv", "Layer,M,N,K\na,8,8,8\n"),
        write_text("net.json",
                   "{\"operators\": [{\"op\": \"softmax\", \"rows\": 4, \"columns\": 8}]}"),
        write_text("k.qasm", "region a\nloop 2\nadd r1, r1, r2\nend\nend\n")};
    for (size_t i = 0; i < COUNT_OF(workloads); i++)
        fail_both("made.qtr", WORDS("qtrace", "record", workloads[i], "-j1", "--set", "cores=1",
                                    "-o", "made.qtr"));
    fail_both("made.qtr", WORDS("qtrace", "record", write_text("k.s", "v_log_f32 v0, v0\n"), "-m",
                                "gfx1010", "-o", "made.qtr"));
    fail_both("made.qtr",
              WORDS("qtrace", "pack", source_path("samples/events.csv"), "-o", "made.qtr"));
}

static void every_view_of_a_trace_survives(void **state) {
    (void)state;
    const char *trace = source_path("tests/format/golden/v1.qtr");
    static const char *const COMMANDS[][2] = {{"summarize", "--per-core"},
                                              {"summarize", "--json"},
                                              {"summarize", "--csv"},
                                              {"roofline", "--"},
                                              {"hotspots", "--"},
                                              {"pipeline", "--"},
                                              {"dump", "--"},
                                              {"check", "--"}};
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++)
        fail_both(NULL, WORDS("qprof", COMMANDS[i][0], trace, "-j1", COMMANDS[i][1]));
    fail_both(NULL, WORDS("qprof", "diff", trace, sample_path("chimera_profile.json"), "-j1"));
    fail_both("made.json", WORDS("qprof", "export", trace, "-j1", "-o", "made.json"));
    fail_both("made.json",
              WORDS("qprof", "export", trace, "-j1", "-o", "made.json", "--max-events", "50"));
    fail_both("made.gp", WORDS("qprof", "plot", "timeline", trace, "-j1", "-o", "made.gp"));
    fail_both("made.gp", WORDS("qprof", "plot", "roofline", trace, "-j1", "-o", "made.gp"));
}

static void every_importer_survives(void **state) {
    (void)state;
    static const char *const FILES[] = {"chimera_console.log", "ascend_op_summary.csv",
                                        "gem5_stats.txt"};
    for (size_t i = 0; i < COUNT_OF(FILES); i++)
        fail_each(FAULT_ALLOCATION, NULL,
                  WORDS("qprof", "summarize", sample_path(FILES[i]), "-j1"));
}

#define DRAW(output, ...)                                                                          \
    assert_true(fail_each(FAULT_ALLOCATION, output,                                                \
                          WORDS("qprof", __VA_ARGS__, "-j1", "-o", output)) > 20)

static int sketch_runs(void **state) {
    (void)state;
    struct buffer words = {0};
    for (int i = 0; i < 20; i++)
        buffer_append_text(&words, "[a @DMA_IN=9 +ext_load_bytes=9 ~LOAD=3 [b MAC=4 +macs=64 ] ] ");
    sketch("run.qtr", buffer_text(&words), "");
    sketch("new.qtr", "[a ~LOAD=1 +macs=1 ]", "pe_rows=1 pe_columns=1 macs_per_pe=1");
    sketch_numbered("profile.json", (const unsigned[][2]){{10, 5}, {20, 5}}, 2);
    buffer_release(&words);
    return 0;
}

static void every_kind_of_export_survives(void **state) {
    (void)state;
    DRAW("trace.json", "export", "run.qtr", "--region", "a");
    DRAW("trace.json", "export", "run.qtr", "--max-events", "50");
    DRAW("trace.json", "export", "profile.json");
}

/* A report draws every chart's script, even with no gnuplot to run. */
static void the_charts_and_the_report_survive(void **state) {
    (void)state;
    require(setenv("PATH", "nowhere", 1) == 0);
    DRAW("chart.gp", "plot", "diff", "run.qtr", "new.qtr");
    DRAW("report.html", "report", "new.qtr");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(recording_survives),
        cmocka_unit_test(sweeping_survives),
        cmocka_unit_test(every_view_of_a_trace_survives),
        cmocka_unit_test(every_importer_survives),
        cmocka_unit_test(every_kind_of_export_survives),
        cmocka_unit_test(the_charts_and_the_report_survive),
    };
    return cmocka_run_group_tests(tests, sketch_runs, NULL);
}

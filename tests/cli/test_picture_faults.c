/* Each allocation of an export, a chart and a report fails in turn. The command must then fail and
 * keep the old file, or else write the very same file as without the fault. */
#include <fcntl.h>
#include <unistd.h>

#include "format/buffer.h"
#include "tests/cli/sketch.h"
#include "tests/support/faults.h"
#include "tests/support/in_process.h"

static void fail_each_allocation(const char *output, const char *const *words) {
    assert_int_equal(run_in_process(words), 0);
    const char *expected = read_file(output, NULL);
    int messages = dup(STDERR_FILENO), nowhere = open("/dev/null", O_WRONLY);
    require(messages >= 0 && nowhere >= 0);
    size_t nth = 0;
    for (bool failed = true; failed;) {
        write_text(output, "old");
        dup2(nowhere, STDERR_FILENO);
        faults_arm(FAULT_ALLOCATION, ++nth);
        int status = run_in_process(words);
        failed = faults_disarm();
        dup2(messages, STDERR_FILENO);
        assert_true(status == 0 || (status == 2 && failed));
        assert_string_equal(read_file(output, NULL), status == 0 ? expected : "old");
    }
    assert_true(nth > 20);
    close(messages);
    close(nowhere);
}

#define FAIL_EACH(output, ...)                                                                     \
    fail_each_allocation(output, WORDS("qprof", __VA_ARGS__, "--threads", "1", "-o", output))

static int record(void **state) {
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

static void of_an_export(void **state) {
    (void)state;
    FAIL_EACH("trace.json", "export", "run.qtr", "--region", "a");
    FAIL_EACH("trace.json", "export", "run.qtr", "--max-events", "50");
    FAIL_EACH("trace.json", "export", "profile.json");
}

/* A report draws every chart's script, even with no gnuplot to run. */
static void of_the_charts_and_the_report(void **state) {
    (void)state;
    require(setenv("PATH", "nowhere", 1) == 0);
    FAIL_EACH("chart.gp", "plot", "diff", "run.qtr", "new.qtr");
    FAIL_EACH("report.html", "report", "new.qtr");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(of_an_export),
                                       cmocka_unit_test(of_the_charts_and_the_report)};
    return cmocka_run_group_tests(tests, record, NULL);
}

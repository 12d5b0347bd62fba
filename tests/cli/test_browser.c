/* Writes reports, and has headless Chromium run browser/checks.js on them. */
#include <qtrace.h>
#include <unistd.h>

#include "tests/support/run.h"

struct recording {
    qtrace_writer *writer;
    qtrace_core *core;
    uint64_t now;
};

static struct recording start(const char *path) {
    qtrace_error error;
    qtrace_writer *writer = qtrace_open(path, &(qtrace_options){.workload = "test"}, &error);
    assert_non_null(writer);
    return (struct recording){writer, qtrace_get_core(writer, 0), 0};
}

static void begin(struct recording *to, const char *name) {
    qtrace_begin(to->core, qtrace_define(to->writer, QTRACE_REGION, name), to->now);
}

static void add_slice(struct recording *to, qtrace_id category, uint64_t cycles) {
    qtrace_slice(to->core, category, to->now, cycles);
    to->now += cycles;
}

/* Half of it waits on external loads, a fifth on OCM, and the rest does 1,000 MACs. */
static void add_region(struct recording *to, const char *name, uint64_t cycles) {
    begin(to, name);
    qtrace_amount(to->core, qtrace_define(to->writer, QTRACE_AMOUNT, "macs"), to->now, 1000);
    qtrace_amount(to->core, qtrace_define(to->writer, QTRACE_AMOUNT, "ext_load_bytes"), to->now,
                  cycles);
    add_slice(to, qtrace_define(to->writer, QTRACE_STALL, "EXT_LOAD"), cycles / 2);
    add_slice(to, qtrace_define(to->writer, QTRACE_STALL, "LOAD"), cycles / 5);
    add_slice(to, qtrace_define(to->writer, QTRACE_EXEC, "MAC"), cycles * 3 / 10);
    qtrace_end(to->core, to->now);
}

static void record_tree(const char *path, uint64_t first_cycles) {
    qtrace_error error;
    struct recording to = start(path);
    begin(&to, "a");
    add_region(&to, "a1", first_cycles);
    add_region(&to, "a2", 300);
    qtrace_end(to.core, to.now);
    begin(&to, "b");
    add_region(&to, "b1", 400);
    add_region(&to, "b2", 200);
    qtrace_end(to.core, to.now);
    assert_ok(qtrace_close(to.writer, &error));
}

static void record_many(const char *path) {
    qtrace_error error;
    struct recording to = start(path);
    for (unsigned i = 0; i < 10000; i++)
        add_region(&to, text_printf("r%u", i), 10 * (i + 1ULL));
    add_region(&to, "</script><img src=x><!--<script>", 10);
    assert_ok(qtrace_close(to.writer, &error));
}

static void write_reports(void) {
    record_tree("tree.qtr", 100);
    record_tree("slower.qtr", 200);
    record_many("many.qtr");
    RUN_OK("qtrace", "record", source_path("samples/small_cnn.csv"), "-o", "model.qtr");
    RUN_OK("qprof", "report", "tree.qtr", "--machine", "qc-n", "-o", "tree.html");
    RUN_OK("qprof", "report", "tree.qtr", "slower.qtr", "--machine", "qc-n", "-o", "change.html");
    RUN_OK("qprof", "report", "many.qtr", "--machine", "qc-n", "-o", "many.html");
    RUN_OK("qprof", "report", "model.qtr", "-o", "model.html");
    RUN_OK("qprof", "report", sample_path("pytorch_trace.json"), "-o", "tasks.html");
}

static void reports_work_in_a_browser(void **state) {
    (void)state;
    need_program("gnuplot");
    need_program("chromium");
    write_reports();
    write_text("checks.js", read_file(source_path("tests/cli/browser/checks.js"), NULL));
    write_text("checks.html", "<!DOCTYPE html><meta charset=utf-8><script src=checks.js></script>");
    /* Chromium's sandbox does not start as root. */
    struct result result =
        RUN_OK("chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
               "--disable-background-networking", "--disable-component-update", "--disable-sync",
               "--disable-dev-shm-usage", "--user-data-dir=browser",
               "--allow-file-access-from-files", "--virtual-time-budget=60000", "--dump-dom",
               "checks.html", geteuid() == 0 ? "--no-sandbox" : NULL);
    assert_contains(result.out, "all checks ran");
    assert_lacks(result.out, "FAILED");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(reports_work_in_a_browser)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

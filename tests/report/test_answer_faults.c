/* Each allocation of a diff, a roofline and the findings fails in turn. */
#include "analyze/diff/compare.h"
#include "report/diff/diff.h"
#include "report/roofline/roofline.h"
#include "report/summarize/findings.h"
#include "tests/support/faults.h"
#include "tests/support/script.h"

static bool print_diff(struct page *page, const struct run *runs, enum diff_match match,
                       struct error *error) {
    const char *glob = "*";
    const struct globs globs = {&glob, 1, 1};
    struct diff diff;
    struct gate gate = {0};
    bool ok = diff_init(&diff, &runs[0].profile, &runs[1].profile, match, &globs, error) &&
              gate_check(&gate, &diff, &globs, 0, error);
    if (ok) {
        diff_print(page, &diff, &gate, 2);
        diff_json(page->stream, &diff, &gate);
        diff_csv(page->stream, &diff);
    }
    free(gate.failures.items);
    diff_release(&diff);
    return ok;
}

static bool print_all(void *context, struct error *error) {
    const struct run *runs = context;
    FILE *file = fopen("out.txt", "w");
    require(file);
    struct stream stream = {.file = file};
    struct page page = {.stream = &stream, .width = PAGE_WIDTH};
    roofline_csv(&stream, runs);
    findings_json(&(struct json_writer){.stream = &stream}, runs, &(struct straggler){0});
    bool ok = findings_print(&page, runs, 1, error) && roofline_print(&page, runs, 2, error) &&
              roofline_json(&stream, runs, error) && print_diff(&page, runs, MATCH_NAME, error) &&
              print_diff(&page, runs, MATCH_ORDER, error);
    ok = stream_close(&stream, ok, error);
    fclose(file);
    return ok;
}

static void no_failed_allocation_goes_unreported(void **state) {
    (void)state;
    static const char *const FILES[] = {"samples/profiles/chimera_profile.json",
                                        "samples/profiles/chimera_console.log"};
    struct error error;
    struct machine machine;
    machine_init(&machine);
    assert_ok(machine_set(&machine, "clock_ghz=1", &error));
    struct run runs[SIDES] = {0};
    for (size_t i = 0; i < SIDES; i++) {
        struct load_options options = {.machine = &machine, .threads = 1};
        assert_ok(load_file(&runs[i].profile, source_path(FILES[i]), options, &error));
        assert_ok(selection_init(&runs[i].selection, &runs[i].profile, &(struct globs){0}, &error));
    }
    faults_check_each_allocation(print_all, runs);
    for (size_t i = 0; i < SIDES; i++) {
        selection_release(&runs[i].selection);
        profile_release(&runs[i].profile);
    }
    machine_release(&machine);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(no_failed_allocation_goes_unreported)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

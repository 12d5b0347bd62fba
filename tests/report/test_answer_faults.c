/* Each allocation of a diff, a roofline and the findings fails in turn, and is never passed over.
 */
#include "report/diff.h"
#include "report/findings.h"
#include "report/roofline.h"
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

static bool print_all(FILE *file, const struct run *runs, struct error *error) {
    struct stream stream = {.file = file};
    struct page page = {.stream = &stream, .width = PAGE_WIDTH};
    roofline_csv(&stream, runs);
    findings_json(&(struct json_writer){.stream = &stream}, runs);
    bool ok = findings_print(&page, runs, error) && roofline_print(&page, runs, 2, error) &&
              roofline_json(&stream, runs, error) && print_diff(&page, runs, MATCH_NAME, error) &&
              print_diff(&page, runs, MATCH_ORDER, error);
    return stream_close(&stream, ok, error);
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
    FILE *file = fopen("out.txt", "w");
    require(file);
    size_t nth = 0;
    for (bool failed = true; failed; rewind(file)) {
        faults_arm(FAULT_ALLOCATION, ++nth);
        bool ok = print_all(file, runs, &error);
        failed = faults_disarm();
        assert_int_equal(ok, !failed);
        if (failed)
            assert_contains(error.message, "memory");
    }
    assert_true(nth > 100);
    fclose(file);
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

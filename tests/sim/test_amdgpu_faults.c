/* Each allocation of reading AMDGPU assembly, and of the views by site, fails in turn. */
#include "analyze/trace_profile.h"
#include "report/sites/hotspots.h"
#include "report/sites/pipeline.h"
#include "sim/amdgpu/amdgpu.h"
#include "sim/machines.h"
#include "tests/support/faults.h"
#include "tests/support/run.h"

static void fail_each_allocation(bool (*work)(const struct source *, void *, struct error *),
                                 const char *path, void *context) {
    struct error error;
    struct source source;
    assert_ok(source_open(&source, path, &error));
    size_t nth = 0;
    for (bool failed = true; failed;) {
        faults_arm(FAULT_ALLOCATION, ++nth);
        bool ok = work(&source, context, &error);
        failed = faults_disarm();
        assert_int_equal(ok, !failed);
        if (failed)
            assert_contains(error.message, "memory");
    }
    assert_true(nth > 100);
    source_close(&source);
}

static bool read_assembly(const struct source *source, void *machine, struct error *error) {
    struct model model;
    struct program program;
    struct notes notes = {0};
    bool ok = model_init(&model, machine, error);
    program_init(&program, &model);
    ok = ok && amdgpu_read(&model, &program, source, 2, &notes, error) &&
         program_finish(&program, error);
    notes_release(&notes);
    program_release(&program);
    model_release(&model);
    return ok;
}

static void reading_assembly_reports_each_failure(void **state) {
    (void)state;
    struct error error;
    struct machine machine;
    machine_init(&machine);
    assert_ok(machines_load(&machine, "gfx1010", &error) &&
              machine_set(&machine, "llvm_mca_14_reads=true", &error));
    write_text("k.s", ".type f,@function\n# LLVM-MCA-BEGIN\nds_read_b32 v0, v1\ns_waitcnt 0\n"
                      "s_call_b64 s[0:1], 0\n");
    fail_each_allocation(read_assembly, "k.s", &machine);
    machine_release(&machine);
}

static bool print_views(const struct source *source, void *file, struct error *error) {
    const char *glob = "serial";
    struct scope scope = WHOLE_SCOPE;
    scope.regions = (struct globs){&glob, 1, 1};
    struct load_options options = {.threads = 1};
    struct trace trace;
    struct profile profile;
    struct site_profile sites = {0};
    struct issue_log log = {0};
    struct stream stream = {.file = file};
    struct page page = {.stream = &stream, .width = PAGE_WIDTH};
    profile_init(&profile);
    rewind(file);
    bool ok = trace_open(&trace, source, error) &&
              trace_profile_describe(&profile, &trace, &options, error) &&
              site_profile_read(&sites, &trace, &profile, &scope, &options, error) &&
              issue_log_read(&log, &trace, &scope, 0, 3, error) &&
              hotspots_print(&page, &sites, 3, error) && hotspots_json(&stream, &sites, error) &&
              hotspots_csv(&stream, &sites, error) && pipeline_print(&page, &sites, &log, 3, error);
    issue_log_release(&log);
    site_profile_release(&sites);
    profile_release(&profile);
    trace_close(&trace);
    return stream_close(&stream, ok, error);
}

static void the_views_report_each_failure(void **state) {
    (void)state;
    RUN_OK("qtrace", "record", source_path("samples/softmax_row.s"), "--machine", "gfx1010");
    FILE *file = fopen("out.txt", "w");
    require(file);
    fail_each_allocation(print_views, "run.qtr", file);
    fclose(file);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reading_assembly_reports_each_failure),
        cmocka_unit_test(the_views_report_each_failure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

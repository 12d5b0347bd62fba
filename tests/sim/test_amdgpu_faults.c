/* Each allocation of reading AMDGPU assembly, and of the views by site, fails in turn. */
#include "analyze/import/trace/trace_profile.h"
#include "report/hotspots/hotspots.h"
#include "report/pipeline/pipeline.h"
#include "sim/machines.h"
#include "sim/targets/target.h"
#include "tests/support/faults.h"
#include "tests/support/run.h"

#include "analyze/sites/site_scan.h"

struct job {
    struct source source;
    struct machine machine;
    FILE *file;
};

static bool read_assembly(void *context, struct error *error) {
    const struct job *job = context;
    struct model model;
    struct program program;
    struct notes notes = {0};
    bool ok = model_init(&model, &job->machine, error);
    program_init(&program, &model);
    ok = ok && AMDGPU_TARGET.read(&program, &job->source, 2, &notes, error) &&
         program_finish(&program, error);
    notes_release(&notes);
    program_release(&program);
    model_release(&model);
    return ok;
}

static void reading_assembly_reports_each_failure(void **state) {
    (void)state;
    struct error error;
    struct job job;
    machine_init(&job.machine);
    assert_ok(machines_load(&job.machine, "gfx1010", &error) &&
              machine_set(&job.machine, "llvm_mca_14_reads=true", &error));
    write_text("k.s", ".type f,@function\n# LLVM-MCA-BEGIN\nds_read_b32 v0, v1\ns_waitcnt 0\n"
                      "s_call_b64 s[0:1], 0\n");
    assert_ok(source_open(&job.source, "k.s", &error));
    faults_check_each_allocation(read_assembly, &job);
    source_close(&job.source);
    machine_release(&job.machine);
}

static bool print_views(void *context, struct error *error) {
    const struct job *job = context;
    const char *glob = "serial";
    struct scope scope = WHOLE_SCOPE;
    scope.regions = (struct globs){&glob, 1, 1};
    struct load_options options = {.threads = 1};
    struct trace trace;
    struct profile profile;
    struct site_profile sites = {0};
    struct issue_log log = {0};
    struct stream stream = {.file = job->file};
    struct page page = {.stream = &stream, .width = PAGE_WIDTH};
    profile_init(&profile);
    rewind(job->file);
    bool ok = trace_open(&trace, &job->source, error) &&
              trace_profile_describe(&profile, &trace, &options, error) &&
              site_scan(&sites, &trace, &profile, &scope, &options, error) &&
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
    struct error error;
    struct job job = {.file = fopen("out.txt", "w")};
    require(job.file);
    assert_ok(source_open(&job.source, "run.qtr", &error));
    faults_check_each_allocation(print_views, &job);
    source_close(&job.source);
    fclose(job.file);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reading_assembly_reports_each_failure),
        cmocka_unit_test(the_views_report_each_failure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "tests/support/faults.h"
#include "tests/support/script.h"

static const char *const SAMPLES[] = {"ascend_core_utilization.csv",
                                      "ascend_kernel_details.csv",
                                      "ascend_op_summary.csv",
                                      "ascend_pipe_utilization.csv",
                                      "chimera_console.log",
                                      "chimera_profile.json",
                                      "gem5_stats.txt",
                                      "pytorch_trace.json"};

/* A failure that is passed over, as while the format is sought, must not change the result. */
static void every_failed_allocation_is_reported(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(SAMPLES); i++) {
        struct profile clean, profile;
        struct error error;
        const char *path = sample_path(SAMPLES[i]);
        assert_ok(load_file(&clean, path, (struct load_options){.threads = 1}, &error));
        bool happened = true;
        for (size_t nth = 1; happened; nth++) {
            faults_arm(FAULT_ALLOCATION, nth);
            bool ok = load_file(&profile, path, (struct load_options){.threads = 1}, &error);
            happened = faults_disarm();
            if (ok) {
                assert_int_equal(profile.regions.count, clean.regions.count);
                assert_int_equal(profile.regions.items->row.core_cycles,
                                 clean.regions.items->row.core_cycles);
                assert_true(profile.complete);
            } else {
                assert_contains(error.message, "out of memory");
            }
            profile_release(&profile);
        }
        profile_release(&clean);
    }
}

static void a_log_cut_anywhere_is_never_taken_for_whole(void **state) {
    (void)state;
    size_t size;
    const char *log = read_file(sample_path("chimera_console.log"), &size);
    for (size_t kept = 0; kept < size - strlen("Done\n"); kept++) {
        struct profile profile;
        struct error error;
        if (load_file(&profile, write_bytes("cut", log, kept), (struct load_options){.threads = 1},
                      &error) &&
            profile.complete)
            fail_msg("the first %zu bytes pass for the whole log", kept);
        profile_release(&profile);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_failed_allocation_is_reported),
        cmocka_unit_test(a_log_cut_anywhere_is_never_taken_for_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Runs every seed, and every input with which the fuzzer once found a fault. */
#include "tests/fuzz/targets.h"
#include "tests/support/support.h"

static void each_case_passes_its_target(void **state) {
    (void)state;
    for (const struct fuzz_target *target = FUZZ_TARGETS; target->name; target++)
        assert_true(fuzz_each_case(target, target->run) > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_case_passes_its_target)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

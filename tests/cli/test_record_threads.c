#include <string.h>

#include "tests/support/run.h"

static const char *events(const char *workload, const char *threads) {
    RUN_OK("qtrace", "record", workload, "--set", "cores=5", "--threads", threads);
    return RUN_OK("qprof", "dump", "run.qtr").out;
}

/* Both have enough between their barriers to be given to several threads. */
static void events_do_not_depend_on_the_threads(void **state) {
    (void)state;
    write_text("net.csv", "Layer,M,N,K\na,1500,300,700\nb,3,3000,2000\n");
    write_text("k.qasm", "loop 3\ncores 1-3\nloop 9000\nmul r1, r1, r1\nend\nend\nsync\nend\n");
    for (const char *const *workload = WORDS("net.csv", "k.qasm"); *workload; workload++) {
        const char *alone = events(*workload, "1");
        assert_true(strlen(alone) > 1000000);
        assert_true(strcmp(alone, events(*workload, "2")) == 0);
        assert_true(strcmp(alone, events(*workload, "5")) == 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(events_do_not_depend_on_the_threads)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

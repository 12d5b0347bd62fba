#include <unistd.h>

#include "tests/support/script.h"

static void round_trip(uint64_t seed, size_t events, size_t flush_every) {
    qtrace_error failure;
    struct error error;
    struct script written, read;
    script_make(&written, seed, events);
    qtrace_options options = {.threads = 1 + (unsigned)seed % 3};
    qtrace_writer *writer = qtrace_open("run.qtr", &options, &failure);
    script_play(&written, writer, flush_every, true);
    assert_true(qtrace_close(writer, &failure));
    bool complete;
    assert_ok(script_read(&read, "run.qtr", 1 + (unsigned)seed % 4, &complete, &error));
    assert_true(complete);
    assert_same_events(&read, &written);
    script_release(&written);
    script_release(&read);
}

static void random_events_come_back_the_same(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 40; seed++)
        round_trip(seed, 3000, seed % 3 ? 0 : 1 + 20 * seed);
}

static void so_do_full_blocks_in_reused_memory(void **state) {
    (void)state;
    for (uint64_t seed = 100; seed < 102; seed++)
        round_trip(seed, 250000, 0);
}

/* Long enough for the writer's timer to cut blocks short while they are being recorded. */
static void blocks_handed_over_early_lose_nothing(void **state) {
    (void)state;
    enum { SLICES = 2500 };
    qtrace_writer *writer = qtrace_open("slow.qtr", NULL, NULL);
    qtrace_id id = qtrace_define(writer, QTRACE_EXEC, "s0");
    qtrace_core *core = qtrace_get_core(writer, 0);
    for (uint64_t i = 0; i < SLICES; i++) {
        qtrace_slice(core, id, i, 1);
        usleep(1000);
    }
    assert_true(qtrace_close(writer, NULL));
    struct script read;
    struct error error;
    bool complete;
    assert_ok(script_read(&read, "slow.qtr", 1, &complete, &error));
    assert_true(complete);
    assert_int_equal(read.cores[0].count, SLICES);
    script_release(&read);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_events_come_back_the_same),
        cmocka_unit_test(so_do_full_blocks_in_reused_memory),
        cmocka_unit_test(blocks_handed_over_early_lose_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include "base/file.h"
#include "tests/support/faults.h"
#include "tests/support/script.h"

/* Either the close succeeds and the trace is whole, or it names the cause and the trace says that
 * it is not. */
static void fail_each(enum fault fault, size_t least_calls) {
    struct script written, read;
    script_make(&written, 12, 40);
    for (size_t nth = 1;; nth++) {
        qtrace_error failure;
        unlink("run.qtr");
        faults_arm(fault, nth);
        qtrace_writer *writer = qtrace_open("run.qtr", &(qtrace_options){.threads = 1}, &failure);
        script_play(&written, writer, 12, false);
        bool closed = qtrace_close(writer, &failure), happened = faults_disarm(), complete;
        struct error error;
        bool whole = script_read(&read, "run.qtr", 1, &complete, &error) && complete;
        assert_int_equal(closed, whole);
        assert_int_equal(closed, !happened);
        if (closed)
            assert_same_events(&read, &written);
        else
            assert_true(fault == FAULT_WRITE
                            ? failure.system_error == ENOSPC
                            : failure.system_error == ENOMEM || failure.system_error == EAGAIN);
        script_release(&read);
        if (!happened) {
            assert_true(nth > least_calls);
            break;
        }
    }
    script_release(&written);
}

static void every_failed_allocation_is_reported(void **state) {
    (void)state;
    fail_each(FAULT_ALLOCATION, 50);
}

static void a_failed_allocation_in_a_repeat_is_reported(void **state) {
    (void)state;
    for (size_t nth = 1, happened = true; happened; nth++) {
        faults_arm(FAULT_ALLOCATION, nth);
        qtrace_writer *writer = qtrace_open("run.qtr", &(qtrace_options){.threads = 1}, NULL);
        qtrace_core *core = qtrace_get_core(writer, 0);
        qtrace_repeat(core, 2, 100);
        qtrace_begin(core, qtrace_define(writer, QTRACE_REGION, "r"), 0);
        qtrace_repeat(core, 3, 2);
        qtrace_slice(core, qtrace_define(writer, QTRACE_EXEC, "s"), 0, 1);
        qtrace_repeat_end(core);
        qtrace_end(core, 6);
        qtrace_repeat_end(core);
        bool closed = qtrace_close(writer, NULL);
        happened = faults_disarm();
        assert_int_equal(closed, !happened);
    }
}

static void every_failed_write_is_reported(void **state) {
    (void)state;
    fail_each(FAULT_WRITE, 15);
}

static void a_full_disk_is_reported(void **state) {
    (void)state;
    qtrace_error error;
    assert_null(qtrace_open("/dev/full", NULL, &error));
    assert_string_equal(error.message, "cannot write /dev/full: No space left on device");
}

static void a_closed_pipe_is_an_error_and_no_signal(void **state) {
    (void)state;
    int ends[2];
    qtrace_error error;
    require(pipe(ends) == 0);
    qtrace_writer *writer = qtrace_open(text_printf("/dev/fd/%d", ends[1]), NULL, &error);
    close(ends[0]);
    close(ends[1]);
    assert_non_null(writer);
    assert_false(qtrace_close(writer, &error));
    assert_int_equal(error.system_error, EPIPE);
}

static void *drain_late(void *descriptor) {
    char bytes[4096];
    usleep(50000);
    while (read(*(int *)descriptor, bytes, sizeof bytes) > 0)
        continue;
    return NULL;
}

static void a_full_pipe_that_does_not_block_is_waited_for(void **state) {
    (void)state;
    static const char BYTES[1 << 20];
    int ends[2];
    pthread_t reader;
    require(pipe(ends) == 0 && fcntl(ends[1], F_SETFL, O_NONBLOCK) == 0);
    require(pthread_create(&reader, NULL, drain_late, &ends[0]) == 0);
    assert_true(file_write(ends[1], BYTES, sizeof BYTES));
    close(ends[1]);
    pthread_join(reader, NULL);
    close(ends[0]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_failed_allocation_is_reported),
        cmocka_unit_test(a_failed_allocation_in_a_repeat_is_reported),
        cmocka_unit_test(every_failed_write_is_reported),
        cmocka_unit_test(a_full_disk_is_reported),
        cmocka_unit_test(a_closed_pipe_is_an_error_and_no_signal),
        cmocka_unit_test(a_full_pipe_that_does_not_block_is_waited_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

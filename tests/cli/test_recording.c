/* Where `record` and `pack` write, and how they take pipes and signals. */
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/file.h"
#include "tests/support/run.h"

enum { ROWS = 200000, MOST_TRIES = 60000 };

static struct buffer events;
static const char *bad;

static int make_events(void **state) {
    (void)state;
    buffer_append_text(&events, "core,kind,name,cycle,value\n0,begin,layer,0,\n");
    for (int i = 0; i < ROWS; i++)
        buffer_printf(&events, "0,exec,MULTIPLY_AND_ADD,%d,1\n", i);
    keep(events.bytes);
    bad = write_text("bad.csv", "core,kind,name,cycle,value\n0,end,a,0,\n");
    return events.failed;
}

static struct stat status_of(const char *path) {
    struct stat status = {0};
    lstat(path, &status);
    return status;
}

/* As often as it takes, since a signal may come before the program has begun to wait. */
static struct result stop(pid_t child) {
    siginfo_t ended = {0};
    for (int tries = 0; ended.si_pid == 0; tries++) {
        require(tries < MOST_TRIES && kill(child, SIGTERM) == 0 && usleep(50000) == 0);
        require(waitid(P_PID, (id_t)child, &ended, WEXITED | WNOHANG | WNOWAIT) == 0);
    }
    return run_wait(child);
}

static void a_pipe_is_packed_as_it_comes_and_can_be_interrupted(void **state) {
    (void)state;
    int ends[2];
    require(pipe2(ends, O_CLOEXEC) == 0);
    pid_t child = run_start(ends[0], -1, WORDS("qtrace", "pack", "-", "-o", "live.qtr"));
    require(close(ends[0]) == 0 && file_write(ends[1], events.bytes, events.size));
    expect_status(3, stop(child));
    close(ends[1]);
    json_t *summary =
        parse_json(expect_status(3, RUN("qprof", "summarize", "live.qtr", "--json")).out);
    assert_contains(text_at(summary, "notes.0"), "interrupted");
    assert_true(count_at(summary, "regions.0.cycles") > ROWS * 9 / 10);
}

static void a_long_pipe_is_packed_whole(void **state) {
    (void)state;
    write_text("long.csv", text_printf("%s0,end,,%d,", buffer_text(&events), ROWS));
    expect_status(0, RUN_PIPED("long.csv", "qtrace", "pack", "-", "-o", "long.qtr"));
    json_t *summary = RUN_JSON("qprof", "summarize", "long.qtr", "--json");
    assert_int_equal(count_at(summary, "regions.0.exec.MULTIPLY_AND_ADD"), ROWS);
}

static void a_run_that_waits_for_a_stalled_pipe_can_be_ended(void **state) {
    (void)state;
    int ends[2];
    char first;
    require(pipe2(ends, O_CLOEXEC) == 0 && fcntl(ends[1], F_SETPIPE_SZ, 4096) > 0);
    pid_t child = run_start(-1, ends[1],
                            WORDS("qtrace", "record", source_path("samples/naive.qasm"),
                                  "--iterations", "1000000", "-o", "-"));
    require(read(ends[0], &first, 1) == 1);
    while (fcntl(ends[1], F_SETFL, O_NONBLOCK) == 0 && write(ends[1], "", 1) == 1)
        continue;
    expect_status(128 + SIGTERM, stop(child));
    close(ends[0]);
    close(ends[1]);
}

static void standard_output_is_never_moved_aside(void **state) {
    (void)state;
    write_text("shell.qtr.old", "old");
    int file = open("shell.qtr", O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    expect_status(0, run_wait(run_start(-1, file, WORDS("qtrace", "record", "-o", "/dev/stdout"))));
    close(file);
    RUN_OK("qprof", "check", "shell.qtr");
    assert_string_equal(read_file("shell.qtr.old", NULL), "old");

    file = open(write_text("log", "first line\n"), O_WRONLY | O_APPEND | O_CLOEXEC);
    expect_status(0, run_wait(run_start(
                         -1, file, WORDS("qprof", "export", "shell.qtr", "-o", "/dev/stdout"))));
    close(file);
    assert_contains(read_file("log", NULL), "first line\n{");
}

static void a_closed_standard_output_is_a_failed_write(void **state) {
    (void)state;
    assert_refused("Bad file descriptor", "sh", "-c", "\"$0\" record -o - >&-",
                   build_path("qtrace"));
}

static void an_empty_file_is_not_kept_and_permissions_are(void **state) {
    (void)state;
    require(chmod(write_text("private.qtr", ""), 0600) == 0);
    assert_refused("no region is open", "qtrace", "pack", bad, "-o", "private.qtr");
    assert_string_equal(read_file("private.qtr", NULL), "");
    RUN_OK("qtrace", "record", "-o", "private.qtr");
    assert_false(file_exists("private.qtr.old"));
    RUN_OK("qtrace", "record", "-o", "private.qtr");
    assert_true(file_exists("private.qtr.old"));
    assert_int_equal(status_of("private.qtr").st_mode & 0777, 0600);
}

static void a_link_stays_a_link(void **state) {
    (void)state;
    require(symlink("target.qtr", "link.qtr") == 0);
    assert_refused("no region is open", "qtrace", "pack", bad, "-o", "link.qtr");
    assert_false(file_exists("target.qtr"));
    for (int i = 0; i < 2; i++)
        RUN_OK("qtrace", "record", "-o", "link.qtr");
    assert_true(S_ISLNK(status_of("link.qtr").st_mode) && file_exists("target.qtr.old"));
}

static void failed_writes_never_push_a_trace_out(void **state) {
    (void)state;
    write_text("full.qtr", "good");
    for (int i = 0; i < 3; i++)
        assert_refused("File too large", "sh", "-c",
                       "ulimit -f 32 && exec \"$0\" record -o full.qtr", build_path("qtrace"));
    assert_string_equal(read_file("full.qtr.old", NULL), "good");
    expect_status(3, RUN("qprof", "check", "full.qtr"));
    expect_status(3, RUN("qprof", "check", "full.qtr.partial"));
}

static void incomplete_runs_never_push_the_last_whole_trace_out(void **state) {
    (void)state;
    RUN_OK("qtrace", "record", "-o", "kept.qtr");
    write_text("open.csv", "core,kind,name,cycle,value\n0,begin,a,0,\n");
    for (int i = 0; i < 4; i++) {
        expect_status(3, RUN("qtrace", "pack", "open.csv", "-o", "kept.qtr"));
        RUN_OK("qprof", "check", "kept.qtr.old");
    }
    assert_refused("no region is open", "qtrace", "pack", bad, "-o", "kept.qtr");
    expect_status(3, RUN("qprof", "check", "kept.qtr"));
    expect_status(3, RUN("qprof", "check", "kept.qtr.partial"));
    RUN_OK("qtrace", "record", "-o", "kept.qtr");
    RUN_OK("qprof", "diff", "kept.qtr.old", "kept.qtr");
}

static void no_output_replaces_an_input_or_a_trace(void **state) {
    (void)state;
    RUN_OK("qtrace", "record", "-o", "base.qtr");
    RUN_OK("qtrace", "record", "-o", "new.qtr");
    require(symlink("base.qtr", "base.gp") == 0 &&
            symlink(write_text("given.json", "{}"), "alias.json") == 0);
    assert_refused("is a trace", "qprof", "report", "-o", "base.qtr", "new.qtr");
    assert_refused("is a trace", "qprof", "plot", "stalls", "-o", "base.gp", "new.qtr");
    assert_refused("is an input", "qprof", "export", "new.qtr", "--buckets", "given.json", "-o",
                   "alias.json");
    assert_refused("is an input", "qtrace", "pack", bad, "--machine", "alias.json", "-o",
                   "given.json");
    static const char *const SIDE_FILES[] = {"new.qtr.old", "new.qtr.old.replaced",
                                             "new.qtr.partial"};
    for (size_t i = 0; i < COUNT_OF(SIDE_FILES); i++)
        assert_refused("is an input", "qtrace", "pack",
                       write_text(SIDE_FILES[i], "core,kind,name,cycle,value\n"), "-o", "new.qtr");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pipe_is_packed_as_it_comes_and_can_be_interrupted),
        cmocka_unit_test(a_long_pipe_is_packed_whole),
        cmocka_unit_test(a_run_that_waits_for_a_stalled_pipe_can_be_ended),
        cmocka_unit_test(standard_output_is_never_moved_aside),
        cmocka_unit_test(a_closed_standard_output_is_a_failed_write),
        cmocka_unit_test(an_empty_file_is_not_kept_and_permissions_are),
        cmocka_unit_test(a_link_stays_a_link),
        cmocka_unit_test(failed_writes_never_push_a_trace_out),
        cmocka_unit_test(incomplete_runs_never_push_the_last_whole_trace_out),
        cmocka_unit_test(no_output_replaces_an_input_or_a_trace),
    };
    return cmocka_run_group_tests(tests, make_events, NULL);
}

/* Nothing is lost, and nothing is passed off as whole, by any command. */
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#include "base/file.h"
#include "tests/support/run.h"

/* Every command that reads a trace, which follows these words. */
static const char *const COMMANDS[][6] = {
    {"summarize"},
    {"diff", "whole.qtr"},
    {"diff", "--fail-above", "1000", "whole.qtr"},
    {"roofline"},
    {"hotspots"},
    {"pipeline"},
    {"dump"},
    {"check"},
    {"export", "-o", "-"},
    {"plot", "breakdown", "-o", "made.gp"},
    {"plot", "timeline", "-o", "made.gp"},
    {"report", "-o", "made.html"},
};

static char *whole;
static size_t size;

static int record(void **state) {
    (void)state;
    RUN_OK("qtrace", "record", source_path("samples/naive.qasm"), "-o", "whole.qtr", "-j1");
    whole = read_file("whole.qtr", &size);
    return 0;
}

static struct result run_command(size_t index, const char *trace, int output) {
    const char *words[10] = {"qprof"};
    size_t count = 1;
    for (; COMMANDS[index][count - 1]; count++)
        words[count] = COMMANDS[index][count - 1];
    words[count] = trace;
    return run_wait(run_start(-1, output, words));
}

static size_t last_block(void) {
    static const char BLOCK[] = "\x89QTR\r\n\x1a\n\2\0\3\0";
    size_t at = size - sizeof BLOCK;
    while (memcmp(whole + at, BLOCK, sizeof BLOCK - 1) != 0)
        at--;
    return at;
}

static void every_command_exits_3_and_says_what_is_missing(void **state) {
    (void)state;
    write_bytes("cut.qtr", whole, last_block() + 30);
    size_t spot = last_block() + 30;
    whole[spot] ^= 1;
    write_bytes("damaged.qtr", whole, size);
    whole[spot] ^= 1;
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++) {
        assert_contains(expect_status(3, run_command(i, "cut.qtr", -1)).err, "cut short");
        assert_contains(expect_status(3, run_command(i, "damaged.qtr", -1)).err,
                        "events from cycle");
    }
}

static void a_full_disk_is_a_failed_write_and_a_closed_pipe_is_none(void **state) {
    (void)state;
    int ends[2], full = open("/dev/full", O_WRONLY | O_CLOEXEC);
    require(full >= 0 && pipe2(ends, O_CLOEXEC) == 0 && close(ends[0]) == 0);
    for (size_t i = 0; strcmp(COMMANDS[i][0], "plot") != 0; i++) {
        assert_contains(expect_status(2, run_command(i, "whole.qtr", full)).err, "No space left");
        assert_lacks(expect_status(0, run_command(i, "whole.qtr", ends[1])).err, "Broken pipe");
    }
    RUN_OK("qtrace", "record", source_path("samples/naive.qasm"), "--iterations", "2", "-o",
           "twice.qtr");
    expect_status(1, run_wait(run_start(
                         -1, ends[1],
                         WORDS("qprof", "diff", "whole.qtr", "twice.qtr", "--fail-above", "1"))));
    assert_contains(
        expect_status(2, run_wait(run_start(-1, ends[1], WORDS("qtrace", "record", "-o", "-"))))
            .err,
        "Broken pipe");
    close(full);
    close(ends[1]);
}

static void a_failed_write_keeps_the_old_file(void **state) {
    (void)state;
    static const char *const OUTPUTS[][2] = {{"export", "old.json"}, {"report", "old.html"}};
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    for (size_t i = 0; i < COUNT_OF(OUTPUTS); i++) {
        write_text(OUTPUTS[i][1], "old");
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){2000, before.rlim_max});
        pid_t child =
            run_start(-1, -1, WORDS("qprof", OUTPUTS[i][0], "whole.qtr", "-o", OUTPUTS[i][1]));
        setrlimit(RLIMIT_FSIZE, &before);
        expect_status(2, run_wait(child));
        assert_string_equal(read_file(OUTPUTS[i][1], NULL), "old");
    }
    assert_lacks(RUN_OK("ls", "-A").out, ".qtrace-");
    assert_refused("is an input of this command", "qprof", "export", "whole.qtr", "-o",
                   "./whole.qtr");
}

/* Returns once a long run has written some blocks. */
static pid_t start_long_run(void) {
    unlink("long.qtr");
    pid_t child = run_start(-1, -1,
                            WORDS("qtrace", "record", source_path("samples/naive.qasm"),
                                  "--iterations", "1000000", "--no-skip", "-o", "long.qtr"));
    struct stat file;
    for (int tries = 0; stat("long.qtr", &file) != 0 || file.st_size < 20000; tries++)
        require(tries < 60000 && usleep(1000) == 0);
    return child;
}

static void a_stopped_run_keeps_what_it_recorded(void **state) {
    (void)state;
    static const struct {
        int signal, status;
        const char *note;
    } STOPS[] = {{SIGINT, 3, "interrupted"},
                 {SIGTERM, 3, "interrupted"},
                 {SIGKILL, 128 + SIGKILL, "cut short"}};
    for (size_t i = 0; i < COUNT_OF(STOPS); i++) {
        pid_t child = start_long_run();
        kill(child, STOPS[i].signal);
        expect_status(STOPS[i].status, run_wait(child));
        json_t *summary =
            parse_json(expect_status(3, RUN("qprof", "summarize", "long.qtr", "--json")).out);
        assert_contains(text_at(summary, "notes.0"), STOPS[i].note);
        assert_true(count_at(summary, "total.amounts.macs") > 0);
    }
}

static void a_sum_past_64_bits_is_an_error(void **state) {
    (void)state;
    static const char *const EVENTS[] = {
        "0,amount,macs,0,9223372036854775807\n0,amount,macs,0,1\n",
        "0,amount,macs,0,18446744073709551615\n0,amount,macs,0,2\n",
        "0,exec,A,0,5000000000000000000\n1,stall,B,0,5000000000000000000\n",
        "0,busy,A,0,5000000000000000000\n0,busy,B,0,5000000000000000000\n",
    };
    for (size_t i = 0; i < COUNT_OF(EVENTS); i++) {
        write_text("huge.csv", text_printf("core,kind,name,cycle,value\n%s", EVENTS[i]));
        RUN_OK("qtrace", "pack", "huge.csv", "-o", "huge.qtr");
        assert_refused("passes 64 bits", "qprof", "summarize", "huge.qtr");
    }
}

static void non_blocking_pipes_are_waited_for(void **state) {
    (void)state;
    struct result expected = RUN_OK("qprof", "dump", "whole.qtr");
    int in[2], out[2];
    require(pipe2(in, O_CLOEXEC | O_NONBLOCK) == 0 && pipe2(out, O_CLOEXEC) == 0);
    require(fcntl(out[1], F_SETFL, O_NONBLOCK) == 0 && fcntl(out[1], F_SETPIPE_SZ, 4096) > 0);
    pid_t child = run_start(in[0], out[1], WORDS("qprof", "dump", "-"));
    require(close(out[1]) == 0 && usleep(200000) == 0 && file_write(in[1], whole, size));
    close(in[1]);
    char bytes[4096];
    size_t total = 0;
    for (ssize_t got; (got = read(out[0], bytes, sizeof bytes)) > 0;)
        total += (size_t)got;
    expect_status(0, run_wait(child));
    assert_int_equal(total, expected.out_size);
    close(in[0]);
    close(out[0]);
}

/* Leaves out the last `cut` bytes. */
static const char *write_zstd(const char *bytes, size_t count, size_t cut) {
    char *packed = malloc(ZSTD_compressBound(count));
    require(packed);
    write_bytes("input.zst", packed,
                ZSTD_compress(packed, ZSTD_compressBound(count), bytes, count, 1) - cut);
    free(packed);
    return "input.zst";
}

static void compressed_input_is_read(void **state) {
    (void)state;
    struct result events = RUN_OK("qprof", "dump", "whole.qtr");
    assert_string_equal(RUN_OK("qprof", "dump", write_zstd(whole, size, 0)).out, events.out);
    expect_status(0, RUN_PIPED(write_zstd(events.out, events.out_size, 0), "qtrace", "pack", "-"));
    assert_string_equal(RUN_OK("qprof", "dump", "run.qtr").out, events.out);
    expect_status(3, RUN("qtrace", "pack", write_zstd(events.out, events.out_size, 5)));
    assert_refused("zstd data ends early", "qprof", "summarize", "input.zst");
}

/* Writes the bytes as two members, then adds zeros or, for a negative `change`, cuts the file. */
static const char *write_gzip(const char *bytes, size_t count, off_t change) {
    for (size_t member = 0; member < 2; member++) {
        gzFile file = gzopen("input.gz", member ? "ab1" : "wb1");
        require(file);
        gzfwrite(bytes + member * (count / 3), 1, member ? count - count / 3 : count / 3, file);
        assert_int_equal(gzclose(file), Z_OK);
    }
    size_t packed;
    read_file("input.gz", &packed);
    assert_int_equal(truncate("input.gz", (off_t)packed + change), 0);
    return "input.gz";
}

static void gzip_is_read_with_all_its_members(void **state) {
    (void)state;
    struct result events = RUN_OK("qprof", "dump", "whole.qtr");
    assert_string_equal(RUN_OK("qprof", "dump", write_gzip(whole, size, 0)).out, events.out);
    expect_status(0, RUN_PIPED(write_gzip(events.out, events.out_size, 99), "qtrace", "pack", "-"));
    assert_string_equal(RUN_OK("qprof", "dump", "run.qtr").out, events.out);
    expect_status(3, RUN("qtrace", "pack", write_gzip(events.out, events.out_size, -50)));
    assert_refused("gzip data ends early", "qprof", "summarize", "input.gz");
    write_text("input.gz", "\x1F\x8B\x08 and then no deflate data");
    assert_refused("cannot decompress input.gz with gzip", "qprof", "summarize", "input.gz");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_command_exits_3_and_says_what_is_missing),
        cmocka_unit_test(a_full_disk_is_a_failed_write_and_a_closed_pipe_is_none),
        cmocka_unit_test(a_failed_write_keeps_the_old_file),
        cmocka_unit_test(a_stopped_run_keeps_what_it_recorded),
        cmocka_unit_test(a_sum_past_64_bits_is_an_error),
        cmocka_unit_test(non_blocking_pipes_are_waited_for),
        cmocka_unit_test(compressed_input_is_read),
        cmocka_unit_test(gzip_is_read_with_all_its_members),
    };
    return cmocka_run_group_tests(tests, record, NULL);
}

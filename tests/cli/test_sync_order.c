/* An output must be on the disk before it takes the place of an older one. The commands run in this
 * process, where the two functions below stand in for the C library's and list the calls. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/support/in_process.h"
#include "tests/support/run.h"

static const char *calls = "";

int fsync(int fd) {
    struct stat status;
    require(fstat(fd, &status) == 0);
    calls = text_printf("%s sync %s;", calls, S_ISDIR(status.st_mode) ? "folder" : "file");
    if (file_exists("run.qtr.old.replaced"))
        calls = text_printf("%s older kept;", calls);
    return 0;
}

int rename(const char *old, const char *new) {
    calls = text_printf("%s rename;", calls);
    return renameat(AT_FDCWD, old, AT_FDCWD, new);
}

static const char *calls_of(const char *const *words) {
    calls = "";
    assert_int_equal(run_in_process(words), 0);
    return calls;
}

static void an_export_is_synced_before_it_is_renamed(void **state) {
    (void)state;
    RUN_OK("qtrace", "pack", source_path("samples/events.csv"), "-o", "events.qtr");
    assert_string_equal(calls_of(WORDS("qprof", "export", "events.qtr", "-o", "out.json")),
                        " sync file; rename; sync folder;");
}

static void a_trace_is_synced_before_the_oldest_is_deleted(void **state) {
    (void)state;
    const char *const *pack = WORDS("qtrace", "pack", source_path("samples/events.csv"));
    calls_of(pack);
    calls_of(pack);
    assert_contains(calls_of(pack), " sync file; older kept; sync folder; older kept;");
    assert_false(file_exists("run.qtr.old.replaced"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_export_is_synced_before_it_is_renamed),
        cmocka_unit_test(a_trace_is_synced_before_the_oldest_is_deleted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

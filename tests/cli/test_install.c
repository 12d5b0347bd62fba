/* The source tarball, built by the README's commands, installed and packaged, and used from
 * outside the checkout. */
#include <string.h>
#include <unistd.h>

#include "tests/support/run.h"

static const char *prefix;

static void unpack_source(void) {
    RUN_OK("cmake", "-S", source_path("."), "-B", "configured");
    RUN_OK("cpack", "--config", "configured/CPackSourceConfig.cmake", "-B", "packages");
    RUN_OK("tar", "-xf", "packages/qtrace-" QTRACE_VERSION ".tar.gz");
    RUN_OK("mv", "qtrace-" QTRACE_VERSION, "origin");
    RUN_OK("git", "-C", "origin", "init", "-b", "main");
    RUN_OK("git", "-C", "origin", "add", ".");
    RUN_OK("git", "-C", "origin", "-c", "user.name=test", "-c", "user.email=test@example.com",
           "commit", "-m", "Source");
}

static int install(void **state) {
    (void)state;
    const char *here = keep(getcwd(NULL, 0));
    prefix = text_printf("%s/prefix", here);
    unpack_source();
    /* A test must not install packages, should ./dev miss one. */
    require(symlink("/bin/false", "apt-get") == 0 && symlink("/bin/false", "sudo") == 0);
    setenv("PATH", text_printf("%s:%s", here, getenv("PATH")), true);
    assert_contains(RUN_OK("origin/dev", "demo").out, "Findings");
    RUN_OK("cmake", "--install", "origin/build", "--prefix", prefix);
    return setenv("PKG_CONFIG_PATH", text_printf("%s/lib/pkgconfig", prefix), true);
}

static void expect_main_job(const char *folder) {
    RUN_OK(text_printf("%s/qtrace", folder), "record");
    json_t *summary = RUN_JSON(text_printf("%s/qprof", folder), "summarize", "run.qtr", "--json");
    assert_true(count_at(summary, "total.amounts.macs") > 0);
    assert_int_equal(count_at(summary, "total.unattributed"), 0);
}

/* The sample's first layer is one fetch and 200 tiles of 90; its second, 100 fetches and a tile. */
static void expect_both_record(const char *in_c, const char *in_cxx) {
    unlink("toy.qtr");
    unlink("cxx.qtr");
    RUN_OK(in_c);
    RUN_OK(in_cxx);
    json_t *both = RUN_JSON("qprof", "summarize", "toy.qtr", "cxx.qtr", "--json");
    assert_int_equal(count_at(both, "0.total.cycles"), 64 + 200 * 90 + 100 * 256 + 40);
    assert_int_equal(count_at(both, "1.total.cycles"), 12);
}

static void the_installed_programs_run_the_main_job(void **state) {
    (void)state;
    expect_main_job("prefix/bin");
    assert_contains(read_file("origin/build/CMakeCache.txt", NULL),
                    "CMAKE_BUILD_TYPE:STRING=Release");
    assert_contains(read_file("prefix/share/man/man1/qprof.1", NULL), ".SS qprof summarize");
}

static void c_and_cxx_link_through_pkg_config(void **state) {
    (void)state;
    static const char COMPILE[] = "\"$1\" \"$2\" -o \"$3\" $(pkg-config --cflags --libs qtrace)";
    RUN_OK("sh", "-c", COMPILE, "sh", "cc", source_path("samples/my_simulator.c"), "in_c");
    RUN_OK("sh", "-c", COMPILE, "sh", "c++", source_path("tests/cli/consumer/simulator.cpp"),
           "in_cxx");
    expect_both_record("./in_c", "./in_cxx");
}

static void c_and_cxx_link_through_find_package(void **state) {
    (void)state;
    RUN_OK("cmake", "-S", source_path("tests/cli/consumer"), "-B", "found",
           text_printf("-DCMAKE_PREFIX_PATH=%s", prefix));
    RUN_OK("cmake", "--build", "found");
    expect_both_record("found/in_c", "found/in_cxx");
}

static void a_fetched_copy_runs_the_main_job(void **state) {
    (void)state;
    RUN_OK("cmake", "-S", source_path("tests/cli/consumer"), "-B", "whole",
           text_printf("-DQTRACE_URL=file://%s/../origin", prefix), "-DCMAKE_BUILD_TYPE=Debug");
    RUN_OK("cmake", "--build", "whole", "-j", "2");
    expect_main_job("whole/_deps/qtrace-build");
}

static void the_library_alone_is_fetched_with_only_zstd(void **state) {
    (void)state;
    RUN_OK("cmake", "-S", source_path("tests/cli/consumer"), "-B", "fetched",
           text_printf("-DQTRACE_URL=file://%s/../origin", prefix),
           "-DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON",
           "-DQTRACE_jansson_LIBRARY=", "-DQTRACE_csv_LIBRARY=");
    RUN_OK("cmake", "--build", "fetched", "-j", "2");
    assert_false(file_exists("fetched/_deps/qtrace-build/qprof"));
    expect_both_record("fetched/in_c", "fetched/in_cxx");
}

static void the_libraries_export_only_their_api(void **state) {
    (void)state;
    const char *lists[] = {
        RUN_OK("nm", "-j", "-D", "--defined-only", "prefix/lib/libqtrace.so").out,
        RUN_OK("nm", "-j", "-g", "--defined-only", "prefix/lib/libqtrace.a").out};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        assert_contains(lists[i], "qtrace_open\n");
        for (const char *line = lists[i]; *line; line += strcspn(line, "\n") + 1)
            assert_memory_equal(line, "qtrace_", 7);
    }
    const char *dynamic = RUN_OK("readelf", "-d", "prefix/lib/libqtrace.so").out;
    assert_contains(dynamic, "[libqtrace.so.1]");
    assert_lacks(dynamic, "jansson");
    const char *calls = RUN_OK("nm", "-j", "-u", "prefix/lib/libqtrace.a").out;
    static const char *const FORBIDDEN[] = {"exit\n",      "abort\n",  "\nsignal\n",
                                            "sigaction\n", "stderr\n", "stdout\n"};
    for (size_t i = 0; i < COUNT_OF(FORBIDDEN); i++)
        assert_lacks(calls, FORBIDDEN[i]);
}

static void the_deb_holds_the_main_job(void **state) {
    (void)state;
    RUN_OK("cpack", "--config", "origin/build/CPackConfig.cmake", "-B", "packages", "-D",
           "CPACK_DEBIAN_FILE_NAME=qtrace.deb");
    assert_contains(RUN_OK("dpkg-deb", "-f", "packages/qtrace.deb", "Depends").out, "libjansson");
    RUN_OK("dpkg-deb", "-x", "packages/qtrace.deb", "root");
    expect_main_job("root/usr/bin");
}

static const char *complete(const char *words) {
    static const char SCRIPT[] =
        ". prefix/share/bash-completion/completions/qprof; COMP_WORDS=(qprof $1); "
        "COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); "
        "_qprof qprof \"${COMP_WORDS[-1]}\" \"${COMP_WORDS[-2]}\"; echo \"${COMPREPLY[*]}\"";
    return RUN_OK("bash", "-c", SCRIPT, "bash", words).out;
}

static void bash_completes_commands_and_options(void **state) {
    (void)state;
    assert_string_equal(complete("summ"), "summarize\n");
    assert_string_equal(complete("summarize run.qtr --per"), "--per-core\n");
    assert_string_equal(complete("summarize ru"), "\n");
}

/* Here, because the sanitizers cannot run under such a limit. */
static void many_threads_fit_a_gigabyte_of_address_space(void **state) {
    (void)state;
    RUN_OK("sh", "-c",
           "ulimit -v 1000000 && prefix/bin/qtrace record --set cores=4096 -j 256 -o wide.qtr && "
           "prefix/bin/qprof summarize -j 256 wide.qtr");
}

static void a_relative_prefix_with_a_space_works(void **state) {
    (void)state;
    RUN_OK("cmake", "--install", "origin/build", "--prefix", "my tools");
    assert_contains(
        RUN_OK("env", "PKG_CONFIG_PATH=my tools/lib/pkgconfig", "pkg-config", "--cflags", "qtrace")
            .out,
        "/my\\ tools/include");
}

int main(void) {
    need_program("dpkg-shlibdeps");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_installed_programs_run_the_main_job),
        cmocka_unit_test(c_and_cxx_link_through_pkg_config),
        cmocka_unit_test(c_and_cxx_link_through_find_package),
        cmocka_unit_test(a_fetched_copy_runs_the_main_job),
        cmocka_unit_test(the_library_alone_is_fetched_with_only_zstd),
        cmocka_unit_test(the_libraries_export_only_their_api),
        cmocka_unit_test(the_deb_holds_the_main_job),
        cmocka_unit_test(bash_completes_commands_and_options),
        cmocka_unit_test(many_threads_fit_a_gigabyte_of_address_space),
        cmocka_unit_test(a_relative_prefix_with_a_space_works),
    };
    return cmocka_run_group_tests(tests, install, NULL);
}

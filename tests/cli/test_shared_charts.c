/* Every vendor's file can be exported, plotted and reported. */
#include <glob.h>
#include <string.h>

#include "tests/cli/exported.h"

static void every_real_profile_gives_its_pictures(void **state) {
    (void)state;
    need_program("gnuplot");
    glob_t files;
    require(glob(shared_path("data/{ascend/*,chimera/*,gem5/gpu_*}"), GLOB_BRACE, NULL, &files) ==
            0);
    assert_true(files.gl_pathc >= 20);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        const char *path = files.gl_pathv[i];
        struct exported exported = EXPORT(path);
        assert_true(exported.regions > 0);
        json_t *summary = RUN_JSON("qprof", "summarize", path, "--json");
        if (json_is_object(json_at(summary, "activity")))
            assert_int_equal(exported.slices, count_at(summary, "activity.tasks"));
        else
            assert_buckets_of(&exported, json_at(summary, "total"));
        assert_contains(RUN_OK("qprof", "plot", "breakdown", path, "-o", "-").out,
                        strstr(path, "PipeUtilization") ? "by core" : "by region");
        assert_true(occurrences(RUN_OK("qprof", "report", path, path, "-o", "-").out, "<svg") >= 2);
    }
    globfree(&files);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_real_profile_gives_its_pictures)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

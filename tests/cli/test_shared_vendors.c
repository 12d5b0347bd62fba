/* The vendors' real files, against the figures that the vendors' own tools printed. */
#include <glob.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "tests/cli/edits.h"

static void for_each_file(const char *pattern, void (*check)(const char *path)) {
    glob_t found;
    require(glob(text_printf("%s/%s", shared_path("data"), pattern), 0, NULL, &found) == 0);
    for (size_t i = 0; i < found.gl_pathc; i++)
        check(found.gl_pathv[i]);
    globfree(&found);
}

static json_t *summarize(const char *relative) {
    return RUN_JSON("qprof", "summarize", shared_path(relative), "--json");
}

static void chimera_gives_the_published_figures(void **state) {
    (void)state;
    json_t *profile = summarize("data/chimera/profile.json"), *region;
    assert_int_equal(count_at(profile, "total.cycles"), 636794);
    assert_true(
        json_equal(json_at(profile, "total.buckets"),
                   parse_json("{\"compute\": 250811, \"mac\": 111458, \"data_array\": 68669, "
                              "\"data_ocm\": 196092, \"data_external\": 9764, \"other\": 0}")));
    int64_t inside = 0;
    size_t i;
    json_array_foreach (json_at(profile, "regions"), i, region)
        inside += count_at(region, "cycles");
    assert_int_equal(inside, 631516);

    json_t *log = summarize("data/chimera/qwen3_decoder.log");
    assert_int_equal(count_at(log, "total.cycles"), 45299951);
    assert_int_equal(count_at(log, "total.core_cycles"), 181199747);
    assert_int_equal(count_at(log, "total.unattributed"), 65374);
    assert_near(number_at(log, "total.buckets.mac") / 181199747, 0.332, 0.0005);
    assert_int_equal(count_at(log, "regions.5.cycles"), 16310476);
    assert_null_at(log, "total.seconds");
}

static void check_commands(const char *path) {
    RUN_OK("qprof", "summarize", path, "--counters");
    RUN_OK("qprof", "diff", path, path, "--counters", "--fail-above", "0");
    RUN_OK("qprof", "plot", "breakdown", path, "-o", "chart.gp");
    RUN_OK("qprof", "report", path, "-o", "report.html");
}

static void every_file_goes_through_every_command(void **state) {
    (void)state;
    for_each_file("ascend/*.csv", check_commands);
    for_each_file("gem5/gpu_*.txt", check_commands);
    assert_refused("have no GPU", "qprof", "summarize", shared_path("data/gem5/cpu_b.txt"));
}

/* One row at a time, since rows of one name add up. */
static void check_memory_bound(const char *path) {
    char *rest, *header = strtok_r(read_file(path, NULL), "\r\n", &rest);
    require(strstr(header, ",memory_bound"));
    bool is_last = !strstr(header, ",memory_bound,");
    for (char *row; (row = strtok_r(NULL, "\r\n", &rest));) {
        json_t *summary = SUMMARY(text_printf("%s\n%s\n", header, row));
        if (!is_last)
            *strrchr(row, ',') = '\0';
        double printed = strtod(strrchr(row, ',') + 1, NULL);
        if (printed == 0)
            assert_null_at(summary, "total.memory_bound.pipes");
        else
            assert_near(number_at(summary, "total.memory_bound.pipes"), printed, 0.0005);
    }
}

static void memory_bound_is_the_vendors(void **state) {
    (void)state;
    for_each_file("ascend/op_summary_310*.csv", check_memory_bound);
}

/* Every statistic that gem5 printed for a unit, formulas, means and deviations among them. */
static void check_statistics(const char *path) {
    json_t *summary = RUN_JSON("qprof", "summarize", path, "--json", "--per-core"), *units = NULL;
    size_t dumps = 0, checked = 0;
    char *rest, *text = read_file(path, NULL), unit[2], name[200], value[40];
    for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        if (strstr(line, "Begin Simulation"))
            units = json_at(summary, text_printf("regions.%zu.per_core", dumps++));
        if (sscanf(line, "system.cpu%*[0-9].CUs%1[0-9].%199s %39s", unit, name, value) != 3 ||
            strstr(name, "wavefronts") || strstr(name, "UNDEFINED") || *value == '|')
            continue;
        json_t *ours = json_object_get(json_at(json_at(units, unit), "counters"), name);
        double printed = strtod(value, NULL);
        require(ours);
        bool of_no_samples = printed == 0 && strstr(name, "_value") && json_is_null(ours);
        if (isfinite(printed) && !of_no_samples
                ? !json_is_number(ours) || fabs(json_number_value(ours) - printed) > 5.01e-7
                : !json_is_null(ours))
            fail_msg("%s: %s is %.7f, but gem5 printed %s", path, name, json_number_value(ours),
                     value);
        checked++;
    }
    assert_true(checked > 500);
}

static void formulas_are_gem5s(void **state) {
    (void)state;
    for_each_file("gem5/gpu_*.txt", check_statistics);
}

static void diffs_name_the_change_and_its_cause(void **state) {
    (void)state;
    const char *diff = RUN_OK("qprof", "diff", shared_path("data/gem5/gpu_v24_histogram_naive.txt"),
                              shared_path("data/gem5/gpu_v24_histogram_opt.txt"))
                           .out;
    assert_contains(diff, "828,310 → 229,460 cycles");
    assert_contains(diff, "WaitCnt");
    diff = RUN_OK("qprof", "diff", shared_path("data/ascend/op_summary_310b_addcmul.csv"),
                  shared_path("data/ascend/op_summary_310b_addcmul_later.csv"))
               .out;
    assert_contains(diff, "18.5 µs → 11.2 µs");
    diff = RUN_OK("qprof", "diff", shared_path("data/ascend/kernel_details_level1_rank0.csv"),
                  shared_path("data/ascend/kernel_details_level1_rank1.csv"))
               .out;
    assert_contains(diff, "hcom_allReduce__586_0_1, 79.1 ms → 73.5 ms");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(chimera_gives_the_published_figures),
        cmocka_unit_test(every_file_goes_through_every_command),
        cmocka_unit_test(memory_bound_is_the_vendors),
        cmocka_unit_test(formulas_are_gem5s),
        cmocka_unit_test(diffs_name_the_change_and_its_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Sweeping designs for ResNet-50. Some are also recorded alone, to check their cycles. */
#include <jansson.h>
#include <stdio.h>

#include "tests/bench/harness.h"
#include "tests/bench/onnx_models.h"

enum { RUNS = 3, TARGET_PER_SECOND = 150, CHECKED_ONE_IN = 7 };

#define MODEL "resnet50.onnx"
#define GRID                                                                                       \
    "--vary", "cores=1,2,4,8,16", "--vary", "ocm_bytes=512kB,1MB,2MB,4MB", "--vary",               \
        "ext_read_gbps=12,24,48,96", "--vary", "macs_per_pe=8,16,32"

/* Records a design by itself, and checks its cycles. */
static void check_design(json_t *design, const char *dtype) {
    char sets[4][64];
    size_t count = 0;
    const char *key;
    json_t *value;
    json_object_foreach (json_object_get(design, "settings"), key, value)
        snprintf(sets[count++ % COUNT_OF(sets)], sizeof *sets, "--set=%s=%.0f", key,
                 json_number_value(value));
    bench_run(
        1, NULL,
        WORDS((QTRACE), "record", MODEL, "--dtype", dtype, sets[0], sets[1], sets[2], sets[3]));
    bench_run(1, "summary.json", WORDS((QPROF), "summarize", "run.qtr", "--json"));
    json_t *summary = json_load_file("summary.json", 0, NULL);
    if (!json_equal(json_object_get(json_object_get(summary, "total"), "cycles"),
                    json_object_get(design, "cycles")))
        bench_fail("a design's cycles differ from those of its trace");
    json_decref(summary);
}

static void measure(const char *dtype) {
    struct timing timing = bench_run(
        RUNS, "sweep.json", WORDS((QTRACE), "sweep", MODEL, "--dtype", dtype, GRID, "--json"));
    json_t *sweep = json_load_file("sweep.json", 0, NULL);
    json_t *designs = json_object_get(sweep, "designs");
    size_t count = json_array_size(designs);
    if (count == 0)
        bench_fail("the sweep has no designs");
    for (size_t i = 0; i < count; i += CHECKED_ONE_IN)
        check_design(json_array_get(designs, i), dtype);
    json_decref(sweep);
    bench_least(dtype, "designs/s", (double)count / timing.seconds, TARGET_PER_SECOND);
    bench_limit("  peak memory", "MB", timing.peak_bytes / 1e6, 64);
}

int main(void) {
    onnx_models_write_resnet50(MODEL);
    bench_title("Sweeping ResNet-50 over cores, OCM, bandwidth and MACs");
    measure("int8");
    measure("fp32");
    return 0;
}

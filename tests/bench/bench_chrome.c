/* Summarizes a large PyTorch trace, beside Python's json.load of the same file and nothing more. */
#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "tests/bench/harness.h"

enum { RUNS = 3, SPEED_TARGET = 4, MEMORY_TARGET = 8, SCALE = 10, BYTES = 200000000 };
enum { MAIN_THREAD = 41207, BACKWARD_THREAD = 41388, OPERATORS = 60, OPERATORS_A_PASS = 400 };
#define INPUT "trace.json"

/* As in Kineto's files, the host's operators come first, and then its calls with their kernels. */
struct writer {
    FILE *file;
    bool writes_device;
    uint64_t seed;
    long host, device; /* their clocks, in nanoseconds */
    long id, kernels, kernel_time;
};

static long below(struct writer *writer, long bound) {
    return (long)random_below(&writer->seed, (uint64_t)bound);
}

static void start_slice(struct writer *writer, const char *category, const char *name, int thread,
                        long start, long duration) {
    fprintf(
        writer->file,
        "  {\n    \"ph\": \"X\", \"cat\": \"%s\", \"name\": \"%s\", \"pid\": %d, \"tid\": %d,\n"
        "    \"ts\": %ld.%03ld, \"dur\": %ld.%03ld,\n    \"args\": {\n      \"External id\": %ld,",
        category, name, thread < MAIN_THREAD ? 0 : MAIN_THREAD, thread, start / 1000, start % 1000,
        duration / 1000, duration % 1000, writer->id);
}

static void put_host_slice(struct writer *writer, const char *category, const char *name,
                           int thread, long start, long duration, long size) {
    if (writer->writes_device)
        return;
    start_slice(writer, category, name, thread, start, duration);
    if (size)
        fprintf(writer->file,
                " \"Concrete Inputs\": [\"\", \"\"], \"Input type\": [\"float\", \"float\"], "
                "\"Input Dims\": [[%ld, 512], [512, 2048]],",
                size);
    fprintf(writer->file, " \"Record function id\": 0, \"Ev Idx\": %ld\n    }\n  },\n", writer->id);
}

static void put_flow(struct writer *writer, char phase, int thread, long time) {
    fprintf(writer->file,
            "  {\n    \"ph\": \"%c\", \"id\": %ld, \"pid\": %d, \"tid\": %d, \"ts\": %ld.%03ld,\n"
            "    \"cat\": \"ac2g\", \"name\": \"ac2g\"\n  },\n",
            phase, writer->id, thread < MAIN_THREAD ? 0 : MAIN_THREAD, thread, time / 1000,
            time % 1000);
}

static void put_launch(struct writer *writer, int thread, long time, long kind) {
    long duration = 1000 + below(writer, 60000), start = MAX(writer->device, time + 6000);
    writer->device = start + duration;
    if (!writer->writes_device)
        return;
    char name[300];
    snprintf(name, sizeof name,
             "void at::native::vectorized_elementwise_kernel<4, at::native::Functor%ld<float>, "
             "at::detail::Array<char*, 3> >(int, at::native::Functor%ld<float>, "
             "at::detail::Array<char*, 3>)",
             kind, kind);
    start_slice(writer, "kernel", name, 7, start, duration);
    fprintf(
        writer->file,
        "\n      \"queued\": 0, \"device\": 0, \"context\": 1,\n      \"stream\": 7, "
        "\"correlation\": %ld,\n      \"registers per thread\": 22,\n      \"shared memory\": 0,"
        "\n      \"blocks per SM\": 116.148148,\n      \"warps per SM\": 464.592590,\n      "
        "\"grid\": [12544, 1, 1],\n      \"block\": [128, 1, 1],\n      "
        "\"est. achieved occupancy %%\": 100\n    }\n  },\n",
        writer->id);
    put_flow(writer, 'f', 7, start);
    start_slice(writer, "cuda_runtime", "cudaLaunchKernel", thread, time, 5000);
    fprintf(writer->file, "\n      \"cbid\": 211, \"correlation\": %ld\n    }\n  },\n", writer->id);
    put_flow(writer, 's', thread, time);
    writer->kernels++;
    writer->kernel_time += duration;
}

/* Each operator holds two more, one of which launches a kernel. */
static void put_pass(struct writer *writer, const char *annotation, int thread) {
    enum { OPERATOR_TIME = 30000 };
    put_host_slice(writer, "user_annotation", annotation, MAIN_THREAD, writer->host,
                   (long)OPERATORS_A_PASS * OPERATOR_TIME, 0);
    for (int i = 0; i < OPERATORS_A_PASS; i++, writer->id++, writer->host += OPERATOR_TIME) {
        long kind = below(writer, OPERATORS), time = writer->host + below(writer, 1000);
        char name[64];
        snprintf(name, sizeof name, "%s%ld",
                 thread == MAIN_THREAD ? "aten::layer" : "autograd::engine::evaluate_function: Op",
                 kind);
        put_host_slice(writer, "cpu_op", name, thread, time, 25000, 0);
        put_host_slice(writer, "cpu_op", "aten::empty", thread, time + 900, 2000, 0);
        put_host_slice(writer, "cpu_op", "aten::mm", thread, time + 4000, 15000, 64 * (kind + 1));
        put_launch(writer, thread, time + 8000, kind);
    }
}

/* Returns the writer, for its sums. */
static struct writer write_trace(long bytes) {
    enum { STEP_BYTES = 1510000, STEP_TIME = 24100000 };
    FILE *file = fopen(INPUT, "w");
    if (!file)
        bench_fail("cannot create " INPUT);
    fputs("{\n  \"schemaVersion\": 1,\n  \"traceEvents\": [\n", file);
    struct writer writer;
    for (int part = 0; part < 2; part++) {
        writer = (struct writer){file, part, .seed = 1, .host = 4458676521385929};
        for (long step = 0; step < bytes / STEP_BYTES; step++) {
            char name[40];
            long end = writer.host + STEP_TIME;
            snprintf(name, sizeof name, "ProfilerStep#%ld", step);
            put_host_slice(&writer, "user_annotation", name, MAIN_THREAD, writer.host, STEP_TIME,
                           0);
            put_pass(&writer, "forward", MAIN_THREAD);
            put_pass(&writer, "backward", BACKWARD_THREAD);
            writer.host = end;
        }
    }
    fputs("  {\"ph\": \"M\", \"name\": \"process_name\", \"pid\": 0, \"args\": {\"name\": "
          "\"python\"}}\n  ]\n}\n",
          file);
    if (fflush(file) != 0 || fsync(fileno(file)) != 0 || fclose(file) != 0)
        bench_fail("cannot write " INPUT);
    return writer;
}

static struct timing summarize(unsigned runs, const char *path, const struct writer *written) {
    struct timing timing = bench_run(runs, NULL, WORDS(QPROF, "summarize", path));
    bench_run(1, "ours.json", WORDS(QPROF, "summarize", path, "--json"));
    json_t *ours = json_load_file("ours.json", 0, NULL);
    json_t *activity = json_object_get(ours, "activity");
    if (json_integer_value(json_object_get(activity, "tasks")) != written->kernels ||
        fabs(json_number_value(json_object_get(activity, "task_seconds")) * 1e9 -
             (double)written->kernel_time) > 0.5)
        bench_fail("the kernels of %s are not those that were written", path);
    json_decref(ours);
    return timing;
}

int main(void) {
    struct writer written = write_trace(BYTES);
    double bytes = bench_file_bytes(INPUT);
    bench_title("PyTorch trace, beside Python's json.load, %.0f MB", bytes / 1e6);
    struct timing ours = summarize(RUNS, INPUT, &written);
    struct timing peer =
        bench_run(RUNS, NULL,
                  WORDS("python3", "-c",
                        "import json, os; kept = json.load(open('" INPUT "')); os._exit(0)"));
    bench_compare("summarize", "s", ours.seconds, peer.seconds, SPEED_TARGET);
    bench_compare("peak memory", "MB", ours.peak_bytes / 1e6, peer.peak_bytes / 1e6, MEMORY_TARGET);
    bench_run(1, NULL, WORDS("gzip", INPUT));
    bench_limit("summarize, gzipped", "s", summarize(RUNS, INPUT ".gz", &written).seconds, 0);
    unlink(INPUT ".gz");

    written = write_trace((long)BYTES * SCALE);
    double growth = bench_file_bytes(INPUT) / bytes;
    bench_title("PyTorch trace, %.0f MB", bytes * growth / 1e6);
    struct timing large = summarize(1, INPUT, &written);
    bench_limit("summarize", "s", large.seconds, 1.25 * growth * ours.seconds);
    bench_limit("peak memory", "MB", large.peak_bytes / 1e6, 0);
    unlink(INPUT);
    return 0;
}

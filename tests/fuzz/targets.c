#include "tests/fuzz/targets.h"

#include <glob.h>
#include <string.h>
#include <unistd.h>

#include "format/trace/trace.h"
#include "sim/machines.h"
#include "sim/workload/workload.h"
#include "tests/support/in_process.h"
#include "tests/support/run.h"

enum { MOST_INSTRUCTIONS = 50000, MOST_CORES = 16, MOST_DUMPED_EVENTS = 1000000 };
static const char INPUT[] = "input";

static int run(const char *const *words) {
    int status = run_in_process(words);
    if (status != 0 && status != 2 && status != 3)
        abort();
    return status;
}

/* A dump rightly takes as long as the repeats say. Every other command must be quick. */
static bool dump_is_long(void) {
    struct error error;
    struct source source = {0};
    struct trace trace = {0};
    uint64_t events = 0;
    bool opened = source_open(&source, INPUT, &error) && trace_open(&trace, &source, &error);
    for (size_t i = 0; opened && i < trace.catalog.blocks.count; i++)
        events = events_add(events, 1, trace.catalog.blocks.items[i].summary.events);
    trace_close(&trace);
    source_close(&source);
    return events > MOST_DUMPED_EVENTS;
}

/* Whatever loads goes through one more command, chosen by its size. */
static void report(size_t size, bool has_events) {
    const char *const *const COMMANDS[] = {
        WORDS("qprof", "summarize", INPUT, "-j1", "--json", "--per-core"),
        WORDS("qprof", "summarize", INPUT, "-j1", "--csv"),
        WORDS("qprof", "diff", INPUT, INPUT, "-j1"),
        WORDS("qprof", "roofline", INPUT, "-j1", "--machine", "qc-p"),
        WORDS("qprof", "export", INPUT, "-j1", "-o", "-"),
        WORDS("qprof", "export", INPUT, "-j1", "-o", "-", "--max-events", "100"),
        WORDS("qprof", "plot", "timeline", INPUT, "-j1", "-o", "chart.gp"),
        WORDS("qprof", "plot", "breakdown", INPUT, "-j1", "-o", "chart.gp"),
        WORDS("qprof", has_events && dump_is_long() ? "check" : "dump", INPUT, "-j1"),
        WORDS("qprof", "hotspots", INPUT, "-j1"),
        WORDS("qprof", "pipeline", INPUT, "-j1"),
    };
    if (run(WORDS("qprof", "summarize", INPUT, "-j1")) != 2 || has_events)
        run(COMMANDS[size % (COUNT_OF(COMMANDS) - (has_events ? 0 : 3))]);
}

static void fuzz_profile(const uint8_t *bytes, size_t size) {
    write_bytes(INPUT, bytes, size);
    report(size, false);
}

static void fuzz_container(const uint8_t *bytes, size_t size) {
    write_bytes(INPUT, bytes, size);
    report(size, true);
}

static void fuzz_records(const uint8_t *bytes, size_t size) {
    fuzz_write_records(INPUT, bytes, size);
    report(size, true);
}

static void fuzz_block(const uint8_t *bytes, size_t size) {
    fuzz_write_block(INPUT, bytes, size);
    report(size, true);
}

/* What pack accepts, dump must read. */
static void fuzz_events(const uint8_t *bytes, size_t size) {
    unlink(INPUT);
    if (run(WORDS("qtrace", "pack", write_bytes("events", bytes, size), "-o", INPUT)) != 0)
        return;
    if (run(WORDS("qprof", "dump", INPUT, "-j1")) != 0)
        abort();
    report(size, true);
}

static void fuzz_buckets(const uint8_t *bytes, size_t size) {
    write_text(INPUT, "[{\"name\": \"default\", \"data\": {\"TotalCycles\": 9, "
                      "\"ExecCycles\": {\"MAC\": 4}, \"StallCycles\": {\"MEU\": 5}}}]");
    run(WORDS("qprof", "summarize", INPUT, "--buckets", write_bytes("map", bytes, size)));
}

/* Whatever loads is simulated if it is short, and must leave a trace that is whole. */
static void simulate(const char *machine_name, struct workload_options options) {
    static struct workload workload;
    struct error error;
    struct machine machine;
    struct source source = {0};
    machine_init(&machine);
    workload = (struct workload){0};
    if (machines_load(&machine, machine_name, &error) && machine.cores <= MOST_CORES &&
        source_open(&source, INPUT, &error) &&
        workload_load(&workload, &source, &machine, options, &error) &&
        workload.instructions <= MOST_INSTRUCTIONS) {
        qtrace_writer *writer = qtrace_open("/dev/null", &(qtrace_options){.threads = 1}, NULL);
        bool ran = workload_run(&workload, trace_sink(writer),
                                (struct simulation_options){.threads = 1}, &error);
        if (!qtrace_close(writer, NULL) && ran)
            abort();
    }
    workload_release(&workload);
    source_close(&source);
    machine_release(&machine);
}

static void fuzz_workload(const uint8_t *bytes, size_t size) {
    write_bytes(INPUT, bytes, size);
    simulate("qc-p", (struct workload_options){0});
}

static void fuzz_config(const uint8_t *bytes, size_t size) {
    write_bytes(INPUT, bytes, size);
    simulate("qc-p",
             (struct workload_options){.tokens = 3, .layers = size / 2 % 2, .decode = size % 2});
}

static void fuzz_amdgpu(const uint8_t *bytes, size_t size) {
    write_bytes(INPUT, bytes, size);
    simulate("gfx1010", (struct workload_options){.iterations = 2});
}

static void fuzz_machine(const uint8_t *bytes, size_t size) {
    write_text(INPUT,
               size % 2 ? "Layer,M,N,K\na,20,30,40\n" : "v_log_f32 v0, v0\nv_add_f32 v1, v0, v0\n");
    simulate(write_bytes("./machine.json", bytes, size), (struct workload_options){0});
}

const struct fuzz_target FUZZ_TARGETS[] = {
    {"container", "tests/format/golden/*.qtr", fuzz_container},
    {"records", "", fuzz_records},
    {"block", "", fuzz_block},
    {"events", "samples/events.csv tests/format/golden/*.csv", fuzz_events},
    {"chimera_json", "samples/profiles/chimera*.json", fuzz_profile},
    {"chimera_log", "samples/profiles/chimera*.log", fuzz_profile},
    {"ascend", "samples/profiles/ascend*", fuzz_profile},
    {"nsight", "samples/profiles/nsight*", fuzz_profile},
    {"chrome", "samples/profiles/pytorch*", fuzz_profile},
    {"gem5", "samples/profiles/gem5*", fuzz_profile},
    {"buckets", "samples/four_buckets.json analyze/model/standard_buckets.json", fuzz_buckets},
    {"machine", "sim/machines/*.json", fuzz_machine},
    {"topology", "samples/small_cnn.csv", fuzz_workload},
    {"operators", "samples/encoder.json sim/workload/example.json", fuzz_workload},
    {"config", "samples/tiny_llama.json", fuzz_config},
    {"onnx", "samples/*.onnx", fuzz_workload},
    {"qasm", "samples/*.qasm", fuzz_workload},
    {"amdgpu", "samples/*.s", fuzz_amdgpu},
    {NULL, NULL, NULL},
};

size_t fuzz_each_case(const struct fuzz_target *target,
                      void (*use)(const uint8_t *bytes, size_t size)) {
    size_t count = 0;
    const char *globs = text_printf("tests/fuzz/cases/%s/* %s", target->name, target->seeds);
    for (size_t length; *globs; globs += length + (globs[length] == ' ')) {
        glob_t found = {0};
        length = strcspn(globs, " ");
        glob(source_path(text_printf("%.*s", (int)length, globs)), 0, NULL, &found);
        for (size_t i = 0, size; i < found.gl_pathc; i++, count++) {
            const char *bytes = read_file(found.gl_pathv[i], &size);
            use((const uint8_t *)bytes, size);
        }
        globfree(&found);
    }
    return count;
}

#include "cli/qprof/replay.h"

#include "base/text/decimal.h"
#include "cli/qprof/scratch.h"
#include "sim/workload/workload.h"

struct replay {
    const struct trace *recorded;
    struct machine machine;
    struct scratch list, assembly, trace;
    struct source list_source, assembly_source;
    struct workload operators, program;
    struct kernel_lines lines;
    qtrace_writer *writer;
};

static bool load_operators(struct replay *replay, struct error *error) {
    const struct catalog *catalog = &replay->recorded->catalog;
    const char *iterations = catalog->description[DESCRIPTION_ITERATIONS];
    struct workload_options options = {0};
    struct text digits = text_of(iterations ? iterations : "");
    decimal_take_digits(&digits, &options.iterations);
    if (!scratch_open(&replay->list, error))
        return false;
    for (size_t i = 0; i < catalog->names[SPACE_WORKLOAD].count; i++)
        fputs(catalog->names[SPACE_WORKLOAD].items[i].text, replay->list.file);
    return machine_parse(&replay->machine, catalog->description[DESCRIPTION_MACHINE], "its machine",
                         true, error) &&
           scratch_read(&replay->list, &replay->list_source, "its workload", error) &&
           workload_load(&replay->operators, &replay->list_source, &replay->machine, options,
                         error);
}

static bool load_program(struct replay *replay, struct error *error) {
    return scratch_open(&replay->assembly, error) &&
           workload_print(&replay->operators, replay->assembly.file, &replay->lines, error) &&
           scratch_read(&replay->assembly, &replay->assembly_source, "its program", error) &&
           workload_load(&replay->program, &replay->assembly_source, &replay->machine,
                         (struct workload_options){0}, error);
}

/* The last kernel that starts at or before the line. */
static tensor_id kernel_at(const struct kernel_lines *lines, uint64_t line) {
    size_t low = 0, high = lines->count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(lines->items[middle].line <= line ? &low : &high) = middle;
    }
    return lines->items[low].head;
}

/* Defines a name, with a site's operator in place of its file. */
static qtrace_id define(void *context, qtrace_kind kind, const char *name) {
    const struct replay *replay = context;
    struct text place = text_of(name);
    text_take_until(&place, ':');
    const char *from_line = place.bytes;
    uint64_t line;
    if (kind != QTRACE_SITE || !decimal_take_digits(&place, &line))
        return qtrace_define(replay->writer, kind, name);
    struct buffer path = {0};
    char site[1024];
    graph_append_path(&replay->operators.graph, kernel_at(&replay->lines, line), &path);
    snprintf(site, sizeof site, "%.512s:%s", path.size ? buffer_text(&path) : "operator",
             from_line);
    buffer_release(&path);
    return qtrace_define(replay->writer, kind, site);
}

static void *get_core(void *context, uint32_t index) {
    return qtrace_get_core(((const struct replay *)context)->writer, index);
}

static bool failed(void *context) {
    return qtrace_failed(((const struct replay *)context)->writer);
}

static bool record(struct replay *replay, unsigned threads, struct progress_line *progress,
                   struct error *error) {
    char *const *description = replay->recorded->catalog.description;
    uint64_t iterations = replay->operators.options.iterations;
    qtrace_options options = {.machine = description[DESCRIPTION_MACHINE],
                              .buckets = description[DESCRIPTION_BUCKETS],
                              .producer = description[DESCRIPTION_PRODUCER],
                              .workload = description[DESCRIPTION_WORKLOAD],
                              .iterations = description[DESCRIPTION_ITERATIONS] ? iterations : 0};
    qtrace_error cause;
    if (!scratch_open(&replay->trace, error))
        return false;
    replay->writer =
        qtrace_open_annotated(replay->trace.path, &options, description[DESCRIPTION_OPTIONS],
                              description[DESCRIPTION_NOTES], &cause);
    if (!replay->writer)
        return FAIL(error, "%s", cause.message);
    struct sink sink = trace_sink(replay->writer);
    sink.context = replay;
    sink.define = define;
    sink.get_core = get_core;
    sink.failed = failed;
    struct simulation_options simulation = {
        .threads = threads, .progress = progress_line_start(progress, "simulating with sites")};
    bool ok = workload_run(&replay->program, sink, simulation, error);
    progress_line_finish(progress);
    bool closed = qtrace_close(replay->writer, &cause);
    return ok && (closed || FAIL(error, "in $TMPDIR: %s", cause.message));
}

/* The cycle at which each core ends, summed. */
static uint64_t sum_core_ends(const struct catalog *catalog) {
    uint64_t sum = 0, end = 0;
    for (size_t i = 0; i < catalog->blocks.count; i++) {
        const struct block_summary *block = &catalog->blocks.items[i].summary;
        end = MAX(end, block->last_cycle);
        if (i + 1 == catalog->blocks.count ||
            catalog->blocks.items[i + 1].summary.core != block->core) {
            sum += end;
            end = 0;
        }
    }
    return sum;
}

static bool replace_trace(const struct replay *replay, struct trace *trace, struct source *source,
                          struct error *error) {
    const char *name = source->name;
    uint64_t recorded = sum_core_ends(&trace->catalog);
    trace_close(trace);
    source_close(source);
    return scratch_read(&replay->trace, source, name, error) && trace_open(trace, source, error) &&
           (sum_core_ends(&trace->catalog) == recorded ||
            FAIL(error, "this release runs it in other cycles; record it again"));
}

bool replay_with_sites(struct trace *trace, struct source *source, unsigned threads,
                       struct progress_line *progress, struct error *error) {
    const struct catalog *catalog = &trace->catalog;
    if (catalog->names[SPACE_SITE].count || !catalog->names[SPACE_WORKLOAD].count ||
        !catalog->description[DESCRIPTION_MACHINE])
        return true;
    struct replay replay = {.recorded = trace};
    const char *name = source->name;
    machine_init(&replay.machine);
    bool ok = ((trace->has_end && trace->ending == ENDING_WHOLE) ||
               FAIL(error, "the trace is incomplete; record it again")) &&
              load_operators(&replay, error) && load_program(&replay, error) &&
              record(&replay, threads, progress, error) &&
              replace_trace(&replay, trace, source, error);
    free(replay.lines.items);
    workload_release(&replay.program);
    workload_release(&replay.operators);
    source_close(&replay.assembly_source);
    source_close(&replay.list_source);
    scratch_close(&replay.trace);
    scratch_close(&replay.assembly);
    scratch_close(&replay.list);
    machine_release(&replay.machine);
    return ok ||
           FAIL_AT(error, "%s: cannot simulate its operators again to find their sites", name);
}

#include "tests/sim/onnx_lowered.h"

#include "sim/workload/readers.h"
#include "tests/sim/simulated.h"

const struct graph *graph_of_file(const char *path, struct error *error) {
    static struct workload workload;
    graph_release(&workload.graph);
    notes_release(&workload.notes);
    struct source source;
    require(source_open(&source, path, error));
    bool ok = onnx_read(&workload, &source, error);
    source_close(&source);
    return ok ? &workload.graph : NULL;
}

void assert_runs(const char *path, const struct graph *graph, const char *const *settings) {
    const struct profile *profile = simulate((struct trial){.path = path, .settings = settings});
    const struct row *whole = &profile->regions.items[WHOLE_RUN].row;
    if (total_amount(profile, "macs") != (int64_t)graph->macs || whole->cycles <= 0 ||
        metrics_breakdown(profile, whole).unattributed != 0)
        fail_msg("%s: its MACs or its cycles do not add up", path);
}

const struct graph *graph_of(const char *text) {
    struct error error;
    const struct graph *graph = graph_of_file(onnx_write("model.onnx", text), &error);
    assert_ok(graph);
    assert_runs("model.onnx", graph, NULL);
    return graph;
}

const char *kinds_in(const struct graph *graph) {
    const char *kinds = "";
    for (size_t i = 0; i < graph->operators.count; i++)
        kinds = text_printf("%s%s%s", kinds, i ? " " : "",
                            OPERATOR_TRAITS[operation_at(graph, i)->kind].name);
    return kinds;
}

const char *paths_in(const struct graph *graph) {
    struct buffer paths = {0};
    for (tensor_id id = 0; id < graph->operators.count; id++) {
        buffer_append_text(&paths, id ? " " : "");
        graph_append_path(graph, id, &paths);
    }
    const char *text = text_printf("%s", buffer_text(&paths));
    buffer_release(&paths);
    return text;
}

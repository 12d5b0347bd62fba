/* Reads ONNX files as far as their graphs, for tests. */
#pragma once

#include "sim/graph/graph.h"
#include "tests/support/onnx_writer.h"
#include "tests/support/support.h"

/* The graph lives until the next call. NULL if the file is refused. */
const struct graph *graph_of_file(const char *path, struct error *error);

/* Fails the test unless simulating the file gives the graph's MACs and attributes every cycle. */
void assert_runs(const char *path, const struct graph *graph, const char *const *settings);

/* Both of those, for a model's text. */
const struct graph *graph_of(const char *text);

/* Such as "conv add relu"; and the operators' paths, in the same form. */
const char *kinds_in(const struct graph *graph);
const char *paths_in(const struct graph *graph);

static inline const struct operation *operation_at(const struct graph *graph, size_t index) {
    require(index < graph->operators.count);
    return &graph->operators.items[index].operation;
}

#define assert_kinds(text, kinds) assert_string_equal(kinds_in(graph_of(text)), kinds)

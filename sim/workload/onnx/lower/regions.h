/* The module that each node belongs to, which becomes the groups around its operators. */
#pragma once

#include "sim/graph/graph.h"
#include "sim/workload/onnx/model.h"

struct regions {
    struct graph *graph;
    struct names modules; /* a tree: a name's tag is its parent, and NO_INDEX is the whole model */
    uint32_t *of_nodes;
    uint32_t open;
};

/* Release it whatever this returns. */
bool regions_init(struct regions *regions, const struct onnx_model *model, struct graph *graph,
                  struct error *error);

/* It closes the groups that are open. */
void regions_release(struct regions *regions);

/* Closes and opens groups until the node's module is the open one. */
bool regions_enter(struct regions *regions, const struct onnx_node *node, struct error *error);

/* The node's name without its module. An unnamed node goes by its type and its place. */
void regions_append_name(const struct onnx_node *node, struct buffer *name);

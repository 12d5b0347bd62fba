/* Finds the operators that exporters write as several nodes. Patterns follow edges, so the order of
 * the nodes does not matter. */
#pragma once

#include "sim/workload/onnx/lower/edges.h"
#include "sim/workload/onnx/lower/lowering.h"

/* Whether a node only changes the precision of numbers: a cast between floats, or a quantiser. */
bool only_changes_precision(const struct onnx_node *node);

static inline bool is_scalar_constant(const struct onnx_value *value) {
    return value->is_constant && elements_of(value) == 1;
}

/* Whether a norm, an activation, a rotation or a rescaling ends at the node. */
bool match_pattern(const struct onnx_node *last, struct match *match);

/* If attention starts at the node, returns the node at which it ends; otherwise NULL. */
const struct onnx_node *match_attention(const struct onnx_node *first, struct match *match);

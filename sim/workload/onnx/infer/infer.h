/* Gives a node's outputs their types and shapes, and their elements where those can be folded. */
#pragma once

#include "sim/workload/onnx/model.h"

struct inference {
    struct onnx_node *node;
    struct arena *arena;
    struct error *error;
    bool is_upper_bound; /* set where this node's sizes depend on data */
};

/* `domain` is empty for the standard one. */
bool infer_find_operator(struct text domain, struct text name, enum onnx_operator *type);

/* Errors do not name the node. */
bool infer_node(struct inference *inference);

/* An axis from 0, given one that may count from the end. */
bool infer_axis(int64_t stated, int rank, int *axis, struct error *error);

/* Fails, saying why the elements of a value are unknown and what to do. `what` is what depends on
 * them, such as "its shape". */
bool infer_fail_unknown(const struct onnx_value *value, const char *what, struct error *error);

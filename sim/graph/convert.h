/* Runs a model as if it had been converted to other types. */
#pragma once

#include "sim/graph/graph.h"

/* A type of TYPE_NONE changes nothing. */
struct conversion {
    struct storage all;     /* of activations and weights; indexes and masks keep their types */
    struct storage weights; /* of matmuls and convolutions */
    struct storage kv;      /* attention's keys and values */
};

void graph_convert(struct graph *graph, struct conversion conversion);

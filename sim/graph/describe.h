/* Operators in words, for tables and traces. */
#pragma once

#include "sim/graph/fusion.h"

/* Such as "512×768 @ 768×3072", or "224×224×3 → 112×112×64, 7×7/2" for a stride of 2. */
void describe_shape(const struct operation *operation, struct buffer *text);

/* One type if they are all the same. Otherwise the inputs', and the output's after an arrow. */
void describe_types(const struct graph *graph, tensor_id id, struct buffer *text);

/* A fused operator's name, or else its kind. Beside the head "conv1", "conv1.bias" is "bias". */
const char *describe_fused_name(const struct fusion *fusion, tensor_id id);

/* Those of all that are fused into a head. */
void describe_epilogue(const struct fusion *fusion, tensor_id head, struct buffer *text);

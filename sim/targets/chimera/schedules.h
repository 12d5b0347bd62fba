/* The schedules. Each writes an operation's program, or returns false if no tile fits.
 *
 * They look at the machine's shape and capacities, never at its bandwidths or latencies. A sweep
 * of those therefore compares one program, and more bandwidth is never slower. */
#pragma once

#include "sim/targets/chimera/kernel.h"

bool matmul_write(const struct operation *operation, struct kernel *kernel);
bool convolution_write(const struct operation *operation, struct kernel *kernel);
bool attention_write(const struct operation *operation, struct kernel *kernel);

/* Depthwise convolution and pooling, which take each channel's plane by itself. */
bool planar_write(const struct operation *operation, struct kernel *kernel);

/* Norms and softmax, which need statistics of a whole row. */
bool rowwise_write(const struct operation *operation, struct kernel *kernel);

extern const struct recipe ADD_RECIPE, MULTIPLY_RECIPE, RELU_RECIPE, SILU_RECIPE, GELU_RECIPE,
    SWIGLU_RECIPE, QUANTISE_RECIPE, ROTARY_RECIPE;
bool elementwise_write(const struct operation *operation, const struct recipe *recipe,
                       struct kernel *kernel);
bool embedding_write(const struct operation *operation, struct kernel *kernel);

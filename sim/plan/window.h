/* The inputs that the outputs of a convolution or a pool read. */
#pragma once

#include "sim/graph/operation.h"

/* The same window over only the rows and columns that it reads: those that a stride steps over are
 * left out. */
struct sliding_window window_without_skipped(struct sliding_window window);

/* The part of the input pixels that belongs to `outputs`, if none is read twice. */
uint64_t window_own_inputs(const struct sliding_window *window, uint64_t outputs);

/* The input pixels that `outputs` neighbouring outputs read, in one plane or several. That is
 * their own and a halo. */
uint64_t window_inputs(const struct sliding_window *window, uint64_t outputs);

/* The pixels that one row of outputs shares with the next. */
uint64_t window_shared_inputs(const struct sliding_window *window);

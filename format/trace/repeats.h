/* Checks a block's repeats, and works out what readers need to multiply or skip them. */
#pragma once

#include "format/trace/trace.h"

/* Reads the block once and fills in `block->repeats`, or sets `block->malformed`. A block with
 * repeats must go through this before it is decoded; trace_scan sees to that. */
void repeats_measure(const struct trace *trace, struct block *block);

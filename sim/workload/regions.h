/* The regions of a workload's tree, with what a trace stores of the operators in them. */
#pragma once

#include "sim/workload/workload.h"

/* Defines each node's region in the sink. Gives the ids by node, 0 where a node has no region; or
 * NULL. Free them. */
qtrace_id *regions_define(const struct workload *workload, struct sink sink, struct error *error);

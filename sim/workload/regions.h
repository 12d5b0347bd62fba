/* The regions of a workload's tree, with what a trace stores of the operators in them. */
#pragma once

#include "sim/workload/workload.h"

/* Gives each kernel without a name that of its kind, unless the region around it holds nothing but
 * such kernels of one kind. So every cycle has one type of operator. */
bool regions_name_kernels(struct workload *workload, struct error *error);

/* Defines each node's region in the sink. Gives the ids by node, 0 where a node has no region; or
 * NULL. Free them. */
qtrace_id *regions_define(const struct workload *workload, struct sink sink, struct error *error);

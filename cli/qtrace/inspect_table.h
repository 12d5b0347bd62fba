/* A workload's operators as tables for people to read. */
#pragma once

#include "report/output/page.h"
#include "sim/workload/workload.h"

/* If the workload has been planned, a column says which tensors stay on chip. */
bool inspect_table_print(struct page *page, const struct workload *workload, struct error *error);

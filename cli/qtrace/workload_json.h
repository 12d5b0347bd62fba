/* A graph as a JSON list of operators, which reads back as the same graph. */
#pragma once

#include "sim/workload/workload.h"

/* Appends the list, with an operator to a line. */
bool workload_json(const struct workload *workload, struct buffer *text, struct error *error);

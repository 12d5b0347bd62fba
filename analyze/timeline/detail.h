/* Writes every region and slice of a timeline's window, from a second reading of its blocks. */
#pragma once

#include "analyze/timeline/budget.h"

bool detail_write(const struct timeline_budget *budget, struct timeline_sink *sink,
                  struct error *error);

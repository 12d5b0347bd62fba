/* Writes every region and slice of a timeline's window, from a second reading of its blocks. */
#pragma once

#include "analyze/timeline/budget.h"
#include "report/export/chrome.h"

bool detail_write(struct chrome_sink *sink, const struct timeline_budget *budget,
                  struct error *error);

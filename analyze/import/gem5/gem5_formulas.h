/* The formulas of gem5's ComputeUnitStats, and the figures that reports show unasked. */
#pragma once

#include "analyze/model/counters.h"

/* Defines each one whose inputs are among the counters. */
bool gem5_formulas_define(struct counters *counters, struct error *error);

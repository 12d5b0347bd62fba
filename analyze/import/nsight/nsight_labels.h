/* The details page shows many metrics under labels, such as "Duration". This gives their names. */
#pragma once

#include "base/buffer.h"
#include "base/text/text.h"

#define METRIC_SECONDS "gpu__time_duration.sum"
#define METRIC_CYCLES "gpc__cycles_elapsed.max"
#define METRIC_CLOCK "gpc__cycles_elapsed.avg.per_second"
#define METRIC_DRAM_CLOCK "dram__cycles_elapsed.avg.per_second"
#define METRIC_ACTIVE_CYCLES "sm__cycles_active.avg"
#define METRIC_WARP_LATENCY "smsp__average_warp_latency_per_inst_issued.ratio"
#define STALL_RATIO_PREFIX "smsp__average_warps_issue_stalled_"
#define STALL_RATIO_SUFFIX "_per_issue_active.ratio"

/* The endings of percentages: of the cycles in which an SM has work, and of all cycles. */
#define OF_ACTIVE ".avg.pct_of_peak_sustained_active"
#define OF_ELAPSED ".avg.pct_of_peak_sustained_elapsed"

/* Appends the metric's name. An unknown label becomes "Section: Label". */
void nsight_metric_name(struct buffer *name, struct text section, struct text label,
                        struct text unit);

#include "report/plot/chart.h"

const struct chart *const CHARTS[CHART_KINDS] = {[CHART_BREAKDOWN] = &BREAKDOWN_CHART,
                                                 [CHART_STALLS] = &STALLS_CHART,
                                                 [CHART_ROOFLINE] = &ROOFLINE_CHART,
                                                 [CHART_TIMELINE] = &TIMELINE_CHART,
                                                 [CHART_DIFF] = &DIFF_CHART};

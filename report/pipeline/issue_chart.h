/* The timeline of `qprof pipeline`: a row for each execution, and a character for each cycle. */
#pragma once

#include "analyze/sites/issue_log.h"
#include "report/hotspots/site_text.h"

void issue_chart_print(struct page *page, const struct site_labels *labels,
                       const struct issue_log *log);

/* The keys "timeline", "timeline_core" and "timeline_cut" of an open object. */
void issue_chart_json(struct json_writer *json, const struct site_profile *sites,
                      const struct issue_log *log);

/* A row for each slice. */
void issue_chart_csv(struct stream *stream, const struct site_profile *sites,
                     const struct issue_log *log);

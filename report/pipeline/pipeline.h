/* What `qprof pipeline` prints. Scripts rely on the JSON keys in docs/reference/outputs.md. */
#pragma once

#include "analyze/sites/issue_log.h"
#include "report/hotspots/site_text.h"

/* The totals, the units, the pressure of the `most` costliest sites, and the timeline. */
bool pipeline_print(struct page *page, const struct site_profile *sites,
                    const struct issue_log *log, size_t most, struct error *error);

void pipeline_json(struct stream *stream, const struct site_profile *sites,
                   const struct issue_log *log);

/* The pressure of an iteration, and of every site. */
void pipeline_csv(struct stream *stream, const struct site_profile *sites);

/* The timeline alone, as a table. */
void issue_chart_print(struct page *page, const struct site_labels *labels,
                       const struct issue_log *log);

/* The keys "timeline", "timeline_core" and "timeline_cut" of an open object. */
void issue_chart_json(struct json_writer *json, const struct site_profile *sites,
                      const struct issue_log *log);

/* A row for each slice. */
void issue_chart_csv(struct stream *stream, const struct site_profile *sites,
                     const struct issue_log *log);

/* What `qprof pipeline` prints. The JSON keys are a promise to scripts: see docs/hotspots.md. */
#pragma once

#include "analyze/sites/issue_log.h"
#include "analyze/sites/site_profile.h"
#include "report/output/page.h"

/* The totals, the units, the pressure of the `most` costliest sites, and the timeline. */
bool pipeline_print(struct page *page, const struct site_profile *sites,
                    const struct issue_log *log, size_t most, struct error *error);

void pipeline_json(struct stream *stream, const struct site_profile *sites,
                   const struct issue_log *log);

/* The pressure of an iteration, and of every site. */
void pipeline_csv(struct stream *stream, const struct site_profile *sites);

/* What `qprof hotspots` prints. Scripts rely on the JSON keys in docs/reference/outputs.md. */
#pragma once

#include "analyze/sites/site_profile.h"
#include "report/output/page.h"

/* The `most` costliest sites with what they wait for, then those that are most waited for. */
bool hotspots_print(struct page *page, const struct site_profile *sites, size_t most,
                    struct error *error);

/* Every site, the costliest first. */
bool hotspots_json(struct stream *stream, const struct site_profile *sites, struct error *error);
bool hotspots_csv(struct stream *stream, const struct site_profile *sites, struct error *error);

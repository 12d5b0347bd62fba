/* The pass over a trace's blocks that gives a site profile its sums. */
#pragma once

#include "analyze/sites/site_profile.h"

/* Gives every site a row, without its `site`, `caused` and `waits`, and fills the rest of the
 * profile. `instructions` is the trace's own count, or 0, and `iterations` is inferred, or 0. */
bool site_scan(struct site_profile *sites, struct trace *trace, const struct load_options *options,
               struct error *error);

/* While every site has a row. That of site 0 is the last. */
static inline struct site_row *site_scan_row(const struct site_profile *sites, uint32_t site) {
    return &sites->rows.items[(site ? site : sites->rows.count) - 1];
}

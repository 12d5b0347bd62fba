/* Fills a site profile from a trace's blocks. */
#pragma once

#include "analyze/sites/site_profile.h"

/* `profile` describes the trace. It and the scope must outlive `sites`. It is an error if the scope
 * holds nothing. Call site_profile_release whatever this returns. */
bool site_scan(struct site_profile *sites, struct trace *trace, const struct profile *profile,
               const struct scope *scope, const struct load_options *options, struct error *error);

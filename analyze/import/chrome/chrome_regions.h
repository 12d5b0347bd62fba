/* Fills a profile's regions and tasks from a Chrome trace whose slices are nested. */
#pragma once

#include "analyze/import/chrome/chrome_nesting.h"
#include "analyze/model/builder.h"

/* The trace must have a slice left. */
bool chrome_fill_regions(struct profile *profile, const struct chrome_trace *trace,
                         const struct chrome_nesting *nesting, struct error *error);

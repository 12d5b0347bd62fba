/* The few things most worth a user's attention in a run. docs/reference/metrics.md gives the rules.
 */
#pragma once

#include "analyze/findings/kinds.h"
#include "analyze/metrics/selection.h"

enum { MOST_FINDINGS = 5 };

struct findings {
    struct finding items[MOST_FINDINGS]; /* the largest loss first */
    size_t count;
};

/* Looks at the selected regions or, if the selection is not filtered, at the whole run.
 * The straggler is reported if it is one of the profile's devices. */
bool findings_find(struct findings *findings, const struct profile *profile,
                   const struct selection *selection, const struct straggler *straggler,
                   struct error *error);

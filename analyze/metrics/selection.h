/* Which regions a report is about. Choosing never changes a region's figures. */
#pragma once

#include "analyze/model/profile.h"

struct globs {
    const char **items;
    size_t count, capacity;
};

/* Whether a glob, or the very same text, matches. */
bool globs_match(const struct globs *globs, const char *text);

/* Fails, saying that nothing matches. `where` is empty, or narrows that: " in those cycles". */
bool globs_refuse(const struct globs *globs, const char *where, struct error *error);

enum pick { PICK_NONE, PICK_MATCHED, PICK_INSIDE /* a region that matched */ };

struct selection {
    uint8_t *picks;    /* an enum pick for each region; WHOLE_RUN's is PICK_NONE */
    size_t count;      /* of regions picked */
    uint32_t *ranking; /* only from selection_largest(): those regions, the longest first */
    bool filtered;     /* there were globs */
};

/* Picks the regions whose name or path matches, and all inside them. With no globs, every
 * top-level region matches. Release the selection whatever the result. */
bool selection_init(struct selection *selection, const struct profile *profile,
                    const struct globs *globs, struct error *error);

/* Picks the `most` longest regions of another selection; each has its picked parents with it.
 * Release `largest` whatever the result. */
bool selection_largest(struct selection *largest, const struct selection *selection,
                       const struct profile *profile, size_t most, struct error *error);

/* Sums the tallies, counters and core cycles of the regions that matched. Free
 * `sum->tallies.items` and `sum->counters.items`. */
bool selection_sum(const struct selection *selection, const struct profile *profile,
                   struct row *sum, struct error *error);

void selection_release(struct selection *selection);

/* Takes off a histogram the cycles in which a unit's repeated slices overlap. The parts are
 * gathered into an outline, so that one walk over the bins serves many. */
#pragma once

#include "analyze/import/trace/overlaps.h"
#include "analyze/timeline/repeats/curve.h"

/* Set `series_of`, and the rest to zero. The caller frees `parts.items`. */
struct doubled {
    const uint8_t *series_of;
    struct bin_row row; /* that the parts are for */
    struct outline parts;
    struct nest nest; /* the repeats that are open in `parts` */
};

/* Takes a part as overlaps_remove gives it. `curves` is working memory. */
bool doubled_add(struct doubled *doubled, struct curves *curves, struct bin_row row,
                 const struct busy_slice *part, const struct passes *passes, struct error *error);

/* After the last part. */
bool doubled_flush(struct doubled *doubled, struct curves *curves, struct error *error);

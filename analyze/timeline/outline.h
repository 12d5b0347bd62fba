/* Joins the blocks' regions, in order, into those of the run. It keeps a bounded number, by
 * folding as it goes, and remembers where each region ends that outlasts a block. */
#pragma once

#include "analyze/timeline/digest.h"

/* A region that is open at the end of some block. */
struct crossing {
    uint64_t end;
    uint32_t parent; /* or NO_INDEX */
};

struct block_link {
    uint32_t innermost; /* the crossing open at the block's end, or NO_INDEX */
    uint32_t continued; /* how many of its spans an earlier block has given already */
};

struct outline {
    ARRAY(struct span) spans; /* by core, then in order of begin */
    uint32_t rank_limit;      /* from this rank up they are folded */
    uint64_t count;           /* of the regions in the window, folded or not */

    struct window window;
    size_t most_spans;
    ARRAY(struct crossing) crossings;
    struct block_link *links; /* by block */
    /* The core so far. */
    uint64_t totals[BUCKETS];
    uint64_t latest_end; /* of the regions open, if no block continues them */
    uint32_t core, depth;
    uint32_t open_spans[LIMIT_NESTING], open_crossings[LIMIT_NESTING];
};

/* Release it whatever the result. */
bool outline_init(struct outline *outline, struct window window, size_t blocks, size_t most_spans,
                  struct error *error);
void outline_release(struct outline *outline);

/* Takes the next block. `goes_on` if its core's next block is passed over for lying after the
 * window. */
bool outline_add(struct outline *outline, const struct digest *digest, bool goes_on,
                 struct error *error);

/* After the last block: leaves only spans that are in the window and below the rank limit. */
void outline_finish(struct outline *outline);

/* For a second reading of a block: gives the spans that it leaves open their ends. Returns how
 * many of its first spans belong to earlier blocks. */
uint32_t outline_complete(const struct outline *outline, struct digest *digest);

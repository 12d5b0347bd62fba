/* Joins the blocks' regions, in order, into those of the run. It keeps a bounded number, by
 * folding as it goes, and remembers where each region ends that outlasts a block. */
#pragma once

#include "analyze/timeline/block_bins.h"

/* A region that is open at the end of some block. */
struct long_call {
    uint64_t end;
    uint32_t parent; /* or NO_INDEX */
};

struct block_link {
    uint32_t innermost; /* the long_call open at the block's end, or NO_INDEX */
    uint32_t continued; /* how many of its calls an earlier block has given already */
};

struct call_list {
    ARRAY(struct region_call) calls; /* by core, then in order of begin */
    uint32_t fold_limit;             /* from this score up they are folded */
    uint64_t count;                  /* of the regions in the window, folded or not */

    struct window window;
    size_t most_calls;
    ARRAY(struct long_call) long_calls;
    struct block_link *links; /* by block */
    /* The core so far. */
    uint64_t totals[BUCKETS];
    uint64_t latest_end; /* of the regions open, if no block continues them */
    uint32_t core, depth;
    uint32_t open_calls[LIMIT_NESTING], open_long_calls[LIMIT_NESTING];
};

/* Release it whatever the result. */
bool call_list_init(struct call_list *call_list, struct window window, size_t blocks,
                    size_t most_calls, struct error *error);
void call_list_release(struct call_list *call_list);

/* Takes the next block. `goes_on` if its core's next block is passed over for lying after the
 * window. */
bool call_list_add(struct call_list *call_list, const struct block_bins *binned, bool goes_on,
                   struct error *error);

/* After the last block: leaves only calls that are in the window and below the score limit. */
void call_list_finish(struct call_list *call_list);

/* For a second reading of a block: gives the calls that it leaves open their ends. Returns how
 * many of its first calls belong to earlier blocks. */
uint32_t call_list_complete(const struct call_list *call_list, struct block_bins *binned);

/* Joins the blocks' calls of regions into one list for the run. It keeps the highest fold limit
 * that leaves no more than `most_calls`, so that memory is bounded, and remembers the end of each
 * call that lasts beyond its block. */
#pragma once

#include "analyze/timeline/block_bins.h"

/* A call that is still open at the end of some block. */
struct long_call {
    uint64_t end;
    uint32_t parent; /* or NO_INDEX */
};

struct block_link {
    uint32_t innermost; /* the long call open at the block's end, or NO_INDEX */
    uint32_t continued; /* how many of its first calls are already listed from an earlier block */
};

struct call_list {
    ARRAY(struct region_call) calls; /* by core, then in order of begin */
    uint32_t fold_limit;             /* calls with this score or more are folded */
    uint64_t count;                  /* of the calls in the window, folded or not */

    struct window window;
    size_t most_calls;
    uint64_t *by_score, kept; /* the closed calls below the fold limit */
    struct curves curves;     /* of the buckets, in the repeat being added */
    ARRAY(struct long_call) long_calls;
    struct block_link *links; /* by block */
    /* The state of the current core. */
    uint64_t totals[BUCKETS];
    uint64_t latest_end; /* where the open calls end if no block continues them */
    uint32_t core, depth;
    uint32_t open_calls[LIMIT_NESTING], open_long_calls[LIMIT_NESTING];
};

/* Release it whatever the result. */
bool call_list_init(struct call_list *call_list, struct window window, size_t blocks,
                    size_t most_calls, struct error *error);
void call_list_release(struct call_list *call_list);

/* Adds the next block. Set `continues` if its core has later blocks, which lie after the window. */
bool call_list_add(struct call_list *call_list, struct block_bins *binned, bool continues,
                   struct error *error);

/* After the last block: leaves only calls that are in the window and below the fold limit. */
void call_list_finish(struct call_list *call_list);

/* For a second reading of a block: sets the ends of the calls that it leaves open. Returns how many
 * of its first calls were listed from earlier blocks. */
uint32_t call_list_complete(const struct call_list *call_list, struct block_bins *binned);

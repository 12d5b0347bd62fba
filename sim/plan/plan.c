#include "sim/plan/plan.h"

#include <math.h>

struct tensor_share share_of(const struct tensor_use *use, uint64_t elements, uint64_t columns,
                             uint64_t part_columns, bool exclusive) {
    elements = MIN(elements, use->elements);
    bool whole_rows = part_columns >= columns;
    return (struct tensor_share){storage_bytes(use->storage, elements), exclusive ? elements : 0,
                                 whole_rows ? 0 : columns, whole_rows ? 0 : part_columns};
}

struct tensor_share share_of_rows(const struct tensor_use *use, uint64_t part, uint64_t whole,
                                  bool exclusive) {
    return share_of(use, scale_up(use->elements, part, whole), 0, 0, exclusive);
}

void shortlist_init(struct shortlist *shortlist, size_t most) {
    shortlist->most = most;
    shortlist->count = 0;
    shortlist->plans[0].cycles = INFINITY;
}

void shortlist_offer(struct shortlist *shortlist, const struct plan *plan) {
    size_t place = shortlist->count;
    while (place > 0 && plan->cycles < shortlist->plans[place - 1].cycles)
        place--;
    if (place == shortlist->most || isinf(plan->cycles))
        return;
    shortlist->count += shortlist->count < shortlist->most;
    memmove(&shortlist->plans[place + 1], &shortlist->plans[place],
            (shortlist->count - place - 1) * sizeof *plan);
    shortlist->plans[place] = *plan;
}

const struct plan *plan_cache_find(const struct plan_cache *cache,
                                   const struct fused_operation *fused) {
    uint32_t index = names_find(&cache->operations, 0, (const char *)fused, sizeof *fused);
    return index == NO_INDEX ? NULL : &cache->plans.items[index];
}

bool plan_cache_add(struct plan_cache *cache, const struct fused_operation *fused,
                    const struct plan *plan, struct error *error) {
    uint32_t index;
    return ARRAY_RESERVE(&cache->plans, cache->plans.count + 1, error) &&
           names_add(&cache->operations, 0, (const char *)fused, sizeof *fused, &index, error) &&
           ARRAY_PUSH(&cache->plans, error, *plan);
}

void plan_cache_release(struct plan_cache *cache) {
    names_release(&cache->operations);
    free(cache->plans.items);
}

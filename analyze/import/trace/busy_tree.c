#include "analyze/import/trace/busy_tree.h"

/* A body's items that start more periods apart than this become repeats of their own. Otherwise
 * every pass between them would have to be looked at. */
enum { MOST_PERIODS_APART = 16 };

static int compare_items(const void *left, const void *right) {
    const struct busy_item *a = left, *b = right;
    if (a->group != b->group)
        return COMPARE(a->group, b->group);
    return a->slice.start != b->slice.start ? COMPARE(a->slice.start, b->slice.start)
                                            : COMPARE(a->slice.owner, b->slice.owner);
}

void busy_items_sort(struct busy_item *items, size_t count) {
    size_t sorted = 1;
    while (sorted < count && compare_items(&items[sorted - 1], &items[sorted]) <= 0)
        sorted++;
    if (sorted < count)
        qsort(items, count, sizeof *items, compare_items);
}

/* Makes one item of `size` sorted ones. `item` may be one of them. */
static bool fold(const struct busy_item *body, size_t size, const struct repeat *stated,
                 struct arena *arena, struct busy_item *item, struct error *error) {
    struct busy_repeat *repeat = arena_allocate(arena, 1, sizeof *repeat, error);
    if (!repeat)
        return false;
    *repeat = (struct busy_repeat){.count = stated->count,
                                   .period = stated->period,
                                   .is_disjoint = true,
                                   .size = size,
                                   .body = arena_allocate(arena, size, sizeof *repeat->body, error),
                                   .reaches =
                                       arena_allocate(arena, size, sizeof *repeat->reaches, error)};
    if (!repeat->body || !repeat->reaches)
        return false;
    uint64_t first = body->slice.start;
    for (size_t i = 0; i < size; i++) {
        const struct busy_repeat *inner = body[i].repeat;
        repeat->body[i] = body[i];
        uint64_t start = repeat->body[i].slice.start -= first;
        uint64_t end = repeat->body[i].slice.end -= first;
        repeat->is_disjoint &= start >= repeat->span && (!inner || inner->is_disjoint);
        repeat->longest = MAX(repeat->longest, inner ? inner->longest : end - start);
        repeat->reaches[i] = repeat->span = MAX(repeat->span, end);
    }
    repeat->is_disjoint &= repeat->span <= repeat->period;
    *item = (struct busy_item){
        {.start = first, .end = first + repeat->span + repeat_reach(stated)}, repeat, body->group};
    return true;
}

/* Replaces the items from `first` on, which are a repeat's body, by that repeat for each group. */
static bool close_repeat(struct busy_items *stack, size_t first, const struct repeat *stated,
                         struct arena *arena, struct error *error) {
    struct busy_item *items = stack->items;
    size_t count = stack->count;
    if (first == count)
        return true;
    busy_items_sort(items + first, count - first);
    stack->count = first;
    for (size_t end = first; first < count; first = end) {
        while (end < count && items[end].group == items[first].group &&
               (items[end].slice.start - items[first].slice.start) / MOST_PERIODS_APART <
                   stated->period)
            end++;
        if (!fold(items + first, end - first, stated, arena, &items[stack->count++], error))
            return false;
    }
    return true;
}

bool busy_tree_build(struct busy_slices *slices, const struct block *block, const uint32_t *groups,
                     struct arena *arena, struct busy_items *repeats, struct error *error) {
    size_t bodies[LIMIT_REPEAT_NESTING], depth = 0, count = slices->count;
    slices->count = 0;
    for (size_t i = 0; i < count; i++) {
        struct busy_slice slice = slices->items[i];
        if (slice.unit == BUSY_REPEAT) {
            bodies[depth++] = repeats->count;
        } else if (depth == 0) {
            slices->items[slices->count++] = slice;
        } else if (slice.unit == BUSY_REPEAT_END) {
            if (!close_repeat(repeats, bodies[--depth], &block->repeats[slice.owner], arena, error))
                return false;
        } else if (slice.start < slice.end) {
            struct busy_item item = {slice, NULL, groups ? groups[slice.unit] : slice.unit};
            if (!ARRAY_PUSH(repeats, error, item))
                return false;
        }
    }
    return true;
}

#include "analyze/sites/costs.h"

#include "base/limits.h"

enum { SITE_BITS = 24, MEASURE_BITS = 64 - 2 * SITE_BITS };
_Static_assert(LIMIT_SITES < 1 << SITE_BITS && LIMIT_CATEGORIES < 1 << MEASURE_BITS,
               "a key holds two sites and a measure");

/* Returns the cost's index, adding it if it is new. NO_INDEX if memory runs out. */
static uint32_t find_cost(struct costs *costs, uint32_t site, uint32_t waits_for, uint32_t measure,
                          struct error *error) {
    uint64_t key = ((uint64_t)measure << SITE_BITS | waits_for) << SITE_BITS | site;
    uint32_t index = map_find(&costs->by_key, key);
    if (index != NO_INDEX)
        return index;
    index = (uint32_t)costs->list.count;
    struct cost cost = {.site = site, .waits_for = waits_for, .measure = measure};
    return ARRAY_PUSH(&costs->list, error, cost) && map_put(&costs->by_key, key, index, error)
               ? index
               : NO_INDEX;
}

bool costs_add_events(struct costs *costs, const struct event *events, size_t count,
                      const struct passes *passes, const struct window *window,
                      struct error *error) {
    uint32_t last = NO_INDEX;
    uint64_t times = passes_times(passes);
    passes_allow(&costs->steps, count);
    for (const struct event *event = events; event < events + count; event++) {
        if (event->kind <= EVENT_END || event->kind == EVENT_AMOUNT)
            continue;
        /* Programs loop, so first try the cost that came next last time, and then the hash map. */
        struct cost *cost =
            last == NO_INDEX ? NULL : &costs->list.items[costs->list.items[last].next];
        if (cost && cost->site == event->site && cost->measure == event->name &&
            cost->waits_for == event->waits_for) {
            last = costs->list.items[last].next;
        } else {
            uint32_t index = find_cost(costs, event->site, event->waits_for, event->name, error);
            if (index == NO_INDEX)
                return false;
            if (last != NO_INDEX)
                costs->list.items[last].next = index;
            cost = &costs->list.items[last = index];
        }
        struct clipped inside = {times, events_add(0, times, event->value)};
        if (window && !passes)
            inside = window_holds(window, event->cycle, event->cycle + event->value);
        else if (window && !passes_clip(passes, window, event->cycle, event->cycle + event->value,
                                        &inside, &costs->steps, error))
            return false;
        if (!sum_add(&cost->slices, inside.starts, error) ||
            !sum_add(&cost->cycles, inside.cycles, error))
            return false;
    }
    return true;
}

bool costs_add(struct costs *costs, const struct cost *cost, struct error *error) {
    uint32_t index = find_cost(costs, cost->site, cost->waits_for, cost->measure, error);
    if (index == NO_INDEX)
        return false;
    return sum_add(&costs->list.items[index].slices, (uint64_t)cost->slices, error) &&
           sum_add(&costs->list.items[index].cycles, (uint64_t)cost->cycles, error);
}

void costs_clear(struct costs *costs) {
    costs->list.count = 0;
    map_clear(&costs->by_key);
}

void costs_release(struct costs *costs) {
    free(costs->list.items);
    map_release(&costs->by_key);
}

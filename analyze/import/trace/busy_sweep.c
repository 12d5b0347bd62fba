/* Time is cut into stretches in which no item starts or ends. A repeat is steady once it has as
 * many passes in flight as it ever will, and until it runs out of passes. Where all repeats in a
 * stretch are steady, the stretch is periodic, and one period stands for all. That period, or a
 * stretch that is not periodic, is then swept in the same way, with the slowest repeats replaced by
 * their bodies.
 *
 * The lists of all these levels lie on one stack, which may move: they are known by index. */
#include "analyze/import/trace/busy_sweep.h"

enum {
    MOST_LEVELS = 4 * LIMIT_REPEAT_NESTING,
    MOST_ITEMS = 1 << 22,
    ITEMS_AT_ONCE = 1024, /* that are unfolded where nothing is periodic */
    BATCH = 64,
};

/* The stack's items from `first` up to `end`, in the cycles from `from` up to `to`. */
struct stretch {
    size_t first, end;
    uint64_t from, to;
    const struct passes *passes;
    unsigned level;
};

static bool sweep_items(struct busy_sweep *sweep, struct stretch all, struct error *error);

static bool give_slices(const struct busy_sweep *sweep, struct stretch stretch,
                        struct error *error) {
    struct busy_slice batch[BATCH];
    for (size_t at = stretch.first; at < stretch.end;) {
        size_t count = 0;
        for (; at < stretch.end && count < BATCH; at++, count++) {
            batch[count] = sweep->stack.items[at].slice;
            batch[count].start = MAX(batch[count].start, stretch.from);
            batch[count].end = MIN(batch[count].end, stretch.to);
        }
        if (!sweep->take(sweep->context, sweep->core, batch, count, stretch.passes, error))
            return false;
    }
    return true;
}

static bool push(struct busy_sweep *sweep, struct busy_item item, struct error *error) {
    return (sweep->stack.count < MOST_ITEMS || passes_spend(&sweep->steps, UINT64_MAX, error)) &&
           ARRAY_PUSH(&sweep->stack, error, item);
}

/* The first item of the body that ends after `cycle`. */
static size_t first_ending_after(const struct busy_repeat *repeat, uint64_t cycle) {
    size_t low = 0;
    for (size_t left = repeat->size; left > 0; left /= 2)
        low += (repeat->reaches[low + left / 2] <= cycle) * (left - left / 2);
    return low;
}

/* Pushes what the repeat's passes have in the stretch. */
static bool push_passes(struct busy_sweep *sweep, struct busy_item item, struct stretch stretch,
                        struct error *error) {
    const struct busy_repeat *repeat = item.repeat;
    uint64_t first_end = item.slice.start + repeat->span;
    uint64_t pass = first_end > stretch.from ? 0 : (stretch.from - first_end) / repeat->period + 1;
    for (; pass < repeat->count; pass++) {
        uint64_t shift = item.slice.start + pass * repeat->period;
        if (shift >= stretch.to)
            break;
        size_t first = shift < stretch.from ? first_ending_after(repeat, stretch.from - shift) : 0;
        size_t at = first;
        for (; at < repeat->size && repeat->body[at].slice.start + shift < stretch.to; at++) {
            struct busy_item inner = repeat->body[at];
            inner.slice.start += shift;
            inner.slice.end += shift;
            if (inner.slice.end > stretch.from && !push(sweep, inner, error))
                return false;
        }
        if (!passes_spend(&sweep->steps, at - first + 1, error))
            return false;
    }
    return true;
}

/* Sweeps the stretch with the repeats of the longest period replaced by their bodies. */
static bool unfold(struct busy_sweep *sweep, struct stretch stretch, struct error *error) {
    const struct busy_repeat *slowest = NULL;
    for (size_t i = stretch.first; i < stretch.end; i++) {
        const struct busy_repeat *repeat = sweep->stack.items[i].repeat;
        if (repeat && (!slowest || repeat->period > slowest->period))
            slowest = repeat;
    }
    if (!slowest || stretch.level == MOST_LEVELS)
        return passes_spend(&sweep->steps, UINT64_MAX, error);
    uint64_t most = events_add(slowest->span, ITEMS_AT_ONCE / slowest->size, slowest->period);
    struct stretch part = {sweep->stack.count, .to = stretch.from, .passes = stretch.passes,
                           .level = stretch.level + 1};
    while (part.to < stretch.to) {
        part.from = part.to;
        part.to += MIN(MAX(most, slowest->period), stretch.to - part.from);
        for (size_t i = stretch.first; i < stretch.end; i++) {
            struct busy_item item = sweep->stack.items[i];
            if (!(item.repeat && item.repeat->period == slowest->period
                      ? push_passes(sweep, item, part, error)
                      : push(sweep, item, error)))
                return false;
        }
        part.end = sweep->stack.count;
        if (!sweep_items(sweep, part, error))
            return false;
        sweep->stack.count = part.first;
    }
    return true;
}

/* Ends the stretch where one of its items ends, or becomes or stops being steady. Returns its
 * period, or UINT64_MAX if it has none. */
static uint64_t find_period(const struct busy_item *items, struct stretch *stretch) {
    uint64_t period = 1, longest = 0;
    for (size_t i = stretch->first; i < stretch->end; i++)
        if (items[i].repeat)
            longest = MAX(longest, items[i].repeat->longest);
    for (size_t i = stretch->first; i < stretch->end; i++) {
        const struct busy_repeat *repeat = items[i].repeat;
        uint64_t start = items[i].slice.start, end = items[i].slice.end;
        /* A lone slice is steady once every repeated slice in flight has started after it. */
        uint64_t steady = repeat ? start + repeat->span - MIN(repeat->span, repeat->period)
                                 : start + MIN(longest, end - start);
        uint64_t unsteady =
            repeat ? MIN(events_add(start, repeat->count, repeat->period), end) : end;
        bool is_steady = stretch->from >= steady && stretch->from < unsteady;
        stretch->to = MIN(stretch->to, is_steady                ? unsteady
                                       : stretch->from < steady ? steady
                                                                : end);
        if (!is_steady)
            period = UINT64_MAX;
        else if (repeat)
            period = least_common_multiple(period, repeat->period);
    }
    return period;
}

/* Sweeps from the start of a stretch that has a repeat, and sets `to` to how far it got. */
static bool sweep_repeats(struct busy_sweep *sweep, struct stretch *stretch, struct error *error) {
    const struct busy_item *first = &sweep->stack.items[stretch->first];
    if (stretch->end - stretch->first == 1 && first->repeat->is_disjoint) {
        stretch->to = MIN(stretch->to, first->slice.end);
        return true;
    }
    uint64_t period = find_period(sweep->stack.items, stretch),
             cycles = stretch->to - stretch->from;
    if (cycles <= period)
        return unfold(sweep, *stretch, error);
    /* The period's first cycles come once more than the others, in the part of a period at the end.
     */
    struct passes more = passes_inside(stretch->passes, cycles / period + 1, period),
                  fewer = passes_inside(stretch->passes, cycles / period, period);
    struct stretch early = *stretch, late = *stretch;
    early.to = late.from = stretch->from + cycles % period;
    late.to = stretch->from + period;
    early.passes = &more;
    late.passes = fewer.count > 1 ? &fewer : stretch->passes;
    return unfold(sweep, early, error) && unfold(sweep, late, error);
}

/* Sweeps items in any order, and uses them up. Those in flight are gathered at the list's front. */
static bool sweep_items(struct busy_sweep *sweep, struct stretch all, struct error *error) {
    if (all.first == all.end)
        return true;
    busy_items_sort(sweep->stack.items + all.first, all.end - all.first);
    struct stretch now = all;
    now.end = all.first;
    for (size_t next = all.first; now.from < all.to; now.from = now.to) {
        struct busy_item *items = sweep->stack.items;
        bool has_repeat = false;
        size_t before = now.end;
        now.end = now.first;
        for (size_t i = now.first; i < before; i++)
            if (items[i].slice.end > now.from)
                has_repeat |= (items[now.end++] = items[i]).repeat != NULL;
        /* Where there is no repeat, slices need no stretches of their own. */
        for (; next < all.end && items[next].slice.start < all.to &&
               (items[next].slice.start <= now.from || (!has_repeat && !items[next].repeat));
             next++)
            if (items[next].slice.end > now.from)
                has_repeat |= (items[now.end++] = items[next]).repeat != NULL;
        now.to = next < all.end ? MIN(items[next].slice.start, all.to) : all.to;
        if (!passes_spend(&sweep->steps, now.end - now.first + 1, error) ||
            !(has_repeat ? sweep_repeats(sweep, &now, error) : give_slices(sweep, now, error)))
            return false;
    }
    return true;
}

bool busy_sweep_run(struct busy_sweep *sweep, struct busy_items *items, uint64_t from, uint64_t to,
                    struct error *error) {
    if (!ARRAY_RESERVE(&sweep->stack, items->count, error))
        return false;
    size_t count = items->count;
    sweep->stack.count = items->count = 0;
    for (size_t i = 0; i < count; i++) {
        struct busy_item item = items->items[i];
        if (item.slice.start < to)
            sweep->stack.items[sweep->stack.count++] = item;
        if (item.slice.end > to)
            items->items[items->count++] = item;
    }
    return sweep_items(sweep, (struct stretch){.end = sweep->stack.count, .from = from, .to = to},
                       error);
}

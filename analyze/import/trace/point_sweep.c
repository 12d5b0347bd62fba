/* Time is cut into stretches in which the same repeats run. If they all run steadily, the stretch
 * is periodic. Its first period is swept alone, since it starts from whatever state came before,
 * and the second stands for the rest. To sweep a period, or a stretch that has none, the slowest
 * repeats are replaced by their bodies. */
#include "analyze/import/trace/point_sweep.h"

#include <string.h>

enum {
    MOST_DEPTH = 4 * LIMIT_REPEAT_NESTING,
    MOST_UNFOLDED = 1 << 22,
    POINTS_AT_ONCE = 1024, /* that are unfolded where nothing is periodic */
    /* Points of a body that lie more periods apart than this become repeats of their own. */
    MOST_PERIODS_APART = 16,
};

/* The body is sorted. Its cycles count from its first point. */
struct point_repeat {
    uint64_t count, period;
    uint64_t span;      /* the last cycle of the first pass */
    point_order stride; /* from a point to the same in the next pass */
    size_t size;
    struct point *body;
    uint64_t *reaches; /* for each point, the last cycle of any up to it */
};

/* The points of `list` from `first` up to `end`, in the cycles from `from` up to `to`. */
struct stretch {
    struct points *list;
    size_t first, end;
    uint64_t from, to;
    const struct passes *passes;
    unsigned depth;
};

static uint64_t last_cycle(const struct point *point) {
    const struct point_repeat *repeat = point->repeat;
    return point->cycle + (repeat ? repeat->span + (repeat->count - 1) * repeat->period : 0);
}

static int compare_points(const void *left, const void *right) {
    const struct point *a = left, *b = right;
    return a->cycle != b->cycle ? COMPARE(a->cycle, b->cycle)
           : a->kind != b->kind ? COMPARE(a->kind, b->kind)
                                : COMPARE(a->order, b->order);
}

/* Points are nearly sorted as a rule, and then insertion is many times faster than qsort. */
static void sort_points(struct point *points, size_t count) {
    size_t moves_left = 8 * count;
    for (size_t i = 1; i < count; i++) {
        for (size_t at = i; at > 0 && compare_points(&points[at], &points[at - 1]) < 0; at--) {
            if (moves_left-- == 0) {
                qsort(points, count, sizeof *points, compare_points);
                return;
            }
            struct point moved = points[at];
            points[at] = points[at - 1];
            points[at - 1] = moved;
        }
    }
}

/* Makes one point of a sorted body. `folded` may be one of its points. */
static bool fold(struct arena *arena, struct point_repeat stated, const struct point *body,
                 struct point *folded, struct error *error) {
    struct point_repeat *repeat = arena_allocate(arena, 1, sizeof *repeat, error);
    if (!repeat || !(stated.body = arena_allocate(arena, stated.size, sizeof *body, error)) ||
        !(stated.reaches = arena_allocate(arena, stated.size, sizeof *stated.reaches, error)))
        return false;
    for (size_t i = 0; i < stated.size; i++) {
        stated.body[i] = body[i];
        stated.body[i].cycle -= body->cycle;
        stated.reaches[i] = stated.span = MAX(stated.span, last_cycle(&stated.body[i]));
    }
    *repeat = stated;
    *folded = (struct point){.cycle = body->cycle, .repeat = repeat, .kind = POINT_REPEAT};
    return true;
}

/* Replaces a POINT_REPEAT that is held at `mark`, and its body after it, by the folded repeat. */
static bool close_repeat(struct point_sweep *sweep, size_t mark, struct error *error) {
    struct point *points = sweep->held.items;
    struct point_repeat stated = {.count = points[mark].value,
                                  .period = points[mark].cycle,
                                  .stride = sweep->recorded - points[mark].order};
    sweep->recorded += (stated.count - 1) * stated.stride;
    size_t count = sweep->held.count;
    sort_points(points + mark + 1, count - mark - 1);
    sweep->held.count = mark;
    for (size_t first = mark + 1, end = first; first < count; first = end) {
        while (end < count &&
               (points[end].cycle - points[first].cycle) / MOST_PERIODS_APART < stated.period)
            end++;
        stated.size = end - first;
        if (!fold(&sweep->arena, stated, points + first, &points[sweep->held.count++], error))
            return false;
    }
    return true;
}

bool point_sweep_add(struct point_sweep *sweep, const struct points *points, struct error *error) {
    size_t marks[LIMIT_REPEAT_NESTING], depth = 0;
    passes_allow(&sweep->steps, points->count);
    if (!ARRAY_RESERVE(&sweep->held, sweep->held.count + points->count, error))
        return false;
    for (size_t i = 0; i < points->count; i++) {
        struct point point = points->items[i];
        point.order = sweep->recorded++;
        if (point.kind == POINT_REPEAT)
            marks[depth++] = sweep->held.count;
        if (point.kind != POINT_REPEAT_END)
            sweep->held.items[sweep->held.count++] = point;
        else if (depth > 0 && !close_repeat(sweep, marks[--depth], error))
            return false;
    }
    return true;
}

/* Pushes what the repeat's passes have in the stretch. */
static bool push_passes(struct point_sweep *sweep, struct point folded, struct stretch stretch,
                        struct error *error) {
    const struct point_repeat *repeat = folded.repeat;
    uint64_t end = passes_before(repeat->count, repeat->period, folded.cycle, stretch.to);
    for (uint64_t pass = passes_before(repeat->count, repeat->period, folded.cycle + repeat->span,
                                       stretch.from);
         pass < end; pass++) {
        uint64_t shift = folded.cycle + pass * repeat->period;
        size_t first = 0;
        for (size_t left = repeat->size; left > 0; left /= 2)
            first += (repeat->reaches[first + left / 2] + shift < stretch.from) * (left - left / 2);
        size_t at = first;
        for (; at < repeat->size && repeat->body[at].cycle + shift < stretch.to; at++) {
            struct point inner = repeat->body[at];
            inner.cycle += shift;
            inner.order += folded.order + pass * repeat->stride;
            if (last_cycle(&inner) >= stretch.from && !ARRAY_PUSH(&sweep->stack, error, inner))
                return false;
        }
        if (!passes_spend(&sweep->steps,
                          sweep->stack.count < MOST_UNFOLDED ? at - first + 1 : UINT64_MAX, error))
            return false;
    }
    return true;
}

static bool sweep_points(struct point_sweep *sweep, struct stretch *all, struct error *error);

/* Sweeps the stretch with the repeats of the longest period replaced by their bodies. */
static bool unfold(struct point_sweep *sweep, struct stretch stretch, struct error *error) {
    uint64_t period = 0, most = 0;
    for (size_t i = stretch.first; i < stretch.end; i++) {
        const struct point_repeat *repeat = stretch.list->items[i].repeat;
        if (repeat && repeat->period > period) {
            period = repeat->period;
            most = events_add(period, POINTS_AT_ONCE / repeat->size, period);
        }
    }
    if (stretch.depth == MOST_DEPTH)
        return passes_spend(&sweep->steps, UINT64_MAX, error);
    struct stretch part = {&sweep->stack, sweep->stack.count, .to = stretch.from,
                           .passes = stretch.passes, .depth = stretch.depth + 1};
    while (part.to < stretch.to) {
        part.from = part.to;
        part.to += MIN(most, stretch.to - part.from);
        for (size_t i = stretch.first; i < stretch.end; i++) {
            struct point point = stretch.list->items[i];
            if (!(point.repeat && point.repeat->period == period
                      ? push_passes(sweep, point, part, error)
                      : ARRAY_PUSH(&sweep->stack, error, point)))
                return false;
        }
        part.end = sweep->stack.count;
        if (!sweep_points(sweep, &part, error))
            return false;
        sweep->stack.count = part.first;
    }
    return true;
}

/* Ends the stretch where a repeat ends, or becomes or stops being steady, or after a lone point.
 * Returns its period, or UINT64_MAX if it has none. */
static uint64_t find_period(struct stretch *stretch) {
    uint64_t period = 1;
    for (size_t i = stretch->first; i < stretch->end; i++) {
        const struct point *point = &stretch->list->items[i];
        const struct point_repeat *repeat = point->repeat;
        stretch->to = MIN(stretch->to - 1, last_cycle(point)) + 1;
        if (!repeat)
            continue;
        uint64_t steady = point->cycle + (repeat->span - MIN(repeat->span, repeat->period - 1));
        uint64_t unsteady = events_add(point->cycle, repeat->count, repeat->period);
        if (stretch->from < MAX(steady, unsteady))
            stretch->to = MIN(stretch->to, stretch->from < steady ? steady : unsteady);
        period = stretch->from >= steady && stretch->from < unsteady
                     ? least_common_multiple(period, repeat->period)
                     : UINT64_MAX;
    }
    return period;
}

/* Sweeps from the start of a stretch that has a repeat, and sets `to` to how far it got. */
static bool sweep_repeats(struct point_sweep *sweep, struct stretch *stretch, struct error *error) {
    uint64_t period = find_period(stretch);
    /* The stretch's last cycle may be the core's last, and time must not pass that. */
    uint64_t periods = (stretch->to - 1 - stretch->from) / period;
    if (periods < 3)
        return unfold(sweep, *stretch, error);
    const struct point_reader *reader = &sweep->reader;
    struct passes later = passes_inside(stretch->passes, periods - 1, period);
    struct stretch first = *stretch, second = *stretch;
    first.to = second.from = stretch->from + period;
    second.to = second.from + period;
    second.passes = &later;
    stretch->to = stretch->from + periods * period;
    return unfold(sweep, first, error) &&
           reader->skip(reader->context, first.to, period, 0, first.passes, error) &&
           unfold(sweep, second, error) &&
           reader->skip(reader->context, second.to, period, periods - 2, &later, error);
}

/* Sweeps points in any order. Running repeats are gathered at the list's front, and afterwards the
 * list has only those and the points that were not reached. */
static bool sweep_points(struct point_sweep *sweep, struct stretch *all, struct error *error) {
    if (all->first == all->end)
        return true;
    sort_points(all->list->items + all->first, all->end - all->first);
    struct stretch now = *all;
    now.end = now.first;
    size_t next = all->first;
    for (;; now.from = now.to) {
        struct point *points = all->list->items; /* the stack may have moved */
        size_t before = now.end;
        now.end = now.first;
        for (size_t i = now.first; i < before; i++)
            if (last_cycle(&points[i]) >= now.from)
                points[now.end++] = points[i];
        if (now.end == now.first) {
            for (; next < all->end && !points[next].repeat && points[next].cycle < all->to; next++)
                if (!sweep->reader.take(sweep->reader.context, &points[next], all->passes, error))
                    return false;
            now.from = next < all->end ? MAX(now.from, points[next].cycle) : all->to;
        }
        if (now.from >= all->to)
            break;
        while (next < all->end && points[next].cycle <= now.from)
            points[now.end++] = points[next++];
        now.to = next < all->end ? MIN(points[next].cycle, all->to) : all->to;
        if (!passes_spend(&sweep->steps, now.end - now.first, error) ||
            !sweep_repeats(sweep, &now, error))
            return false;
    }
    memmove(all->list->items + now.end, all->list->items + next,
            (all->end - next) * sizeof(struct point));
    all->end -= next - now.end;
    return true;
}

bool point_sweep_run(struct point_sweep *sweep, uint64_t to, struct error *error) {
    if (to <= sweep->swept)
        return true;
    struct stretch all = {&sweep->held, .end = sweep->held.count, .from = sweep->swept, .to = to};
    if (!sweep_points(sweep, &all, error))
        return false;
    sweep->held.count = all.end;
    sweep->swept = to;
    for (size_t i = 0; i < all.end; i++)
        if (sweep->held.items[i].repeat)
            return true;
    arena_release(&sweep->arena);
    return true;
}

void point_sweep_release(struct point_sweep *sweep) {
    free(sweep->held.items);
    free(sweep->stack.items);
    arena_release(&sweep->arena);
}

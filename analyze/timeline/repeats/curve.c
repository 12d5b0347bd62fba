#include "analyze/timeline/repeats/curve.h"

struct curve_repeat {
    uint64_t last; /* of the last pass; a curve's repeats are in order of this */
    uint64_t count, period;
    struct curve body;
    uint32_t next_earlier; /* the next of the curve's repeats that starts before this one */
};

/* A knot, or a repeat, whose `line` is added to the curve from `last` on. */
struct curve_piece {
    struct curve_line line;
    uint64_t first, last;
    uint32_t repeat; /* in `closed`, or NO_INDEX */
};

void curves_clear(struct curves *curves) {
    curves->knots.count = curves->lines.count = curves->repeats.count = 0;
}

void curves_release(struct curves *curves) {
    free(curves->knots.items);
    free(curves->lines.items);
    free(curves->repeats.items);
    free(curves->pieces.items);
    free(curves->closed.items);
}

/* The sum of a repeat's first passes, once they are over. */
static struct curve_line line_after(const struct curves *curves, const struct curve_repeat *repeat,
                                    uint64_t passes) {
    const struct curve_line *line =
        &curves->lines.items[repeat->body.first_knot + repeat->body.knots - 1];
    __uint128_t delays = (__uint128_t)passes * (passes - 1) / 2 * repeat->period;
    return (struct curve_line){line->intercept * passes - line->slope * delays,
                               line->slope * passes};
}

static bool add_knot(struct curves *curves, uint64_t cycle, struct curve_line line,
                     struct error *error) {
    return ARRAY_PUSH(&curves->pieces, error, (struct curve_piece){line, cycle, cycle, NO_INDEX});
}

static bool add_value(struct curves *curves, const struct outline_event *event,
                      struct error *error) {
    __uint128_t value = (__uint128_t)event->value << FRACTION_BITS;
    if (event->start == event->end)
        return add_knot(curves, event->start + 1, (struct curve_line){value, 0}, error);
    __uint128_t rate = value / (event->end - event->start), offset = rate * event->start;
    return add_knot(curves, event->start, (struct curve_line){-offset, rate}, error) &&
           add_knot(curves, event->end, (struct curve_line){value + offset, -rate}, error);
}

static int compare_lasts(const void *left, const void *right) {
    const struct curve_piece *a = left, *b = right;
    return COMPARE(a->last, b->last);
}

static void sort_pieces(struct curves *curves, size_t first) {
    struct curve_piece *pieces = curves->pieces.items;
    size_t sorted = first + 1;
    while (sorted < curves->pieces.count && pieces[sorted - 1].last <= pieces[sorted].last)
        sorted++;
    if (sorted < curves->pieces.count)
        qsort(pieces + first, curves->pieces.count - first, sizeof *pieces, compare_lasts);
}

static void link_repeats(struct curves *curves, const struct curve *curve) {
    struct curve_repeat *repeats = curves->repeats.items;
    uint32_t end = curve->first_repeat + curve->repeats;
    for (uint32_t at = end; at-- > curve->first_repeat;) {
        uint32_t next = at + 1;
        while (next < end && repeats[next].body.first >= repeats[at].body.first)
            next = repeats[next].next_earlier;
        repeats[at].next_earlier = next;
    }
}

/* Makes a curve of the pieces from `first` on, which are sorted, and drops them. */
static bool join_pieces(struct curves *curves, size_t first, struct curve *curve,
                        struct error *error) {
    *curve = (struct curve){UINT64_MAX, .first_knot = (uint32_t)curves->knots.count,
                            .first_repeat = (uint32_t)curves->repeats.count};
    struct curve_line line = {0};
    for (size_t i = first; i < curves->pieces.count; i++) {
        const struct curve_piece *piece = &curves->pieces.items[i];
        line.intercept += piece->line.intercept;
        line.slope += piece->line.slope;
        curve->first = MIN(curve->first, piece->first);
        curve->last = piece->last;
        if (piece->repeat != NO_INDEX &&
            !ARRAY_PUSH(&curves->repeats, error, curves->closed.items[piece->repeat]))
            return false;
        if ((i + 1 == curves->pieces.count || piece[1].last > piece->last) &&
            !(ARRAY_PUSH(&curves->knots, error, piece->last) &&
              ARRAY_PUSH(&curves->lines, error, line)))
            return false;
    }
    curve->knots = (uint32_t)curves->knots.count - curve->first_knot;
    curve->repeats = (uint32_t)curves->repeats.count - curve->first_repeat;
    curves->pieces.count = first;
    link_repeats(curves, curve);
    return true;
}

/* Replaces the pieces from `first` on by their repeat. Pieces that lie more than a period apart go
 * into separate repeats, or else all the passes between them would be under way at once. */
static bool close_repeat(struct curves *curves, size_t first, const struct outline_event *event,
                         struct error *error) {
    size_t first_closed = curves->closed.count;
    sort_pieces(curves, first);
    uint64_t start = UINT64_MAX;
    for (size_t at = curves->pieces.count; at-- > first;) {
        const struct curve_piece *piece = &curves->pieces.items[at];
        start = MIN(start, piece->first);
        if (at > first && start - MIN(piece[-1].last, start) <= event->period)
            continue;
        struct curve_repeat repeat = {.count = event->count, .period = event->period};
        if (!join_pieces(curves, at, &repeat.body, error))
            return false;
        repeat.last = repeat.body.last + (repeat.count - 1) * repeat.period;
        if (!ARRAY_PUSH(&curves->closed, error, repeat))
            return false;
    }
    for (size_t at = curves->closed.count; at-- > first_closed;) {
        const struct curve_repeat *repeat = &curves->closed.items[at];
        if (!ARRAY_PUSH(&curves->pieces, error,
                        (struct curve_piece){line_after(curves, repeat, repeat->count),
                                             repeat->body.first, repeat->last, (uint32_t)at}))
            return false;
    }
    return true;
}

bool curves_add(struct curves *curves, struct outline_part part, const uint8_t *series_of,
                uint32_t series, struct curve *curve, struct error *error) {
    size_t bodies[LIMIT_REPEAT_NESTING + 1] = {0}, depth = 0; /* the first piece of each */
    curves->pieces.count = curves->closed.count = 0;
    bool ok = true;
    for (const struct outline_event *event = part.first; ok && event != part.end; event++) {
        if (event->kind == EVENT_REPEAT)
            bodies[++depth] = curves->pieces.count;
        else if (event->kind == EVENT_REPEAT_END)
            ok = close_repeat(curves, bodies[depth--], event, error);
        else if (event->kind > EVENT_END && event->picked && series_of[event->name] == series &&
                 event->value > 0)
            ok = add_value(curves, event, error);
    }
    sort_pieces(curves, 0);
    return ok && join_pieces(curves, 0, curve, error);
}

/* How many of some items have a cycle no later than this one. They start with it, and are sorted.
 */
static inline uint32_t count_until(const void *items, size_t size, uint32_t count, uint64_t cycle) {
    uint32_t before = 0;
    for (; count > 1; count -= count / 2) {
        uint32_t middle = before + count / 2;
        before = *(const uint64_t *)(const void *)((const char *)items + middle * size) <= cycle
                     ? middle
                     : before;
    }
    return before +
           (*(const uint64_t *)(const void *)((const char *)items + before * size) <= cycle);
}

static __uint128_t sum_before(struct curves *curves, const struct curve *curve, uint64_t cycle) {
    struct curve_line line = {0};
    uint32_t knots =
        count_until(&curves->knots.items[curve->first_knot], sizeof(uint64_t), curve->knots, cycle);
    if (knots > 0)
        line = curves->lines.items[curve->first_knot + knots - 1];
    uint32_t at = curve->first_repeat, end = at + curve->repeats;
    if (at < end)
        at += count_until(&curves->repeats.items[at], sizeof(struct curve_repeat), curve->repeats,
                          cycle);
    for (; at < end && curves->steps <= LIMIT_PASS_STEPS; curves->steps++) {
        const struct curve_repeat *repeat = &curves->repeats.items[at++];
        if (repeat->body.first > cycle) {
            at = repeat->next_earlier;
            continue;
        }
        struct pass_range under_way =
            passes_meeting(repeat->count, repeat->period, repeat->body.first, repeat->body.last,
                           (struct starts){cycle + 1, cycle + 1});
        struct curve_line over = line_after(curves, repeat, under_way.first);
        line.intercept += over.intercept;
        line.slope += over.slope;
        for (uint64_t pass = under_way.first;
             pass < under_way.end && curves->steps <= LIMIT_PASS_STEPS; pass++) {
            curves->steps++;
            line.intercept += sum_before(curves, &repeat->body, cycle - pass * repeat->period);
        }
    }
    return line.intercept + line.slope * cycle;
}

__uint128_t curves_sum_before(struct curves *curves, const struct curve *curve, uint64_t cycle) {
    passes_allow(&curves->steps, curves->steps <= LIMIT_PASS_STEPS);
    return cycle < curve->first ? 0 : sum_before(curves, curve, cycle);
}

bool curves_add_to_bins(struct curves *curves, struct outline_part part, const uint8_t *series_of,
                        struct bin_row row, struct error *error) {
    struct histogram *histogram = row.histogram;
    const struct window *window = &histogram->window;
    struct curve curve;
    curves_clear(curves);
    if (!curves_add(curves, part, series_of, row.series, &curve, error))
        return false;
    if (curve.knots == 0)
        return true;
    size_t bin = histogram_bin(histogram, window_clip(window, MAX(curve.first, 1) - 1));
    size_t last = histogram_bin(histogram, window_clip(window, curve.last));
    __uint128_t before = curves_sum_before(curves, &curve, histogram_edge(histogram, bin));
    for (; bin <= last; bin++) {
        uint64_t end = bin + 1 < histogram->bins ? histogram_edge(histogram, bin + 1) : window->to;
        __uint128_t sum = curves_sum_before(curves, &curve, end);
        if (!histogram_add_to_bin(histogram, row.lane, row.series, bin,
                                  row.negative ? before - sum : sum - before, error))
            return false;
        before = sum;
    }
    return true;
}

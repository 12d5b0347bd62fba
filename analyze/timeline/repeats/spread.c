/* An amount's spread depends on the step before it and on the clock. Once a body has moved the
 * clock, both are alike in every pass. Its "head", the events before that, follows whatever is
 * before the repeat in the first pass, and the body's own end in the others. So the head is listed
 * twice: once alone, and once in a repeat of one pass fewer.
 *
 * A body that never moves the clock is alike in every pass only once its dates have passed the
 * clock. The passes before that are unrolled, while the spreader has room. Without room, their
 * amounts are spread only over the body's own busy slices. */
#include "analyze/timeline/repeats/spread.h"

static struct outline_part body_of(const struct outline_event *repeat) {
    return (struct outline_part){repeat + 1, repeat + repeat->length};
}

static bool moves_clock(const struct outline_event *event) {
    return event->kind == EVENT_REPEAT ? event->moves_clock : event->kind <= EVENT_STALL;
}

static const struct outline_event *after(const struct outline_event *event) {
    return event + 1 + (event->kind == EVENT_REPEAT ? event->length : 0);
}

static const struct outline_event *first_move(const struct outline_event *repeat) {
    const struct outline_event *event = repeat + 1;
    while (!moves_clock(event))
        event = after(event);
    return event;
}

static bool open_repeat(struct outline *amounts, uint64_t count, uint64_t period,
                        struct error *error) {
    return ARRAY_PUSH(
        amounts, error,
        (struct outline_event){.count = count, .period = period, .kind = EVENT_REPEAT});
}

/* Ends the repeat that starts at a place, or drops it if it is empty. */
static bool close_repeat(struct outline *amounts, size_t place, struct error *error) {
    struct outline_event end = amounts->items[place];
    end.kind = EVENT_REPEAT_END;
    amounts->items[place].length = amounts->count - place;
    if (amounts->count > place + 1)
        return ARRAY_PUSH(amounts, error, end);
    amounts->count--;
    return true;
}

static bool spread(struct spreader *spreader, struct outline_part part, uint64_t shift,
                   struct error *error);

/* What a part that does not move the clock holds. */
struct contents {
    uint64_t first_date; /* of its amounts; UINT64_MAX if it has none */
    bool has_step;
};

static struct contents contents_of(struct outline_part part) {
    struct contents contents = {UINT64_MAX, false};
    for (const struct outline_event *event = part.first; event != part.end; event++) {
        contents.has_step |= event->kind == EVENT_BUSY;
        if (event->kind == EVENT_AMOUNT)
            contents.first_date = MIN(contents.first_date, event->start);
    }
    return contents;
}

static bool spread_still_repeat(struct spreader *spreader, const struct outline_event *repeat,
                                uint64_t shift, struct error *error) {
    struct contents contents = contents_of(body_of(repeat));
    struct step_time *step = &spreader->step;
    uint64_t unrolled = 0;
    if (contents.first_date != UINT64_MAX) {
        uint64_t fixed = contents.has_step ? step->clock : MAX(step->clock, step->end);
        uint64_t date = contents.first_date + shift;
        unrolled =
            passes_meeting(repeat->count, repeat->period, date, date, (struct starts){0, fixed + 1})
                .end;
        unrolled = MAX(unrolled, contents.has_step);
        unrolled = unrolled <= spreader->room / repeat->length ? unrolled : 0;
        spreader->room -= unrolled * repeat->length;
    }
    for (uint64_t pass = 0; pass < unrolled; pass++, shift += repeat->period)
        if (!spread(spreader, body_of(repeat), shift, error))
            return false;
    uint64_t count = repeat->count - unrolled;
    if (count == 0)
        return true;
    size_t place = spreader->amounts->count;
    struct step_time before = *step;
    *step =
        unrolled > 0 && contents.has_step ? *step : (struct step_time){UINT64_MAX, UINT64_MAX, 0};
    if (!open_repeat(spreader->amounts, count, repeat->period, error) ||
        !spread(spreader, body_of(repeat), shift, error))
        return false;
    uint64_t reach = (count - 1) * repeat->period;
    *step = contents.has_step
                ? (struct step_time){step->start + reach, step->end + reach, before.clock}
                : before;
    return close_repeat(spreader->amounts, place, error);
}

static bool spread_head(struct spreader *spreader, const struct outline_event *repeat,
                        uint64_t shift, struct error *error) {
    const struct outline_event *move = first_move(repeat);
    return spread(spreader, (struct outline_part){repeat + 1, move}, shift, error) &&
           (move->kind != EVENT_REPEAT || spread_head(spreader, move, shift, error));
}

/* All of a repeat that moves the clock, but for the head of its first pass. */
static bool spread_after_head(struct spreader *spreader, const struct outline_event *repeat,
                              uint64_t shift, struct error *error) {
    struct outline *amounts = spreader->amounts;
    struct outline_part rest = {first_move(repeat), body_of(repeat).end};
    size_t place = amounts->count;
    if (!open_repeat(amounts, repeat->count, repeat->period, error))
        return false;
    if (rest.first->kind == EVENT_REPEAT) {
        if (!spread_after_head(spreader, rest.first, shift, error))
            return false;
        rest.first = after(rest.first);
    }
    if (!spread(spreader, rest, shift, error) || !close_repeat(amounts, place, error))
        return false;
    struct step_time last = spreader->step;
    place = amounts->count;
    if (!open_repeat(amounts, repeat->count - 1, repeat->period, error) ||
        !spread_head(spreader, repeat, shift + repeat->period, error))
        return false;
    uint64_t reach = (repeat->count - 1) * repeat->period;
    spreader->step = (struct step_time){last.start + reach, last.end + reach, last.clock + reach};
    return close_repeat(amounts, place, error);
}

static bool spread(struct spreader *spreader, struct outline_part part, uint64_t shift,
                   struct error *error) {
    struct step_time *step = &spreader->step;
    bool ok = true;
    for (const struct outline_event *event = part.first; ok && event != part.end;
         event = after(event)) {
        if (event->kind == EVENT_REPEAT) {
            ok = event->moves_clock ? spread_head(spreader, event, shift, error) &&
                                          spread_after_head(spreader, event, shift, error)
                                    : spread_still_repeat(spreader, event, shift, error);
        } else if (event->kind == EVENT_AMOUNT) {
            struct contribution cycles = spread_amount(step, event->start + shift);
            struct outline_event amount = *event;
            amount.start = cycles.start;
            amount.end = cycles.end;
            ok = ARRAY_PUSH(spreader->amounts, error, amount);
        } else {
            step->start = event->start + shift;
            step->end = event->kind == EVENT_BEGIN ? step->start : event->end + shift;
            step->clock = event->kind == EVENT_BUSY ? step->clock : step->end;
        }
    }
    return ok;
}

bool spread_outline(struct spreader *spreader, struct outline_part part, struct error *error) {
    return spread(spreader, part, 0, error);
}

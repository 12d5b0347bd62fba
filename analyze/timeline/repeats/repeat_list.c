#include "analyze/timeline/repeats/repeat_list.h"

_Static_assert(MOST_SERIES <= 128, "an outer_repeat has a bit for each series");

void repeat_list_start(struct repeat_list *list, const struct series *series,
                       const struct window *window, struct region_matcher *matcher) {
    list->series = series;
    list->window = window;
    list->matcher = matcher;
    list->repeats.count = list->events.count = list->amounts.count = 0;
    list->end_step = SIZE_MAX;
    list->spreader = (struct spreader){&list->amounts, .room = LIMIT_BLOCK_EVENTS};
    list->nest.steps = list->nest.depth = 0;
}

void repeat_list_release(struct repeat_list *list) {
    free(list->repeats.items);
    free(list->events.items);
    free(list->amounts.items);
}

bool repeat_list_check(const struct repeat_list *list, uint64_t steps, struct error *error) {
    return passes_spend(&steps, 0, error) ||
           FAIL_AT(error, "%s", list->matcher->trace->source->name);
}

/* The state of reading one outermost repeat. */
struct reading {
    struct repeat_list *list;
    const struct decoder *decoder;
    bool picked;
    uint32_t open_count;
};

/* Lists the event that the decoder has just given. */
static bool add_event(struct reading *reading, const struct event *event, struct error *error) {
    struct repeat_list *list = reading->list;
    const struct decoder *decoder = reading->decoder;
    struct outline_event item = {.start = event->cycle,
                                 .end = event_end(event),
                                 .value = event->value,
                                 .name = event->name,
                                 .site = event->site,
                                 .waits_for = event->waits_for,
                                 .kind = (uint8_t)event->kind,
                                 .picked = reading->picked};
    if (event->kind == EVENT_AMOUNT) {
        item.name += decoder->slice_names;
        if (!item.picked || list->series->of_measure[item.name] == NO_SERIES)
            return true;
        item.value = series_weigh(list->series->weights[item.name], item.value);
    } else if (event->kind == EVENT_BEGIN) {
        item.depth = (uint16_t)(decoder->depth - 1);
        item.in_picked = reading->picked;
        if (!region_matcher_enter(list->matcher, item.depth, item.name, &reading->picked, error))
            return false;
        item.picked = reading->picked;
    } else if (event->kind == EVENT_END) {
        struct outline_event *begin = &list->events.items[list->open[--reading->open_count]];
        begin->end = event->cycle;
        begin->outlived = decoder->outlived;
        reading->picked = begin->in_picked;
    } else if (event->kind >= EVENT_REPEAT) {
        const struct repeat *repeat = &decoder->block->repeats[event->name];
        item.count = repeat->count;
        item.period = repeat->period;
        item.moves_clock = repeat->moves_clock;
    }
    if (event->kind == EVENT_REPEAT_END) {
        uint32_t start = list->open[--reading->open_count];
        list->events.items[start].length = list->events.count - start;
    }
    if (event->kind == EVENT_BEGIN || event->kind == EVENT_REPEAT)
        list->open[reading->open_count++] = (uint32_t)list->events.count;
    return ARRAY_PUSH(&list->events, error, item);
}

static struct outline_part amounts_of(const struct repeat_list *list,
                                      const struct outer_repeat *repeat) {
    if (repeat->first_amount == repeat->end_amount)
        return (struct outline_part){0};
    return (struct outline_part){list->amounts.items + repeat->first_amount,
                                 list->amounts.items + repeat->end_amount};
}

/* Counts a slice's or an amount's copies in the window. */
static void count_copies(struct repeat_list *list, struct outer_repeat *repeat,
                         const struct outline_event *event) {
    struct event_counts *counts = &repeat->counts;
    uint32_t series = list->series->of_measure[event->name];
    uint64_t copies = nest_count(&list->nest, event->start, outline_starts(event, list->window));
    repeat->series |= (__uint128_t)(copies > 0) << series;
    if (event->kind == EVENT_AMOUNT) {
        counts->amounts += copies;
        counts->instants += event->start == event->end ? copies : 0;
        return;
    }
    counts->slices += copies;
    if (event->kind == EVENT_BUSY) {
        counts->busy_slices += copies;
    } else if (copies > 0) {
        struct copy_group groups[COPY_GROUPS];
        outline_group_copies(event, &list->nest, list->window, groups);
        for (size_t i = 0; i < COPY_GROUPS; i++)
            repeat->totals[series] += groups[i].copies * groups[i].cycles;
    }
}

/* Counts the part's amounts, or else its slices. */
static bool count_part(struct repeat_list *list, struct outer_repeat *repeat,
                       struct outline_part part, bool amounts, struct error *error) {
    for (const struct outline_event *event; (event = outline_next(&part, &list->nest));) {
        if (event->kind <= EVENT_END || (event->kind == EVENT_AMOUNT) != amounts)
            continue;
        if (((__uint128_t)event->value * passes_times(nest_passes(&list->nest))) >> 64)
            return FAIL(error, "%s: a sum passes 64 bits", list->matcher->trace->source->name);
        count_copies(list, repeat, event);
    }
    return repeat_list_check(list, list->nest.steps, error);
}

/* The slice, begin or end that the decoder, as it was before a repeat, had read last. */
static struct step_time last_step(const struct repeat_list *list, struct decoder decoder) {
    uint64_t clock = decoder.clock;
    struct event slice;
    if (decoder.step == list->end_step)
        return list->spreader.step;
    if (decoder.step-- == 0 || !decode_slice(&decoder, UNDATED, &slice))
        return (struct step_time){clock, clock, clock};
    uint64_t start = slice.kind == EVENT_BUSY ? slice.cycle : clock - slice.value;
    return (struct step_time){start, start + slice.value, clock};
}

bool repeat_list_read(struct repeat_list *list, struct decoder *decoder, bool picked, bool *found,
                      struct error *error) {
    const struct decoder before = *decoder;
    struct event event;
    if (!(*found = decode_repeat(decoder, &event)))
        return true;
    struct reading reading = {list, decoder, picked, 0};
    struct outer_repeat repeat = {.first_event = list->events.count,
                                  .first_amount = list->amounts.count};
    do {
        if (!add_event(&reading, &event, error))
            return false;
    } while (reading.open_count > 0 &&
             (decode_recorded(decoder, DATED, &event) || decode_repeat(decoder, &event)));
    if (reading.open_count > 0)
        return trace_refuse_block(decoder->trace, decoder->block, error);
    list->spreader.step = last_step(list, before);
    list->end_step = decoder->step;
    if (!spread_outline(&list->spreader, repeat_list_events(list, &repeat), error))
        return false;
    repeat.end_amount = list->amounts.count;
    /* The amounts after the repeat follow the last step of its last pass. */
    decoder->memory->queue[0] = list->spreader.step;
    return count_part(list, &repeat, repeat_list_events(list, &repeat), false, error) &&
           count_part(list, &repeat, amounts_of(list, &repeat), true, error) &&
           ARRAY_PUSH(&list->repeats, error, repeat);
}

bool repeat_list_add_to_bins(const struct repeat_list *list, struct curves *curves,
                             struct histogram *histogram, size_t lane, struct error *error) {
    curves->steps = 0;
    for (size_t i = 0; i < list->repeats.count; i++) {
        const struct outer_repeat *repeat = &list->repeats.items[i];
        for (uint32_t series = 0; repeat->series >> series; series++) {
            if (!(repeat->series >> series & 1))
                continue;
            bool is_rate = series_is_rate(list->series, series);
            if (!curves_add_to_bins(
                    curves, is_rate ? amounts_of(list, repeat) : repeat_list_events(list, repeat),
                    list->series->of_measure, (struct bin_row){histogram, lane, series, false},
                    error))
                return false;
        }
    }
    return repeat_list_check(list, curves->steps, error);
}

#include "analyze/timeline/overlay/arrows.h"

void arrows_release(struct arrows *arrows) {
    free(arrows->ends.items);
    free(arrows->groups.items);
    free(arrows->tracks);
    free(arrows->costs);
}

static int compare_groups(const void *left, const void *right) {
    const struct arrow_group *a = left, *b = right;
    return a->name != b->name ? COMPARE(a->name, b->name) : COMPARE(a->id, b->id);
}

/* By name and id; then the outs before the ins, each in order of time. */
static int compare_for_joining(const void *left, const void *right) {
    const struct arrow_end *a = left, *b = right;
    return a->name != b->name     ? COMPARE(a->name, b->name)
           : a->id != b->id       ? COMPARE(a->id, b->id)
           : a->is_in != b->is_in ? COMPARE(a->is_in, b->is_in)
           : a->cycle != b->cycle ? COMPARE(a->cycle, b->cycle)
           : a->core != b->core   ? COMPARE(a->core, b->core)
                                  : COMPARE(a->picked, b->picked);
}

/* A viewer must meet an arrow's start before its end, even within one cycle. */
static int compare_times(const void *left, const void *right) {
    const struct arrow_end *a = left, *b = right;
    return a->cycle != b->cycle   ? COMPARE(a->cycle, b->cycle)
           : a->is_in != b->is_in ? COMPARE(a->is_in, b->is_in)
           : a->flow != b->flow   ? COMPARE(a->flow, b->flow)
                                  : compare_for_joining(a, b);
}

/* Shortens the cycles, so that they hold no more ends than the most. */
static void keep_earliest(struct arrows *arrows) {
    ARRAY_SORT(&arrows->ends, compare_times);
    if (arrows->ends.count > arrows->most_ends)
        arrows->cycles.to = MIN(arrows->cycles.to, arrows->ends.items[arrows->most_ends].cycle);
    while (arrows->ends.count > 0 &&
           arrows->ends.items[arrows->ends.count - 1].cycle >= arrows->cycles.to)
        arrows->ends.count--;
}

struct listing {
    struct arrows *arrows;
    const struct mark *mark;
    struct error *error;
};

static bool add_copy(void *context, uint64_t cycle) {
    const struct listing *listing = context;
    const struct mark *mark = listing->mark;
    return ARRAY_PUSH(&listing->arrows->ends, listing->error,
                      (struct arrow_end){cycle, mark->event.value, mark->event.name, mark->core, 0,
                                         mark->event.kind == EVENT_FLOW_IN, mark->picked, false});
}

bool arrows_add(struct arrows *arrows, const struct mark *mark, struct error *error) {
    struct starts *cycles = &arrows->cycles;
    uint64_t first = MAX(cycles->from, mark->event.cycle), copies;
    while ((copies = mark_count(mark, *cycles)) > arrows->most_ends)
        cycles->to = first + (cycles->to - first) / 2;
    struct listing listing = {arrows, mark, error};
    bool ok = copies == 0 || (mark->nest->depth > 0 ? nest_list(mark->nest, mark->event.cycle,
                                                                *cycles, add_copy, &listing)
                                                    : add_copy(&listing, mark->event.cycle));
    if (arrows->ends.count > 2 * arrows->most_ends)
        keep_earliest(arrows);
    return ok;
}

static bool is_in_group(const struct arrow_end *end, const struct arrow_group *group) {
    return end->name == group->name && end->id == group->id;
}

bool arrows_group(struct arrows *arrows, struct error *error) {
    if (arrows->cycles.to < arrows->timeline->window.to)
        keep_earliest(arrows);
    ARRAY_SORT(&arrows->ends, compare_for_joining);
    for (size_t i = 0; i < arrows->ends.count; i++) {
        const struct arrow_end *end = &arrows->ends.items[i];
        if ((i == 0 || !is_in_group(end, &arrows->groups.items[arrows->groups.count - 1])) &&
            !ARRAY_PUSH(&arrows->groups, error, (struct arrow_group){end->id, .name = end->name}))
            return false;
    }
    return true;
}

void arrows_count_earlier(struct arrows *arrows, const struct mark *mark) {
    struct arrow_group key = {mark->event.value, .name = mark->event.name};
    struct arrow_group *group =
        bsearch(&key, arrows->groups.items, arrows->groups.count, sizeof key, compare_groups);
    if (group)
        group->earlier[mark->event.kind == EVENT_FLOW_IN] +=
            mark_count(mark, (struct starts){0, arrows->cycles.from});
}

static bool is_on_lane(const struct arrows *arrows, const struct arrow_end *end) {
    return timeline_find_core(arrows->timeline, end->core) != NO_INDEX;
}

static void join_pair(struct arrows *arrows, struct arrow_end *out, struct arrow_end *in) {
    out->joined = in->joined = out->cycle <= in->cycle && (out->picked || in->picked) &&
                               is_on_lane(arrows, out) && is_on_lane(arrows, in);
    if (out->joined)
        out->flow = in->flow = (uint32_t)++arrows->count;
}

/* Joins the nth out to the nth in, in the group whose ends start at `first`. Returns their end. */
static size_t join_group(struct arrows *arrows, const struct arrow_group *group, size_t first) {
    struct arrow_end *ends = arrows->ends.items;
    size_t end = first, outs = 0;
    for (; end < arrows->ends.count && is_in_group(&ends[end], group); end++)
        outs += !ends[end].is_in;
    uint64_t passed = MAX(group->earlier[0], group->earlier[1]);
    for (uint64_t out = passed - group->earlier[0], in = passed - group->earlier[1];
         out < outs && in < end - first - outs; out++, in++)
        join_pair(arrows, &ends[first + out], &ends[first + outs + in]);
    return end;
}

/* Drops the ends whose number is 0, or above the last. */
static void keep_flows(struct arrows *arrows, size_t last) {
    size_t kept = 0;
    for (size_t i = 0; i < arrows->ends.count; i++)
        if (arrows->ends.items[i].flow > 0 && arrows->ends.items[i].flow <= last)
            arrows->ends.items[kept++] = arrows->ends.items[i];
    arrows->ends.count = kept;
    arrows->drawn = last;
}

bool arrows_join(struct arrows *arrows, struct error *error) {
    for (size_t i = 0, first = 0; i < arrows->groups.count; i++)
        first = join_group(arrows, &arrows->groups.items[i], first);
    struct arrow_end *ends = arrows->ends.items;
    for (size_t i = 0; i < arrows->ends.count; i++)
        if (!ends[i].joined && ends[i].picked && is_on_lane(arrows, &ends[i]))
            ends[i].flow = (uint32_t)++arrows->count;
    keep_flows(arrows, arrows->count);
    ARRAY_SORT(&arrows->ends, compare_times);
    uint32_t *numbers = allocate(arrows->count + 1, sizeof *numbers, error), numbered = 0;
    if (!numbers)
        return false;
    for (size_t i = 0; i < arrows->ends.count; i++) {
        uint32_t *number = &numbers[ends[i].flow];
        ends[i].flow = *number = *number ? *number : ++numbered;
    }
    free(numbers);
    arrows->tracks = allocate(arrows->timeline->cores.count, sizeof *arrows->tracks, error);
    arrows->costs = allocate(arrows->count + 1, sizeof *arrows->costs, error);
    return arrows->tracks && arrows->costs;
}

static size_t lane_of(const struct arrows *arrows, const struct arrow_end *end) {
    return timeline_find_core(arrows->timeline, end->core) / arrows->timeline->cores_per_lane;
}

/* A flow costs its ends, and the track of any lane that it is the first to touch. */
uint64_t arrows_fit(struct arrows *arrows, uint64_t most_events) {
    size_t lanes = arrows->timeline->histogram.lanes, last = 0;
    for (size_t i = 0; i < arrows->ends.count; i++) {
        const struct arrow_end *end = &arrows->ends.items[i];
        uint32_t *first = &arrows->tracks[lane_of(arrows, end)];
        *first = *first ? MIN(*first, end->flow) : end->flow;
        arrows->costs[end->flow]++;
    }
    for (size_t lane = 0; lane < lanes; lane++)
        arrows->costs[arrows->tracks[lane]] += TRACK_EVENTS;
    uint64_t events = 0;
    while (last < arrows->count && events + arrows->costs[last + 1] <= most_events)
        events += arrows->costs[++last];
    keep_flows(arrows, last);
    return events;
}

void arrows_add_track(const struct arrows *arrows, size_t lane, struct timeline_sink *sink) {
    if (arrows->drawn > 0 && arrows->tracks[lane] > 0 && arrows->tracks[lane] <= arrows->drawn)
        arrows->tracks[lane] = sink_add_flow_track(sink);
}

void arrows_write(const struct arrows *arrows, struct timeline_sink *sink) {
    const struct timeline *timeline = arrows->timeline;
    for (size_t i = 0; i < arrows->ends.count; i++) {
        const struct arrow_end *end = &arrows->ends.items[i];
        size_t lane = lane_of(arrows, end);
        sink_put_flow(sink, timeline->cores.items[lane * timeline->cores_per_lane].core, end->cycle,
                      &(struct timeline_flow){trace_name(timeline->trace, SPACE_FLOW, end->name),
                                              end->id, end->joined ? end->flow : 0,
                                              arrows->tracks[lane],
                                              end->is_in ? EVENT_FLOW_IN : EVENT_FLOW_OUT});
    }
}

bool arrows_explain(const struct arrows *arrows, struct notes *notes, struct error *error) {
    if (!arrows->timeline)
        return true;
    if (arrows->drawn < arrows->count || arrows->cycles.to < arrows->timeline->window.to)
        return notes_add(notes, error,
                         "the flows do not fit --max-events, so only the first %s are drawn; "
                         "--from shows later ones",
                         number_unsigned(arrows->drawn).text);
    uint64_t unjoined = 0;
    for (size_t i = 0; i < arrows->ends.count; i++)
        unjoined += !arrows->ends.items[i].joined;
    return unjoined == 0 ||
           notes_add(notes, error,
                     "no arrow is drawn for %s of the flows' ends: the other end is outside this "
                     "export or missing, or the flow arrives before it leaves",
                     number_unsigned(unjoined).text);
}

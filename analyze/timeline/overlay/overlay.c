#include "analyze/timeline/overlay/overlay.h"

enum {
    MOST_LISTED = 1 << 22, /* readings, and ends of flows, whatever the events allowed */
    LEAST_ENDS = 1 << 16,  /* since those on cores that are not shown are listed too */
    FIRST_LOOK_BACK = 12,  /* the cycles before the window are halved this often, at first */
    LOOK_BACK_STEP = 3,
};

struct reading {
    struct overlay *overlay;
    const struct timeline *timeline;
    uint64_t from, to; /* this pass reads the blocks whose last cycle is from one to the other */
    uint64_t *settled; /* see level_counters_settled */
};

static bool has_names(const struct timeline *timeline, enum name_space space) {
    return timeline->trace->catalog.names[space].count > 0;
}

/* Flows join over all cores, even those that are not shown. */
static bool meets_window(void *context, const struct block_summary *block) {
    const struct timeline *timeline = ((struct reading *)context)->timeline;
    return block->first_cycle < timeline->window.to && block->last_cycle >= timeline->window.from &&
           (has_names(timeline, SPACE_FLOW) ||
            timeline_find_core(timeline, block->core) != NO_INDEX);
}

static bool take_any(void *context, const struct mark *mark, struct error *error) {
    struct overlay *overlay = ((struct reading *)context)->overlay;
    return mark->event.kind == EVENT_LEVEL ? level_counters_add(&overlay->levels, mark, error)
                                           : arrows_add(&overlay->arrows, mark, error);
}

static bool may_hold_level(void *context, const struct block_summary *block) {
    const struct reading *reading = context;
    uint32_t index = timeline_find_core(reading->timeline, block->core);
    return index != NO_INDEX && block->last_cycle < reading->to &&
           block->last_cycle >= MAX(reading->from, reading->settled[index]);
}

/* Finds the readings that hold when the window starts. They are usually near, so it looks ever
 * further back, and only on the cores that still lack one. */
static bool look_back(struct reading *reading, struct error *error) {
    const struct timeline *timeline = reading->timeline;
    reading->settled = allocate(timeline->cores.count, sizeof *reading->settled, error);
    reading->from = timeline->window.from;
    bool ok = reading->settled != NULL;
    for (int halvings = FIRST_LOOK_BACK; ok && reading->from > 0; halvings -= LOOK_BACK_STEP) {
        reading->to = reading->from;
        reading->from = timeline->window.from - (timeline->window.from >> halvings);
        level_counters_settled(&reading->overlay->levels, reading->settled);
        ok = marks_read(timeline, &(struct mark_visitor){reading, may_hold_level, take_any}, error);
    }
    free(reading->settled);
    return ok;
}

static bool starts_earlier(void *context, const struct block_summary *block) {
    return block->first_cycle < ((struct reading *)context)->timeline->window.from;
}

static bool take_earlier_flow(void *context, const struct mark *mark, struct error *error) {
    (void)error;
    if (mark->event.kind != EVENT_LEVEL)
        arrows_count_earlier(&((struct reading *)context)->overlay->arrows, mark);
    return true;
}

static uint64_t arrow_events(const struct arrows *arrows) {
    return arrows->ends.count +
           MIN(arrows->ends.count, arrows->timeline->cores.count) * TRACK_EVENTS;
}

bool overlay_read(struct overlay *overlay, const struct timeline *timeline, uint64_t most_events,
                  struct error *error) {
    if (!has_names(timeline, SPACE_LEVEL) && !has_names(timeline, SPACE_FLOW))
        return true;
    struct level_counters *levels = &overlay->levels;
    struct arrows *arrows = &overlay->arrows;
    struct reading reading = {.overlay = overlay, .timeline = timeline};
    uint64_t listed = MIN(most_events, MOST_LISTED);
    *arrows = (struct arrows){timeline, MAX(listed, LEAST_ENDS),
                              .cycles = {timeline->window.from, timeline->window.to}};
    if (!level_counters_init(levels, timeline, listed, error) ||
        !marks_read(timeline, &(struct mark_visitor){&reading, meets_window, take_any}, error) ||
        (has_names(timeline, SPACE_LEVEL) && !look_back(&reading, error)) ||
        !arrows_group(arrows, error) ||
        (arrows->groups.count > 0 &&
         !marks_read(timeline, &(struct mark_visitor){&reading, starts_earlier, take_earlier_flow},
                     error)) ||
        !arrows_join(arrows, error))
        return false;
    overlay->needed = events_add(levels->readings, 1, levels->tracks.count + arrow_events(arrows));
    overlay->needed_in_bins =
        MIN(overlay->needed, levels->tracks.count * levels->shape.bins + arrow_events(arrows));
    return true;
}

void overlay_release(struct overlay *overlay) {
    level_counters_release(&overlay->levels);
    arrows_release(&overlay->arrows);
}

/* Each may take what the other leaves, and at least half. */
uint64_t overlay_fit(struct overlay *overlay, uint64_t most_events) {
    if (overlay->needed == 0)
        return 0;
    uint64_t events = level_counters_fit(
        &overlay->levels, most_events - MIN(arrow_events(&overlay->arrows), most_events / 2));
    return events + arrows_fit(&overlay->arrows, most_events - events);
}

void overlay_write_lane(const struct overlay *overlay, size_t lane, struct timeline_sink *sink) {
    level_counters_write(&overlay->levels, lane, sink);
    arrows_add_track(&overlay->arrows, lane, sink);
}

bool overlay_explain(const struct overlay *overlay, struct notes *notes, struct error *error) {
    return level_counters_explain(&overlay->levels, notes, error) &&
           arrows_explain(&overlay->arrows, notes, error);
}

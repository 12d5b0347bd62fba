/* overlaps_remove: the second pass for timelines and sites. */
#include "analyze/import/trace/overlaps.h"
#include "analyze/scope/scoped_cursor.h"

struct unit_reach {
    uint64_t cycle;
    uint32_t core;
};

struct removal {
    struct scoped_cursor *cursors; /* by worker */
    struct unit_reach *reaches;    /* by unit */
    overlap_remover *remove;
    void *context;
};

static bool collect(void *context, unsigned worker, const struct block *block,
                    struct busy_slices *slices, struct error *error) {
    struct scoped_cursor *scoped = &((struct removal *)context)->cursors[worker];
    scoped_cursor_start(scoped, block, error);
    while (scoped_cursor_next(scoped, error)) {
        if (!ARRAY_RESERVE(slices, slices->count + CURSOR_BATCH, error))
            return false;
        for (size_t i = 0; i < scoped->cursor.count; i++) {
            const struct event *event = &scoped->cursor.events[i];
            if (event->kind == EVENT_BUSY)
                slices->items[slices->count++] = (struct busy_slice){
                    event->cycle, event->cycle + event->value, event->name, event->site};
            else if (event->kind >= EVENT_REPEAT)
                slices->items[slices->count++] = busy_mark(event);
        }
    }
    return scoped_cursor_finish(scoped, error);
}

static bool take(void *context, uint32_t core, const struct busy_slice *slices, size_t count,
                 const struct passes *passes, struct error *error) {
    struct removal *removal = context;
    const struct window *window = &removal->cursors->window;
    struct unit_reach *reach = &removal->reaches[slices->unit];
    if (reach->core != core)
        *reach = (struct unit_reach){0, core};
    for (size_t i = 0; i < count; i++) {
        struct busy_slice part = slices[i];
        part.end = part.start + overlaps_advance(&reach->cycle, &slices[i]);
        if (!passes) {
            part.start = window_clip(window, part.start);
            part.end = window_clip(window, part.end);
        }
        if (part.end > part.start && !removal->remove(removal->context, core, &part, passes, error))
            return false;
    }
    return true;
}

bool overlaps_remove(struct overlaps *overlaps, struct trace *trace, const struct scope *scope,
                     overlap_remover *remove, void *context, const struct load_options *options,
                     struct error *error) {
    struct removal removal = {
        allocate(options->threads, sizeof *removal.cursors, error),
        allocate(trace->catalog.names[SPACE_SLICE].count, sizeof *removal.reaches, error), remove,
        context};
    unsigned workers = removal.cursors ? options->threads : 0;
    for (unsigned i = 0; i < workers; i++)
        scoped_cursor_init(&removal.cursors[i], trace, scope);
    struct overlap_pass pass = {.context = &removal, .collect = collect, .take = take};
    bool ok =
        removal.cursors && removal.reaches && overlaps_sort(overlaps, trace, &pass, options, error);
    for (unsigned i = 0; i < workers; i++)
        scoped_cursor_release(&removal.cursors[i]);
    free(removal.cursors);
    free(removal.reaches);
    return ok;
}

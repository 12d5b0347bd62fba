#include "analyze/timeline/repeats/outline.h"

void outline_group_copies(const struct outline_event *event, struct nest *nest,
                          const struct window *window, struct copy_group groups[COPY_GROUPS]) {
    struct starts starts = outline_starts(event, window);
    uint64_t first = nest_count(nest, event->start, (struct starts){0, starts.from});
    uint64_t copies = nest_count(nest, event->start, starts);
    bool all_inside =
        event->start >= window->from && event->end + passes_reach(nest_passes(nest)) <= window->end;
    uint64_t at_edges = all_inside ? 0 : MIN(copies, 2);
    groups[0] = (struct copy_group){copies - at_edges, event->end - event->start};
    groups[1] = groups[2] = (struct copy_group){0};
    for (uint64_t edge = 0; edge < at_edges; edge++) {
        uint64_t shift = nest_shift(nest, first + edge * (copies - 1));
        groups[1 + edge] = (struct copy_group){1, window_clip(window, event->end + shift) -
                                                      window_clip(window, event->start + shift)};
    }
}

/* A wanted event, or a repeat with some in its body. */
struct branch {
    const struct outline_event *event;
    uint64_t first, last; /* the cycles of the event, or of the wanted ones in the first pass */
    size_t size;          /* in branches, with those of the body */
};

struct unrolling {
    const struct window *window;
    const struct outline_visitor *visitor;
    ARRAY(struct branch) branches;
    struct error *error;
};

/* Lists the part's branches, and widens the cycles of `parent` to cover them. */
static bool prune(struct unrolling *unrolling, struct outline_part part, struct branch *parent) {
    for (const struct outline_event *event = part.first; event != part.end; event++) {
        struct branch branch = {event, event->start, event->end, 1};
        size_t place = unrolling->branches.count;
        uint64_t reach = 0;
        if (event->kind != EVENT_REPEAT &&
            !(event->picked && unrolling->visitor->wants(unrolling->visitor->context, event)))
            continue;
        if (!ARRAY_PUSH(&unrolling->branches, unrolling->error, branch))
            return false;
        if (event->kind == EVENT_REPEAT) {
            branch.first = UINT64_MAX;
            branch.last = 0;
            if (!prune(unrolling, (struct outline_part){event + 1, event + event->length}, &branch))
                return false;
            branch.size = unrolling->branches.count - place;
            unrolling->branches.items[place] = branch;
            reach = (event->count - 1) * event->period;
            event += event->length;
            if (branch.size == 1) {
                unrolling->branches.count--;
                continue;
            }
        }
        parent->first = MIN(parent->first, branch.first);
        parent->last = MAX(parent->last, branch.last + reach);
    }
    return true;
}

static bool unroll(const struct unrolling *unrolling, size_t at, size_t end, uint64_t shift) {
    const struct window *window = unrolling->window;
    for (; at < end; at += unrolling->branches.items[at].size) {
        const struct branch *branch = &unrolling->branches.items[at];
        struct outline_event copy = *branch->event;
        if (copy.kind == EVENT_REPEAT) {
            struct pass_range passes =
                passes_meeting(copy.count, copy.period, branch->first + shift, branch->last + shift,
                               (struct starts){window->from, window->to});
            for (uint64_t pass = passes.first; pass < passes.end; pass++)
                if (!unroll(unrolling, at + 1, at + branch->size, shift + pass * copy.period))
                    return false;
            continue;
        }
        copy.start += shift;
        copy.end += shift;
        if (window_meets(window, copy.start, copy.end) &&
            !unrolling->visitor->take(unrolling->visitor->context, &copy, unrolling->error))
            return false;
    }
    return true;
}

bool outline_unroll(struct outline_part part, const struct window *window,
                    const struct outline_visitor *visitor, struct error *error) {
    struct unrolling unrolling = {window, visitor, .error = error};
    bool ok = prune(&unrolling, part, &(struct branch){0}) &&
              unroll(&unrolling, 0, unrolling.branches.count, 0);
    free(unrolling.branches.items);
    return ok;
}

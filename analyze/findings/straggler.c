#include "analyze/findings/straggler.h"

/* A straggler causes this many times as much waiting as any other rank. */
static const double STANDS_OUT = 2;

/* One rank's part in one collective. */
struct arrival {
    int64_t start, duration;
    uint32_t name, rank;
    uint32_t turn, turns; /* it is this one of so many that its rank has of that name */
};

struct search {
    ARRAY(struct arrival) arrivals;
    ARRAY(struct straggler) ranks;
    struct names names;
};

static bool ran_together(const struct profile *const *profiles, size_t count) {
    int64_t last_start = INT64_MIN, first_end = INT64_MAX;
    for (size_t i = 0; i < count; i++) {
        if (!profile_has_activity(profiles[i]))
            return false;
        last_start = MAX(last_start, profiles[i]->tasks.all.start);
        first_end = MIN(first_end, profiles[i]->tasks.all.end);
    }
    return last_start < first_end;
}

static bool add_ranks(struct search *search, const struct profile *profile, struct error *error) {
    const struct tasks *tasks = &profile->tasks;
    uint32_t first = (uint32_t)search->ranks.count;
    for (uint32_t device = 0; device < tasks->devices.list.count; device++)
        if (!ARRAY_PUSH(&search->ranks, error,
                        (struct straggler){.profile = profile, .device = device}))
            return false;
    for (size_t i = 0; i < tasks->list.count; i++) {
        const struct task *task = &tasks->list.items[i];
        if (task->kind != TASK_COMMUNICATION)
            continue;
        const char *name = profile->regions.items[task->region].name;
        struct arrival arrival = {task->start, task->end - task->start,
                                  .rank = first + task_device(tasks, task)};
        if (!names_add(&search->names, 0, name, strlen(name), &arrival.name, error) ||
            !ARRAY_PUSH(&search->arrivals, error, arrival))
            return false;
    }
    return true;
}

static int compare_within_ranks(const void *left, const void *right) {
    const struct arrival *a = left, *b = right;
    return a->name != b->name   ? COMPARE(a->name, b->name)
           : a->rank != b->rank ? COMPARE(a->rank, b->rank)
                                : COMPARE(a->start, b->start);
}

/* Ranks that ran a name a different number of times cannot be matched turn by turn. */
static int compare_collectives(const void *left, const void *right) {
    const struct arrival *a = left, *b = right;
    return a->name != b->name     ? COMPARE(a->name, b->name)
           : a->turns != b->turns ? COMPARE(a->turns, b->turns)
                                  : COMPARE(a->turn, b->turn);
}

static void number_turns(struct search *search) {
    ARRAY_SORT(&search->arrivals, compare_within_ranks);
    struct arrival *all = search->arrivals.items;
    for (size_t first = 0, end = 0; first < search->arrivals.count; first = end) {
        while (end < search->arrivals.count && all[end].name == all[first].name &&
               all[end].rank == all[first].rank)
            end++;
        for (size_t i = first; i < end; i++) {
            all[i].turn = (uint32_t)(i - first);
            all[i].turns = (uint32_t)(end - first);
        }
    }
}

static void blame_last(struct straggler *ranks, const struct arrival *arrivals, size_t count) {
    const struct arrival *last = arrivals;
    for (size_t i = 0; i < count; i++) {
        ranks[arrivals[i].rank].collectives++;
        last = arrivals[i].duration < last->duration ? &arrivals[i] : last;
    }
    double waited = 0;
    for (size_t i = 0; i < count; i++)
        waited += (double)(arrivals[i].duration - last->duration);
    ranks[last->rank].came_last += waited > 0;
    ranks[last->rank].seconds += waited / 1e9 / (double)(count - 1);
}

static void blame_ranks(struct search *search) {
    number_turns(search);
    ARRAY_SORT(&search->arrivals, compare_collectives);
    const struct arrival *all = search->arrivals.items;
    for (size_t first = 0, end = 0; first < search->arrivals.count; first = end) {
        while (end < search->arrivals.count && compare_collectives(&all[first], &all[end]) == 0)
            end++;
        if (end - first > 1)
            blame_last(search->ranks.items, &all[first], end - first);
    }
}

static struct straggler choose_straggler(const struct search *search) {
    struct straggler worst = {0};
    double next = 0;
    int64_t span = 0;
    for (size_t i = 0; i < search->ranks.count; i++) {
        const struct straggler *rank = &search->ranks.items[i];
        span = MAX(span, activity_span(&rank->profile->tasks.by_device[rank->device]));
        next = fmax(next, fmin(rank->seconds, worst.seconds));
        worst = rank->seconds > worst.seconds ? *rank : worst;
    }
    worst.share = worst.seconds * 1e9 / (double)span;
    return worst.seconds > STANDS_OUT * next ? worst : (struct straggler){0};
}

bool straggler_find(struct straggler *straggler, const struct profile *const *profiles,
                    size_t count, struct error *error) {
    *straggler = (struct straggler){0};
    if (!ran_together(profiles, count) ||
        (count == 1 && profiles[0]->tasks.devices.list.count == 1))
        return true;
    struct search search = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = add_ranks(&search, profiles[i], error);
    if (ok) {
        blame_ranks(&search);
        *straggler = choose_straggler(&search);
        straggler->among_files = count > 1;
    }
    free(search.arrivals.items);
    free(search.ranks.items);
    names_release(&search.names);
    return ok;
}

/* The profile of a random trace against a naive sum of its events. */
#include "analyze/metrics/metrics.h"
#include "tests/support/script.h"

struct naive_part {
    int64_t calls, cycles;
    bool outlived;
};

struct naive_region {
    struct naive_part parts[SCRIPT_CORES];
    struct tallies tallies;
    uint64_t first_cycle;
    uint32_t parent;
};

/* Regions are found by path; the whole run's is "". */
struct naive {
    struct names paths;
    ARRAY(struct naive_region) regions;
    ARRAY(struct event) busy; /* of one core: each slice once for each region, which is its site */
    uint64_t first, last;
};

static uint32_t naive_region(struct naive *naive, uint32_t parent, const char *path,
                             uint64_t cycle) {
    struct error error;
    uint32_t index;
    assert_ok(names_add(&naive->paths, 0, path, strlen(path), &index, &error));
    if (index == naive->regions.count)
        assert_ok(ARRAY_PUSH(&naive->regions, &error,
                             (struct naive_region){.first_cycle = cycle, .parent = parent}));
    naive->regions.items[index].first_cycle = MIN(naive->regions.items[index].first_cycle, cycle);
    return index;
}

static bool busy_lies_outside(const struct event *end) {
    bool outside = false;
    for (int depth = 1, back = 1; depth > 0; back++) {
        const struct event *event = end - back;
        depth += (event->kind == EVENT_END) - (event->kind == EVENT_BEGIN);
        outside |= event->kind == EVENT_BUSY &&
                   (event->cycle < end->value || event->cycle + event->value > end->cycle);
    }
    return outside;
}

static int compare_busy(const void *left, const void *right) {
    const struct event *a = left, *b = right;
    uint64_t one = map_pair(a->site, a->name), other = map_pair(b->site, b->name);
    return one != other ? COMPARE(one, other) : COMPARE(a->cycle, b->cycle);
}

static void add_unions(struct naive *naive) {
    struct error error;
    ARRAY_SORT(&naive->busy, compare_busy);
    uint64_t reach = 0;
    for (size_t i = 0; i < naive->busy.count; i++) {
        const struct event *slice = &naive->busy.items[i];
        if (i > 0 && (slice->site != slice[-1].site || slice->name != slice[-1].name))
            reach = 0;
        uint64_t start = MAX(reach, slice->cycle);
        reach = MAX(reach, slice->cycle + slice->value);
        assert_ok(tallies_add(&naive->regions.items[slice->site].tallies, slice->name,
                              reach - start, &error));
    }
    naive->busy.count = 0;
}

static void sum_core(struct naive *naive, const struct script *script, size_t core) {
    struct error error;
    uint64_t first = UINT64_MAX, last = 0;
    uint32_t at = naive_region(naive, NO_INDEX, "", 0);
    for (size_t i = 0; i < script->cores[core].count; i++) {
        const struct event *event = &script->cores[core].items[i];
        first = MIN(first, event->cycle);
        last =
            MAX(last, event->cycle + (event_space(event->kind) == SPACE_SLICE ? event->value : 0));
        if (event->kind == EVENT_BEGIN) {
            const char *outer = naive->paths.list.items[at].text;
            at = naive_region(naive, at,
                              text_printf("%s%sr%u", outer, *outer ? "/" : "", event->name),
                              event->cycle);
            naive->regions.items[at].parts[core].calls++;
        } else if (event->kind == EVENT_END) {
            naive->regions.items[at].parts[core].cycles += (int64_t)(event->cycle - event->value);
            naive->regions.items[at].parts[core].outlived |= busy_lies_outside(event);
            at = naive->regions.items[at].parent;
        } else if (event->kind == EVENT_BUSY) {
            struct event slice = *event;
            for (slice.site = at; slice.site != NO_INDEX;
                 slice.site = naive->regions.items[slice.site].parent)
                assert_ok(ARRAY_PUSH(&naive->busy, &error, slice));
        } else {
            uint32_t measure =
                event->name + (event->kind == EVENT_AMOUNT ? script->names[SPACE_SLICE] : 0);
            for (uint32_t open = at; open != NO_INDEX; open = naive->regions.items[open].parent)
                assert_ok(tallies_add(&naive->regions.items[open].tallies, measure, event->value,
                                      &error));
        }
    }
    add_unions(naive);
    naive->first = MIN(naive->first, first);
    naive->last = MAX(naive->last, last);
    if (script->cores[core].count > 0)
        naive->regions.items[0].parts[core] =
            (struct naive_part){1, (int64_t)(last - first), false};
}

static void compare_region(const struct profile *profile, const struct region *region,
                           const struct naive_region *expected) {
    struct naive_part most = {0};
    int64_t core_cycles = 0;
    size_t entered = 0;
    for (size_t core = 0; core < SCRIPT_CORES; core++) {
        const struct naive_part *part = &expected->parts[core];
        if (part->calls == 0)
            continue;
        require(entered < region->cores.count);
        assert_int_equal(region->cores.items[entered].core, core);
        assert_int_equal(region->cores.items[entered++].cycles, part->cycles);
        most = (struct naive_part){MAX(most.calls, part->calls), MAX(most.cycles, part->cycles),
                                   most.outlived || part->outlived};
        core_cycles += part->cycles;
    }
    assert_int_equal(region->cores.count, entered);
    assert_int_equal(region->row.calls, most.calls);
    if (region->depth >= 0)
        assert_int_equal(region->row.cycles, most.cycles);
    assert_int_equal(region->row.core_cycles, core_cycles);
    assert_int_equal(region->row.outlived, most.outlived);
    assert_true(metrics_breakdown(profile, &region->row).unattributed >= 0);
    assert_int_equal(region->row.tallies.count, expected->tallies.count);
    for (uint32_t i = 0; i < expected->tallies.count; i++) {
        struct tally tally = expected->tallies.items[i];
        int64_t over_cores = 0;
        for (size_t k = 0; k < region->cores.count; k++)
            over_cores += tallies_get(&region->cores.items[k].tallies, tally.measure);
        assert_int_equal(tallies_get(&region->row.tallies, tally.measure), tally.value);
        assert_int_equal(over_cores, tally.value);
    }
}

/* Returns the paths, in order. */
static const char *compare_profile(const struct naive *naive, unsigned threads) {
    struct error error;
    struct profile profile;
    struct buffer paths = {0};
    assert_ok(load_file(&profile, "run.qtr",
                        (struct load_options){.threads = threads, .per_core = true}, &error));
    assert_int_equal(profile.regions.count, naive->regions.count);
    assert_int_equal(profile_total(&profile)->cycles,
                     MIN(naive->last - MIN(naive->first, naive->last), INT64_MAX));
    uint64_t sibling_cycles[16] = {0};
    for (uint32_t i = 0; i < profile.regions.count; i++) {
        const struct region *region = &profile.regions.items[i];
        size_t start = paths.size;
        profile_path(&profile, i, &paths);
        uint32_t index =
            names_find(&naive->paths, 0, buffer_text(&paths) + start, paths.size - start);
        require(index != NO_INDEX);
        compare_region(&profile, region, &naive->regions.items[index]);
        assert_true(naive->regions.items[index].first_cycle >= sibling_cycles[region->depth + 1]);
        sibling_cycles[region->depth + 1] = naive->regions.items[index].first_cycle;
        sibling_cycles[region->depth + 2] = 0;
        assert_true(i == WHOLE_RUN || (region->parent < i &&
                                       region->end <= profile.regions.items[region->parent].end));
        buffer_append(&paths, " ", 1);
    }
    profile_release(&profile);
    buffer_text(&paths);
    return keep(paths.bytes);
}

static void any_thread_count_gives_the_naive_sums(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 24; seed++) {
        struct script script;
        struct naive naive = {.first = UINT64_MAX};
        script_make(&script, seed, seed < 22 ? 1500 : 12000);
        script_record(&script, "run.qtr", seed % 4 ? 40 * seed : 0);
        for (size_t core = 0; core < SCRIPT_CORES; core++)
            sum_core(&naive, &script, core);
        const char *order = compare_profile(&naive, 1);
        assert_string_equal(compare_profile(&naive, 2 + (unsigned)seed % 6), order);
        for (size_t i = 0; i < naive.regions.count; i++)
            free(naive.regions.items[i].tallies.items);
        free(naive.busy.items);
        free(naive.regions.items);
        names_release(&naive.paths);
        script_release(&script);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(any_thread_count_gives_the_naive_sums)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Profiles whose facts come in combinations that no one importer covers. */
#include "analyze/import/importer.h"
#include "analyze/metrics/verdict.h"
#include "tests/support/support.h"

static const char ROLE_MAP[] = "{\"Units\": {\"load\": \"inbound\", \"cube\": \"mac\"},"
                               " \"StallCycles\": {\"wait\": \"data_external\"}}";

static void start(struct profile *profile) {
    struct error error;
    profile_init(profile);
    assert_ok(builder_start(profile, &error));
    assert_ok(load_context(profile, &(struct load_options){0}, NULL, ROLE_MAP, &error));
}

static uint32_t add_region(struct profile *profile, uint32_t parent, const char *name) {
    struct error error;
    uint32_t region;
    assert_ok(builder_region(profile, parent, text_of(name), &region, &error));
    return region;
}

static void set_counter(struct counter_values *values, uint32_t counter, double value) {
    struct error error;
    assert_ok(counter_values_extend(values, counter + 1, &error));
    values->items[counter] = value;
}

static uint32_t add_type(struct profile *profile, struct counter_values *values, const char *name,
                         double cycles) {
    struct error error;
    uint32_t type;
    assert_ok(builder_core_type(profile, name, &type, &error));
    set_counter(values, profile->core_types.items[type].time, cycles);
    return type;
}

static void add_unit(struct profile *profile, struct counter_values *values, const char *name,
                     uint32_t type, struct unit_time time) {
    struct error error;
    struct timed_unit unit = {.core_type = type};
    char key[32];
    snprintf(key, sizeof key, "%s %u busy", name, type);
    assert_ok(counters_define(&profile->counters, key, NULL, &unit.busy, &error));
    snprintf(key, sizeof key, "%s %u observed", name, type);
    assert_ok(counters_define(&profile->counters, key, NULL, &unit.observed, &error));
    assert_ok(builder_unit(profile, text_of(name), unit, &error));
    set_counter(values, unit.busy, time.busy * UNIT_BUSY_SCALE);
    set_counter(values, unit.observed, time.observed);
}

static void nested_regions_can_have_time_without_cycles(void **state) {
    (void)state;
    struct profile profile;
    struct error error;
    start(&profile);
    uint32_t step = add_region(&profile, WHOLE_RUN, "step");
    uint32_t kernel = add_region(&profile, step, "kernel");
    builder_add_tasks(&profile, step, 1, 100, true);
    builder_add_tasks(&profile, kernel, 3, 600, true);
    builder_add_tasks(&profile, add_region(&profile, WHOLE_RUN, "copy"), 1, 300, false);
    assert_ok(builder_sum_tasks(&profile, &error) && builder_finish(&profile, &error));
    assert_true(profile_has_time(&profile));
    assert_false(profile_has_cycles(&profile) || profile_has_units(&profile));
    assert_near(profile_total(&profile)->seconds, 1e-6, 1e-18);
    assert_near(metrics_share(&profile, &profile.regions.items[step].row), 0.7, 1e-12);
    assert_near(metrics_call_times(&profile.regions.items[kernel].row).mean, 2e-7, 1e-18);
    assert_near(profile.uncounted, 0.3, 1e-12);
    profile_release(&profile);
}

static void units_have_their_own_denominators_beside_stalls(void **state) {
    (void)state;
    struct profile profile;
    struct error error;
    start(&profile);
    uint32_t kernel = add_region(&profile, WHOLE_RUN, "kernel"), wait;
    assert_ok(builder_measure(&profile, EVENT_STALL, text_of("wait"), &wait, &error));
    assert_ok(tallies_add(&profile.regions.items[kernel].row.tallies, wait, 3000, &error));
    profile.counts[EVENT_STALL] = true;
    struct counter_values *values = builder_add_tasks(&profile, kernel, 1, 500, true);
    uint32_t big = add_type(&profile, values, "big", 1000);
    uint32_t small = add_type(&profile, values, "small", 3000);
    add_unit(&profile, values, "cube", big, (struct unit_time){900, 1000});
    add_unit(&profile, values, "load", big, (struct unit_time){100, 1000});
    add_unit(&profile, values, "load", small, (struct unit_time){500, 1000});
    assert_ok(builder_sum_tasks(&profile, &error) && builder_count_cycles(&profile, &error) &&
              builder_finish(&profile, &error));

    const struct region *region = &profile.regions.items[kernel];
    const struct row *row = &region->row;
    uint32_t cube = profile_find_measure(&profile, EVENT_BUSY, "cube");
    uint32_t load = profile_find_measure(&profile, EVENT_BUSY, "load");
    assert_int_equal(row->core_cycles, 4000);
    assert_int_equal(tallies_get(&row->tallies, load), 600);
    assert_near(rates_use(&profile, row, cube), 0.9, 1e-12);
    assert_near(rates_use(&profile, row, load), 0.3, 1e-12);
    assert_near(units_use_on(&profile, row, load, small), 0.5, 1e-12);
    assert_true(isnan(units_use_on(&profile, row, cube, small)));
    assert_near(units_type_share(&profile, row, small), 0.75, 1e-12);
    assert_near(metrics_pipe_bound(&profile, row, ALL_CORE_TYPES), (100 + 1500) / 900.0, 1e-12);
    assert_int_equal(busiest_pipe_find(&profile, row).measure, cube);
    assert_int_equal(metrics_breakdown(&profile, row).unattributed, 1000);
    assert_string_equal(verdict_key(verdict_of(&profile, region, row)), "memory");
    profile_release(&profile);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nested_regions_can_have_time_without_cycles),
        cmocka_unit_test(units_have_their_own_denominators_beside_stalls),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include <math.h>

#include "format/machine/machine.h"
#include "tests/support/run.h"

static const char *const SMALL =
    "{\"name\": \"small\", \"cores\": 2.0, \"clock_ghz\": 2, \"pe_rows\": 4, \"pe_columns\": 8, "
    "\"macs_per_pe\": 3, \"ocm_bytes\": \"1.5MB\", \"ext_read_gbps\": 10, "
    "\"classes\": {\"alu\": {\"exec\": \"ALU\", \"units\": {\"PE\": 1}}}, \"hazards\": {\"fetch\": "
    "{}}}";

static void peaks_follow_from_the_description(void **state) {
    (void)state;
    struct machine machine;
    struct error error;
    machine_init(&machine);
    assert_true(isnan(machine.clock_ghz) && !machine.name && machine.cores == 0);
    assert_ok(machine_parse(&machine, SMALL, "m.json", true, &error));
    assert_string_equal(machine.name, "small");
    assert_int_equal(machine.cores, 2);
    assert_near(machine.macs_per_cycle, 96, 0);
    assert_near(machine.vector_ops_per_cycle, 32, 0);
    assert_near(machine.ext_read_bytes_per_cycle, 5, 0);
    assert_true(isnan(machine.ext_write_bytes_per_cycle) && isnan(machine.ocm_bytes_per_cycle));
    assert_int_equal(count_at(machine.json, "ocm_bytes"), 3 << 19);
    machine_release(&machine);
}

static void settings_reach_any_key(void **state) {
    (void)state;
    struct machine machine;
    struct error error;
    machine_init(&machine);
    assert_ok(machine_set(&machine, "clock_ghz=1.7", &error));
    assert_near(machine.clock_ghz, 1.7, 0);
    assert_ok(machine_set(&machine, "clock_ghz=1.125", &error));
    assert_near(machine.clock_ghz, 1.125, 0);
    assert_ok(machine_set(&machine, "ocm_bytes=2M", &error));
    assert_int_equal(count_at(machine.json, "ocm_bytes"), 2097152);
    assert_ok(machine_parse(&machine, SMALL, "m.json", true, &error));
    for (const char *const *setting =
             WORDS("clock_ghz = 0.5", "ocm_bytes=256 KiB", "classes.alu.units.PE=4", "name=7",
                   "classes.alu.blocks=TRUE", "hazards.fetch.cycles=9");
         *setting; setting++)
        assert_ok(machine_set(&machine, *setting, &error));
    assert_near(machine.ext_read_bytes_per_cycle, 20, 0);
    assert_string_equal(machine.name, "7");
    assert_int_equal(count_at(machine.json, "ocm_bytes"), 262144);
    assert_int_equal(count_at(machine.json, "classes.alu.units.PE"), 4);
    assert_int_equal(count_at(machine.json, "hazards.fetch.cycles"), 9);
    assert_true(json_is_true(json_at(machine.json, "classes.alu.blocks")));
    machine_release(&machine);
}

static void a_bad_setting_changes_nothing(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"cores", "write KEY=VALUE"},
        {"core=3", "unknown machine key \"core\"; the keys here are: name, description, cores"},
        {"classes.alv.issue=2", "unknown machine key \"alv\"; the keys here are: alu"},
        {"classes.alu.isue=2", "unknown machine key \"isue\""},
        {"cores.x=1", "cores has no keys"},
        {"classes=1", "classes must be an object"},
        {"cores=0", "--set cores=0: cores must be a whole number from 1 to 65536"},
        {"cores=1.5", "whole number"},
        {"cores=1,024", "whole number"},
        {"clock_ghz=fast", "clock_ghz must be a number"},
        {"clock_ghz=1e999", "clock_ghz must be a number"},
        {"ext_read_gbps=-1", "must be a number from 0.001"},
        {"ocm_bytes=2XB", "must be a size"},
        {"ocm_bytes=-2MB", "must be a size"},
        {"classes.alu.blocks=1", "true or false"},
        {"classes.alu.queues=[1]", "a list of names"},
        {"name=", "must be text"},
    };
    struct machine machine;
    struct error error;
    machine_init(&machine);
    assert_ok(machine_parse(&machine, SMALL, "m.json", true, &error));
    json_t *before = keep_json(json_deep_copy(machine.json));
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        assert_false(machine_set(&machine, CASES[i][0], &error));
        assert_contains(error.message, CASES[i][1]);
        assert_true(json_equal(machine.json, before));
    }
    machine_release(&machine);
}

static void unknown_keys_pass_only_in_a_trace(void **state) {
    (void)state;
    const char *later = "{\"cores\": 1, \"classes\": {\"alu\": {\"colour\": 3}}}";
    struct machine machine;
    struct error error;
    machine_init(&machine);
    assert_false(machine_parse(&machine, later, "m.json", true, &error));
    assert_contains(error.message, "m.json: classes: alu: unknown machine key \"colour\"");
    assert_false(machine_parse(&machine, "[]", "m.json", false, &error));
    assert_false(machine_parse(&machine, "{\"cores\": \"many\"}", "m.json", false, &error));
    assert_ok(machine_parse(&machine, later, "m.json", false, &error));
    machine_release(&machine);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(peaks_follow_from_the_description),
        cmocka_unit_test(settings_reach_any_key),
        cmocka_unit_test(a_bad_setting_changes_nothing),
        cmocka_unit_test(unknown_keys_pass_only_in_a_trace),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

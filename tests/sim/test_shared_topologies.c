#include "tests/sim/simulated.h"

static void public_topologies_have_exact_macs(void **state) {
    (void)state;
    static const struct {
        const char *name;
        int64_t macs;
    } NETWORKS[] = {{"alexnet", 805118496},   {"Resnet18", 1471181568}, {"Resnet50", 3479536384},
                    {"mobilenet", 565519488}, {"gpt2", 20686307328},    {"vit_s", 275165184}};
    static const char *const MACHINES[] = {"qc-n", "qc-p", "qc-u"};
    for (size_t i = 0; i < COUNT_OF(NETWORKS) * COUNT_OF(MACHINES); i++) {
        const char *file =
            text_printf("data/topologies/%s.csv", NETWORKS[i / COUNT_OF(MACHINES)].name);
        const struct profile *profile =
            simulate((struct trial){.text = read_file(shared_path(file), NULL),
                                    .machine = MACHINES[i % COUNT_OF(MACHINES)]});
        assert_int_equal(total_amount(profile, AMOUNT_MACS), NETWORKS[i / COUNT_OF(MACHINES)].macs);
        for (size_t region = 0; region < profile->regions.count; region++)
            assert_int_equal(
                metrics_breakdown(profile, &profile->regions.items[region].row).unattributed, 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(public_topologies_have_exact_macs)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The MACs and parameters that transformers counts for a small config of each family. */
#include <stdlib.h>
#include <string.h>

#include "tests/support/run.h"

static void every_config_has_its_macs_and_parameters(void **state) {
    (void)state;
    char *rest = read_file(shared_path("data/configs/expected.tsv"), NULL);
    size_t rows = 0;
    strsep(&rest, "\n");
    for (; rest && *rest; rows++) {
        const char *cells[5];
        for (size_t i = 0; i < COUNT_OF(cells); i++)
            cells[i] = strsep(&rest, "\t\n");
        json_t *list =
            RUN_JSON("qtrace", "inspect", shared_path(text_printf("data/configs/%s", cells[0])),
                     "--tokens", cells[1], "--batch", cells[2], "--json");
        assert_int_equal(count_at(list, "macs"), strtoll(cells[3], NULL, 10));
        assert_int_equal(count_at(list, "weight_count"), strtoll(cells[4], NULL, 10));
    }
    assert_true(rows > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_config_has_its_macs_and_parameters)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

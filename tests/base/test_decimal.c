#include <stdio.h>

#include "base/array.h"
#include "base/text/decimal.h"
#include "tests/support/support.h"

static void reads_numbers_as_they_are_written(void **state) {
    (void)state;
    static const struct {
        const char *text;
        char mark;
        double value;
    } CASES[] = {
        {"12", 0, 12},
        {"-0.5", 0, -0.5},
        {"−0,5", 0, -0.5},
        {"+.25", 0, 0.25},
        {"7.", 0, 7},
        {"1e-3", 0, 0.001},
        {"1,234E+2", 0, 123.4},
        {"12.5%", 0, 0.125},
        {"12,5 %", 0, 0.125},
        {"0,123", 0, 0.123},
        {"1234.567", 0, 1234.567},
        {"1,234,567", 0, 1234567},
        {"1.234.567", 0, 1234567},
        {"1,234.5", 0, 1234.5},
        {"1.234,567", 0, 1234.567},
        {"1 234,5", 0, 1234.5},
        {"1\u00A0234", 0, 1234},
        {"1'234.5", 0, 1234.5},
        {"1,234", '.', 1234},
        {"1,234", ',', 1.234},
        {"1.234", '.', 1.234},
        {"1.234", ',', 1234},
        {"0.10000000000000000555111512", 0, 0.1},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        struct decimal number;
        if (decimal_parse(text_of(CASES[i].text), CASES[i].mark, &number) != DECIMAL_OK ||
            decimal_to_double(number) != CASES[i].value)
            fail_msg("%s is misread", CASES[i].text);
    }
}

static void counts_are_exact_or_refused(void **state) {
    (void)state;
    static const struct {
        const char *text;
        enum decimal_status status;
        uint64_t value;
    } CASES[] = {
        {"18446744073709551615", DECIMAL_OK, UINT64_MAX},
        {"18,446,744,073,709,551,615.00", DECIMAL_OK, UINT64_MAX},
        {"224.0", DECIMAL_OK, 224},
        {"1e6", DECIMAL_OK, 1000000},
        {"2.24E+2", DECIMAL_OK, 224},
        {"-0", DECIMAL_OK, 0},
        {"18446744073709551616", DECIMAL_TOO_LARGE, 0},
        {"1e20", DECIMAL_TOO_LARGE, 0},
        {"1.23457E+11", DECIMAL_SHORTENED, 0},
        {"2.5", DECIMAL_FRACTION, 0},
        {"1e-30", DECIMAL_FRACTION, 0},
        {"-3", DECIMAL_NEGATIVE, 0},
        {"1,000", DECIMAL_AMBIGUOUS, 0},
        {"1.000", DECIMAL_AMBIGUOUS, 0},
        {"", DECIMAL_INVALID, 0},
        {"-", DECIMAL_INVALID, 0},
        {"1e", DECIMAL_INVALID, 0},
        {"0x10", DECIMAL_INVALID, 0},
        {"nan", DECIMAL_INVALID, 0},
        {"12 34", DECIMAL_INVALID, 0},
        {"1,23,4", DECIMAL_INVALID, 0},
        {"1,234,5", DECIMAL_INVALID, 0},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        uint64_t count;
        enum decimal_status status = decimal_parse_count(text_of(CASES[i].text), 0, &count);
        if (status != CASES[i].status || (status == DECIMAL_OK && count != CASES[i].value))
            fail_msg("%s is misread", CASES[i].text);
    }
}

static void agrees_with_strtod(void **state) {
    (void)state;
    uint64_t seed = 2;
    for (int i = 0; i < 20000; i++) {
        char text[64];
        snprintf(text, sizeof text, "%u.%ue%d", (unsigned)random_below(&seed, 1000000000),
                 (unsigned)random_below(&seed, 1000000000), (int)random_below(&seed, 40) - 20);
        struct decimal number;
        assert_int_equal(decimal_parse(text_of(text), '.', &number), DECIMAL_OK);
        assert_true(decimal_to_double(number) == strtod(text, NULL));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_numbers_as_they_are_written),
        cmocka_unit_test(counts_are_exact_or_refused),
        cmocka_unit_test(agrees_with_strtod),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include <math.h>
#include <zstd.h>

#include "base/bytes.h"
#include "base/hash.h"
#include "base/names.h"
#include "base/text/number.h"
#include "tests/support/support.h"

/* A zstd frame ends with the low half of its content's XXH64. */
static void the_hash_is_the_xxh64_of_zstd(void **state) {
    (void)state;
    uint8_t bytes[200], frame[400];
    uint64_t seed = 1;
    ZSTD_CCtx *compressor = ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(compressor, ZSTD_c_checksumFlag, 1);
    for (size_t size = 0; size < sizeof bytes; size++) {
        bytes[size] = (uint8_t)random_next(&seed);
        size_t end = ZSTD_compress2(compressor, frame, sizeof frame, bytes, size);
        assert_int_equal((uint32_t)hash_bytes(bytes, size), bytes_load(frame + end - 4, 4));
    }
    ZSTD_freeCCtx(compressor);
}

static void varints_come_back_and_bad_ones_fail(void **state) {
    (void)state;
    struct buffer buffer = {0};
    bytes_put_varint(&buffer, 300);
    assert_memory_equal(buffer.bytes, "\xAC\x02", 2);
    bytes_put_varint(&buffer, UINT64_MAX);
    struct byte_reader reader = {(const uint8_t *)buffer.bytes, buffer.size, false};
    assert_int_equal(bytes_get_varint(&reader, 300), 300);
    assert_int_equal(bytes_get_varint(&reader, UINT64_MAX), UINT64_MAX);
    assert_false(reader.failed);

    static const struct {
        const char *bytes;
        uint64_t most;
    } BAD[] = {
        {"\xAC\x02", 299}, {"\xAC", 999}, {"\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\x02", UINT64_MAX}};
    for (size_t i = 0; i < COUNT_OF(BAD); i++) {
        reader = (struct byte_reader){(const uint8_t *)BAD[i].bytes, strlen(BAD[i].bytes), false};
        assert_int_equal(bytes_get_varint(&reader, BAD[i].most), 0);
        assert_true(reader.failed);
    }
    buffer_release(&buffer);
}

static void names_keep_their_numbers_and_tags_apart(void **state) {
    (void)state;
    struct error error;
    struct names names = {0};
    for (uint32_t round = 0; round < 2; round++) {
        for (uint32_t i = 0, index; i < 3000; i++) {
            const char *text = text_printf("name %u", i / 3);
            assert_ok(names_add(&names, i % 3, text, strlen(text), &index, &error));
            assert_int_equal(index, i);
        }
    }
    assert_int_equal(names_find(&names, 2, "name 7", 6), 23);
    assert_int_equal(names_find(&names, 3, "name 7", 6), NO_INDEX);
    names_release(&names);
}

static void numbers_read_well(void **state) {
    (void)state;
    assert_string_equal(number_grouped(0).text, "0");
    assert_string_equal(number_grouped(-100000).text, "-100,000");
    assert_string_equal(number_grouped(INT64_MIN).text, "-9,223,372,036,854,775,808");
    assert_string_equal(number_fixed(1234.567, 2).text, "1,234.57");
    assert_string_equal(number_percent(0.412).text, "41.2%");
    assert_string_equal(number_percent(0.0001).text, "<0.1%");
    assert_string_equal(number_percent(NAN).text, "–");
    assert_string_equal(number_growth(-0.042).text, "-4.2%");
    assert_string_equal(number_growth(0.00003).text, "+0.003%");
    assert_string_equal(number_seconds(0.0009996).text, "1.00 ms");
    assert_string_equal(number_seconds(94e-9).text, "94 ns");
    assert_string_equal(number_bytes(12582912).text, "12.6 MB");
    assert_string_equal(number_scaled(206158430208.0).text, "206 G");
}

static void exact_numbers_read_back(void **state) {
    (void)state;
    uint64_t seed = 2;
    assert_string_equal(number_exact(0.1).text, "0.1");
    for (int i = 0; i < 2000; i++) {
        uint64_t whole = random_next(&seed) >> i % 64;
        char digits[21];
        *number_write(digits, whole) = '\0';
        assert_string_equal(digits, text_printf("%llu", (unsigned long long)whole));
        double fraction = (double)whole / (double)(1 + (random_next(&seed) >> i % 61));
        assert_true(strtod(number_exact(fraction).text, NULL) == fraction);
    }
}

static void expect_as_printf(double value) {
    char expected[32];
    for (int digits = 15; digits == 15 || strtod(expected, NULL) != value; digits++)
        snprintf(expected, sizeof expected, "%.*g", digits, value);
    assert_string_equal(number_exact(value).text, expected);
}

static void exact_numbers_are_the_shortest_that_printf_gives(void **state) {
    (void)state;
    uint64_t seed = 3;
    for (int power = -60; power <= 60; power++) {
        const double edges[] = {ldexp(1, power), strtod(text_printf("1e%d", power / 3), NULL)};
        for (size_t i = 0; i < COUNT_OF(edges); i++) {
            expect_as_printf(edges[i]);
            expect_as_printf(nextafter(edges[i], 0));
            expect_as_printf(-nextafter(edges[i], INFINITY));
        }
        for (int i = 0; i < 100; i++) {
            expect_as_printf(ldexp((double)(random_next(&seed) >> i % 50), power - 52));
            expect_as_printf((double)random_below(&seed, 100000) / pow(10, i % 20));
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_hash_is_the_xxh64_of_zstd),
        cmocka_unit_test(varints_come_back_and_bad_ones_fail),
        cmocka_unit_test(names_keep_their_numbers_and_tags_apart),
        cmocka_unit_test(numbers_read_well),
        cmocka_unit_test(exact_numbers_read_back),
        cmocka_unit_test(exact_numbers_are_the_shortest_that_printf_gives),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The one number parser: exact, the same in every locale, and aware of what spreadsheets write. */
#pragma once

#include <stdint.h>

#include "base/text/text.h"

/* digits × 10^exponent. Digits past the 19th or so are dropped. */
struct decimal {
    uint64_t digits;
    int exponent;
    bool negative;
    bool shortened; /* digits were dropped, here or by whoever wrote 1.23457E+11 */
    char mark;      /* the decimal mark, if the text leaves no doubt of it; or 0 */
};

enum decimal_status {
    DECIMAL_OK,
    DECIMAL_INVALID,
    DECIMAL_AMBIGUOUS,
    DECIMAL_NEGATIVE,
    DECIMAL_FRACTION,
    DECIMAL_SHORTENED,
    DECIMAL_TOO_LARGE,
};

/* What is wrong, to follow `stride is "x"; `. */
const char *decimal_problem(enum decimal_status status);

/* Reads the whole text: 12, -0.5, 0,5, 1e-3, 1,234,567.8, 1.234,5, 1 234 or 12.5%. Only a form
 * such as 1,234 depends on `mark`, the file's decimal mark: '.', ',', or 0 if it is not known. */
enum decimal_status decimal_parse(struct text text, char mark, struct decimal *number);

/* Likewise, for a whole number that is not negative. 12.0 and 1e6 are whole. */
enum decimal_status decimal_parse_count(struct text text, char mark, uint64_t *count);

/* The whole number nearest to `number` × 10^places. False if it does not fit. */
bool decimal_round(struct decimal number, int places, int64_t *whole);

/* The nearest double, which may be infinite. */
double decimal_scale(uint64_t digits, int exponent);

/* Inline, since copying a struct that was just filled stalls the processor. */
static inline double decimal_to_double(struct decimal number) {
    double value = decimal_scale(number.digits, number.exponent);
    return number.negative ? -value : value;
}

/* Takes plain digits off the start of the text. False if there are none, or too many to fit. */
static inline bool decimal_take_digits(struct text *text, uint64_t *value) {
    uint64_t sum = 0;
    size_t size = 0;
    for (; size < text->size && text_is_digit(text->bytes[size]); size++)
        if (__builtin_mul_overflow(sum, 10, &sum) ||
            __builtin_add_overflow(sum, text->bytes[size] - '0', &sum))
            return false;
    *value = sum;
    *text = text_after(*text, size);
    return size > 0;
}

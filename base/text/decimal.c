#include "base/text/decimal.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/array.h"
#include "base/limits.h"

static const uint64_t POWERS[] = {1,
                                  10,
                                  100,
                                  1000,
                                  10000,
                                  100000,
                                  1000000,
                                  10000000,
                                  100000000,
                                  1000000000,
                                  10000000000,
                                  100000000000,
                                  1000000000000,
                                  10000000000000,
                                  100000000000000,
                                  1000000000000000,
                                  10000000000000000,
                                  100000000000000000,
                                  1000000000000000000,
                                  10000000000000000000U};
enum { MOST_POWER = COUNT_OF(POWERS) - 1 };

const char *decimal_problem(enum decimal_status status) {
    static const char *const PROBLEMS[] = {
        [DECIMAL_OK] = "",
        [DECIMAL_INVALID] = "it must be a number",
        [DECIMAL_AMBIGUOUS] = ("that is ambiguous, as its mark may start decimals or part "
                               "thousands; save the file without thousands separators, or with "
                               "commas between cells"),
        [DECIMAL_NEGATIVE] = "it must not be negative",
        [DECIMAL_FRACTION] = "it must be a whole number",
        [DECIMAL_SHORTENED] = "that looks rounded, as by a spreadsheet; write all of its digits",
        [DECIMAL_TOO_LARGE] = "that is too large",
    };
    return PROBLEMS[status];
}

/* Takes digits into the number, and says how many there were. */
static size_t take_digits(struct text *text, struct decimal *number) {
    size_t size = 0;
    uint64_t digits = number->digits;
    for (; size < text->size && text_is_digit(text->bytes[size]); size++) {
        unsigned digit = (unsigned)(text->bytes[size] - '0');
        if (digits < UINT64_MAX / 10 ||
            (digits == UINT64_MAX / 10 && digit <= UINT64_MAX % 10 && !number->shortened)) {
            digits = digits * 10 + digit;
        } else {
            number->exponent++;
            number->shortened |= digit != 0;
        }
    }
    number->digits = digits;
    *text = text_after(*text, size);
    return size;
}

static char other_mark(char mark) {
    return mark == '.' ? ',' : '.';
}

/* Takes a separator of thousands, if exactly three digits follow it. */
static bool take_separator(struct text *text, const char *separator) {
    struct text rest = *text;
    if (!text_take(&rest, separator))
        return false;
    size_t size = rest.size;
    struct text group = rest;
    uint64_t ignored;
    if (!decimal_take_digits(&group, &ignored) || size - group.size != 3)
        return false;
    *text = rest;
    return true;
}

/* Takes the groups of thousands that follow a number's first one to three digits. False if a single
 * group, as in 1,234, could be either thousands or decimals. */
static bool take_groups(struct text *text, char mark, struct decimal *number) {
    static const char *const SEPARATORS[] = {".", ",", " ", "\u00A0", "\u202F", "'", "’", "_"};
    for (size_t i = 0; i < COUNT_OF(SEPARATORS); i++) {
        const char *separator = SEPARATORS[i];
        struct text rest = *text;
        if (!take_separator(&rest, separator))
            continue;
        bool is_mark = *separator == '.' || *separator == ',';
        bool more = rest.size > 3 && (rest.bytes[3] == '.' || rest.bytes[3] == ',');
        if (is_mark && !more && rest.size > 3) /* an exponent or a percent sign */
            return true;
        if (is_mark && !more && mark != other_mark(*separator))
            return mark != 0;
        if (is_mark && more)
            number->mark = other_mark(*separator);
        while (take_separator(text, separator))
            take_digits(text, number);
        break;
    }
    return true;
}

static bool take_sign(struct text *text) {
    return !text_take(text, "+") && (text_take(text, "-") || text_take(text, "−"));
}

/* Reads what may follow the digits: an exponent, or a percent sign. */
static bool read_suffix(struct text text, bool has_decimals, struct decimal *number) {
    if (text_take(&text, "e") || text_take(&text, "E")) {
        bool negative = take_sign(&text);
        uint64_t exponent;
        if (!decimal_take_digits(&text, &exponent) || exponent > LIMIT_NUMBER_EXPONENT)
            return false;
        number->exponent += negative ? -(int)exponent : (int)exponent;
        number->shortened |= has_decimals && number->exponent > 0 && number->digits > 0;
        return text.size == 0;
    }
    number->exponent -= 2;
    return text_equals(text_trim(text), text_of("%"));
}

enum decimal_status decimal_parse(struct text text, char mark, struct decimal *number) {
    *number = (struct decimal){0};
    if (text.size > LIMIT_NUMBER_BYTES)
        return DECIMAL_INVALID;
    number->negative = take_sign(&text);
    const char *first = text.bytes;
    size_t whole = take_digits(&text, number), decimals = 0;
    bool may_group = whole >= 1 && whole <= 3 && *first != '0' && text.size >= 4;
    if (may_group && !take_groups(&text, mark, number))
        return DECIMAL_AMBIGUOUS;
    if (text.size > 0 && (*text.bytes == '.' || *text.bytes == ',')) {
        if (number->mark == other_mark(*text.bytes))
            return DECIMAL_INVALID;
        char found = *text.bytes;
        text = text_after(text, 1);
        decimals = take_digits(&text, number);
        number->exponent -= (int)decimals;
        if (!may_group || decimals != 3)
            number->mark = found;
    }
    if (whole + decimals == 0 || (text.size > 0 && !read_suffix(text, decimals > 0, number)))
        return DECIMAL_INVALID;
    return DECIMAL_OK;
}

/* The whole part of a number that is not negative. */
static enum decimal_status whole_part(struct decimal number, uint64_t *whole) {
    int exponent = number.exponent;
    *whole = 0;
    if (number.digits == 0)
        return DECIMAL_OK;
    if (number.negative)
        return DECIMAL_NEGATIVE;
    if (exponent >= 0)
        return exponent > MOST_POWER ||
                       __builtin_mul_overflow(number.digits, POWERS[exponent], whole)
                   ? DECIMAL_TOO_LARGE
                   : DECIMAL_OK;
    if (-exponent <= MOST_POWER)
        *whole = number.digits / POWERS[-exponent];
    return DECIMAL_OK;
}

enum decimal_status decimal_parse_count(struct text text, char mark, uint64_t *count) {
    struct text rest = text;
    if (decimal_take_digits(&rest, count) && rest.size == 0)
        return DECIMAL_OK;
    struct decimal number;
    enum decimal_status status = decimal_parse(text, mark, &number);
    if (status == DECIMAL_OK)
        status = whole_part(number, count);
    if (status != DECIMAL_OK || number.digits == 0)
        return status;
    if (number.exponent < 0 &&
        (-number.exponent > MOST_POWER || number.digits % POWERS[-number.exponent] != 0))
        return DECIMAL_FRACTION;
    if (number.exponent > 0 && number.digits >= UINT64_MAX / 10)
        return DECIMAL_TOO_LARGE;
    return number.shortened ? DECIMAL_SHORTENED : DECIMAL_OK;
}

double decimal_scale(uint64_t digits, int exponent) {
    /* One operation on two exact doubles is rounded correctly; strtod does the rest. */
    if (digits < 1ULL << 53 && abs(exponent) <= MOST_POWER) {
        double power = (double)POWERS[abs(exponent)];
        return exponent < 0 ? (double)digits / power : (double)digits * power;
    }
    char text[40];
    snprintf(text, sizeof text, "%" PRIu64 "e%d", digits, exponent);
    return strtod(text, NULL);
}

bool decimal_round(struct decimal number, int places, int64_t *whole) {
    uint64_t digits = number.digits;
    int exponent = digits == 0 ? 0 : number.exponent + places;
    for (; exponent > 0; exponent--)
        if (__builtin_mul_overflow(digits, 10, &digits))
            return false;
    for (; exponent < 0 && digits > 0; exponent++)
        digits = digits / 10 + (exponent == -1 && digits % 10 >= 5);
    return !__builtin_mul_overflow(digits, number.negative ? -1 : 1, whole);
}

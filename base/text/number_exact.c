/* Doubles as text that reads back the same. Trying precisions with printf and strtod takes about a
 * microsecond a number, which was most of the time of a large JSON report. So figures of the usual
 * sizes get the same text from 128-bit integers. */
#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text/number.h"

/* Between these, a mantissa times the power of five that it needs fits in 128 bits. */
static const double LEAST_FAST = 1e-14, MOST_FAST = 1e15;
static const uint64_t LEAST_OF_17_DIGITS = 10000000000000000;

static struct number_text format_with_printf(double value) {
    struct number_text result;
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(result.text, sizeof result.text, "%.*g", digits, value);
        if (strtod(result.text, NULL) == value)
            break;
    }
    return result;
}

/* A value times 10^decimals, exactly: `numerator` over 2^shift. */
struct scaled {
    unsigned __int128 numerator;
    unsigned __int128 gap_above, gap_below; /* the gaps to the neighbouring doubles, likewise */
    int shift, decimals;
};

/* Gives the value 17 digits before the point. */
static struct scaled scale(double value) {
    int exponent;
    double fraction = frexp(value, &exponent);
    struct scaled scaled = {.gap_above = 1, .decimals = 15 - (int)floor((exponent - 1) * log10(2))};
    for (int i = 0; i < scaled.decimals; i++)
        scaled.gap_above *= 5;
    scaled.numerator = scaled.gap_above * (uint64_t)(fraction * 0x1p53);
    scaled.shift = DBL_MANT_DIG - exponent - scaled.decimals;
    if (scaled.numerator >> scaled.shift < LEAST_OF_17_DIGITS) {
        scaled.numerator *= 5;
        scaled.gap_above *= 5;
        scaled.decimals++;
        scaled.shift--;
    }
    scaled.gap_below = fraction == 0.5 ? scaled.gap_above / 2 : scaled.gap_above;
    return scaled;
}

/* The nearest multiple of 100, 10 or 1, whichever first lies closer to the value than to any other
 * double. A tie goes to the even one, as in printf. */
static uint64_t round_digits(const struct scaled *scaled) {
    uint64_t whole = (uint64_t)(scaled->numerator >> scaled->shift);
    for (uint64_t step = 100;; step /= 10) {
        uint64_t steps = whole / step;
        unsigned __int128 down =
            scaled->numerator - ((unsigned __int128)(steps * step) << scaled->shift);
        unsigned __int128 up = ((unsigned __int128)step << scaled->shift) - down;
        bool upwards = up < down || (up == down && steps % 2 == 1);
        if (step == 1 || (upwards ? 2 * up < scaled->gap_above : 2 * down < scaled->gap_below))
            return (steps + upwards) * step;
    }
}

/* Lays out digits / 10^decimals as "%g" does, for a positive value below MOST_FAST. */
static void write_like_g(char *at, uint64_t digits, int decimals) {
    char text[20];
    int size = (int)(number_write(text, digits) - text), whole = size - decimals;
    int exponent = whole < -3 ? 1 - whole : 0;
    whole += exponent;
    while (size > whole && text[size - 1] == '0')
        size--;
    if (whole <= 0)
        at = (char *)memcpy(at, "0.000", sizeof "0.000") + 2 - whole;
    for (int i = 0; i < size; i++) {
        if (i == whole && i > 0)
            *at++ = '.';
        *at++ = text[i];
    }
    if (exponent > 0)
        at = number_write(stpcpy(at, exponent < 10 ? "e-0" : "e-"), (uint64_t)exponent);
    *at = '\0';
}

struct number_text number_exact(double value) {
    double size = fabs(value);
    if (size < MOST_FAST && value == trunc(value))
        return number_plain((int64_t)value);
    if (!(size >= LEAST_FAST && size < MOST_FAST))
        return format_with_printf(value);
    struct number_text result = {"-"};
    struct scaled scaled = scale(size);
    write_like_g(result.text + (value < 0), round_digits(&scaled), scaled.decimals);
    return result;
}

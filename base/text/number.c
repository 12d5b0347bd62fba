#include "base/text/number.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"

static const struct number_text UNKNOWN = {NUMBER_UNKNOWN};

char *number_write(char *text, uint64_t value) {
    size_t size = 1;
    for (uint64_t bound = 10; size < 20 && value >= bound; bound *= 10)
        size++;
    char *at = text + size;
    for (; value >= 10; value /= 100) {
        unsigned pair = (unsigned)(value % 100);
        *--at = (char)('0' + pair % 10);
        *--at = (char)('0' + pair / 10);
    }
    if (at > text)
        *text = (char)('0' + value);
    return text + size;
}

/* Puts commas into the whole part of a printed number. */
static struct number_text group(const char *plain) {
    struct number_text result = {{0}};
    char *at = result.text;
    if (*plain == '-')
        *at++ = *plain++;
    for (size_t digits = strspn(plain, "0123456789"); digits > 0; digits--) {
        *at++ = *plain++;
        if (digits > 1 && digits % 3 == 1)
            *at++ = ',';
    }
    memcpy(at, plain, strlen(plain) + 1);
    return result;
}

struct number_text number_plain(int64_t value) {
    struct number_text result = {"-"};
    *number_write(result.text + (value < 0), value < 0 ? -(uint64_t)value : (uint64_t)value) = '\0';
    return result;
}

struct number_text number_grouped(int64_t value) {
    return group(number_plain(value).text);
}

struct number_text number_unsigned(uint64_t value) {
    char plain[24];
    *number_write(plain, value) = '\0';
    return group(plain);
}

struct number_text number_fixed(double value, int decimals) {
    if (!isfinite(value))
        return UNKNOWN;
    char plain[32];
    snprintf(plain, sizeof plain, fabs(value) < 1e20 ? "%.*f" : "%.*e", decimals, value);
    return group(plain);
}

struct number_text number_figure(double value) {
    return number_fixed(value, value == trunc(value) ? 0 : fabs(value) < 1000 ? 6 : 2);
}

static struct number_text with_suffix(struct number_text number, const char *suffix) {
    size_t used = strlen(number.text);
    snprintf(number.text + used, sizeof number.text - used, "%s", suffix);
    return number;
}

struct number_text number_percent(double fraction) {
    if (!isfinite(fraction))
        return UNKNOWN;
    if (fraction > 0 && fraction < 0.0005)
        return (struct number_text){"<0.1%"};
    return with_suffix(number_fixed(100 * fraction, 1), "%");
}

struct number_text number_rough_percent(double fraction) {
    return fraction >= 0.0995 && (fraction < 0.995 || fraction >= 1)
               ? with_suffix(number_fixed(100 * fraction, 0), "%")
               : number_percent(fraction);
}

/* Three significant digits, in the largest of the `count` units, a thousand apart, that fits. */
static struct number_text in_units(double value, const char *const *units, size_t count) {
    if (!isfinite(value))
        return UNKNOWN;
    size_t unit = 0;
    for (; unit + 1 < count && fabs(value) >= 999.5; unit++)
        value /= 1000;
    bool whole = unit == 0 && fabs(value - round(value)) < 1e-9;
    int decimals = whole || fabs(value) >= 99.95 ? 0 : fabs(value) >= 9.995 ? 1 : 2;
    return with_suffix(number_fixed(value, decimals), units[unit]);
}

struct number_text number_seconds(double seconds) {
    static const char *const UNITS[] = {" ns", " µs", " ms", " s"};
    return in_units(seconds * 1e9, UNITS, COUNT_OF(UNITS));
}

struct number_text number_bytes(double bytes) {
    static const char *const UNITS[] = {" B", " kB", " MB", " GB", " TB", " PB"};
    return in_units(bytes, UNITS, COUNT_OF(UNITS));
}

struct number_text number_scaled(double value) {
    static const char *const UNITS[] = {"", " k", " M", " G", " T", " P"};
    return in_units(value, UNITS, COUNT_OF(UNITS));
}

struct number_text number_signed(double change, struct number_text size) {
    if (!isfinite(change))
        return UNKNOWN;
    return change == 0 ? size
                       : with_suffix((struct number_text){{change > 0 ? '+' : '-'}}, size.text);
}

struct number_text number_delta(int64_t delta) {
    return delta == INT64_MIN ? UNKNOWN
                              : number_signed((double)delta, number_grouped(llabs(delta)));
}

struct number_text number_seconds_delta(double seconds) {
    return number_signed(seconds, number_seconds(fabs(seconds)));
}

struct number_text number_growth(double fraction) {
    double percent = 100 * fabs(fraction);
    int decimals = percent > 0 && percent < 0.05 ? (int)fmin(ceil(-log10(percent)), 9) : 1;
    return number_signed(fraction, with_suffix(number_fixed(percent, decimals), "%"));
}

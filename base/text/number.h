/* The one number formatter. A NaN, a figure that the input cannot give, becomes NUMBER_UNKNOWN. */
#pragma once

#include <stdint.h>

#define NUMBER_UNKNOWN "–"

/* Returned by value, so that `number_grouped(n).text` can be an argument. */
struct number_text {
    char text[48];
};

struct number_text number_plain(int64_t value);              /* 1234567 */
struct number_text number_grouped(int64_t value);            /* 1,234,567 */
struct number_text number_unsigned(uint64_t value);          /* likewise */
struct number_text number_fixed(double value, int decimals); /* 1,234.50 */
struct number_text number_percent(double fraction);          /* 41.2%, <0.1% */
struct number_text number_rough_percent(double fraction);    /* 41%, 4.1%, 99.7% */
struct number_text number_seconds(double seconds);           /* 1.53 ms */
struct number_text number_bytes(double bytes);               /* 12.6 MB, in powers of ten */
struct number_text number_scaled(double value);              /* 1.47 G */

/* A figure of any size: a whole one grouped, and any other to six decimals at most. */
struct number_text number_figure(double value);

/* Puts the sign of `change` before its formatted `size`: +1,234 or -1.53 ms. Zero has no sign. */
struct number_text number_signed(double change, struct number_text size);
struct number_text number_delta(int64_t delta);          /* +1,234; INT64_MIN is unknown */
struct number_text number_seconds_delta(double seconds); /* -1.53 ms */
struct number_text number_growth(double fraction);       /* +4.2%, -0.003% */

/* The shortest text that reads back as the same double, for JSON and CSV. `value` is finite. */
struct number_text number_exact(double value);

/* Writes up to 20 digits, and no NUL, several times faster than printf. Returns their end. */
char *number_write(char *text, uint64_t value);

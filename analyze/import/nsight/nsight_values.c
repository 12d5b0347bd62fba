#include "analyze/import/nsight/nsight_values.h"

#include <math.h>

#include "base/array.h"
#include "base/text/decimal.h"

enum { GROUP_DIGITS = 3, RAW_DECIMALS = 6, MOST_NUMBER_BYTES = 64 };

/* The points and commas of a number. */
struct marks {
    char first, last;
    size_t count, last_place;
    size_t digits_after; /* the last one */
};

/* A total may be followed by its parts: "165008 (1; 26)". */
static struct text number_part(struct text cell) {
    cell = text_trim(text_until(cell, '('));
    bool starts_well = cell.size > 0 && (text_is_digit(*cell.bytes) || *cell.bytes == '-');
    return (struct text){cell.bytes, starts_well ? cell.size : 0};
}

static struct marks find_marks(struct text number) {
    struct marks marks = {0};
    for (size_t i = 0; i < number.size; i++) {
        char byte = number.bytes[i];
        if (byte == '.' || byte == ',')
            marks = (struct marks){(char)(marks.count ? marks.first : byte), byte, marks.count + 1,
                                   i, 0};
        else if (text_is_digit(byte) && i == marks.last_place + marks.digits_after + 1)
            marks.digits_after++;
    }
    return marks;
}

/* The raw page prints scaled values as C does, whatever the locale. */
static bool is_printed_as_c(struct marks marks) {
    return marks.count == 1 && marks.last == '.' && marks.digits_after == RAW_DECIMALS;
}

static char proven_mark(struct text number, struct marks marks) {
    if (marks.count > 1 && marks.first == marks.last)
        return (char)(marks.digits_after != GROUP_DIGITS ? 0 : marks.last == '.' ? ',' : '.');
    bool may_be_group = marks.count == 1 && marks.digits_after == GROUP_DIGITS &&
                        marks.last_place <= GROUP_DIGITS && *number.bytes != '0';
    return (char)(may_be_group ? 0 : marks.last);
}

char nsight_mark_of(struct text cell) {
    struct text number = number_part(cell);
    struct marks marks = find_marks(number);
    return (char)(is_printed_as_c(marks) ? 0 : proven_mark(number, marks));
}

static bool take_group_separator(struct text *text) {
    static const char *const SEPARATORS[] = {".", ",", " ", "\u00A0", "\u202F", "'", "’"};
    for (size_t i = 0; i < COUNT_OF(SEPARATORS); i++)
        if (text_take(text, SEPARATORS[i]))
            return true;
    return false;
}

double nsight_number(struct text cell, char mark) {
    struct text rest = number_part(cell);
    struct marks marks = find_marks(rest);
    char proven = proven_mark(rest, marks), plain[MOST_NUMBER_BYTES];
    /* ncu never prints three decimals, so without a known mark 1,234 is a whole number. */
    if (proven)
        mark = proven;
    if (rest.size > sizeof plain || (marks.count > 1 && !proven))
        return NAN;
    size_t size = 0;
    while (rest.size > 0) {
        if (text_is_digit(*rest.bytes) || *rest.bytes == mark || !take_group_separator(&rest)) {
            plain[size++] = *rest.bytes;
            rest = text_after(rest, 1);
        }
    }
    struct decimal number;
    if (decimal_parse((struct text){plain, size}, mark, &number) != DECIMAL_OK)
        return NAN;
    double value = decimal_to_double(number);
    return isfinite(value) ? value : NAN;
}

static double scale_of(struct text unit) {
    static const struct {
        const char *spellings;
        double scale;
    } UNITS[] = {
        {"ns|nsecond", 1e-9}, {"us|usecond", 1e-6}, {"ms|msecond", 1e-3}, {"Kbyte|Khz", 1e3},
        {"Mbyte|Mhz", 1e6},   {"Gbyte|Ghz", 1e9},   {"Tbyte", 1e12},
    };
    for (size_t i = 0; i < COUNT_OF(UNITS); i++)
        if (text_match(unit, UNITS[i].spellings))
            return UNITS[i].scale;
    return 1;
}

double nsight_unit_scale(struct text unit) {
    struct text over = text_take_until(&unit, '/');
    return scale_of(over) / scale_of(unit);
}

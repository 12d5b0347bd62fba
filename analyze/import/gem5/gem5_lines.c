#include "analyze/import/gem5/gem5_lines.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "analyze/import/gem5/gem5_names.h"
#include "base/limits.h"
#include "base/text/decimal.h"
#include "base/text/number.h"

/* A word ends at a space or a tab. The text must end in a NUL, as a line does. */
static struct text take_word(struct text *text) {
    while (text_take(text, "        "))
        continue;
    while (*text->bytes == ' ' || *text->bytes == '\t')
        *text = text_after(*text, 1);
    /* Two searches for one byte take half as long as strcspn() does for both. */
    struct text word = text_until(text_until(*text, ' '), '\t');
    *text = text_after(*text, word.size);
    return word;
}

static bool read_value(struct text word, double *value, struct error *error) {
    struct text rest = word;
    uint64_t count;
    struct decimal number;
    if (decimal_take_digits(&rest, &count) && rest.size == 0)
        *value = (double)count;
    else if (decimal_parse(word, '.', &number) == DECIMAL_OK)
        *value = decimal_to_double(number);
    else if (text_match(word, "nan|inf|no_value"))
        *value = NAN;
    else
        return FAIL(error, "the value is \"%.*s\"; it must be a number", TEXT_SHOWN(word));
    return true;
}

bool gem5_lines_check_size(const struct gem5_dumps *dumps, struct error *error) {
    uint64_t values = dumps->units.count * MAX(dumps->known.counters->list.count, 1);
    return values * (dumps->number + 1) <= LIMIT_COUNTER_VALUES ||
           FAIL(error, "counters × compute units × dumps passes the limit of %d",
                LIMIT_COUNTER_VALUES);
}

static bool store(struct gem5_dumps *dumps, struct text name, struct text word,
                  struct error *error) {
    struct counter_values *values = &dumps->units.items[dumps->unit].values;
    uint32_t index;
    double value;
    if (!read_value(word, &value, error) || !gem5_counters_find(&dumps->known, name, &index, error))
        return false;
    if (index >= values->count &&
        !(gem5_lines_check_size(dumps, error) &&
          counter_values_extend(values, dumps->known.counters->list.count, error)))
        return false;
    /* gem5 itself refuses two statistics of one name, but not two such parts of a vector. */
    if (!isnan(values->items[index]) && !memchr(name.bytes, ':', name.size))
        return FAIL(error, "%.*s comes twice in one dump; are two runs mixed here?",
                    TEXT_SHOWN(name));
    values->items[index] = counter_add_known(values->items[index], value);
    /* Counts are whole, so this is a rate, and two of them must not be added. */
    struct counter *counter = &dumps->known.counters->list.items[index];
    if (counter->rule == COUNTER_SUM && value != trunc(value))
        counter->rule = COUNTER_UNSUMMABLE;
    return true;
}

/* What the current unit gave for name::part in this dump, or NaN. */
static double stored_part(const struct gem5_dumps *dumps, struct text name, const char *part) {
    char whole[LIMIT_STATISTIC_NAME_BYTES];
    snprintf(whole, sizeof whole, "%.*s::%s", (int)name.size, name.bytes, part);
    uint32_t index = counters_find(dumps->known.counters, gem5_key(text_of(whole)).text);
    const struct counter_values *values = &dumps->units.items[dumps->unit].values;
    return counter_values_get(values, index);
}

/* "| 525 48.5% 48.5% | 13 1.2% 49.7% # note": named as gem5 names the same parts, a line each. */
static bool store_vector(struct gem5_dumps *dumps, struct text name, struct text rest,
                         struct error *error) {
    double first = stored_part(dumps, name, "min_bucket");
    double width = stored_part(dumps, name, "bucket_size");
    bool binned = first >= 0 && first < 1e12 && width >= 1 && width < 1e12;
    uint64_t low = binned ? (uint64_t)first : 0, step = binned ? (uint64_t)width : 1;
    char part[LIMIT_STATISTIC_NAME_BYTES + 64];
    size_t start = MIN(name.size, LIMIT_STATISTIC_NAME_BYTES);
    memcpy(part, name.bytes, start);
    part[start++] = ':';
    part[start++] = ':';
    for (;; low += step) {
        char *end = number_write(part + start, low);
        if (step > 1) {
            *end++ = '-';
            end = number_write(end, low + step - 1);
        }
        if (!store(dumps, (struct text){part, (size_t)(end - part)}, take_word(&rest), error))
            return false;
        rest = text_after(rest, strcspn(rest.bytes, "|#"));
        if (!text_take(&rest, "|"))
            return true;
    }
}

/* The size of "system.cpu3.CUs0" at the start of a name, or 0. A unit that is only mentioned, as
 * in "phys_mem.bwRead::cpu3.CUs0.port", does not count. */
static size_t unit_size(struct text name) {
    const char *mark = memchr(name.bytes, 'U', name.size);
    for (; mark; mark = memchr(mark + 1, 'U', name.size - (size_t)(mark + 1 - name.bytes))) {
        size_t at = (size_t)(mark - name.bytes);
        if (at < 2 || memcmp(mark - 2, ".CU", 3) != 0 || mark[1] != 's')
            continue;
        for (at += 2; text_is_digit(name.bytes[at]);)
            at++;
        return name.bytes[at] == '.' && !memchr(name.bytes, ':', at) ? at : 0;
    }
    return 0;
}

static bool find_unit(struct gem5_dumps *dumps, struct text name, struct error *error) {
    if (!names_add(&dumps->unit_names, 0, name.bytes, name.size, &dumps->unit, error))
        return false;
    if (dumps->unit == LIMIT_CORES)
        return FAIL(error, "more than the limit of %d compute units", LIMIT_CORES);
    return dumps->unit < dumps->units.count ||
           ARRAY_PUSH(&dumps->units, error, (struct gem5_unit){0});
}

/* `rest` is what follows the unit's name and a dot. */
static bool read_unit_line(struct gem5_dumps *dumps, struct text rest, struct error *error) {
    /* Four lines in five are a single wave slot's, and no part of ComputeUnitStats. */
    if (text_take(&rest, "wavefronts"))
        return true;
    struct text name = take_word(&rest), word = take_word(&rest);
    if (word.size == 1 && *word.bytes == '|')
        return store_vector(dumps, name, rest, error);
    return text_ends_with(name, "::UNDEFINED") /* a power state */ ||
           store(dumps, name, word, error);
}

static bool read_clock(struct gem5_dumps *dumps, struct text owner, struct text word,
                       struct error *error) {
    uint32_t index;
    double ticks;
    return read_value(word, &ticks, error) &&
           names_add(&dumps->clock_owners, 0, owner.bytes, owner.size, &index, error) &&
           (index < dumps->clocks.count || ARRAY_PUSH(&dumps->clocks, error, ticks));
}

static bool read_other_line(struct gem5_dumps *dumps, struct text name, struct text rest,
                            struct error *error) {
    static const char CLOCK[] = ".clk_domain.clock";
    if (text_ends_with(name, CLOCK))
        return read_clock(dumps, (struct text){name.bytes, name.size - strlen(CLOCK)},
                          take_word(&rest), error);
    if (text_ends_with(name, ".shaderActiveTicks") ||
        text_ends_with(name, ".shader_active_ticks")) {
        double ticks;
        if (!read_value(take_word(&rest), &ticks, error))
            return false;
        dumps->ticks.active = fmax(dumps->ticks.active, ticks);
        return true;
    }
    double *figures[] = {NULL, &dumps->ticks.since_reset, &dumps->ticks.final,
                         &dumps->ticks.per_second, &dumps->ticks.host_seconds};
    unsigned which =
        name.size <= 12 ? text_match(name, "simTicks|finalTick|simFreq|hostSeconds") : 0;
    return which == 0 || read_value(take_word(&rest), figures[which], error);
}

enum marker { MARKER_NONE, MARKER_BEGIN, MARKER_END };
#define DASHES "----------"

static enum marker find_marker(struct text line) {
    const char *words = strstr(line.bytes, DASHES);
    if (!words)
        return MARKER_NONE;
    words += strspn(words, "-");
    return text_match((struct text){words, strcspn(words, "-:")},
                      "Begin Simulation Statistics|End Simulation Statistics");
}

static bool read_inside(struct gem5_dumps *dumps, struct error *error) {
    struct text rest = dumps->lines.line;
    for (size_t i = 0; i < dumps->prefix_words && rest.size > 0; i++)
        take_word(&rest);
    rest = text_after(rest, rest.bytes[0] > ' ' ? 0 : strspn(rest.bytes, " \t"));
    if (dumps->unit != NO_INDEX) {
        const struct name *unit = &dumps->unit_names.list.items[dumps->unit];
        if (rest.size > unit->size && rest.bytes[unit->size] == '.' &&
            memcmp(rest.bytes, unit->text, unit->size) == 0)
            return read_unit_line(dumps, text_after(rest, unit->size + 1), error);
    }
    struct text line = rest, name = take_word(&rest);
    size_t size = unit_size(name);
    if (size > 0)
        return find_unit(dumps, (struct text){name.bytes, size}, error) &&
               read_unit_line(dumps, text_after(line, size + 1), error);
    if (*name.bytes != '-')
        return read_other_line(dumps, name, rest, error);
    dumps->open = find_marker(line) != MARKER_END;
    if (find_marker(line) == MARKER_BEGIN)
        return FAIL(error,
                    "a dump begins inside the dump of line %" PRIu64 "; are two runs mixed here?",
                    dumps->line);
    return true;
}

static void read_outside(struct gem5_dumps *dumps) {
    struct text line = dumps->lines.line;
    dumps->starts_inside |= find_marker(line) == MARKER_END;
    if (find_marker(line) != MARKER_BEGIN)
        return;
    dumps->open = true;
    dumps->line = dumps->lines.number;
    /* Whatever a logger put before the dashes, it put before every line. */
    const char *dashes = strstr(line.bytes, DASHES);
    const char *colon = strchr(dashes, ':');
    dumps->message.size = 0;
    if (colon) {
        struct text message = text_trim(text_of(colon + 1));
        while (text_ends_with(message, "-"))
            message.size--;
        message = text_trim(message);
        buffer_printf(&dumps->message, "%.*s", (int)message.size, message.bytes);
    }
    dumps->prefix_words = 0;
    for (take_word(&line); line.bytes <= dashes; take_word(&line))
        dumps->prefix_words++;
}

bool gem5_lines_read(struct gem5_dumps *dumps, struct error *error) {
    if (!dumps->open) {
        read_outside(dumps);
        return true;
    }
    if (lines_cut(&dumps->lines) && find_marker(dumps->lines.line) != MARKER_END)
        return true; /* its number may have lost digits */
    if (read_inside(dumps, error))
        return true;
    lines_locate(&dumps->lines, error);
    return false;
}

#include "cli/arguments.h"

#include <getopt.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "base/text/decimal.h"

enum { FIRST_LONG_CODE = 256, OPERAND_CODE = 1 };

static const struct option_spec *find_spec(const struct option_spec *const *specs, int code) {
    for (int i = 0; specs[i]; i++)
        if (code == FIRST_LONG_CODE + i || (code && code == specs[i]->letter))
            return specs[i];
    return NULL;
}

static bool refuse(const struct option_spec *spec, const char *word, struct error *error) {
    if (!spec)
        return FAIL(error, "unknown option %s", word);
    if (spec->value)
        return FAIL(error, "--%s needs a value: %s", spec->name, spec->value);
    return FAIL(error, "--%s takes no value", spec->name);
}

static int value_kind(const struct option_spec *spec) {
    return !spec->value            ? no_argument
           : spec->value[0] == '[' ? optional_argument
                                   : required_argument;
}

/* getopt finds an optional value only after '='. This also takes it from the next word. */
static const char *take_optional_value(int count, char **words) {
    const char *word = optind < count ? words[optind] : "-";
    if (word[0] == '-' || strchr(word, '/') || access(word, F_OK) == 0)
        return NULL;
    optind++;
    return word;
}

bool arguments_parse(struct arguments *arguments, const struct option_spec *const *specs, int count,
                     char **words, struct error *error) {
    struct option longs[MOST_OPTIONS + 1] = {{0}};
    char letters[2 * MOST_OPTIONS + 3] = "-:"; /* keep the order; print nothing */
    char *letter = letters + 2;
    for (int i = 0; i < MOST_OPTIONS && specs[i]; i++) {
        longs[i] = (struct option){specs[i]->name, value_kind(specs[i]), NULL, FIRST_LONG_CODE + i};
        if (specs[i]->letter)
            *letter++ = specs[i]->letter;
        if (specs[i]->letter && specs[i]->value)
            *letter++ = ':';
    }
    optind = 0;
    for (int code, word = 1; (code = getopt_long(count, words, letters, longs, NULL)) != -1;
         word = optind) {
        if (code == '?' || code == ':')
            return refuse(find_spec(specs, optopt), words[word], error);
        struct given_option given = {find_spec(specs, code), optarg};
        if (given.spec && !optarg && value_kind(given.spec) == optional_argument)
            given.value = take_optional_value(count, words);
        if (code == OPERAND_CODE ? !ARRAY_PUSH(&arguments->operands, error, optarg)
                                 : !ARRAY_PUSH(&arguments->options, error, given))
            return false;
    }
    for (int i = optind; i < count; i++)
        if (!ARRAY_PUSH(&arguments->operands, error, words[i]))
            return false;
    return true;
}

void arguments_release(struct arguments *arguments) {
    free(arguments->options.items);
    free(arguments->operands.items);
    names_release(&arguments->found);
}

static const struct given_option *find_last(const struct arguments *arguments,
                                            const struct option_spec *spec) {
    for (size_t i = arguments->options.count; i-- > 0;)
        if (arguments->options.items[i].spec == spec)
            return &arguments->options.items[i];
    return NULL;
}

bool arguments_have(const struct arguments *arguments, const struct option_spec *spec) {
    return find_last(arguments, spec) != NULL;
}

const char *arguments_text(const struct arguments *arguments, const struct option_spec *spec,
                           const char *otherwise) {
    const struct given_option *given = find_last(arguments, spec);
    return given && given->value ? given->value : otherwise;
}

/* Stricter than a CSV cell: only digits, with optional commas between thousands. */
static bool parse_count(const char *text, uint64_t *value) {
    struct decimal number;
    if (text[strspn(text, "0123456789,")] ||
        decimal_parse(text_of(text), '.', &number) != DECIMAL_OK)
        return false;
    *value = number.digits;
    return number.mark != ',' && number.exponent == 0;
}

bool arguments_count(const struct arguments *arguments, const struct option_spec *spec,
                     uint64_t least, uint64_t most, uint64_t *value, struct error *error) {
    const char *text = arguments_text(arguments, spec, NULL);
    if (text && (!parse_count(text, value) || *value < least || *value > most))
        return FAIL(error, "--%s is '%s'; it must be a whole number from %" PRIu64 " to %" PRIu64,
                    spec->name, text, least, most);
    return true;
}

bool arguments_rows(const struct arguments *arguments, const struct option_spec *spec,
                    size_t *value, struct error *error) {
    uint64_t rows = *value;
    bool ok = arguments_count(arguments, spec, 0, UINT32_MAX, &rows, error);
    *value = rows ? (size_t)rows : SIZE_MAX;
    return ok;
}

bool arguments_percent(const struct arguments *arguments, const struct option_spec *spec,
                       double *value, struct error *error) {
    const char *text = arguments_text(arguments, spec, NULL);
    if (!text)
        return true;
    struct text rest = text_of(text), digits = text_trim(text_take_until(&rest, '%'));
    struct decimal number;
    bool is_number =
        rest.size == 0 && !strchr(text, ',') && decimal_parse(digits, '.', &number) == DECIMAL_OK;
    *value = is_number ? decimal_to_double(number) : NAN;
    if (!isfinite(*value) || *value < 0)
        return FAIL(error, "--%s is '%s'; it must be a percentage of 0 or more, such as 2.5",
                    spec->name, text);
    return true;
}

bool arguments_choice(const struct arguments *arguments, const struct option_spec *spec,
                      unsigned *value, struct error *error) {
    const char *text = arguments_text(arguments, spec, NULL);
    if (!text)
        return true;
    struct text choices = text_of(spec->value);
    for (*value = 0; choices.size > 0; ++*value) {
        struct text choice = text_take_until(&choices, '|');
        if (strlen(text) == choice.size && strncasecmp(text, choice.bytes, choice.size) == 0)
            return true;
    }
    return FAIL(error, "--%s is '%s'; it must be one of %s", spec->name, text, spec->value);
}

double arguments_nanoseconds(const char *given) {
    static const struct {
        const char *name;
        double nanoseconds;
    } UNITS[] = {{"ns", 1}, {"us", 1e3}, {"µs", 1e3}, {"ms", 1e6}, {"s", 1e9}};
    size_t digits = strspn(given, "0123456789.,e+- ");
    struct decimal time;
    if (decimal_parse(text_trim((struct text){given, digits}), '.', &time) != DECIMAL_OK ||
        time.negative)
        return NAN;
    for (size_t i = 0; i < COUNT_OF(UNITS); i++)
        if (strcmp(given + digits, UNITS[i].name) == 0)
            return decimal_to_double(time) * UNITS[i].nanoseconds;
    return NAN;
}

/* The one option parser. */
#pragma once

#include <stdint.h>

#include "base/names.h"

enum { MOST_OPTIONS = 32 };

struct option_spec {
    const char *name; /* without the dashes */
    char letter;      /* or 0 */
    /* What it takes, as in the help: "FILE", "name|order"; NULL for a flag. A value in brackets is
     * optional. A path or an existing file after it is taken as an operand. */
    const char *value;
    const char *help;
};

struct given_option {
    const struct option_spec *spec;
    const char *value;
};

struct arguments {
    const struct command *command;
    ARRAY(struct given_option) options; /* in the order given */
    ARRAY(const char *) operands;
    struct names found; /* holds the operands that replaced a folder */
    char *const *words; /* the program's whole command line, ending with NULL */
};

/* Parses the `count` words of a subcommand, whose name is the first. `specs` ends with NULL. */
bool arguments_parse(struct arguments *arguments, const struct option_spec *const *specs, int count,
                     char **words, struct error *error);
void arguments_release(struct arguments *arguments);

bool arguments_have(const struct arguments *arguments, const struct option_spec *spec);

/* The option's last value, or `otherwise`. */
const char *arguments_text(const struct arguments *arguments, const struct option_spec *spec,
                           const char *otherwise);

/* The next four leave `value` alone if the option was not given. */

/* A whole number from `least` to `most`. Digits may be grouped in threes, as tables print them. */
bool arguments_count(const struct arguments *arguments, const struct option_spec *spec,
                     uint64_t least, uint64_t most, uint64_t *value, struct error *error);

/* The most rows to show, where 0 stands for all and gives SIZE_MAX. */
bool arguments_rows(const struct arguments *arguments, const struct option_spec *spec,
                    size_t *value, struct error *error);

/* A number that is not negative, with or without a % after it. */
bool arguments_percent(const struct arguments *arguments, const struct option_spec *spec,
                       double *value, struct error *error);

/* The position of the value among the spec's "first|second|third". */
bool arguments_choice(const struct arguments *arguments, const struct option_spec *spec,
                      unsigned *value, struct error *error);

/* Reads a time such as 250us or 1.5ms. NaN if it is none. */
double arguments_nanoseconds(const char *given);

/* Describes a program and its subcommands. Help, manual pages and shell completion are
 * all made from these tables. */
#pragma once

#include "cli/arguments.h"

enum exit_status {
    STATUS_DONE = 0,
    STATUS_GATE_FAILED = 1,
    STATUS_FAILED = 2,     /* bad usage, unreadable input or a failed write */
    STATUS_INCOMPLETE = 3, /* a result was printed from an incomplete or damaged input */
};

struct inputs;

struct command {
    const char *name;
    /* As in the usage line. An operand in brackets is optional, and one with "..." may repeat. */
    const char *operands;
    const char *summary;     /* one line, without a full stop */
    const char *description; /* paragraphs, one to a line; they are wrapped when printed */
    const struct option_spec *options[MOST_OPTIONS + 1];
    const char *examples; /* command lines, one to a line */
    /* Fills `error` if it returns STATUS_FAILED. The caller flushes standard output. */
    enum exit_status (*run)(const struct arguments *arguments, struct error *error);
    /* If `run` is qprof's inputs_run: the command's own work. */
    bool (*work)(struct inputs *inputs, struct error *error);
};

struct executable {
    const char *name;
    const char *summary;
    const struct command *const *commands; /* ends with NULL */
    /* Optional: changes the operands before any command sees them. */
    bool (*prepare)(struct arguments *arguments, struct error *error);
};

/* The whole of main(): finds the subcommand, parses its options, runs it and prints any error. */
int executable_run(const struct executable *program, int count, char **words);

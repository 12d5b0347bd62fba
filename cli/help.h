/* What --help and --version print. */
#pragma once

#include "cli/command.h"
#include "report/output/page.h"

#define EXIT_STATUS_HELP                                                                           \
    "Exit status: 0 done; 1 a --fail-above gate failed; 2 bad usage, unreadable input or a "       \
    "failed write; 3 a result from an incomplete or damaged input."

void help_program(struct page *page, const struct executable *program);
void help_version(struct page *page, const struct executable *program);
void help_command(struct page *page, const struct executable *program,
                  const struct command *command);

/* An option as it is typed: "-o, --output FILE". */
struct option_label {
    char text[96];
};
struct option_label help_option_label(const struct option_spec *spec);

/* The manual page and the bash completion that the build installs, made from the same tables as
 * --help so that they cannot fall behind it. */
void manual_roff(struct page *page, const struct executable *program);
void manual_completion(struct page *page, const struct executable *program);

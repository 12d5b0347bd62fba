/* The whole of main(): finds the subcommand, parses its options, runs it and prints any error. */
#pragma once

#include "cli/command.h"

int executable_run(const struct executable *program, int count, char **words);

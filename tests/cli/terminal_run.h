/* Running a program on a terminal of a given width. */
#pragma once

#include "tests/support/run.h"

/* Returns what it printed, without colour. Fails the test if a line is wider than the terminal. */
#define RUN_ON_TERMINAL(width, ...) run_on_terminal(width, WORDS(__VA_ARGS__))
const char *run_on_terminal(unsigned short width, const char *const *words);

/* Checks that the file's summary takes at most 60 lines on terminals of 80 and 100 columns, and
 * that the whole summary is no wider than 80. */
void assert_summary_fits(const char *path);

#include "tests/support/in_process.h"

#include <stdio.h>
#include <string.h>

#define main qtrace_main
#include "cli/qtrace/main.c" // NOLINT(bugprone-suspicious-include): the program's own table
#undef main
#define main qprof_main
#include "cli/qprof/main.c" // NOLINT(bugprone-suspicious-include): likewise
#undef main

int run_in_process(const char *const *words) {
    char *copy[32] = {(char *)words[0]};
    int count = 1;
    for (; words[count]; count++)
        copy[count] = (char *)words[count];
    clearerr(stdout);
    return (strcmp(words[0], "qtrace") == 0 ? qtrace_main : qprof_main)(count, copy);
}

#include "cli/command.h"

int main(int count, char **words) {
    static const struct command *const COMMANDS[] = {
        NULL,
    };
    static const struct program QTRACE = {
        "qtrace", "Simulates a workload on an NPU, and records its events as a trace", COMMANDS};
    return program_run(&QTRACE, count, words);
}

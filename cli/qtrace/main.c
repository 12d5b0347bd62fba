#include "cli/command.h"

extern const struct command RECORD_COMMAND, SWEEP_COMMAND, INSPECT_COMMAND, FIT_COMMAND,
    PACK_COMMAND, MACHINES_COMMAND;

int main(int count, char **words) {
    static const struct command *const COMMANDS[] = {&RECORD_COMMAND,
                                                     &SWEEP_COMMAND,
                                                     &INSPECT_COMMAND,
                                                     &FIT_COMMAND,
                                                     &PACK_COMMAND,
                                                     &MACHINES_COMMAND,
                                                     NULL};
    static const struct executable QTRACE = {
        "qtrace", "Simulates a workload on an NPU, and records its events as a trace", COMMANDS,
        NULL};
    return executable_run(&QTRACE, count, words);
}

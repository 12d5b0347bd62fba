#include "cli/qprof/folders.h"

extern const struct command SUMMARIZE_COMMAND, DIFF_COMMAND, ROOFLINE_COMMAND, HOTSPOTS_COMMAND,
    PIPELINE_COMMAND, EXPORT_COMMAND, PLOT_COMMAND, REPORT_COMMAND, DUMP_COMMAND, CHECK_COMMAND;

int main(int count, char **words) {
    static const struct command *const COMMANDS[] = {&SUMMARIZE_COMMAND,
                                                     &DIFF_COMMAND,
                                                     &ROOFLINE_COMMAND,
                                                     &HOTSPOTS_COMMAND,
                                                     &PIPELINE_COMMAND,
                                                     &EXPORT_COMMAND,
                                                     &PLOT_COMMAND,
                                                     &REPORT_COMMAND,
                                                     &DUMP_COMMAND,
                                                     &CHECK_COMMAND,
                                                     NULL};
    static const struct executable QPROF = {
        "qprof", "Tells where an accelerator's cycles go, from traces and vendors' profiles",
        COMMANDS, folders_expand};
    return executable_run(&QPROF, count, words);
}

/* Standard output and error as pipelines need them. A write waits for a non-blocking pipe. Once the
 * reader has left, as `head` does, the rest is dropped, so the command ends with its own status. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>

struct standard_streams {
    FILE *output, *errors; /* the C library's own, to be put back */
};

/* Replaces stdout and stderr, until they are restored. False if memory runs out. */
bool standard_streams_replace(struct standard_streams *saved);
void standard_streams_restore(const struct standard_streams *saved);

/* Becomes true when nothing reads standard output any more, so that a long output can stop. */
const atomic_bool *standard_output_abandoned(void);

/* A nameless temporary file, and the path by which it can be opened again. */
#pragma once

#include <stdio.h>

#include "base/source.h"

/* All zero is closed. */
struct scratch {
    FILE *file;
    char path[32];
};

bool scratch_open(struct scratch *scratch, struct error *error);

/* Opens what has been written as a source with that name, which may outlive the scratch file. */
bool scratch_read(const struct scratch *scratch, struct source *source, const char *name,
                  struct error *error);

void scratch_close(const struct scratch *scratch);

/* Looking for a program, for tests and benchmarks. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static inline bool path_has_program(const char *name) {
    const char *path = getenv("PATH");
    for (size_t size; path && *path; path += size + (path[size] == ':')) {
        char candidate[PATH_MAX];
        size = strcspn(path, ":");
        snprintf(candidate, sizeof candidate, "%.*s/%s", (int)size, path, name);
        if (access(candidate, X_OK) == 0)
            return true;
    }
    return false;
}

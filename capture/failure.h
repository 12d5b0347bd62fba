/* The first error of a writer, from whichever thread met it. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "base/error.h"

struct failure {
    pthread_mutex_t lock;
    atomic_bool happened;
    /* These do not change once `happened` is set. */
    struct error error;
    int system_error;
};

/* `system_error` is an errno, or 0 for a misuse. */
void failure_note(struct failure *failure, int system_error, const char *format, ...)
    PRINTF_LIKE(3, 4) __attribute__((cold));

void failure_note_memory(struct failure *failure) __attribute__((cold));

/* The first error of a writer, from whichever thread met it. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "format/error.h"

struct failure {
    pthread_mutex_t lock;
    atomic_bool happened;
    struct error error; /* does not change once `happened` is set */
};

void failure_note(struct failure *failure, const char *format, ...) PRINTF_LIKE(2, 3)
    __attribute__((cold));

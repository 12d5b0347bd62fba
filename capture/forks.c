#include "capture/forks.h"

#include <pthread.h>
#include <stdatomic.h>

/* A global, because a fork handler takes no argument. */
static atomic_uint forks;

static void count_fork(void) {
    forks++;
}

static void watch_forks(void) {
    pthread_atfork(NULL, NULL, count_fork);
}

unsigned forks_count(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    return forks;
}

#include "cli/qtrace/stop.h"

#include <signal.h>
#include <time.h>

#include "base/array.h"

enum { FORCE_QUIT_SECONDS = 2 };

/* Global, because a signal handler takes no argument of ours. */
static atomic_bool stop_requested;
static _Atomic time_t stop_requested_at;

/* `timeout` and shells send a signal twice at once. So a repeated signal kills the program only
 * after FORCE_QUIT_SECONDS, which lets a user quit when a pipe has stalled. */
static void request_stop(int number) {
    if (!stop_requested) {
        stop_requested_at = time(NULL);
        stop_requested = true;
    } else if (time(NULL) > stop_requested_at + FORCE_QUIT_SECONDS) {
        signal(number, SIG_DFL);
        raise(number);
    }
}

/* Calls are not restarted, so that a signal also ends a wait for input or for a FIFO's reader. */
const atomic_bool *stop_on_signals(void) {
    static const int SIGNALS[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < COUNT_OF(SIGNALS); i++) {
        struct sigaction action = {.sa_handler = request_stop}, before;
        sigaction(SIGNALS[i], &action, &before);
        if (SIGNALS[i] == SIGHUP && before.sa_handler == SIG_IGN)
            signal(SIGHUP, SIG_IGN); /* under nohup */
    }
    return &stop_requested;
}

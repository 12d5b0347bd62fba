/* Running one job on several threads. */
#pragma once

#include "base/error.h"

/* The processors that this process may use. */
unsigned parallel_processors(void);

/* Calls `work` once for each worker below `workers` (at most LIMIT_THREADS), and waits for them
 * all. A worker has 512 KiB of stack. Worker 0 is the caller. If a thread cannot be started, its
 * worker runs on the caller's thread after worker 0. So a worker may wait only for work that
 * another has already begun. */
void parallel_run(unsigned workers, void (*work)(void *context, unsigned worker), void *context);

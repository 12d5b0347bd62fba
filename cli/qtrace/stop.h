/* Ending a long job early, with what it has done. */
#pragma once

#include <stdatomic.h>

/* From now on Ctrl-C, SIGTERM and SIGHUP set the flag, instead of killing the program. */
const atomic_bool *stop_on_signals(void);

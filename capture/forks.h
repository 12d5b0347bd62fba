/* Counts forks, so that a writer can tell when it has been copied into a child process. */
#pragma once

/* The forks since the first call, in this process and its ancestors. */
unsigned forks_count(void);

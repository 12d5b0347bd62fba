/* Runs qtrace or qprof inside the calling process: a hundred times quicker than starting it, and
 * within reach of a fuzzer or of support/faults.h. */
#pragma once

/* `words` is a command line that ends with NULL. Returns the exit status. */
int run_in_process(const char *const *words);

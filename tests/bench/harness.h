/* What every benchmark shares. One runs in a scratch folder, which `./dev bench` makes and removes.
 * It ends with status 2 if anything fails, or if a peer's result differs from ours. A missed
 * target is printed as such: timings vary with the machine, so they are no test. We and a
 * peer get equal numbers of runs. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/array.h"
#include "tests/support/random.h"

extern const char QTRACE[], QPROF[];
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

struct timing {
    double seconds;    /* wall time, the best of the runs */
    double peak_bytes; /* resident; never less than the benchmark's own peak so far */
};

_Noreturn void bench_fail(const char *format, ...) PRINTF_LIKE(1, 2);

double bench_now(void);

/* Runs a program `runs` times, with standard output going to the file `output`, or nowhere if that
 * is NULL. */
struct timing bench_run(unsigned runs, const char *output, const char *const *words);

double bench_file_bytes(const char *path);

/* Starts a table of results. */
void bench_title(const char *format, ...) PRINTF_LIKE(1, 2);

/* A row for a figure of which less is better: ours, the peer's, and how many times better ours is
 * and should be. A target of 0 is none. */
void bench_compare(const char *what, const char *unit, double ours, double peer, double target);

/* A row for a figure with no peer, and the most that it should be, or 0. */
void bench_limit(const char *what, const char *unit, double ours, double most);

/* The same for a figure of which more is better. */
void bench_least(const char *what, const char *unit, double ours, double least);

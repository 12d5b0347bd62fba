/* Running programs as a user would, and reading what they print. */
#pragma once

#include <sys/types.h>

#include "tests/support/support.h"

struct result {
    int status; /* or 128 + the signal that ended it */
    const char *out, *err;
    size_t out_size;
};

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* "qtrace" and "qprof" are the ones just built. Standard input is empty, or the file given, through
 * a pipe. */
#define RUN(...) run_words(NULL, WORDS(__VA_ARGS__))
#define RUN_PIPED(input, ...) run_words(input, WORDS(__VA_ARGS__))
struct result run_words(const char *input, const char *const *words);

/* The same in two halves, to signal the program meanwhile. `output` replaces its standard output,
 * unless it is -1. */
pid_t run_start(int input, int output, const char *const *words);
struct result run_wait(pid_t child);

/* Fails the test, showing standard error, unless the status is as given. Returns the result. */
#define expect_status(status, result) check_status(status, result, __FILE__, __LINE__)
struct result check_status(int status, struct result result, const char *file, int line);

#define RUN_OK(...) expect_status(0, RUN(__VA_ARGS__))
#define RUN_JSON(...) parse_json(RUN_OK(__VA_ARGS__).out)

/* Expects status 2 and a message that holds `part`. */
#define assert_refused(part, ...) assert_contains(expect_status(2, RUN(__VA_ARGS__)).err, part)

json_t *parse_json(const char *text);

/* Follows a path such as "regions.0.stall.EXT_LOAD". NULL if there is nothing. */
json_t *json_at(const json_t *json, const char *path);

/* These fail the test unless there is a value of the type. */
int64_t count_at(const json_t *json, const char *path);
double number_at(const json_t *json, const char *path);
const char *text_at(const json_t *json, const char *path);

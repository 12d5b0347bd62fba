/* What every test includes. A test program runs in a scratch folder of its own, which goes when it
 * ends, so files need only plain names. Whatever these helpers return lives until then. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <jansson.h>

#include "base/array.h"
#include "tests/support/random.h"

/* As cmocka's, but the compiler and the analyser know that a failure does not return. */
_Noreturn void stop_test(const char *file, int line, const char *format, ...) PRINTF_LIKE(3, 4);
#define require(condition) ((condition) ? (void)0 : stop_test(__FILE__, __LINE__, "%s", #condition))

/* For a call that takes a `struct error` named `error`. */
#define assert_ok(call) ((call) ? (void)0 : stop_test(__FILE__, __LINE__, "%s", error.message))

#define assert_contains(text, part) check_contains(text, part, true, __FILE__, __LINE__)
#define assert_lacks(text, part) check_contains(text, part, false, __FILE__, __LINE__)
void check_contains(const char *text, const char *part, bool wanted, const char *file, int line);

size_t occurrences(const char *text, const char *part);

#define assert_near(value, expected, tolerance)                                                    \
    check_near(value, expected, tolerance, __FILE__, __LINE__)
void check_near(double value, double expected, double tolerance, const char *file, int line);

const char *text_printf(const char *format, ...) PRINTF_LIKE(1, 2);

/* These return the path. */
const char *write_text(const char *path, const char *text);
const char *write_bytes(const char *path, const void *bytes, size_t size);

/* With a NUL after it. `size` may be NULL. */
char *read_file(const char *path, size_t *size);
bool file_exists(const char *path);

/* A file of the repository, such as "samples/four_buckets.json", or of the build. */
const char *source_path(const char *relative);
const char *build_path(const char *relative);

/* A file in samples/profiles/. */
const char *sample_path(const char *name);

/* A file of the shared folder. If that is absent the whole program ends as skipped; or, where
 * QTRACE_SKIP_NOTHING is set, as failed. */
const char *shared_path(const char *relative);

/* Likewise, unless the program is on the PATH. */
void need_program(const char *name);

/* Ends the program so, for want of anything else. */
_Noreturn void skip_for_want_of(const char *name);

/* Frees the memory, or drops the reference, when the program ends. */
void *keep(void *memory);
json_t *keep_json(json_t *json);

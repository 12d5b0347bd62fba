/* A function that can fail returns false or NULL, and says why in a `struct error`. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>

#define PRINTF_LIKE(format_index, first) __attribute__((format(printf, format_index, first)))

/* One line that names the place, what was found and what to do. It may hold users' text. */
struct error {
    char message[1024];
};

void error_set(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);
void error_set_list(struct error *error, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

/* Adds ": " and strerror(errno). */
void error_set_system(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);

/* Puts a place, such as "net.csv:7", and ": " before the message. */
void error_prefix(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);

/* Whether the error came from FAIL_MEMORY, and not from bad input. */
bool error_is_memory(const struct error *error);

/* For `return FAIL(error, ...)`. Macros, so that static analysis sees the false. */
#define FAIL(...) (error_set(__VA_ARGS__), false)
#define FAIL_SYSTEM(...) (error_set_system(__VA_ARGS__), false)
#define FAIL_AT(...) (error_prefix(__VA_ARGS__), false)
#define FAIL_MEMORY(error) FAIL(error, "out of memory")

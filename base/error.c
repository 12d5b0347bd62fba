#include "base/error.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

void error_set_list(struct error *error, const char *format, va_list arguments) {
    vsnprintf(error->message, sizeof error->message, format, arguments);
}

static void add_cause(struct error *error, const char *cause) {
    size_t used = strlen(error->message);
    snprintf(error->message + used, sizeof error->message - used, ": %.1000s", cause);
}

void error_set(struct error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    error_set_list(error, format, arguments);
    va_end(arguments);
}

void error_set_system(struct error *error, const char *format, ...) {
    const char *cause = strerror(errno);
    va_list arguments;
    va_start(arguments, format);
    error_set_list(error, format, arguments);
    va_end(arguments);
    add_cause(error, cause);
}

void error_prefix(struct error *error, const char *format, ...) {
    struct error cause = *error;
    va_list arguments;
    va_start(arguments, format);
    error_set_list(error, format, arguments);
    va_end(arguments);
    add_cause(error, cause.message);
}

bool error_is_memory(const struct error *error) {
    return strstr(error->message, "out of memory") != NULL;
}

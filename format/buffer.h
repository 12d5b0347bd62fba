/* Growing bytes or text. A failed allocation sticks, so a caller checks once, at the end. */
#pragma once

#include <stddef.h>

#include "format/error.h"

/* All zero is an empty buffer. */
struct buffer {
    char *bytes;
    size_t size, capacity;
    bool failed;
};

/* Room for `size` bytes after the content, or NULL. Add what you write there to `buffer->size`. */
char *buffer_reserve(struct buffer *buffer, size_t size);

void buffer_append(struct buffer *buffer, const void *bytes, size_t size);
void buffer_append_text(struct buffer *buffer, const char *text);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
void buffer_printf_list(struct buffer *buffer, const char *format, va_list arguments)
    PRINTF_LIKE(2, 0);

/* The content as a C string, valid until the buffer changes. Never NULL. */
const char *buffer_text(struct buffer *buffer);

/* False if anything was lost for want of memory. */
bool buffer_check(const struct buffer *buffer, struct error *error);

void buffer_release(struct buffer *buffer);

/* Growing bytes or text. It remembers a failed allocation, so callers check once, at the end. */
#pragma once

#include <stddef.h>
#include <string.h>

#include "base/error.h"

/* All zero is an empty buffer. */
struct buffer {
    char *bytes;
    size_t size, capacity;
    bool failed;
};

/* For buffer_reserve. */
char *buffer_grow(struct buffer *buffer, size_t size);

/* Room for `size` bytes after the content, or NULL. Add what you write there to `buffer->size`.
 * One byte more is always kept, for buffer_text. */
static inline char *buffer_reserve(struct buffer *buffer, size_t size) {
    return size < buffer->capacity - buffer->size && !buffer->failed ? buffer->bytes + buffer->size
                                                                     : buffer_grow(buffer, size);
}

static inline void buffer_append(struct buffer *buffer, const void *bytes, size_t size) {
    char *room = buffer_reserve(buffer, size);
    if (room && size) {
        memcpy(room, bytes, size);
        buffer->size += size;
    }
}

static inline void buffer_append_text(struct buffer *buffer, const char *text) {
    buffer_append(buffer, text, strlen(text));
}

void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
void buffer_printf_list(struct buffer *buffer, const char *format, va_list arguments)
    PRINTF_LIKE(2, 0);

/* Inside a function like printf: appends its text. `format` is its last named parameter. */
#define BUFFER_PRINTF_ARGUMENTS(buffer, format)                                                    \
    do {                                                                                           \
        va_list arguments_;                                                                        \
        va_start(arguments_, format);                                                              \
        buffer_printf_list(buffer, format, arguments_);                                            \
        va_end(arguments_);                                                                        \
    } while (0)

/* Adds an item to a list, with ", " before it unless the buffer is empty. */
void buffer_printf_item(struct buffer *list, const char *format, ...) PRINTF_LIKE(2, 3);

/* The content as a C string, valid until the buffer changes. Never NULL. */
const char *buffer_text(struct buffer *buffer);

/* False if any allocation failed. */
bool buffer_check(const struct buffer *buffer, struct error *error);

void buffer_release(struct buffer *buffer);

/* Releases a temporary buffer. If an allocation failed in it, marks `whole` as failed too. */
void buffer_release_part(struct buffer *whole, struct buffer *part);

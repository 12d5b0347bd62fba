#include "base/buffer.h"

#include <stdio.h>

#include "base/array.h"

char *buffer_grow(struct buffer *buffer, size_t size) {
    struct error ignored;
    buffer->failed = buffer->failed || !array_grow(&buffer->bytes, &buffer->capacity,
                                                   MAX(buffer->size + size + 1, 64), 1, &ignored);
    return buffer->failed ? NULL : buffer->bytes + buffer->size;
}

void buffer_printf_list(struct buffer *buffer, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments);
    char *room = buffer_reserve(buffer, size);
    if (room) {
        vsnprintf(room, size + 1, format, again);
        buffer->size += size;
    }
    va_end(again);
}

void buffer_printf(struct buffer *buffer, const char *format, ...) {
    BUFFER_PRINTF_ARGUMENTS(buffer, format);
}

void buffer_printf_item(struct buffer *list, const char *format, ...) {
    buffer_append_text(list, list->size ? ", " : "");
    BUFFER_PRINTF_ARGUMENTS(list, format);
}

const char *buffer_text(struct buffer *buffer) {
    if (!buffer->bytes)
        return "";
    buffer->bytes[buffer->size] = '\0';
    return buffer->bytes;
}

bool buffer_check(const struct buffer *buffer, struct error *error) {
    return !buffer->failed || FAIL_MEMORY(error);
}

void buffer_release(struct buffer *buffer) {
    free(buffer->bytes);
    *buffer = (struct buffer){0};
}

void buffer_release_part(struct buffer *whole, struct buffer *part) {
    whole->failed |= part->failed;
    buffer_release(part);
}

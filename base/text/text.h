/* A string view: a pointer and a size, with no ownership. */
#pragma once

#include <stddef.h>
#include <string.h>

#include "base/error.h"

struct text {
    const char *bytes;
    size_t size;
};

/* For "%.*s" in a message: as much of the text as a message has room for. */
#define TEXT_SHOWN(text) (int)((text).size < 120 ? (text).size : 120), (text).bytes

static inline struct text text_of(const char *string) {
    return (struct text){string, strlen(string)};
}

/* What follows the first `count` bytes. */
static inline struct text text_after(struct text text, size_t count) {
    return (struct text){text.bytes + count, text.size - count};
}

/* What stands before the first `byte`; all of it if there is none. */
static inline struct text text_until(struct text text, char byte) {
    const char *found = memchr(text.bytes, byte, text.size);
    return (struct text){text.bytes, found ? (size_t)(found - text.bytes) : text.size};
}

/* Removes and returns the text before the first `byte`, and skips that byte. */
static inline struct text text_take_until(struct text *text, char byte) {
    struct text taken = text_until(*text, byte);
    *text = text_after(*text, taken.size + (taken.size < text->size));
    return taken;
}

static inline bool text_equals(struct text text, struct text other) {
    return text.size == other.size && memcmp(text.bytes, other.bytes, text.size) == 0;
}

/* If the text starts with `prefix`, takes it off. */
static inline bool text_take(struct text *text, const char *prefix) {
    size_t size = strlen(prefix);
    if (text->size < size || memcmp(text->bytes, prefix, size) != 0)
        return false;
    *text = text_after(*text, size);
    return true;
}

static inline bool text_ends_with(struct text text, const char *suffix) {
    size_t size = strlen(suffix);
    return text.size >= size && memcmp(text.bytes + text.size - size, suffix, size) == 0;
}

static inline bool text_is_digit(char byte) {
    return byte >= '0' && byte <= '9';
}

/* The slow part of text_trim(). */
struct text text_trim_blanks(struct text text);

/* Without the spaces, tabs and non-breaking spaces at either end. */
static inline struct text text_trim(struct text text) {
    bool bare = text.size == 0 ||
                ((signed char)text.bytes[0] > ' ' && (signed char)text.bytes[text.size - 1] > ' ');
    return bare ? text : text_trim_blanks(text);
}

/* Without the time that a log puts before a line, such as "2026-01-31T12:00:00.123Z" or
 * "[12:00:00]". A line that starts with none comes back whole. */
struct text text_after_stamp(struct text line);

/* Compares as people do: by letters and digits alone, in either case, so that "Op Name" is
 * "op_name". `spellings` are separated by '|'. Returns the position of the first match, counting
 * from 1, or 0 if none matches. */
unsigned text_match(struct text text, const char *spellings);

/* The spelling that messages use. */
static inline struct text text_first_spelling(const char *spellings) {
    return text_until(text_of(spellings), '|');
}

/* A hash that is the same for any two texts that text_match() takes for equal. */
unsigned text_match_hash(struct text text);

/* Takes a byte order mark off the start of a file. Fails, naming the cause, if the file is UTF-16
 * or not text at all. */
bool text_check_start(struct text *start, const char *origin, struct error *error);

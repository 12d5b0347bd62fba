/* Texts that are escaped once, to be copied into millions of lines. */
#pragma once

#include "format/trace/trace.h"

/* All zero is an empty list. */
struct escaped_names {
    struct buffer text;
    ARRAY(size_t) ends;
    size_t longest;
};

/* Ends an item: it is whatever was appended to `text` since the previous one. */
bool escaped_names_add(struct escaped_names *names, struct error *error);

/* Adds every name of one space. */
bool escaped_names_init(struct escaped_names *names, const struct trace *trace,
                        enum name_space space, void (*escape)(struct buffer *, const char *),
                        struct error *error);

void escaped_names_release(struct escaped_names *names);

/* Copies an item, and returns its end. */
static inline char *escaped_names_put(char *at, const struct escaped_names *names, size_t index) {
    size_t start = index > 0 ? names->ends.items[index - 1] : 0;
    return mempcpy(at, names->text.bytes + start, names->ends.items[index] - start);
}

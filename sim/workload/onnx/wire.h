/* Reads Protocol Buffers' wire format from a file, through a small buffer. A field's content is
 * read only on request, so stepping over a gigabyte of weights costs nothing. */
#pragma once

#include "base/limits.h"
#include "base/source.h"
#include "base/text/text.h"

enum wire_type { WIRE_VARINT = 0, WIRE_FIXED64 = 1, WIRE_BYTES = 2, WIRE_FIXED32 = 5 };

/* After a failure every call gives nothing, so callers check `failed` once their loop ends. */
struct wire {
    const struct source *source;
    struct error *error;
    bool failed;
    uint64_t buffer_offset;
    size_t buffer_size;
    char buffer[2 * LIMIT_NAME_BYTES];
};

/* The bytes of a message, a string or a run of numbers that are still to be read. */
struct wire_span {
    uint64_t at, end;
};

struct wire_field {
    uint64_t number;
    uint64_t value; /* of a field that is one number */
    struct wire_span content;
};

/* Takes the next field off a message. False at its end, or on failure. */
bool wire_next_field(struct wire *wire, struct wire_span *message, struct wire_field *field);

/* Takes the next number off a repeated field's content, whether that is packed or not. */
bool wire_next_number(struct wire *wire, struct wire_span *content, enum wire_type type,
                      uint64_t *value);

/* At most LIMIT_NAME_BYTES of content, valid until the next call. */
struct text wire_text(struct wire *wire, struct wire_span content);

/* Marks the wire as failed unless `ok`, for a call that has set the error itself. Returns whether
 * all is still well. */
static inline bool wire_check(struct wire *wire, bool ok) {
    wire->failed |= !ok;
    return !wire->failed;
}

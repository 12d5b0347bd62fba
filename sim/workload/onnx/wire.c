#include "sim/workload/onnx/wire.h"

#include <inttypes.h>

#include "base/array.h"
#include "base/bytes.h"

enum { LONGEST_VARINT = 10 };

static bool fail_damaged(struct wire *wire, uint64_t offset, const char *what) {
    return wire_check(wire,
                      FAIL(wire->error, "byte %" PRIu64 ": %s; the file is damaged, or is not ONNX",
                           offset, what));
}

static bool fail_overrun(struct wire *wire, struct wire_span span) {
    if (span.end < wire->source->size)
        return fail_damaged(wire, span.at, "a field runs past the end of its message");
    return wire_check(wire,
                      FAIL(wire->error,
                           "byte %" PRIu64 ": a field runs past the file's end at byte %" PRIu64
                           "; the file is cut short, or is not ONNX",
                           span.at, span.end));
}

/* The bytes must lie within the file. */
static const char *load(struct wire *wire, uint64_t offset, size_t size) {
    if (wire->failed)
        return NULL;
    if (offset < wire->buffer_offset || offset + size > wire->buffer_offset + wire->buffer_size) {
        wire->buffer_offset = offset;
        wire->buffer_size = (size_t)MIN(sizeof wire->buffer, wire->source->size - offset);
        if (!wire_check(wire, source_read(wire->source, offset, wire->buffer, wire->buffer_size,
                                          wire->error)))
            return NULL;
    }
    return wire->buffer + (offset - wire->buffer_offset);
}

static bool take_number(struct wire *wire, struct wire_span *span, enum wire_type type,
                        uint64_t *value) {
    size_t wanted = type == WIRE_FIXED32 ? 4 : type == WIRE_FIXED64 ? 8 : LONGEST_VARINT;
    size_t size = (size_t)MIN(wanted, span->end - span->at);
    const char *bytes = load(wire, span->at, size);
    if (!bytes)
        return false;
    if (type == WIRE_VARINT) {
        struct byte_reader reader = {(const uint8_t *)bytes, size, false};
        *value = bytes_get_varint(&reader, UINT64_MAX);
        if (reader.failed)
            return size < wanted ? fail_overrun(wire, *span)
                                 : fail_damaged(wire, span->at, "a number has over 64 bits");
        size -= reader.left;
    } else if (size == wanted) {
        *value = bytes_load(bytes, size);
    } else {
        return fail_overrun(wire, *span);
    }
    span->at += size;
    return true;
}

bool wire_next_number(struct wire *wire, struct wire_span *content, enum wire_type type,
                      uint64_t *value) {
    return content->at < content->end && take_number(wire, content, type, value);
}

bool wire_next_field(struct wire *wire, struct wire_span *message, struct wire_field *field) {
    uint64_t start = message->at, tag = 0, size = 0;
    if (!wire_next_number(wire, message, WIRE_VARINT, &tag))
        return false;
    enum wire_type type = (enum wire_type)(tag & 7);
    *field = (struct wire_field){.number = tag >> 3, .content.at = message->at};
    if (field->number == 0 || (type > WIRE_BYTES && type != WIRE_FIXED32))
        return fail_damaged(wire, start, "no field starts here");
    if (type == WIRE_BYTES) {
        if (!take_number(wire, message, WIRE_VARINT, &size))
            return false;
        if (size > message->end - message->at)
            return fail_overrun(wire, (struct wire_span){start, message->end});
        field->content.at = message->at;
        message->at += size;
    } else if (!take_number(wire, message, type, &field->value)) {
        return false;
    }
    field->content.end = message->at;
    return true;
}

struct text wire_text(struct wire *wire, struct wire_span content) {
    uint64_t size = content.end - content.at;
    if (size > LIMIT_NAME_BYTES && !wire->failed)
        wire_check(wire, FAIL(wire->error, "byte %" PRIu64 ": a name is over the limit of %d bytes",
                              content.at, LIMIT_NAME_BYTES));
    const char *bytes = load(wire, content.at, (size_t)size);
    return bytes ? (struct text){bytes, (size_t)size} : text_of("");
}

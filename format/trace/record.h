/* The framing of a .qtr file, which is only records: see docs/reference/trace_format.md. */
#pragma once

#include <stdint.h>

#include "base/buffer.h"
#include "base/record_marker.h"

enum { TRACE_VERSION = 2, RECORD_HEADER_BYTES = 24 };

enum record_type {
    RECORD_DESCRIPTION = 1,
    RECORD_NAMES = 2,
    RECORD_BLOCK = 3,
    RECORD_INDEX = 4,
    RECORD_END = 5,
};

struct record_header {
    unsigned version, type;
    uint32_t size, checksum; /* of the payload */
};

/* Appends room for a header, and gives its place. Append the payload, then finish. */
size_t record_start(struct buffer *records);
void record_finish(struct buffer *records, size_t start, enum record_type type);

/* False unless the RECORD_HEADER_BYTES hold a marker, a sound checksum and an allowed size. */
bool record_parse_header(const void *bytes, struct record_header *header);

bool record_payload_is_sound(const struct record_header *header, const void *payload);

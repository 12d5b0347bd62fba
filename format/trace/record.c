#include "format/trace/record.h"

#include "base/bytes.h"
#include "base/hash.h"
#include "base/limits.h"

enum { VERSION_AT = 8, TYPE_AT = 10, SIZE_AT = 12, PAYLOAD_CHECKSUM_AT = 16, CHECKSUM_AT = 20 };

size_t record_start(struct buffer *records) {
    static const char BLANK[RECORD_HEADER_BYTES] = RECORD_MARKER;
    size_t start = records->size;
    buffer_append(records, BLANK, sizeof BLANK);
    return start;
}

void record_finish(struct buffer *records, size_t start, enum record_type type) {
    if (records->failed)
        return;
    char *header = records->bytes + start;
    size_t size = records->size - start - RECORD_HEADER_BYTES;
    bytes_store(header + VERSION_AT, 2, TRACE_VERSION);
    bytes_store(header + TYPE_AT, 2, type);
    bytes_store(header + SIZE_AT, 4, size);
    bytes_store(header + PAYLOAD_CHECKSUM_AT, 4, hash_bytes(header + RECORD_HEADER_BYTES, size));
    bytes_store(header + CHECKSUM_AT, 4, hash_bytes(header, CHECKSUM_AT));
}

bool record_parse_header(const void *bytes, struct record_header *header) {
    const char *at = bytes;
    *header = (struct record_header){
        .version = (unsigned)bytes_load(at + VERSION_AT, 2),
        .type = (unsigned)bytes_load(at + TYPE_AT, 2),
        .size = (uint32_t)bytes_load(at + SIZE_AT, 4),
        .checksum = (uint32_t)bytes_load(at + PAYLOAD_CHECKSUM_AT, 4),
    };
    return memcmp(at, RECORD_MARKER, RECORD_MARKER_BYTES) == 0 &&
           bytes_load(at + CHECKSUM_AT, 4) == (uint32_t)hash_bytes(at, CHECKSUM_AT) &&
           header->size <= LIMIT_RECORD_BYTES;
}

bool record_payload_is_sound(const struct record_header *header, const void *payload) {
    return header->checksum == (uint32_t)hash_bytes(payload, header->size);
}

/* Integers and strings as a trace stores them. */
#pragma once

#include <endian.h>
#include <stdint.h>
#include <string.h>

#include "base/buffer.h"

/* A little-endian integer of 1 to 8 bytes. */
static inline uint64_t bytes_load(const void *bytes, size_t size) {
    uint64_t value = 0;
    memcpy(&value, bytes, size);
    return le64toh(value);
}

static inline void bytes_store(void *bytes, size_t size, uint64_t value) {
    value = htole64(value);
    memcpy(bytes, &value, size);
}

/* Zigzag coding makes a small difference of either sign a small number. */
static inline uint64_t zigzag(uint64_t difference) {
    return difference << 1 ^ -(difference >> 63);
}

static inline uint64_t unzigzag(uint64_t coded) {
    return coded >> 1 ^ -(coded & 1);
}

void bytes_put_varint(struct buffer *buffer, uint64_t value);
void bytes_put_string(struct buffer *buffer, const void *bytes, size_t size);

/* Reads untrusted bytes. Running out, or a value above `most`, sets `failed` and gives zero. */
struct byte_reader {
    const uint8_t *at;
    size_t left;
    bool failed;
};

uint64_t bytes_get_varint(struct byte_reader *reader, uint64_t most);
const char *bytes_get_string(struct byte_reader *reader, size_t most, size_t *size);

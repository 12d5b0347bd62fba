/* Protobuf encoding, and the compressed runs of packets that make a Perfetto trace. */
#pragma once

#include <stdint.h>

#include "report/output/stream.h"

/* These write at `at`, into room that the caller has reserved, and return the end. */

static inline char *proto_varint(char *at, uint64_t value) {
    for (; value > 127; value >>= 7)
        *at++ = (char)(value | 128);
    *at = (char)value;
    return at + 1;
}

static inline char *proto_number(char *at, unsigned field, uint64_t value) {
    return proto_varint(proto_varint(at, field << 3), value);
}

char *proto_fixed64(char *at, unsigned field, uint64_t value);
char *proto_string(char *at, unsigned field, const char *text);

/* Starts a message. Write its fields from the result on, then close it with that result. */
static inline char *proto_open(char *at, unsigned field) {
    return proto_varint(at, field << 3 | 2) + 1;
}

/* The slow part of proto_close, for a message whose size takes more than one byte. */
char *proto_close_long(char *start, char *end);

static inline char *proto_close(char *start, char *end) {
    if (end - start > 127)
        return proto_close_long(start, end);
    start[-1] = (char)(end - start);
    return end;
}

/* Packets on their way to a stream. Start as `{stream, threads}`. */
struct packets {
    struct stream *stream;
    unsigned threads;
    struct packet_run {
        struct buffer plain, compressed;
    } runs[8];
    unsigned current;
};

/* Starts a packet that holds numbers and at most `text_bytes` of text. NULL for want of memory,
 * which the stream remembers. */
char *packets_begin(struct packets *packets, size_t text_bytes);
void packets_end(struct packets *packets, char *start, char *end);

/* Writes the rest, and frees all. */
void packets_close(struct packets *packets);

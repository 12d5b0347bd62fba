#include "report/export/packets.h"

#include <endian.h>
#include <string.h>
#include <zlib.h>

#include "base/array.h"
#include "base/parallel.h"

enum { TRACE_PACKET = 1, PACKET_COMPRESSED = 50 };
enum {
    NUMBERS_BYTES = 512,   /* room for all of a packet but its texts */
    RUN_BYTES = 384 << 10, /* Perfetto limits a packet to 512 kB */
    ZLIB_LEVEL = 5,
};

char *proto_fixed64(char *at, unsigned field, uint64_t value) {
    value = htole64(value);
    return mempcpy(proto_varint(at, field << 3 | 1), &value, sizeof value);
}

char *proto_string(char *at, unsigned field, const char *text) {
    size_t size = strlen(text);
    return mempcpy(proto_varint(proto_varint(at, field << 3 | 2), size), text, size);
}

char *proto_close_long(char *start, char *end) {
    char length[10];
    size_t size = (size_t)(end - start), width = (size_t)(proto_varint(length, size) - length);
    memmove(start + width - 1, start, size);
    memcpy(start - 1, length, width);
    return end + width - 1;
}

/* Makes one packet of the run's packets. */
static void compress_run(void *context, unsigned worker) {
    struct packet_run *run = &((struct packets *)context)->runs[worker];
    uLongf size = compressBound(run->plain.size);
    run->compressed.size = 0;
    char *at = run->plain.size ? buffer_reserve(&run->compressed, size + NUMBERS_BYTES) : NULL;
    if (!at)
        return;
    char *packet = proto_open(at, TRACE_PACKET), *bytes = proto_open(packet, PACKET_COMPRESSED);
    if (compress2((Bytef *)bytes, &size, (const Bytef *)run->plain.bytes, run->plain.size,
                  ZLIB_LEVEL) == Z_OK)
        run->compressed.size = (size_t)(proto_close(packet, proto_close(bytes, bytes + size)) - at);
    else
        run->compressed.failed = true;
    run->plain.size = 0;
}

static void write_runs(struct packets *packets) {
    parallel_run(packets->current + 1, compress_run, packets);
    for (const struct packet_run *run = packets->runs; run <= packets->runs + packets->current;
         run++) {
        packets->stream->buffer.failed |= run->compressed.failed;
        if (run->compressed.size > 0)
            stream_write(packets->stream, run->compressed.bytes, run->compressed.size);
    }
    packets->current = 0;
}

char *packets_begin(struct packets *packets, size_t text_bytes) {
    char *at = buffer_reserve(&packets->runs[packets->current].plain, text_bytes + NUMBERS_BYTES);
    packets->stream->buffer.failed |= !at;
    return at ? proto_open(at, TRACE_PACKET) : NULL;
}

void packets_end(struct packets *packets, char *start, char *end) {
    struct buffer *plain = &packets->runs[packets->current].plain;
    plain->size = (size_t)(proto_close(start, end) - plain->bytes);
    if (plain->size < RUN_BYTES)
        return;
    if (packets->current + 1 < MIN(packets->threads, COUNT_OF(packets->runs)))
        packets->current++;
    else
        write_runs(packets);
}

void packets_close(struct packets *packets) {
    write_runs(packets);
    for (size_t i = 0; i < COUNT_OF(packets->runs); i++) {
        buffer_release(&packets->runs[i].plain);
        buffer_release(&packets->runs[i].compressed);
    }
}

#include "base/bytes.h"

void bytes_put_varint(struct buffer *buffer, uint64_t value) {
    uint8_t bytes[10];
    size_t size = 0;
    for (; value > 127; value >>= 7)
        bytes[size++] = (uint8_t)(value | 128);
    bytes[size++] = (uint8_t)value;
    buffer_append(buffer, bytes, size);
}

void bytes_put_string(struct buffer *buffer, const void *bytes, size_t size) {
    bytes_put_varint(buffer, size);
    buffer_append(buffer, bytes, size);
}

uint64_t bytes_get_varint(struct byte_reader *reader, uint64_t most) {
    uint64_t value = 0;
    for (int shift = 0; shift < 64 && reader->left > 0; shift += 7) {
        uint8_t byte = *reader->at++;
        reader->left--;
        value |= (uint64_t)(byte & 127) << shift;
        if (value > most || (shift == 63 && byte > 1))
            break;
        if (byte < 128)
            return value;
    }
    reader->failed = true;
    return 0;
}

const char *bytes_get_string(struct byte_reader *reader, size_t most, size_t *size) {
    *size = (size_t)bytes_get_varint(reader, most);
    if (*size > reader->left) {
        reader->failed = true;
        *size = 0;
    }
    const char *bytes = (const char *)reader->at;
    reader->at += *size;
    reader->left -= *size;
    return bytes;
}

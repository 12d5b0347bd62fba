#include "base/hash.h"

#include "base/bytes.h"

static const uint64_t PRIMES[] = {0x9E3779B185EBCA87, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9,
                                  0x85EBCA77C2B2AE63, 0x27D4EB2F165667C5};

static uint64_t rotate(uint64_t value, int bits) {
    return value << bits | value >> (64 - bits);
}

static uint64_t absorb(uint64_t lane, uint64_t word) {
    return rotate(lane + word * PRIMES[1], 31) * PRIMES[0];
}

static uint64_t hash_stripes(const uint8_t *at, size_t stripes) {
    uint64_t lanes[] = {PRIMES[0] + PRIMES[1], PRIMES[1], 0, -PRIMES[0]};
    for (; stripes > 0; stripes--, at += 32)
        for (int i = 0; i < 4; i++)
            lanes[i] = absorb(lanes[i], bytes_load(at + 8 * i, 8));
    uint64_t hash =
        rotate(lanes[0], 1) + rotate(lanes[1], 7) + rotate(lanes[2], 12) + rotate(lanes[3], 18);
    for (int i = 0; i < 4; i++)
        hash = (hash ^ absorb(0, lanes[i])) * PRIMES[0] + PRIMES[3];
    return hash;
}

uint64_t hash_bytes(const void *bytes, size_t size) {
    const uint8_t *start = bytes;
    uint64_t hash = (size >= 32 ? hash_stripes(start, size / 32) : PRIMES[4]) + size;
    size_t at = size - size % 32;
    for (; at + 8 <= size; at += 8)
        hash = rotate(hash ^ absorb(0, bytes_load(start + at, 8)), 27) * PRIMES[0] + PRIMES[3];
    for (; at + 4 <= size; at += 4)
        hash = rotate(hash ^ bytes_load(start + at, 4) * PRIMES[0], 23) * PRIMES[1] + PRIMES[2];
    for (; at < size; at++)
        hash = rotate(hash ^ start[at] * PRIMES[4], 11) * PRIMES[0];
    hash = (hash ^ hash >> 33) * PRIMES[1];
    hash = (hash ^ hash >> 29) * PRIMES[2];
    return hash ^ hash >> 32;
}

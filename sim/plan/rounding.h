/* Whole-number arithmetic for sizes of shares and tiles. */
#pragma once

#include <stdint.h>

static inline uint64_t divide_up(uint64_t value, uint64_t divisor) {
    return (value + divisor - 1) / divisor;
}

/* value × part ÷ whole, rounded up. */
static inline uint64_t scale_up(uint64_t value, uint64_t part, uint64_t whole) {
    if (part == whole)
        return value;
    return (uint64_t)(((unsigned __int128)value * part + whole - 1) / whole);
}

static inline uint64_t bytes_of(uint64_t elements, unsigned bits) {
    return divide_up(elements * bits, 8);
}

/* How often `count` must be halved, rounding up, to become 1. */
static inline unsigned halvings(uint64_t count) {
    return count > 1 ? 64 - (unsigned)__builtin_clzll(count - 1) : 0;
}

/* The largest power of two below `count`, or 0. */
static inline uint64_t power_below(uint64_t count) {
    return UINT64_C(1) << halvings(count) >> 1;
}

/* XXH64 with seed 0, for record checksums and hash tables.  */
#pragma once

#include <stddef.h>
#include <stdint.h>

uint64_t hash_bytes(const void *bytes, size_t size);

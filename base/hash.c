#include "base/hash.h"

#define XXH_INLINE_ALL /* compiled in from the header, so that libqtrace need not link libxxhash   \
                        */
#include <xxhash.h>

uint64_t hash_bytes(const void *bytes, size_t size) {
    /* xxHash accepts NULL for no bytes, but static analysis cannot see that it is safe. */
    return XXH64(bytes ? bytes : "", size, 0);
}

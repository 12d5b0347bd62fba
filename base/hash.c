#include "base/hash.h"

#define XXH_INLINE_ALL /* compiled in from the header, so that libqtrace need not link libxxhash   \
                        */
#ifdef __clang_analyzer__
#define XXH_DEBUGLEVEL 1 /* its assertions tell the analyzer that only empty input may be NULL */
#endif
#include <xxhash.h>

uint64_t hash_bytes(const void *bytes, size_t size) {
    return XXH64(bytes, size, 0);
}

/* libFuzzer's way in. `./dev fuzz NAME` sets FUZZ_TARGET, and FUZZ_CORPUS for the seeds. */
#include <string.h>

#include "base/hash.h"
#include "tests/fuzz/targets.h"
#include "tests/support/support.h"

static const struct fuzz_target *target = FUZZ_TARGETS;

static void plant(const uint8_t *bytes, size_t size) {
    write_bytes(text_printf("%s/seed-%x", getenv("FUZZ_CORPUS"), (unsigned)hash_bytes(bytes, size)),
                bytes, size);
}

int LLVMFuzzerInitialize(const int *count, char ***words) {
    (void)count, (void)words;
    const char *name = getenv("FUZZ_TARGET");
    while (name && target->name && strcmp(target->name, name) != 0)
        target++;
    require(name && target->name && getenv("FUZZ_CORPUS"));
    fuzz_each_case(target, plant);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    target->run(bytes, size);
    return 0;
}

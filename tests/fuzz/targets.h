/* What the fuzzer feeds, one target for each parser. A target aborts on a wrong answer. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct fuzz_target {
    const char *name;
    const char *seeds; /* globs of files in the repository, parted by spaces */
    void (*run)(const uint8_t *bytes, size_t size);
};

/* Ends with a null name. */
extern const struct fuzz_target FUZZ_TARGETS[];

/* Calls `use` on each of the target's seeds and of its findings in tests/fuzz/cases/NAME/. Returns
 * how many there were. */
size_t fuzz_each_case(const struct fuzz_target *target,
                      void (*use)(const uint8_t *bytes, size_t size));

/* Wraps bytes in sound records, so that what lies behind the checksums and zstd is reached. */
void fuzz_write_block(const char *path, const uint8_t *bytes, size_t size);
void fuzz_write_records(const char *path, const uint8_t *bytes, size_t size);

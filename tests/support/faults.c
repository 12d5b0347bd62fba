#include "tests/support/faults.h"

#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zstd.h>

#include "tests/support/support.h"

static _Atomic enum fault armed;
static atomic_long countdown = -1;
static atomic_bool happened;

void faults_arm(enum fault fault, size_t nth) {
    armed = fault;
    happened = false;
    countdown = (long)nth;
}

bool faults_disarm(void) {
    countdown = -1;
    return happened;
}

void faults_check_each_allocation(bool (*work)(void *context, struct error *error), void *context) {
    size_t nth = 0;
    for (bool failed = true; failed;) {
        struct error error;
        faults_arm(FAULT_ALLOCATION, ++nth);
        bool ok = work(context, &error);
        failed = faults_disarm();
        assert_int_equal(ok, !failed);
        if (failed)
            assert_contains(error.message, "memory");
    }
    assert_true(nth > 100);
}

static bool fails(enum fault fault) {
    if (fault != armed || --countdown != 0)
        return false;
    errno = fault == FAULT_WRITE ? ENOSPC : ENOMEM;
    happened = true;
    return true;
}

/* The list in tests/CMakeLists.txt must match. */
#define WRAP(fault, type, name, failure, parameters, arguments)                                    \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters {                                                                \
        return fails(fault) ? (failure) : __real_##name arguments;                                 \
    }

// clang-format off
WRAP(FAULT_ALLOCATION, void *, malloc, NULL, (size_t size), (size))
WRAP(FAULT_ALLOCATION, void *, calloc, NULL, (size_t count, size_t size), (count, size))
WRAP(FAULT_ALLOCATION, void *, realloc, NULL, (void *old, size_t size), (old, size))
WRAP(FAULT_ALLOCATION, void *, aligned_alloc, NULL, (size_t step, size_t size), (step, size))
WRAP(FAULT_ALLOCATION, char *, strdup, NULL, (const char *text), (text))
WRAP(FAULT_ALLOCATION, char *, strndup, NULL, (const char *text, size_t size), (text, size))
WRAP(FAULT_ALLOCATION, int, vasprintf, -1,
     (char **text, const char *format, va_list list), (text, format, list))
WRAP(FAULT_ALLOCATION, void *, mmap64, MAP_FAILED,
     (void *at, size_t size, int access, int flags, int file, off_t offset),
     (at, size, access, flags, file, offset))
WRAP(FAULT_ALLOCATION, int, pthread_create, EAGAIN,
     (pthread_t *thread, const pthread_attr_t *how, void *(*work)(void *), void *argument),
     (thread, how, work, argument))
WRAP(FAULT_ALLOCATION, ZSTD_CCtx *, ZSTD_createCCtx, NULL, (void), ())
WRAP(FAULT_ALLOCATION, ZSTD_DCtx *, ZSTD_createDCtx, NULL, (void), ())
WRAP(FAULT_WRITE, ssize_t, write, -1,
     (int file, const void *bytes, size_t size), (file, bytes, size))
WRAP(FAULT_WRITE, size_t, fwrite, 0,
     (const void *bytes, size_t size, size_t count, FILE *file), (bytes, size, count, file))
// clang-format on

/* Files and their descriptors. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

#include "base/error.h"

/* Writes every byte, or returns false with errno set. */
bool file_write(int descriptor, const void *bytes, size_t size);

/* Like read(), but also waits on a non-blocking pipe. */
ssize_t file_read(int descriptor, void *bytes, size_t size);

/* Reads exactly `size` bytes at `offset`. `name` is for the error message. */
bool file_read_at(int descriptor, const char *name, uint64_t offset, void *bytes, size_t size,
                  struct error *error);

/* These wait until a file's content, or the names in the folder that holds it, would survive a
 * power cut. Where the system cannot promise that, they succeed. False with errno set. */
bool file_sync(int descriptor);
bool file_sync_folder(const char *path);

/* Locks a regular file for writing, until it is closed or the process ends. False, with errno
 * EBUSY, if another process has the lock. Always succeeds on a file system without locks. */
bool file_lock(int descriptor);
#define FILE_IS_LOCKED "another run is writing it; give each its own file"

/* Unlocks and closes, even if a forked child still holds the descriptor. False with errno set. */
bool file_close_locked(int descriptor);

/* An empty, nameless file in $TMPDIR that vanishes when it is closed; or -1. */
int file_open_scratch(struct error *error);

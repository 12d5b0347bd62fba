/* Files and their descriptors. */
#pragma once

#include <stddef.h>
#include <sys/types.h>

#include "base/error.h"

/* What follows a path's last '/'. Traces name files so, since they are passed around and need no
 * one's folders. */
const char *file_last_name(const char *path);

/* Writes every byte, or returns false with errno set. */
bool file_write(int descriptor, const void *bytes, size_t size);

/* Like read(), but also waits on a non-blocking pipe. */
ssize_t file_read(int descriptor, void *bytes, size_t size);

/* These wait until a file's content, or the names in the folder that holds it, would survive a
 * power cut. Where the system cannot promise that, they succeed. False with errno set. */
bool file_sync(int descriptor);
bool file_sync_folder(const char *path);

/* Marks a regular file as being written, until it is closed or the process ends. False, with errno
 * EBUSY, if another has done so. On a file system without locks every claim succeeds. */
bool file_claim(int descriptor);
#define FILE_CLAIMED "another run is writing it; give each its own file"

/* Also ends the claim where a forked child still holds the descriptor. False with errno set. */
bool file_close_claimed(int descriptor);

/* An empty, nameless file in $TMPDIR that vanishes when it is closed; or -1. */
int file_open_scratch(struct error *error);

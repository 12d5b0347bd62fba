/* File descriptors. */
#pragma once

#include <stddef.h>

#include "format/error.h"

/* Writes every byte, or returns false with errno set. */
bool file_write(int descriptor, const void *bytes, size_t size);

/* An empty, nameless file in $TMPDIR that vanishes when it is closed; or -1. */
int file_open_scratch(struct error *error);

/* The one atomic file writer: the file appears whole or not at all, and until then the old one
 * stays. A program has one output open at a time. */
#pragma once

#include <limits.h>
#include <stdio.h>

#include "cli/arguments.h"

struct output {
    FILE *file;
    const char *name;         /* for messages */
    char path[PATH_MAX];      /* links followed */
    char temporary[PATH_MAX]; /* empty when writing straight to standard output or a device */
};

/* Fails if `path` is, under any name, a file that the command reads. */
bool output_check_not_input(const char *path, const struct arguments *arguments,
                            struct error *error);

/* Follows links, and refuses to replace one of the command's inputs. Tells whether `path` is a
 * regular file or none yet, as against a device or a pipe. Any name for standard output becomes
 * "-". */
bool output_resolve(char resolved[PATH_MAX], bool *is_file, const char *path,
                    const struct arguments *arguments, struct error *error);

/* "-" is standard output. Refuses to replace a trace. After success, call output_close exactly
 * once. */
bool output_open(struct output *output, const char *path, const struct arguments *arguments,
                 struct error *error);

/* Puts the file in place if `ok`, or else removes it. Returns whether all went well; if `ok` was
 * false, `error` is left alone. */
bool output_close(struct output *output, bool ok, struct error *error);

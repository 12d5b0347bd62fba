/* Writes a trace's records to its file, in order. Only one thread may call this at a time. */
#pragma once

#include "capture/dictionary.h"
#include "capture/failure.h"

/* A failed write is noted in `failure`, and nothing is written after it. */
struct trace_file {
    int descriptor;
    char *name;
    struct dictionary *dictionary;
    struct failure *failure;
    struct buffer description, plain, record;
    struct buffer index, index_piece; /* finished records; the next one, not yet compressed */
    size_t names_written[STORED_SPACES];
    uint64_t offset;
    uint64_t catalog_bytes; /* what one copy of the description and names takes */
    uint64_t repeated_at;   /* where the latest copy ends */
    bool failed;
    /* For the closing description: the first misuse, or NULL, and how many events had one. */
    const char *misuse;
    uint64_t refused_events;
};

/* Opens and locks the file, but writes nothing. Close it whatever the result. */
bool trace_file_open(struct trace_file *file, const char *path,
                     const char *const description[DESCRIPTION_KEYS], struct dictionary *dictionary,
                     struct failure *failure);

void trace_file_write_opening(struct trace_file *file);

/* Writes the names that are new, then the finished records of some blocks. */
void trace_file_write_blocks(struct trace_file *file, const struct buffer *records);

void trace_file_write_closing(struct trace_file *file, enum trace_ending ending);

void trace_file_close(struct trace_file *file);

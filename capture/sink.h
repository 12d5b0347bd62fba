/* Puts a trace's records into its file, in order. One thread at a time. */
#pragma once

#include "capture/dictionary.h"
#include "capture/failure.h"

/* A failed write is noted in `failure`, and nothing is written after it. */
struct sink {
    int descriptor;
    char *name;
    struct dictionary *dictionary;
    struct failure *failure;
    struct buffer description, plain, record;
    struct buffer index, index_piece; /* finished records, and the plain bytes of the next */
    size_t names_written[NAME_SPACES];
    uint64_t offset;
    uint64_t catalog_bytes; /* what one copy of the description and names takes */
    uint64_t repeated_at;   /* where the latest copy ends */
    bool broken;
    /* For the closing description: the first misuse, or NULL, and how many events had one. */
    const char *misuse;
    uint64_t refused_events;
};

/* Opens and claims the file, but writes nothing. Close the sink whatever the result. */
bool sink_open(struct sink *sink, const char *path, const char *const description[DESCRIPTION_KEYS],
               struct dictionary *dictionary, struct failure *failure);

void sink_write_opening(struct sink *sink);

/* Writes the names that are new, then the finished records of some blocks. */
void sink_write_blocks(struct sink *sink, const struct buffer *records);

void sink_write_closing(struct sink *sink, enum trace_ending ending);

void sink_close(struct sink *sink);

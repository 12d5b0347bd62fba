/* Chrome trace JSON, as Perfetto reads it: complete ("X") events only, parents first, with both
 * ends rounded to nanoseconds before they are subtracted. */
#pragma once

#include "analyze/timeline/axis.h"
#include "analyze/timeline/piece.h"
#include "report/output/escaped_names.h"
#include "report/output/stream.h"

/* What all who write one file share. */
struct chrome_file {
    const struct profile *profile;
    struct axis axis;
    const char *remark;          /* after the name of each core's first thread */
    const char *advice;          /* each process's label; or NULL */
    struct escaped_names labels; /* an event's opening, for each */
    struct escaped_names sites;
    /* Perfetto prints an id after each name, so ids are kept from looking like cores' numbers. */
    uint32_t id_base;
    uint32_t next_thread;
};

/* A thread's part of an event. */
struct chrome_thread {
    char text[48];
    size_t size;
};

/* Writes the events of one lane into a buffer. */
struct chrome_pen {
    const struct chrome_file *file;
    struct buffer *out;
    uint32_t process;
    struct chrome_thread main;
    struct axis_nest nest;
};

/* Writes what comes before the events, with the profile's notes. `file` has its first four fields
 * set, and the rest zero. Release it whatever the result. */
bool chrome_begin(struct chrome_file *file, uint32_t last_core, struct stream *stream,
                  struct error *error);
void chrome_end(struct stream *stream);
void chrome_release(struct chrome_file *file);

/* Points the pen at the lane whose first core is given, and writes nothing. */
void chrome_pen_init(struct chrome_pen *pen, const struct chrome_file *file, struct buffer *out,
                     uint64_t first_core);

/* A new thread in the pen's process. `copy` counts a unit's threads from 0. */
struct chrome_thread chrome_add_thread(struct chrome_pen *pen, struct chrome_file *file,
                                       uint32_t label, size_t copy, bool named);

void chrome_put_region(struct chrome_pen *pen, const struct piece *piece);

/* On the first thread if `thread` is NULL. The sites are as in an event. */
void chrome_put_slice(struct chrome_pen *pen, const struct chrome_thread *thread,
                      const struct piece *piece, uint32_t site, uint32_t waits_for);

/* Writes pieces to a stream. */
struct chrome_sink {
    struct piece_sink sink;
    struct chrome_file *file;
    struct stream *stream;
    struct chrome_pen pen;
    struct chrome_thread track;
};
void chrome_sink_init(struct chrome_sink *sink, struct chrome_file *file, struct stream *stream);

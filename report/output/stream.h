/* Text on its way to a file, gathered into large writes. */
#pragma once

#include <stdio.h>

#include "base/buffer.h"

/* Append to `buffer`, and drain now and then. Start as `{.file = file}`. Without a file, draining
 * leaves the text in the buffer. */
struct stream {
    FILE *file;
    struct buffer buffer;
    int write_error; /* the errno of the first write that failed, or 0 */
};

/* Writes the buffer out if it has grown large. False once anything is lost: stop early then. */
bool stream_drain(struct stream *stream);

/* Writes out the buffer, then these bytes, which are not copied. */
bool stream_write(struct stream *stream, const void *bytes, size_t size);

/* buffer_release_part(), for text that was composed for the stream. */
void stream_release_text(struct stream *stream, struct buffer *text);

/* False, with the cause, once anything is lost. */
bool stream_check(const struct stream *stream, struct error *error);

/* Writes the rest if `ok`, and releases the buffer; the file stays open. Returns whether all went
 * well; if `ok` was false, `error` is left alone. */
bool stream_close(struct stream *stream, bool ok, struct error *error);

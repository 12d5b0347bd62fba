#include "report/output/stream.h"

#include <errno.h>

enum { DRAIN_BYTES = 64 << 10 };

static bool put(struct stream *stream, const void *bytes, size_t size) {
    if (!stream->buffer.failed && !stream->write_error && size > 0 &&
        fwrite(bytes, 1, size, stream->file) != size)
        stream->write_error = errno ? errno : EIO;
    return !stream->buffer.failed && !stream->write_error;
}

bool stream_write(struct stream *stream, const void *bytes, size_t size) {
    put(stream, stream->buffer.bytes, stream->buffer.size);
    stream->buffer.size = 0;
    return put(stream, bytes, size);
}

bool stream_drain(struct stream *stream) {
    return !stream->file || stream->buffer.size < DRAIN_BYTES ? put(stream, NULL, 0)
                                                              : stream_write(stream, NULL, 0);
}

bool stream_check(const struct stream *stream, struct error *error) {
    errno = stream->write_error;
    return buffer_check(&stream->buffer, error) &&
           (!stream->write_error || FAIL_SYSTEM(error, "cannot write the output"));
}

bool stream_close(struct stream *stream, bool ok, struct error *error) {
    if (ok && stream_write(stream, NULL, 0) && fflush(stream->file) != 0)
        stream->write_error = errno;
    ok = ok && stream_check(stream, error);
    buffer_release(&stream->buffer);
    return ok;
}

void stream_release_text(struct stream *stream, struct buffer *text) {
    buffer_release_part(&stream->buffer, text);
}

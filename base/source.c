#include "base/source.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/array.h"
#include "base/buffer.h"
#include "base/file.h"
#include "base/limits.h"
#include "base/record_marker.h"

/* A pipe that is not copied is read at least this far on opening, to tell text from binary. */
enum { LEAST_HEAD_BYTES = 64 };

struct pipe_reader {
    struct buffer start; /* the first LIMIT_PIPE_REWIND_BYTES or so */
    uint64_t bytes_read; /* from the pipe so far */
};

static void release_pipe(struct source *source) {
    if (source->pipe)
        buffer_release(&source->pipe->start);
    free(source->pipe);
    source->pipe = NULL;
}

static bool load_head(struct source *source, struct error *error) {
    source->head_size = (size_t)MIN(source->size, SOURCE_HEAD_BYTES);
    source->head[source->head_size] = '\0';
    return source_read(source, 0, source->head, source->head_size, error);
}

/* Replaces the input with a scratch file that has just been written. */
static void switch_to_scratch(struct source *source, int scratch) {
    close(source->descriptor);
    release_pipe(source);
    source->descriptor = scratch;
    source->size = (uint64_t)lseek(scratch, 0, SEEK_CUR);
}

/* Copies the head and the rest of the stream to a scratch file. */
static bool copy_to_scratch(struct source *source, struct error *error) {
    int copy = file_open_scratch(error);
    if (copy < 0)
        return false;
    bool ok;
    ssize_t size = (ssize_t)source->head_size;
    do {
        if (size < 0)
            ok = errno == EINTR || FAIL_SYSTEM(error, "cannot read %s", source->name);
        else
            ok = file_write(copy, source->head, (size_t)size) ||
                 FAIL_SYSTEM(error, "cannot keep a copy of %s in $TMPDIR", source->name);
    } while (ok && (size = file_read(source->descriptor, source->head, SOURCE_HEAD_BYTES)) != 0);
    switch_to_scratch(source, copy);
    return ok && load_head(source, error);
}

bool source_decompress(const struct source *source, struct decompressor *reader,
                       struct error *error) {
    return decompressor_open(reader, source->compression, source->descriptor, source->size,
                             source->name, error);
}

/* If the input is compressed, replaces its head with that of its content. */
static bool look_inside(struct source *source, struct error *error) {
    if (!(source->compression = compression_of(source->head, source->head_size)))
        return true;
    if (source->pipe && !copy_to_scratch(source, error))
        return false;
    struct decompressor reader;
    source->head_size = SOURCE_HEAD_BYTES;
    bool ok = source_decompress(source, &reader, error) &&
              decompressor_read(&reader, source->head, &source->head_size, error);
    source->head[source->head_size] = '\0';
    decompressor_close(&reader);
    return ok;
}

static bool expand(struct source *source, bool may_be_cut, struct error *error) {
    const struct compression *compression = source->compression;
    if (!compression)
        return true;
    int content = file_open_scratch(error);
    if (content < 0)
        return false;
    struct decompressor reader;
    bool ok = source_decompress(source, &reader, error);
    for (size_t size = SOURCE_HEAD_BYTES; ok && size == SOURCE_HEAD_BYTES;)
        ok = decompressor_read(&reader, source->head, &size, error) &&
             (file_write(content, source->head, size) ||
              FAIL_SYSTEM(error, "cannot decompress %s into $TMPDIR", source->name));
    source->cut = reader.cut;
    source->compression = NULL;
    decompressor_close(&reader);
    switch_to_scratch(source, content);
    if (!ok || !load_head(source, error))
        return false;
    /* A truncated trace reports its own losses, but truncated text could be taken for complete. */
    bool is_trace = source->head_size >= RECORD_MARKER_BYTES &&
                    memcmp(source->head, RECORD_MARKER, RECORD_MARKER_BYTES) == 0;
    return !source->cut || may_be_cut || is_trace ||
           FAIL(error, "%s is cut short: its %s data ends early", source->name, compression->name);
}

static bool read_pipe(const struct source *source, uint64_t offset, void *bytes, size_t *size,
                      struct error *error) {
    struct pipe_reader *pipe = source->pipe;
    if (offset < pipe->start.size) {
        *size = MIN(*size, pipe->start.size - (size_t)offset);
        memcpy(bytes, pipe->start.bytes + offset, *size);
        return true;
    }
    if (offset != pipe->bytes_read)
        return FAIL(error,
                    "the first rows of %s are too long for a pipe (over %d MiB); give a file",
                    source->name, LIMIT_PIPE_REWIND_BYTES >> 20);
    ssize_t got;
    do
        got = source->stop && *source->stop ? 0 : file_read(source->descriptor, bytes, *size);
    while (got < 0 && errno == EINTR);
    if (got < 0)
        return FAIL_SYSTEM(error, "cannot read %s", source->name);
    *size = (size_t)got;
    pipe->bytes_read += *size;
    if (offset < LIMIT_PIPE_REWIND_BYTES)
        buffer_append(&pipe->start, bytes, *size);
    return buffer_check(&pipe->start, error);
}

static bool open_pipe(struct source *source, struct error *error) {
    if (!(source->pipe = allocate(1, sizeof *source->pipe, error)))
        return false;
    for (size_t size = 1; size > 0 && source->head_size < LEAST_HEAD_BYTES;
         source->head_size += size) {
        size = SOURCE_HEAD_BYTES - source->head_size;
        if (!read_pipe(source, source->head_size, source->head + source->head_size, &size, error))
            return false;
    }
    return true;
}

static bool read_head(struct source *source, bool once, struct error *error) {
    struct stat status;
    if (source->descriptor < 0 || fstat(source->descriptor, &status) != 0)
        return FAIL_SYSTEM(error, "cannot open %s", source->name);
    if (!S_ISREG(status.st_mode) || lseek(source->descriptor, 0, SEEK_CUR) != 0)
        return once ? open_pipe(source, error) : copy_to_scratch(source, error);
    source->size = (uint64_t)status.st_size;
    return load_head(source, error);
}

static bool open_path(struct source *source, const char *path, bool once, source_test *can_stream,
                      struct error *error) {
    bool standard = strcmp(path, "-") == 0;
    *source = (struct source){.name = standard ? "standard input" : path};
    source->head = allocate(SOURCE_HEAD_BYTES + 1, 1, error);
    if (!source->head)
        return false;
    source->descriptor =
        standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    if (read_head(source, once, error) && look_inside(source, error) &&
        ((can_stream && can_stream(source)) || expand(source, once, error)))
        return true;
    source_close(source);
    return false;
}

bool source_open(struct source *source, const char *path, struct error *error) {
    return open_path(source, path, false, NULL, error);
}

bool source_open_streamed(struct source *source, const char *path, source_test *can_stream,
                          struct error *error) {
    return open_path(source, path, false, can_stream, error);
}

bool source_open_once(struct source *source, const char *path, struct error *error) {
    return open_path(source, path, true, NULL, error);
}

bool source_read_some(const struct source *source, uint64_t offset, void *bytes, size_t *size,
                      struct error *error) {
    if (source->pipe)
        return read_pipe(source, offset, bytes, size, error);
    *size = (size_t)MIN(*size, source->size - offset);
    return source_read(source, offset, bytes, *size, error);
}

bool source_read(const struct source *source, uint64_t offset, void *bytes, size_t size,
                 struct error *error) {
    return file_read_at(source->descriptor, source->name, offset, bytes, size, error);
}

void source_close(struct source *source) {
    if (source->head && source->descriptor >= 0)
        close(source->descriptor);
    free(source->head);
    source->head = NULL;
    release_pipe(source);
}

#include "format/source.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "format/array.h"
#include "format/buffer.h"
#include "format/file.h"

/* Of a pipe that is not copied: enough to tell text from binary; and to go back to a header. */
enum { LEAST_HEAD_BYTES = 64, KEPT_BYTES = 4 << 20 };

struct passage {
    struct buffer kept; /* the first bytes */
    uint64_t passed;    /* all that were read */
};

/* Copies the stream to a scratch file, which takes its place. */
static bool spool(struct source *source, struct error *error) {
    int copy = file_open_scratch(error);
    if (copy < 0)
        return false;
    bool ok = true;
    ssize_t size;
    while (ok && (size = read(source->descriptor, source->head, SOURCE_HEAD_BYTES)) != 0) {
        if (size < 0) {
            ok = errno == EINTR || FAIL_SYSTEM(error, "cannot read %s", source->name);
        } else {
            ok = file_write(copy, source->head, (size_t)size) ||
                 FAIL_SYSTEM(error, "cannot keep a copy of %s in $TMPDIR", source->name);
            source->size += (uint64_t)size;
        }
    }
    close(source->descriptor);
    source->descriptor = copy;
    return ok;
}

static bool read_passage(const struct source *source, uint64_t offset, void *bytes, size_t *size,
                         struct error *error) {
    struct passage *passage = source->passage;
    if (offset < passage->kept.size) {
        *size = MIN(*size, passage->kept.size - (size_t)offset);
        memcpy(bytes, passage->kept.bytes + offset, *size);
        return true;
    }
    if (offset != passage->passed)
        return FAIL(error, "the first rows of %s are too long for a pipe; give a file",
                    source->name);
    ssize_t got = read(source->descriptor, bytes, *size);
    if (got < 0)
        return FAIL_SYSTEM(error, "cannot read %s", source->name);
    *size = (size_t)got;
    passage->passed += *size;
    if (offset < KEPT_BYTES)
        buffer_append(&passage->kept, bytes, *size);
    return buffer_check(&passage->kept, error);
}

static bool open_passage(struct source *source, struct error *error) {
    if (!(source->passage = allocate(1, sizeof *source->passage, error)))
        return false;
    for (size_t size = 1; size > 0 && source->head_size < LEAST_HEAD_BYTES;
         source->head_size += size) {
        size = SOURCE_HEAD_BYTES - source->head_size;
        if (!read_passage(source, source->head_size, source->head + source->head_size, &size,
                          error))
            return false;
    }
    return true;
}

static bool read_head(struct source *source, bool once, struct error *error) {
    struct stat status;
    if (source->descriptor < 0 || fstat(source->descriptor, &status) != 0)
        return FAIL_SYSTEM(error, "cannot open %s", source->name);
    if (S_ISREG(status.st_mode) && lseek(source->descriptor, 0, SEEK_CUR) == 0)
        source->size = (uint64_t)status.st_size;
    else if (once)
        return open_passage(source, error);
    else if (!spool(source, error))
        return false;
    source->head_size = (size_t)MIN(source->size, SOURCE_HEAD_BYTES);
    source->head[source->head_size] = '\0';
    return source_read(source, 0, source->head, source->head_size, error);
}

static bool open_path(struct source *source, const char *path, bool once, struct error *error) {
    bool standard = strcmp(path, "-") == 0;
    *source = (struct source){.name = standard ? "standard input" : path};
    source->head = allocate(SOURCE_HEAD_BYTES + 1, 1, error);
    if (!source->head)
        return false;
    source->descriptor =
        standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    if (read_head(source, once, error))
        return true;
    source_close(source);
    return false;
}

bool source_open(struct source *source, const char *path, struct error *error) {
    return open_path(source, path, false, error);
}

bool source_open_once(struct source *source, const char *path, struct error *error) {
    return open_path(source, path, true, error);
}

bool source_read_some(const struct source *source, uint64_t offset, void *bytes, size_t *size,
                      struct error *error) {
    if (source->passage)
        return read_passage(source, offset, bytes, size, error);
    *size = (size_t)MIN(*size, source->size - offset);
    return source_read(source, offset, bytes, *size, error);
}

bool source_read(const struct source *source, uint64_t offset, void *bytes, size_t size,
                 struct error *error) {
    for (size_t done = 0; done < size;) {
        ssize_t got =
            pread(source->descriptor, (char *)bytes + done, size - done, (off_t)(offset + done));
        if (got == 0)
            return FAIL(error, "%s shrank while it was being read", source->name);
        if (got < 0 && errno != EINTR)
            return FAIL_SYSTEM(error, "cannot read %s", source->name);
        done += (size_t)MAX(got, 0);
    }
    return true;
}

void source_close(struct source *source) {
    if (source->head && source->descriptor >= 0)
        close(source->descriptor);
    free(source->head);
    source->head = NULL;
    if (source->passage)
        buffer_release(&source->passage->kept);
    free(source->passage);
    source->passage = NULL;
}

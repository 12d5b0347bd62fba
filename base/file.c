#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/array.h"

bool file_write(int descriptor, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t written = write(descriptor, (const char *)bytes + done, size - done);
        if (written < 0 && errno == EAGAIN) /* another process made the pipe non-blocking */
            poll(&(struct pollfd){.fd = descriptor, .events = POLLOUT}, 1, -1);
        else if (written < 0 && errno != EINTR)
            return false;
        done += (size_t)MAX(written, 0);
    }
    return true;
}

ssize_t file_read(int descriptor, void *bytes, size_t size) {
    ssize_t got;
    while ((got = read(descriptor, bytes, size)) < 0 && errno == EAGAIN)
        if (poll(&(struct pollfd){.fd = descriptor, .events = POLLIN}, 1, -1) < 0)
            break;
    return got;
}

bool file_read_at(int descriptor, const char *name, uint64_t offset, void *bytes, size_t size,
                  struct error *error) {
    for (size_t done = 0; done < size;) {
        ssize_t got = pread(descriptor, (char *)bytes + done, size - done, (off_t)(offset + done));
        if (got == 0)
            return FAIL(error, "%s shrank while it was being read", name);
        if (got < 0 && errno != EINTR)
            return FAIL_SYSTEM(error, "cannot read %s", name);
        done += (size_t)MAX(got, 0);
    }
    return true;
}

bool file_sync(int descriptor) {
    return fsync(descriptor) == 0 || errno == EINVAL || errno == ENOTSUP;
}

bool file_sync_folder(const char *path) {
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s.", (int)(basename(path) - path), path);
    int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0)
        return errno == EACCES; /* a folder that may be written but not read */
    bool synced = file_sync(descriptor);
    close(descriptor);
    return synced;
}

bool file_lock(int descriptor) {
    bool locked = flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
    errno = EBUSY;
    return locked;
}

bool file_close_locked(int descriptor) {
    flock(descriptor, LOCK_UN);
    return close(descriptor) == 0;
}

int file_open_scratch(struct error *error) {
    const char *folder = getenv("TMPDIR");
    if (!folder || !*folder)
        folder = P_tmpdir;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/qtrace-XXXXXX", folder);
    int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor < 0)
        error_set_system(error, "cannot make a scratch file in %s", folder);
    else
        unlink(path);
    return descriptor;
}

#include "cli/qprof/scratch.h"

#include <unistd.h>

#include "base/file.h"

bool scratch_open(struct scratch *scratch, struct error *error) {
    int descriptor = file_open_scratch(error);
    if (descriptor < 0)
        return false;
    snprintf(scratch->path, sizeof scratch->path, "/dev/fd/%d", descriptor);
    if ((scratch->file = fdopen(descriptor, "w")))
        return true;
    close(descriptor);
    return FAIL_MEMORY(error);
}

bool scratch_read(const struct scratch *scratch, struct source *source, const char *name,
                  struct error *error) {
    if (fflush(scratch->file) != 0 || ferror(scratch->file))
        return FAIL_SYSTEM(error, "cannot write a temporary file");
    bool ok = source_open(source, scratch->path, error);
    source->name = name;
    return ok;
}

void scratch_close(const struct scratch *scratch) {
    if (scratch->file)
        fclose(scratch->file);
}

#include "cli/chart_file.h"

#include "cli/output.h"

static bool write_picture(const struct arguments *arguments, const char *path,
                          const struct picture *picture, struct error *error) {
    struct output output;
    if (!output_open(&output, path, arguments, error))
        return false;
    size_t size = picture->bytes.size;
    bool ok = fwrite(picture->bytes.bytes, 1, size, output.file) == size ||
              FAIL_SYSTEM(error, "cannot write %s", output.name);
    return output_close(&output, ok, error);
}

bool chart_file_write(const char *path, const struct arguments *arguments,
                      const struct chart *chart, const struct chart_input *input,
                      enum picture_format format, struct error *error) {
    struct picture picture;
    bool ok = picture_start(&picture, chart, input, format, error) &&
              picture_finish(&picture, error) && write_picture(arguments, path, &picture, error);
    picture_release(&picture);
    return ok;
}

#include "report/plot/gnuplot.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <strings.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/limits.h"

/* The drivers differ in their units of length and of type size. */
static const struct {
    const char *extension, *terminal, *options;
    double units_per_pixel;
} FORMATS[] = {
    [PICTURE_SVG] = {".svg", "svg", "dynamic", 1},
    [PICTURE_PNG] = {".png", "pngcairo", "fontscale 1.5 linewidth 2", 2},
    [PICTURE_PDF] = {".pdf", "pdfcairo", "fontscale 0.5625", 1 / 96.0},
    [PICTURE_SCRIPT] = {".gp", "svg", "dynamic", 1},
};

static const char STYLE[] = "X(pixels) = pixels / width\n"
                            "Y(pixels) = 1 - pixels / height\n"
                            "unset key\n"
                            "set style fill solid noborder\n"
                            "set border 3 front linecolor '" FAINT_INK "'\n"
                            "set tics out nomirror scale 0.5 textcolor '" INK "'\n"
                            "set grid xtics back linetype 1 linecolor '" RULE_COLOUR "'\n";

bool picture_format_of(const char *path, enum picture_format *format, struct error *error) {
    const char *extension = strcmp(path, "-") == 0 ? ".svg" : strrchr(path, '.');
    for (*format = 0; extension && *format < COUNT_OF(FORMATS); ++*format)
        if (strcasecmp(extension, FORMATS[*format].extension) == 0)
            return true;
    return FAIL(error, "%s: a chart's name must end in .svg, .png, .pdf or .gp", path);
}

static bool write_script(struct buffer *script, struct canvas *canvas, enum picture_format format,
                         struct error *error) {
    double scale = FORMATS[format].units_per_pixel, height = ceil(canvas->height);
    if (format == PICTURE_PNG && height > LIMIT_PNG_HEIGHT)
        return FAIL(
            error,
            "the chart has too many rows for a PNG (over %.0f pixels); use .svg or .pdf, or --top",
            LIMIT_PNG_HEIGHT * scale);
    buffer_printf(script,
                  "# Draw this with: gnuplot chart.gp > chart.svg\n"
                  "set encoding utf8\n"
                  "set terminal %s size %g, %g %s noenhanced font 'Arial,%d' background '#FFFFFF'\n"
                  "width = %.1f; height = %.1f\n%s%s",
                  FORMATS[format].terminal, canvas_width(canvas) * scale, height * scale,
                  FORMATS[format].options, TEXT_SIZE, canvas_width(canvas), height, STYLE,
                  buffer_text(&canvas->script));
    return buffer_check(&canvas->script, error) && buffer_check(script, error);
}

/* Scratch files stand in for pipes, so that neither side ever waits for the other. */
static bool spawn(struct picture *picture, int script, struct error *error) {
    const int files[] = {script, picture->output, picture->error_output};
    char *words[] = {"gnuplot", "--default-settings", NULL};
    posix_spawn_file_actions_t actions;
    int failure = posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < (int)COUNT_OF(files) && !failure; i++)
        failure = posix_spawn_file_actions_adddup2(&actions, files[i], i);
    if (!failure)
        failure = posix_spawnp(&picture->process, words[0], &actions, NULL, words, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (!failure)
        return true;
    picture->process = 0;
    picture->lacks_gnuplot = (errno = failure) == ENOENT;
    return picture->lacks_gnuplot
               ? FAIL(error, "gnuplot is not installed, or not on the PATH (Debian: gnuplot-nox); "
                             "'qprof plot -o NAME.gp' writes a chart's script without it")
               : FAIL_SYSTEM(error, "cannot run gnuplot");
}

bool picture_start(struct picture *picture, const struct chart *chart,
                   const struct chart_input *input, enum picture_format format,
                   struct error *error) {
    *picture = (struct picture){0};
    struct canvas canvas = {.narrow = input->narrow};
    bool drawn =
        chart->draw(&canvas, input, error) && write_script(&picture->bytes, &canvas, format, error);
    picture->overlay = canvas.overlay;
    canvas.overlay = (struct buffer){0};
    canvas_release(&canvas);
    if (!drawn || format == PICTURE_SCRIPT)
        return drawn;
    int script = file_open_scratch(error);
    bool ok = script >= 0 && (picture->output = file_open_scratch(error)) >= 0 &&
              (picture->error_output = file_open_scratch(error)) >= 0 &&
              ((file_write(script, picture->bytes.bytes, picture->bytes.size) &&
                lseek(script, 0, SEEK_SET) == 0) ||
               FAIL_SYSTEM(error, "cannot write a scratch file for gnuplot")) &&
              spawn(picture, script, error);
    if (script >= 0)
        close(script);
    return ok;
}

static bool read_back(struct buffer *bytes, int descriptor, struct error *error) {
    off_t size = lseek(descriptor, 0, SEEK_END);
    bytes->size = 0;
    char *room = buffer_reserve(bytes, (size_t)MAX(size, 1));
    if (!room)
        return FAIL_MEMORY(error);
    if (size < 0 || pread(descriptor, room, (size_t)size, 0) != size)
        return FAIL_SYSTEM(error, "cannot read what gnuplot wrote");
    bytes->size = (size_t)size;
    return true;
}

/* gnuplot does not check its writes, so a full disk shows only as a picture with no ending. */
static bool is_whole(const struct buffer *bytes) {
    static const char *const ENDINGS[] = {"</svg>", "IEND", "%%EOF"};
    size_t tail = MIN(bytes->size, 16);
    for (size_t i = 0; i < COUNT_OF(ENDINGS); i++)
        if (memmem(bytes->bytes + bytes->size - tail, tail, ENDINGS[i], strlen(ENDINGS[i])))
            return true;
    return false;
}

bool picture_finish(struct picture *picture, struct error *error) {
    if (!picture->process)
        return true;
    int status = 0;
    while (waitpid(picture->process, &status, 0) < 0 && errno == EINTR)
        ;
    picture->process = 0;
    if (!read_back(&picture->bytes, picture->output, error))
        return false;
    if (status == 0 && is_whole(&picture->bytes))
        return true;
    if (!read_back(&picture->bytes, picture->error_output, error))
        return false;
    while (picture->bytes.size > 0 && picture->bytes.bytes[picture->bytes.size - 1] == '\n')
        picture->bytes.size--;
    const char *said = buffer_text(&picture->bytes), *last_line = strrchr(said, '\n');
    said = last_line ? last_line + 1 : said;
    said += strspn(said, " \t");
    return FAIL(error, "gnuplot did not finish the chart: %s",
                *said ? said : "is the disk that holds $TMPDIR full?");
}

void picture_release(struct picture *picture) {
    if (picture->process && kill(picture->process, SIGKILL) == 0)
        waitpid(picture->process, NULL, 0);
    if (picture->output > 0)
        close(picture->output);
    if (picture->error_output > 0)
        close(picture->error_output);
    buffer_release(&picture->bytes);
    buffer_release(&picture->overlay);
}

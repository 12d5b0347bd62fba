#include "tests/support/support.h"

#include <ftw.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "tests/support/path.h"

enum { SKIPPED = 77 };

static char scratch[] = "/tmp/qtrace-test-XXXXXX";
static pid_t owner;
static ARRAY(void *) kept;
static ARRAY(json_t *) kept_json;

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status, (void)type, (void)place;
    return remove(path);
}

static void clean_up(void) {
    for (size_t i = 0; i < kept.count; i++)
        free(kept.items[i]);
    for (size_t i = 0; i < kept_json.count; i++)
        json_decref(kept_json.items[i]);
    free(kept.items);
    free(kept_json.items);
    if (getpid() == owner)
        nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

__attribute__((constructor)) static void set_up(void) {
    owner = getpid();
    if (!setlocale(LC_CTYPE, "C.UTF-8") || !mkdtemp(scratch) || chdir(scratch) || atexit(clean_up))
        abort();
    /* A sanitizer's usual status, 1, is also that of a failed gate. */
    setenv("ASAN_OPTIONS", "exitcode=99", false);
    setenv("UBSAN_OPTIONS", "exitcode=99:print_stacktrace=1", false);
}

void stop_test(const char *file, int line, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    _fail(file, line);
    abort();
}

void check_contains(const char *text, const char *part, bool wanted, const char *file, int line) {
    if (!text || (strstr(text, part) != NULL) != wanted)
        stop_test(file, line, "\"%s\" is %s in:\n%.4000s", part, wanted ? "missing" : "unwanted",
                  text ? text : "(NULL)");
}

void check_near(double value, double expected, double tolerance, const char *file, int line) {
    if (!(fabs(value - expected) <= tolerance))
        stop_test(file, line, "%.17g is not within %g of %.17g", value, tolerance, expected);
}

void *keep(void *memory) {
    struct error error;
    require(memory);
    assert_ok(ARRAY_PUSH(&kept, &error, memory));
    return memory;
}

json_t *keep_json(json_t *json) {
    struct error error;
    assert_ok(ARRAY_PUSH(&kept_json, &error, json));
    return json;
}

size_t occurrences(const char *text, const char *part) {
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

const char *text_printf(const char *format, ...) {
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int size = vasprintf(&text, format, arguments);
    va_end(arguments);
    require(size >= 0);
    return keep(text);
}

const char *write_bytes(const char *path, const void *bytes, size_t size) {
    unlink(path); /* some file systems sync a file that is written over */
    FILE *file = fopen(path, "w");
    require(file);
    size_t written = fwrite(bytes, 1, size, file);
    require(fclose(file) == 0 && written == size);
    return path;
}

const char *write_text(const char *path, const char *text) {
    return write_bytes(path, text, strlen(text));
}

char *read_file(const char *path, size_t *size) {
    FILE *file = fopen(path, "r");
    if (!file)
        stop_test(__FILE__, __LINE__, "cannot open %s", path);
    fseek(file, 0, SEEK_END);
    size_t length = (size_t)ftell(file);
    rewind(file);
    char *bytes = keep(calloc(length + 1, 1));
    size_t got = fread(bytes, 1, length, file);
    require(fclose(file) == 0 && got == length);
    if (size)
        *size = length;
    return bytes;
}

bool file_exists(const char *path) {
    return access(path, F_OK) == 0;
}

const char *source_path(const char *relative) {
    return text_printf("%s/%s", SOURCE_DIR, relative);
}

const char *sample_path(const char *name) {
    return source_path(text_printf("samples/profiles/%s", name));
}

const char *build_path(const char *relative) {
    return text_printf("%s/%s", BINARY_DIR, relative);
}

_Noreturn void skip_for_want_of(const char *name) {
    fprintf(stderr, "%s is missing\n", name);
    _exit((clean_up(), getenv("QTRACE_SKIP_NOTHING") ? EXIT_FAILURE : SKIPPED));
}

const char *shared_path(const char *relative) {
    if (!file_exists(SHARED_DIR "/data"))
        skip_for_want_of(SHARED_DIR);
    return text_printf("%s/%s", SHARED_DIR, relative);
}

void need_program(const char *name) {
    if (!path_has_program(name))
        skip_for_want_of(name);
}

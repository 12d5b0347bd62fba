#include "base/text/json_file.h"

#include "base/array.h"
#include "base/limits.h"

static const char *advice(enum json_error_code code) {
    switch (code) {
    case json_error_premature_end_of_input:
        return "; the file is cut short";
    case json_error_end_of_input_expected:
        return "; a file may hold only one JSON value";
    case json_error_invalid_utf8:
        return "; save the file as UTF-8";
    default:
        return "";
    }
}

/* Bounds memory: jansson needs 40 to 200 bytes for a value that may take two in the file. */
static bool check_values(struct text text, const char *origin, struct error *error) {
    size_t values = 0;
    for (size_t i = 0; i < text.size && values <= LIMIT_JSON_VALUES; i++)
        values += text.bytes[i] == ',' || text.bytes[i] == '[' || text.bytes[i] == '{';
    return values <= LIMIT_JSON_VALUES ||
           FAIL(error, "%s has more than %d values, the limit for JSON", origin, LIMIT_JSON_VALUES);
}

json_t *json_file_parse(struct text text, const char *origin, struct error *error) {
    if (!text_check_start(&text, origin, error) || !check_values(text, origin, error))
        return NULL;
    json_error_t problem;
    json_t *json = json_loadb(text.bytes, text.size, JSON_REJECT_DUPLICATES, &problem);
    if (json)
        return json;
    if (problem.text[0] == '\0') /* the only failure for which jansson gives no text */
        error_set(error, "out of memory");
    else
        error_set(error, "%s:%d: bad JSON: %s%s", origin, problem.line, problem.text,
                  advice(json_error_code(&problem)));
    return NULL;
}

json_t *json_file_load(const struct source *source, struct error *error) {
    if (source->size > LIMIT_JSON_BYTES) {
        error_set(error, "%s is larger than the limit for JSON, %d MiB", source->name,
                  LIMIT_JSON_BYTES >> 20);
        return NULL;
    }
    size_t size = (size_t)source->size;
    char *bytes = allocate(size, 1, error);
    json_t *json = NULL;
    if (bytes && source_read(source, 0, bytes, size, error))
        json = json_file_parse((struct text){bytes, size}, source->name, error);
    free(bytes);
    return json;
}

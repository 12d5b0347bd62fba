#include "sim/machines.h"

#include <strings.h>
#include <unistd.h>

#include "base/array.h"
#include "base/buffer.h"
#include "base/text/json_file.h"
#include "format/machine/devices.h"
#include "sim/targets/target.h"

static const struct embedded_file *find_built_in(const char *name) {
    const struct embedded_file *const lists[] = {BUILT_IN_MACHINES, BUILT_IN_DEVICES};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (const struct embedded_file *file = lists[i]; file->name; file++)
            if (strcasecmp(file->name, name) == 0)
                return file;
    return NULL;
}

static json_t *fail_unknown(const char *problem, const char *name, struct error *error) {
    struct buffer names = {0};
    for (const struct embedded_file *file = BUILT_IN_MACHINES; file->name; file++)
        buffer_printf_item(&names, "%s", file->name);
    for (const struct embedded_file *file = BUILT_IN_DEVICES; file->name; file++)
        buffer_printf(&names, "%s %s", file == BUILT_IN_DEVICES ? "; and for qprof only," : ",",
                      file->name);
    error_set(error, "%s \"%s\"; the built-in machines are %s", problem, name, buffer_text(&names));
    buffer_release(&names);
    return NULL;
}

static json_t *load_built_in(const struct embedded_file *file, struct error *error);

/* Gives up `json`, which may be NULL, for the whole description that it stands for. */
static json_t *apply_base(json_t *json, const char *origin, struct error *error) {
    const json_t *base = json_object_get(json, "base");
    if (!base)
        return json;
    const char *name = json_is_string(base) ? json_string_value(base) : "";
    const struct embedded_file *file = find_built_in(name);
    json_t *whole = file ? load_built_in(file, error) : fail_unknown("unknown base", name, error);
    /* The changed machine must not pass for its base. */
    json_object_del(whole, "name");
    json_object_del(whole, "description");
    json_object_del(json, "base");
    if (whole && json_object_update_recursive(whole, json) != 0) {
        error_set(error, "out of memory");
        json_decref(whole);
        whole = NULL;
    }
    if (!whole)
        error_prefix(error, "%s", origin);
    json_decref(json);
    return whole;
}

static json_t *load_built_in(const struct embedded_file *file, struct error *error) {
    return apply_base(json_file_parse(text_of(file->text), file->name, error), file->name, error);
}

static json_t *load_file(const char *path, struct error *error) {
    if (strcmp(path, "-") != 0 && access(path, F_OK) != 0)
        return fail_unknown("there is no machine or file", path, error);
    struct source source;
    json_t *json = source_open(&source, path, error) ? json_file_load(&source, error) : NULL;
    source_close(&source);
    return apply_base(json, path, error);
}

bool machines_load(struct machine *machine, const char *name_or_path, struct error *error) {
    const struct embedded_file *file = find_built_in(name_or_path);
    json_t *json = file ? load_built_in(file, error) : load_file(name_or_path, error);
    if (!json || !machine_adopt(machine, json, name_or_path, true, error))
        return false;
    /* A description without classes is only for reports, and has no family. */
    return !json_object_get(json, "classes") ||
           machine_add_defaults(machine, target_of(machine)->defaults->text, error) ||
           FAIL_AT(error, "%s", name_or_path);
}

bool machines_print(const struct machine *machine, FILE *file, struct error *error) {
    char *text = json_dumps(machine->json, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    if (!text)
        return FAIL_MEMORY(error);
    fprintf(file, "%s\n", text);
    free(text);
    return true;
}

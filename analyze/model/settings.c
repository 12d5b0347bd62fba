#include "analyze/model/settings.h"

#include <string.h>

#include "base/buffer.h"
#include "base/text/number.h"

static json_t *as_string(json_t *value) {
    if (json_is_string(value))
        return json_incref(value);
    if (json_is_real(value))
        return json_string(number_exact(json_real_value(value)).text);
    char *text = json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT);
    json_t *string = json_string(text);
    free(text);
    return string;
}

static bool flatten(json_t *object, struct buffer *path, json_t *flat) {
    size_t prefix = path->size;
    const char *key;
    json_t *value;
    json_object_foreach (object, key, value) {
        if (prefix == 0 && (strcmp(key, "buckets") == 0 || strcmp(key, "description") == 0))
            continue;
        path->size = prefix;
        buffer_printf(path, "%s%s", prefix ? "." : "", key);
        if (json_is_object(value) ? !flatten(value, path, flat)
                                  : json_object_set_new(flat, buffer_text(path), as_string(value)))
            return false;
    }
    return !path->failed;
}

json_t *settings_flatten(json_t *object, struct error *error) {
    struct buffer path = {0};
    json_t *flat = json_object();
    if (!flat || !flatten(object, &path, flat)) {
        error_set(error, "out of memory");
        json_decref(flat);
        flat = NULL;
    }
    buffer_release(&path);
    return flat;
}

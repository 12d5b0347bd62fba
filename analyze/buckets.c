#include "analyze/buckets.h"

#include "format/buffer.h"
#include "format/embedded.h"
#include "format/text/json_file.h"

const char *const BUCKET_NAMES[BUCKETS] = {"compute",  "mac",           "data_array",
                                           "data_ocm", "data_external", "other"};
const char *const ROLE_NAMES[ROLES] = {"inbound", "outbound", "mac", "vector", "other"};

enum { TAG_WAITS_FOR_CORES = EVENT_KINDS };

/* A section with choices is an object from name to choice; one without is a list of names. */
static const struct section {
    const char *key;
    const char *const *choices;
    unsigned choice_count;
    uint32_t tag;
} SECTIONS[] = {
    {"ExecCycles", BUCKET_NAMES, BUCKETS, EVENT_EXEC},
    {"StallCycles", BUCKET_NAMES, BUCKETS, EVENT_STALL},
    {"Units", ROLE_NAMES, ROLES, EVENT_BUSY},
    {"WaitsForCores", NULL, 0, TAG_WAITS_FOR_CORES},
};

extern const struct embedded_file STANDARD_BUCKET_FILES[];

const char *bucket_map_standard(void) {
    return STANDARD_BUCKET_FILES[0].text;
}

static bool add_name(struct bucket_map *map, uint32_t tag, const char *name, unsigned choice,
                     struct error *error) {
    uint32_t index;
    return names_add(&map->names, tag, name, strlen(name), &index, error) &&
           (index < map->choices.count || ARRAY_PUSH(&map->choices, error, choice));
}

static bool add_choice(struct bucket_map *map, const struct section *section, const char *name,
                       const json_t *value, struct error *error) {
    const char *given = json_is_string(value) ? json_string_value(value) : "";
    for (unsigned i = 0; i < section->choice_count; i++)
        if (text_match(text_of(given), section->choices[i]))
            return add_name(map, section->tag, name, i, error);
    struct buffer known = {0};
    for (unsigned i = 0; i < section->choice_count; i++)
        buffer_printf(&known, "%s%s", i ? ", " : "", section->choices[i]);
    error_set(error, "%s.%s is \"%s\"; it must be one of %s", section->key, name, given,
              buffer_text(&known));
    buffer_release(&known);
    return false;
}

static bool add_section(struct bucket_map *map, const struct section *section, json_t *json,
                        struct error *error) {
    if (section->choices ? !json_is_object(json) : !json_is_array(json))
        return FAIL(error, "%s must be %s", section->key,
                    section->choices ? "an object" : "a list");
    const char *name;
    json_t *value;
    json_object_foreach (json, name, value)
        if (!add_choice(map, section, name, value, error))
            return false;
    size_t i;
    json_array_foreach (json, i, value) {
        if (!json_is_string(value))
            return FAIL(error, "%s must hold only names of stalls", section->key);
        if (!add_name(map, section->tag, json_string_value(value), 0, error))
            return false;
    }
    return true;
}

bool bucket_map_add(struct bucket_map *map, json_t *json, const char *origin, struct error *error) {
    if (!json_is_object(json))
        return FAIL(error, "%s: a bucket map must be a JSON object", origin);
    const char *key;
    json_t *value;
    json_object_foreach (json, key, value) {
        size_t i = 0;
        while (i < COUNT_OF(SECTIONS) && !text_match(text_of(key), SECTIONS[i].key))
            i++;
        if (i == COUNT_OF(SECTIONS))
            return FAIL(error,
                        "%s: unknown key \"%s\"; a bucket map has ExecCycles, StallCycles, Units "
                        "and WaitsForCores",
                        origin, key);
        if (!add_section(map, &SECTIONS[i], value, error))
            return FAIL_AT(error, "%s", origin);
    }
    return true;
}

bool bucket_map_add_text(struct bucket_map *map, const char *text, const char *origin,
                         struct error *error) {
    json_t *json = json_file_parse(text_of(text), origin, error);
    bool ok = json && bucket_map_add(map, json, origin, error);
    json_decref(json);
    return ok;
}

struct meaning bucket_map_find(const struct bucket_map *map, enum event_kind kind,
                               const char *name) {
    uint32_t index = names_find(&map->names, kind, name, strlen(name));
    struct meaning meaning = {BUCKET_OTHER, ROLE_OTHER, index != NO_INDEX, false};
    if (meaning.mapped && kind == EVENT_BUSY)
        meaning.role = map->choices.items[index];
    else if (meaning.mapped)
        meaning.bucket = map->choices.items[index];
    meaning.waits_for_cores = kind == EVENT_STALL && names_find(&map->names, TAG_WAITS_FOR_CORES,
                                                                name, strlen(name)) != NO_INDEX;
    return meaning;
}

void bucket_map_release(struct bucket_map *map) {
    names_release(&map->names);
    free(map->choices.items);
}

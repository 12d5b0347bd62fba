#include "analyze/model/buckets.h"

#include "base/buffer.h"
#include "base/embedded.h"
#include "base/text/json_file.h"

const char *const BUCKET_NAMES[BUCKETS] = {"compute",  "mac",           "data_array",
                                           "data_ocm", "data_external", "other"};
const char *const ROLE_NAMES[ROLES] = {"inbound", "outbound", "mac", "vector", "other"};

enum { TAG_WAITS_FOR_CORES = EVENT_KINDS, TAG_TIMES_MACS, TAG_WAITS_ON, TAG_ADVICE, TAG_WORDS };

/* A section is a list of names, or an object from name to one of `choices` or to any words. */
static const struct section {
    const char *key;
    const char *const *choices;
    unsigned choice_count;
    uint32_t tag;
    bool is_list;
} SECTIONS[] = {
    {"ExecCycles", BUCKET_NAMES, BUCKETS, EVENT_EXEC, false},
    {"StallCycles", BUCKET_NAMES, BUCKETS, EVENT_STALL, false},
    {"Units", ROLE_NAMES, ROLES, EVENT_BUSY, false},
    {"WaitsForCores", NULL, 0, TAG_WAITS_FOR_CORES, true},
    {"TimesMacs", NULL, 0, TAG_TIMES_MACS, true},
    {"WaitsOn", NULL, 0, TAG_WAITS_ON, false},
    {"Advice", NULL, 0, TAG_ADVICE, false},
};

extern const struct embedded_file STANDARD_BUCKET_FILES[];

const char *bucket_map_standard(void) {
    return STANDARD_BUCKET_FILES[0].text;
}

static uint32_t find_name(const struct bucket_map *map, uint32_t tag, const char *name) {
    return names_find(&map->names, tag, name, strlen(name));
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
        buffer_printf_item(&known, "%s", section->choices[i]);
    error_set(error, "%s.%s is \"%s\"; it must be one of %s", section->key, name, given,
              buffer_text(&known));
    buffer_release(&known);
    return false;
}

static bool add_words(struct bucket_map *map, const struct section *section, const char *name,
                      const json_t *value, struct error *error) {
    const char *words = json_string_value(value);
    if (!words)
        return FAIL(error, "%s.%s must be text", section->key, name);
    return add_name(map, TAG_WORDS, words, 0, error) &&
           add_name(map, section->tag, name, find_name(map, TAG_WORDS, words), error);
}

static bool add_section(struct bucket_map *map, const struct section *section, json_t *json,
                        struct error *error) {
    if (section->is_list ? !json_is_array(json) : !json_is_object(json))
        return FAIL(error, "%s must be %s", section->key,
                    section->is_list ? "a list" : "an object");
    const char *name;
    json_t *value;
    json_object_foreach (json, name, value)
        if (!(section->choices ? add_choice : add_words)(map, section, name, value, error))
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
                        "%s: unknown key \"%s\"; a bucket map has ExecCycles, StallCycles, Units, "
                        "WaitsForCores, TimesMacs, WaitsOn and Advice",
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

static const char *find_words(const struct bucket_map *map, uint32_t tag, const char *name) {
    uint32_t index = find_name(map, tag, name);
    return index == NO_INDEX ? NULL : map->names.list.items[map->choices.items[index]].text;
}

struct meaning bucket_map_find(const struct bucket_map *map, enum event_kind kind,
                               const char *name) {
    uint32_t index = find_name(map, kind, name);
    struct meaning meaning = {
        .bucket = BUCKET_OTHER, .role = ROLE_OTHER, .mapped = index != NO_INDEX};
    if (meaning.mapped && kind == EVENT_BUSY)
        meaning.role = map->choices.items[index];
    else if (meaning.mapped)
        meaning.bucket = map->choices.items[index];
    if (kind == EVENT_STALL) {
        meaning.waits_for_cores = find_name(map, TAG_WAITS_FOR_CORES, name) != NO_INDEX;
        meaning.times_macs = find_name(map, TAG_TIMES_MACS, name) != NO_INDEX;
        meaning.waits_on = find_words(map, TAG_WAITS_ON, name);
        meaning.advice = find_words(map, TAG_ADVICE, name);
    }
    return meaning;
}

void bucket_map_release(struct bucket_map *map) {
    names_release(&map->names);
    free(map->choices.items);
}

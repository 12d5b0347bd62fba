/* Chimera's profile.json: a list of {name, data: {TotalCycles, ExecCycles, StallCycles, ExtBytes}}.
 */
#include "analyze/import/chimera/chimera.h"
#include "base/text/decimal.h"
#include "base/text/json_file.h"

static bool recognise(const struct source *source) {
    const char *start = source->head + strspn(source->head, "\xEF\xBB\xBF[ \t\r\n");
    return *start == '{' &&
           (strcasestr(start, "\"TotalCycles\"") || strcasestr(start, "\"ExecCycles\""));
}

static json_t *member(json_t *object, const char *wanted) {
    const char *key;
    json_t *value;
    json_object_foreach (object, key, value)
        if (text_match(text_of(key), wanted))
            return value;
    return NULL;
}

/* Tools that pass JSON on may write 12 as 12.0 or "12". */
static bool read_count(const json_t *json, const char *name, int64_t *count, struct error *error) {
    double real = json_real_value(json);
    uint64_t written;
    *count = -1;
    if (json_is_integer(json))
        *count = json_integer_value(json);
    else if (json_is_real(json) && fabs(real) <= 0x1p53 && real == trunc(real))
        *count = (int64_t)real;
    else if (json_is_string(json) &&
             decimal_parse_count(text_of(json_string_value(json)), 0, &written) == DECIMAL_OK)
        *count = written <= INT64_MAX ? (int64_t)written : -1;
    return *count >= 0 ||
           FAIL(error, "%s %s", name, json ? "must be a whole number, 0 or more" : "is missing");
}

static bool read_group(struct profile *profile, struct tallies *tallies, const char *group,
                       json_t *figures, struct error *error) {
    if (!json_is_object(figures))
        return !text_match(text_of(group), CHIMERA_GROUPS) ||
               FAIL(error, "%s must be an object", group);
    const char *name;
    json_t *value;
    json_object_foreach (figures, name, value) {
        uint32_t measure;
        int64_t count;
        if (!chimera_measure(profile, text_of(group), text_of(name), &measure, error))
            return false;
        if (measure != NO_INDEX && !(read_count(value, name, &count, error) &&
                                     tallies_add(tallies, measure, (uint64_t)count, error)))
            return FAIL_AT(error, "%s", group);
    }
    return true;
}

static bool read_entry(struct profile *profile, struct chimera_core *core, json_t *entry,
                       struct error *error) {
    const char *name = json_string_value(member(entry, "name")), *group;
    json_t *data = member(entry, "data"), *figures;
    if (!name || !json_is_object(data))
        return FAIL(error, "it must have a \"name\" text and a \"data\" object");
    uint32_t region;
    if (!chimera_begin(profile, core, text_trim(text_of(name)), false, &region, error) ||
        !read_count(member(data, "TotalCycles"), "TotalCycles", &core->entry.cycles, error))
        return false;
    json_object_foreach (data, group, figures)
        if (!read_group(profile, &core->entry.tallies, group, figures, error))
            return false;
    return chimera_add(profile, core, region, error);
}

static bool read_profile(struct profile *profile, const struct source *source,
                         const struct load_options *options, struct error *error) {
    json_t *entries = json_file_load(source, error);
    struct chimera_core core = {.index = 0};
    unsigned warnings = 0;
    bool ok =
        entries && load_context(profile, options, NULL, NULL, error) &&
        (json_is_array(entries) ||
         FAIL(error, "%s: a Chimera profile is a list of entries, not an object", source->name));
    for (size_t i = 0; ok && i < json_array_size(entries); i++)
        ok = read_entry(profile, &core, json_array_get(entries, i), error) ||
             FAIL_AT(error, "%s: entry %zu", source->name, i + 1);
    ok = ok && chimera_finish_core(profile, &core, &warnings, error) &&
         chimera_finish(profile, warnings, error);
    chimera_core_release(&core);
    json_decref(entries);
    return ok;
}

const struct importer CHIMERA_JSON_IMPORTER = {.source = "chimera-json",
                                               .format = "Chimera profile.json",
                                               .recognise = recognise,
                                               .read = read_profile};

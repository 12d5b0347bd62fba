#include "analyze/import/importer.h"

#include "base/text/json_file.h"
#include "base/text/number.h"
#include "format/machine/devices.h"

/* libqtrace does not check the JSON that a simulator gives it. If that is bad, the events are still
 * read, but the profile is incomplete unless the user has `replaced` it. */
static bool note_unusable(struct profile *profile, const char *option, bool replaced,
                          struct error *error) {
    struct error cause = *error;
    profile->complete &= replaced;
    return !error_is_memory(&cause) &&
           notes_add(&profile->notes, error,
                     "%s; the trace is read without it, and %s %s its place", cause.message, option,
                     replaced ? "takes" : "can take");
}

/* A copy of `base` with every setting of `over` in it; NULL if memory runs out. */
static json_t *overlay(const json_t *base, json_t *over) {
    json_t *merged = json_deep_copy(base);
    if (merged && (!over || json_object_update_recursive(merged, over) == 0))
        return merged;
    json_decref(merged);
    return NULL;
}

/* The run happened on the machine that it embeds, so the options only fill in what that lacks. */
static bool choose_machine(struct profile *profile, const struct machine *given,
                           const char *embedded, struct error *error) {
    struct machine *machine = &profile->machine;
    bool is_given = given && given->json;
    if (embedded && !machine_parse(machine, embedded, "its machine", false, error) &&
        !note_unusable(profile, "--machine", is_given, error))
        return false;
    if (!is_given)
        return true;
    json_t *merged = overlay(given->json, machine->json), *asked = overlay(merged, given->json);
    bool ok =
        (asked || FAIL_MEMORY(error)) &&
        (json_equal(asked, merged) ||
         notes_add(
             &profile->notes, error,
             "the trace embeds its machine, so --machine and --set only fill in what that lacks"));
    json_decref(asked);
    if (!ok) {
        json_decref(merged);
        return false;
    }
    machine_release(machine);
    machine_init(machine);
    return machine_adopt(machine, merged, "the machine", false, error);
}

/* Adds all of the map, or none of it. */
static bool add_embedded_map(struct profile *profile, json_t *json, const char *origin,
                             bool replaced, struct error *error) {
    if (!json)
        return true;
    struct bucket_map trial = {0};
    bool sound = bucket_map_add(&trial, json, origin, error);
    bucket_map_release(&trial);
    return sound ? bucket_map_add(&profile->buckets, json, origin, error)
                 : note_unusable(profile, "--buckets", replaced, error);
}

bool load_context(struct profile *profile, const struct load_options *options, const char *machine,
                  const char *buckets, struct error *error) {
    struct bucket_map *map = &profile->buckets;
    if (!choose_machine(profile, options->machine, machine, error) ||
        (options->buckets && !bucket_map_add_text(map, options->buckets, "--buckets", error)))
        return false;
    json_t *machines = json_object_get(profile->machine.json, "buckets");
    json_t *own = buckets ? json_file_parse(text_of(buckets), "its bucket map", error) : NULL;
    bool replaced = options->buckets != NULL;
    bool ok = (!buckets || own || note_unusable(profile, "--buckets", replaced, error)) &&
              add_embedded_map(profile, own, "its bucket map", replaced, error) &&
              add_embedded_map(profile, machines, "its machine's bucket map", replaced, error);
    json_decref(own);
    return ok && bucket_map_add_text(map, bucket_map_standard(), "the standard bucket map", error);
}

bool load_device(struct profile *profile, const struct load_options *options, struct error *error) {
    const struct embedded_file *file =
        profile->device_name ? devices_find(profile->device_name, profile->device_bytes) : NULL;
    if (!file || options->names_machine)
        return true;
    json_t *datasheet = json_file_parse(text_of(file->text), file->name, error);
    json_t *merged = datasheet ? overlay(datasheet, profile->machine.json) : NULL;
    json_decref(datasheet);
    return (merged || FAIL_MEMORY(error)) &&
           machine_adopt(&profile->machine, merged, file->name, false, error);
}

enum { MOST_NAMED = 10 };

bool note_bad_line(uint64_t *count, struct profile *profile, const struct error *problem,
                   const char *outcome, struct error *error) {
    /* Notes are shown under the file's name, so take that off the message. */
    const char *from_line = problem->message + strnlen(problem->message, strlen(profile->file) + 1);
    return ++*count > MOST_NAMED ||
           notes_add(&profile->notes, error, "line %s; %s", from_line, outcome);
}

bool note_more_bad_lines(uint64_t count, struct profile *profile, const char *what,
                         struct error *error) {
    return count <= MOST_NAMED || notes_add(&profile->notes, error, "%s more %s",
                                            number_grouped((int64_t)count - MOST_NAMED).text, what);
}

#include "analyze/import/load.h"

#include "analyze/import/importers.h"
#include "analyze/import/trace/trace_profile.h"
#include "analyze/metrics/rates.h"
#include "analyze/model/builder.h"
#include "base/text/csv_reader.h"
#include "base/text/json_file.h"

static const struct importer *const IMPORTERS[] = {
    &TRACE_IMPORTER,  &CHIMERA_JSON_IMPORTER, &CHIMERA_LOG_IMPORTER,
    &ASCEND_IMPORTER, &GEM5_IMPORTER,
};

/* libqtrace stores a simulator's texts unread. A fault in one must not cost the run's events. */
static bool set_aside(struct profile *profile, const char *option, struct error *error) {
    struct error cause = *error;
    return !error_is_memory(&cause) &&
           notes_add(&profile->notes, error,
                     "%s; the trace is read without it, and %s can take its place", cause.message,
                     option);
}

/* The run happened on the machine that it embeds, so the options can only fill in a description
 * that has no peaks. */
static bool settle_machine(struct profile *profile, const struct machine *given,
                           const char *embedded, struct error *error) {
    struct machine *machine = &profile->machine;
    if (embedded && !machine_parse(machine, embedded, "its machine", false, error) &&
        !set_aside(profile, "--machine", error))
        return false;
    profile->fixed_machine = machine_has_peaks(machine);
    if (!given || !given->json)
        return true;
    if (profile->fixed_machine)
        return notes_add(&profile->notes, error,
                         "the trace embeds its machine, so --machine and --set do not apply to it");
    json_t *merged = json_copy(given->json);
    if (!merged || (machine->json && json_object_update(merged, machine->json) != 0)) {
        json_decref(merged);
        return FAIL_MEMORY(error);
    }
    machine_release(machine);
    machine_init(machine);
    return machine_adopt(machine, merged, "the machine", false, error);
}

/* Adds all of the map, or none of it. */
static bool add_embedded_map(struct profile *profile, json_t *json, const char *origin,
                             struct error *error) {
    if (!json)
        return true;
    struct bucket_map trial = {0};
    bool sound = bucket_map_add(&trial, json, origin, error);
    bucket_map_release(&trial);
    return sound ? bucket_map_add(&profile->buckets, json, origin, error)
                 : set_aside(profile, "--buckets", error);
}

bool load_context(struct profile *profile, const struct load_options *options, const char *machine,
                  const char *buckets, struct error *error) {
    struct bucket_map *map = &profile->buckets;
    if (!settle_machine(profile, options->machine, machine, error) ||
        (options->buckets && !bucket_map_add_text(map, options->buckets, "--buckets", error)))
        return false;
    json_t *machines = json_object_get(profile->machine.json, "buckets");
    json_t *own = buckets ? json_file_parse(text_of(buckets), "its bucket map", error) : NULL;
    bool ok = (!buckets || own || set_aside(profile, "--buckets", error)) &&
              add_embedded_map(profile, own, "its bucket map", error) &&
              add_embedded_map(profile, machines, "its machine's bucket map", error);
    json_decref(own);
    if (!ok)
        return false;
    return bucket_map_add_text(map, bucket_map_standard(), "the standard bucket map", error);
}

/* A table that names this many of a format's columns is in it, even if it lacks one that counts. */
enum { LEAST_KNOWN_COLUMNS = 3 };

static bool has_header(const struct source *source, const struct csv_layout *layout, bool *found,
                       struct error *error) {
    struct csv_reader reader;
    bool opened = csv_reader_open(&reader, source, layout, error);
    bool ok = opened || reader.headerless;
    *found = opened || reader.nearest >= LEAST_KNOWN_COLUMNS;
    csv_reader_close(&reader);
    return ok;
}

/* The importer whose mark comes first in the block, or NULL. */
static const struct importer *first_marked(const char *block, size_t size) {
    const struct importer *found = NULL;
    const char *first = block + size;
    for (size_t i = 0; i < COUNT_OF(IMPORTERS); i++) {
        const char *mark = IMPORTERS[i]->mark;
        const char *at = mark ? memmem(block, size, mark, strlen(mark)) : NULL;
        if (at && at < first) {
            first = at;
            found = IMPORTERS[i];
        }
    }
    return found;
}

/* A log may hold any amount of other output before the first line that tells what it is. */
static const struct importer *find_by_mark(const struct source *source, struct error *error) {
    char block[64 << 10];
    for (uint64_t offset = 0; offset < source->size; offset += sizeof block - MOST_MARK_BYTES) {
        size_t size = (size_t)MIN(sizeof block, source->size - offset);
        if (!source_read(source, offset, block, size, error))
            return NULL;
        const struct importer *found = first_marked(block, size);
        if (found)
            return found;
    }
    error_set(error, "%s is %s", source->name, source->size ? "in no known format" : "empty");
    return NULL;
}

static const struct importer *recognise(const struct source *source, struct error *error) {
    for (size_t i = 0; i < COUNT_OF(IMPORTERS); i++) {
        const struct importer *importer = IMPORTERS[i];
        bool found = importer->recognise && importer->recognise(source);
        if (importer->layout && !has_header(source, importer->layout, &found, error))
            return NULL;
        if (found)
            return importer;
    }
    return find_by_mark(source, error);
}

static const struct importer *find_importer(const struct source *source, struct error *error) {
    struct error cause;
    const struct importer *found = recognise(source, &cause);
    if (found)
        return found;
    struct buffer known = {0};
    for (size_t i = 0; i < COUNT_OF(IMPORTERS); i++)
        buffer_printf_item(&known, "%s", IMPORTERS[i]->format);
    error_set(error, "%s; qprof reads: %s", cause.message, buffer_text(&known));
    buffer_release(&known);
    return NULL;
}

bool profile_load(struct profile *profile, const struct source *source,
                  const struct load_options *options, struct error *error) {
    const struct importer *importer = find_importer(source, error);
    if (!importer)
        return false;
    profile->file = source->name;
    profile->source = importer->source;
    profile->format = importer->format;
    profile->per_core = options->per_core;
    if (!builder_start(profile, error) || !importer->read(profile, source, options, error))
        return false;
    if (options->by_type && !profile->by_type)
        return FAIL(error, "%s has no operator types to group by", source->name);
    return (builder_finish(profile, error) && rates_define(profile, error)) ||
           FAIL_AT(error, "%s", source->name);
}

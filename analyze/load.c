#include "analyze/load.h"

#include <math.h>

#include "analyze/builder.h"
#include "analyze/trace_profile.h"

static const struct importer *const IMPORTERS[] = {
    &TRACE_IMPORTER,
};

/* The run happened on the machine that it embeds, so the options can only fill in a description
 * that has no peaks. */
static bool settle_machine(struct profile *profile, const struct machine *given,
                           const char *embedded, struct error *error) {
    struct machine *machine = &profile->machine;
    if (embedded && !machine_parse(machine, embedded, "its machine", false, error))
        return FAIL_AT(error, "%s", profile->file);
    if (!given || !given->json)
        return true;
    if (!isnan(machine->macs_per_cycle) || !isnan(machine->vector_ops_per_cycle))
        return notes_add(&profile->notes, error,
                         "the trace embeds its machine, so --machine and --set do not apply to it");
    json_t *merged = json_copy(given->json);
    if (!merged || (embedded && json_object_update(merged, machine->json) != 0)) {
        json_decref(merged);
        return FAIL_MEMORY(error);
    }
    machine_release(machine);
    machine_init(machine);
    return machine_adopt(machine, merged, "the machine", false, error);
}

bool load_context(struct profile *profile, const struct load_options *options, const char *machine,
                  const char *buckets, struct error *error) {
    struct bucket_map *map = &profile->buckets;
    if (!settle_machine(profile, options->machine, machine, error) ||
        (options->buckets && !bucket_map_add_text(map, options->buckets, "--buckets", error)))
        return false;
    json_t *machines = json_object_get(profile->machine.json, "buckets");
    if ((buckets && !bucket_map_add_text(map, buckets, "its bucket map", error)) ||
        (machines && !bucket_map_add(map, machines, "its machine's bucket map", error)))
        return FAIL_AT(error, "%s", profile->file);
    return bucket_map_add_text(map, bucket_map_standard(), "the standard bucket map", error);
}

static bool refuse_format(const struct source *source, struct error *error) {
    struct text start = {source->head, source->head_size};
    if (source->size == 0)
        return FAIL(error, "%s is empty", source->name);
    if (!text_check_start(&start, source->name, error))
        return false;
    struct buffer known = {0};
    for (size_t i = 0; i < COUNT_OF(IMPORTERS); i++)
        buffer_printf(&known, "%s%s", i ? ", " : "", IMPORTERS[i]->format);
    error_set(error, "%s is in no known format; qprof reads: %s", source->name,
              buffer_text(&known));
    buffer_release(&known);
    return false;
}

bool profile_load(struct profile *profile, const struct source *source,
                  const struct load_options *options, struct error *error) {
    size_t i = 0;
    while (i < COUNT_OF(IMPORTERS) && !IMPORTERS[i]->recognise(source))
        i++;
    if (i == COUNT_OF(IMPORTERS))
        return refuse_format(source, error);
    profile->file = source->name;
    profile->source = IMPORTERS[i]->source;
    profile->format = IMPORTERS[i]->format;
    profile->per_core = options->per_core;
    return builder_start(profile, error) && IMPORTERS[i]->read(profile, source, options, error) &&
           (builder_finish(profile, error) || FAIL_AT(error, "%s", source->name));
}

#include "analyze/import/load.h"

#include "analyze/import/importer.h"
#include "analyze/metrics/rates.h"
#include "analyze/model/groups.h"
#include "base/text/csv_reader.h"

static const struct importer *const IMPORTERS[] = {
    &TRACE_IMPORTER,  &CHROME_IMPORTER, &CHIMERA_JSON_IMPORTER, &CHIMERA_LOG_IMPORTER,
    &NSIGHT_IMPORTER, &ASCEND_IMPORTER, &GEM5_IMPORTER,
};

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

bool profile_can_stream(const struct source *source) {
    for (size_t i = 0; i < COUNT_OF(IMPORTERS); i++)
        if (IMPORTERS[i]->streams && IMPORTERS[i]->recognise(source))
            return true;
    return false;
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
    profile->grouping = options->grouping;
    if (!builder_start(profile, error) || !importer->read(profile, source, options, error))
        return false;
    return (groups_flatten(profile, error) && builder_finish(profile, error) &&
            rates_define(profile, error)) ||
           FAIL_AT(error, "%s", source->name);
}

#include "cli/machine_options.h"

#include "analyze/model/buckets.h"
#include "base/limits.h"
#include "base/parallel.h"
#include "base/text/json_file.h"
#include "sim/machines.h"

enum { DEFAULT_MOST_THREADS = 16 };

const struct option_spec MACHINE_OPTION = {
    "machine", 'm', "NAME|FILE",
    "A built-in machine (see 'qtrace machines') or a description in JSON"};
const struct option_spec SET_OPTION = {
    "set", 0, "KEY=VALUE",
    "Change a machine setting, such as cores=8, clock_ghz=1.7 or ocm_bytes=4MB; may be repeated"};
const struct option_spec BUCKETS_OPTION = {
    "buckets", 0, "FILE", "A bucket map in JSON, which overrides the others for what it names"};
const struct option_spec THREADS_OPTION = {"threads", 'j', "N",
                                           "Threads to use; the result is the same for any number"};

bool machine_options_set(struct machine *machine, const struct arguments *arguments,
                         struct error *error) {
    for (size_t i = 0; i < arguments->options.count; i++) {
        const struct given_option *given = &arguments->options.items[i];
        if (given->spec == &SET_OPTION && !machine_set(machine, given->value, error))
            return false;
    }
    return true;
}

bool machine_options_load(struct machine *machine, const struct arguments *arguments,
                          const char *otherwise, struct error *error) {
    const char *name = arguments_text(arguments, &MACHINE_OPTION, otherwise);
    return (!name || machines_load(machine, name, error)) &&
           machine_options_set(machine, arguments, error);
}

bool machine_options_buckets(char **text, const struct arguments *arguments, struct error *error) {
    const char *path = arguments_text(arguments, &BUCKETS_OPTION, NULL);
    *text = NULL;
    if (!path)
        return true;
    struct source source;
    struct bucket_map map = {0};
    json_t *json = source_open(&source, path, error) ? json_file_load(&source, error) : NULL;
    bool ok = json && bucket_map_add(&map, json, source.name, error) &&
              ((*text = json_dumps(json, JSON_COMPACT)) || FAIL_MEMORY(error));
    json_decref(json);
    bucket_map_release(&map);
    source_close(&source);
    return ok;
}

bool machine_options_threads(unsigned *threads, const struct arguments *arguments,
                             struct error *error) {
    uint64_t count = parallel_processors();
    count = MIN(count, DEFAULT_MOST_THREADS);
    bool ok = arguments_count(arguments, &THREADS_OPTION, 1, LIMIT_THREADS, &count, error);
    *threads = (unsigned)count;
    return ok;
}

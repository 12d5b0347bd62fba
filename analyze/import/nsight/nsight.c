/* Nsight Compute's CSV. A kernel is a region, and its launches are calls. The file has no figures
 * for single SMs, so the whole GPU is one core. */
#include <inttypes.h>

#include "analyze/import/importer.h"
#include "analyze/import/nsight/nsight_counters.h"
#include "analyze/import/nsight/nsight_launch.h"
#include "analyze/model/groups.h"
#include "base/embedded.h"

extern const struct embedded_file NSIGHT_BUCKET_FILES[];

struct import {
    struct profile *profile;
    const struct load_options *options;
    struct nsight_reader reader;
    struct nsight_counters counters;
    json_t *machine;         /* as the first measured launch states it */
    bool tensor_comes_first; /* that launch's busiest pipe is the tensor pipe */
    bool with_reasons;       /* some launch says why it stalls */
};

/* The math stall does not name its pipe. Under its plain name it has the bucket that suits the
 * first launch; launches of the other sort get a name of their own. */
static const char *category_name(const struct import *import, const struct nsight_launch *launch,
                                 const char *name) {
    if (launch->tensor_is_busiest == import->tensor_comes_first ||
        strcmp(name, NSIGHT_MATH_STALL) != 0)
        return name;
    return launch->tensor_is_busiest ? NSIGHT_MATH_STALL "_tensor" : NSIGHT_MATH_STALL "_other";
}

static bool load_machine_and_buckets(struct import *import, struct error *error) {
    json_t *map = json_loads(NSIGHT_BUCKET_FILES->text, 0, NULL);
    bool ok = map && (!import->tensor_comes_first ||
                      json_object_set_new(json_object_get(map, "StallCycles"), NSIGHT_MATH_STALL,
                                          json_string(BUCKET_NAMES[BUCKET_MAC])) == 0);
    char *buckets = json_dumps(map, 0), *machine = json_dumps(import->machine, 0);
    ok = ((ok && buckets && machine) || FAIL_MEMORY(error)) &&
         load_context(import->profile, import->options, machine, buckets, error);
    free(buckets);
    free(machine);
    json_decref(map);
    return ok;
}

static bool check_machine(struct import *import, const struct nsight_launch *launch,
                          struct error *error) {
    json_t *machine = nsight_launch_machine(&import->reader);
    if (!machine)
        return FAIL_MEMORY(error);
    if (!import->machine) {
        import->machine = machine;
        import->tensor_comes_first = launch->tensor_is_busiest;
        return load_machine_and_buckets(import, error);
    }
    json_t *name = json_object_get(machine, "name");
    bool same = !name || json_equal(name, json_object_get(import->machine, "name"));
    json_decref(machine);
    return same || FAIL(error, "this launch ran on another model of GPU than the first; export "
                               "each model's launches to a file of its own");
}

static bool to_count(double value, const char *name, uint64_t *count, struct error *error) {
    *count = value < 0x1p63 ? (uint64_t)value : 0;
    return value < 0x1p63 || FAIL(error, "%s comes to %g, which no count can be", name, value);
}

static bool add_figures(struct import *import, uint32_t region, const struct nsight_launch *launch,
                        struct error *error) {
    struct profile *profile = import->profile;
    struct core_part *gpu = builder_part(profile, region, 0, error);
    if (!gpu)
        return false;
    if (gpu->calls == 0)
        gpu->cycles = UNKNOWN_COUNT;
    gpu->calls += (int64_t)import->reader.calls;
    for (size_t i = 0; i < launch->figures.count; i++) {
        const struct nsight_figure *figure = &launch->figures.items[i];
        uint32_t measure;
        uint64_t value;
        profile->counts[figure->kind] = true;
        if (!to_count(figure->value, figure->name, &value, error) ||
            !builder_measure(profile, figure->kind,
                             text_of(category_name(import, launch, figure->name)), &measure,
                             error) ||
            !builder_add(profile, region, gpu, measure, value, error))
            return false;
    }
    if (isnan(launch->cycles))
        return true;
    uint64_t cycles;
    gpu->cycles = MAX(gpu->cycles, 0);
    return to_count(launch->cycles, "its time", &cycles, error) &&
           sum_add(&gpu->cycles, cycles, error);
}

static bool add_launch(struct import *import, struct error *error) {
    struct profile *profile = import->profile;
    const struct nsight_reader *reader = &import->reader;
    struct nsight_launch launch;
    nsight_launch_read(&launch, reader);
    bool measured = launch.figures.count > 0 || !isnan(launch.nanoseconds) || !isnan(launch.cycles);
    import->with_reasons |= launch.has_reasons;
    profile->macs_are_partial |= launch.lacks_tensor_macs;
    struct description description = {text_of(buffer_text(&import->reader.kernel)),
                                      .shape = text_of(buffer_text(&import->reader.shape))};
    if (profile->grouping >= GROUP_BY_TYPE)
        description.type = groups_bare_name(description.name);
    uint32_t region;
    if ((measured && !check_machine(import, &launch, error)) ||
        !groups_find_region(profile, WHOLE_RUN, description, &region, error))
        return false;
    int64_t calls = (int64_t)reader->calls;
    bool has_range = calls > 1 && reader->least <= reader->greatest && !isnan(launch.nanoseconds);
    if (has_range)
        builder_add_calls(profile, region, calls, reader->least * 1e9, reader->greatest * 1e9);
    struct counter_values *row =
        builder_add_tasks(profile, region, has_range ? 0 : calls, launch.nanoseconds, true);
    return nsight_counters_add(&import->counters, &profile->counters, row, reader, error) &&
           nsight_counters_add_uses(profile, row, &launch, error) &&
           add_figures(import, region, &launch, error);
}

static bool add_notes(const struct import *import, struct error *error) {
    struct profile *profile = import->profile;
    const struct {
        bool applies;
        const char *text;
    } notes[] = {
        {!profile->complete, "the file is cut short: its last launch may lack figures"},
        {profile->stall_causes == CAUSES_APPORTIONED,
         "stalls are an apportionment: cycles without an issue, shared out by why warps stalled"},
        {profile->stall_causes == CAUSES_UNKNOWN,
         "the file gives no stall reasons; to get them, profile with 'ncu --set full' and export "
         "with '--csv --page raw'"},
        {profile->macs_are_partial, "the file does not count the tensor cores' MACs, so the use of "
                                    "their pipe stands for them"},
    };
    for (size_t i = 0; i < COUNT_OF(notes); i++)
        if (notes[i].applies && !notes_add(&profile->notes, error, "%s", notes[i].text))
            return false;
    return true;
}

static bool read_launches(struct import *import, struct error *error) {
    struct profile *profile = import->profile;
    struct nsight_reader *reader = &import->reader;
    while (nsight_reader_next(reader, error))
        if (!add_launch(import, error))
            return FAIL_AT(error, "%s:%" PRIu64, profile->file, reader->line);
    if (reader->failed)
        return false;
    if (!import->machine)
        return FAIL(error, "%s: no launch has a duration, cycles or counts of work%s",
                    profile->file,
                    reader->cut ? ", and the file is cut short"
                                : "; add gpu__time_duration.sum to ncu's --metrics");
    profile->complete = !reader->cut;
    profile->measures_time = profile->regions_unordered = profile->regions_are_kernels = true;
    profile->stall_causes = import->with_reasons ? CAUSES_APPORTIONED : CAUSES_UNKNOWN;
    return (!profile->counts[EVENT_EXEC] || nsight_counters_highlight(&profile->counters, error)) &&
           builder_roll_up(profile, error) && builder_sum_tasks(profile, error) &&
           add_notes(import, error);
}

static bool read_table(struct profile *profile, const struct source *source,
                       const struct load_options *options, struct error *error) {
    struct import import = {.profile = profile, .options = options};
    bool ok = nsight_reader_open(&import.reader, source, options->progress, error) &&
              read_launches(&import, error);
    nsight_reader_close(&import.reader);
    free(import.counters.items);
    json_decref(import.machine);
    return ok;
}

const struct importer NSIGHT_IMPORTER = {.source = "nsight-compute",
                                         .format = "Nsight Compute CSV",
                                         .layout = &NSIGHT_LAYOUT,
                                         .mark = "\"Kernel Name\",",
                                         .read = read_table};

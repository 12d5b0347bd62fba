#include "tests/sim/simulated.h"

#include "analyze/import/load.h"
#include "sim/machines.h"

struct loaded {
    struct machine machine;
    struct source source;
    struct workload workload;
};

static bool load(struct loaded *loaded, struct trial trial, struct error *error) {
    *loaded = (struct loaded){0};
    machine_init(&loaded->machine);
    bool ok =
        machines_load(&loaded->machine, trial.machine ? trial.machine : DEFAULT_MACHINE, error);
    for (const char *const *setting = trial.settings; ok && setting && *setting; setting++)
        ok = machine_set(&loaded->machine, *setting, error);
    return ok &&
           source_open(&loaded->source, trial.path ? trial.path : write_text("work", trial.text),
                       error) &&
           workload_load(&loaded->workload, &loaded->source, &loaded->machine, trial.options,
                         error);
}

static void unload(struct loaded *loaded) {
    workload_release(&loaded->workload);
    source_close(&loaded->source);
    machine_release(&loaded->machine);
}

static void record(struct trial trial, const char *path) {
    struct error error;
    struct loaded loaded;
    assert_ok(load(&loaded, trial, &error));
    qtrace_options options = {.machine = keep(json_dumps(loaded.machine.json, 0)), .threads = 1};
    qtrace_writer *writer = qtrace_open(path, &options, NULL);
    assert_ok(workload_run(&loaded.workload, trace_sink(writer),
                           (struct simulation_options){.no_skip = trial.no_skip}, &error));
    qtrace_error closing;
    if (!qtrace_close(writer, &closing))
        stop_test(__FILE__, __LINE__, "%s", closing.message);
    unload(&loaded);
}

const struct profile *simulate(struct trial trial) {
    static struct profile profile;
    record(trial, "trial.qtr");
    profile_release(&profile);
    profile_init(&profile);
    struct error error;
    struct source source;
    assert_ok(source_open(&source, "trial.qtr", &error));
    assert_ok(profile_load(&profile, &source, &(struct load_options){.threads = 1}, &error));
    source_close(&source);
    require(profile.complete);
    return &profile;
}

double planned_cycles(struct trial trial) {
    struct error error;
    struct loaded loaded;
    struct plan plan;
    assert_ok(load(&loaded, trial, &error));
    const struct workload *workload = &loaded.workload;
    assert_ok(workload->target->plan(workload->lowering,
                                     placement_kernel(&workload->placement, 0, FIRST_ITERATION),
                                     &plan, &error));
    unload(&loaded);
    return plan.cycles;
}

const char *refusal(struct trial trial) {
    struct error error;
    struct loaded loaded;
    bool ok = load(&loaded, trial, &error);
    unload(&loaded);
    if (ok)
        stop_test(__FILE__, __LINE__, "not refused: %s", trial.text);
    return text_printf("%s", error.message);
}

const char *emitted(struct trial trial) {
    struct error error;
    struct loaded loaded;
    FILE *file = fopen("emitted", "w");
    require(file);
    assert_ok(load(&loaded, trial, &error) && workload_print(&loaded.workload, file, NULL, &error));
    require(fclose(file) == 0);
    unload(&loaded);
    return read_file("emitted", NULL);
}

int64_t measured(const struct profile *profile, uint32_t region, enum event_kind kind,
                 const char *name) {
    return tallies_get(&profile->regions.items[region].row.tallies,
                       profile_find_measure(profile, kind, name));
}

uint32_t region_named(const struct profile *profile, const char *name) {
    for (uint32_t region = 1; region < profile->regions.count; region++)
        if (strcmp(profile->regions.items[region].name, name) == 0)
            return region;
    stop_test(__FILE__, __LINE__, "there is no region %s", name);
}

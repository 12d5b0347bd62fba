/* A summary as JSON. The keys are a promise to users' scripts: see docs/outputs.md. */
#include "analyze/metrics/verdict.h"
#include "report/output/profile_json.h"
#include "report/summarize/findings.h"
#include "report/summarize/summary.h"

/* A pipe that did not run has no ratio; a unit that was idle is left out, as zeros are. */
static void put_use(struct json_writer *json, const struct profile *profile,
                    const struct row *row) {
    if (profile->pipes_only ? profile->measures.count == 0 : !profile->counts[EVENT_BUSY]) {
        json_put_null(json, "use");
        return;
    }
    json_open_object(json, "use");
    for (uint32_t i = 0; i < (profile->pipes_only ? profile->measures.count : row->tallies.count);
         i++) {
        uint32_t unit = profile->pipes_only ? i : row->tallies.items[i].measure;
        if (profile->measures.items[unit].kind == EVENT_BUSY)
            json_put_number(json, profile->measures.items[unit].name,
                            rates_use(profile, row, unit));
    }
    json_close_object(json);
}

static void put_counters(struct json_writer *json, const struct run *run, const struct row *row) {
    const struct counters *counters = &run->profile.counters;
    json_open_object(json, "counters");
    for (uint32_t i = 0; i < counters->list.count; i++) {
        const struct counter *counter = &counters->list.items[i];
        if (run->counters ? counter_matches(counter, run->counters) : counter->name != NULL)
            json_put_number(json, counter->name, rates_counter(&run->profile, row, i));
    }
    json_close_object(json);
}

static void put_row(struct json_writer *json, const struct run *run, const struct region *region,
                    const char *path, const struct row *row) {
    const struct profile *profile = &run->profile;
    struct breakdown breakdown = metrics_breakdown(profile, row);
    struct memory_bound bound = metrics_memory_bound(profile, row);
    json_put_text(json, "name", region->name);
    json_put_text(json, "path", path);
    json_put_count(json, "depth", region->depth);
    json_put_count(json, "calls", row->calls);
    json_put_count(json, "cycles", row->cycles);
    json_put_count(json, "core_cycles", row->core_cycles);
    json_put_number(json, "seconds", row->seconds);
    json_put_number(json, "imbalance", row->imbalance);
    json_put_tallies(json, "exec", profile, row, EVENT_EXEC);
    json_put_tallies(json, "stall", profile, row, EVENT_STALL);
    json_put_tallies(json, "busy", profile, row, EVENT_BUSY);
    json_put_tallies(json, "amounts", profile, row, EVENT_AMOUNT);
    json_put_breakdown(json, &breakdown);
    json_open_object(json, "memory_bound");
    json_put_number(json, "pipes", bound.pipes);
    json_put_number(json, "buckets", bound.buckets);
    json_close_object(json);
    json_put_text(json, "verdict", verdict_key(verdict_of(profile, region, row)));
    json_put_flag(json, "outlived", row->outlived);
    put_use(json, profile, row);
    put_counters(json, run, row);
}

static void put_region(struct json_writer *json, const char *key, const struct run *run,
                       uint32_t index, struct buffer *path) {
    const struct profile *profile = &run->profile;
    const struct region *region = &profile->regions.items[index];
    path->size = 0;
    profile_path(profile, index, path);
    json_open_object(json, key);
    put_row(json, run, region, buffer_text(path), &region->row);
    if (profile->per_core) {
        json_open_list(json, "per_core");
        for (size_t i = 0; i < region->cores.count; i++) {
            struct row row = profile_core_row(profile, &region->cores.items[i]);
            json_open_object(json, NULL);
            json_put_count(json, "core", region->cores.items[i].core);
            json_put_text(json, "core_name",
                          profile_core_name(profile, region->cores.items[i].core));
            put_row(json, run, region, buffer_text(path), &row);
            json_close_object(json);
        }
        json_close_list(json);
    }
    json_close_object(json);
}

static void put_run(struct json_writer *json, const struct run *run, struct buffer *path) {
    const struct profile *profile = &run->profile;
    json_open_object(json, NULL);
    json_put_count(json, "schema", JSON_SCHEMA);
    json_put_identity(json, profile);
    put_region(json, "total", run, WHOLE_RUN, path);
    json_open_list(json, "regions");
    for (uint32_t i = 0; i < profile->regions.count && stream_drain(json->stream); i++)
        if (run->selection.picks[i] != PICK_NONE)
            put_region(json, NULL, run, i, path);
    json_close_list(json);
    findings_json(json, run);
    json_put_notes(json, "notes", &profile->notes);
    json_close_object(json);
}

void summary_json(struct stream *stream, const struct run *runs, size_t count) {
    struct json_writer json = {.stream = stream};
    struct buffer path = {0};
    if (count > 1)
        json_open_list(&json, NULL);
    for (size_t i = 0; i < count; i++)
        put_run(&json, &runs[i], &path);
    if (count > 1)
        json_close_list(&json);
    stream_release_text(stream, &path);
}

/* A roofline as JSON and CSV. The keys are a promise to users' scripts: see docs/outputs.md. */
#include "analyze/metrics/verdict.h"
#include "report/output/csv_writer.h"
#include "report/output/profile_json.h"
#include "report/roofline/roofline.h"

enum { FIGURES = 5, WORDS = 3 };
static const char *const FIGURE_KEYS[FIGURES] = {"intensity", "macs_per_cycle", "attained", "roof",
                                                 "efficiency"};
static const char *const WORD_KEYS[WORDS] = {"operations", "bound", "largest_bucket"};

/* One region, as both formats give it. */
struct record {
    const struct region *region;
    struct roofline_point point;
    double figures[FIGURES];
    const char *words[WORDS];
    const char *verdict;
};

static struct record make_record(const struct profile *profile, uint32_t index,
                                 struct buffer *path) {
    const struct region *region = &profile->regions.items[index];
    struct roofline_point point = roofline_of_region(profile, index);
    const char *bounds[] = {
        [BOUND_NONE] = "none", [BOUND_BY_BUSIEST] = RESOURCE_NAMES[point.busiest].key};
    path->size = 0;
    profile_path(profile, index, path);
    return (struct record){
        region,
        point,
        {point.intensity, point.macs_per_cycle, point.attained, point.roof, point.efficiency},
        {point.array == RESOURCE_MAC ? AMOUNT_MACS : AMOUNT_VECTOR_OPS, bounds[point.bound],
         roofline_largest_bucket(profile, &region->row)},
        verdict_key(verdict_of(profile, region, &region->row))};
}

static void put_resources(struct json_writer *json, const char *key, const double *values) {
    json_open_object(json, key);
    for (size_t i = 0; i < RESOURCES; i++)
        json_put_number(json, RESOURCE_NAMES[i].key, values[i]);
    json_close_object(json);
}

static void put_json_row(struct json_writer *json, const char *key, const struct profile *profile,
                         uint32_t index, struct buffer *path) {
    struct record record = make_record(profile, index, path);
    json_open_object(json, key);
    json_put_text(json, "name", record.region->name);
    json_put_text(json, "path", buffer_text(path));
    json_put_count(json, "depth", record.region->depth);
    json_put_count(json, "cycles", record.region->row.cycles);
    json_put_count(json, "cores", record.point.cores);
    for (size_t i = 0; i < FIGURES; i++)
        json_put_number(json, FIGURE_KEYS[i], record.figures[i]);
    for (size_t i = 0; i < WORDS; i++)
        json_put_text(json, WORD_KEYS[i], record.words[i]);
    json_put_flag(json, "estimated", record.point.estimated);
    json_put_flag(json, "outlived", record.region->row.outlived);
    json_put_text(json, "verdict", record.verdict);
    json_put_number(json, "mac_peak", record.point.mac_peak);
    put_resources(json, "use", record.point.use);
    json_close_object(json);
}

static void put_json_run(struct json_writer *json, const struct run *run) {
    const struct profile *profile = &run->profile;
    double peaks[RESOURCES];
    for (enum resource resource = 0; resource < (int)RESOURCES; resource++)
        peaks[resource] = roofline_peak(profile, resource);
    struct buffer path = {0};
    json_put_count(json, "schema", JSON_SCHEMA);
    json_put_identity(json, profile);
    put_resources(json, "core_peaks", peaks);
    put_json_row(json, "total", profile, WHOLE_RUN, &path);
    json_open_list(json, "regions");
    for (uint32_t i = 0; i < profile->regions.count && stream_drain(json->stream); i++)
        if (run->selection.picks[i] != PICK_NONE)
            put_json_row(json, NULL, profile, i, &path);
    json_close_list(json);
    stream_release_text(json->stream, &path);
}

bool roofline_json(struct stream *stream, const struct run *run, struct error *error) {
    struct json_writer json = {.stream = stream};
    struct notes notes = {0};
    bool ok = roofline_note(&run->profile, &notes, error);
    for (size_t i = 0; ok && i < run->profile.notes.count; i++)
        ok = notes_add(&notes, error, "%s", run->profile.notes.items[i]);
    if (ok) {
        json_open_object(&json, NULL);
        put_json_run(&json, run);
        json_put_notes(&json, "notes", &notes);
        json_close_object(&json);
    }
    notes_release(&notes);
    return ok;
}

static void put_csv_titles(struct csv_writer *csv) {
    static const char *const TITLES[] = {"row",    "path",  "name",      "depth",
                                         "cycles", "cores", "estimated", "outlived"};
    csv_put_titles(csv, TITLES, COUNT_OF(TITLES));
    csv_put_titles(csv, FIGURE_KEYS, FIGURES);
    csv_put_titles(csv, WORD_KEYS, WORDS);
    for (size_t i = 0; i < RESOURCES; i++)
        csv_put_dotted(csv, "use", RESOURCE_NAMES[i].key);
    csv_put_text(csv, "verdict");
    csv_put_text(csv, "mac_peak");
    csv_end_row(csv);
}

static void put_csv_row(struct csv_writer *csv, const struct profile *profile, uint32_t index,
                        struct buffer *path) {
    struct record record = make_record(profile, index, path);
    csv_put_text(csv, index == WHOLE_RUN ? "total" : "region");
    csv_put_text(csv, buffer_text(path));
    csv_put_text(csv, record.region->name);
    csv_put_count(csv, record.region->depth);
    csv_put_count(csv, record.region->row.cycles);
    csv_put_count(csv, record.point.cores);
    csv_put_flag(csv, record.point.estimated);
    csv_put_flag(csv, record.region->row.outlived);
    for (size_t i = 0; i < FIGURES; i++)
        csv_put_number(csv, record.figures[i]);
    for (size_t i = 0; i < WORDS; i++)
        csv_put_text(csv, record.words[i]);
    for (size_t i = 0; i < RESOURCES; i++)
        csv_put_number(csv, record.point.use[i]);
    csv_put_text(csv, record.verdict);
    csv_put_number(csv, record.point.mac_peak);
    csv_end_row(csv);
}

void roofline_csv(struct stream *stream, const struct run *run) {
    struct csv_writer csv = {.stream = stream};
    struct buffer path = {0};
    put_csv_titles(&csv);
    for (uint32_t i = 0; i < run->profile.regions.count && stream_drain(stream); i++)
        if (i == WHOLE_RUN || run->selection.picks[i] != PICK_NONE)
            put_csv_row(&csv, &run->profile, i, &path);
    stream_release_text(stream, &path);
}

#include "report/output/profile_json.h"

void json_put_identity(struct json_writer *json, const struct profile *profile) {
    json_put_text(json, "file", profile->file);
    json_put_text(json, "source", profile->source);
    json_put_flag(json, "complete", profile->complete);
    json_put_count(json, "cores", profile->cores);
    json_put_text(json, "machine", profile->machine.name);
    json_put_text(json, "workload", profile->workload);
    json_put_tree(json, "options", profile->options);
}

void json_put_breakdown(struct json_writer *json, const struct breakdown *breakdown) {
    json_put_count(json, "unattributed",
                   breakdown->known ? breakdown->unattributed : UNKNOWN_COUNT);
    if (!breakdown->known) {
        json_put_null(json, "buckets");
        return;
    }
    json_open_object(json, "buckets");
    for (size_t bucket = 0; bucket < BUCKETS; bucket++)
        json_put_count(json, BUCKET_NAMES[bucket], breakdown->buckets[bucket]);
    json_close_object(json);
}

void json_put_tallies(struct json_writer *json, const char *key, const struct profile *profile,
                      const struct row *row, enum event_kind kind) {
    if (!profile->counts[kind] || row->core_cycles == UNKNOWN_COUNT) {
        json_put_null(json, key);
        return;
    }
    json_open_object(json, key);
    for (uint32_t i = 0; i < row->tallies.count; i++) {
        const struct measure *measure = &profile->measures.items[row->tallies.items[i].measure];
        if (measure->kind == kind)
            json_put_count(json, measure->name, row->tallies.items[i].value);
    }
    json_close_object(json);
}

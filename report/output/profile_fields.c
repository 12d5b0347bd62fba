#include "report/output/profile_fields.h"

#include "report/output/activity_fields.h"

static struct value get_estimated_share(const void *record) {
    const struct profile *profile = record;
    return NUMBER_VALUE(
        profile->estimates_work ? metrics_estimated_share(profile, profile_total(profile)) : NAN);
}

#define AT(member) FIELD_AT(struct profile, member)
const struct field RUN_FIELDS[] = {
    {"file", NULL, FIELD_TEXT, AT(file)},
    {"source", NULL, FIELD_TEXT, AT(source)},
    {"complete", NULL, FIELD_FLAG, AT(complete)},
    {"cores", NULL, FIELD_COUNT, AT(cores)},
    {"machine", NULL, FIELD_TEXT, AT(machine.name)},
    {"workload", NULL, FIELD_TEXT, AT(workload)},
    {"options", NULL, FIELD_TEXT, AT(options), .only = TO_JSON},
    {"activity", .members = activity_members, .only = TO_JSON},
    {"estimated_share", NULL, FIELD_NUMBER, .get = get_estimated_share, .only = TO_JSON},
    {0},
};

struct value breakdown_unattributed(const void *record) {
    const struct breakdown *breakdown = record;
    return COUNT_VALUE(breakdown->known ? breakdown->unattributed : UNKNOWN_COUNT);
}

void breakdown_buckets(struct field_writer *writer, const void *record) {
    const struct breakdown *breakdown = record;
    writer->unknown = !breakdown->known;
    for (size_t bucket = 0; bucket < BUCKETS; bucket++)
        field_member(writer, BUCKET_NAMES[bucket], COUNT_VALUE(breakdown->buckets[bucket]));
}

void tallies_members(struct field_writer *writer, const struct profile *profile,
                     const struct row *row, enum event_kind kind) {
    bool is_estimate = kind == EVENT_AMOUNT && profile->estimates_work;
    writer->unknown = !profile->counts[kind] || (is_estimate ? !metrics_has_amounts(profile, row)
                                                             : row->core_cycles == UNKNOWN_COUNT);
    for (uint32_t i = 0; i < row->tallies.count; i++) {
        const struct measure *measure = &profile->measures.items[row->tallies.items[i].measure];
        if (measure->kind == kind)
            field_member(writer, measure->name, COUNT_VALUE(row->tallies.items[i].value));
    }
}

void json_put_tallies(struct json_writer *json, const char *key, const struct profile *profile,
                      const struct row *row, enum event_kind kind) {
    struct field_writer writer = {TO_JSON, .json = json, .field = &(struct field){.key = key}};
    tallies_members(&writer, profile, row, kind);
    field_end_members(&writer);
}

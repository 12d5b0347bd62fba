#include "report/summarize/region_row.h"

#define AT(member) FIELD_AT(struct region_row, member)
const struct field REGION_FIELDS[] = {
    {"row", NULL, FIELD_TEXT, AT(kind), .only = TO_CSV},
    {"name", NULL, FIELD_TEXT, AT(name)},
    {"path", NULL, FIELD_TEXT, AT(path)},
    {"depth", NULL, FIELD_COUNT, AT(depth)},
    {0},
};

const struct field CORE_FIELDS[] = {
    {"core", NULL, FIELD_COUNT, AT(core)},
    {"core_name", NULL, FIELD_TEXT, AT(core_name)},
    {0},
};

struct value region_row_verdict(const void *record) {
    return TEXT_VALUE(verdict_key(((const struct region_row *)record)->verdict));
}

void region_row_fill(struct region_row *record, const struct core_part *part) {
    const struct region *region = record->region;
    record->row = part ? profile_core_row(record->profile, part) : region->row;
    record->verdict = verdict_of(record->profile, region, part ? &record->row : &region->row);
    record->kind = region->depth < 0 ? "total" : "region";
    record->name = region->name;
    record->depth = region->depth;
    record->core = part ? part->core : UNKNOWN_COUNT;
    record->core_name = part ? profile_core_name(record->profile, part->core) : NULL;
    record->core_type = ALL_CORE_TYPES;
    record->compute(record);
}

void region_row_start(struct region_row *record, const struct profile *profile) {
    record->profile = profile;
    record->region = &profile->regions.items[WHOLE_RUN];
    region_row_fill(record, NULL);
}

static void move_to(struct region_row *record, const struct run *run, uint32_t region,
                    struct buffer *path) {
    path->size = 0;
    profile_path(&run->profile, region, path);
    record->path = buffer_text(path);
    record->profile = &run->profile;
    record->region = &run->profile.regions.items[region];
    region_row_fill(record, NULL);
}

static void put_object(struct json_writer *json, const char *key, struct region_row *record) {
    bool is_core = record->core != UNKNOWN_COUNT;
    json_open_object(json, key);
    if (is_core)
        fields_json(json, CORE_FIELDS, record);
    fields_json(json, REGION_FIELDS, record);
    fields_json(json, record->fields, record);
    if (record->profile->per_core && !is_core) {
        json_open_list(json, "per_core");
        for (size_t i = 0; i < record->region->cores.count; i++) {
            region_row_fill(record, &record->region->cores.items[i]);
            put_object(json, NULL, record);
        }
        json_close_list(json);
    }
    json_close_object(json);
}

void region_rows_json(struct json_writer *json, const struct run *run, struct region_row *record) {
    struct buffer path = {0};
    move_to(record, run, WHOLE_RUN, &path);
    put_object(json, "total", record);
    json_open_list(json, "regions");
    for (uint32_t i = 0; i < run->profile.regions.count && stream_drain(json->stream); i++) {
        if (run->selection.picks[i] == PICK_NONE)
            continue;
        move_to(record, run, i, &path);
        put_object(json, NULL, record);
    }
    json_close_list(json);
    stream_release_text(json->stream, &path);
}

void region_rows_csv(struct sheet *sheet, const void *const *records, const struct run *run,
                     struct region_row *record) {
    struct buffer path = {0};
    for (uint32_t i = 0; i < run->profile.regions.count && stream_drain(sheet->csv.stream); i++) {
        if (i != WHOLE_RUN && run->selection.picks[i] == PICK_NONE)
            continue;
        move_to(record, run, i, &path);
        sheet_line(sheet, records);
        for (size_t k = 0; run->profile.per_core && k < record->region->cores.count; k++) {
            region_row_fill(record, &record->region->cores.items[k]);
            sheet_line(sheet, records);
        }
    }
    stream_release_text(sheet->csv.stream, &path);
}

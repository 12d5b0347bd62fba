/* A diff as JSON. The keys are a promise to users' scripts: see docs/reference/outputs.md. */
#include "report/diff/activity.h"
#include "report/diff/diff.h"
#include "report/diff/record.h"
#include "report/output/profile_fields.h"

static void put_row(struct json_writer *json, const char *key, struct diff_record record) {
    json_open_object(json, key);
    fields_json(json, DIFF_ROW_FIELDS, &record);
    fields_json(json, DIFF_OWN_FIELDS, &record);
    json_close_object(json);
}

static void put_settings(struct json_writer *json, const char *key,
                         const struct setting_changes *changes) {
    json_open_object(json, key);
    for (size_t i = 0; i < changes->count; i++) {
        json_open_object(json, changes->items[i].key);
        for (size_t side = 0; side < SIDES; side++)
            json_put_text(json, SIDE_KEYS[side], changes->items[i].values[side]);
        json_close_object(json);
    }
    json_close_object(json);
}

static void put_gate(struct json_writer *json, const struct diff *diff, const struct gate *gate,
                     struct buffer *path) {
    if (!gate) {
        json_put_null(json, "gate");
        return;
    }
    json_open_object(json, "gate");
    json_put_number(json, "percent", gate->percent);
    json_put_flag(json, "passed", gate->verdict == GATE_PASSED);
    json_put_count(json, "checked", (int64_t)gate->checked);
    json_open_list(json, "failures");
    for (size_t i = 0; i < gate->failures.count; i++) {
        path->size = 0;
        diff_path(diff, gate->failures.items[i], path);
        json_put_text(json, NULL, buffer_text(path));
    }
    json_close_list(json);
    json_close_object(json);
}

static void put_context(struct json_writer *json, const struct diff *diff) {
    static const char *const BASES[] = {"cycles", "seconds", NULL};
    static const char *const MATCHES[] = {"name", "order", "content"};
    json_put_flag(json, "complete", diff_is_complete(diff));
    for (size_t side = 0; side < SIDES; side++) {
        json_open_object(json, SIDE_KEYS[side]);
        fields_json(json, RUN_FIELDS, diff->profiles[side]);
        json_put_notes(json, "notes", &diff->profiles[side]->notes);
        json_close_object(json);
    }
    json_put_text(json, "basis", BASES[diff->basis]);
    json_put_text(json, "match", MATCHES[diff->match]);
    json_put_flag(json, "per_step", diff_is_per_step(diff));
    put_settings(json, "settings", &diff->settings);
    put_settings(json, "options", &diff->options);
}

void diff_json(struct stream *stream, const struct diff *diff, const struct gate *gate) {
    struct json_writer *json = &(struct json_writer){.stream = stream};
    struct buffer paths[SIDES] = {{0}};
    json_open_report(json);
    put_context(json, diff);
    put_gate(json, diff, gate, &paths[SIDE_BASE]);
    diff_activity_json(json, diff);
    put_row(json, "total", diff_record_of(diff, WHOLE_RUN, paths));
    json_open_list(json, "regions");
    for (uint32_t i = WHOLE_RUN + 1; i < diff->rows.count && stream_drain(stream); i++)
        if (diff->rows.items[i].picked)
            put_row(json, NULL, diff_record_of(diff, i, paths));
    json_close_list(json);
    const struct diff_row *run = &diff->rows.items[WHOLE_RUN];
    struct diff_record outside = {
        .index = NO_INDEX, .own.core_cycles = run->own_core_cycles, .cause = run->cause};
    json_open_object(json, "outside");
    fields_json(json, DIFF_OWN_FIELDS, &outside);
    json_close_object(json);
    json_close_report(json, &diff->notes);
    for (size_t side = 0; side < SIDES; side++)
        stream_release_text(stream, &paths[side]);
}

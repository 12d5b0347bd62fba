#include "report/output/activity_fields.h"

static void put_seconds(struct field_writer *writer, const char *key, int64_t nanoseconds) {
    field_member(writer, key, NUMBER_VALUE(activity_seconds(nanoseconds)));
}

static void put_activity(struct field_writer *writer, const struct activity *activity) {
    field_member(writer, "tasks", COUNT_VALUE(activity->tasks));
    put_seconds(writer, "task_seconds", activity->task_time);
    put_seconds(writer, "span_seconds", activity_span(activity));
    put_seconds(writer, "busy_seconds", activity_span(activity) - activity->idle);
    put_seconds(writer, "communication_seconds", activity->communication);
    for (enum activity_part part = 0; part < (int)ACTIVITY_PARTS; part++)
        put_seconds(writer, ACTIVITY_WORDS[part].key, activity_part(activity, part));
}

void activity_members(struct field_writer *writer, const void *record) {
    const struct profile *profile = record;
    writer->unknown = !profile_has_activity(profile);
    put_activity(writer, &profile->tasks.all);
}

void devices_json(struct json_writer *json, const struct profile *profile) {
    if (!profile_has_activity(profile)) {
        json_put_null(json, "devices");
        return;
    }
    json_open_list(json, "devices");
    for (size_t i = 0; i < profile->tasks.devices.list.count; i++) {
        struct field_writer writer = {TO_JSON, .json = json, .field = &(struct field){0}};
        field_member(&writer, "name", TEXT_VALUE(profile->tasks.devices.list.items[i].text));
        put_activity(&writer, &profile->tasks.by_device[i]);
        field_end_members(&writer);
    }
    json_close_list(json);
}

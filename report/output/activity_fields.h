/* How devices spent their time, as JSON and CSV. */
#pragma once

#include "analyze/metrics/activity.h"
#include "report/output/fields.h"

/* The members of "activity", over all devices. The record is a struct profile. */
void activity_members(struct field_writer *writer, const void *record);

/* The list "devices", with the same for each; or null. */
void devices_json(struct json_writer *json, const struct profile *profile);

/* The fields that several commands have in common. */
#pragma once

#include "analyze/metrics/metrics.h"
#include "report/output/fields.h"

/* What a run is. The record is a struct profile. */
extern const struct field RUN_FIELDS[];

/* The getters of "unattributed" and "buckets". The record is a struct breakdown. */
struct value breakdown_unattributed(const void *record);
void breakdown_buckets(struct field_writer *writer, const void *record);

/* Gives a row's sums of one kind as members, without the zeros. */
void tallies_members(struct field_writer *writer, const struct profile *profile,
                     const struct row *row, enum event_kind kind);

/* The same as an object, for JSON that is not written from a table of fields. */
void json_put_tallies(struct json_writer *json, const char *key, const struct profile *profile,
                      const struct row *row, enum event_kind kind);

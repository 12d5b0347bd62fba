/* The keys that several commands' JSON has in common. */
#pragma once

#include "analyze/metrics/metrics.h"
#include "report/output/json.h"

/* What the run is: "file", "source", "complete", "cores", "machine", "workload" and "options". */
void json_put_identity(struct json_writer *json, const struct profile *profile);

/* "unattributed" and "buckets". */
void json_put_breakdown(struct json_writer *json, const struct breakdown *breakdown);

/* A row's sums of one kind, as an object from name to count. */
void json_put_tallies(struct json_writer *json, const char *key, const struct profile *profile,
                      const struct row *row, enum event_kind kind);

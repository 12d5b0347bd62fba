/* What the rows of a summary and of a roofline have in common: each is about a region, or about one
 * core's part in it. Their records start with a struct region_row. */
#pragma once

#include "analyze/metrics/verdict.h"
#include "report/output/profile_fields.h"
#include "report/summarize/summary.h"

struct region_row {
    const struct field *fields;
    void (*compute)(struct region_row *); /* fills the rest of the record */

    const struct profile *profile;
    const struct region *region;
    struct row row;
    struct verdict verdict;
    const char *kind, *name, *path; /* `path` is set only for JSON and CSV */
    int64_t depth, core;            /* `core` is UNKNOWN_COUNT for all cores together */
    const char *core_name;
    uint32_t core_type; /* that the row's ratios are about, or ALL_CORE_TYPES */
    bool split;         /* rows for each type of core follow, and give the ratios */
};

/* Which region a row is about, and which core. */
extern const struct field REGION_FIELDS[], CORE_FIELDS[];

struct value region_row_verdict(const void *record);

/* Adds a level's mean and maximum: an object in JSON, and else two columns, in whose titles the
 * separator follows the name. `level` may be NULL. */
void level_members(struct field_writer *writer, const char *name, const char *separator,
                   const struct profile_level *level, const struct row *row);

/* Fills the record for its `region`: with one core's part, or with all cores if `part` is NULL. */
void region_row_fill(struct region_row *record, const struct core_part *part);

/* Fills the record for the whole run. */
void region_row_start(struct region_row *record, const struct profile *profile);

/* Writes the keys "total" and "regions". */
void region_rows_json(struct json_writer *json, const struct run *run, struct region_row *record);

/* Writes the same rows as lines. `record` is among `records`. */
void region_rows_csv(struct sheet *sheet, const void *const *records, const struct run *run,
                     struct region_row *record);

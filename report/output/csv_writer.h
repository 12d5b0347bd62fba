/* Writes CSV cell by cell. Failures show in stream_close. */
#pragma once

#include <stdint.h>

#include "report/output/stream.h"

/* Start as `{.stream = stream}`. */
struct csv_writer {
    struct stream *stream;
    bool has_cell;
};

/* NULL, UNKNOWN_COUNT and what is not finite give an empty cell. */
void csv_put_text(struct csv_writer *csv, const char *text);
void csv_put_count(struct csv_writer *csv, int64_t count);
void csv_put_number(struct csv_writer *csv, double number);

void csv_put_flag(struct csv_writer *csv, bool flag);

void csv_put_titles(struct csv_writer *csv, const char *const *titles, size_t count);

/* A column's title in two parts, such as "stall.EXT_LOAD". */
void csv_put_dotted(struct csv_writer *csv, const char *group, const char *name);

void csv_end_row(struct csv_writer *csv);

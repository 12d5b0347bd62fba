/* Reads any of Nsight Compute's CSV layouts, one kernel launch at a time. */
#pragma once

#include <math.h>

#include "base/names.h"
#include "base/text/csv_reader.h"

extern const struct csv_layout NSIGHT_LAYOUT;

/* What a column of the raw page, or a label of the details page, stands for. */
struct nsight_field {
    uint32_t metric; /* or NO_INDEX */
    double scale;
};

struct nsight_reader {
    /* The current launch or, in a summary, the mean of `calls` launches. */
    struct buffer kernel, shape;
    struct buffer device; /* its name, where the file has it */
    uint64_t calls, line;
    double least, greatest; /* of a summary's launches, in seconds; or NaN */
    struct names metrics;   /* in order of first appearance in the file */
    ARRAY(double) values;   /* by metric, in base units; NaN where this launch has none */

    bool cut, failed;

    struct csv_reader csv;
    struct csv_layout layout;
    char mark;
    bool has_row; /* `csv` holds the first row of the next launch */
    ARRAY(struct nsight_field) fields;
    size_t device_place;
    struct names labels;  /* the details page's, numbered as `fields` */
    uint64_t fewest_rows; /* of metrics in any earlier launch, or 0 */
    struct map launches;  /* the hashes of those read so far */
    struct buffer scratch;
};

/* Close the reader whatever this returns. */
bool nsight_reader_open(struct nsight_reader *reader, const struct source *source,
                        struct progress *progress, struct error *error);

/* False at the end, and on an error, which also sets `failed`. */
bool nsight_reader_next(struct nsight_reader *reader, struct error *error);

/* The current launch's value of the first of these metrics, separated by '|', that it has; or NaN.
 */
double nsight_value(const struct nsight_reader *reader, const char *names);

void nsight_reader_close(struct nsight_reader *reader);

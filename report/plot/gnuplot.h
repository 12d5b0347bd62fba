/* Turns a chart into a picture by running gnuplot, without a shell or start-up files. */
#pragma once

#include <sys/types.h>

#include "report/plot/chart.h"

enum picture_format { PICTURE_SVG, PICTURE_PNG, PICTURE_PDF, PICTURE_SCRIPT };

/* By the name's extension, in either case. Standard output gets SVG. */
bool picture_format_of(const char *path, enum picture_format *format, struct error *error);

/* One run of gnuplot. Several can run at once. */
struct picture {
    struct buffer bytes;   /* once finished */
    struct buffer overlay; /* the canvas's */
    bool lacks_gnuplot;    /* it failed because gnuplot is not installed */
    pid_t process;         /* or 0 */
    int output, error_output;
};

/* The input must have passed the chart's check. Release the picture whatever the results. */
bool picture_start(struct picture *picture, const struct chart *chart,
                   const struct chart_input *input, enum picture_format format,
                   struct error *error);
bool picture_finish(struct picture *picture, struct error *error);

/* Safe on one that is all zero. */
void picture_release(struct picture *picture);

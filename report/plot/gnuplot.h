/* Turns a canvas into a picture, by running gnuplot with no shell and none of its start-up files.
 */
#pragma once

#include <sys/types.h>

#include "report/plot/canvas.h"

enum picture_format { PICTURE_SVG, PICTURE_PNG, PICTURE_PDF, PICTURE_SCRIPT };

/* By the name's extension, in either case. Standard output gets SVG. */
bool picture_format_of(const char *path, enum picture_format *format, struct error *error);

/* Several can be under way at once. */
struct picture {
    struct buffer bytes; /* once finished */
    bool lacks_gnuplot;  /* is why it failed */
    pid_t process;       /* or 0 */
    int output, complaints;
};

/* Release the picture whatever the results. */
bool picture_start(struct picture *picture, struct canvas *canvas, enum picture_format format,
                   struct error *error);
bool picture_finish(struct picture *picture, struct error *error);

/* Safe on one that is all zero. */
void picture_release(struct picture *picture);

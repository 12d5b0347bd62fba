/* One colour for each bucket, wherever it is drawn. */
#pragma once

#include "analyze/model/buckets.h"

struct bucket_style {
    const char *colour; /* "#rrggbb" */
    unsigned terminal;  /* the nearest of a terminal's 256 */
    char letter;        /* stands for it where there is no colour */
};

extern const struct bucket_style BUCKET_STYLES[BUCKETS];

/* A series is one quantity that a timeline sums over time: a bucket, a gauge, a unit or one of
 * the user's own amounts. */
#pragma once

#include <math.h>

#include "analyze/model/profile.h"
#include "base/text/number.h"

/* A gauge is the rate of an amount, and is exported as a counter. */
enum gauge { GAUGE_LOADS, GAUGE_STORES, GAUGE_MACS };
enum { GAUGES = GAUGE_MACS + 1 };

enum {
    FIRST_GAUGE_SERIES = BUCKETS,
    FIRST_UNIT_SERIES = FIRST_GAUGE_SERIES + GAUGES,
    MOST_UNIT_SERIES = 48,
    MOST_OWN_SERIES = 32,
    MOST_SERIES = FIRST_UNIT_SERIES + MOST_UNIT_SERIES + MOST_OWN_SERIES,
    NO_SERIES = UINT8_MAX,
};

/* A label is the number of a slice's name: a bucket, a role that stands for all its units, or a
 * measure. */
enum { FIRST_ROLE_LABEL = BUCKETS, FIRST_MEASURE_LABEL = FIRST_ROLE_LABEL + ROLES };

struct series {
    uint8_t *of_measure;
    double *weights;              /* by measure: what an amount is multiplied by */
    uint32_t labels[MOST_SERIES]; /* of the units and the own amounts */
    size_t count;
    size_t first_own;    /* own amounts follow the units */
    size_t own_left_out; /* for want of a series */
    size_t used;         /* the series that some measure adds to */
    size_t units;        /* in the profile */
    bool by_role;        /* there are too many units for a series each */
};

/* `most_units` limits the own amounts too. The caller frees `of_measure` and `weights`, whatever
 * the result. */
bool series_init(struct series *series, const struct profile *profile, size_t most_units,
                 struct error *error);

/* Whether it sums amounts, and so is shown as a counter. */
static inline bool series_is_rate(const struct series *series, size_t index) {
    return index >= series->first_own || (index >= FIRST_GAUGE_SERIES && index < FIRST_UNIT_SERIES);
}

static inline uint64_t series_weigh(double weight, uint64_t amount) {
    return __builtin_expect(weight == 1, 1)
               ? amount
               : (uint64_t)fmin(round((double)amount * weight), 0x1p63);
}

/* "1,024 cycles" or, where events are tasks, "1.02 µs". */
struct number_text length_text(const struct profile *profile, uint64_t cycles);

const char *label_name(const struct profile *profile, uint32_t label);
/* The label's bucket, or "busy". */
const char *label_category(const struct profile *profile, uint32_t label);
/* "exec" or "stall" for a category, since the two may share a name; NULL for other labels. */
const char *label_kind(const struct profile *profile, uint32_t label);

/* How a counter is shown: an amount per cycle on one core, times `scale`, is in `unit`. */
struct gauge_style {
    const char *amount, *name, *unit;
    double scale;
};
struct gauge_style gauge_style(const struct profile *profile, enum gauge gauge);

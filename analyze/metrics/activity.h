/* The parts into which a device's time divides. */
#pragma once

#include "analyze/model/profile.h"

/* The first four add up to the span, and the last two to the idle time. */
enum activity_part {
    ACTIVITY_COMPUTE,
    ACTIVITY_EXPOSED_COMMUNICATION,
    ACTIVITY_COPIES,
    ACTIVITY_IDLE,
    ACTIVITY_HOST_WAIT,
    ACTIVITY_GAPS,
};
enum { ACTIVITY_PARTS = ACTIVITY_GAPS + 1 };

struct activity_words {
    const char *key;   /* in JSON and CSV */
    const char *name;  /* in a sentence */
    const char *title; /* of a column */
};
extern const struct activity_words ACTIVITY_WORDS[ACTIVITY_PARTS];

/* In nanoseconds; UNKNOWN_COUNT for the parts of idle time, if the input has no launches. */
int64_t activity_part(const struct activity *activity, enum activity_part part);

/* NaN for UNKNOWN_COUNT. */
double activity_seconds(int64_t nanoseconds);

/* The sum of each device's span, in seconds. */
double activity_device_seconds(const struct profile *profile);

/* A part's share of that; NaN if it is not known for some device. */
double activity_share(const struct profile *profile, enum activity_part part);

/* Before a comparison: a span cannot be compared with a sum of durations, so if `other` has only
 * that, `profile` loses its start times and gets a note. */
bool activity_make_comparable(struct profile *profile, const struct profile *other,
                              struct error *error);

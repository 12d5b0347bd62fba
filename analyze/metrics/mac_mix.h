/* A row's MACs by the type of their operands, each type held to its own peak. */
#pragma once

#include "analyze/metrics/metrics.h"

enum { MOST_MAC_TYPES = 8 };

struct mac_type {
    const char *name; /* NULL for the MACs whose type the input does not state */
    double peak;      /* of one core, per cycle; NaN if the machine has none for the type */
};

struct mac_mix {
    double macs; /* NaN if the input counts none */
    double peak; /* of one core at this mix: the MACs over the cycles that they need */
    struct mac_type types[MOST_MAC_TYPES]; /* the first few; `peak` covers them all */
    size_t count;
};

/* The type that an amount such as "macs.fp16" counts, or NULL. */
const char *mac_mix_type_of(const struct measure *measure);

struct mac_mix mac_mix_of(const struct profile *profile, const struct row *row);

/* Whether the input can tell one type of MAC from another. */
bool mac_mix_is_stated(const struct profile *profile);

/* Reads a stats.txt one dump at a time, keeping what belongs to compute units. */
#pragma once

#include "analyze/import/gem5/gem5_counters.h"
#include "base/text/lines.h"

struct gem5_unit {
    struct counter_values values; /* of the current dump alone; empty if it is not in the dump */
    struct counter_values since_reset;
};

/* The figures that belong to no unit. NaN if the dump lacks them. */
struct gem5_ticks {
    double since_reset, final, per_second;
    double active;       /* in which any unit of a GPU was active, since the reset */
    double host_seconds; /* that gem5 itself has run since the reset */
};

struct gem5_dumps {
    struct lines lines;
    struct names unit_names; /* "system.cpu3.CUs0" */
    ARRAY(struct gem5_unit) units;
    uint64_t number; /* of the current dump, from 1 */
    uint64_t line;   /* on which it starts */
    bool open;       /* its end has not come: once it is given out, the file is cut short */
    bool not_reset;  /* it included the dump before it, which has been taken out */
    struct gem5_ticks ticks;
    double active_ticks;   /* of the current dump alone, or NaN */
    struct buffer message; /* that the dump carries, if any */
    bool starts_inside;    /* the file starts inside a dump, which is passed over */
    bool failed;

    struct gem5_counters known;
    uint32_t unit;             /* of the last line */
    size_t prefix_words;       /* that a logger put before each line */
    struct names clock_owners; /* a clock may come before the units that show it is the GPU's */
    ARRAY(double) clocks;
};

/* Close the reader whatever this returns. */
bool gem5_dumps_open(struct gem5_dumps *dumps, const struct source *source,
                     struct counters *counters, struct error *error);

/* False at the end, and on an error, which also sets `failed`. */
bool gem5_dumps_next(struct gem5_dumps *dumps, struct error *error);

/* The compute units' clock period, or NaN if the file gives none or several. */
double gem5_dumps_clock_ticks(const struct gem5_dumps *dumps);

/* The compute units' clock, or NaN if the file gives none or several. */
double gem5_dumps_clock_ghz(const struct gem5_dumps *dumps);

void gem5_dumps_close(struct gem5_dumps *dumps);

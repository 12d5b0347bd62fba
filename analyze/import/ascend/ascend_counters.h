/* Keeps Ascend's figures as counters. A ratio is stored times its weight, beside that weight, so
 * that rows add up to a weighted mean in which N/A counts for nothing. */
#pragma once

#include "analyze/import/ascend/ascend_row.h"
#include "analyze/model/profile.h"

struct ascend_counters {
    /* The sum of each figure. For a mean, the next counter is the sum of its weights. */
    uint32_t sums[ASCEND_CORE_TYPES][ASCEND_FIGURES];
    uint32_t weights[ASCEND_CORE_TYPES]; /* the time of each core type */
    size_t stored;                       /* how many counters a row stores */
};

/* Defines the counters, core types and units that the file's columns allow. */
bool ascend_counters_define(struct ascend_counters *own, struct profile *profile,
                            const struct ascend_header *header, struct error *error);

bool ascend_counters_add(const struct ascend_counters *own, const struct ascend_header *header,
                         const struct ascend_row *row, struct counter_values *values,
                         struct error *error);

/* Every other numeric column of an Ascend table, kept as a counter under its own name. */
#pragma once

#include "analyze/import/ascend/ascend_row.h"
#include "analyze/model/profile.h"

struct ascend_extra {
    size_t place, type;
    enum counter_rule rule;
    uint32_t sum, weight; /* `weight` is NO_INDEX unless the column is a mean */
    bool in_percent;      /* its title ends in (%), so that 75% means 75 */
};

/* All zero is empty; give it back with free(extras.columns.items). */
struct ascend_extras {
    ARRAY(struct ascend_extra) columns;
    size_t stored; /* how many values a row needs */
};

/* The reader is at the header, and the known columns' counters are defined. */
bool ascend_extras_define(struct ascend_extras *extras, struct counters *counters,
                          const struct csv_reader *reader, struct error *error);

/* A cell that holds no number counts for nothing. */
bool ascend_extras_add(const struct ascend_extras *extras, const struct csv_reader *reader,
                       const struct ascend_row *row, struct counter_values *values,
                       struct error *error);

/* Columns that held no number in the whole run are text, and are not shown. */
void ascend_extras_hide_text(const struct ascend_extras *extras, struct profile *profile);

/* The columns of msprof's tables, in every spelling. */
#pragma once

#include "base/text/csv_reader.h"

/* Older products have one type of core. Newer ones have cube and vector cores, whose columns start
 * with aic_ and aiv_, and each ratio refers to the cycles of its own type. */
enum { ASCEND_CORE_TYPES = 3 };

/* What each core type may have, in the order of its columns. */
enum ascend_figure {
    ASCEND_VEC,
    ASCEND_MAC,
    ASCEND_SCALAR,
    ASCEND_MTE1,
    ASCEND_MTE2,
    ASCEND_MTE3,
    ASCEND_FIXPIPE,
    ASCEND_PIPES, /* other ratios follow, */
    ASCEND_ICACHE = ASCEND_PIPES,
    ASCEND_RATIOS = ASCEND_ICACHE + 10, /* then bandwidths, which are weighted as ratios are, */
    ASCEND_MEANS = ASCEND_RATIOS + 22,  /* then figures that add up, */
    ASCEND_CYCLES = ASCEND_MEANS,
    ASCEND_TIME,
    ASCEND_FIGURES = ASCEND_TIME + 9, /* then each pipe's time. */
    ASCEND_TYPE_COLUMNS = ASCEND_FIGURES + ASCEND_PIPES,
};

enum ascend_column {
    ASCEND_NAME,
    ASCEND_OP_TYPE,
    ASCEND_TASK_TYPE,
    ASCEND_DURATION_NS,
    ASCEND_DURATION_US,
    ASCEND_DURATION_MS,
    ASCEND_START_NS,
    ASCEND_START_US,
    ASCEND_STREAM,
    ASCEND_DEVICE,
    ASCEND_CORE,
    ASCEND_BLOCK,
    ASCEND_SUB_BLOCK,
    ASCEND_CALLS,
    ASCEND_STEP,
    ASCEND_INPUT_SHAPES,
    ASCEND_INPUT_TYPES,
    ASCEND_INPUT_FORMATS,
    ASCEND_OUTPUT_SHAPES,
    ASCEND_OUTPUT_TYPES,
    ASCEND_OUTPUT_FORMATS,
    ASCEND_LOCAL_L2, /* identifies the table, and is read as an extra column */
    ASCEND_FIRST_FIGURE,
};

static inline size_t ascend_column(size_t type, size_t figure) {
    return ASCEND_FIRST_FIGURE + type * ASCEND_TYPE_COLUMNS + figure;
}

/* What one row of a table is. */
enum ascend_table { ASCEND_NO_TABLE, ASCEND_TASKS, ASCEND_CORES, ASCEND_BLOCKS };

extern const struct csv_layout ASCEND_LAYOUT;

enum ascend_table ascend_table(const struct csv_reader *reader);

/* Whether the file has any of a core type's figures that come before `end`, other than its time. */
bool ascend_has_figures(const struct csv_reader *reader, size_t type, size_t end);

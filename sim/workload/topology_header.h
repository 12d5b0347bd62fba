/* The header of a topology: which column holds what. */
#pragma once

#include "base/text/csv_reader.h"

/* A setting of a window has three columns in a row: for both directions, down, and across. */
enum topology_column {
    COLUMN_NAME,
    COLUMN_TYPE,
    COLUMN_DTYPE,
    COLUMN_SPARSITY,
    COLUMN_BATCH,
    COLUMN_GROUPS,
    COLUMN_REPEATS,
    /* Of matrix products. */
    COLUMN_M,
    COLUMN_N,
    COLUMN_K,
    COLUMN_HEADS,
    /* Of convolutions. */
    COLUMN_CHANNELS,
    COLUMN_FILTERS,
    COLUMN_INPUT,
    COLUMN_HEIGHT,
    COLUMN_WIDTH,
    COLUMN_FILTER,
    COLUMN_FILTER_HEIGHT,
    COLUMN_FILTER_WIDTH,
    COLUMN_STRIDE,
    COLUMN_STRIDE_DOWN,
    COLUMN_STRIDE_ACROSS,
    COLUMN_DILATION,
    COLUMN_DILATION_DOWN,
    COLUMN_DILATION_ACROSS,
    COLUMN_PADDING,
    COLUMN_PADDING_DOWN,
    COLUMN_PADDING_ACROSS,
    COLUMN_OUTPUT,
    COLUMN_OUTPUT_HEIGHT,
    COLUMN_OUTPUT_WIDTH,
    /* Letters that mean a filter's sides only as a pair. */
    COLUMN_R,
    COLUMN_S,
    COLUMNS
};

/* A column that has a title and is not read. */
struct unread_column {
    size_t place;
    char title[128];
    bool may_change_work; /* by its title, such as "Pad Left" or "P" */
};

struct topology_header {
    bool has_convolutions; /* or else matrix products */
    size_t size_count;     /* of a layer in SCALE-Sim's own files */
    ARRAY(struct unread_column) unread_columns;
};

extern const struct csv_layout TOPOLOGY_LAYOUT;

/* Finds the columns in the header of a newly opened reader. Free `unread_columns` whatever this
 * returns. */
bool topology_header_read(struct topology_header *header, struct csv_reader *reader,
                          struct error *error);

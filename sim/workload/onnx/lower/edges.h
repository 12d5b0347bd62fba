/* Which nodes read a value. */
#pragma once

#include "sim/workload/onnx/model.h"

/* How many times nodes read a value's data, and not only its shape. A model's output counts too. */
static inline size_t data_reader_count(const struct onnx_value *value) {
    size_t count = value->is_output;
    for (uint32_t i = 0; i < value->reader_count; i++)
        count += !value->readers[i]->is_constant;
    return count;
}

/* The node that alone reads a value's data, or NULL. */
static inline const struct onnx_node *only_reader(const struct onnx_value *value) {
    enum { MOST_SEARCHED_READERS = 16 }; /* so that time stays linear */
    if (value->is_output || value->reader_count > MOST_SEARCHED_READERS ||
        data_reader_count(value) != 1)
        return NULL;
    struct onnx_node *const *reader = value->readers;
    while ((*reader)->is_constant)
        reader++;
    return *reader;
}

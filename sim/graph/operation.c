#include "sim/graph/operation.h"

#include "base/array.h"
#include "base/limits.h"

bool operation_check_size(const struct operation *operation, struct error *error) {
    const struct sliding_window *window = &operation->window;
    const uint64_t sizes[] = {
        operation->batch,
        operation->rows,
        operation->columns,
        operation->depth,
        MAX(window->height, window->out_height),
        MAX(window->width, window->out_width),
        window->filter_height,
        window->filter_width,
        operation->channels,
        operation->filters,
        operation->queries,
        operation->keys,
        operation->heads,
        operation->head_size,
    };
    double product = 1;
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        product *= (double)MAX(sizes[i], 1);
    return product <= LIMIT_OPERATOR_ELEMENTS ||
           FAIL(error, "the operator is too large: its sizes multiply to more than 2^56");
}

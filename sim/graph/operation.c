#include "sim/graph/operation.h"

#include <inttypes.h>
#include <math.h>

#include "sim/targets/chimera/schedules.h"

/* Keeps every count of elements, bits and MACs within 64 bits. */
static const double MOST_ELEMENTS = 0x1p56;

uint64_t window_inputs(const struct window *window, uint64_t outputs) {
    uint64_t plane = window->height * window->width;
    uint64_t out_plane = window->out_height * window->out_width, rest = outputs % out_plane;
    if (rest == 0)
        return outputs / out_plane * plane;
    /* A band of whole rows or a square patch, whichever has the smaller halo. */
    uint64_t rows = divide_up(rest, window->out_width), side = (uint64_t)ceil(sqrt((double)rest));
    uint64_t span_down = window->filter_height + window->gaps_down;
    uint64_t span_across = window->filter_width + window->gaps_across;
    double band = (double)((rows - 1) * window->stride_down + span_down) * (double)window->width;
    double patch = (double)((side - 1) * window->stride_down + span_down) *
                   (double)((side - 1) * window->stride_across + span_across);
    uint64_t read = (uint64_t)fmin(fmin(band, patch), (double)plane);
    return outputs / out_plane * plane + MAX(read, scale_up(plane, rest, out_plane));
}

static double product(const uint64_t *sizes, size_t count) {
    double result = 1;
    for (size_t i = 0; i < count; i++)
        result *= (double)MAX(sizes[i], 1);
    return result;
}

static bool is_too_large(const struct operation *operation) {
    const struct window *window = &operation->window;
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
    return product(sizes, COUNT_OF(sizes)) > MOST_ELEMENTS;
}

static bool schedule(const struct operation *operation, struct kernel *kernel) {
    switch (operation->kind) {
    case OPERATOR_MATMUL:
        return matmul_write(operation, kernel);
    case OPERATOR_CONVOLUTION:
        return convolution_write(operation, kernel);
    case OPERATOR_DEPTHWISE:
    case OPERATOR_MAX_POOL:
    case OPERATOR_AVERAGE_POOL:
        return planar_write(operation, kernel);
    case OPERATOR_RMS_NORM:
    case OPERATOR_LAYER_NORM:
    case OPERATOR_SOFTMAX:
        return rowwise_write(operation, kernel);
    case OPERATOR_ATTENTION:
        return attention_write(operation, kernel);
    case OPERATOR_EMBEDDING:
        return embedding_write(operation, kernel);
    default:
        return elementwise_write(operation, kernel);
    }
}

bool operation_write(const struct operation *operation, struct kernel *kernel,
                     struct error *error) {
    if (is_too_large(operation))
        return FAIL(error, "the operator is too large: its sizes multiply to more than 2^56");
    kernel->text.size = 0;
    if (!schedule(operation, kernel))
        return FAIL(error,
                    "even its smallest tile does not fit in the machine's %" PRIu64
                    " bytes of OCM and "
                    "%" PRIu64 " bytes of registers a PE; raise ocm_bytes or pe_register_bytes",
                    kernel->ocm_bytes, kernel->register_bytes);
    return buffer_check(&kernel->text, error);
}

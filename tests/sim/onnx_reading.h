/* Reads ONNX files as far as their shapes, for tests. */
#pragma once

#include "sim/workload/onnx/model.h"
#include "tests/support/onnx_writer.h"
#include "tests/support/support.h"

struct reading {
    struct onnx_model model;
    struct notes notes;
    struct error error;
    bool ok;
};

/* `dimensions` is such as "batch=1,seq=128", or empty; they replace those of the options. */
struct reading reading_of(const char *path, const char *dimensions,
                          struct workload_options options);
void reading_release(struct reading *reading);

/* The last value of that name, or NULL. */
const struct onnx_value *reading_find(const struct reading *reading, const char *name);

/* Such as "float[2,3]"; with " = 1,2" after it if the elements are known. */
const char *describe_value(const struct onnx_value *value);

/* Writes the text as "model.onnx" and reads it. Gives the model's outputs, described and joined by
 * "; ", with a line for each note after them; or else the error. */
const char *outputs_with(const char *text, const char *dimensions, struct workload_options options);

static inline const char *outputs_of(const char *text, const char *dimensions) {
    return outputs_with(text, dimensions, (struct workload_options){0});
}

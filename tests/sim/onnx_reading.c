#include "tests/sim/onnx_reading.h"

#include <inttypes.h>

#include "base/buffer.h"

struct reading reading_of(const char *path, const char *dimensions,
                          struct workload_options options) {
    struct dimension_option given[8];
    options.dimensions = given;
    options.dimension_count = 0;
    for (struct text rest = text_of(dimensions); rest.size;) {
        struct text name = text_take_until(&rest, '=');
        require(options.dimension_count < COUNT_OF(given));
        given[options.dimension_count++] =
            (struct dimension_option){name, strtoull(text_take_until(&rest, ',').bytes, NULL, 10)};
    }
    struct reading reading = {0};
    struct source source;
    struct error error;
    assert_ok(source_open(&source, path, &error));
    reading.ok = onnx_model_read(&reading.model, &source, &options, &reading.notes, &reading.error);
    source_close(&source);
    return reading;
}

void reading_release(struct reading *reading) {
    onnx_model_release(&reading->model);
    notes_release(&reading->notes);
}

const struct onnx_value *reading_find(const struct reading *reading, const char *name) {
    struct text wanted = text_of(name);
    for (size_t i = reading->model.values.count; i-- > 0;)
        if (text_equals(reading->model.values.items[i]->name, wanted))
            return reading->model.values.items[i];
    return NULL;
}

const char *describe_value(const struct onnx_value *value) {
    struct buffer text = {0};
    buffer_printf(&text, "%s[", ONNX_TYPES[value->type].name);
    for (int axis = 0; axis < value->shape.rank; axis++)
        buffer_printf(&text, "%s%" PRId64, axis ? "," : "", value->shape.sizes[axis]);
    buffer_append_text(&text, "]");
    for (int64_t i = 0; value->numbers && i < onnx_elements(&value->shape); i++)
        buffer_printf(&text, "%s%g", i ? "," : " = ", value->numbers[i]);
    buffer_text(&text);
    return keep(text.bytes);
}

const char *outputs_with(const char *text, const char *dimensions,
                         struct workload_options options) {
    struct reading reading = reading_of(onnx_write("model.onnx", text), dimensions, options);
    struct buffer result = {0};
    if (!reading.ok)
        buffer_append_text(&result, reading.error.message);
    for (size_t i = 0; reading.ok && i < reading.model.outputs.count; i++)
        buffer_printf(&result, "%s%s", i ? "; " : "",
                      describe_value(reading.model.outputs.items[i]));
    for (size_t i = 0; i < reading.notes.count; i++)
        buffer_printf(&result, "\n%s", reading.notes.items[i]);
    reading_release(&reading);
    buffer_text(&result);
    return keep(result.bytes);
}

#include "tests/bench/onnx_models.h"

#include <stdio.h>
#include <string.h>

#include "base/buffer.h"
#include "tests/bench/harness.h"
#include "tests/support/onnx_writer.h"

/* A model's text. Its tensors are numbered: t0 is the input. */
struct model {
    struct buffer text;
    char path[64]; /* of the module being added */
    int last;
};

/* Adds a node, such as "Relu(t%d)", and returns the number of its output. */
PRINTF_LIKE(2, 3) static int add(struct model *model, const char *format, ...) {
    model->last++;
    buffer_printf(&model->text, "%s/%.*s_%d: t%d = ", model->path, (int)strcspn(format, "("),
                  format, model->last, model->last);
    BUFFER_PRINTF_ARGUMENTS(&model->text, format);
    buffer_append_text(&model->text, "\n");
    return model->last;
}

PRINTF_LIKE(2, 3) static int add_weights(struct model *model, const char *sizes, ...) {
    buffer_printf(&model->text, "embedded t%d float[", ++model->last);
    BUFFER_PRINTF_ARGUMENTS(&model->text, sizes);
    buffer_append_text(&model->text, "]\n");
    return model->last;
}

static void write_model(struct model *model, const char *path) {
    buffer_printf(&model->text, "output t%d\n", model->last);
    if (model->text.failed)
        bench_fail("out of memory");
    onnx_write(path, buffer_text(&model->text));
    buffer_release(&model->text);
}

static int add_conv(struct model *model, int input, int channels, int filters, int side,
                    int stride) {
    int weights = add_weights(model, "%d,%d,%d,%d", filters, channels, side, side);
    int bias = add_weights(model, "%d", filters), pad = side / 2;
    return add(model, "Conv(t%d, t%d, t%d) strides=[%d,%d] pads=[%d,%d,%d,%d]", input, weights,
               bias, stride, stride, pad, pad, pad, pad);
}

static int add_relu(struct model *model, int input) {
    return add(model, "Relu(t%d)", input);
}

void onnx_models_write_resnet50(const char *path) {
    static const int BLOCKS[] = {3, 4, 6, 3};
    struct model model = {0};
    buffer_append_text(&model.text, "input t0 float[batch,3,224,224]\n");
    int x = add_relu(&model, add_conv(&model, 0, 3, 64, 7, 2)), channels = 64;
    x = add(&model, "MaxPool(t%d) kernel_shape=[3,3] strides=[2,2] pads=[1,1,1,1]", x);
    for (int stage = 0; stage < (int)COUNT_OF(BLOCKS); stage++) {
        for (int block = 0, width = 64 << stage; block < BLOCKS[stage]; block++) {
            snprintf(model.path, sizeof model.path, "/layer%d/block%d", stage + 1, block);
            int stride = stage > 0 && block == 0 ? 2 : 1;
            int y = add_relu(&model, add_conv(&model, x, channels, width, 1, 1));
            y = add_relu(&model, add_conv(&model, y, width, width, 3, stride));
            y = add_conv(&model, y, width, 4 * width, 1, 1);
            if (block == 0)
                x = add_conv(&model, x, channels, 4 * width, 1, stride);
            x = add_relu(&model, add(&model, "Add(t%d, t%d)", y, x));
            channels = 4 * width;
        }
    }
    snprintf(model.path, sizeof model.path, "/head");
    x = add(&model, "Flatten(t%d)", add(&model, "GlobalAveragePool(t%d)", x));
    add(&model, "Gemm(t%d, t%d) transB=1", x, add_weights(&model, "1000,%d", channels));
    write_model(&model, path);
}

enum { LAYERS = 20, WIDTH = 1024 };

static int add_linear(struct model *model, int input, int from, int to) {
    int product = add(model, "MatMul(t%d, t%d)", input, add_weights(model, "%d,%d", from, to));
    return add(model, "Add(t%d, t%d)", product, add_weights(model, "%d", to));
}

/* As exporters do, it works the new shape out from the old one. */
static int add_reshape(struct model *model, int input, const char *last_sizes) {
    int kept = add(model, "Slice(t%d, zero, two)", add(model, "Shape(t%d)", input));
    return add(model, "Reshape(t%d, t%d)", input,
               add(model, "Concat(t%d, %s) axis=0", kept, last_sizes));
}

static int add_heads(struct model *model, int input, const char *order) {
    int split = add_reshape(model, add_linear(model, input, WIDTH, WIDTH), "heads");
    return add(model, "Transpose(t%d) perm=[%s]", split, order);
}

static int add_residual(struct model *model, int input, int branch) {
    int sum = add(model, "Add(t%d, t%d)", input, branch);
    return add(model, "LayerNormalization(t%d, t%d)", sum, add_weights(model, "%d", WIDTH));
}

void onnx_models_write_transformer(const char *path) {
    struct model model = {0};
    buffer_printf(
        &model.text,
        "opset 20\ninput t0 float[batch,128,%d]\nconst zero int64[1] = 0\n"
        "const two int64[1] = 2\nconst heads int64[2] = -1,64\nconst rest int64[1] = -1\n",
        WIDTH);
    for (int layer = 0, x = 0; layer < LAYERS; layer++) {
        snprintf(model.path, sizeof model.path, "/layer.%d/attention", layer);
        int queries = add_heads(&model, x, "0,2,1,3"), keys = add_heads(&model, x, "0,2,3,1");
        int values = add_heads(&model, x, "0,2,1,3");
        int y = add(&model, "Softmax(t%d)", add(&model, "MatMul(t%d, t%d)", queries, keys));
        y = add(&model, "Transpose(t%d) perm=[0,2,1,3]",
                add(&model, "MatMul(t%d, t%d)", y, values));
        x = add_residual(&model, x,
                         add_linear(&model, add_reshape(&model, y, "rest"), WIDTH, WIDTH));
        snprintf(model.path, sizeof model.path, "/layer.%d/mlp", layer);
        y = add(&model, "Gelu(t%d)", add_linear(&model, x, WIDTH, 4 * WIDTH));
        x = add_residual(&model, x, add_linear(&model, y, 4 * WIDTH, WIDTH));
    }
    write_model(&model, path);
}

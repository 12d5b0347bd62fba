/* Gives the main graph's inputs their sizes, from --dim, --shape and --batch. */
#include <inttypes.h>
#include <math.h>

#include "base/text/number.h"
#include "sim/workload/onnx/builder.h"
#include "sim/workload/onnx/expression.h"

enum { UNBOUND = -1 };

struct symbol {
    int64_t size;
    bool only_leads; /* it is only ever the first of several axes */
    bool is_derived; /* arithmetic on other symbols */
};

struct binder {
    struct builder *builder;
    struct error *error;
    struct names names; /* of the inputs' symbols */
    ARRAY(struct symbol) symbols;
    struct buffer unbound; /* the options that are still needed */
    bool has_batch;
};

/* The size that a --dim gives a name, or UNBOUND. One --dim has only one kind of use. */
static int64_t use_dimension(const struct builder *builder, struct text name,
                             enum dimension_use use) {
    for (size_t i = 0; i < builder->options->dimension_count; i++) {
        enum dimension_use *earlier = &builder->dimension_uses[i];
        if (text_equals(builder->options->dimensions[i].name, name) &&
            (*earlier == DIMENSION_UNUSED || *earlier == use)) {
            *earlier = use;
            return (int64_t)builder->options->dimensions[i].size;
        }
    }
    return UNBOUND;
}

/* A language model may size its rotary table by the largest of its input of positions. Those go on
 * from the end of the KV cache, whose length is its last axis but one. Otherwise UNBOUND. */
static int64_t last_position(struct builder *builder, const struct onnx_value *value) {
    const struct onnx_node *node = value->producer;
    if (!node || node->type != ONNX_ReduceMax)
        return UNBOUND;
    const struct onnx_value *positions = node->inputs[0];
    if (!positions->is_input || ONNX_TYPES[positions->type].is_float ||
        positions->shape.rank == 0 || !strcasestr(positions->name.bytes, "position"))
        return UNBOUND;
    builder->assumed_positions = positions;
    return builder->cache_length + positions->shape.sizes[positions->shape.rank - 1] - 1;
}

bool builder_apply_dimension(struct builder *builder, struct onnx_value *value) {
    if (value->numbers || onnx_elements(&value->shape) != 1)
        return true;
    int64_t given = use_dimension(builder, value->name, DIMENSION_IS_VALUE);
    if (given == UNBOUND && (given = last_position(builder, value)) == UNBOUND)
        return true;
    double *number = BUILDER_ALLOCATE(builder, double, 1);
    if (!number)
        return false;
    *number = (double)given;
    value->numbers = number;
    value->is_constant = true;
    return true;
}

bool builder_check_dimensions(const struct builder *builder) {
    for (size_t i = 0; i < builder->options->dimension_count; i++)
        if (builder->dimension_uses[i] == DIMENSION_UNUSED)
            return FAIL(builder->error, "--dim %.*s: its inputs have no such symbol; they have %s",
                        TEXT_SHOWN(builder->options->dimensions[i].name),
                        builder->symbol_list.size ? builder->symbol_list.bytes : "none");
    return true;
}

/* NULL if the axis has no symbol. */
static struct symbol *find_symbol(const struct binder *binder, struct text name) {
    uint32_t index = names_find(&binder->names, 0, name.bytes, name.size);
    return index == NO_INDEX ? NULL : &binder->symbols.items[index];
}

static struct text symbol_name(const struct binder *binder, size_t index) {
    return (struct text){binder->names.list.items[index].text,
                         binder->names.list.items[index].size};
}

/* Axes that are all called "?" or "None" need not be equal, so those count as unnamed. */
static struct text name_of_axis(const struct binder *binder, struct written_size axis) {
    struct text name = text_trim(onnx_name_text(binder->builder->model, axis.symbol));
    bool is_unnamed = axis.size >= 0 || text_equals(name, text_of("?")) ||
                      text_equals(name, text_of("None")) || text_equals(name, text_of("-1"));
    return is_unnamed ? text_of("") : name;
}

static bool collect_symbols(struct binder *binder, const struct written_input *input) {
    for (size_t axis = 0; axis < input->sizes.count; axis++) {
        struct text name = name_of_axis(binder, input->sizes.items[axis]);
        uint32_t index;
        if (name.size == 0)
            continue;
        if (!names_add(&binder->names, 0, name.bytes, name.size, &index, binder->error))
            return false;
        if (index == binder->symbols.count) {
            int64_t given = use_dimension(binder->builder, name, DIMENSION_IS_SYMBOL);
            buffer_printf_item(&binder->builder->symbol_list, "%.*s", TEXT_SHOWN(name));
            if (!ARRAY_PUSH(&binder->symbols, binder->error, (struct symbol){.size = given}))
                return false;
            binder->symbols.items[index].only_leads = axis == 0 && input->sizes.count > 1;
        }
        binder->symbols.items[index].only_leads &= axis == 0;
    }
    return true;
}

static bool bind_batch(struct binder *binder, int64_t *size) {
    int64_t batch = (int64_t)MIN(binder->builder->options->batch, INT32_MAX);
    binder->has_batch = true;
    if (*size == UNBOUND)
        *size = MAX(batch, 1);
    return batch == 0 || *size == batch ||
           FAIL(binder->error, "--batch is %" PRId64 ", but --dim or --shape makes it %" PRId64,
                batch, *size);
}

/* An open, unnamed first axis of several is the batch. */
static bool is_unnamed_batch(const struct binder *binder, const struct written_input *input,
                             size_t axis) {
    return axis == 0 && input->sizes.count > 1 && input->sizes.items[0].size < 0 &&
           name_of_axis(binder, input->sizes.items[0]).size == 0;
}

/* A --shape must agree with the file, and binds the symbols of its axes. */
static bool match_shape(struct binder *binder, const struct written_input *input,
                        const struct onnx_shape *shape) {
    if (input->has_shape && input->sizes.count != (size_t)shape->rank)
        return FAIL(binder->error, "the input has %zu axes", input->sizes.count);
    for (size_t axis = 0; axis < input->sizes.count; axis++) {
        struct text name = name_of_axis(binder, input->sizes.items[axis]);
        struct symbol *symbol = find_symbol(binder, name);
        int64_t fixed = input->sizes.items[axis].size, size = shape->sizes[axis];
        if (fixed >= 0 && fixed != size)
            return FAIL(binder->error, "the model fixes axis %zu at %" PRId64, axis, fixed);
        if (symbol && symbol->size != UNBOUND && symbol->size != size)
            return FAIL(binder->error, "axis %zu is %.*s, which is %" PRId64 " already", axis,
                        TEXT_SHOWN(name), symbol->size);
        if (symbol)
            symbol->size = size;
        else if (is_unnamed_batch(binder, input, axis) && !bind_batch(binder, &size))
            return false;
    }
    return true;
}

/* Sets the input's type too, which marks it as having its shape. */
static bool apply_shape(struct binder *binder, const struct shape_option *option,
                        const struct operand *inputs) {
    const struct onnx_body *graph = &binder->builder->file.graph;
    for (size_t i = 0; i < graph->inputs.count; i++) {
        struct onnx_value *value = inputs[i].tensor;
        if (!value || !text_equals(value->name, option->input))
            continue;
        value->type = graph->inputs.items[i].type;
        for (size_t axis = 0; axis < option->rank; axis++)
            onnx_shape_add(&value->shape, (int64_t)option->sizes[axis]);
        return match_shape(binder, &graph->inputs.items[i], &value->shape);
    }
    struct buffer names = {0};
    for (size_t i = 0; i < graph->inputs.count; i++)
        if (inputs[i].tensor)
            buffer_printf_item(&names, "%.*s", TEXT_SHOWN(inputs[i].tensor->name));
    if (buffer_check(&names, binder->error))
        error_set(binder->error, "there is no such input; the inputs are %s", buffer_text(&names));
    buffer_release(&names);
    return false;
}

/* A symbol that is not yet bound counts as NaN. One that stands only inside arithmetic needs a
 * --dim. */
static bool look_up_symbol(void *context, struct text name, double *size) {
    const struct binder *binder = context;
    const struct symbol *symbol = find_symbol(binder, name);
    int64_t bound =
        symbol ? symbol->size : use_dimension(binder->builder, name, DIMENSION_IS_SYMBOL);
    *size = bound == UNBOUND ? NAN : (double)bound;
    return symbol || bound != UNBOUND;
}

/* "batch_size" says what it is. Exporters' own names, such as "N", "s0" and "unk__7", stand for the
 * batch where they only lead. */
static bool is_batch(const char *name, const struct symbol *symbol) {
    bool is_made_up = text_match(text_of(name), "n|b|bs|bsz") || strstr(name, "unk_") ||
                      strcasestr(name, "dynamic") ||
                      (name[0] == 's' && name[1] && !name[1 + strspn(name + 1, "0123456789")]);
    bool is_arithmetic = strpbrk(name, "*+/") || strstr(name, " x ");
    return (strcasestr(name, "batch") && !is_arithmetic) || (is_made_up && symbol->only_leads);
}

static bool bind_symbols(struct binder *binder) {
    double size;
    for (size_t i = 0; i < binder->symbols.count; i++) {
        struct symbol *symbol = &binder->symbols.items[i];
        const char *name = symbol_name(binder, i).bytes;
        symbol->is_derived = (strpbrk(name, "+-*/(") || text_is_digit(*name)) &&
                             expression_evaluate(text_of(name), look_up_symbol, binder, &size);
        if (!symbol->is_derived && is_batch(name, symbol) && !bind_batch(binder, &symbol->size))
            return false;
    }
    for (size_t i = 0; i < binder->symbols.count; i++) {
        struct symbol *symbol = &binder->symbols.items[i];
        struct text name = symbol_name(binder, i);
        if (symbol->size != UNBOUND)
            continue;
        if (symbol->is_derived) {
            expression_evaluate(name, look_up_symbol, binder, &size);
            symbol->size = onnx_to_integer(size);
        } else {
            const char *quote = strpbrk(name.bytes, " *()?") ? "'" : "";
            buffer_printf(&binder->unbound, " --dim %s%.*s=N%s", quote, TEXT_SHOWN(name), quote);
        }
    }
    return true;
}

/* An open axis without a name needs a --shape, unless it is the batch. */
static void size_input(struct binder *binder, const struct written_input *input,
                       struct onnx_value *value) {
    bool needs_shape = !input->has_shape;
    value->type = input->type;
    for (size_t axis = 0; axis < input->sizes.count; axis++) {
        struct written_size written = input->sizes.items[axis];
        const struct symbol *symbol = find_symbol(binder, name_of_axis(binder, written));
        int64_t size = symbol ? symbol->size : MAX(written.size, UNBOUND);
        if (is_unnamed_batch(binder, input, axis))
            bind_batch(binder, &size);
        needs_shape |= !symbol && size == UNBOUND;
        onnx_shape_add(&value->shape, size);
    }
    if (!needs_shape)
        return;
    buffer_printf(&binder->unbound, " --shape %.*s=%s", TEXT_SHOWN(value->name),
                  input->has_shape ? "" : "NxN...");
    for (int axis = 0; axis < value->shape.rank; axis++) {
        int64_t size = value->shape.sizes[axis];
        buffer_printf(&binder->unbound, "%s%s", axis ? "x" : "",
                      size == UNBOUND ? "N" : number_plain(size).text);
    }
}

static bool add_inputs(struct binder *binder, struct operand *inputs) {
    struct builder *builder = binder->builder;
    struct onnx_model *model = builder->model;
    const struct onnx_body *graph = &builder->file.graph;
    for (size_t i = 0; i < graph->initializers.count; i++)
        builder->operands[graph->initializers.items[i].name].is_defined = true;
    for (size_t i = 0; i < graph->inputs.count; i++) {
        const struct written_input *input = &graph->inputs.items[i];
        struct text name = onnx_name_text(model, input->name);
        if (builder->operands[input->name].is_defined)
            continue;
        if (input->type == ONNX_UNDEFINED)
            return FAIL(binder->error, "input \"%.*s\" is not a tensor of a known type",
                        TEXT_SHOWN(name));
        struct onnx_value *value = builder_add_value(builder, name);
        if (!value || !ARENA_PUSH(&model->arena, &model->inputs, binder->error, value) ||
            !collect_symbols(binder, input))
            return false;
        value->is_input = true;
        inputs[i] = operand_of(value);
    }
    buffer_text(&builder->symbol_list);
    return buffer_check(&builder->symbol_list, binder->error);
}

static bool bind_inputs(struct binder *binder, struct operand *inputs) {
    struct builder *builder = binder->builder;
    const struct onnx_body *graph = &builder->file.graph;
    if (!add_inputs(binder, inputs))
        return false;
    const struct workload_options *options = builder->options;
    for (size_t i = 0; i < options->shape_count; i++)
        if (!apply_shape(binder, &options->shapes[i], inputs))
            return FAIL_AT(binder->error, "--shape %.*s", TEXT_SHOWN(options->shapes[i].input));
    if (!bind_symbols(binder))
        return false;
    for (size_t i = 0; i < graph->inputs.count; i++)
        if (inputs[i].tensor && inputs[i].tensor->type == ONNX_UNDEFINED)
            size_input(binder, &graph->inputs.items[i], inputs[i].tensor);
    if (!buffer_check(&binder->unbound, binder->error))
        return false;
    if (binder->unbound.size)
        return FAIL(binder->error, "some sizes of its inputs are not fixed; give%s",
                    buffer_text(&binder->unbound));
    if (options->batch && !binder->has_batch)
        return FAIL(binder->error, "--batch: its inputs leave no batch size open");
    for (size_t i = 0; i < builder->model->inputs.count; i++) {
        struct onnx_value *value = builder->model->inputs.items[i];
        if (!onnx_value_check(value, binder->error) || !builder_apply_dimension(builder, value))
            return FAIL_AT(binder->error, "input \"%.*s\"", TEXT_SHOWN(value->name));
        if (value->shape.rank >= 4 &&
            (strcasestr(value->name.bytes, "past") || strcasestr(value->name.bytes, "cache")))
            builder->cache_length =
                MAX(builder->cache_length, value->shape.sizes[value->shape.rank - 2]);
    }
    return true;
}

bool builder_make_inputs(struct builder *builder, struct operand *inputs) {
    struct binder binder = {.builder = builder, .error = builder->error};
    builder->dimension_uses =
        BUILDER_ALLOCATE(builder, enum dimension_use, builder->options->dimension_count);
    bool ok = builder->dimension_uses && bind_inputs(&binder, inputs);
    names_release(&binder.names);
    free(binder.symbols.items);
    buffer_release(&binder.unbound);
    return ok;
}

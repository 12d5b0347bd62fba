#include "analyze/import/shapes/work.h"

#include <stdio.h>

#include "analyze/metrics/metrics.h"
#include "analyze/model/builder.h"
#include "base/text/number.h"

/* No real call comes near this, and a double holds every whole number up to it. */
#define MOST_WORK 0x1p53

struct call {
    struct operands inputs, outputs;
    struct text values;
    size_t first, second; /* the rule's */
};

static bool is_true(struct text value) {
    return text_match(value, "True|1");
}

/* Counted from the end: 1 is the last. A dimension that the operand lacks is 1. */
static double last_dim(const struct operand *operand, size_t place) {
    return place <= operand->rank ? operand->dims[operand->rank - place] : 1;
}

static double bytes_of(const struct operands *operands, size_t count) {
    double bytes = 0;
    for (size_t i = 0; i < count; i++)
        bytes += operands->items[i].bytes;
    return bytes;
}

/* For a call whose one output has the type of the operand `like`. */
static struct work make_work(const struct operand *like, double macs, double vector_ops,
                             double read, double output_elements) {
    return (struct work){{macs, vector_ops, read, output_elements * like->bytes / like->elements},
                         like->type};
}

/* ---- PyTorch, which records no outputs ---- */

/* The factors are the operands `first` and the next. A bias comes before them. */
static bool torch_product(struct work *work, const struct call *call) {
    const struct operand *left = &call->inputs.items[call->first], *right = left + 1;
    double output = left->elements / last_dim(left, 1) * last_dim(right, 1);
    *work = make_work(left, output * last_dim(left, 1), call->first > 0 ? output : 0,
                      bytes_of(&call->inputs, call->first + 2), output);
    return left->rank >= 2 && left->rank == right->rank && last_dim(left, 1) == last_dim(right, 2);
}

/* One number stands for every axis. NaN if the argument is not recorded. */
static double axis_value(const struct call *call, size_t argument, size_t axis) {
    double numbers[MOST_RANK];
    size_t count = operands_numbers(operands_item(call->values, argument), numbers);
    return count == 0 ? NAN : numbers[MIN(axis, count - 1)];
}

static bool torch_convolution(struct work *work, const struct call *call) {
    enum { BIAS = 2, STRIDE, PADDING, DILATION, TRANSPOSED, OUTPUT_PADDING, GROUPS };
    const struct operand *input = call->inputs.items, *weights = input + 1;
    bool transposed = is_true(operands_item(call->values, TRANSPOSED));
    double output = input->dims[0] * (transposed ? weights->dims[1] * axis_value(call, GROUPS, 0)
                                                 : weights->dims[0]);
    for (size_t axis = 0; axis + 2 < input->rank; axis++) {
        double size = input->dims[axis + 2], stride = axis_value(call, STRIDE, axis);
        double margin = axis_value(call, DILATION, axis) * (weights->dims[axis + 2] - 1) + 1 -
                        2 * axis_value(call, PADDING, axis);
        output *= transposed ? (size - 1) * stride + margin + axis_value(call, OUTPUT_PADDING, axis)
                             : floor((size - margin) / stride) + 1;
    }
    double macs = (transposed ? input->elements : output) * (weights->elements / weights->dims[0]);
    *work = make_work(input, macs, input[BIAS].rank ? output : 0, bytes_of(&call->inputs, BIAS + 1),
                      output);
    return input->rank > 2 && input->rank == weights->rank;
}

/* The mask says which gradients are made: the input's, and the weights'. */
static bool torch_convolution_backward(struct work *work, const struct call *call) {
    enum { TRANSPOSED = 7, MASK = 10 };
    const struct operand *gradient = call->inputs.items, *input = gradient + 1,
                         *weights = gradient + 2;
    struct text mask = operands_item(call->values, MASK);
    double of_input = is_true(text_take_until(&mask, ','));
    double of_weights = is_true(text_take_until(&mask, ','));
    double macs = (is_true(operands_item(call->values, TRANSPOSED)) ? input : gradient)->elements *
                  (weights->elements / weights->dims[0]);
    *work = make_work(gradient, (of_input + of_weights) * macs, 0,
                      gradient->bytes + of_input * weights->bytes + of_weights * input->bytes,
                      of_input * input->elements + of_weights * weights->elements);
    return of_input + of_weights > 0;
}

/* Query, key and value are [batch, heads, tokens, size], from the operand `first` on. `second` is
 * the argument is_causal. The backward pass, whose gradient comes first, has five products. */
static bool torch_attention(struct work *work, const struct call *call) {
    const struct operand *query = &call->inputs.items[call->first], *key = query + 1,
                         *value = query + 2;
    double queries = last_dim(query, 2), keys = last_dim(key, 2), corner = fmin(queries, keys);
    double pairs = is_true(operands_item(call->values, call->second))
                       ? corner * corner / 2 + (queries - corner) * keys
                       : queries * keys;
    double heads = last_dim(query, 4) * last_dim(query, 3);
    double size = last_dim(query, 1), value_size = last_dim(value, 1);
    if (call->first == 0)
        *work = make_work(query, heads * pairs * (size + value_size), 0, bytes_of(&call->inputs, 3),
                          heads * queries * value_size);
    else
        *work = make_work(query, heads * pairs * (3 * size + 2 * value_size), 0,
                          bytes_of(&call->inputs, 5),
                          query->elements + key->elements + value->elements);
    return query->rank == 4 && key->rank == 4 && value->rank == 4;
}

/* The first `first` operands broadcast to the output. */
static bool torch_elementwise(struct work *work, const struct call *call) {
    const struct operand *largest = call->inputs.items;
    double output = 1;
    for (size_t place = 1; place <= MOST_RANK; place++) {
        double size = 1;
        for (const struct operand *at = call->inputs.items; at < call->inputs.items + call->first;
             at++) {
            size = fmax(size, last_dim(at, place));
            largest = at->bytes > largest->bytes ? at : largest;
        }
        output *= size;
    }
    *work = make_work(largest, 0, output, bytes_of(&call->inputs, call->first), output);
    return true;
}

static bool torch_copy(struct work *work, const struct call *call) {
    const struct operand *to = call->inputs.items, *from = to + 1;
    *work = make_work(to, 0, to->elements, from->bytes, to->elements);
    return true;
}

/* ---- ONNX Runtime and Ascend's tables, which record outputs but no attributes ---- */

/* Every listed tensor moves once, and each element of the largest takes one operation. */
static bool listed_pass(struct work *work, const struct call *call) {
    *work = (struct work){{0, fmax(call->inputs.items->elements, call->outputs.items->elements),
                           bytes_of(&call->inputs, call->inputs.count),
                           bytes_of(&call->outputs, call->outputs.count)},
                          call->inputs.items->type};
    return call->inputs.count > 0 && call->outputs.items->rank > 0;
}

/* Of a matrix, transposed or not, the side that is not `known`; or NaN. */
static double other_side(const struct operand *matrix, double known) {
    return last_dim(matrix, 2) == known   ? last_dim(matrix, 1)
           : last_dim(matrix, 1) == known ? last_dim(matrix, 2)
                                          : NAN;
}

/* ONNX Runtime does not list weights that it has packed in advance. */
static bool listed_product(struct work *work, const struct call *call) {
    const struct operand *left = call->inputs.items, *right = left + 1;
    const struct operand *output = call->outputs.items;
    double depth = other_side(left, last_dim(output, 2)), columns = last_dim(output, 1);
    if (isnan(depth) && right->rank >= 2)
        depth = other_side(right, columns);
    bool listed = listed_pass(work, call), has_weights = false;
    for (size_t i = 1; i < call->inputs.count; i++)
        has_weights |= left[i].rank >= 2 && left[i].elements >= depth * columns;
    work->amounts[WORK_MACS] = output->elements * depth;
    work->amounts[WORK_VECTOR_OPS] = 0;
    if (!has_weights)
        work->amounts[WORK_READ] += depth * columns * left->bytes / left->elements;
    return listed && output->rank >= 2;
}

enum { THE_OUTPUT = MOST_OPERANDS };

static const struct operand *listed_operand(const struct call *call, size_t index) {
    return index == THE_OUTPUT ? call->outputs.items : &call->inputs.items[index];
}

/* Each weight of the operand `second` is used once for each pixel of the operand `first`. */
static bool listed_convolution(struct work *work, const struct call *call) {
    const struct operand *images = listed_operand(call, call->first);
    const struct operand *weights = listed_operand(call, call->second);
    bool listed = listed_pass(work, call);
    work->amounts[WORK_MACS] = images->elements / images->channels * weights->elements;
    work->amounts[WORK_VECTOR_OPS] = 0;
    work->type = weights->type;
    return listed && images->rank > 2 && weights->rank > 2;
}

/* ---- The operators ---- */

struct rule {
    const char *types; /* for text_match(), to which "add_" is "add" */
    bool (*estimate)(struct work *work, const struct call *call);
    size_t first, second;
};

/* Those that only call others, as linear and matmul do, are left to the ones that they call. */
static const struct rule TORCH_RULES[] = {
    {"mm|bmm|_int_mm|_scaled_mm", .estimate = torch_product, 0},
    {"addmm|baddbmm|_addmm_activation", .estimate = torch_product, 1},
    {"convolution", .estimate = torch_convolution},
    {"convolution_backward", .estimate = torch_convolution_backward},
    {"_scaled_dot_product_flash_attention|_scaled_dot_product_flash_attention_for_cpu",
     .estimate = torch_attention, 0, 4},
    {"_scaled_dot_product_efficient_attention|_scaled_dot_product_cudnn_attention",
     .estimate = torch_attention, 0, 6},
    {"_scaled_dot_product_flash_attention_backward|"
     "_scaled_dot_product_efficient_attention_backward",
     .estimate = torch_attention, 1, 11},
    {"_scaled_dot_product_cudnn_attention_backward", .estimate = torch_attention, 1, 14},
    {"relu|clamp|clamp_min|gelu|silu|sigmoid|tanh|exp|log|sqrt|rsqrt|neg|abs|_softmax|_log_softmax|"
     "native_layer_norm|native_group_norm|native_batch_norm|cudnn_batch_norm|miopen_batch_norm",
     .estimate = torch_elementwise, 1},
    {"add|sub|mul|div|pow|maximum|minimum|threshold_backward|gelu_backward|silu_backward|"
     "sigmoid_backward|tanh_backward|_softmax_backward_data|_log_softmax_backward_data|"
     "native_layer_norm_backward",
     .estimate = torch_elementwise, 2},
    {"addcmul|addcdiv|where", .estimate = torch_elementwise, 3},
    {"copy_", .estimate = torch_copy},
    {0},
};

/* Operators that touch only a part of an input, as Gather and Slice do, have no rule. */
static const struct rule LISTED_RULES[] = {
    {"MatMul|MatMulV2|MatMulV3|BatchMatMul|BatchMatMulV2|BatchMatMulV3|Gemm|FusedGemm|FusedMatMul|"
     "MatMulInteger|QuantBatchMatmulV3",
     .estimate = listed_product},
    {"Conv|FusedConv|Conv2D|Conv3D", .estimate = listed_convolution, THE_OUTPUT, 1},
    {"ConvTranspose", .estimate = listed_convolution, 0, 1},
    {"Conv2DBackpropInput|Conv3DBackpropInput", .estimate = listed_convolution, 2, 1},
    {"Conv2DBackpropFilter|Conv3DBackpropFilter", .estimate = listed_convolution, 2, THE_OUTPUT},
    {"Add|Sub|Mul|Div|RealDiv|Pow|Pows|Addcmul|Neg|Abs|Exp|Log|Sqrt|Square|Reciprocal|Erf|Cos|Sin|"
     "Clip|Where|Cast|Relu|ReluGrad|LeakyRelu|Gelu|FastGelu|BiasGelu|Sigmoid|Tanh|SwiGlu|"
     "SwiGluGrad|"
     "Softmax|SoftmaxV2|LogSoftmax|LogSoftmaxV2|LogSoftmaxGrad|ScaledMaskedSoftmax|"
     "LayerNormalization|SkipLayerNormalization|LayerNormV3|BatchNormalization|RmsNorm|RmsNormGrad|"
     "RotaryPositionEmbedding|DropOutDoMask|ReduceSum|ReduceSumD|ReduceMean|MaxPool|AveragePool|"
     "GlobalAveragePool|MaxPoolWithArgmaxV1|MaxPoolGradWithArgmaxV1|Transpose|TransData|TensorMove|"
     "ReorderInput|ReorderOutput|Concat|ConcatD|ApplyAdamW|ApplyAdamWV2",
     .estimate = listed_pass},
    {0},
};

bool work_from_shapes(struct work *work, const struct recorded_call *recorded) {
    struct text type = recorded->type;
    if (recorded->inputs.dims.size == 0)
        return false;
    const struct rule *rule = text_take(&type, "aten::") ? TORCH_RULES : LISTED_RULES;
    while (rule->types && !text_match(type, rule->types))
        rule++;
    if (!rule->types)
        return false;
    struct call call = {.values = recorded->values, .first = rule->first, .second = rule->second};
    operands_parse(&call.inputs, &recorded->inputs);
    operands_parse(&call.outputs, &recorded->outputs);
    bool sound = rule->estimate(work, &call);
    for (size_t i = 0; i < WORK_AMOUNTS; i++)
        sound = sound && work->amounts[i] >= 0 && work->amounts[i] < MOST_WORK;
    return sound && work->amounts[WORK_WRITTEN] > 0;
}

void work_refine_type(struct work *work, const char *kernel) {
    static const char *const TF32_MARKS[] = {"tf32", "xf32", "s1688gemm", "tensorop_s"};
    for (size_t i = 0; work->type && i < COUNT_OF(TF32_MARKS); i++)
        if (strcmp(work->type, "fp32") == 0 && strstr(kernel, TF32_MARKS[i]))
            work->type = "tf32";
}

static bool add_amount(struct profile *profile, uint32_t region, const char *name, double value,
                       struct error *error) {
    uint32_t measure;
    return builder_measure(profile, EVENT_AMOUNT, text_of(name), &measure, error) &&
           tallies_add(&profile->regions.items[region].row.tallies, measure, (uint64_t)value,
                       error);
}

bool work_add(struct profile *profile, uint32_t region, const struct work *work, double from,
              double to, double nanoseconds, struct error *error) {
    static const char *const NAMES[WORK_AMOUNTS] = {AMOUNT_MACS, AMOUNT_VECTOR_OPS,
                                                    AMOUNT_EXT_LOAD_BYTES, AMOUNT_EXT_STORE_BYTES};
    profile->counts[EVENT_AMOUNT] = profile->estimates_work = true;
    profile->regions.items[region].row.details->estimated_seconds +=
        (to - from) * nanoseconds / 1e9;
    for (size_t i = 0; i < WORK_AMOUNTS; i++) {
        double part = round(work->amounts[i] * to) - round(work->amounts[i] * from);
        if (!add_amount(profile, region, NAMES[i], part, error))
            return false;
        if (i != WORK_MACS || part == 0 || !work->type)
            continue;
        char typed[32];
        snprintf(typed, sizeof typed, AMOUNT_TYPED_MACS "%s", work->type);
        if (!add_amount(profile, region, typed, part, error))
            return false;
    }
    return true;
}

bool work_finish(struct profile *profile, struct error *error) {
    if (!profile->estimates_work)
        return true;
    struct region *regions = profile->regions.items;
    for (size_t i = profile->regions.count - 1; i > WHOLE_RUN; i--)
        regions[regions[i].parent].row.details->estimated_seconds +=
            regions[i].row.details->estimated_seconds;
    return builder_roll_up(profile, error) &&
           notes_add(
               &profile->notes, error,
               "MACs and bytes are estimated from shapes, for %s of the compute time",
               number_rough_percent(metrics_estimated_share(profile, profile_total(profile))).text);
}

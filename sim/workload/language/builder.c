#include "sim/workload/language/builder.h"

#include "sim/workload/readers.h"

void build_open(struct decoder_builder *builder, const char *region, uint64_t repeats) {
    struct group_spec group = {.name = text_of(region), .repeats = repeats, .drawn = true};
    builder->ok = builder->ok && graph_open_group(&builder->workload->graph, group, builder->error);
}

void build_close(struct decoder_builder *builder) {
    if (builder->ok)
        graph_close_group(&builder->workload->graph);
}

void build_next(struct decoder_builder *builder, const char *region) {
    build_close(builder);
    build_open(builder, region, 1);
}

void build_note(struct decoder_builder *builder, const char *note) {
    builder->ok = builder->ok && workload_note(builder->workload, note, builder->error);
}

struct matrix build_operator(struct decoder_builder *builder, struct operator_spec spec,
                             uint64_t columns) {
    struct graph *graph = &builder->workload->graph;
    struct matrix result = {
        .id = NO_TENSOR, .storage = spec.operation.output, .rows = 1, .columns = columns};
    builder->ok = builder->ok && graph_add(graph, &spec, &result.id, builder->error);
    if (builder->ok)
        result.rows =
            operation_output_elements(&graph->operators.items[result.id].operation) / columns;
    return result;
}

void build_store(struct decoder_builder *builder, struct matrix matrix) {
    if (builder->ok)
        graph_mark_output(&builder->workload->graph, matrix.id);
}

static struct operator_spec vector_spec(const struct decoder_builder *builder,
                                        enum operator_kind kind, struct matrix input,
                                        struct storage output) {
    return (struct operator_spec){.operation = {.kind = kind,
                                                .input = input.storage,
                                                .weights = builder->precision->activation,
                                                .output = output,
                                                .rows = input.rows,
                                                .columns = input.columns},
                                  .inputs = {edge_from(input.id)},
                                  .input_count = 1,
                                  .weight_count = USUAL_WEIGHT_COUNT};
}

struct matrix build_typed(struct decoder_builder *builder, enum operator_kind kind,
                          struct matrix input, struct storage output) {
    return build_operator(builder, vector_spec(builder, kind, input, output), input.columns);
}

struct matrix build_unary(struct decoder_builder *builder, enum operator_kind kind,
                          struct matrix input) {
    return build_typed(builder, kind, input, builder->precision->activation);
}

struct matrix build_binary(struct decoder_builder *builder, enum operator_kind kind,
                           struct matrix input, struct matrix other) {
    struct operator_spec spec = vector_spec(builder, kind, input, builder->precision->activation);
    spec.inputs[spec.input_count++] = edge_from(other.id);
    spec.operation.input_elements[1] = other.rows * other.columns;
    return build_operator(builder, spec, input.columns);
}

struct matrix build_conversion(struct decoder_builder *builder, struct matrix *input,
                               struct storage storage) {
    if (storage_equals(input->storage, storage))
        return *input;
    if (!storage_equals(input->converted_storage, storage)) {
        bool narrows = storage_bits(storage) < storage_bits(input->storage);
        input->converted =
            build_typed(builder, narrows ? OPERATOR_QUANTISE : OPERATOR_CAST, *input, storage).id;
        input->converted_storage = storage;
    }
    return matrix_view((struct matrix){.id = input->converted, .storage = storage}, input->rows,
                       input->columns);
}

/* The graph refuses a count that has been cut off. */
static uint64_t count_parameters(struct projection projection, uint64_t elements) {
    uint64_t copies = projection.matrices + projection.idle;
    if (projection.is_counted)
        return 0;
    return elements > INT64_MAX / copies ? (uint64_t)INT64_MAX + 1 : elements * copies;
}

struct matrix build_projection(struct decoder_builder *builder, struct matrix *input,
                               struct projection projection) {
    struct storage activation = builder->precision->activation;
    struct storage output = projection.output.type ? projection.output : activation;
    uint64_t columns = projection.columns;
    projection.matrices = MAX(projection.matrices, 1);
    struct matrix operand = build_conversion(builder, input, projection.types.input);
    struct matrix product = build_operator(
        builder,
        (struct operator_spec){
            .operation = {.kind = OPERATOR_MATMUL,
                          .input = operand.storage,
                          .weights = with_output_scales(projection.types.weights, input->columns),
                          .output = projection.has_bias ? activation : output,
                          .batch = projection.matrices,
                          .rows = input->rows / projection.matrices,
                          .columns = columns,
                          .depth = input->columns},
            .inputs = {edge_from(operand.id)},
            .input_count = 1,
            .weight_count = count_parameters(projection, input->columns * columns)},
        columns);
    if (!projection.has_bias)
        return product;
    struct operator_spec bias = vector_spec(builder, OPERATOR_ADD, product, output);
    bias.inputs[bias.input_count++] = (struct edge){FROM_WEIGHTS, NO_TENSOR};
    bias.operation.input_elements[1] = projection.matrices * columns;
    bias.weight_count = count_parameters(projection, columns);
    return build_operator(builder, bias, columns);
}

#include "sim/graph/convert.h"

static void convert(struct storage *storage, struct storage to) {
    if (to.type && storage->type != TYPE_BOOL && storage->type != TYPE_INT64)
        *storage = to;
}

/* Either operand of a product may be its weights. */
static void convert_weights(struct graph_operator *product, struct storage to) {
    if (product->inputs[0].from == FROM_WEIGHTS)
        convert(&product->operation.input, to);
    if (product->inputs[1].from == FROM_WEIGHTS)
        convert(&product->operation.weights, to);
}

/* Keys and values are written in the cache's type, unless something else reads them too. */
static void convert_cache(struct graph *graph, struct graph_operator *attention,
                          struct storage kv) {
    convert(&attention->operation.weights, kv);
    for (size_t input = 1; input <= 2; input++) {
        if (attention->inputs[input].from != FROM_OPERATOR)
            continue;
        struct graph_operator *producer = &graph->operators.items[attention->inputs[input].tensor];
        if (producer->reader_count > 1)
            continue;
        convert(&producer->operation.output, kv);
        /* A concat that appends to the cache reads it too. */
        if (producer->operation.kind == OPERATOR_CONCAT &&
            producer->inputs[0].from == FROM_EXTERNAL)
            convert(&producer->operation.input, kv);
    }
}

void graph_convert(struct graph *graph, struct conversion conversion) {
    for (size_t i = 0; i < graph->operators.count; i++) {
        struct graph_operator *converted = &graph->operators.items[i];
        struct operation *operation = &converted->operation;
        convert(&operation->input, conversion.all);
        convert(&operation->weights, conversion.all);
        convert(&operation->output, conversion.all);
        if (operation->kind == OPERATOR_ATTENTION)
            convert_cache(graph, converted, conversion.kv);
        else if (operation_macs(operation) > 0)
            convert_weights(converted, conversion.weights);
    }
}

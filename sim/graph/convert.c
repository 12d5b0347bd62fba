#include "sim/graph/convert.h"

static void convert(struct storage *storage, struct storage to) {
    if (to.type && storage->type != TYPE_BOOL && storage->type != TYPE_INT64)
        *storage = to;
}

static bool multiplies_by_weights(const struct graph_operator *converted) {
    return operation_macs(&converted->operation) > 0 && converted->inputs[1].from == FROM_WEIGHTS;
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
        else if (multiplies_by_weights(converted))
            convert(&operation->weights, conversion.weights);
    }
}

/* From an ONNX model to the graph: matches patterns, and lowers each node that is left. */
#include "sim/workload/onnx/lower/patterns.h"
#include "sim/workload/readers.h"

static const struct recipe RECIPES[ONNX_OPERATOR_COUNT] = {
#define STANDARD(name, inputs, infer, fold, lower, kind, roles) {lower, OPERATOR_##kind, roles},
#define MICROSOFT STANDARD
#include "sim/workload/onnx/operator_table.h"
};

struct node_plan {
    struct match *match; /* that ends at the node, or NULL */
    bool is_absorbed;    /* by patterns, which alone read it */
};

/* Where two patterns end at one node, the first stands. */
static bool find_matches(struct onnx_model *model, struct node_plan *plans, struct error *error) {
    for (size_t i = 0; i < model->nodes.count; i++) {
        const struct onnx_node *node = model->nodes.items[i];
        struct match match;
        const struct onnx_node *last = node->is_constant ? NULL
                                       : match_pattern(node, &match)
                                           ? node
                                           : match_attention(node, &match);
        if (!last || plans[last->index].match)
            continue;
        if (!(plans[last->index].match = arena_allocate(&model->arena, 1, sizeof match, error)))
            return false;
        *plans[last->index].match = match;
    }
    return true;
}

static void select_node(struct lowering *lowering, const struct onnx_node *node,
                        const struct match *match) {
    lowering->node = node;
    lowering->match = match;
    lowering->recipe = match ? &match->recipe : &RECIPES[node->type];
    lowering->inputs = match ? match->inputs : node->inputs;
    lowering->input_count = match ? COUNT_OF(match->inputs) : node->input_count;
}

/* A node that nothing read in the file still runs. */
static void find_absorbed(struct lowering *lowering, const struct onnx_model *model,
                          struct node_plan *plans) {
    for (size_t i = model->nodes.count; i-- > 0;) {
        const struct onnx_node *node = model->nodes.items[i];
        bool was_read = false, is_needed = node->is_constant;
        for (size_t j = 0; j < node->output_count; j++) {
            const struct onnx_value *output = node->outputs[j];
            was_read = was_read || data_reader_count(output) > 0;
            is_needed = is_needed || output->is_output || lowering->values[output->index].is_needed;
        }
        plans[i].is_absorbed = was_read && !is_needed;
        select_node(lowering, node, plans[i].match);
        for (size_t j = 0; !plans[i].is_absorbed && !node->is_constant && j < lowering->input_count;
             j++)
            if (lowering->inputs[j])
                lowering->values[lowering->inputs[j]->index].is_needed = true;
    }
}

static bool counts_macs(enum operator_kind kind) {
    enum operator_form form = OPERATOR_TRAITS[kind].form;
    return form == FORM_MATMUL || form == FORM_CONVOLUTION || form == FORM_ATTENTION;
}

/* A constant is worked out before the model runs, and quantised weights stay so when they are
 * rearranged. Products alone run, since their MACs count wherever they stand. */
static void lower_constant(struct lowering *lowering) {
    const struct recipe *recipe = lowering->recipe;
    bool stays_quantised = OPERATOR_TRAITS[recipe->kind].form == FORM_MOVE &&
                           recipe->lower != lower_concat &&
                           tensor_peek(lowering, input_value(lowering, 'x')).scale;
    if (counts_macs(recipe->kind) || recipe->lower == lower_dequantise)
        recipe->lower(lowering);
    else if (stays_quantised)
        lower_view(lowering);
}

/* An empty tensor costs nothing, and neither does what is computed from one. */
static bool has_work(const struct lowering *lowering) {
    const struct onnx_value *data = input_value(lowering, 'x');
    bool gives_elements = false;
    for (size_t i = 0; i < lowering->node->output_count; i++)
        gives_elements = gives_elements || elements_of(lowering->node->outputs[i]) > 0;
    return gives_elements && (!data || elements_of(data) > 0 ||
                              OPERATOR_TRAITS[lowering->recipe->kind].form == FORM_MOVE);
}

/* An output of the model is written to external memory, in its declared type. */
static void store_outputs(struct lowering *lowering) {
    for (size_t i = 0; i < lowering->node->output_count; i++) {
        const struct onnx_value *output = lowering->node->outputs[i];
        struct tensor tensor = tensor_peek(lowering, output);
        if (!output->is_output || output->is_constant || !tensor.elements)
            continue;
        tensor = emit_conversion(lowering, OPERATOR_CAST, tensor, storage_of_value(output));
        emit_store(lowering, tensor);
    }
}

static bool lower_nodes(struct lowering *lowering, const struct onnx_model *model,
                        const struct node_plan *plans) {
    for (size_t i = 0; i < model->values.count; i++)
        lowering->values[i].tensor = tensor_stored(model->values.items[i]);
    for (size_t i = 0; i < model->nodes.count; i++) {
        const struct onnx_node *node = model->nodes.items[i];
        select_node(lowering, node, plans[i].match);
        if (plans[i].is_absorbed || !has_work(lowering))
            continue;
        (node->is_constant ? lower_constant : lowering->recipe->lower)(lowering);
        store_outputs(lowering);
        if (lowering->failed)
            return onnx_fail_at(node, lowering->error);
    }
    return lowering->graph->operators.count > 0 ||
           FAIL(lowering->error,
                "there is nothing to run: its nodes are all views, constants or empty");
}

static bool lower_model(struct onnx_model *model, struct graph *graph, struct error *error) {
    struct lowering lowering = {.graph = graph, .error = error};
    struct node_plan *plans = NULL;
    bool ok = regions_init(&lowering.regions, model, graph, error) &&
              (plans = arena_allocate(&model->arena, model->nodes.count, sizeof *plans, error)) &&
              (lowering.values = arena_allocate(&model->arena, model->values.count,
                                                sizeof *lowering.values, error)) &&
              find_matches(model, plans, error);
    if (ok)
        find_absorbed(&lowering, model, plans);
    ok = ok && lower_nodes(&lowering, model, plans);
    regions_release(&lowering.regions);
    buffer_release(&lowering.name);
    free(lowering.uncounted.items);
    return ok;
}

bool onnx_read(struct workload *workload, const struct source *source, struct error *error) {
    struct onnx_model model;
    bool ok = onnx_model_read(&model, source, &workload->options, &workload->notes, error) &&
              (lower_model(&model, &workload->graph, error) || FAIL_AT(error, "%s", source->name));
    onnx_model_release(&model);
    return ok;
}

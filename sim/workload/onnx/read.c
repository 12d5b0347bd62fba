/* From a file to a model: parses it, binds its inputs and runs its main graph on shapes. */
#include <inttypes.h>

#include "sim/workload/onnx/builder.h"

static bool mark_outputs(struct builder *builder, const struct operand *outputs, size_t count) {
    struct onnx_model *model = builder->model;
    for (const struct operand *output = outputs; output < outputs + count; output++) {
        struct onnx_value *const *tensors = output->tensor ? &output->tensor : output->elements;
        for (size_t i = 0; i < (output->tensor ? 1 : output->count); i++) {
            tensors[i]->is_output = true;
            if (!ARENA_PUSH(&model->arena, &model->outputs, builder->error, tensors[i]))
                return false;
        }
    }
    return true;
}

static bool link_readers(struct builder *builder) {
    const struct onnx_model *model = builder->model;
    for (size_t i = 0; i < model->nodes.count; i++)
        for (size_t j = 0; j < model->nodes.items[i]->input_count; j++)
            if (model->nodes.items[i]->inputs[j])
                model->nodes.items[i]->inputs[j]->reader_count++;
    for (size_t i = 0; i < model->values.count; i++) {
        struct onnx_value *value = model->values.items[i];
        if (!(value->readers = BUILDER_ALLOCATE(builder, struct onnx_node *, value->reader_count)))
            return false;
        value->reader_count = 0;
    }
    for (size_t i = 0; i < model->nodes.count; i++) {
        struct onnx_node *node = model->nodes.items[i];
        for (size_t j = 0; j < node->input_count; j++)
            if (node->inputs[j])
                node->inputs[j]->readers[node->inputs[j]->reader_count++] = node;
    }
    return true;
}

static bool add_notes(const struct builder *builder) {
    return (builder->file.opset <= ONNX_NEWEST_OPSET ||
            notes_add(builder->notes, builder->error,
                      "Opset %d is newer than this program; operators are read as in opset %d.",
                      builder->file.opset, ONNX_NEWEST_OPSET)) &&
           (!builder->assumed_positions ||
            notes_add(builder->notes, builder->error,
                      "The input \"%.*s\" is taken to count up from %" PRId64
                      ", the length of the cache.",
                      TEXT_SHOWN(builder->assumed_positions->name), builder->cache_length)) &&
           (builder->guessed_branch_count == 0 ||
            notes_add(builder->notes, builder->error,
                      "Where an If depends on the data, its branch with more nodes is run. Choose "
                      "for the first of %zu with --dim %.*s=0 or 1.",
                      builder->guessed_branch_count,
                      TEXT_SHOWN(builder->first_guessed_condition))) &&
           (builder->bound_count == 0 ||
            notes_add(builder->notes, builder->error,
                      "Sizes depend on the data at %zu %s \"%.*s\". The largest possible are used, "
                      "so figures from there on are upper bounds.",
                      builder->bound_count, builder->bound_count > 1 ? "nodes, first at" : "node,",
                      TEXT_SHOWN(builder->first_bound)));
}

static bool run_main_graph(struct builder *builder) {
    const struct onnx_body *graph = &builder->file.graph;
    struct operand *inputs = NULL, *outputs = NULL;
    return (builder->operands =
                allocate(builder->model->names.list.count, sizeof *inputs, builder->error)) &&
           (inputs = BUILDER_ALLOCATE(builder, struct operand, graph->inputs.count)) &&
           (outputs = BUILDER_ALLOCATE(builder, struct operand, graph->outputs.count)) &&
           builder_make_inputs(builder, inputs) &&
           builder_run(builder, graph, inputs, graph->inputs.count, outputs,
                       graph->outputs.count) &&
           builder_check_dimensions(builder) &&
           mark_outputs(builder, outputs, graph->outputs.count);
}

bool onnx_model_read(struct onnx_model *model, const struct source *source,
                     const struct workload_options *options, struct notes *notes,
                     struct error *error) {
    *model = (struct onnx_model){.arena.limit = LIMIT_ONNX_MEMORY_BYTES};
    struct builder builder = {
        .model = model, .run = builder_run, .options = options, .notes = notes, .error = error};
    bool ok = (onnx_file_read(&builder.file, model, source, error) && run_main_graph(&builder) &&
               link_readers(&builder) && add_notes(&builder)) ||
              FAIL_AT(error, "%s", source->name);
    onnx_file_release(&builder.file);
    buffer_release(&builder.symbol_list);
    free(builder.operands);
    free(builder.hidden.items);
    return ok;
}

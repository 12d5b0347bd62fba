#include "sim/graph/describe.h"

#include "base/text/number.h"

static void append_number(struct buffer *text, const char *before, uint64_t number) {
    char digits[24];
    buffer_append_text(text, before);
    buffer_append(text, digits, (size_t)(number_write(digits, number) - digits));
}

static void append_batch(struct buffer *text, uint64_t batch) {
    if (batch > 1) {
        append_number(text, "", batch);
        buffer_append_text(text, "×");
    }
}

static void append_pair(struct buffer *text, const char *before, uint64_t first, uint64_t second) {
    append_number(text, before, first);
    append_number(text, "×", second);
}

/* One number if both directions have the same, and nothing if that is 1. */
static void append_step(struct buffer *text, const char *before, uint64_t down, uint64_t across) {
    if (down != across)
        append_pair(text, before, down, across);
    else if (down > 1)
        append_number(text, before, down);
}

static void describe_window(const struct operation *operation, struct buffer *text) {
    const struct sliding_window *window = &operation->window;
    uint64_t pixels = operation->batch * window->out_height * window->out_width;
    append_pair(text, "", window->height, window->width);
    append_number(text, "×", operation->channels);
    append_pair(text, " → ", window->out_height, window->out_width);
    append_number(text, "×", operation_output_elements(operation) / pixels);
    append_pair(text, ", ", window->filter_height, window->filter_width);
    append_step(text, "/", window->stride_down, window->stride_across);
    append_step(text, ", dilation ", window_dilation(window->filter_height, window->gaps_down),
                window_dilation(window->filter_width, window->gaps_across));
    append_step(text, ", groups ", operation->groups, operation->groups);
}

static void describe_attention(const struct operation *operation, struct buffer *text) {
    append_pair(text, "", operation->queries, operation->keys);
    append_number(text, ", ", operation->heads);
    if (operation->kv_heads != operation->heads)
        append_number(text, "/", operation->kv_heads);
    append_number(text, " heads of ", operation->head_size);
    if (operation->value_size != operation->head_size)
        append_number(text, "/", operation->value_size);
    if (operation->sliding_window)
        append_number(text, ", window ", operation->sliding_window);
    if (operation->causal)
        buffer_append_text(text, ", causal");
}

void describe_shape(const struct operation *operation, struct buffer *text) {
    append_batch(text, operation->batch);
    if (operation_has_window(operation)) {
        describe_window(operation, text);
    } else if (operation->kind == OPERATOR_ATTENTION) {
        describe_attention(operation, text);
    } else if (operation->kind == OPERATOR_MATMUL) {
        append_pair(text, "", operation->rows, operation->depth);
        append_pair(text, " @ ", operation->depth, operation->columns);
    } else {
        append_pair(text, "", operation->rows, operation->columns);
    }
}

void describe_types(const struct graph *graph, tensor_id id, struct buffer *text) {
    const struct graph_operator *described = &graph->operators.items[id];
    struct storage first = described->operation.input, last = first;
    buffer_append_text(text, storage_name(first).text);
    for (size_t input = 1; input < described->input_count; input++) {
        struct storage storage = graph_input_storage(graph, id, input);
        if (!storage_equals(storage, first) && !storage_equals(storage, last))
            buffer_printf(text, ", %s", storage_name(last = storage).text);
    }
    if (!storage_equals(described->operation.output, first))
        buffer_printf(text, " → %s", storage_name(described->operation.output).text);
}

const char *describe_fused_name(const struct fusion *fusion, tensor_id id) {
    const char *name = graph_operator_name(fusion->graph, id);
    struct text rest = text_of(name);
    bool extends_head =
        text_take(&rest, graph_operator_name(fusion->graph, fusion->links[id].head)) &&
        text_take(&rest, ".") && rest.size;
    return extends_head ? rest.bytes : name;
}

void describe_epilogue(const struct fusion *fusion, tensor_id head, struct buffer *text) {
    for (tensor_id id = head; (id = fusion->links[id].next) != NO_TENSOR;)
        buffer_printf_item(text, "%s", describe_fused_name(fusion, id));
}

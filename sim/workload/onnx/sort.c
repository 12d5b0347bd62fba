/* ONNX asks for nodes in topological order, but graph editors break it and runtimes forgive it. */
#include "sim/workload/onnx/file.h"

enum { UNSEEN, ON_PATH, PLACED };

struct visit {
    uint32_t node;
    size_t next_input;
};

struct sorter {
    const struct onnx_body *body;
    struct map producers; /* from a value's name to its node */
    uint8_t *states;
    struct visit *path;
    struct written_node *sorted;
    size_t sorted_count;
};

/* Places a node after all that it reads, depth first. */
static bool place(struct sorter *sorter, uint32_t root, const struct onnx_model *model,
                  struct error *error) {
    size_t depth = 1;
    sorter->path[0] = (struct visit){root, 0};
    while (depth > 0) {
        struct visit *visit = &sorter->path[depth - 1];
        const struct written_node *node = &sorter->body->nodes.items[visit->node];
        sorter->states[visit->node] = ON_PATH;
        if (visit->next_input == node->inputs.count) {
            sorter->states[visit->node] = PLACED;
            sorter->sorted[sorter->sorted_count++] = *node;
            depth--;
            continue;
        }
        onnx_name input = node->inputs.items[visit->next_input++];
        uint32_t producer = map_find(&sorter->producers, input);
        if (producer == NO_INDEX || sorter->states[producer] == PLACED)
            continue;
        if (sorter->states[producer] == ON_PATH)
            return FAIL(error, "the graph has a cycle: \"%.*s\" depends on itself",
                        TEXT_SHOWN(onnx_name_text(model, input)));
        sorter->path[depth++] = (struct visit){producer, 0};
    }
    return true;
}

static bool find_producers(struct sorter *sorter, const struct onnx_model *model,
                           struct error *error) {
    for (uint32_t i = 0; i < sorter->body->nodes.count; i++) {
        const onnx_name_list *outputs = &sorter->body->nodes.items[i].outputs;
        for (size_t j = 0; j < outputs->count; j++) {
            onnx_name name = outputs->items[j];
            if (map_find(&sorter->producers, name) != NO_INDEX)
                return FAIL(error, "\"%.*s\" is the output of two nodes",
                            TEXT_SHOWN(onnx_name_text(model, name)));
            if (name != EMPTY_NAME && !map_put(&sorter->producers, name, i, error))
                return false;
        }
    }
    return true;
}

bool onnx_body_sort(struct onnx_body *body, const struct onnx_model *model, struct error *error) {
    size_t count = body->nodes.count;
    struct sorter sorter = {.body = body};
    bool ok = (sorter.states = allocate(count, sizeof *sorter.states, error)) &&
              (sorter.path = allocate(count, sizeof *sorter.path, error)) &&
              (sorter.sorted = allocate(count, sizeof *sorter.sorted, error)) &&
              find_producers(&sorter, model, error);
    for (uint32_t i = 0; ok && i < count; i++)
        ok = sorter.states[i] == PLACED || place(&sorter, i, model, error);
    if (ok && count > 0)
        memcpy(body->nodes.items, sorter.sorted, count * sizeof *sorter.sorted);
    map_release(&sorter.producers);
    free(sorter.states);
    free(sorter.path);
    free(sorter.sorted);
    return ok;
}

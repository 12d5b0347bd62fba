#include "sim/workload/onnx/lower/regions.h"

#include "sim/workload/onnx/lower/edges.h"

enum { MOST_DEPTH = 32, MOST_WEIGHT_STEPS = 4 };
#define UNKNOWN_MODULE (NO_INDEX - 1)

static uint32_t parent_of(const struct regions *regions, uint32_t module) {
    return regions->modules.list.items[module].tag;
}

static size_t depth_of(const struct regions *regions, uint32_t module) {
    size_t depth = 0;
    for (; module != NO_INDEX; module = parent_of(regions, module))
        depth++;
    return depth;
}

/* A module is numbered after its parent. */
static uint32_t common_module(const struct regions *regions, uint32_t module, uint32_t other) {
    while (module != other && module != NO_INDEX && other != NO_INDEX) {
        uint32_t *later = module > other ? &module : &other;
        *later = parent_of(regions, *later);
    }
    return module == other ? module : NO_INDEX;
}

/* Modules below the deepest that a graph can hold belong to that one. */
static bool descend(struct regions *regions, struct text name, uint32_t *module,
                    struct error *error) {
    return name.size == 0 || depth_of(regions, *module) == MOST_DEPTH ||
           names_add(&regions->modules, *module, name.bytes, name.size, module, error);
}

/* The text up to and including the last `byte`; empty if there is none. */
static struct text through_last(struct text text, char byte) {
    while (text.size && text.bytes[text.size - 1] != byte)
        text.size--;
    return text;
}

/* TensorFlow Lite joins the names of the nodes that it has merged with semicolons. */
static struct text first_name(struct text name) {
    return name.size ? text_until(name, ';') : name;
}

/* A path such as "/layer1/layer1.0/conv1/". */
static bool add_path(struct regions *regions, struct text path, uint32_t *module,
                     struct error *error) {
    *module = NO_INDEX;
    while (path.size)
        if (!descend(regions, text_take_until(&path, '/'), module, error))
            return false;
    return true;
}

/* A name such as "layer1.0.conv1", which gives the same modules as that path. */
static bool add_dotted(struct regions *regions, struct text rest, uint32_t *module,
                       struct error *error) {
    *module = NO_INDEX;
    for (const char *start = rest.bytes; rest.size;) {
        struct text part = text_take_until(&rest, '.');
        if (part.size == 0 || !text_is_digit(part.bytes[0]))
            start = part.bytes;
        if (!descend(regions, (struct text){start, (size_t)(part.bytes - start) + part.size},
                     module, error))
            return false;
    }
    return true;
}

/* The dynamo exporter lists the modules around a node and then the node, as in
 * "['', 'layer1', 'layer1.0', 'relu_2']". Returns the innermost module. */
static struct text innermost_scope(struct text scopes) {
    struct text names[2] = {text_of(""), text_of("")};
    for (text_take_until(&scopes, '\''); scopes.size; text_take_until(&scopes, '\'')) {
        names[0] = names[1];
        names[1] = text_take_until(&scopes, '\'');
    }
    return names[0];
}

/* An optimiser names the nodes that it makes, but their outputs keep the exporter's paths. */
static bool read_stated(struct regions *regions, const struct onnx_node *node, uint32_t *module,
                        struct error *error) {
    struct text path = through_last(first_name(node->name), '/');
    if (!path.size && node->scopes.size)
        return add_dotted(regions, innermost_scope(node->scopes), module, error);
    if (!path.size)
        path = through_last(first_name(node->outputs[0]->name), '/');
    *module = UNKNOWN_MODULE;
    return !path.size || add_path(regions, path, module, error);
}

/* The module in the name of a node's weights, such as "layer1.0.conv1.weight"; or empty. */
static struct text module_of_weights(const struct onnx_node *node) {
    for (size_t i = 0; i < node->input_count; i++) {
        const struct onnx_value *value = node->inputs[i];
        for (int step = 0;
             step < MOST_WEIGHT_STEPS && value && value->is_constant && value->producer; step++)
            value = onnx_input(value->producer, 0);
        struct text module =
            value && value->is_initializer ? through_last(value->name, '.') : text_of("");
        if (module.size && module.size < value->name.size &&
            !text_is_digit(value->name.bytes[module.size]))
            return module;
    }
    return text_of("");
}

static bool multiplies_by_weights(const struct onnx_node *node) {
    return !node->is_constant &&
           (node->type == ONNX_Conv || node->type == ONNX_Gemm || node->type == ONNX_MatMul) &&
           node->inputs[1]->is_constant;
}

/* Exporters rename a matrix when they transpose it, but not the bias that follows. */
static struct text module_of_layer(const struct onnx_node *node) {
    struct text module = module_of_weights(node);
    const struct onnx_node *next = only_reader(node->outputs[0]);
    return !module.size && multiplies_by_weights(node) && next && next->type == ONNX_Add
               ? module_of_weights(next)
               : module;
}

/* With too few names, a module would seem to cost less than it does. */
static bool most_layers_are_named(const struct onnx_model *model) {
    size_t layers = 0, named = 0;
    for (size_t i = 0; i < model->nodes.count; i++) {
        if (multiplies_by_weights(model->nodes.items[i])) {
            layers++;
            named += module_of_layer(model->nodes.items[i]).size > 0;
        }
    }
    return named > layers / 2;
}

/* A node that names no module is in the deepest that holds the named ones before and after it. */
static void fill_gaps(struct regions *regions, size_t count) {
    uint32_t before = NO_INDEX;
    for (size_t gap = 0, i = 0; i <= count; i++) {
        uint32_t after = i < count ? regions->of_nodes[i] : NO_INDEX;
        if (after == UNKNOWN_MODULE)
            continue;
        for (uint32_t common = common_module(regions, before, after); gap < i; gap++)
            regions->of_nodes[gap] = common;
        before = after;
        gap = i + 1;
    }
}

bool regions_init(struct regions *regions, const struct onnx_model *model, struct graph *graph,
                  struct error *error) {
    size_t count = model->nodes.count;
    *regions = (struct regions){.graph = graph, .open = NO_INDEX};
    if (!(regions->of_nodes = allocate(count, sizeof *regions->of_nodes, error)))
        return false;
    for (size_t i = 0; i < count; i++) {
        const struct onnx_node *node = model->nodes.items[i];
        regions->of_nodes[i] = UNKNOWN_MODULE;
        if (!node->is_constant && !read_stated(regions, node, &regions->of_nodes[i], error))
            return false;
    }
    bool uses_weights = regions->modules.list.count == 0 && most_layers_are_named(model);
    for (size_t i = 0; uses_weights && i < count; i++) {
        const struct onnx_node *node = model->nodes.items[i];
        struct text module = node->is_constant ? text_of("") : module_of_layer(node);
        if (module.size && !add_dotted(regions, module, &regions->of_nodes[i], error))
            return false;
    }
    fill_gaps(regions, count);
    return true;
}

static void leave_for(struct regions *regions, uint32_t module) {
    for (; regions->open != module; regions->open = parent_of(regions, regions->open))
        graph_close_group(regions->graph);
}

void regions_release(struct regions *regions) {
    leave_for(regions, NO_INDEX);
    names_release(&regions->modules);
    free(regions->of_nodes);
}

/* The open module holds this one. */
static bool open_down_to(struct regions *regions, uint32_t module, struct error *error) {
    if (module == regions->open)
        return true;
    const struct name *name = &regions->modules.list.items[module];
    if (!open_down_to(regions, name->tag, error) ||
        !graph_open_group(regions->graph, (struct group_spec){.name = {name->text, name->size}},
                          error))
        return false;
    regions->open = module;
    return true;
}

bool regions_enter(struct regions *regions, const struct onnx_node *node, struct error *error) {
    uint32_t module = regions->of_nodes[node->index];
    leave_for(regions, common_module(regions, regions->open, module));
    return open_down_to(regions, module, error);
}

void regions_append_name(const struct onnx_node *node, struct buffer *name) {
    const char *type = onnx_operator_name(node->type);
    struct text whole = first_name(node->name);
    struct text own = text_after(whole, through_last(whole, '/').size);
    /* The dynamo exporter starts every name so; quantisers name a node after a tensor. */
    text_take(&own, "node_");
    if (own.size < whole.size && text_ends_with(own, "_output_0_QuantizeLinear"))
        own = text_of(type);
    if (own.size)
        buffer_append(name, own.bytes, own.size);
    else
        buffer_printf(name, "%s_%u", type, node->index);
}

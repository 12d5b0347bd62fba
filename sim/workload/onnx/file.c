/* Parses a ModelProto. Fields that do not bear on shapes are skipped, value_info among them: it is
 * often missing, symbolic or stale. */
#include "sim/workload/onnx/file.h"

#include <inttypes.h>

/* The numbers of fields in onnx.proto. */
enum { MODEL_IR_VERSION = 1, MODEL_GRAPH = 7, MODEL_OPSET = 8, MODEL_FUNCTION = 25 };
enum { OPSET_DOMAIN = 1, OPSET_VERSION = 2 };
enum {
    GRAPH_NODE = 1,
    GRAPH_INITIALIZER = 5,
    GRAPH_INPUT = 11,
    GRAPH_OUTPUT = 12,
    GRAPH_SPARSE_INITIALIZER = 15,
};
enum {
    NODE_INPUT = 1,
    NODE_OUTPUT = 2,
    NODE_NAME = 3,
    NODE_TYPE = 4,
    NODE_ATTRIBUTE = 5,
    NODE_DOMAIN = 7,
    NODE_OVERLOAD = 8,
    NODE_METADATA = 9,
};
enum { METADATA_KEY = 1, METADATA_VALUE = 2 };
enum {
    ATTRIBUTE_NAME = 1,
    ATTRIBUTE_FLOAT = 2,
    ATTRIBUTE_INT = 3,
    ATTRIBUTE_STRING = 4,
    ATTRIBUTE_TENSOR = 5,
    ATTRIBUTE_GRAPH = 6,
    ATTRIBUTE_FLOATS = 7,
    ATTRIBUTE_INTS = 8,
    ATTRIBUTE_TYPE = 20,
    ATTRIBUTE_REFERENCE = 21,
    ATTRIBUTE_SPARSE_TENSOR = 22,
};
enum { ATTRIBUTE_IS_FLOAT = 1, ATTRIBUTE_IS_INT = 2 };
enum {
    FUNCTION_NAME = 1,
    FUNCTION_INPUT = 4,
    FUNCTION_OUTPUT = 5,
    FUNCTION_NODE = 7,
    FUNCTION_OPSET = 9,
    FUNCTION_DOMAIN = 10,
    FUNCTION_DEFAULT = 11,
    FUNCTION_OVERLOAD = 13,
};
enum { INFO_NAME = 1, INFO_TYPE = 2, TYPE_TENSOR = 1, TENSOR_ELEMENT = 1, TENSOR_SHAPE = 2 };
enum { SHAPE_DIM = 1, DIM_VALUE = 1, DIM_SYMBOL = 2 };

struct parser {
    struct wire wire;
    struct onnx_model *model;
    int depth;
    size_t node_count;
};

#define EACH_FIELD(parser, message)                                                                \
    for (struct wire_field field; wire_next_field(&(parser)->wire, &(message), &field);)

#define PUSH(parser, array, ...)                                                                   \
    wire_check(&(parser)->wire,                                                                    \
               !(parser)->wire.failed &&                                                           \
                   ARENA_PUSH(&(parser)->model->arena, array, (parser)->wire.error, __VA_ARGS__))

/* Fails unless `count` is within the limit. */
static bool within(struct parser *parser, struct wire_span place, size_t count, size_t limit,
                   const char *what) {
    return !parser->wire.failed &&
           wire_check(&parser->wire,
                      count <= limit ||
                          FAIL(parser->wire.error, "byte %" PRIu64 ": over the limit of %zu %s",
                               place.at, limit, what));
}

static onnx_name read_name(struct parser *parser, struct wire_span content) {
    struct names *names = &parser->model->names;
    struct text text = wire_text(&parser->wire, content);
    onnx_name name = EMPTY_NAME;
    bool ok = within(parser, content, names->list.count, LIMIT_ONNX_VALUES, "names") &&
              names_add(names, 0, text.bytes, text.size, &name, parser->wire.error);
    return wire_check(&parser->wire, ok) ? name : EMPTY_NAME;
}

static struct text read_text(struct parser *parser, struct wire_span content) {
    return onnx_name_text(parser->model, read_name(parser, content));
}

/* The standard domain has two spellings, and becomes the empty one. */
static onnx_name read_domain(struct parser *parser, struct wire_span content) {
    bool is_standard = text_equals(wire_text(&parser->wire, content), text_of("ai.onnx"));
    return is_standard ? EMPTY_NAME : read_name(parser, content);
}

/* The last field of a number, or all zero. */
static struct wire_field find_field(struct parser *parser, struct wire_span message,
                                    uint64_t number) {
    struct wire_field found = {0};
    EACH_FIELD(parser, message) {
        if (field.number == number)
            found = field;
    }
    return found;
}

static void read_graph(struct parser *parser, struct wire_span message, struct onnx_body *body);

static void sort_body(struct parser *parser, struct onnx_body *body) {
    wire_check(&parser->wire,
               !parser->wire.failed && onnx_body_sort(body, parser->model, parser->wire.error));
}

static const struct onnx_body *read_subgraph(struct parser *parser, struct wire_span message) {
    struct onnx_body *body = NULL;
    if (within(parser, message, (size_t)++parser->depth, LIMIT_ONNX_NESTING,
               "graphs inside one another"))
        body = arena_allocate(&parser->model->arena, 1, sizeof *body, parser->wire.error);
    if (wire_check(&parser->wire, body)) {
        read_graph(parser, message, body);
        sort_body(parser, body);
    }
    parser->depth--;
    return body;
}

static void read_attribute(struct parser *parser, struct wire_span message,
                           onnx_attribute_list *list) {
    struct wire *wire = &parser->wire;
    struct onnx_attribute attribute = {.name = text_of(""), .text = text_of("")};
    ARRAY(double) numbers = {0};
    bool is_number = false;
    uint64_t bits;
    EACH_FIELD(parser, message) {
        switch (field.number) {
        case ATTRIBUTE_NAME:
            attribute.name = read_text(parser, field.content);
            break;
        case ATTRIBUTE_FLOAT:
        case ATTRIBUTE_FLOATS:
            while (wire_next_number(wire, &field.content, WIRE_FIXED32, &bits))
                PUSH(parser, &numbers, onnx_number_of_bits(ONNX_FLOAT, bits));
            break;
        case ATTRIBUTE_INT:
        case ATTRIBUTE_INTS:
            while (wire_next_number(wire, &field.content, WIRE_VARINT, &bits))
                PUSH(parser, &numbers, onnx_number_of_bits(ONNX_INT64, bits));
            break;
        case ATTRIBUTE_STRING:
            /* A longer one belongs to a custom operator, which is better refused by its name. */
            if (field.content.end - field.content.at <= LIMIT_NAME_BYTES)
                attribute.text = read_text(parser, field.content);
            break;
        case ATTRIBUTE_TENSOR:
        case ATTRIBUTE_SPARSE_TENSOR:
            attribute.tensor =
                onnx_tensor_read(wire, field.content, field.number != ATTRIBUTE_TENSOR,
                                 &(struct wire_span){0}, &parser->model->arena);
            break;
        case ATTRIBUTE_GRAPH:
            attribute.graph = read_subgraph(parser, field.content);
            break;
        case ATTRIBUTE_TYPE:
            is_number = field.value == ATTRIBUTE_IS_FLOAT || field.value == ATTRIBUTE_IS_INT;
            break;
        case ATTRIBUTE_REFERENCE:
            attribute.reference = read_text(parser, field.content);
            break;
        default:
            break;
        }
    }
    if (is_number && numbers.count == 0) /* proto3 leaves a zero out */
        PUSH(parser, &numbers, 0);
    attribute.numbers = numbers.items;
    attribute.count = numbers.count;
    if (within(parser, message, list->count + 1, LIMIT_ONNX_ATTRIBUTES, "attributes of a node"))
        PUSH(parser, list, attribute);
}

/* Other metadata, such as stack traces, is skipped. So are scopes longer than a name may be. */
static void read_scopes(struct parser *parser, struct wire_span entry, onnx_name *scopes) {
    struct wire_span key = find_field(parser, entry, METADATA_KEY).content;
    struct wire_span value = find_field(parser, entry, METADATA_VALUE).content;
    if (MAX(key.end - key.at, value.end - value.at) <= LIMIT_NAME_BYTES &&
        text_equals(wire_text(&parser->wire, key), text_of("pkg.torch.onnx.name_scopes")))
        *scopes = read_name(parser, value);
}

static void read_node(struct parser *parser, struct wire_span message, struct onnx_body *body) {
    struct written_node node = {0};
    within(parser, message, ++parser->node_count, LIMIT_ONNX_NODES, "nodes");
    EACH_FIELD(parser, message) {
        if (field.number == NODE_INPUT)
            PUSH(parser, &node.inputs, read_name(parser, field.content));
        else if (field.number == NODE_OUTPUT)
            PUSH(parser, &node.outputs, read_name(parser, field.content));
        else if (field.number == NODE_NAME)
            node.name = read_name(parser, field.content);
        else if (field.number == NODE_TYPE)
            node.type = read_name(parser, field.content);
        else if (field.number == NODE_ATTRIBUTE)
            read_attribute(parser, field.content, &node.attributes);
        else if (field.number == NODE_DOMAIN)
            node.domain = read_domain(parser, field.content);
        else if (field.number == NODE_OVERLOAD)
            node.overload = read_name(parser, field.content);
        else if (field.number == NODE_METADATA)
            read_scopes(parser, field.content, &node.scopes);
    }
    PUSH(parser, &body->nodes, node);
}

static void read_input(struct parser *parser, struct wire_span message, struct onnx_body *body) {
    struct wire_span type = find_field(parser, message, INFO_TYPE).content;
    struct wire_span tensor = find_field(parser, type, TYPE_TENSOR).content;
    struct wire_field shape = find_field(parser, tensor, TENSOR_SHAPE);
    struct written_input input = {
        .name = read_name(parser, find_field(parser, message, INFO_NAME).content),
        .type = onnx_type_of((int64_t)find_field(parser, tensor, TENSOR_ELEMENT).value),
        .has_shape = shape.number != 0,
    };
    EACH_FIELD(parser, shape.content) {
        if (field.number != SHAPE_DIM ||
            !within(parser, field.content, input.sizes.count + 1, LIMIT_ONNX_RANK, "axes"))
            continue;
        struct wire_field fixed = find_field(parser, field.content, DIM_VALUE);
        onnx_name symbol = read_name(parser, find_field(parser, field.content, DIM_SYMBOL).content);
        PUSH(parser, &input.sizes,
             (struct written_size){fixed.number ? (int64_t)fixed.value : -1, symbol});
    }
    PUSH(parser, &body->inputs, input);
}

static void read_initializer(struct parser *parser, struct wire_span message, bool is_sparse,
                             struct onnx_body *body) {
    struct wire_span name = {0};
    struct onnx_value *value =
        onnx_tensor_read(&parser->wire, message, is_sparse, &name, &parser->model->arena);
    PUSH(parser, &body->initializers, (struct written_initializer){read_name(parser, name), value});
}

static void read_graph(struct parser *parser, struct wire_span message, struct onnx_body *body) {
    EACH_FIELD(parser, message) {
        if (field.number == GRAPH_NODE)
            read_node(parser, field.content, body);
        else if (field.number == GRAPH_INITIALIZER || field.number == GRAPH_SPARSE_INITIALIZER)
            read_initializer(parser, field.content, field.number != GRAPH_INITIALIZER, body);
        else if (field.number == GRAPH_INPUT)
            read_input(parser, field.content, body);
        else if (field.number == GRAPH_OUTPUT)
            PUSH(parser, &body->outputs,
                 read_name(parser, find_field(parser, field.content, INFO_NAME).content));
    }
}

/* Only the standard domain's version matters. */
static void read_opset(struct parser *parser, struct wire_span message, int *opset) {
    uint64_t version = find_field(parser, message, OPSET_VERSION).value;
    if (read_domain(parser, find_field(parser, message, OPSET_DOMAIN).content) == EMPTY_NAME)
        *opset = (int)MIN(version, INT32_MAX);
    else if (*opset == 0)
        *opset = ONNX_NEWEST_OPSET;
}

static void read_function(struct parser *parser, struct wire_span message, struct onnx_file *file) {
    struct onnx_function function = {0};
    onnx_name key[3] = {0}; /* domain, name and overload */
    EACH_FIELD(parser, message) {
        if (field.number == FUNCTION_DOMAIN)
            key[0] = read_domain(parser, field.content);
        else if (field.number == FUNCTION_NAME)
            key[1] = read_name(parser, field.content);
        else if (field.number == FUNCTION_OVERLOAD)
            key[2] = read_name(parser, field.content);
        else if (field.number == FUNCTION_INPUT)
            PUSH(parser, &function.body.inputs,
                 (struct written_input){.name = read_name(parser, field.content)});
        else if (field.number == FUNCTION_OUTPUT)
            PUSH(parser, &function.body.outputs, read_name(parser, field.content));
        else if (field.number == FUNCTION_NODE)
            read_node(parser, field.content, &function.body);
        else if (field.number == FUNCTION_OPSET)
            read_opset(parser, field.content, &function.opset);
        else if (field.number == FUNCTION_DEFAULT)
            read_attribute(parser, field.content, &function.defaults);
    }
    sort_body(parser, &function.body);
    uint32_t index = 0;
    if (within(parser, message, file->functions.count + 1, LIMIT_ONNX_NODES, "functions") &&
        wire_check(&parser->wire, names_add(&file->function_keys, 0, (const char *)key, sizeof key,
                                            &index, parser->wire.error)) &&
        index == file->functions.count)
        PUSH(parser, &file->functions, function);
}

const struct onnx_function *onnx_file_function(const struct onnx_file *file,
                                               const struct written_node *node) {
    const onnx_name key[3] = {node->domain, node->type, node->overload};
    uint32_t index = names_find(&file->function_keys, 0, (const char *)key, sizeof key);
    return index == NO_INDEX ? NULL : &file->functions.items[index];
}

bool onnx_recognises(const struct source *source) {
    /* Every writer puts ir_version first. No text starts with that byte, a backspace. */
    struct text name = text_of(source->name);
    return (source->head_size > 0 && source->head[0] == MODEL_IR_VERSION << 3) ||
           text_ends_with(name, ".onnx") || text_ends_with(name, ".ONNX");
}

bool onnx_file_read(struct onnx_file *file, struct onnx_model *model, const struct source *source,
                    struct error *error) {
    *file = (struct onnx_file){0};
    if (text_take(&(struct text){source->head, source->head_size}, "version https://git-lfs"))
        return FAIL(error, "it is a Git LFS pointer, and not the model; run `git lfs pull`");
    struct parser parser = {.wire = {.source = source, .error = error}, .model = model};
    struct wire_span message = {0, source->size};
    bool has_graph = false;
    read_name(&parser, (struct wire_span){0}); /* EMPTY_NAME */
    EACH_FIELD(&parser, message) {
        has_graph |= field.number == MODEL_GRAPH;
        if (field.number == MODEL_GRAPH)
            read_graph(&parser, field.content, &file->graph);
        else if (field.number == MODEL_OPSET)
            read_opset(&parser, field.content, &file->opset);
        else if (field.number == MODEL_FUNCTION)
            read_function(&parser, field.content, file);
    }
    sort_body(&parser, &file->graph);
    return !parser.wire.failed &&
           ((has_graph && file->opset > 0) ||
            FAIL(error, "it has no %s; the file is cut short, or is not an ONNX model",
                 has_graph ? "opset" : "graph"));
}

void onnx_file_release(struct onnx_file *file) {
    names_release(&file->function_keys);
}

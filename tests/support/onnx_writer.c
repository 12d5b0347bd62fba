/* Field numbers are those of onnx.proto. Nothing is shared with the reader under test. */
#include "tests/support/onnx_writer.h"

#include <stdio.h>

#include "base/array.h"
#include "base/bytes.h"
#include "base/text/text.h"

/* In the order of TensorProto.DataType, from 1. */
static const struct {
    const char *name;
    unsigned bits;
} TYPES[] = {{"float", 32},       {"uint8", 8},          {"int8", 8},         {"uint16", 16},
             {"int16", 16},       {"int32", 32},         {"int64", 64},       {"string", 0},
             {"bool", 8},         {"float16", 16},       {"double", 64},      {"uint32", 32},
             {"uint64", 64},      {"complex64", 64},     {"complex128", 128}, {"bfloat16", 16},
             {"float8e4m3fn", 8}, {"float8e4m3fnuz", 8}, {"float8e5m2", 8},   {"float8e5m2fnuz", 8},
             {"uint4", 4},        {"int4", 4},           {"float4e2m1", 4}};
enum { FLOAT = 1, INT64 = 7, FLOAT16 = 10, DOUBLE = 11, BFLOAT16 = 16 };

struct writer {
    struct text rest, line;
    uint64_t opset;
    struct buffer functions;
    ARRAY(struct subgraph {
        struct text name;
        struct buffer bytes;
    }) subgraphs;
    /* These end the main graph, and are never whole in memory. */
    ARRAY(struct embedded {
        struct buffer start;
        uint64_t zeros;
    }) embedded;
};

static _Noreturn void give_up(const struct writer *writer) {
    fprintf(stderr, "cannot write ONNX, at: %.*s\n", TEXT_SHOWN(writer->line));
    abort();
}

#define check(writer, ok) ((ok) ? (void)0 : give_up(writer))

static void put_number(struct buffer *message, unsigned field, uint64_t value) {
    bytes_put_varint(message, field << 3);
    bytes_put_varint(message, value);
}

static void put_length(struct buffer *message, unsigned field, uint64_t size) {
    bytes_put_varint(message, field << 3 | 2);
    bytes_put_varint(message, size);
}

static void put_text(struct buffer *message, unsigned field, struct text text) {
    put_length(message, field, text.size);
    if (text.bytes)
        buffer_append(message, text.bytes, text.size);
}

/* Releases the part. */
static void put_message(struct buffer *message, unsigned field, struct buffer *part) {
    put_text(message, field, (struct text){part->bytes, part->size});
    buffer_release_part(message, part);
}

static struct text take(struct text *text, char end) {
    struct text taken = text_trim(text_take_until(text, end));
    *text = text_trim(*text);
    return taken;
}

static bool has(struct text text, char byte) {
    return text_until(text, byte).size < text.size;
}

static uint64_t integer_of(struct text text) {
    return (uint64_t)strtoll(text.bytes, NULL, 10);
}

static uint32_t float_bits_of(struct text text) {
    float number = strtof(text.bytes, NULL);
    uint32_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

static void put_float(struct buffer *message, unsigned field, struct text text) {
    char bytes[4];
    bytes_store(bytes, sizeof bytes, float_bits_of(text));
    bytes_put_varint(message, field << 3 | 5);
    buffer_append(message, bytes, sizeof bytes);
}

static void put_names(struct buffer *message, unsigned field, struct text list) {
    while (list.size)
        put_text(message, field, take(&list, ','));
}

static unsigned type_of(const struct writer *writer, struct text name) {
    for (unsigned i = 0; i < COUNT_OF(TYPES); i++)
        if (text_equals(name, text_of(TYPES[i].name)))
            return i + 1;
    check(writer, false);
    return FLOAT;
}

/* Takes "float[2,3]" off the text. Returns the type, and gives the bytes of the elements. */
static unsigned put_tensor_header(const struct writer *writer, struct buffer *tensor,
                                  struct text *text, uint64_t *bytes) {
    unsigned type = type_of(writer, take(text, '['));
    uint64_t bits = TYPES[type - 1].bits;
    for (struct text sizes = take(text, ']'); sizes.size;) {
        uint64_t size = integer_of(take(&sizes, ','));
        put_number(tensor, 1, size);
        bits *= size;
    }
    put_number(tensor, 2, type);
    *bytes = (bits + 7) / 8;
    return type;
}

/* For zero and normal numbers. */
static uint32_t half_of(uint32_t single) {
    return (single >> 16 & 0x8000) | (single << 1 ? ((single & INT32_MAX) >> 13) - (112 << 10) : 0);
}

/* Exporters use both forms, so int64 and double go in raw_data, and the rest in typed fields. */
static void put_elements(struct buffer *tensor, unsigned type, struct text list) {
    struct buffer raw = {0};
    while (list.size) {
        struct text element = take(&list, ',');
        uint64_t bits = type == FLOAT16    ? half_of(float_bits_of(element))
                        : type == BFLOAT16 ? float_bits_of(element) >> 16
                                           : integer_of(element);
        if (type == DOUBLE)
            memcpy(&bits, &(double){strtod(element.bytes, NULL)}, sizeof bits);
        char bytes[8];
        bytes_store(bytes, sizeof bytes, bits);
        if (type == INT64 || type == DOUBLE)
            buffer_append(&raw, bytes, sizeof bytes);
        else if (type == FLOAT)
            put_float(tensor, 4, element);
        else
            put_number(tensor, 5, bits);
    }
    if (raw.size)
        put_message(tensor, 9, &raw);
}

static void put_entry(struct buffer *tensor, const char *key, struct text value) {
    struct buffer entry = {0};
    put_text(&entry, 1, text_of(key));
    put_text(&entry, 2, value);
    put_message(tensor, 13, &entry);
}

static void put_initializer(struct writer *writer, struct buffer *graph, struct text keyword,
                            struct text text) {
    struct buffer tensor = {0};
    struct text name = take(&text, ' ');
    uint64_t bytes;
    unsigned type = put_tensor_header(writer, &tensor, &text, &bytes);
    put_text(&tensor, 8, name);
    if (text_equals(keyword, text_of("embedded"))) {
        struct embedded embedded = {.zeros = bytes};
        put_length(&tensor, 9, bytes);
        put_length(&embedded.start, 5, tensor.size + bytes);
        buffer_append(&embedded.start, tensor.bytes, tensor.size);
        buffer_release(&tensor);
        check(writer, ARRAY_PUSH(&writer->embedded, &(struct error){0}, embedded));
        return;
    }
    if (text_take(&text, "=")) {
        put_elements(&tensor, type, text);
    } else {
        put_entry(&tensor, "location", text.size ? take(&text, ' ') : text_of("absent.data"));
        put_entry(&tensor, "offset", text.size ? text : text_of("0"));
        put_number(&tensor, 14, 1);
    }
    put_message(graph, 5, &tensor);
}

static void put_value_info(const struct writer *writer, struct buffer *graph, unsigned field,
                           struct text text) {
    struct buffer info = {0}, type = {0}, tensor = {0}, shape = {0};
    put_text(&info, 1, take(&text, ' '));
    if (text.size) {
        bool has_shape = has(text, '[');
        put_number(&tensor, 1, type_of(writer, take(&text, '[')));
        for (struct text sizes = take(&text, ']'); sizes.size;) {
            struct buffer axis = {0};
            struct text size = take(&sizes, ',');
            if (strspn(size.bytes, "0123456789") >= size.size)
                put_number(&axis, 1, integer_of(size));
            else if (*size.bytes != '?')
                put_text(&axis, 2, size);
            put_message(&shape, 1, &axis);
        }
        if (has_shape)
            put_message(&tensor, 2, &shape);
        put_message(&type, 1, &tensor);
        put_message(&info, 2, &type);
    }
    put_message(graph, field, &info);
}

/* Returns the AttributeType. */
static unsigned put_attribute_value(const struct writer *writer, struct buffer *attribute,
                                    struct text value) {
    if (text_take(&value, "\"")) {
        put_text(attribute, 4, text_until(value, '"'));
        return 3;
    }
    if (text_take(&value, "@")) {
        put_text(attribute, 21, value);
        return 0;
    }
    if (text_take(&value, "<")) {
        const struct subgraph *graph = writer->subgraphs.items + writer->subgraphs.count;
        do
            check(writer, graph > writer->subgraphs.items);
        while (!text_equals((--graph)->name, text_until(value, '>')));
        put_text(attribute, 6, (struct text){graph->bytes.bytes, graph->bytes.size});
        return 5;
    }
    if (has(value, '{')) {
        struct buffer tensor = {0};
        unsigned type = put_tensor_header(writer, &tensor, &value, &(uint64_t){0});
        put_elements(&tensor, type, text_until(text_after(value, 1), '}'));
        put_message(attribute, 5, &tensor);
        return 4;
    }
    bool is_list = text_take(&value, "["), is_float = has(value, '.');
    for (value = text_until(value, ']'); value.size;) {
        if (is_float)
            put_float(attribute, is_list ? 7 : 2, take(&value, ','));
        else
            put_number(attribute, is_list ? 8 : 3, integer_of(take(&value, ',')));
    }
    return (is_list ? 6U : 1U) + !is_float;
}

static void put_attributes(const struct writer *writer, struct buffer *message, unsigned field,
                           struct text list) {
    while (list.size) {
        struct buffer attribute = {0};
        put_text(&attribute, 1, take(&list, '='));
        unsigned type = put_attribute_value(writer, &attribute, take(&list, ' '));
        put_number(&attribute, 20, type);
        put_message(message, field, &attribute);
    }
}

/* Puts "domain.Name" in two fields. */
static void put_operator(struct buffer *message, unsigned name_field, unsigned domain_field,
                         struct text text) {
    const char *dot = memrchr(text.bytes, '.', text.size);
    size_t domain = dot ? (size_t)(dot - text.bytes) : 0;
    put_text(message, name_field, text_after(text, domain + (dot != NULL)));
    if (dot)
        put_text(message, domain_field, (struct text){text.bytes, domain});
}

static void put_node(const struct writer *writer, struct buffer *graph, unsigned field) {
    struct buffer node = {0};
    struct text text = writer->line;
    if (text_take(&text, "in ")) {
        struct buffer entry = {0};
        put_text(&entry, 1, text_of("pkg.torch.onnx.name_scopes"));
        put_text(&entry, 2, take(&text, ';'));
        put_message(&node, 9, &entry);
    }
    check(writer, has(text, '=') && has(text, '('));
    if (text_ends_with(text_until(text, ' '), ":")) {
        struct text name = take(&text, ' ');
        put_text(&node, 3, (struct text){name.bytes, name.size - 1});
    }
    put_names(&node, 2, take(&text, '='));
    put_operator(&node, 4, 7, take(&text, '('));
    put_names(&node, 1, take(&text, ')'));
    put_attributes(writer, &node, 5, text);
    put_message(graph, field, &node);
}

static void put_opsets(const struct writer *writer, struct buffer *message, unsigned field) {
    struct buffer standard = {0}, microsoft = {0};
    put_number(&standard, 2, writer->opset);
    put_message(message, field, &standard);
    put_text(&microsoft, 1, text_of("com.microsoft"));
    put_number(&microsoft, 2, 1);
    put_message(message, field, &microsoft);
}

/* False at the line "end", or at the end of the text. */
static bool next_line(struct writer *writer) {
    do
        writer->line = take(&writer->rest, '\n');
    while (writer->line.size ? *writer->line.bytes == '#' : writer->rest.size > 0);
    return writer->line.size && !text_equals(writer->line, text_of("end"));
}

static void put_function(struct writer *writer, struct text text) {
    struct buffer function = {0};
    put_operator(&function, 1, 10, take(&text, '('));
    put_names(&function, 4, take(&text, ')'));
    take(&text, '>');
    put_names(&function, 5, take(&text, ' '));
    put_attributes(writer, &function, 11, text);
    while (next_line(writer))
        put_node(writer, &function, 7);
    put_opsets(writer, &function, 9);
    put_message(&writer->functions, 25, &function);
}

static struct buffer make_graph(struct writer *writer, struct text name) {
    struct buffer graph = {0};
    put_text(&graph, 2, name);
    while (next_line(writer)) {
        struct text text = writer->line, word = take(&text, ' ');
        bool is_node =
            text.size == 0 || *text.bytes == '=' || strchr(",:", word.bytes[word.size - 1]);
        switch (is_node
                    ? 0
                    : text_match(word, "opset|input|output|graph|function|weight|embedded|const")) {
        case 0:
            put_node(writer, &graph, 1);
            break;
        case 1:
            writer->opset = integer_of(text);
            break;
        case 2:
            put_value_info(writer, &graph, 11, text);
            break;
        case 3:
            while (text.size)
                put_value_info(writer, &graph, 12, take(&text, has(text, '[') ? '\n' : ','));
            break;
        case 4: {
            struct subgraph inner = {text, make_graph(writer, text)};
            check(writer, ARRAY_PUSH(&writer->subgraphs, &(struct error){0}, inner));
            break;
        }
        case 5:
            put_function(writer, text);
            break;
        default:
            put_initializer(writer, &graph, word, text);
        }
    }
    return graph;
}

/* Releases the bytes. */
static void write_out(const struct writer *writer, FILE *file, struct buffer *bytes) {
    check(writer,
          !bytes->failed && (bytes->size == 0 || fwrite(bytes->bytes, bytes->size, 1, file) == 1));
    buffer_release(bytes);
}

const char *onnx_write(const char *path, const char *text) {
    static const char ZEROS[64 << 10];
    struct writer writer = {.rest = text_of(text), .opset = 17};
    struct buffer start = {0}, end = {0}, graph = make_graph(&writer, text_of("main"));
    uint64_t size = graph.size;
    for (size_t i = 0; i < writer.embedded.count; i++)
        size += writer.embedded.items[i].start.size + writer.embedded.items[i].zeros;
    put_number(&start, 1, 10); /* ir_version */
    put_length(&start, 7, size);
    put_opsets(&writer, &end, 8);
    FILE *file = fopen(path, "wb");
    check(&writer, file != NULL);
    write_out(&writer, file, &start);
    write_out(&writer, file, &graph);
    for (size_t i = 0; i < writer.embedded.count; i++) {
        write_out(&writer, file, &writer.embedded.items[i].start);
        for (uint64_t left = writer.embedded.items[i].zeros; left; left -= MIN(left, sizeof ZEROS))
            check(&writer, fwrite(ZEROS, (size_t)MIN(left, sizeof ZEROS), 1, file) == 1);
    }
    write_out(&writer, file, &end);
    write_out(&writer, file, &writer.functions);
    check(&writer, fclose(file) == 0);
    for (size_t i = 0; i < writer.subgraphs.count; i++)
        buffer_release(&writer.subgraphs.items[i].bytes);
    free(writer.subgraphs.items);
    free(writer.embedded.items);
    return path;
}

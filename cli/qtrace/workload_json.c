#include "cli/qtrace/workload_json.h"

#include "base/text/number.h"
#include "report/output/escape.h"
#include "sim/workload/operator_keys.h"
#include "sim/workload/window_axis.h"

struct list_writer {
    const struct graph *graph;
    struct buffer *text;
    uint32_t *name_uses; /* how many operators and groups have each name */
    unsigned depth;
    bool has_item; /* in the innermost object or list */
};

static void put_key(struct list_writer *writer, const char *key) {
    buffer_append_text(writer->text, writer->has_item ? ", " : "");
    writer->has_item = true;
    if (key) {
        buffer_append_text(writer->text, "\"");
        buffer_append_text(writer->text, key);
        buffer_append_text(writer->text, "\": ");
    }
}

static void put_plain(struct list_writer *writer, const char *key, const char *value) {
    put_key(writer, key);
    buffer_append_text(writer->text, value);
}

static void open_bracket(struct list_writer *writer, const char *key, const char *bracket) {
    put_plain(writer, key, bracket);
    writer->has_item = false;
}

static void close_bracket(struct list_writer *writer, const char *bracket) {
    buffer_append_text(writer->text, bracket);
    writer->has_item = true;
}

static void put_count(struct list_writer *writer, const char *key, uint64_t count) {
    char digits[24];
    *number_write(digits, count) = '\0';
    put_plain(writer, key, digits);
}

static void put_text(struct list_writer *writer, const char *key, const char *text) {
    put_key(writer, key);
    escape_json(writer->text, text);
}

static void start_line(struct list_writer *writer) {
    buffer_append_text(writer->text, writer->has_item ? ",\n" : "\n");
    for (unsigned i = 0; i < writer->depth; i++)
        buffer_append_text(writer->text, "  ");
    writer->has_item = false;
}

static const uint64_t NOTHING_USUAL = UINT64_MAX;

/* Writes the shortest form that repeats to `count` sizes, unless they are all `usual`. */
static void put_sides(struct list_writer *writer, const char *key, const uint64_t *sizes,
                      size_t count, uint64_t usual) {
    while (count > 1 && memcmp(sizes, sizes + count / 2, count / 2 * sizeof *sizes) == 0)
        count /= 2;
    if (count == 1) {
        if (*sizes != usual)
            put_count(writer, key, *sizes);
        return;
    }
    open_bracket(writer, key, "[");
    for (size_t i = 0; i < count; i++)
        put_count(writer, NULL, sizes[i]);
    close_bracket(writer, "]");
}

/* Finds the padding before and after that gives so many outputs, even on both sides if it can. */
static bool find_padding(struct window_axis axis, uint64_t outputs, uint64_t *before,
                         uint64_t *after) {
    uint64_t least = MAX(window_axis_covered(&axis, outputs), axis.input) - axis.input;
    axis.padding = least + (axis.stride == 1 ? 0 : least % 2);
    if (window_axis_outputs(&axis) != outputs || axis.padding > 2 * window_axis_same_padding(&axis))
        return false;
    *before = axis.padding / 2;
    *after = axis.padding - *before;
    return true;
}

static void put_window(struct list_writer *writer, const struct operation *operation) {
    static const char *const OUTPUT_KEYS[AXES] = {"out_height", "out_width"};
    const struct sliding_window *window = &operation->window;
    uint64_t input[AXES] = {window->height, window->width};
    uint64_t output[AXES] = {window->out_height, window->out_width};
    uint64_t filter[AXES] = {window->filter_height, window->filter_width};
    uint64_t stride[AXES] = {window->stride_down, window->stride_across};
    uint64_t dilation[AXES] = {window_dilation(filter[AXIS_DOWN], window->gaps_down),
                               window_dilation(filter[AXIS_ACROSS], window->gaps_across)};
    uint64_t padding[2 * AXES] = {0};
    put_sides(writer, "kernel", filter, AXES, NOTHING_USUAL);
    put_sides(writer, "stride", stride, AXES,
              operation_form(operation) == FORM_POOL ? NOTHING_USUAL : 1);
    put_sides(writer, "dilation", dilation, AXES, 1);
    for (size_t i = 0; i < AXES; i++)
        if (operation->kind == OPERATOR_CONV_TRANSPOSE ||
            !find_padding((struct window_axis){input[i], filter[i], stride[i], dilation[i], 0},
                          output[i], &padding[i], &padding[AXES + i]))
            put_count(writer, OUTPUT_KEYS[i], output[i]);
    put_sides(writer, "padding", padding, COUNT_OF(padding), 0);
}

static void put_sizes(struct list_writer *writer, struct operation operation) {
    for (const struct size_key *key = SIZE_KEYS; key->key; key++) {
        uint64_t size = *operation_size(&operation, key->offset);
        if (size_key_applies(key, &operation) && size > (key->need == SIZE_USUALLY_ONE))
            put_count(writer, key->key, size);
    }
    if (operation_has_window(&operation))
        put_window(writer, &operation);
    if (operation.causal)
        put_plain(writer, "causal", "true");
}

static void put_types(struct list_writer *writer, const struct graph_operator *written) {
    const struct operation *operation = &written->operation;
    bool has_weights = OPERATOR_TRAITS[operation->kind].has_weights;
    for (size_t i = 1; i < written->input_count; i++)
        has_weights |= written->inputs[i].from == FROM_WEIGHTS;
    bool narrows = operation->kind == OPERATOR_QUANTISE;
    put_text(writer, narrows ? "input" : "dtype", storage_name(operation->input).text);
    if (has_weights && (narrows || !storage_equals(operation->weights, operation->input)))
        put_text(writer, "weights", storage_name(operation->weights).text);
    if (narrows || !storage_equals(operation->output, operation->input))
        put_text(writer, "output", storage_name(operation->output).text);
}

/* Whether the name alone tells which operator is meant. Only ids have a #, and names outside ASCII
 * may become equal when they are escaped. */
static bool is_known_by_name(const struct list_writer *writer, tensor_id id) {
    uint32_t name = writer->graph->operators.items[id].name;
    if (name == NO_INDEX || writer->name_uses[name] > 1)
        return false;
    const char *byte = graph_name(writer->graph, name);
    while ((signed char)*byte > 0 && *byte != '#')
        byte++;
    return *byte == '\0';
}

static void put_reference(struct list_writer *writer, const char *key, tensor_id id) {
    const struct graph *graph = writer->graph;
    char made[48];
    if (is_known_by_name(writer, id)) {
        put_text(writer, key, graph_operator_name(graph, id));
        return;
    }
    snprintf(made, sizeof made, "%s#%u",
             OPERATOR_TRAITS[graph->operators.items[id].operation.kind].name, id);
    put_text(writer, key, made);
}

static bool is_usual_input(const struct graph_operator *reader, size_t input) {
    return reader->inputs[input].from == operator_usual_origin(reader->operation.kind, input) &&
           reader->operation.input_elements[input] == 0;
}

static void put_input(struct list_writer *writer, const struct graph_operator *reader,
                      size_t input) {
    struct edge edge = reader->inputs[input];
    uint64_t elements = operation_input_elements(&reader->operation, input);
    if (is_usual_input(reader, input)) {
        put_plain(writer, NULL, "null");
    } else if (edge.from == FROM_OPERATOR && reader->operation.input_elements[input] == 0 &&
               elements <= operation_output_elements(
                               &writer->graph->operators.items[edge.tensor].operation)) {
        put_reference(writer, NULL, edge.tensor);
    } else {
        static const char *const COUNT_KEYS[] = {
            [FROM_EXTERNAL] = "external", [FROM_WEIGHTS] = "weights", [FROM_OPERATOR] = "elements"};
        open_bracket(writer, NULL, "{");
        if (edge.from == FROM_OPERATOR)
            put_reference(writer, "from", edge.tensor);
        put_count(writer, COUNT_KEYS[edge.from], elements);
        close_bracket(writer, "}");
    }
}

static void put_inputs(struct list_writer *writer, const struct graph_operator *reader) {
    size_t count = reader->input_count;
    while (count > 0 && count <= OPERATOR_TRAITS[reader->operation.kind].input_count &&
           is_usual_input(reader, count - 1))
        count--;
    open_bracket(writer, "inputs", "[");
    for (size_t input = 0; input < count; input++)
        put_input(writer, reader, input);
    close_bracket(writer, "]");
}

static void put_repeat(struct list_writer *writer, const struct graph_group *group) {
    if (group->repeats > 1)
        put_count(writer, "repeat", group->repeats);
    if (group->shares_weights)
        put_plain(writer, "shared_weights", "true");
}

/* Such a group is written as its operator's `repeat`. */
static bool only_repeats_operator(const struct graph *graph, const struct graph_group *group) {
    return group->depth > 0 && group->name == NO_INDEX && group->end == group->first + 1 &&
           graph_group_of(graph, group->first) == group;
}

/* And such a group as the file's. */
static bool is_whole_file(const struct graph *graph, const struct graph_group *group) {
    return group->depth == 1 && group->name == NO_INDEX &&
           group->end - group->first == graph->operators.count &&
           !only_repeats_operator(graph, group);
}

static bool put_operator(void *context, tensor_id id) {
    struct list_writer *writer = context;
    const struct graph *graph = writer->graph;
    const struct graph_operator *written = &graph->operators.items[id];
    start_line(writer);
    open_bracket(writer, NULL, "{");
    if (written->name != NO_INDEX)
        put_text(writer, "name", graph_name(graph, written->name));
    put_text(writer, "op", OPERATOR_TRAITS[written->operation.kind].name);
    put_sizes(writer, written->operation);
    put_types(writer, written);
    if (written->states_inputs)
        put_inputs(writer, written);
    if (written->reader_count && !is_known_by_name(writer, id))
        put_reference(writer, "id", id);
    if (written->name == NO_INDEX)
        put_plain(writer, "region", "false");
    if (written->is_output)
        put_plain(writer, "store", "true");
    if (only_repeats_operator(graph, graph_group_of(graph, id)))
        put_repeat(writer, graph_group_of(graph, id));
    if (written->weight_count != operator_usual_weight_count(written))
        put_count(writer, "weight_count", written->weight_count);
    if (operation_macs(&written->operation))
        put_count(writer, "macs", operation_macs(&written->operation));
    close_bracket(writer, "}");
    return true;
}

static void open_operators(struct list_writer *writer) {
    open_bracket(writer, "operators", "[");
    writer->depth++;
}

static void close_operators(struct list_writer *writer) {
    writer->depth--;
    writer->has_item = false;
    start_line(writer);
    close_bracket(writer, "]}");
}

static bool is_written_as_group(const struct graph *graph, const struct graph_group *group) {
    return !only_repeats_operator(graph, group) && !is_whole_file(graph, group);
}

static bool open_group(void *context, const struct graph_group *group) {
    struct list_writer *writer = context;
    if (!is_written_as_group(writer->graph, group))
        return true;
    start_line(writer);
    open_bracket(writer, NULL, "{");
    if (group->name != NO_INDEX)
        put_text(writer, "name", graph_name(writer->graph, group->name));
    put_repeat(writer, group);
    if (group->name != NO_INDEX && !group->drawn)
        put_plain(writer, "fuse_across", "true");
    open_operators(writer);
    return true;
}

static bool close_group(void *context, const struct graph_group *group) {
    struct list_writer *writer = context;
    if (is_written_as_group(writer->graph, group))
        close_operators(writer);
    return true;
}

static void count_name(struct list_writer *writer, uint32_t name) {
    if (name != NO_INDEX)
        writer->name_uses[name]++;
}

bool workload_json(const struct workload *workload, struct buffer *text, struct error *error) {
    static const struct graph_visitor WRITE = {open_group, put_operator, close_group};
    const struct graph *graph = &workload->graph;
    struct list_writer writer = {.graph = graph, .text = text};
    if (!(writer.name_uses = allocate(graph->names.list.count, sizeof *writer.name_uses, error)))
        return false;
    for (size_t i = 0; i < graph->operators.count; i++)
        count_name(&writer, graph->operators.items[i].name);
    for (size_t i = 0; i < graph->groups.count; i++)
        count_name(&writer, graph->groups.items[i].name);
    open_bracket(&writer, NULL, "{");
    put_text(&writer, "name", basename(workload->name));
    put_count(&writer, "macs", graph->macs);
    put_count(&writer, "weight_count", graph->weight_count);
    if (workload->options.no_fuse)
        put_plain(&writer, "fuse", "false");
    if (graph->groups.count > 1 && is_whole_file(graph, &graph->groups.items[1]))
        put_repeat(&writer, &graph->groups.items[1]);
    open_operators(&writer);
    graph_walk(graph, &WRITE, &writer);
    close_operators(&writer);
    buffer_append_text(text, "\n");
    free(writer.name_uses);
    return buffer_check(text, error);
}

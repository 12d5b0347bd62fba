#include "sim/graph/graph.h"

#include "base/text/number.h"

void graph_release(struct graph *graph) {
    free(graph->operators.items);
    free(graph->groups.items);
    names_release(&graph->names);
    *graph = (struct graph){0};
}

/* Makes sure of group 0, and of room for one more operator or group with that name. */
static bool prepare(struct graph *graph, struct text name, uint32_t *index, struct error *error) {
    static const struct graph_group WHOLE = {
        .name = NO_INDEX, .parent = NO_INDEX, .repeats = 1, .runs = 1, .weight_copies = 1};
    if (graph->groups.count == 0 && !ARRAY_PUSH(&graph->groups, error, WHOLE))
        return false;
    if (graph->operators.count + graph->groups.count > LIMIT_OPERATORS)
        return FAIL(error, "there are more than %s operators and groups",
                    number_grouped(LIMIT_OPERATORS).text);
    if (name.size > LIMIT_NAME_BYTES)
        return FAIL(error, "a name is longer than %s bytes", number_grouped(LIMIT_NAME_BYTES).text);
    *index = NO_INDEX;
    return name.size == 0 || names_add(&graph->names, 0, name.bytes, name.size, index, error);
}

static bool fail_too_much(struct error *error) {
    return FAIL(error, "the workload would run more than can be counted; give fewer repeats");
}

bool graph_open_group(struct graph *graph, struct group_spec spec, struct error *error) {
    struct graph_group group = {.parent = graph->open_group,
                                .first = (tensor_id)graph->operators.count,
                                .drawn = spec.drawn && spec.name.size,
                                .shares_weights = spec.shares_weights && spec.repeats > 1,
                                .repeats = MAX(spec.repeats, 1)};
    if (!prepare(graph, spec.name, &group.name, error))
        return false;
    const struct graph_group *parent = &graph->groups.items[group.parent];
    if (parent->depth == GRAPH_MOST_DEPTH)
        return FAIL(error, "groups are nested more than %d deep", LIMIT_WORKLOAD_NESTING);
    if (group.repeats > LIMIT_SIMULATED_STEPS / parent->runs)
        return fail_too_much(error);
    graph->open_group = (uint32_t)graph->groups.count;
    group.depth = parent->depth + 1;
    group.runs = parent->runs * group.repeats;
    group.weight_copies = parent->weight_copies * (group.shares_weights ? 1 : group.repeats);
    group.loop = group.repeats > 1 ? graph->open_group : parent->loop;
    group.boundary = group.repeats > 1 || group.drawn ? graph->open_group : parent->boundary;
    return ARRAY_PUSH(&graph->groups, error, group);
}

void graph_close_group(struct graph *graph) {
    struct graph_group *group = &graph->groups.items[graph->open_group];
    group->end = (tensor_id)graph->operators.count;
    graph->open_group = group->parent;
    /* An empty group is left out. It is the last, since those inside it were empty too. */
    graph->groups.count -= group->first == group->end;
}

enum origin operator_usual_origin(enum operator_kind kind, size_t input) {
    const struct operator_traits *traits = &OPERATOR_TRAITS[kind];
    bool is_weights = traits->form == FORM_LOOKUP
                          ? input == 0
                          : input == 1 && traits->has_weights && traits->form != FORM_ATTENTION;
    return is_weights ? FROM_WEIGHTS : FROM_EXTERNAL;
}

static bool connect(struct graph *graph, struct graph_operator *added,
                    const struct operator_spec *spec, struct error *error) {
    enum operator_kind kind = spec->operation.kind;
    if (spec->input_count > MOST_INPUTS)
        return FAIL(error, "an operator may have at most %d inputs", MOST_INPUTS);
    added->input_count = MAX((uint32_t)spec->input_count, OPERATOR_TRAITS[kind].input_count);
    for (size_t i = 0; i < added->input_count; i++) {
        struct edge edge = i < spec->input_count
                               ? spec->inputs[i]
                               : (struct edge){operator_usual_origin(kind, i), NO_TENSOR};
        if (edge.from != FROM_OPERATOR)
            edge.tensor = NO_TENSOR;
        else if (edge.tensor == NO_TENSOR)
            edge.from = FROM_EXTERNAL;
        else if (edge.tensor < graph->operators.count)
            graph->operators.items[edge.tensor].reader_count++;
        else
            return FAIL(error, "an operator reads a tensor that is not made before it");
        added->inputs[i] = edge;
        added->states_inputs |= spec->operation.input_elements[i] > 0;
    }
    for (size_t i = added->input_count; i < MOST_INPUTS; i++)
        added->operation.input_elements[i] = 0;
    return true;
}

static bool add_to_total(uint64_t *total, uint64_t count, uint64_t times, struct error *error) {
    if (count > (INT64_MAX - *total) / times)
        return fail_too_much(error);
    *total += count * times;
    return true;
}

uint64_t operator_usual_weight_count(const struct graph_operator *counted) {
    uint64_t count = 0;
    for (size_t i = 0; i < counted->input_count; i++)
        if (counted->inputs[i].from == FROM_WEIGHTS)
            count += operation_input_elements(&counted->operation, i);
    return count;
}

bool graph_add(struct graph *graph, const struct operator_spec *spec, tensor_id *output,
               struct error *error) {
    struct graph_operator added = {.operation = spec->operation,
                                   .group = graph->open_group,
                                   .line = spec->line,
                                   .states_inputs = spec->input_count > 0,
                                   .weight_count = spec->weight_count};
    if (!prepare(graph, spec->name, &added.name, error) || !connect(graph, &added, spec, error) ||
        !operation_complete(&added.operation, error))
        return false;
    if (added.weight_count == USUAL_WEIGHT_COUNT)
        added.weight_count = operator_usual_weight_count(&added);
    const struct graph_group *group = &graph->groups.items[added.group];
    if (!add_to_total(&graph->macs, operation_macs(&added.operation), group->runs, error) ||
        !add_to_total(&graph->weight_count, added.weight_count, group->weight_copies, error))
        return false;
    if (output)
        *output = (tensor_id)graph->operators.count;
    graph->groups.items[0].end = (tensor_id)graph->operators.count + 1;
    return ARRAY_PUSH(&graph->operators, error, added);
}

bool graph_add_repeated(struct graph *graph, const struct operator_spec *spec,
                        struct group_spec group, tensor_id *output, struct error *error) {
    if (group.repeats <= 1)
        return graph_add(graph, spec, output, error);
    if (!graph_open_group(graph, group, error) || !graph_add(graph, spec, output, error))
        return false;
    graph_close_group(graph);
    return true;
}

struct storage graph_input_storage(const struct graph *graph, tensor_id id, size_t input) {
    const struct graph_operator *reader = &graph->operators.items[id];
    const struct operator_traits *traits = &OPERATOR_TRAITS[reader->operation.kind];
    struct edge edge = reader->inputs[input];
    if (input == 0)
        return reader->operation.input;
    if (edge.from == FROM_WEIGHTS || (traits->has_weights && input < traits->input_count))
        return reader->operation.weights;
    return edge.from == FROM_OPERATOR ? graph->operators.items[edge.tensor].operation.output
                                      : reader->operation.input;
}

static void append_name(const struct graph *graph, uint32_t name, struct buffer *path,
                        size_t start) {
    if (name != NO_INDEX)
        buffer_printf(path, "%s%s", path->size > start ? "/" : "", graph_name(graph, name));
}

static void append_group_path(const struct graph *graph, uint32_t group, struct buffer *path,
                              size_t start) {
    if (group == NO_INDEX)
        return;
    append_group_path(graph, graph->groups.items[group].parent, path, start);
    append_name(graph, graph->groups.items[group].name, path, start);
}

void graph_append_path(const struct graph *graph, tensor_id id, struct buffer *path) {
    size_t start = path->size;
    append_group_path(graph, graph->operators.items[id].group, path, start);
    append_name(graph, graph->operators.items[id].name, path, start);
}

bool graph_fail_at(const struct graph *graph, tensor_id id, const char *file, struct error *error) {
    struct buffer path = {0};
    graph_append_path(graph, id, &path);
    if (path.size)
        error_prefix(error, "%.200s", buffer_text(&path));
    buffer_release(&path);
    uint32_t line = graph->operators.items[id].line;
    return line ? FAIL_AT(error, "%s:%u", file, line) : FAIL_AT(error, "%s", file);
}

bool graph_walk(const struct graph *graph, const struct graph_visitor *visitor, void *context) {
    const struct graph_group *groups = graph->groups.items;
    uint32_t open = 0, next = 1;
    for (tensor_id id = 0; id < graph->operators.count; id++) {
        for (; next < graph->groups.count && groups[next].first == id; open = next++)
            if (!visitor->open(context, &groups[next]))
                return false;
        if (!visitor->visit(context, id))
            return false;
        for (; open && groups[open].end == id + 1; open = groups[open].parent)
            if (!visitor->close(context, &groups[open]))
                return false;
    }
    return true;
}

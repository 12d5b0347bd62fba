/* JSON workloads: {"operators": [{"name": "fc", "op": "matmul", "m": 1, …}, …]}, where an entry may
 * instead be a group with operators of its own. */
#include "base/text/number.h"
#include "sim/workload/json_size.h"
#include "sim/workload/operator_keys.h"
#include "sim/workload/readers.h"

#define ENTRY_KEYS "name repeat shared_weights comment "
#define OPERATOR_KEYS ENTRY_KEYS "inputs id store region weight_count macs "
#define GROUP_KEYS ENTRY_KEYS "operators fuse_across "
#define FILE_KEYS ENTRY_KEYS "operators fuse weight_count macs "

/* An id wins over a name. */
enum name_tag { TAG_NAME, TAG_ID };

struct list_reader {
    struct graph *graph;
    struct names names;       /* that `inputs` may give */
    ARRAY(tensor_id) tensors; /* the latest of each name */
    unsigned depth;           /* of the open groups, the file included */
};

/* Lets `inputs` call the last operator by this name, which may be NULL. */
static bool name_last_tensor(struct list_reader *reader, enum name_tag tag, const char *name,
                             struct error *error) {
    uint32_t index;
    if (!name)
        return true;
    if (!names_add(&reader->names, tag, name, strlen(name), &index, error) ||
        !ARRAY_RESERVE(&reader->tensors, (size_t)index + 1, error))
        return false;
    reader->tensors.items[index] = (tensor_id)reader->graph->operators.count - 1;
    return true;
}

static bool find_tensor(const struct list_reader *reader, const json_t *name, struct edge *edge,
                        struct error *error) {
    if (!json_is_string(name))
        return FAIL(error, "it must be an operator's name, null, {\"weights\": N}, "
                           "{\"external\": N} or {\"from\": NAME, \"elements\": N}");
    struct text text = text_of(json_string_value(name));
    uint32_t index = names_find(&reader->names, TAG_ID, text.bytes, text.size);
    if (index == NO_INDEX)
        index = names_find(&reader->names, TAG_NAME, text.bytes, text.size);
    if (index == NO_INDEX)
        return FAIL(error,
                    "no earlier operator is named \"%.120s\"; write null for an input of the model",
                    json_string_value(name));
    *edge = edge_from(reader->tensors.items[index]);
    return true;
}

/* A tensor may be larger than the input that reads it, which then takes a part. A smaller one must
 * be a broadcast, a part of a move's output, or an addition to attention's cache. */
static bool fit_tensor(struct graph *graph, struct operator_spec *spec, size_t input,
                       struct error *error) {
    struct operation *operation = &spec->operation;
    tensor_id tensor = spec->inputs[input].tensor;
    uint64_t made = operation_output_elements(&graph->operators.items[tensor].operation);
    uint64_t read = operation_input_elements(operation, input);
    enum operator_form form = operation_form(operation);
    if (made >= read)
        return true;
    if (form == FORM_ATTENTION && (input == 1 || input == 2)) {
        graph_mark_output(graph, tensor);
        spec->inputs[input] = edge_from(NO_TENSOR);
        return true;
    }
    operation->input_elements[input] = made;
    bool broadcasts = form == FORM_ELEMENTWISE ? read % made == 0 && spec->input_count > 1
                                               : made * operation->batch == read;
    return broadcasts || form == FORM_MOVE || form == FORM_LOOKUP ||
           input >= OPERATOR_TRAITS[operation->kind].input_count ||
           FAIL(error, "it has %s elements, but this operator reads %s; check their sizes",
                number_unsigned(made).text, number_unsigned(read).text);
}

static bool read_input(const struct list_reader *reader, const json_t *json,
                       struct operator_spec *spec, size_t input, struct error *error) {
    struct edge *edge = &spec->inputs[input];
    uint64_t *elements = &spec->operation.input_elements[input];
    *edge = (struct edge){operator_usual_origin(spec->operation.kind, input), NO_TENSOR};
    if (!json || json_is_null(json))
        return true;
    bool is_weights = json_has(json, "weights");
    if (json_object_size(json) == 1 && (is_weights || json_has(json, "external"))) {
        edge->from = is_weights ? FROM_WEIGHTS : FROM_EXTERNAL;
        return json_count_get(json, is_weights ? "weights" : "external", 1, elements, error);
    }
    const json_t *name = json_is_object(json) ? json_object_get(json, "from") : json;
    return find_tensor(reader, name, edge, error) &&
           json_keys_check(json, "from elements ", error) &&
           json_count_get(json, "elements", 1, elements, error) &&
           (*elements || fit_tensor(reader->graph, spec, input, error));
}

static bool read_inputs(const struct list_reader *reader, const json_t *json,
                        struct operator_spec *spec, struct error *error) {
    const json_t *list = json_object_get(json, "inputs");
    if (!json_has(json, "inputs"))
        return true;
    if (!json_is_array(list) || json_array_size(list) > MOST_INPUTS)
        return FAIL(error, "\"inputs\" must be a list of at most %d names", MOST_INPUTS);
    spec->input_count = MAX(json_array_size(list), 1);
    for (size_t i = 0; i < spec->input_count; i++)
        if (!read_input(reader, json_array_get(list, i), spec, i, error))
            return FAIL_AT(error, "inputs[%zu]", i);
    return true;
}

static bool read_repeat(const json_t *json, struct group_spec *group, struct error *error) {
    return json_size_get(json, "repeat", 1, &group->repeats, error) &&
           json_flag_get(json, "shared_weights", &group->shares_weights, error);
}

/* Gives NULL for a text that is absent or empty. */
static bool read_text(const json_t *json, const char *key, const char **text, struct error *error) {
    const json_t *value = json_object_get(json, key);
    *text = json_string_length(value) ? json_string_value(value) : NULL;
    return !json_has(json, key) || json_is_string(value) || FAIL(error, "\"%s\" must be text", key);
}

static bool read_operator(struct list_reader *reader, const json_t *json, const char *name,
                          struct error *error) {
    struct operator_spec spec = {.weight_count = USUAL_WEIGHT_COUNT};
    struct group_spec group = {0};
    bool is_region = true, is_stored = false;
    const char *id;
    if (!operation_from_json(&spec.operation, json, OPERATOR_KEYS, error) ||
        !read_inputs(reader, json, &spec, error) || !read_repeat(json, &group, error) ||
        !read_text(json, "id", &id, error) || !json_flag_get(json, "region", &is_region, error) ||
        !json_flag_get(json, "store", &is_stored, error) ||
        !json_count_get(json, "weight_count", 0, &spec.weight_count, error))
        return false;
    spec.name = text_of(is_region ? name : "");
    tensor_id output;
    if (!graph_add_repeated(reader->graph, &spec, group, &output, error))
        return false;
    if (is_stored)
        graph_mark_output(reader->graph, output);
    return name_last_tensor(reader, TAG_ID, id, error) &&
           name_last_tensor(reader, TAG_NAME, is_region || json_has(json, "name") ? name : NULL,
                            error);
}

static bool read_list(struct list_reader *reader, const json_t *list, struct error *error);

static bool read_group(struct list_reader *reader, const json_t *json, const char *name,
                       const char *keys, struct error *error) {
    struct group_spec group = {.name = text_of(name ? name : "")};
    bool fuses_across = false;
    if (!json_keys_check(json, keys, error) || !read_repeat(json, &group, error) ||
        !json_flag_get(json, "fuse_across", &fuses_across, error))
        return false;
    if (reader->depth++ > LIMIT_WORKLOAD_NESTING)
        return FAIL(error, "groups are nested more than %d deep", LIMIT_WORKLOAD_NESTING);
    group.drawn = !fuses_across;
    if (!graph_open_group(reader->graph, group, error) ||
        !read_list(reader, json_is_array(json) ? json : json_object_get(json, "operators"), error))
        return false;
    reader->depth--;
    graph_close_group(reader->graph);
    return name_last_tensor(reader, TAG_NAME, name, error);
}

static bool read_entry(struct list_reader *reader, const json_t *json, struct error *error) {
    const char *name, *kind = json_string_value(json_object_get(json, "op"));
    if (!read_text(json, "name", &name, error))
        return false;
    if (json_object_get(json, "operators"))
        return read_group(reader, json, name, GROUP_KEYS, error);
    return kind ? read_operator(reader, json, name ? name : kind, error)
                : FAIL(error, "an entry needs \"op\", or \"operators\" of its own");
}

static bool read_list(struct list_reader *reader, const json_t *list, struct error *error) {
    if (json_array_size(list) == 0)
        return FAIL(error, "\"operators\" must be a list, and not empty");
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *entry = json_array_get(list, i);
        const char *name = json_string_value(json_object_get(entry, "name"));
        if (read_entry(reader, entry, error))
            continue;
        /* Deep down, more of the path would only push the cause out of the message. */
        if (strlen(error->message) > sizeof error->message / 2)
            return false;
        return name ? FAIL_AT(error, "operators[%zu] (%.60s)", i, name)
                    : FAIL_AT(error, "operators[%zu]", i);
    }
    return true;
}

bool operator_list_read(struct workload *workload, const json_t *json, struct error *error) {
    struct list_reader reader = {.graph = &workload->graph};
    bool ok, fuses = true;
    if (json_is_array(json) || json_object_get(json, "operators"))
        /* The file's own name is a title, not a region. */
        ok = json_flag_get(json, "fuse", &fuses, error) &&
             read_group(&reader, json, NULL, FILE_KEYS, error);
    else if (json_object_get(json, "op"))
        ok = read_entry(&reader, json, error);
    else
        ok = FAIL(error, "this is neither a workload, with \"operators\", nor a model's config, "
                         "with \"hidden_size\"");
    workload->options.no_fuse |= !fuses;
    names_release(&reader.names);
    free(reader.tensors.items);
    return ok;
}

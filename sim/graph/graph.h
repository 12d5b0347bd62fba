/* A workload's operators, in the order in which they run, with the tensors that pass between them
 * and the groups that hold them. A graph knows no machine, and says exactly what an operator list
 * can say. Once it is read it does not change, so threads may share it. */
#pragma once

#include "base/limits.h"
#include "base/names.h"
#include "sim/graph/operation.h"

/* Each operator makes one tensor, so its index names both. */
typedef uint32_t tensor_id;
#define NO_TENSOR NO_INDEX

/* Beyond the groups that users may write: the file's own, and one that repeats an operator. */
enum { GRAPH_MOST_DEPTH = LIMIT_WORKLOAD_NESTING + 2 };

enum origin {
    FROM_EXTERNAL, /* an input of the model, or a key/value cache */
    FROM_WEIGHTS,
    FROM_OPERATOR,
};

struct edge {
    enum origin from;
    tensor_id tensor; /* only FROM_OPERATOR */
};

/* NO_TENSOR gives an input of the model. */
static inline struct edge edge_from(tensor_id tensor) {
    return (struct edge){tensor == NO_TENSOR ? FROM_EXTERNAL : FROM_OPERATOR, tensor};
}

/* As a `weight_count`, it stands for operator_usual_weight_count(). */
#define USUAL_WEIGHT_COUNT UINT64_MAX

struct operator_spec {
    struct text name; /* of its own region; empty for none */
    struct operation operation;
    /* The kind's inputs that are left out are its weights, or else external. There may be more than
     * the kind has, such as the parts of a concat. An operator that states no input, and that
     * nothing reads, stands alone: it reads and writes external memory in every iteration. */
    struct edge inputs[MOST_INPUTS];
    size_t input_count;
    /* The parameters that it adds to the model's, in one pass of the groups around it: 0 for tied
     * weights, and those of all experts for a layer of them. */
    uint64_t weight_count;
    uint32_t line; /* in a text file, for errors; or 0 */
};

struct group_spec {
    struct text name; /* of its region; empty for none */
    uint64_t repeats; /* 0 is one. A tensor that crosses the edge of a repeat is external. */
    /* Fusion does not cross a region that the workload itself draws. Module paths are not drawn. */
    bool drawn;
    bool shares_weights; /* between its repeats, as the steps of an LSTM do and layers do not */
};

struct graph_operator {
    struct operation operation;
    struct edge inputs[MOST_INPUTS];
    uint32_t input_count; /* at least as many as the kind has */
    uint32_t name;        /* in the graph's names, or NO_INDEX */
    uint32_t group;       /* the innermost around it */
    uint32_t line;
    uint32_t reader_count; /* edges from its tensor */
    bool states_inputs, is_output;
    uint64_t weight_count;
};

static inline bool operator_stands_alone(const struct graph_operator *tested) {
    return !tested->states_inputs && tested->reader_count == 0;
}

/* Group 0 is the whole graph. Groups are in the order in which they open. */
struct graph_group {
    uint32_t name, parent; /* or NO_INDEX */
    uint32_t depth;
    tensor_id first, end; /* its operators, those of inner groups included */
    /* The innermost groups, itself included, that repeat; and that repeat or are drawn. */
    uint32_t loop, boundary;
    bool drawn, shares_weights;
    uint64_t repeats;
    uint64_t runs, weight_copies; /* its repeats times those of the groups around it */
};

/* All zero is an empty graph. */
struct graph {
    ARRAY(struct graph_operator) operators;
    ARRAY(struct graph_group) groups;
    struct names names;
    uint32_t open_group;
    uint64_t macs, weight_count; /* with the repeats */
};

void graph_release(struct graph *graph);

/* Opens a group inside the open one; and closes it. */
bool graph_open_group(struct graph *graph, struct group_spec group, struct error *error);
void graph_close_group(struct graph *graph);

/* Adds an operator to the open group. `output` may be NULL. */
bool graph_add(struct graph *graph, const struct operator_spec *spec, tensor_id *output,
               struct error *error);

/* The same, inside a group of its own if `group` repeats. */
bool graph_add_repeated(struct graph *graph, const struct operator_spec *spec,
                        struct group_spec group, tensor_id *output, struct error *error);

/* The tensor must reach external memory. So must one that nothing reads. */
static inline void graph_mark_output(struct graph *graph, tensor_id tensor) {
    graph->operators.items[tensor].is_output = true;
}

static inline const struct graph_group *graph_group_of(const struct graph *graph, tensor_id id) {
    return &graph->groups.items[graph->operators.items[id].group];
}

/* Empty for NO_INDEX. */
static inline const char *graph_name(const struct graph *graph, uint32_t name) {
    return name == NO_INDEX ? "" : graph->names.list.items[name].text;
}

/* Its name, or else that of its kind. */
static inline const char *graph_operator_name(const struct graph *graph, tensor_id id) {
    const struct graph_operator *named = &graph->operators.items[id];
    return named->name == NO_INDEX ? OPERATOR_TRAITS[named->operation.kind].name
                                   : graph_name(graph, named->name);
}

/* Where the kind's input comes from if a workload does not say. */
enum origin operator_usual_origin(enum operator_kind kind, size_t input);

/* An operator's first input has the operation's `input` type. A later one has `weights` if it is
 * weights or stands in their place, else the type that its producer writes, else `input`. */
struct storage graph_input_storage(const struct graph *graph, tensor_id id, size_t input);

/* The elements of its inputs that are weights. */
uint64_t operator_usual_weight_count(const struct graph_operator *counted);

/* Appends the names of the regions around an operator and its own, as in "layer/attention". */
void graph_append_path(const struct graph *graph, tensor_id id, struct buffer *path);

/* Puts the file, and the operator's line and path, before the error. Returns false. */
bool graph_fail_at(const struct graph *graph, tensor_id id, const char *file, struct error *error);

/* What graph_walk() calls, in the order of the workload's text. Each may stop it with false. */
struct graph_visitor {
    bool (*open)(void *context, const struct graph_group *group);
    bool (*visit)(void *context, tensor_id id);
    bool (*close)(void *context, const struct graph_group *group);
};

/* Goes once over every operator and every group but group 0. */
bool graph_walk(const struct graph *graph, const struct graph_visitor *visitor, void *context);

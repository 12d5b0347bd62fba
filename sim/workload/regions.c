#include "sim/workload/regions.h"

#include "sim/graph/describe.h"

/* Each text is cut here, so that the three fit in one name of a trace. */
enum { MOST_TEXT_BYTES = LIMIT_NAME_BYTES / 4 };

/* What a group's region holds. */
struct region_content {
    uint32_t region; /* the group itself if it has a name, or else the nearest that has */
    bool has_kind, is_mixed;
    enum operator_kind kind;
};

static void find_contents(const struct workload *workload, struct region_content *contents) {
    const struct graph *graph = &workload->graph;
    contents[0].is_mixed = true;
    for (uint32_t i = 1; i < graph->groups.count; i++) {
        const struct graph_group *group = &graph->groups.items[i];
        uint32_t outer = contents[group->parent].region;
        contents[i].region = group->name == NO_INDEX ? outer : i;
        contents[outer].is_mixed |= group->name != NO_INDEX;
    }
    for (tensor_id id = 0; id < graph->operators.count; id++) {
        const struct graph_operator *head = &graph->operators.items[id];
        struct region_content *content = &contents[contents[head->group].region];
        if (!fusion_is_head(&workload->fusion, id))
            continue;
        content->is_mixed |=
            head->name != NO_INDEX || (content->has_kind && content->kind != head->operation.kind);
        content->has_kind = true;
        content->kind = head->operation.kind;
    }
}

bool regions_name_kernels(struct workload *workload, struct error *error) {
    struct graph *graph = &workload->graph;
    if (graph->operators.count == 0)
        return true;
    struct region_content *contents = allocate(graph->groups.count, sizeof *contents, error);
    if (!contents)
        return false;
    find_contents(workload, contents);
    bool ok = true;
    for (tensor_id id = 0; ok && id < graph->operators.count; id++) {
        struct graph_operator *head = &graph->operators.items[id];
        const char *kind = OPERATOR_TRAITS[head->operation.kind].name;
        if (head->name == NO_INDEX && fusion_is_head(&workload->fusion, id) &&
            contents[contents[head->group].region].is_mixed)
            ok = names_add(&graph->names, 0, kind, strlen(kind), &head->name, error);
    }
    free(contents);
    return ok;
}

struct region_texts {
    struct buffer type, shape, fused;
};

/* Adds the kernel of a node, or those inside a group that have no region of their own. */
static void describe_node(const struct workload *workload, const struct node *node,
                          struct region_texts *texts) {
    if (node->head != NO_TENSOR && texts->shape.size < MOST_TEXT_BYTES) {
        const struct operation *operation = &workload->graph.operators.items[node->head].operation;
        texts->type.size = 0;
        buffer_append_text(&texts->type, OPERATOR_TRAITS[operation->kind].name);
        buffer_append_text(&texts->shape, texts->shape.size ? "; " : "");
        describe_shape(operation, &texts->shape);
        buffer_append_text(&texts->shape, ", ");
        describe_types(&workload->graph, node->head, &texts->shape);
        describe_epilogue(&workload->fusion, node->head, &texts->fused);
    }
    for (const struct node *inner = node + 1; inner <= node + node->span; inner += 1 + inner->span)
        if (inner->name == NO_INDEX)
            describe_node(workload, inner, texts);
}

static const char *cut_text(struct buffer *text) {
    text->size = MIN(text->size, MOST_TEXT_BYTES);
    return buffer_text(text);
}

qtrace_id *regions_define(const struct workload *workload, struct sink sink, struct error *error) {
    qtrace_id *ids = allocate(workload->nodes.count, sizeof *ids, error);
    struct region_texts texts = {0};
    for (size_t i = 0; ids && i < workload->nodes.count; i++) {
        const struct node *node = &workload->nodes.items[i];
        if (node->name == NO_INDEX)
            continue;
        const char *name = graph_name(&workload->graph, node->name);
        texts.type.size = texts.shape.size = texts.fused.size = 0;
        if (sink.define_operator)
            describe_node(workload, node, &texts);
        ids[i] = sink.define_operator && texts.type.size
                     ? sink.define_operator(sink.context, name, cut_text(&texts.type),
                                            cut_text(&texts.shape), cut_text(&texts.fused))
                     : sink.define(sink.context, QTRACE_REGION, name);
    }
    buffer_release_part(&texts.type, &texts.shape);
    buffer_release_part(&texts.type, &texts.fused);
    if (!buffer_check(&texts.type, error)) {
        free(ids);
        ids = NULL;
    }
    buffer_release(&texts.type);
    return ids;
}

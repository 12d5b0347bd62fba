#include "cli/qtrace/inspect_table.h"

#include "report/output/table.h"
#include "sim/graph/describe.h"

/* The bytes are those of the tensors as a kernel reads and writes them once, wherever they lie. */
enum figure { FIGURE_MACS, FIGURE_WEIGHTS, FIGURE_INPUTS, FIGURE_OUTPUT, FIGURES };
static const char *const FIGURE_TITLES[FIGURES] = {"MACs", "Weights", "In", "Out"};

struct figures {
    double values[FIGURES];
};

struct kind_total {
    enum operator_kind kind;
    uint64_t calls;
    struct figures figures;
};

struct inspection {
    const struct workload *workload;
    struct table table;
    struct buffer cell;
    struct buffer prefix;   /* the names of open groups that share their only kernel's row */
    struct figures *groups; /* of all its runs */
    uint32_t *heads_before; /* by operator: the kernels that start before it */
    struct kind_total kinds[OPERATOR_KIND_COUNT];
    unsigned depth;
    bool shows_types, shows_places;
};

/* An operator's part in its kernel: the output counts for the head. */
static struct figures figures_of(const struct fused_kernel *kernel, tensor_id id, bool is_head) {
    const struct fused_operation *fused = &kernel->fused;
    struct figures figures = {0};
    if (is_head) {
        figures.values[FIGURE_MACS] = (double)operation_macs(&fused->operation);
        figures.values[FIGURE_OUTPUT] =
            (double)storage_bytes(fused->output.storage, fused->output.elements);
    }
    for (size_t i = 0; i < fused->input_count; i++) {
        const struct tensor_use *input = &fused->inputs[i];
        if (kernel->readers[i] == id)
            figures.values[input->role == OPERAND_WEIGHTS ? FIGURE_WEIGHTS : FIGURE_INPUTS] +=
                (double)storage_bytes(input->storage, input->elements);
    }
    return figures;
}

static void add_figures(struct figures *sum, struct figures part, double times) {
    for (size_t i = 0; i < FIGURES; i++)
        sum->values[i] += part.values[i] * times;
}

static void sum_kernel(struct inspection *inspection, tensor_id head) {
    const struct fusion *fusion = &inspection->workload->fusion;
    const struct graph *graph = fusion->graph;
    struct fused_kernel kernel;
    fusion_get_kernel(fusion, head, &kernel);
    struct kind_total *total = &inspection->kinds[kernel.fused.operation.kind];
    uint64_t runs = graph_group_of(graph, head)->runs;
    total->kind = kernel.fused.operation.kind;
    total->calls += runs;
    for (tensor_id id = head; id != NO_TENSOR; id = fusion->links[id].next) {
        struct figures figures = figures_of(&kernel, id, id == head);
        add_figures(&total->figures, figures, (double)runs);
        add_figures(&inspection->groups[graph->operators.items[head].group], figures, (double)runs);
    }
}

static void sum_graph(struct inspection *inspection) {
    const struct graph *graph = &inspection->workload->graph;
    struct storage first = graph->operators.items[0].operation.input;
    for (tensor_id id = 0; id < graph->operators.count; id++) {
        const struct graph_operator *summed = &graph->operators.items[id];
        bool is_head = fusion_is_head(&inspection->workload->fusion, id);
        inspection->heads_before[id + 1] = inspection->heads_before[id] + is_head;
        if (is_head)
            sum_kernel(inspection, id);
        inspection->shows_types |= !storage_equals(summed->operation.output, first);
        for (size_t input = 0; input < summed->input_count; input++)
            inspection->shows_types |=
                !storage_equals(graph_input_storage(graph, id, input), first);
    }
    for (size_t group = graph->groups.count - 1; group > 0; group--)
        add_figures(&inspection->groups[graph->groups.items[group].parent],
                    inspection->groups[group], 1);
}

static void put_figure(struct table *table, struct figures figures, enum figure figure) {
    double value = figures.values[figure];
    table_number(table,
                 value == 0              ? ""
                 : figure == FIGURE_MACS ? number_scaled(value).text
                                         : number_bytes(value).text,
                 value);
}

static void put_figures(struct table *table, struct figures figures) {
    for (enum figure figure = 0; figure < FIGURES; figure++)
        put_figure(table, figures, figure);
}

/* Puts what has been written to `cell`, and empties that. */
static void put_cell(struct inspection *inspection) {
    table_text(&inspection->table, "%s", buffer_text(&inspection->cell));
    inspection->cell.size = 0;
}

static void put_places(struct inspection *inspection, tensor_id head) {
    const struct fused_operation *fused =
        placement_kernel(&inspection->workload->placement, head, LATER_ITERATION);
    for (enum operand_role role = OPERAND_ACTIVATIONS; role <= OPERAND_WEIGHTS; role++) {
        size_t all = 0, on_chip = 0;
        for (size_t i = 0; i < fused->input_count; i++) {
            all += fused->inputs[i].role == role;
            on_chip += fused->inputs[i].role == role && fused->inputs[i].place == PLACE_ON_CHIP;
        }
        if (on_chip)
            buffer_printf_item(&inspection->cell, "%s%s", on_chip < all ? "some " : "",
                               role == OPERAND_WEIGHTS ? "weights" : "in");
    }
    if (fused->output.place == PLACE_ON_CHIP)
        buffer_printf_item(&inspection->cell, "out");
    put_cell(inspection);
}

static void put_operator(struct inspection *inspection, const struct fused_kernel *kernel,
                         tensor_id id, bool is_head) {
    const struct graph *graph = &inspection->workload->graph;
    const struct graph_operator *shown = &graph->operators.items[id];
    struct table *table = &inspection->table;
    const char *prefix = buffer_text(&inspection->prefix);
    if (!is_head)
        table_indented(table, inspection->depth + 1, "+ %s",
                       describe_fused_name(&inspection->workload->fusion, id));
    else if (shown->name == NO_INDEX && *prefix)
        table_indented(table, inspection->depth, "%.*s", (int)strlen(prefix) - 1, prefix);
    else
        table_indented(table, inspection->depth, "%s%s", prefix, graph_operator_name(graph, id));
    table_text(table, "%s", OPERATOR_TRAITS[shown->operation.kind].name);
    if (is_head)
        describe_shape(&shown->operation, &inspection->cell);
    put_cell(inspection);
    if (inspection->shows_types) {
        describe_types(graph, id, &inspection->cell);
        put_cell(inspection);
    }
    put_figures(table, figures_of(kernel, id, is_head));
    if (inspection->shows_places && is_head)
        put_places(inspection, id);
    table_end_row(table);
}

static bool put_kernel(void *context, tensor_id head) {
    struct inspection *inspection = context;
    const struct fusion *fusion = &inspection->workload->fusion;
    if (!fusion_is_head(fusion, head))
        return true;
    struct fused_kernel kernel;
    fusion_get_kernel(fusion, head, &kernel);
    for (tensor_id id = head; id != NO_TENSOR; id = fusion->links[id].next)
        put_operator(inspection, &kernel, id, id == head);
    inspection->prefix.size = 0;
    return true;
}

static uint32_t count_kernels(const struct inspection *inspection,
                              const struct graph_group *group) {
    return inspection->heads_before[group->end] - inspection->heads_before[group->first];
}

static bool has_own_row(const struct inspection *inspection, const struct graph_group *group) {
    return group->repeats > 1 || (group->name != NO_INDEX && count_kernels(inspection, group) > 1);
}

static bool open_group(void *context, const struct graph_group *group) {
    struct inspection *inspection = context;
    const struct graph *graph = &inspection->workload->graph;
    const char *name = graph_name(graph, group->name);
    struct table *table = &inspection->table;
    if (!has_own_row(inspection, group)) {
        if (*name && count_kernels(inspection, group) == 1)
            buffer_printf(&inspection->prefix, "%s/", name);
        return true;
    }
    buffer_printf(&inspection->cell, "%s%s", buffer_text(&inspection->prefix), name);
    if (group->repeats > 1)
        buffer_printf(&inspection->cell, "%s× %s", inspection->cell.size ? " " : "",
                      number_unsigned(group->repeats).text);
    table_indented(table, inspection->depth++, "%s", buffer_text(&inspection->cell));
    inspection->cell.size = inspection->prefix.size = 0;
    for (int column = 0; column < 2 + inspection->shows_types; column++)
        put_cell(inspection);
    struct figures repeated = {0};
    add_figures(&repeated, inspection->groups[group - graph->groups.items],
                1 / (double)graph->groups.items[group->parent].runs);
    put_figures(table, repeated);
    table_end_row(table);
    return true;
}

static bool close_group(void *context, const struct graph_group *group) {
    struct inspection *inspection = context;
    inspection->depth -= has_own_row(inspection, group);
    return true;
}

static void add_figure_columns(struct table *table) {
    for (size_t i = 0; i < FIGURES; i++)
        table_column(table, FIGURE_TITLES[i], TABLE_NUMBER);
}

static void print_operators(struct inspection *inspection, struct page *page) {
    static const struct graph_visitor ROWS = {open_group, put_kernel, close_group};
    struct table *table = &inspection->table;
    table_column(table, "Operator", TABLE_NAME);
    table_column(table, "Type", TABLE_TEXT);
    table_column(table, "Shape", TABLE_TEXT);
    if (inspection->shows_types)
        table_column(table, "Data types", TABLE_TEXT);
    add_figure_columns(table);
    if (inspection->shows_places)
        table_column(table, "On chip", TABLE_TEXT);
    graph_walk(&inspection->workload->graph, &ROWS, inspection);
    table_print(table, page);
}

static double bytes_of_all(const struct figures *figures) {
    return figures->values[FIGURE_WEIGHTS] + figures->values[FIGURE_INPUTS] +
           figures->values[FIGURE_OUTPUT];
}

/* The most MACs first, and then the most bytes. */
static int compare_kinds(const void *left, const void *right) {
    const struct kind_total *a = left, *b = right;
    int by_macs = COMPARE(b->figures.values[FIGURE_MACS], a->figures.values[FIGURE_MACS]);
    int by_bytes = COMPARE(bytes_of_all(&b->figures), bytes_of_all(&a->figures));
    return by_macs ? by_macs : by_bytes ? by_bytes : COMPARE(a->kind, b->kind);
}

static void print_kinds(struct inspection *inspection, struct page *page) {
    struct table table = {0};
    table_column(&table, "Type", TABLE_TEXT);
    table_column(&table, "Calls", TABLE_NUMBER);
    add_figure_columns(&table);
    qsort(inspection->kinds, OPERATOR_KIND_COUNT, sizeof *inspection->kinds, compare_kinds);
    uint64_t calls = 0;
    for (const struct kind_total *total = inspection->kinds;
         total < inspection->kinds + OPERATOR_KIND_COUNT && total->calls; total++) {
        table_text(&table, "%s", OPERATOR_TRAITS[total->kind].name);
        table_count(&table, (int64_t)total->calls);
        put_figures(&table, total->figures);
        calls += total->calls;
    }
    table_text(&table, "(total)");
    table_count(&table, (int64_t)calls);
    put_figures(&table, inspection->groups[0]);
    table_print(&table, page);
}

static void print_heading(const struct inspection *inspection, struct page *page) {
    const struct workload *workload = inspection->workload;
    const struct graph *graph = &workload->graph;
    size_t count = graph->operators.count, fused = count - inspection->heads_before[count];
    struct buffer text = {0};
    buffer_printf(&text, "%s operator%s", number_unsigned(count).text, count == 1 ? "" : "s");
    if (!inspection->shows_types)
        buffer_printf(&text, " in %s",
                      storage_name(graph->operators.items[0].operation.input).text);
    if (fused)
        buffer_printf(&text, ", %s of them fused (+)", number_unsigned(fused).text);
    page_line(page, "%s: %s", basename(workload->name), buffer_text(&text));
    page_line(page, "%s MACs, %s parameters", number_unsigned(graph->macs).text,
              number_unsigned(graph->weight_count).text);
    stream_release_text(page->stream, &text);
}

bool inspect_table_print(struct page *page, const struct workload *workload, struct error *error) {
    const struct graph *graph = &workload->graph;
    struct inspection inspection = {
        .workload = workload,
        .groups = allocate(graph->groups.count, sizeof *inspection.groups, error),
        .heads_before = allocate(graph->operators.count + 1, sizeof(uint32_t), error),
        .shows_places = workload->nodes.count > 0};
    bool ok = inspection.groups && inspection.heads_before;
    if (ok) {
        sum_graph(&inspection);
        print_heading(&inspection, page);
        print_operators(&inspection, page);
        print_kinds(&inspection, page);
    }
    stream_release_text(page->stream, &inspection.cell);
    stream_release_text(page->stream, &inspection.prefix);
    free(inspection.groups);
    free(inspection.heads_before);
    return ok;
}

/* A workload as assembly. */
#include <inttypes.h>

#include "base/text/lines.h"
#include "sim/workload/workload.h"

/* Prints lines, indenting those inside blocks. */
static void print_lines(FILE *file, struct text lines, int *depth) {
    while (lines.size > 0) {
        struct text text = text_take_until(&lines, '\n');
        *depth -= text_equals(text, text_of("end"));
        fprintf(file, "%*s%.*s\n", 2 * *depth, "", (int)text.size, text.bytes);
        *depth += text_take(&text, "loop ") || text_take(&text, "repeat ") ||
                  text_take(&text, "cores ") || text_take(&text, "region ");
    }
}

/* Prints an operation's program, or the lines that open a group. */
static bool print_node(struct workload *workload, FILE *file, const struct node *node, int *depth,
                       struct error *error) {
    struct buffer opening = {0};
    if (node == workload->nodes.items)
        workload->target->describe(workload->lowering, &opening);
    if (node->repeats > 1)
        buffer_printf(&opening, "repeat %" PRIu64 "\n", node->repeats);
    if (node->region) {
        buffer_append_text(&opening, "region ");
        workload->target->quote(workload->model.names.list.items[node->region - 1].text, &opening);
    }
    struct text lines = text_of(buffer_text(&opening));
    bool ok =
        buffer_check(&opening, error) &&
        (node->is_group ||
         workload_lower(workload, &workload->operations.items[node->operation], &lines, error));
    if (ok)
        print_lines(file, lines, depth);
    buffer_release(&opening);
    return ok;
}

static bool print_nodes(struct workload *workload, FILE *file, const struct node *node,
                        const struct node *end, int depth, struct error *error) {
    for (; node < end && !ferror(file); node += 1 + node->span) {
        int inside = depth;
        if (!print_node(workload, file, node, &inside, error) ||
            !print_nodes(workload, file, node + 1, node + 1 + node->span, inside, error))
            return false;
        while (inside-- > depth)
            fprintf(file, "%*send\n", 2 * inside, "");
    }
    return true;
}

/* A workload that is a program already. */
static bool print_source(const struct workload *workload, FILE *file, struct error *error) {
    bool repeats = workload->options.iterations > 1;
    if (repeats && !workload->target->lower)
        return FAIL(error, "%s assembly cannot hold --iterations; give it when you record",
                    workload->target->name);
    if (repeats)
        fprintf(file, "repeat %" PRIu64 "\n", workload->options.iterations);
    struct lines lines;
    bool ok = lines_open_program(&lines, workload->source, error);
    while (ok && lines_next(&lines, error))
        fprintf(file, "%s\n", lines.line.bytes);
    ok = ok && !lines.failed;
    lines_close(&lines);
    if (repeats)
        fputs("end\n", file);
    return ok;
}

bool workload_print(struct workload *workload, FILE *file, struct error *error) {
    const struct node *nodes = workload->nodes.items;
    return !nodes ? print_source(workload, file, error)
                  : print_nodes(workload, file, nodes, nodes + workload->nodes.count, 0, error);
}

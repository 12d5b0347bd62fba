/* A workload as assembly. */
#include <inttypes.h>

#include "base/text/lines.h"
#include "sim/workload/workload.h"

struct printer {
    struct workload *workload;
    FILE *file;
    uint64_t line_count;
    struct kernel_lines *lines;
    enum iteration iteration;
    struct error *error;
};

/* Prints lines, indenting those inside blocks. */
static void print_lines(struct printer *printer, struct text lines, int *depth) {
    while (lines.size > 0) {
        struct text text = text_take_until(&lines, '\n');
        *depth -= text_equals(text, text_of("end"));
        printer->line_count++;
        fprintf(printer->file, "%*s%.*s\n", 2 * *depth, "", (int)text.size, text.bytes);
        *depth += text_take(&text, "loop ") || text_take(&text, "repeat ") ||
                  text_take(&text, "cores ") || text_take(&text, "region ");
    }
}

/* Prints the lines that open a node, and a kernel's program. */
static bool print_node(struct printer *printer, const struct node *node, int *depth) {
    struct workload *workload = printer->workload;
    if (printer->lines && node->head != NO_TENSOR &&
        !ARRAY_PUSH(printer->lines, printer->error,
                    (struct kernel_line){printer->line_count + 1, node->head}))
        return false;
    struct buffer opening = {0};
    if (node->repeats > 1)
        buffer_printf(&opening, "repeat %" PRIu64 "\n", node->repeats);
    if (node->name != NO_INDEX) {
        buffer_append_text(&opening, "region ");
        workload->target->quote(graph_name(&workload->graph, node->name), &opening);
    }
    print_lines(printer, text_of(buffer_text(&opening)), depth);
    struct text assembly = {0};
    bool ok = buffer_check(&opening, printer->error) &&
              (node->head == NO_TENSOR ||
               workload_lower(
                   workload, placement_kernel(&workload->placement, node->head, printer->iteration),
                   &assembly, printer->error));
    if (ok)
        print_lines(printer, assembly, depth);
    buffer_release(&opening);
    return ok;
}

/* Prints a node, with the `span` nodes from `inner` on inside it. */
static bool print_tree(struct printer *printer, const struct node *node, const struct node *inner,
                       int depth) {
    int inside = depth;
    if (!print_node(printer, node, &inside))
        return false;
    for (const struct node *end = inner + node->span; inner < end && !ferror(printer->file);
         inner += 1 + inner->span)
        if (!print_tree(printer, inner, inner + 1, inside))
            return false;
    while (inside > depth)
        print_lines(printer, text_of("end"), &inside);
    return true;
}

static bool print_iterations(struct printer *printer, enum iteration iteration, uint64_t count) {
    const struct workload *workload = printer->workload;
    struct node all = {.name = NO_INDEX,
                       .head = NO_TENSOR,
                       .span = (uint32_t)workload->nodes.count,
                       .repeats = count};
    printer->iteration = iteration;
    return print_tree(printer, &all, workload->nodes.items, 0);
}

static bool print_graph(struct workload *workload, FILE *file, struct kernel_lines *lines,
                        struct error *error) {
    struct printer printer = {.lines = lines, .workload = workload, .file = file, .error = error};
    struct buffer comment = {0};
    workload->target->describe(workload->lowering, &comment);
    print_lines(&printer, text_of(buffer_text(&comment)), &(int){0});
    bool first_differs = workload->placement.keeps_weights;
    bool ok =
        buffer_check(&comment, error) &&
        (!first_differs || print_iterations(&printer, FIRST_ITERATION, 1)) &&
        print_iterations(&printer, LATER_ITERATION, workload->options.iterations - first_differs);
    buffer_release(&comment);
    return ok;
}

/* A workload that is a program already. */
static bool print_source(const struct workload *workload, FILE *file, struct error *error) {
    bool repeats = workload->options.iterations > 1;
    if (repeats && !workload->target->quote)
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

bool workload_print(struct workload *workload, FILE *file, struct kernel_lines *lines,
                    struct error *error) {
    return workload->nodes.count ? print_graph(workload, file, lines, error)
                                 : print_source(workload, file, error);
}

/* A workload as .qasm text. */
#include <inttypes.h>

#include "base/text/lines.h"
#include "sim/targets/amdgpu/amdgpu.h"
#include "sim/workload/workload.h"

/* Prints lines, indenting those inside blocks. */
static void print_lines(FILE *file, struct buffer *lines, int *depth) {
    for (struct text rest = text_of(buffer_text(lines)); rest.size > 0;) {
        struct text text = text_take_until(&rest, '\n');
        *depth -= text_equals(text, text_of("end"));
        fprintf(file, "%*s%.*s\n", 2 * *depth, "", (int)text.size, text.bytes);
        *depth += text_take(&text, "loop ") || text_take(&text, "repeat ") ||
                  text_take(&text, "cores ") || text_take(&text, "region ");
    }
}

static bool print_nodes(struct workload *workload, FILE *file, const struct node *node,
                        const struct node *end, int depth, struct error *error) {
    struct buffer *lines = &workload->kernel.text;
    for (; node < end && !ferror(file); node += 1 + node->span) {
        lines->size = 0;
        if (!node->is_group && !operation_write(&workload->operations.items[node->operation],
                                                &workload->kernel, error))
            return false;
        if (node->repeats > 1)
            kernel_write_number(&workload->kernel, "repeat ", node->repeats);
        if (node->region) {
            buffer_append_text(lines, "region ");
            statement_quote(workload->model.names.list.items[node->region - 1].text, lines);
            buffer_append_text(lines, "\n");
        }
        int inside = depth;
        buffer_text(lines); /* so that the check covers its NUL */
        if (!buffer_check(lines, error))
            return false;
        print_lines(file, lines, &inside);
        if (!print_nodes(workload, file, node + 1, node + 1 + node->span, inside, error))
            return false;
        while (inside-- > depth)
            fprintf(file, "%*send\n", 2 * inside, "");
    }
    return true;
}

/* A workload that is a program already. */
static bool print_source(const struct workload *workload, FILE *file, struct error *error) {
    bool repeats = workload->options.iterations > 1;
    if (repeats && amdgpu_runs_on(&workload->model))
        return FAIL(error, "AMDGPU assembly cannot hold --iterations; give it when you record");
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
    const struct kernel *kernel = &workload->kernel;
    if (!nodes)
        return print_source(workload, file, error);
    fprintf(file,
            "; Scheduled for %" PRIu64 " cores, each with %" PRIu64 " PEs and %" PRIu64
            " bytes of OCM.\n",
            kernel->cores, kernel->elements, kernel->ocm_bytes);
    return print_nodes(workload, file, nodes, nodes + workload->nodes.count, 0, error);
}

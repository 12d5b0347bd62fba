/* Tells a workload's format, and has it read. */
#include "base/embedded.h"
#include "base/text/json_file.h"
#include "base/text/lines.h"
#include "sim/graph/convert.h"
#include "sim/workload/onnx/model.h"
#include "sim/workload/readers.h"
#include "sim/workload/regions.h"

extern const struct embedded_file EXAMPLE_WORKLOAD[];

enum workload_format {
    FORMAT_ASSEMBLY = 1,
    FORMAT_LIST = 2, /* of operators or of layers */
    FORMAT_CONFIG = 4,
    FORMAT_ONNX = 8,
};

/* Refuses the options that a format has no use for, and applies those that its reader does not. */
static bool apply_options(struct workload *workload, enum workload_format format,
                          struct error *error) {
    const struct workload_options *options = &workload->options;
    const struct {
        bool is_given;
        unsigned formats;
        const char *use;
    } uses[] = {
        {options->tokens || options->layers || options->decode, FORMAT_CONFIG,
         "--tokens, --decode and --layers are for a language model's config.json"},
        {options->batch > 0, FORMAT_CONFIG | FORMAT_ONNX,
         "--batch is for a language model's config.json or an ONNX model"},
        {options->dimension_count || options->shape_count, FORMAT_ONNX,
         "--dim and --shape are for an ONNX model"},
        {options->dtype.type || options->weights.type || options->kv.type || options->no_fuse,
         FORMAT_LIST | FORMAT_CONFIG | FORMAT_ONNX,
         "--dtype, --weights, --kv and --no-fuse are for a workload of operators"},
    };
    for (size_t i = 0; i < COUNT_OF(uses); i++)
        if (uses[i].is_given && !(uses[i].formats & format))
            return FAIL(error, "%s, and %s is not one", uses[i].use, workload->name);
    if (format != FORMAT_CONFIG)
        graph_convert(&workload->graph,
                      (struct conversion){options->dtype, options->weights, options->kv});
    return true;
}

/* Gives up `json`, which is NULL if it could not be parsed. */
static bool read_json(struct workload *workload, json_t *json, struct error *error) {
    bool is_config = language_model_recognises(json);
    bool ok = json &&
              ((is_config ? language_model_read : operator_list_read)(workload, json, error) ||
               FAIL_AT(error, "%s", workload->name)) &&
              apply_options(workload, is_config ? FORMAT_CONFIG : FORMAT_LIST, error);
    json_decref(json);
    return ok;
}

static bool read_program(struct workload *workload, const struct source *source,
                         struct error *error) {
    struct program *program = &workload->program;
    if (!workload->target->read(program, source, workload->options.iterations, &workload->notes,
                                error))
        return false;
    workload->instructions = program->instructions;
    if (workload->instructions == 0)
        return FAIL(error, "%s has no instructions", source->name);
    return program_finish(program, error) || FAIL_AT(error, "%s", source->name);
}

static bool is_json(struct text head) {
    size_t start = strspn(head.bytes, " \t\r\n");
    return head.bytes[start] == '{' ||
           (head.bytes[start] == '[' && text_after_stamp(head).size == head.size);
}

/* The lines of the file's head as a program's reader would see them, each ending in LF. */
static bool read_first_lines(const struct source *source, struct buffer *head,
                             struct error *error) {
    struct lines lines;
    bool ok = lines_open_program(&lines, source, error);
    while (ok && lines_offset(&lines) < source->head_size && lines_next(&lines, error)) {
        buffer_append(head, lines.line.bytes, lines.line.size);
        buffer_append_text(head, "\n");
    }
    ok = ok && !lines.failed && buffer_check(head, error);
    lines_close(&lines);
    return ok;
}

static bool read_table_or_program(struct workload *workload, const struct source *source,
                                  struct text head, struct error *error) {
    const struct target *likeliest = NULL;
    double best = 0, likeness;
    for (const struct target *const *target = TARGETS; *target; target++) {
        if (!(*target)->rate_likeness(&workload->model, head, &likeness, error))
            return false;
        if (likeness > best)
            likeliest = *target;
        best = MAX(best, likeness);
    }
    /* A program's comment may read like a header, and a table's title like a statement. */
    bool is_topology = false;
    bool ok = best <= SURE_LIKENESS && topology_read(workload, source, &is_topology, error);
    if (is_topology)
        return ok && apply_options(workload, FORMAT_LIST, error);
    if (likeliest) {
        workload->target = likeliest;
        workload->reading_needs_machine = true;
        return apply_options(workload, FORMAT_ASSEMBLY, error) &&
               read_program(workload, source, error);
    }
    return FAIL(error,
                "%s is not a workload. Those are: a SCALE-Sim topology CSV, which needs a header "
                "row such as \"Layer,M,N,K\" or "
                "\"Layer,Height,Width,Filter Height,Filter Width,Channels,Filters,Stride\"; "
                "a JSON list of operators; an ONNX model; a Hugging Face config.json; and assembly",
                source->name);
}

static bool read_source(struct workload *workload, const struct source *source,
                        struct error *error) {
    if (onnx_recognises(source))
        return onnx_read(workload, source, error) && apply_options(workload, FORMAT_ONNX, error);
    struct text start = {source->head, source->head_size};
    if (!text_check_start(&start, source->name, error))
        return false;
    if (is_json(start))
        return read_json(workload, json_file_load(source, error), error);
    struct buffer head = {0};
    bool ok = read_first_lines(source, &head, error) &&
              read_table_or_program(workload, source, text_of(buffer_text(&head)), error);
    buffer_release(&head);
    return ok;
}

static bool read_example(struct workload *workload, struct error *error) {
    return read_json(workload,
                     json_file_parse(text_of(EXAMPLE_WORKLOAD->text), EXAMPLE_NAME, error), error);
}

static bool take_machine(struct workload *workload, const struct machine *machine,
                         struct error *error) {
    workload->reading_needs_machine = !model_init(&workload->model, machine, error);
    if (workload->reading_needs_machine)
        return false;
    program_init(&workload->program, &workload->model);
    const struct target *target = workload->target = target_of(machine);
    const char *key;
    const json_t *value;
    json_object_foreach (machine->json, key, value) {
        workload->reading_needs_machine =
            target->foreign_keys && text_match(text_of(key), target->foreign_keys);
        if (workload->reading_needs_machine)
            return FAIL(
                error,
                "\"%s\" is no setting of %s machines; 'qtrace machines NAME' prints those that are",
                key, target->name);
    }
    return true;
}

bool workload_init(struct workload *workload, const char *name, const struct machine *machine,
                   struct workload_options options, struct error *error) {
    *workload = (struct workload){.options = options, .name = name};
    workload->options.iterations = MAX(options.iterations, 1);
    return take_machine(workload, machine, error);
}

bool workload_read(struct workload *workload, const struct source *source,
                   const struct machine *machine, struct workload_options options,
                   struct error *error) {
    bool ok =
        workload_init(workload, source ? source->name : EXAMPLE_NAME, machine, options, error);
    workload->source = source;
    return ok && (source ? read_source(workload, source, error) : read_example(workload, error)) &&
           fusion_init(&workload->fusion, &workload->graph, !workload->options.no_fuse, error) &&
           regions_name_kernels(workload, error);
}

bool workload_share(struct workload *workload, const struct workload *read,
                    const struct machine *machine, struct error *error) {
    if (read->reading_needs_machine)
        return workload_read(workload, read->source, machine, read->options, error);
    *workload = (struct workload){.options = read->options,
                                  .source = read->source,
                                  .name = read->name,
                                  .graph = read->graph,
                                  .fusion = read->fusion,
                                  .shares_graph = true};
    return take_machine(workload, machine, error);
}

bool workload_load(struct workload *workload, const struct source *source,
                   const struct machine *machine, struct workload_options options,
                   struct error *error) {
    return workload_read(workload, source, machine, options, error) &&
           workload_plan(workload, error);
}

void workload_release(struct workload *workload) {
    free(workload->nodes.items);
    placement_release(&workload->placement);
    if (!workload->shares_graph) {
        fusion_release(&workload->fusion);
        graph_release(&workload->graph);
    }
    notes_release(&workload->notes);
    if (workload->lowering)
        workload->target->close(workload->lowering);
    program_release(&workload->program);
    model_release(&workload->model);
}

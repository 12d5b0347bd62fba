/* The tree of operators: building it and running it. */
#include "base/text/number.h"
#include "sim/workload/readers.h"

bool workload_note(struct workload *workload, const char *note, struct error *error) {
    for (size_t i = 0; i < workload->notes.count; i++)
        if (strcmp(workload->notes.items[i], note) == 0)
            return true;
    return notes_add(&workload->notes, error, "%s", note);
}

static bool add_node(struct workload *workload, const struct node *node, struct error *error) {
    if (workload->nodes.count == LIMIT_OPERATORS)
        return FAIL(error, "there are more than %s operators and regions",
                    number_grouped(LIMIT_OPERATORS).text);
    return ARRAY_PUSH(&workload->nodes, error, *node);
}

bool workload_open_group(struct workload *workload, struct text name, uint64_t repeats,
                         struct error *error) {
    if (workload->depth + 1 == COUNT_OF(workload->groups))
        return FAIL(error, "groups are nested more than %d deep", LIMIT_WORKLOAD_NESTING);
    uint64_t runs = workload->groups[workload->depth].runs;
    if (repeats > LIMIT_SIMULATED_STEPS / runs)
        return program_fail_too_long(error);
    struct node group = {.is_group = true, .repeats = repeats};
    if (name.size && !model_add_name(&workload->model, QTRACE_REGION, name, &group.region, error))
        return false;
    workload->groups[++workload->depth] =
        (struct open_group){workload->nodes.count, runs * repeats};
    return add_node(workload, &group, error);
}

void workload_close_group(struct workload *workload) {
    size_t node = workload->groups[workload->depth--].node;
    workload->nodes.items[node].span = workload->nodes.count - node - 1;
}

bool workload_lower(struct workload *workload, const struct operation *operation,
                    struct text *assembly, struct error *error) {
    const struct target *target = workload->target;
    if (!target->lower)
        return FAIL(error, "%s machines run only assembly; choose another with --machine",
                    target->name);
    program_clear(&workload->program);
    return (workload->lowering || (workload->lowering = target->open(&workload->program, error))) &&
           operation_check_size(operation, error) &&
           target->lower(workload->lowering, operation, assembly, error) &&
           program_finish(&workload->program, error);
}

/* Checks that the operation fits, and counts its instructions. */
static bool check(struct workload *workload, const struct operation *operation,
                  struct error *error) {
    if (!workload_lower(workload, operation, &(struct text){0}, error))
        return false;
    uint64_t runs = workload->groups[workload->depth].runs;
    if (workload->program.instructions > (LIMIT_SIMULATED_STEPS - workload->instructions) / runs)
        return program_fail_too_long(error);
    workload->instructions += workload->program.instructions * runs;
    return true;
}

bool workload_add(struct workload *workload, const struct operation *operation,
                  struct error *error) {
    return (workload->only_checks_syntax || check(workload, operation, error)) &&
           add_node(workload, &(struct node){.operation = workload->operations.count}, error) &&
           ARRAY_PUSH(&workload->operations, error, *operation);
}

bool workload_add_named(struct workload *workload, struct text name,
                        const struct operation *operation, struct error *error) {
    if (!workload_open_group(workload, name, 1, error) || !workload_add(workload, operation, error))
        return false;
    workload_close_group(workload);
    return true;
}

static bool run_operation(struct workload *workload, struct simulation *simulation,
                          const struct operation *operation, struct error *error) {
    if (operation != workload->built &&
        !workload_lower(workload, operation, &(struct text){0}, error))
        return false;
    workload->built = operation;
    return simulation_run(simulation, &workload->program, error);
}

static bool run_nodes(struct workload *workload, struct simulation *simulation,
                      const struct node *node, const struct node *end, struct error *error) {
    for (; node < end && !simulation->stopped; node += 1 + node->span) {
        if (!node->is_group && !run_operation(workload, simulation,
                                              &workload->operations.items[node->operation], error))
            return false;
        for (uint64_t i = 0; i < node->repeats && !simulation->stopped; i++) {
            if (node->region)
                simulation_begin(simulation, node->region);
            if (!run_nodes(workload, simulation, node + 1, node + 1 + node->span, error))
                return false;
            if (node->region && !simulation->stopped)
                simulation_end(simulation);
        }
    }
    return true;
}

bool workload_run(struct workload *workload, struct sink sink, struct simulation_options options,
                  struct error *error) {
    const struct node *nodes = workload->nodes.items;
    struct simulation simulation;
    bool ok = simulation_open(&simulation, &workload->program, sink, options,
                              workload->instructions, error) &&
              (nodes ? run_nodes(workload, &simulation, nodes, nodes + workload->nodes.count, error)
                     : simulation_run(&simulation, &workload->program, error));
    simulation_finish(&simulation, ok && !simulation.stopped);
    simulation_close(&simulation);
    return ok;
}

/* The tree of regions and kernels that a graph becomes on a machine: building it and running it. */
#include "sim/workload/regions.h"

bool workload_lower(struct workload *workload, const struct fused_operation *fused,
                    struct text *assembly, struct error *error) {
    program_clear(&workload->program);
    workload->built = fused;
    return workload->target->lower(workload->lowering, fused, assembly, error) &&
           program_finish(&workload->program, error);
}

struct tree_builder {
    struct workload *workload;
    struct error *error;
    uint64_t *instructions; /* of each distinct kernel, once it has been lowered */
    uint32_t open_nodes[GRAPH_MOST_DEPTH + 1]; /* by depth */
};

static bool open_group(void *context, const struct graph_group *group) {
    struct tree_builder *builder = context;
    builder->open_nodes[group->depth] = (uint32_t)builder->workload->nodes.count;
    return ARRAY_PUSH(
        &builder->workload->nodes, builder->error,
        (struct node){.name = group->name, .head = NO_TENSOR, .repeats = group->repeats});
}

/* A group is left out if all its operators are fused into others. */
static bool close_group(void *context, const struct graph_group *group) {
    struct tree_builder *builder = context;
    struct workload *workload = builder->workload;
    uint32_t node = builder->open_nodes[group->depth];
    workload->nodes.items[node].span = (uint32_t)workload->nodes.count - node - 1;
    workload->nodes.count -= workload->nodes.items[node].span == 0;
    return true;
}

/* The runs of a kernel that are expected before its loops are in steady state. */
static uint64_t planned_runs(const struct graph *graph, tensor_id head, uint64_t iterations) {
    uint64_t runs = MIN(iterations, PLANNED_PASSES);
    for (uint32_t group = graph->operators.items[head].group; group != NO_INDEX;
         group = graph->groups.items[group].parent)
        runs *= MIN(graph->groups.items[group].repeats, PLANNED_PASSES);
    return runs;
}

/* Checks that the kernel fits, and counts the instructions of so many iterations of it. */
static bool count_kernel(struct tree_builder *builder, tensor_id head, enum iteration iteration,
                         uint64_t iterations) {
    struct workload *workload = builder->workload;
    const struct placement *placement = &workload->placement;
    uint64_t *instructions = &builder->instructions[placement->kernel_of[head][iteration]];
    if (*instructions == 0) {
        if (!workload_lower(workload, placement_kernel(placement, head, iteration), NULL,
                            builder->error))
            return false;
        *instructions = workload->program.instructions;
    }
    uint64_t left = LIMIT_SIMULATED_STEPS - workload->instructions;
    uint64_t runs = graph_group_of(&workload->graph, head)->runs;
    if (*instructions > left / runs / iterations)
        return program_fail_too_long(builder->error);
    workload->instructions += *instructions * runs * iterations;
    workload->planned += *instructions * planned_runs(&workload->graph, head, iterations);
    return true;
}

static bool add_kernel(void *context, tensor_id id) {
    struct tree_builder *builder = context;
    const struct workload *workload = builder->workload;
    uint64_t later = workload->options.iterations - 1;
    if (!fusion_is_head(&workload->fusion, id))
        return true;
    if (!count_kernel(builder, id, FIRST_ITERATION, 1) ||
        (later && !count_kernel(builder, id, LATER_ITERATION, later)))
        return graph_fail_at(&workload->graph, id, workload->name, builder->error);
    return ARRAY_PUSH(
        &builder->workload->nodes, builder->error,
        (struct node){.name = workload->graph.operators.items[id].name, .head = id, .repeats = 1});
}

bool workload_plan(struct workload *workload, struct error *error) {
    static const struct graph_visitor BUILD = {open_group, add_kernel, close_group};
    const struct target *target = workload->target;
    if (workload->graph.operators.count == 0)
        return true;
    if (!target->lower)
        return FAIL(error, "%s: %s machines run only assembly; choose another with --machine",
                    workload->name, target->name);
    struct tree_builder builder = {workload, error, NULL, {0}};
    struct placement_machine machine = {.plan = target->plan};
    bool ok = (machine.context = workload->lowering = target->open(&workload->program, error)) &&
              model_setting(&workload->model, target->tensor_memory, &machine.ocm_bytes, error) &&
              placement_init(&workload->placement, &workload->fusion, &machine,
                             workload->options.iterations, error) &&
              (builder.instructions = allocate(workload->placement.kernels.list.count,
                                               sizeof *builder.instructions, error)) &&
              graph_walk(&workload->graph, &BUILD, &builder);
    free(builder.instructions);
    return ok;
}

struct tree_run {
    struct workload *workload;
    struct simulation simulation;
    qtrace_id *regions; /* by node */
    enum iteration iteration;
    struct error *error;
};

static bool run_kernel(struct tree_run *run, tensor_id head) {
    struct workload *workload = run->workload;
    const struct fused_operation *fused =
        placement_kernel(&workload->placement, head, run->iteration);
    simulation_keep(&run->simulation, workload->placement.held_bytes[head]);
    return (fused == workload->built || workload_lower(workload, fused, NULL, run->error)) &&
           simulation_run(&run->simulation, &workload->program,
                          workload->placement.kernel_of[head][run->iteration], run->error);
}

static bool run_nodes(struct tree_run *run, const struct node *node, const struct node *end);

struct node_pass {
    struct tree_run *run;
    const struct node *node;
};

static bool run_node_once(void *context) {
    const struct node_pass *pass = context;
    struct tree_run *run = pass->run;
    const struct node *node = pass->node;
    qtrace_id region = run->regions[node - run->workload->nodes.items];
    if (region)
        simulation_begin(&run->simulation, region);
    if (!(node->head == NO_TENSOR ? run_nodes(run, node + 1, node + 1 + node->span)
                                  : run_kernel(run, node->head)))
        return false;
    if (region && !run->simulation.stopped)
        simulation_end(&run->simulation);
    return true;
}

static bool run_nodes(struct tree_run *run, const struct node *node, const struct node *end) {
    for (; node < end && !run->simulation.stopped; node += 1 + node->span)
        if (!simulation_loop(&run->simulation, node->repeats, run_node_once,
                             &(struct node_pass){run, node}, run->error))
            return false;
    return true;
}

static bool run_iteration(void *context) {
    struct tree_run *run = context;
    const struct node *nodes = run->workload->nodes.items;
    return run_nodes(run, nodes, nodes + run->workload->nodes.count);
}

static bool run_iterations(struct tree_run *run) {
    run->iteration = FIRST_ITERATION;
    if (!run_iteration(run))
        return false;
    run->iteration = LATER_ITERATION;
    return simulation_loop(&run->simulation, run->workload->options.iterations - 1, run_iteration,
                           run, run->error);
}

bool workload_run(struct workload *workload, struct sink sink, struct simulation_options options,
                  struct error *error) {
    struct tree_run run = {.workload = workload, .error = error};
    struct simulation *simulation = &run.simulation;
    uint64_t planned =
        workload->nodes.count && !options.no_skip ? workload->planned : workload->instructions;
    bool ok = (run.regions = regions_define(workload, sink, error)) &&
              simulation_open(simulation, &workload->program, sink, options, planned, error) &&
              (workload->nodes.count ? run_iterations(&run)
                                     : simulation_run(simulation, &workload->program, 0, error));
    simulation_finish(simulation);
    ok = ok && simulation_check(simulation, error);
    simulation_close(simulation);
    free(run.regions);
    return ok;
}

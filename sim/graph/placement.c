/* A tensor stays in OCM if the cores that make it are those that read it, and it fits. What the
 * tensors take is lost to the tiles, so several divisions of the OCM are tried, and ranked by the
 * plans' estimates. Fewer cores are tried too, since they keep more of their tensors. */
#include "sim/graph/placement.h"

#include <math.h>

#include "sim/plan/split.h"

/* The parts of the OCM that tensors may take, tried in turn until everything fits. */
static const double TENSOR_PARTS[] = {1.0 / 8, 1.0 / 2, 7.0 / 8, 31.0 / 32, 127.0 / 128};

/* Estimates within this factor are a tie, which goes to more on chip and to more cores. */
static const double TOLERANCE = 1.01;

/* What is known of an operator: as a kernel's head, and as its output. */
struct slot {
    uint64_t live_bytes; /* of the tensors on chip while the kernel runs */
    uint16_t kept;       /* a bit for each operand that stays between iterations */

    uint64_t bytes;        /* of a core's share */
    tensor_id last_reader; /* the head of that kernel */
    bool lines_up, is_on_chip;
};

struct placer {
    const struct fusion *fusion;
    const struct placement_machine *machine;
    uint64_t iterations, most_cores;
    struct error *error;
    struct slot *slots;

    /* Every tensor is external here. Other placements keep the splits of these kernels' plans. */
    struct placement external;
    ARRAY(struct plan) plans;

    uint64_t kept_bytes;
    bool lacked_room;
};

/* Goes over the kernels: for (struct kernel_cursor at = {0}; next_kernel(placer, &at);) */
struct kernel_cursor {
    tensor_id head, next;
    struct fused_kernel kernel;
};

static bool next_kernel(const struct placer *placer, struct kernel_cursor *at) {
    while (at->next < placer->fusion->graph->operators.count) {
        at->head = at->next++;
        if (fusion_is_head(placer->fusion, at->head)) {
            fusion_get_kernel(placer->fusion, at->head, &at->kernel);
            at->kernel.fused.tile_ocm_bytes = placer->machine->ocm_bytes;
            at->kernel.fused.most_cores = placer->most_cores;
            return true;
        }
    }
    return false;
}

static const struct plan *plan_of(const struct placer *placer, tensor_id head) {
    return &placer->plans.items[placer->external.kernel_of[head][FIRST_ITERATION]];
}

static bool make_plan(const struct placer *placer, const struct fused_operation *fused,
                      struct plan *plan) {
    return placer->machine->plan(placer->machine->context, fused, plan, placer->error);
}

static bool start_placement(const struct placer *placer, struct placement *placement) {
    *placement =
        (struct placement){.kernel_of = allocate(placer->fusion->graph->operators.count,
                                                 sizeof *placement->kernel_of, placer->error),
                           .held_bytes = allocate(placer->fusion->graph->operators.count,
                                                  sizeof *placement->held_bytes, placer->error)};
    return placement->kernel_of && placement->held_bytes;
}

static bool set_kernel(const struct placer *placer, struct placement *placement, tensor_id head,
                       enum iteration from, const struct fused_operation *fused) {
    uint32_t *chosen = placement->kernel_of[head];
    bool ok = names_add(&placement->kernels, 0, (const char *)fused, sizeof *fused, &chosen[from],
                        placer->error);
    chosen[LATER_ITERATION] = chosen[from];
    return ok;
}

static bool estimate(const struct placer *placer, const struct placement *placement,
                     double *cycles) {
    const struct graph *graph = placer->fusion->graph;
    size_t count = placement->kernels.list.count;
    double *calls = allocate(count, sizeof *calls, placer->error);
    if (!calls)
        return false;
    for (tensor_id head = 0; head < graph->operators.count; head++) {
        if (!fusion_is_head(placer->fusion, head))
            continue;
        double runs = (double)graph_group_of(graph, head)->runs;
        calls[placement->kernel_of[head][FIRST_ITERATION]] += runs;
        calls[placement->kernel_of[head][LATER_ITERATION]] +=
            runs * (double)(placer->iterations - 1);
    }
    bool ok = true;
    *cycles = 0;
    for (size_t i = 0; ok && i < count && isfinite(*cycles); i++) {
        struct plan plan;
        if ((ok = make_plan(placer, (const void *)placement->kernels.list.items[i].text, &plan)))
            *cycles += calls[i] * plan.cycles;
    }
    free(calls);
    return ok;
}

static bool place_externally(struct placer *placer, struct placement *placement) {
    bool ok = start_placement(placer, placement);
    for (struct kernel_cursor at = {0}; ok && next_kernel(placer, &at);)
        ok = set_kernel(placer, placement, at.head, FIRST_ITERATION, &at.kernel.fused);
    return ok;
}

static bool plan_external_kernels(struct placer *placer) {
    const struct names *kernels = &placer->external.kernels;
    bool ok = ARRAY_RESERVE(&placer->plans, kernels->list.count, placer->error);
    for (size_t i = 0; ok && i < kernels->list.count; i++)
        ok = make_plan(placer, (const void *)kernels->list.items[i].text, &placer->plans.items[i]);
    return ok;
}

/* Whether an operand finds on each core what that core made of the tensor. */
static bool finds_own_share(const struct placer *placer, const struct kernel_cursor *at,
                            size_t operand) {
    tensor_id tensor = at->kernel.edges[operand].tensor;
    const struct plan *made = plan_of(placer, placer->fusion->links[tensor].head);
    const struct plan *read = plan_of(placer, at->head);
    const struct operation *producer = &placer->fusion->graph->operators.items[tensor].operation;
    return (split_cores(&made->split) == 1 && split_cores(&read->split) == 1) ||
           (at->kernel.fused.inputs[operand].elements == operation_output_elements(producer) &&
            shares_line_up(made->output, read->inputs[operand]));
}

static void find_lined_up_tensors(struct placer *placer) {
    const struct graph *graph = placer->fusion->graph;
    for (struct kernel_cursor at = {0}; next_kernel(placer, &at);) {
        const struct graph_operator *last = &graph->operators.items[at.kernel.output];
        placer->slots[at.kernel.output].bytes = plan_of(placer, at.head)->output.bytes;
        placer->slots[at.kernel.output].lines_up = last->reader_count > 0 && !last->is_output;
        for (size_t i = 0; i < at.kernel.fused.input_count; i++) {
            tensor_id tensor = at.kernel.edges[i].tensor;
            if (tensor == NO_TENSOR)
                continue;
            struct slot *slot = &placer->slots[tensor];
            slot->last_reader = at.head;
            slot->lines_up &=
                graph_group_of(graph, tensor)->loop == graph_group_of(graph, at.head)->loop;
            slot->lines_up &= finds_own_share(placer, &at, i);
        }
    }
}

static bool is_last_use(const struct placer *placer, const struct kernel_cursor *at,
                        size_t operand) {
    tensor_id tensor = at->kernel.edges[operand].tensor;
    for (size_t later = operand + 1; later < at->kernel.fused.input_count; later++)
        if (at->kernel.edges[later].tensor == tensor)
            return false;
    return placer->slots[tensor].last_reader == at->head;
}

static bool reads_from_chip(const struct placer *placer, struct edge edge) {
    return edge.from == FROM_OPERATOR && placer->slots[edge.tensor].is_on_chip;
}

/* Keeps each tensor that fits when it is made. Gives the most bytes that are ever live. */
static uint64_t place_activations(struct placer *placer, uint64_t room) {
    uint64_t live = 0, most = 0;
    for (struct kernel_cursor at = {0}; next_kernel(placer, &at);) {
        struct slot *output = &placer->slots[at.kernel.output];
        output->is_on_chip = output->lines_up && output->bytes <= room - live;
        placer->lacked_room |= output->lines_up && !output->is_on_chip;
        live += output->is_on_chip ? output->bytes : 0;
        placer->slots[at.head].live_bytes = live;
        most = MAX(most, live);
        for (size_t i = 0; i < at.kernel.fused.input_count; i++)
            if (reads_from_chip(placer, at.kernel.edges[i]) && is_last_use(placer, &at, i))
                live -= placer->slots[at.kernel.edges[i].tensor].bytes;
    }
    return most;
}

/* What a core must hold so that an operand is never loaded again. Each repeat of a layer has its
 * own weights, and an iteration may use any expert and any row of a table. */
static double bytes_to_keep(const struct placer *placer, const struct kernel_cursor *at,
                            size_t operand) {
    const struct graph *graph = placer->fusion->graph;
    const struct graph_operator *reader = &graph->operators.items[at->kernel.readers[operand]];
    const struct graph_group *group = graph_group_of(graph, at->head);
    const struct tensor_use *use = &at->kernel.fused.inputs[operand];
    double bytes = (double)plan_of(placer, at->head)->inputs[operand].bytes;
    if (operand == 0 && operation_form(&reader->operation) == FORM_LOOKUP)
        bytes = reader->weight_count > use->elements
                    ? (double)storage_bytes(use->storage, reader->weight_count)
                    : INFINITY; /* the table's size is unknown */
    else if (use->role == OPERAND_WEIGHTS)
        bytes *=
            fmax((double)reader->weight_count / (double)operator_usual_weight_count(reader), 1);
    return bytes * (double)(use->role == OPERAND_WEIGHTS ? group->weight_copies : group->runs);
}

/* Keeps weights and the model's inputs between iterations, in the order of their use. */
static void place_weights(struct placer *placer, uint64_t room) {
    placer->kept_bytes = 0;
    for (struct kernel_cursor at = {0}; placer->iterations > 1 && next_kernel(placer, &at);) {
        placer->slots[at.head].kept = 0;
        if (operator_stands_alone(&placer->fusion->graph->operators.items[at.head]))
            continue;
        for (size_t i = 0; i < at.kernel.fused.input_count; i++) {
            double bytes = ceil(bytes_to_keep(placer, &at, i));
            if (at.kernel.edges[i].from == FROM_OPERATOR ||
                bytes > (double)placer->machine->ocm_bytes)
                continue;
            if (bytes > (double)(room - placer->kept_bytes)) {
                placer->lacked_room = true;
                continue;
            }
            placer->kept_bytes += (uint64_t)bytes;
            placer->slots[at.head].kept |= (uint16_t)(1 << i);
        }
    }
}

/* Rounds down to three significant bits, so that equal operators mostly get equal kernels. */
static uint64_t round_down(uint64_t bytes) {
    unsigned shift = 0;
    while (bytes >> shift >= 8)
        shift++;
    return bytes >> shift << shift;
}

static void set_places(const struct placer *placer, struct kernel_cursor *at,
                       enum iteration iteration, uint64_t held) {
    const struct slot *slot = &placer->slots[at->head];
    struct fused_operation *fused = &at->kernel.fused;
    for (size_t i = 0; i < fused->input_count; i++)
        if (slot->kept >> i & 1)
            fused->inputs[i].place =
                iteration == FIRST_ITERATION ? PLACE_LOADED_ONCE : PLACE_ON_CHIP;
        else if (reads_from_chip(placer, at->kernel.edges[i]))
            fused->inputs[i].place = PLACE_ON_CHIP;
    if (placer->slots[at->kernel.output].is_on_chip)
        fused->output.place = PLACE_ON_CHIP;
    if (held == 0)
        return;
    fused->tile_ocm_bytes = round_down(placer->machine->ocm_bytes - held);
    memcpy(fused->parts, plan_of(placer, at->head)->split.parts, sizeof fused->parts);
}

/* Places what fits in `room` bytes of each core. */
static bool place_within(struct placer *placer, struct placement *placement, uint64_t room) {
    placer->lacked_room = false;
    place_weights(placer, room - place_activations(placer, room));
    bool ok = start_placement(placer, placement);
    placement->keeps_weights = placer->kept_bytes > 0;
    for (struct kernel_cursor at = {0}; ok && next_kernel(placer, &at);) {
        placement->held_bytes[at.head] = placer->slots[at.head].live_bytes + placer->kept_bytes;
        enum iteration last = placer->slots[at.head].kept ? LATER_ITERATION : FIRST_ITERATION;
        for (enum iteration iteration = FIRST_ITERATION; ok && iteration <= last; iteration++) {
            set_places(placer, &at, iteration, placement->held_bytes[at.head]);
            ok = set_kernel(placer, placement, at.head, iteration, &at.kernel.fused);
        }
    }
    return ok;
}

/* Tries the divisions of the OCM. `least` is the lowest estimate so far, and the first to be taken
 * must be at most `bar`. */
static bool improve(struct placer *placer, struct placement *best, double *least, double bar) {
    placement_release(&placer->external);
    if (!place_externally(placer, &placer->external) || !plan_external_kernels(placer))
        return false;
    find_lined_up_tensors(placer);
    placer->lacked_room = true;
    for (size_t i = 0; i < COUNT_OF(TENSOR_PARTS) && placer->lacked_room; i++) {
        uint64_t room = (uint64_t)((double)placer->machine->ocm_bytes * TENSOR_PARTS[i]);
        struct placement tried = {0};
        double cycles = INFINITY;
        bool ok = place_within(placer, &tried, room) && estimate(placer, &tried, &cycles);
        bool is_better = ok && cycles <= bar;
        placement_release(is_better ? best : &tried);
        if (!ok)
            return false;
        if (is_better) {
            *best = tried;
            *least = fmin(*least, cycles);
            bar = *least * TOLERANCE;
        }
    }
    return true;
}

/* Whether the cores that are allowed would get below `bar` if all their tensors were on chip. */
static bool may_reach(const struct placer *placer, double bar, bool *reaches) {
    double cycles = 0;
    for (struct kernel_cursor at = {0}; cycles < bar && next_kernel(placer, &at);) {
        struct fused_operation *fused = &at.kernel.fused;
        struct plan plan;
        for (size_t i = 0; i < fused->input_count; i++)
            if (at.kernel.edges[i].from == FROM_OPERATOR || placer->iterations > 1)
                fused->inputs[i].place = PLACE_ON_CHIP;
        fused->output.place = PLACE_ON_CHIP;
        if (!make_plan(placer, fused, &plan))
            return false;
        cycles += plan.cycles * (double)graph_group_of(placer->fusion->graph, at.head)->runs *
                  (double)placer->iterations;
    }
    *reaches = cycles < bar;
    return true;
}

/* Goes down through the powers of two. This pays only where the cores share a slow memory. */
static bool try_fewer_cores(struct placer *placer, struct placement *best, double *least) {
    for (size_t i = 0; i < placer->external.kernels.list.count; i++)
        placer->most_cores = MAX(placer->most_cores, split_cores(&placer->plans.items[i].split));
    for (bool reaches = true; reaches && placer->most_cores > 1;) {
        uint64_t fewer = 1;
        while (2 * fewer < placer->most_cores)
            fewer *= 2;
        placer->most_cores = fewer;
        double bar = *least / TOLERANCE;
        if (!may_reach(placer, bar, &reaches) || (reaches && !improve(placer, best, least, bar)))
            return false;
    }
    return true;
}

static bool has_edges(const struct graph *graph) {
    for (size_t i = 0; i < graph->operators.count; i++)
        if (!operator_stands_alone(&graph->operators.items[i]))
            return true;
    return false;
}

static bool place(struct placer *placer, struct placement *placement) {
    const struct graph *graph = placer->fusion->graph;
    if (!place_externally(placer, placement))
        return false;
    if (!has_edges(graph))
        return true;
    double least;
    if (!estimate(placer, placement, &least))
        return false;
    if (isinf(least))
        return true; /* lowering will say which kernel does not fit */
    return (placer->slots =
                allocate(graph->operators.count, sizeof *placer->slots, placer->error)) &&
           improve(placer, placement, &least, least * TOLERANCE) &&
           try_fewer_cores(placer, placement, &least);
}

bool placement_init(struct placement *placement, const struct fusion *fusion,
                    const struct placement_machine *machine, uint64_t iterations,
                    struct error *error) {
    struct placer placer = {
        .fusion = fusion, .machine = machine, .iterations = iterations, .error = error};
    bool ok = place(&placer, placement);
    placement_release(&placer.external);
    free(placer.plans.items);
    free(placer.slots);
    return ok;
}

void placement_release(struct placement *placement) {
    names_release(&placement->kernels);
    free(placement->kernel_of);
    free(placement->held_bytes);
    *placement = (struct placement){0};
}

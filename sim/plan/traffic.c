#include "sim/plan/traffic.h"

struct traffic traffic_of(const struct tensor_use *use, uint64_t elements) {
    uint64_t bytes = storage_bytes(use->storage, elements);
    return (struct traffic){use->place == PLACE_ON_CHIP ? 0 : bytes,
                            use->place == PLACE_EXTERNAL ? bytes : 0, bytes};
}

static bool is_broadcast(const struct fused_operation *fused, uint32_t input) {
    return fused->inputs[input].elements < fused->output.elements;
}

static uint32_t first_side_operand(const struct fused_operation *fused) {
    switch (operation_form(&fused->operation)) {
    case FORM_ELEMENTWISE:
        return 0;
    case FORM_ATTENTION:
    case FORM_LOOKUP:
    case FORM_MOVE:
        return fused->own_input_count;
    default:
        return OPERATOR_TRAITS[fused->operation.kind].input_count;
    }
}

struct side_operands side_operands_of(const struct fused_operation *fused,
                                      uint64_t most_held_bytes) {
    struct side_operands sides = {fused, first_side_operand(fused), 0};
    for (uint32_t i = sides.first; i < fused->input_count; i++) {
        uint64_t bytes = storage_bytes(fused->inputs[i].storage, fused->inputs[i].elements);
        if (is_broadcast(fused, i) && bytes <= most_held_bytes) {
            sides.held |= 1U << i;
            most_held_bytes -= bytes;
        }
    }
    return sides;
}

struct traffic side_traffic_once(const struct side_operands *sides, uint64_t columns,
                                 uint64_t part_columns) {
    const struct fused_operation *fused = sides->fused;
    struct traffic sum = {0};
    for (uint32_t i = sides->first; i < fused->input_count; i++) {
        const struct tensor_use *use = &fused->inputs[i];
        /* A bias has a value for each column, and a batch norm two. */
        bool by_column = use->elements == columns || use->elements == 2 * columns;
        struct traffic whole =
            traffic_of(use, by_column ? use->elements / columns * part_columns : use->elements);
        if (sides->held >> i & 1)
            sum = traffic_sum(sum, whole);
        else if (is_broadcast(fused, i) && use->place == PLACE_LOADED_ONCE)
            sum.fetched += whole.fetched;
    }
    return sum;
}

struct traffic side_traffic(const struct side_operands *sides, uint64_t outputs) {
    const struct fused_operation *fused = sides->fused;
    struct traffic sum = {0};
    for (uint32_t i = sides->first; i < fused->input_count; i++) {
        if (sides->held >> i & 1)
            continue;
        struct tensor_use use = fused->inputs[i];
        if (is_broadcast(fused, i) && use.place == PLACE_LOADED_ONCE)
            use.place = PLACE_ON_CHIP;
        uint64_t elements = MAX(scale_up(use.elements, outputs, fused->output.elements), outputs);
        sum = traffic_sum(sum, traffic_of(&use, MIN(elements, use.elements)));
    }
    return sum;
}

void side_shares(const struct side_operands *sides, uint64_t outputs, struct plan *plan) {
    const struct fused_operation *fused = sides->fused;
    for (uint32_t i = sides->first; i < fused->input_count; i++) {
        const struct tensor_use *use = &fused->inputs[i];
        bool is_alike = use->elements == fused->output.elements;
        uint64_t elements = is_broadcast(fused, i)
                                ? use->elements
                                : scale_up(use->elements, outputs, fused->output.elements);
        plan->inputs[i] = share_of(use, elements, plan->output.columns, plan->output.part_columns,
                                   is_alike && plan->output.elements);
    }
}

#include <math.h>

#include "sim/workload/onnx/infer/rules.h"

static const struct rule {
    struct text name;
    bool is_microsoft;
    size_t inputs;
    inference_rule *infer;
    folding_rule *fold;
} RULES[ONNX_OPERATOR_COUNT] = {
#define STANDARD(name, inputs, infer, fold, ...)                                                   \
    {{#name, sizeof #name - 1}, false, inputs, infer, fold},
#define MICROSOFT(name, inputs, infer, fold, ...)                                                  \
    {{#name, sizeof #name - 1}, true, inputs, infer, fold},
#include "sim/workload/onnx/operator_table.h"
};

bool infer_find_operator(struct text domain, struct text name, enum onnx_operator *type) {
    bool is_microsoft = text_equals(domain, text_of("com.microsoft")), found = false;
    for (size_t i = 0; (is_microsoft || domain.size == 0) && i < COUNT_OF(RULES); i++) {
        if (!text_equals(RULES[i].name, name) || (RULES[i].is_microsoft && !is_microsoft))
            continue;
        *type = (enum onnx_operator)i;
        found = true;
        if (RULES[i].is_microsoft == is_microsoft)
            break;
    }
    return found;
}

/* Rounds as the type would. False if the type cannot hold the number. */
static bool round_to_type(enum onnx_type type, double *number) {
    const struct onnx_type_info *info = &ONNX_TYPES[type];
    if (type == ONNX_BOOL)
        *number = *number != 0;
    else if (!info->is_float)
        *number = trunc(*number) + 0.0; /* never −0 */
    else if (type != ONNX_DOUBLE)
        *number = (float)*number;
    double range = ldexp(1, (int)info->bits - info->is_signed);
    return info->is_float || (*number <= range && *number >= (info->is_signed ? -range : 0));
}

static bool fold_output(struct inference *in, struct onnx_value *output, folding_rule *fold) {
    double numbers[MOST_FOLDED_ELEMENTS];
    size_t count = (size_t)onnx_elements(&output->shape);
    if (count > COUNT_OF(numbers) || !onnx_type_is_folded(output->type) ||
        (count > 0 && !fold(in->node, output, numbers)))
        return true;
    for (size_t i = 0; i < count; i++)
        if (!round_to_type(output->type, &numbers[i]))
            return true;
    double *kept = arena_allocate(in->arena, count, sizeof *kept, in->error);
    if (kept)
        output->numbers = memcpy(kept, numbers, count * sizeof *kept);
    return kept != NULL;
}

bool infer_node(struct inference *in) {
    struct onnx_node *node = in->node;
    const struct rule *rule = &RULES[node->type];
    for (size_t i = 0; i < rule->inputs; i++)
        if (!need_rank(node, i, 0, ANY_RANK, in->error))
            return false;
    bool can_fold = rule->fold && node->output_count <= MOST_FOLDED_ELEMENTS;
    bool follows_bound = false;
    node->is_foldable = rule->fold != NULL;
    node->is_constant = true; /* a rule may say otherwise */
    for (size_t i = 0; i < node->input_count; i++) {
        const struct onnx_value *input = node->inputs[i];
        node->is_constant &= !input || input->is_constant;
        can_fold &= !input || small_numbers_of(input) || (node->type == ONNX_CastLike && i == 1);
        follows_bound |= input && input->is_upper_bound;
    }
    if (!rule->infer(in))
        return false;
    for (size_t i = 0; i < node->output_count; i++) {
        struct onnx_value *output = node->outputs[i];
        if (output->type == ONNX_UNDEFINED && i > 0 && output->name.size == 0)
            set_output(in, i, ONNX_FLOAT, SHAPE(0));
        if (!onnx_value_check(output, in->error))
            return FAIL_AT(in->error, "output %zu", i);
        output->is_constant = node->is_constant;
        output->is_upper_bound = in->is_upper_bound || follows_bound;
        if (can_fold && !fold_output(in, output, rule->fold))
            return false;
    }
    return true;
}

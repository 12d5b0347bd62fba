/* A config's `quantization_config`: which modules it narrows, and to which types. */
#pragma once

#include "sim/graph/types.h"
#include "sim/workload/language/patterns.h"

/* The operands of a matrix product. Weights with scale bits and no group have a scale for each
 * output. */
struct product_types {
    struct storage input, weights;
};

/* Gives such weights their group: the `depth` values of one output. */
static inline struct storage with_output_scales(struct storage weights, uint64_t depth) {
    if (weights.scale_bits && !weights.scale_group)
        weights.scale_group = depth;
    return weights;
}

enum module_class { CLASS_LINEAR, CLASS_EXPERT, CLASS_HEAD, CLASS_EMBEDDING, MODULE_CLASSES };

/* All zero narrows nothing. A type of TYPE_NONE is left as it is. */
struct quantisation {
    ARRAY(struct product_types) schemes; /* they are numbered from 1, and 0 is none */
    uint32_t by_class[MODULE_CLASSES];   /* for a module that `targets` does not name */
    struct module_patterns targets, exempt;
    struct storage cache;
};

bool quantisation_read(struct quantisation *quantisation, const json_t *json, struct error *error);
void quantisation_release(struct quantisation *quantisation);

/* Narrows `types` as the config says of a module. `names` holds its spellings, each ending in NUL.
 */
bool quantisation_apply(struct quantisation *quantisation, struct text names,
                        enum module_class class, struct product_types *types, struct error *error);

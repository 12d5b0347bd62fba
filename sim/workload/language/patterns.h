/* The lists of modules in a quantisation config. An entry is "re:" and a regular expression that
 * matches from the start of a module's name; or some whole parts of the name, perhaps with
 * wildcards. So "mlp.gate" matches "model.layers.0.mlp.gate", but not "mlp.gate_proj". */
#pragma once

#include <jansson.h>
#include <regex.h>
#include <stdint.h>

#include "base/array.h"
#include "base/text/text.h"

/* All zero is an empty list. */
struct module_patterns {
    json_t *plain; /* from each entry without wildcards to its value; there may be very many */
    ARRAY(struct module_pattern {
        char *glob;
        regex_t *expression; /* if there is no glob */
        uint32_t value;
    }) others;
    bool tells_experts_apart; /* some entry may match one expert and not the next */
    uint64_t comparisons;
};

/* `value` is at least 1. */
bool module_patterns_add(struct module_patterns *patterns, const char *entry, uint32_t value,
                         struct error *error);

/* Gives the value of the longest plain entry that matches, else of the first other one, else 0. */
bool module_patterns_find(struct module_patterns *patterns, const char *name, uint32_t *value,
                          struct error *error);

void module_patterns_release(struct module_patterns *patterns);

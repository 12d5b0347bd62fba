/* The structure of a decoder, as a Hugging Face config and its family's row in families.json give
 * it. A row has a rule for each member below that the family uses, under the member's name. A rule
 * is a constant, or a list of the config's keys, each after a "$", and then perhaps a default. A
 * row takes the rules that it lacks from the row that it is "like", and then from "common". */
#pragma once

#include <jansson.h>

#include "sim/graph/operation.h"

/* The weight matrices of a layer. An MLP's three stand together, in the order of enum mlp_part. */
/* clang-format off */
#define MODULES(ROW) \
    ROW(MODULE_Q, "q_proj") ROW(MODULE_K, "k_proj") ROW(MODULE_V, "v_proj") ROW(MODULE_O, "o_proj") \
    ROW(MODULE_Q_DOWN, "q_down") ROW(MODULE_Q_UP, "q_up") \
    ROW(MODULE_KV_DOWN, "kv_down") ROW(MODULE_KV_UP, "kv_up") \
    ROW(MODULE_INDEX_Q, "index_q") ROW(MODULE_INDEX_K, "index_k") \
    ROW(MODULE_INDEX_WEIGHTS, "index_weights") \
    ROW(MODULE_MLP, "gate") ROW(MODULE_MLP_UP, "up") ROW(MODULE_MLP_DOWN, "down") \
    ROW(MODULE_ROUTER, "router") \
    ROW(MODULE_EXPERT, "expert_gate") ROW(MODULE_EXPERT_UP, "expert_up") \
    ROW(MODULE_EXPERT_DOWN, "expert_down") \
    ROW(MODULE_SHARED, "shared_gate") ROW(MODULE_SHARED_UP, "shared_up") \
    ROW(MODULE_SHARED_DOWN, "shared_down") ROW(MODULE_SHARED_SCALE, "shared_scale")

#define MODULE_NAME(module, rule) module,
enum module { MODULES(MODULE_NAME) MODULE_COUNT };
/* clang-format on */

enum mlp_part { MLP_GATE, MLP_UP, MLP_DOWN };

/* What a family does not have is 0. Layers count from 0. */
struct decoder {
    json_t *families;            /* owns the texts below */
    const json_t *config, *text; /* the whole config, and the part that describes the decoder */
    uint64_t hidden, layers, vocabulary;
    uint64_t positions;     /* of a table that takes the place of rotary */
    bool tied, tied_inside; /* the head is the embedding table, by either config's word */
    bool has_head, scales_embedding;
    bool layer_norms;               /* in place of RMS norms */
    bool norms_before, norms_after; /* each half of a layer */
    double score_cap, logit_cap;

    uint64_t heads, kv_heads, head_size, value_size;
    uint64_t rotary_size; /* of a head; or else `rotary_part` of it */
    double rotary_part;
    bool qkv_bias, output_bias, qk_norm_by_head, qk_norm_whole, has_sinks;
    /* In latent attention, `head_size` leaves out the rotary part. */
    uint64_t q_rank, kv_rank;

    /* The layers from `first_sliding` to before `sliding_end` slide, but for each `full_step`th. */
    uint64_t window, first_sliding, sliding_end, full_step;
    bool uses_window;
    /* After the first `index_offset` layers, each `index_step`th has an indexer. */
    uint64_t index_heads, index_size, index_keys, index_offset, index_step;

    uint64_t mlp_width, mlp_factor; /* the width, or else so many times `hidden` */
    bool gated, mlp_bias, clamps_gate;
    enum operator_kind activation;
    /* From `first_sparse` on, each `sparse_step`th layer has experts. */
    uint64_t experts, chosen_experts, expert_width, first_sparse, sparse_step;
    uint64_t shared_experts, shared_width;
    bool scales_shared; /* by a sigmoid gate */

    /* Lists that override those rules. `dense_layers` has numbers; the others, a word a layer. */
    const json_t *layer_types, *mlp_types, *indexer_types, *dense_layers;

    /* Names in checkpoints, with '|' between spellings and '#' for an expert's number. */
    const char *model_paths, *head_paths, *layers_name, *module_names[MODULE_COUNT];
};

/* The config must outlive the decoder. Release it whatever this returns. */
bool decoder_read(struct decoder *decoder, const json_t *config, struct error *error);
void decoder_release(struct decoder *decoder);

/* What may differ from layer to layer. */
struct layer_form {
    bool slides, has_indexer, has_experts;
};

struct layer_form decoder_layer_form(const struct decoder *decoder, uint64_t layer);
bool decoder_has_module(const struct decoder *decoder, struct layer_form form, enum module module);

static inline bool module_is_expert(enum module module) {
    return module >= MODULE_EXPERT && module <= MODULE_EXPERT_DOWN;
}

/* The types in which a decoder runs: those that its config states, unless options replace them. */
#pragma once

#include "sim/workload/language/decoder.h"
#include "sim/workload/language/quantisation.h"
#include "sim/workload/workload.h"

struct precision {
    struct storage operand;    /* of matrix products, where nothing narrows them */
    struct storage activation; /* between operators; also of norms and biases */
    struct storage cache, table;
    struct product_types head;
    struct storage given_weights; /* by --weights */
    struct quantisation quantisation;
};

/* Release it whatever this returns. */
bool precision_read(struct precision *precision, const struct decoder *decoder,
                    struct workload *workload, struct error *error);
void precision_release(struct precision *precision);

/* Layers that are equal, byte for byte, run alike. The modules that one lacks are all zero. */
struct layer {
    struct product_types types[MODULE_COUNT];
    struct layer_form form;
};

/* Fills in the types of a layer whose form is set. */
bool precision_of_layer(struct precision *precision, const struct decoder *decoder, uint64_t index,
                        struct layer *layer, struct error *error);

/* Adds a decoder's operators to a graph. After a failure every call does nothing, so callers check
 * `ok` once, at the end. */
#pragma once

#include "sim/workload/language/precision.h"

struct decoder_builder {
    struct workload *workload;
    const struct decoder *decoder;
    const struct precision *precision;
    const struct layer *layer;     /* that is being added */
    uint64_t batch, queries, keys; /* sequences; and the new tokens and all tokens of each */
    bool ok;
    struct error *error;
};

struct matrix {
    tensor_id id;
    struct storage storage;
    uint64_t rows, columns;
    /* Its last conversion for a product, which the next product may use too. */
    tensor_id converted;
    struct storage converted_storage;
};

/* A part of a matrix, or the same values in another shape. */
static inline struct matrix matrix_view(struct matrix matrix, uint64_t rows, uint64_t columns) {
    return (struct matrix){
        .id = matrix.id, .storage = matrix.storage, .rows = rows, .columns = columns};
}

void build_open(struct decoder_builder *builder, const char *region, uint64_t repeats);
void build_close(struct decoder_builder *builder);
/* Closes a region and opens the next. */
void build_next(struct decoder_builder *builder, const char *region);

void build_note(struct decoder_builder *builder, const char *note);

/* The result is seen as a matrix with that many columns. */
struct matrix build_operator(struct decoder_builder *builder, struct operator_spec spec,
                             uint64_t columns);

/* It must reach external memory. */
void build_store(struct decoder_builder *builder, struct matrix matrix);

/* An elementwise or row-wise operator. These two give activations. */
struct matrix build_unary(struct decoder_builder *builder, enum operator_kind kind,
                          struct matrix input);
/* The second operand is broadcast if it is smaller. */
struct matrix build_binary(struct decoder_builder *builder, enum operator_kind kind,
                           struct matrix input, struct matrix other);

/* Likewise with one operand, for a result of any type. A norm's weights are counted. */
struct matrix build_typed(struct decoder_builder *builder, enum operator_kind kind,
                          struct matrix input, struct storage output);

/* Adds an operator only if the matrix has another type. */
struct matrix build_conversion(struct decoder_builder *builder, struct matrix *input,
                               struct storage storage);

/* The rows of the input are shared evenly among `matrices` matrices of weights. */
struct projection {
    struct product_types types;
    uint64_t columns;
    bool has_bias;
    struct storage output; /* TYPE_NONE gives activations */
    uint64_t matrices;     /* 0 is one */
    uint64_t idle;         /* further matrices that count as parameters, and are not read */
    bool is_counted;       /* its parameters have been counted elsewhere */
};

struct matrix build_projection(struct decoder_builder *builder, struct matrix *input,
                               struct projection projection);

/* The regions of a layer's attention, up to the input of its output projection. */
struct matrix build_attention(struct decoder_builder *builder, struct matrix input);

/* The regions of a layer's MLP or experts. */
struct matrix build_feed_forward(struct decoder_builder *builder, struct matrix input);

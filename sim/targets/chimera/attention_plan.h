/* How attention is split over cores, and how each core tiles its share. A tile is some rows against
 * a block of keys. OCM may keep a head's keys and values while its tiles of rows go by. */
#pragma once

#include "sim/targets/chimera/product.h"

/* The dimensions of a plan: key/value heads, the queries of each as rows, and its keys. */
enum { ATTENTION_HEADS, ATTENTION_ROWS, ATTENTION_KEYS };

/* Its inputs. Any further ones are masks. */
enum { INPUT_QUERIES, INPUT_KEYS, INPUT_VALUES, INPUT_MASKS };

static inline bool attention_is_partial(const struct plan *plan) {
    return plan->split.parts[ATTENTION_KEYS] < plan->split.extents[ATTENTION_KEYS];
}

struct product attention_product(const struct kernel *kernel, struct pe_layout layout,
                                 unsigned input);

struct traffic attention_queries(const struct kernel *kernel, uint64_t rows);

/* Of so many keys and their values. */
struct traffic attention_cache(const struct kernel *kernel, uint64_t keys);

struct traffic attention_masks(const struct kernel *kernel, uint64_t rows, uint64_t keys);

/* One pass of the layout's rows over the scores of so many keys. */
void attention_write_softmax(struct kernel *kernel, struct pe_layout layout, uint64_t keys);

/* As in struct schedule. */
uint64_t attention_share(const struct kernel *kernel, struct plan *plan);
bool attention_write(struct kernel *kernel, struct plan *plan);

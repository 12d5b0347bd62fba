/* The names that a writer has defined, and their ids. */
#pragma once

#include <pthread.h>
#include <qtrace.h>
#include <stdatomic.h>

#include "capture/failure.h"
#include "format/trace/catalog.h"

/* An id is its name's number plus the first id of its space. A slice's id is also its operation
 * code in a block. */
enum {
    FIRST_SLICE_ID = OPERATION_FIRST_SLICE,
    SLICE_ID_END = FIRST_SLICE_ID + LIMIT_CATEGORIES,
    FIRST_AMOUNT_ID = 1 << 28,
    FIRST_REGION_ID = 2 << 28,
    FIRST_SITE_ID = 3 << 28,
    FIRST_LEVEL_ID = 4 << 28,
    FIRST_FLOW_ID = 5 << 28,
};

struct dictionary {
    /* Read without the lock, by threads that were given the id. */
    uint8_t slice_kinds[SLICE_ID_END]; /* an enum event_kind by id, or 0 */
    _Atomic uint32_t counts[STORED_SPACES];

    pthread_mutex_t lock;
    struct names names[STORED_SPACES];
    struct names descriptions; /* of operators; regions with other descriptions are distinct */
    size_t bytes;
};

/* 0 on failure. */
qtrace_id dictionary_define(struct dictionary *dictionary, qtrace_kind kind, const char *text,
                            struct failure *failure);

/* As qtrace_define_operator() and qtrace_store_workload(). */
qtrace_id dictionary_define_operator(struct dictionary *dictionary, const char *name,
                                     const char *type, const char *shape, const char *fused,
                                     struct failure *failure);
bool dictionary_store_workload(struct dictionary *dictionary, const char *text,
                               struct failure *failure);

static inline uint32_t dictionary_count(const struct dictionary *dictionary,
                                        enum name_space space) {
    return atomic_load_explicit(&dictionary->counts[space], memory_order_relaxed);
}

/* For messages. Valid until the dictionary is released. */
const char *dictionary_text(struct dictionary *dictionary, enum name_space space, uint32_t index);

void dictionary_release(struct dictionary *dictionary);

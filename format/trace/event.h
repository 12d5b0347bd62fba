/* What happens on a core. */
#pragma once

#include <stdint.h>

enum event_kind {
    EVENT_BEGIN,
    EVENT_END,
    EVENT_EXEC,
    EVENT_STALL,
    EVENT_BUSY,
    EVENT_AMOUNT,
    /* A reader gets the kinds below only if it asks for them. */
    EVENT_LEVEL, /* its value is an int64_t */
    EVENT_FLOW_OUT,
    EVENT_FLOW_IN,
    EVENT_REPEAT, /* its name is its place in the block's `repeats`, and its value its count */
    EVENT_REPEAT_END,
};
enum { EVENT_KINDS = EVENT_AMOUNT + 1, RECORDED_KINDS = EVENT_FLOW_IN + 1 };

/* As in an events CSV: "begin", "end", "exec" and so on. */
extern const char *const EVENT_KIND_NAMES[RECORDED_KINDS];

/* A trace numbers each of these on its own, from 0. */
enum name_space {
    SPACE_REGION,
    SPACE_SLICE, /* exec and stall categories, and units */
    SPACE_AMOUNT,
    SPACE_SITE,
    /* No event refers to these two. */
    SPACE_OPERATOR, /* a region's type, shape and fused operators, on three lines */
    SPACE_WORKLOAD, /* the pieces of one text */
    SPACE_LEVEL,
    SPACE_FLOW,
};
enum { NAME_SPACES = SPACE_SITE + 1, STORED_SPACES = SPACE_FLOW + 1 };

struct event {
    uint64_t cycle;
    uint64_t value; /* a slice's length or an amount's quantity; for an end, its begin's cycle */
    uint32_t name;  /* in event_space(kind) */
    uint32_t site;  /* 0 for none, or 1 + a number in SPACE_SITE */
    uint32_t waits_for; /* likewise: the site that a stall waited for */
    enum event_kind kind;
};

static inline enum name_space event_space(enum event_kind kind) {
    return kind <= EVENT_END      ? SPACE_REGION
           : kind <= EVENT_BUSY   ? SPACE_SLICE
           : kind == EVENT_AMOUNT ? SPACE_AMOUNT
           : kind == EVENT_LEVEL  ? SPACE_LEVEL
                                  : SPACE_FLOW;
}

/* Where a slice ends. For any other event, its cycle. */
static inline uint64_t event_end(const struct event *event) {
    return event->cycle + (event_space(event->kind) == SPACE_SLICE ? event->value : 0);
}

/* `sum + passes × events`. Counts of events stop at UINT64_MAX. */
static inline uint64_t events_add(uint64_t sum, uint64_t passes, uint64_t events) {
    return __builtin_mul_overflow(passes, events, &events) ||
                   __builtin_add_overflow(sum, events, &sum)
               ? UINT64_MAX
               : sum;
}

/* The amounts that reports understand. */
#define AMOUNT_MACS "macs"
#define AMOUNT_TYPED_MACS "macs." /* and a type: the part of the MACs that has such operands */
#define AMOUNT_VECTOR_OPS "vector_ops"
#define AMOUNT_INSTRUCTIONS "instructions"
#define AMOUNT_EXT_LOAD_BYTES "ext_load_bytes"
#define AMOUNT_EXT_STORE_BYTES "ext_store_bytes"
#define AMOUNT_EXT_BYTES "ext_bytes" /* loaded or stored, where an input cannot tell which */
#define AMOUNT_L2_LOAD_BYTES "l2_load_bytes"
#define AMOUNT_L2_STORE_BYTES "l2_store_bytes"
#define AMOUNT_OCM_LOAD_BYTES "ocm_load_bytes"
#define AMOUNT_OCM_STORE_BYTES "ocm_store_bytes"

/* The level that the simulator records. */
#define LEVEL_OCM_BYTES "ocm_bytes"

/* Starts the note that ends the dump of an incomplete trace, and that `qtrace pack` heeds. */
#define EVENTS_CSV_INCOMPLETE "# incomplete"

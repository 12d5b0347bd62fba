/* What happens on a core. */
#pragma once

#include <stdint.h>

enum event_kind { EVENT_BEGIN, EVENT_END, EVENT_EXEC, EVENT_STALL, EVENT_BUSY, EVENT_AMOUNT };
enum { EVENT_KINDS = EVENT_AMOUNT + 1 };

/* "begin", "end", "exec", "stall", "busy" and "amount". */
extern const char *const EVENT_KIND_NAMES[EVENT_KINDS];

/* A trace numbers each of these on its own, from 0. */
enum name_space {
    SPACE_REGION,
    SPACE_SLICE, /* exec and stall categories, and units */
    SPACE_AMOUNT,
    SPACE_SITE,
    /* No event refers to these two. */
    SPACE_OPERATOR, /* a region's type, shape and fused operators, on three lines */
    SPACE_WORKLOAD, /* the pieces of one text */
};
enum { NAME_SPACES = SPACE_SITE + 1, STORED_SPACES = SPACE_WORKLOAD + 1 };

struct event {
    uint64_t cycle;
    uint64_t value; /* a slice's length or an amount's quantity; for an end, its begin's cycle */
    uint32_t name;  /* in event_space(kind) */
    uint32_t site;  /* 0 for none, or 1 + a number in SPACE_SITE */
    uint32_t waits_for; /* likewise: the site that a stall waited for */
    enum event_kind kind;
};

static inline enum name_space event_space(enum event_kind kind) {
    return kind <= EVENT_END ? SPACE_REGION : kind == EVENT_AMOUNT ? SPACE_AMOUNT : SPACE_SLICE;
}

/* The amounts that reports understand. */
#define AMOUNT_MACS "macs"
#define AMOUNT_TYPED_MACS "macs." /* and a type: the part of the MACs that has such operands */
#define AMOUNT_VECTOR_OPS "vector_ops"
#define AMOUNT_INSTRUCTIONS "instructions"
#define AMOUNT_EXT_LOAD_BYTES "ext_load_bytes"
#define AMOUNT_EXT_STORE_BYTES "ext_store_bytes"
#define AMOUNT_EXT_BYTES "ext_bytes" /* loaded or stored, where an input cannot tell which */
#define AMOUNT_OCM_LOAD_BYTES "ocm_load_bytes"
#define AMOUNT_OCM_STORE_BYTES "ocm_store_bytes"

/* Starts the note that ends the dump of an incomplete trace, and that `qtrace pack` heeds. */
#define EVENTS_CSV_INCOMPLETE "# incomplete"

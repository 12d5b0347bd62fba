/* The instruction set of .qasm programs. What each class costs is in the machine description. */
#pragma once

#include "base/names.h"
#include "base/text/text.h"

enum mnemonic_form {
    FORM_PLAIN,    /* registers and numbers */
    FORM_ALU,      /* the same; scalar work if it writes a scalar or a pointer */
    FORM_COPY,     /* the same; flow set-up if it names a flow register */
    FORM_MAC,      /* also steps= and macs= */
    FORM_QUEUE,    /* moves a word for every PE through the OCM port */
    FORM_TRANSFER, /* a size */
    FORM_WAIT,     /* a queue, and how many may stay outstanding */
    FORM_BAR,      /* the same for both flow queues */
    FORM_SYNC,
    FORM_KERNEL,
    /* Lines that open and close blocks, and reserve OCM. */
    FORM_LOOP,
    FORM_REPEAT,
    FORM_REGION,
    FORM_CORES,
    FORM_END,
    FORM_ALLOC,
};

struct mnemonic_group {
    const char *names; /* separated by spaces */
    const char *class;
    enum mnemonic_form form;
    uint8_t least_operands, most_operands;
    bool writes;          /* its first operand */
    const char *transfer; /* its name in the machine, if it moves bytes */
};

struct mnemonics {
    struct names names;
    ARRAY(const struct mnemonic_group *) groups; /* by name */
};

/* Release the table whatever this returns. */
bool mnemonics_init(struct mnemonics *mnemonics, struct error *error);
void mnemonics_release(struct mnemonics *mnemonics);

/* In either letter case. NULL if there is none. */
const struct mnemonic_group *mnemonics_find(const struct mnemonics *mnemonics, struct text word);

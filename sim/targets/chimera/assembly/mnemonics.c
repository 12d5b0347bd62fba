#include "sim/targets/chimera/assembly/mnemonics.h"

#include <ctype.h>

#define WRITES(least, most) .least_operands = (least), .most_operands = (most), .writes = true
#define READS(least, most) .least_operands = (least), .most_operands = (most)

static const struct mnemonic_group GROUPS[] = {
    {"nop", "scalar", FORM_PLAIN, READS(0, 0)},
    {"or and xor xnor shl shr sra add sub min max", "alu", FORM_ALU, WRITES(3, 3)},
    {"not abs clip round", "alu", FORM_ALU, WRITES(2, 4)},
    {"mul", "multiply", FORM_PLAIN, WRITES(3, 3)},
    {"div", "divide", FORM_PLAIN, WRITES(3, 3)},
    {"cmpeq cmpneq cmplt cmplte", "compare", FORM_PLAIN, WRITES(3, 3)},
    {"csel", "select", FORM_PLAIN, WRITES(4, 4)},
    {"jmp jal ret jmpz jmpnz jmpdecnz jmpincne", "jump", FORM_PLAIN, READS(0, 2)},
    {"jmpincsetup jmpdecsetup incloopdepth decloopdepth", "loop_setup", FORM_PLAIN, READS(0, 2)},
    {"sfs sfe crdcr crdcv expint expfrc expnscl logint logfrc logxerr logycor", "iterative",
     FORM_PLAIN, WRITES(2, 3)},
    {"predpush predelse predpop enableb enablec disableb disablec", "predicate", FORM_PLAIN,
     READS(0, 1)},
    {"stcr", "constant", FORM_COPY, WRITES(2, 2)},
    {"cp cpc", "copy", FORM_COPY, WRITES(2, 2)},
    {"intr", "interrupt", FORM_PLAIN, READS(0, 1)},
    {"nnop", "neighbour", FORM_PLAIN, READS(0, 0)},
    {"nrb nnb nnbr nsv ncv", "neighbour", FORM_PLAIN, WRITES(2, 2)},
    {"mac", "mac", FORM_MAC, WRITES(3, 6)},
    {"accsumsh8", "accumulate", FORM_PLAIN, WRITES(2, 3)},
    {"ql", "queue_load", FORM_QUEUE, WRITES(1, 1), .transfer = "ocm_load"},
    {"qs", "queue_store", FORM_QUEUE, READS(1, 1), .transfer = "ocm_store"},
    {"qls", "queue_load", FORM_QUEUE, WRITES(2, 2), .transfer = "ocm_load"},
    {"rau.load", "random", FORM_PLAIN, WRITES(2, 2)},
    {"rau.store", "random", FORM_PLAIN, READS(2, 2)},
    {"dma.load", "dma_load", FORM_TRANSFER, READS(1, 1), .transfer = "ext_load"},
    {"dma.store", "dma_store", FORM_TRANSFER, READS(1, 1), .transfer = "ext_store"},
    {"ocm.load", "ocm_load", FORM_TRANSFER, READS(1, 1), .transfer = "ocm_load"},
    {"ocm.store", "ocm_store", FORM_TRANSFER, READS(1, 1), .transfer = "ocm_store"},
    {"flow.load", "flow_load", FORM_TRANSFER, READS(1, 1), .transfer = "ocm_load"},
    {"flow.store", "flow_store", FORM_TRANSFER, READS(1, 1), .transfer = "ocm_store"},
    {"wait", "flow_setup", FORM_WAIT, READS(1, 2)},
    {"bar", "flow_setup", FORM_BAR, READS(0, 1)},
    {"sync", "flow_setup", FORM_SYNC, READS(0, 0)},
    {"kernel", "kernel", FORM_KERNEL, READS(0, 0)},
    {"loop", "loop_setup", FORM_LOOP, READS(1, 1)},
    {"repeat", NULL, FORM_REPEAT, READS(1, 1)},
    {"region", NULL, FORM_REGION, READS(1, 1)},
    {"cores", NULL, FORM_CORES, READS(1, 1)},
    {"end", NULL, FORM_END, READS(0, 0)},
    {"alloc", NULL, FORM_ALLOC, READS(1, 1)},
};

bool mnemonics_init(struct mnemonics *mnemonics, struct error *error) {
    *mnemonics = (struct mnemonics){0};
    for (const struct mnemonic_group *group = GROUPS; group < GROUPS + COUNT_OF(GROUPS); group++) {
        for (struct text rest = text_of(group->names); rest.size > 0;) {
            struct text name = text_take_until(&rest, ' ');
            uint32_t index;
            if (!names_add(&mnemonics->names, 0, name.bytes, name.size, &index, error) ||
                !ARRAY_PUSH(&mnemonics->groups, error, group))
                return false;
        }
    }
    return true;
}

void mnemonics_release(struct mnemonics *mnemonics) {
    names_release(&mnemonics->names);
    free(mnemonics->groups.items);
}

const struct mnemonic_group *mnemonics_find(const struct mnemonics *mnemonics, struct text word) {
    char lower[16];
    if (word.size > sizeof lower)
        return NULL;
    for (size_t i = 0; i < word.size; i++)
        lower[i] = (char)tolower((unsigned char)word.bytes[i]);
    uint32_t index = names_find(&mnemonics->names, 0, lower, word.size);
    return index == NO_INDEX ? NULL : mnemonics->groups.items[index];
}

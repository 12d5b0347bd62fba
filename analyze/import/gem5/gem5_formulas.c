#include "analyze/import/gem5/gem5_formulas.h"

#include "analyze/import/gem5/gem5_names.h"

/* scale × the sum of `over` ÷ `under`. A term that starts with '-' is subtracted. */
struct formula {
    const char *name;
    double scale;
    const char *under; /* or NULL */
    const char *over[COUNTER_TERMS];
};

#define CYCLES "totalCycles"
#define INSTRUCTIONS "numInstrExecuted"
/* clang-format off */
#define PER_WAVE(name) {name "PerWF", 1, "completedWfs", {name}}
#define PER_THOUSAND(name, ...) {name "PerKiloInst", 1000, INSTRUCTIONS, {__VA_ARGS__}}
#define MIX(name, ...) {"instructionMix::" name, 1, INSTRUCTIONS, {__VA_ARGS__}}
#define SEGMENT(name) {name "MemInsts", 1, NULL, {name "Reads", name "Writes"}}
/* clang-format on */

/* ipc and vpc are those of analyze/metrics/rates.c. */
static const struct formula FORMULAS[] = {
    {"vpc_f16", 1, CYCLES, {"numVecOpsExecutedF16"}},
    {"vpc_f32", 1, CYCLES, {"numVecOpsExecutedF32"}},
    {"vpc_f64", 1, CYCLES, {"numVecOpsExecutedF64"}},
    {"vALUUtilization", 100.0 / 64, "instCyclesVALU", {"threadCyclesVALU"}},
    {"tlbLatency", 1, "tlbRequests", {"tlbCycles"}},
    {"numALUInstsExecuted",
     1,
     NULL,
     {INSTRUCTIONS, "-dynamicGMemInstrCnt", "-dynamicLMemInstrCnt"}},
    PER_WAVE("vALUInsts"),
    PER_WAVE("sALUInsts"),
    PER_WAVE("ldsNoFlatInsts"),
    PER_WAVE("flatVMemInsts"),
    PER_WAVE("flatLDSInsts"),
    PER_WAVE("vectorMemReads"),
    PER_WAVE("vectorMemWrites"),
    PER_WAVE("scalarMemReads"),
    PER_WAVE("scalarMemWrites"),
    PER_THOUSAND("vectorMemReads", "vectorMemReads"),
    PER_THOUSAND("vectorMemWrites", "vectorMemWrites"),
    PER_THOUSAND("vectorMemInsts", "vectorMemReads", "vectorMemWrites"),
    PER_THOUSAND("scalarMemReads", "scalarMemReads"),
    PER_THOUSAND("scalarMemWrites", "scalarMemWrites"),
    PER_THOUSAND("scalarMemInsts", "scalarMemReads", "scalarMemWrites"),
    SEGMENT("global"),
    SEGMENT("arg"),
    SEGMENT("spill"),
    SEGMENT("group"),
    SEGMENT("priv"),
    SEGMENT("readonly"),
    SEGMENT("kernarg"),
    /* Ours, not gem5's. Branches, waits and barriers are the rest. */
    MIX("vectorALU", "vALUInsts"),
    MIX("scalarALU", "sALUInsts"),
    MIX("vectorMemory", "vectorMemReads", "vectorMemWrites", "flatVMemInsts"),
    MIX("scalarMemory", "scalarMemReads", "scalarMemWrites"),
    MIX("LDS", "ldsNoFlatInsts", "flatLDSInsts"),
};

static const struct {
    const char *name, *group, *label;
    double to_percent;
} HIGHLIGHTS[] = {
    {"vALUUtilization", "Vector ALU", "utilisation of its lanes", 1},
    {"instructionMix::vectorALU", "Instruction mix", "vector ALU", 100},
    {"instructionMix::scalarALU", "Instruction mix", "scalar ALU", 100},
    {"instructionMix::vectorMemory", "Instruction mix", "vector mem", 100},
    {"instructionMix::scalarMemory", "Instruction mix", "scalar mem", 100},
    {"instructionMix::LDS", "Instruction mix", "LDS", 100},
    {"ldsBankAccesses", "LDS", "bank accesses", 0},
    {"ldsBankConflictDist::mean", "LDS", "bank conflicts per packet", 0},
};

static bool add_term(const struct counters *counters, const char *name, double scale,
                     struct counter_sum *sum) {
    bool subtracted = *name == '-';
    uint32_t term = gem5_find(counters, name + subtracted);
    counter_sum_add(sum, term, subtracted ? -scale : scale);
    return term != NO_INDEX;
}

/* If the file lacks a term of the formula, the value that gem5 printed is kept. */
static bool define(struct counters *counters, const struct formula *formula, struct error *error) {
    struct counter_sum over = {0}, under = {0};
    bool whole = !formula->under || add_term(counters, formula->under, 1, &under);
    for (size_t i = 0; i < COUNTER_TERMS && formula->over[i]; i++)
        whole &= add_term(counters, formula->over[i], formula->scale, &over);
    uint32_t index = gem5_find(counters, formula->name);
    if (whole)
        return counters_define_formula(counters, gem5_key(text_of(formula->name)).text,
                                       formula->name, over, under, &index, error);
    if (index != NO_INDEX && formula->under)
        counters->list.items[index].rule = COUNTER_UNSUMMABLE;
    return true;
}

bool gem5_formulas_define(struct counters *counters, struct error *error) {
    for (size_t i = 0; i < COUNT_OF(FORMULAS); i++)
        if (!define(counters, &FORMULAS[i], error))
            return false;
    for (size_t i = 0; i < COUNT_OF(HIGHLIGHTS); i++) {
        struct highlight highlight = {HIGHLIGHTS[i].group, HIGHLIGHTS[i].label,
                                      gem5_find(counters, HIGHLIGHTS[i].name),
                                      HIGHLIGHTS[i].to_percent};
        if (highlight.counter != NO_INDEX && !ARRAY_PUSH(&counters->highlights, error, highlight))
            return false;
    }
    return true;
}

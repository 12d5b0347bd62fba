#include "analyze/import/gem5/gem5_names.h"

#include <ctype.h>

/* Today's name, then the older ones, where they differ by more than case and underscores. */
static const char *const SPELLINGS[] = {
    "totalCycles|num_total_cycles",
    "completedWfs|num_completed_wfs",
    "completedWGs|num_completed_wgs",
    "tlbLatency|avg_translation_latency",
    "hitsPerTLBLevel|TLB_hits_distribution",
    "ldsBankAccesses|lds_bank_access_cnt",
    "ldsBankConflictDist|lds_bank_conflicts",
    "dynamicGMemInstrCnt|global_mem_instr_cnt",
    "dynamicFlatMemInstrCnt|flat_global_mem_instr_cnt",
    "dynamicLMemInstrCnt|local_mem_instr_cnt",
    "globalReads|global_mem_reads",
    "globalWrites|global_mem_writes",
    "privReads|private_reads",
    "privWrites|private_writes",
    "privMemInsts|private_mem_insts",
    "waveLevelParallelism|wlp",
    "execRateDist|inst_exec_rate",
    "controlFlowDivergenceDist|warp_execution_dist",
    "activeLanesPerGMemInstrDist|gmem_lanes_execution_dist",
    "activeLanesPerLMemInstrDist|lmem_lanes_execution_dist",
    "instCyclesVMemPerSimd|inst_cycles_vector_memory",
    "instCyclesScMemPerSimd|inst_cycles_scalar_memory",
    "instCyclesLdsPerSimd|inst_cycles_lds",
    "instInterleave_0|interleaving_0",
    "instInterleave_1|interleaving_1",
    "instInterleave_2|interleaving_2",
    "instInterleave_3|interleaving_3",
    "wgBlockedDueLdsAllocation|wg_blocked_due_lds_alloc",
    "wgBlockedDueBarrierAllocation|wg_blocked_due_barrier_alloc",
    "numTimesWgBlockedDueVgprAlloc|times_wg_blocked_due_vgpr_alloc",
    "numTimesWgBlockedDueSgprAlloc|times_wg_blocked_due_sgpr_alloc",
    "numVecOpsExecutedF16|num_vec_ops_f16_executed",
    "numVecOpsExecutedF32|num_vec_ops_f32_executed",
    "numVecOpsExecutedF64|num_vec_ops_f64_executed",
    "numVecOpsExecutedFMA16|num_vec_ops_fma16_executed",
    "numVecOpsExecutedFMA32|num_vec_ops_fma32_executed",
    "numVecOpsExecutedFMA64|num_vec_ops_fma64_executed",
    "numVecOpsExecutedMAC16|num_vec_ops_mac16_executed",
    "numVecOpsExecutedMAC32|num_vec_ops_mac32_executed",
    "numVecOpsExecutedMAC64|num_vec_ops_mac64_executed",
    "numVecOpsExecutedMAD16|num_vec_ops_mad16_executed",
    "numVecOpsExecutedMAD32|num_vec_ops_mad32_executed",
    "numVecOpsExecutedMAD64|num_vec_ops_mad64_executed",
    "numVecOpsExecutedTwoOpFP|num_vec_ops_two_op_fp_executed",
    "ExecStage.numTransActiveIdle|ExecStage.num_transitions_active_to_idle",
    "ExecStage.idleDur|ExecStage.idle_duration_in_cycles",
    ("ExecStage.numCyclesWithInstrTypeIssued|ExecStage.num_cycles_with_instrtype_issue|"
     "ExecStage.num_cycles_issue_exec_rsrc"),
    ("ExecStage.numCyclesWithNoInstrTypeIssued|ExecStage.num_cycles_with_instr_type_no_issue|"
     "ExecStage.num_cycles_no_issue_exec_rsrc"),
};

static struct gem5_key join(struct text base, struct text part) {
    struct gem5_key key;
    size_t size = 0;
    for (size_t i = 0; i < base.size; i++)
        if (base.bytes[i] != '_')
            key.text[size++] = (char)tolower((unsigned char)base.bytes[i]);
    memcpy(key.text + size, part.bytes, part.size);
    key.text[size + part.size] = '\0';
    return key;
}

struct gem5_key gem5_key(struct text name) {
    struct text base = text_until(name, ':'), part = text_after(name, base.size);
    for (size_t i = 0; i < COUNT_OF(SPELLINGS); i++)
        if (text_match(base, SPELLINGS[i]))
            return join(text_first_spelling(SPELLINGS[i]), part);
    return join(base, part);
}

uint32_t gem5_find(const struct counters *counters, const char *name) {
    struct text whole = text_of(name), base = text_until(whole, ':');
    return counters_find(counters, join(base, text_after(whole, base.size)).text);
}

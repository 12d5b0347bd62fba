#include "analyze/import/nsight/nsight_labels.h"

#include <ctype.h>

#include "base/array.h"

static const struct {
    const char *labels, *name;
    bool is_percent; /* one label may stand for both a percentage and a rate */
} LABELS[] = {
    {"Duration", METRIC_SECONDS, false},
    {"Elapsed Cycles", METRIC_CYCLES, false},
    {"SM Frequency", METRIC_CLOCK, false},
    {"DRAM Frequency|Memory Frequency", METRIC_DRAM_CLOCK, false},
    {"SM Active Cycles|Average SM Active Cycles", METRIC_ACTIVE_CYCLES, false},
    {"Warp Cycles Per Issued Instruction", METRIC_WARP_LATENCY, false},
    {"Executed Instructions", "smsp__inst_executed.sum", false},
    {"Executed Ipc Active", "sm__inst_executed.avg.per_cycle_active", false},
    {"Memory Throughput", "dram__bytes.sum.per_second", false},
    {"Registers Per Thread", "launch__registers_per_thread", false},
    {"Waves Per SM", "launch__waves_per_multiprocessor", false},
    {"Memory Throughput|SOL Memory", "gpu__compute_memory_throughput" OF_ELAPSED, true},
    {"DRAM Throughput|SOL DRAM", "gpu__dram_throughput" OF_ELAPSED, true},
    {"L1/TEX Cache Throughput|SOL L1/TEX Cache", "l1tex__throughput" OF_ACTIVE, true},
    {"L2 Cache Throughput|SOL L2 Cache", "lts__throughput" OF_ELAPSED, true},
    {"Compute (SM) Throughput|SOL SM", "sm__throughput" OF_ELAPSED, true},
    {"One or More Eligible", "smsp__issue_active" OF_ACTIVE, true},
    {"Issue Slots Busy", "sm__inst_issued" OF_ACTIVE, true},
    {"SM: Issue Active", "sm__issue_active" OF_ELAPSED, true},
    {"SM: Pipe Tensor Cycles Active", "sm__pipe_tensor_cycles_active" OF_ELAPSED, true},
    {"SM: Pipe Fma Cycles Active", "sm__pipe_fma_cycles_active" OF_ELAPSED, true},
    {"SM: Pipe Alu Cycles Active", "sm__pipe_alu_cycles_active" OF_ELAPSED, true},
    {"SM: Pipe Fp64 Cycles Active", "sm__pipe_fp64_cycles_active" OF_ELAPSED, true},
    {"SM: Inst Executed Pipe Lsu", "sm__inst_executed_pipe_lsu" OF_ELAPSED, true},
    {"SM: Inst Executed Pipe Xu", "sm__inst_executed_pipe_xu" OF_ELAPSED, true},
    {"Achieved Occupancy", "sm__warps_active" OF_ACTIVE, true},
    {"Theoretical Occupancy", "sm__maximum_warps_per_active_cycle_pct", true},
    {"L1/TEX Hit Rate", "l1tex__t_sector_hit_rate.pct", true},
    {"L2 Hit Rate", "lts__t_sector_hit_rate.pct", true},
};

static void append_lower_case(struct buffer *name, struct text words) {
    for (size_t i = 0; i < words.size; i++) {
        char letter = (char)(words.bytes[i] == ' ' ? '_' : tolower((unsigned char)words.bytes[i]));
        buffer_append(name, &letter, 1);
    }
}

/* The name itself, or that in "Label (name)"; empty if there is none. */
static struct text stated_name(struct text label) {
    const char *open = text_ends_with(label, ")") ? memrchr(label.bytes, '(', label.size) : NULL;
    if (open)
        label = (struct text){open + 1, (size_t)(label.bytes + label.size - open) - 2};
    bool is_name =
        memmem(label.bytes, label.size, "__", 2) && !memchr(label.bytes, ' ', label.size);
    return (struct text){label.bytes, is_name ? label.size : 0};
}

void nsight_metric_name(struct buffer *name, struct text section, struct text label,
                        struct text unit) {
    struct text stated = stated_name(label), reason = label;
    if (stated.size > 0 || section.size == 0) {
        append_lower_case(name, stated.size > 0 ? stated : label);
        return;
    }
    for (size_t i = 0; i < COUNT_OF(LABELS); i++) {
        if (text_match(label, LABELS[i].labels) &&
            LABELS[i].is_percent == text_equals(unit, text_of("%"))) {
            buffer_append_text(name, LABELS[i].name);
            return;
        }
    }
    if (text_take(&reason, "Stall ") || text_match(label, "Selected")) {
        buffer_append_text(name, STALL_RATIO_PREFIX);
        append_lower_case(name, reason);
        buffer_append_text(name, STALL_RATIO_SUFFIX);
        return;
    }
    buffer_printf(name, "%.*s: %.*s", TEXT_SHOWN(section), TEXT_SHOWN(label));
}

#include "analyze/import/ascend/ascend_columns.h"

#define OPTIONAL(spellings)                                                                        \
    { spellings, false }
#define RATIO(side, pipe) side pipe "_ratio|" side pipe "_exe_ratio"
#define TIME(side, pipe) side pipe "_time(us)|" side pipe "_exe_time(us)"
#define PIPES(side, OF)                                                                            \
    OPTIONAL(OF(side, "vec")), OPTIONAL(OF(side, "mac") "|" OF(side, "cube")),                     \
        OPTIONAL(OF(side, "scalar")), OPTIONAL(OF(side, "mte1")), OPTIONAL(OF(side, "mte2")),      \
        OPTIONAL(OF(side, "mte3")), OPTIONAL(OF(side, "fixpipe"))

#define ARITHMETIC(side)                                                                           \
    OPTIONAL(side "mac_fp16_ratio|" side "cube_fp16_ratio"),                                       \
        OPTIONAL(side "mac_int8_ratio|" side "cube_int8_ratio"), OPTIONAL(side "vec_fp32_ratio"),  \
        OPTIONAL(side "vec_fp16_ratio"), OPTIONAL(side "vec_int32_ratio"),                         \
        OPTIONAL(side "vec_misc_ratio")
#define CONFLICTS(side)                                                                            \
    OPTIONAL(side "vec_bankgroup_cflt_ratio"), OPTIONAL(side "vec_bank_cflt_ratio"),               \
        OPTIONAL(side "vec_resc_cflt_ratio")
#define BANDWIDTH(memory, user)                                                                    \
    OPTIONAL(memory "_read_bw" user "(GB/s)"), OPTIONAL(memory "_write_bw" user "(GB/s)")
#define BANDWIDTHS(side)                                                                           \
    BANDWIDTH(side "main_mem", ""), BANDWIDTH(side "l2", ""), BANDWIDTH(side "l1", ""),            \
        BANDWIDTH(side "l0a", ""), BANDWIDTH(side "l0b", ""), BANDWIDTH(side "l0c", ""),           \
        BANDWIDTH(side "l0c", "_cube"), BANDWIDTH(side "ub", ""), BANDWIDTH(side "ub", "_vector"), \
        BANDWIDTH(side "ub", "_scalar"), BANDWIDTH(side "ub", "_mte")
#define CACHE(port) OPTIONAL(port "_cache_hit"), OPTIONAL(port "_cache_miss_allocate")

#define SIDE(side, time)                                                                           \
    PIPES(side, RATIO), OPTIONAL(side "icache_miss_rate"), ARITHMETIC(side), CONFLICTS(side),      \
        BANDWIDTHS(side), OPTIONAL(side "total_cycles"), OPTIONAL(time),                           \
        OPTIONAL(side "cube_fops"), OPTIONAL(side "vector_fops"), CACHE(side "write"),             \
        CACHE(side "r0_read"), CACHE(side "r1_read"), PIPES(side, TIME)

static const struct csv_column COLUMNS[] = {
    [ASCEND_NAME] = OPTIONAL("Op Name|Kernel Name|Name"),
    [ASCEND_TYPE] = OPTIONAL("OP Type|Type"),
    [ASCEND_TASK_TYPE] = OPTIONAL("Task Type|Accelerator Core|Core Type"),
    [ASCEND_DURATION_NS] = OPTIONAL("Task Duration(ns)|Duration(ns)|Total Time(ns)"),
    [ASCEND_DURATION_US] = OPTIONAL("Task Duration(us)|Duration(us)|Total Time(us)"),
    [ASCEND_DURATION_MS] = OPTIONAL("Task Duration(ms)|Duration(ms)|Total Time(ms)"),
    [ASCEND_DEVICE] = OPTIONAL("Device_id"),
    [ASCEND_CORE] = OPTIONAL("Core ID"),
    [ASCEND_BLOCK] = OPTIONAL("block_id"),
    [ASCEND_SUB_BLOCK] = OPTIONAL("sub_block_id"),
    [ASCEND_CALLS] = OPTIONAL("Count"),
    [ASCEND_LOCAL_L2] = OPTIONAL("read_local_l2_hit|write_local_l2_hit"),
    SIDE("", "aicore_time(us)"),
    SIDE("aic_", "aic_time(us)|aicore_time(us)"),
    SIDE("aiv_", "aiv_time(us)"),
};
_Static_assert(COUNT_OF(COLUMNS) == ASCEND_FIRST_SIDE + ASCEND_SIDES * ASCEND_SIDE_COLUMNS,
               "SIDE lists enum ascend_figure");
_Static_assert(COUNT_OF(COLUMNS) <= CSV_MOST_COLUMNS, "the reader has room for every column");

bool ascend_has_figures(const struct csv_reader *reader, size_t side, size_t end) {
    for (size_t figure = 0; figure < end; figure++)
        if (figure != ASCEND_TIME && csv_reader_has(reader, ascend_column(side, figure)))
            return true;
    return false;
}

enum ascend_table ascend_table(const struct csv_reader *reader) {
    bool has_duration = false, has_figures = csv_reader_has(reader, ASCEND_LOCAL_L2);
    for (size_t column = ASCEND_DURATION_NS; column <= ASCEND_DURATION_MS; column++)
        has_duration |= csv_reader_has(reader, column);
    for (size_t side = 0; side < ASCEND_SIDES; side++)
        has_figures |= ascend_has_figures(reader, side, ASCEND_FIGURES);
    if (has_duration &&
        (csv_reader_has(reader, ASCEND_NAME) ||
         (csv_reader_has(reader, ASCEND_TYPE) && csv_reader_has(reader, ASCEND_CALLS))))
        return ASCEND_TASKS;
    if (has_figures && csv_reader_has(reader, ASCEND_BLOCK))
        return ASCEND_BLOCKS;
    return has_figures && csv_reader_has(reader, ASCEND_CORE) ? ASCEND_CORES : ASCEND_NO_TABLE;
}

static bool is_header(const struct csv_reader *reader) {
    return ascend_table(reader) != ASCEND_NO_TABLE;
}

const struct csv_layout ASCEND_LAYOUT = {COLUMNS, COUNT_OF(COLUMNS), .is_header = is_header,
                                         .drops_colours = true};

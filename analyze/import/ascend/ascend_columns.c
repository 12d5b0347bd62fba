#include "analyze/import/ascend/ascend_columns.h"

#define OPTIONAL(spellings)                                                                        \
    { spellings, false }
#define RATIO(type, pipe) type pipe "_ratio|" type pipe "_exe_ratio"
#define TIME(type, pipe) type pipe "_time(us)|" type pipe "_exe_time(us)"
#define PIPES(type, OF)                                                                            \
    OPTIONAL(OF(type, "vec")), OPTIONAL(OF(type, "mac") "|" OF(type, "cube")),                     \
        OPTIONAL(OF(type, "scalar")), OPTIONAL(OF(type, "mte1")), OPTIONAL(OF(type, "mte2")),      \
        OPTIONAL(OF(type, "mte3")), OPTIONAL(OF(type, "fixpipe"))

#define ARITHMETIC(type)                                                                           \
    OPTIONAL(type "mac_fp16_ratio|" type "cube_fp16_ratio"),                                       \
        OPTIONAL(type "mac_int8_ratio|" type "cube_int8_ratio"), OPTIONAL(type "vec_fp32_ratio"),  \
        OPTIONAL(type "vec_fp16_ratio"), OPTIONAL(type "vec_int32_ratio"),                         \
        OPTIONAL(type "vec_misc_ratio")
#define CONFLICTS(type)                                                                            \
    OPTIONAL(type "vec_bankgroup_cflt_ratio"), OPTIONAL(type "vec_bank_cflt_ratio"),               \
        OPTIONAL(type "vec_resc_cflt_ratio")
#define BANDWIDTH(memory, user)                                                                    \
    OPTIONAL(memory "_read_bw" user "(GB/s)"), OPTIONAL(memory "_write_bw" user "(GB/s)")
#define BANDWIDTHS(type)                                                                           \
    BANDWIDTH(type "main_mem", ""), BANDWIDTH(type "l2", ""), BANDWIDTH(type "l1", ""),            \
        BANDWIDTH(type "l0a", ""), BANDWIDTH(type "l0b", ""), BANDWIDTH(type "l0c", ""),           \
        BANDWIDTH(type "l0c", "_cube"), BANDWIDTH(type "ub", ""), BANDWIDTH(type "ub", "_vector"), \
        BANDWIDTH(type "ub", "_scalar"), BANDWIDTH(type "ub", "_mte")
#define CACHE(port) OPTIONAL(port "_cache_hit"), OPTIONAL(port "_cache_miss_allocate")

#define CORE_TYPE(type, time)                                                                      \
    PIPES(type, RATIO), OPTIONAL(type "icache_miss_rate"), ARITHMETIC(type), CONFLICTS(type),      \
        BANDWIDTHS(type), OPTIONAL(type "total_cycles"), OPTIONAL(time),                           \
        OPTIONAL(type "cube_fops"), OPTIONAL(type "vector_fops"), CACHE(type "write"),             \
        CACHE(type "r0_read"), CACHE(type "r1_read"), PIPES(type, TIME)

static const struct csv_column COLUMNS[] = {
    [ASCEND_NAME] = OPTIONAL("Op Name|Kernel Name|Name"),
    [ASCEND_OP_TYPE] = OPTIONAL("OP Type|Type"),
    [ASCEND_TASK_TYPE] = OPTIONAL("Task Type|Accelerator Core|Core Type"),
    [ASCEND_DURATION_NS] = OPTIONAL("Task Duration(ns)|Duration(ns)|Total Time(ns)"),
    [ASCEND_DURATION_US] = OPTIONAL("Task Duration(us)|Duration(us)|Total Time(us)"),
    [ASCEND_DURATION_MS] = OPTIONAL("Task Duration(ms)|Duration(ms)|Total Time(ms)"),
    [ASCEND_START_NS] = OPTIONAL("Task Start Time(ns)|Start Time(ns)"),
    [ASCEND_START_US] = OPTIONAL("Task Start Time(us)|Start Time(us)"),
    [ASCEND_STREAM] = OPTIONAL("Stream ID"),
    [ASCEND_DEVICE] = OPTIONAL("Device_id"),
    [ASCEND_CORE] = OPTIONAL("Core ID"),
    [ASCEND_BLOCK] = OPTIONAL("block_id"),
    [ASCEND_SUB_BLOCK] = OPTIONAL("sub_block_id"),
    [ASCEND_CALLS] = OPTIONAL("Count"),
    [ASCEND_STEP] = OPTIONAL("Step Id"),
    [ASCEND_INPUT_SHAPES] = OPTIONAL("Input Shapes"),
    [ASCEND_INPUT_TYPES] = OPTIONAL("Input Data Types"),
    [ASCEND_INPUT_FORMATS] = OPTIONAL("Input Formats"),
    [ASCEND_OUTPUT_SHAPES] = OPTIONAL("Output Shapes"),
    [ASCEND_OUTPUT_TYPES] = OPTIONAL("Output Data Types"),
    [ASCEND_OUTPUT_FORMATS] = OPTIONAL("Output Formats"),
    [ASCEND_LOCAL_L2] = OPTIONAL("read_local_l2_hit|write_local_l2_hit"),
    CORE_TYPE("", "aicore_time(us)"),
    CORE_TYPE("aic_", "aic_time(us)|aicore_time(us)"),
    CORE_TYPE("aiv_", "aiv_time(us)"),
};
_Static_assert(COUNT_OF(COLUMNS) == ASCEND_FIRST_FIGURE + ASCEND_CORE_TYPES * ASCEND_TYPE_COLUMNS,
               "CORE_TYPE lists enum ascend_figure");
_Static_assert(COUNT_OF(COLUMNS) <= CSV_MOST_COLUMNS, "the reader has room for every column");

bool ascend_has_figures(const struct csv_reader *reader, size_t type, size_t end) {
    for (size_t figure = 0; figure < end; figure++)
        if (figure != ASCEND_TIME && csv_reader_has(reader, ascend_column(type, figure)))
            return true;
    return false;
}

enum ascend_table ascend_table(const struct csv_reader *reader) {
    bool has_duration = false, has_figures = csv_reader_has(reader, ASCEND_LOCAL_L2);
    for (size_t column = ASCEND_DURATION_NS; column <= ASCEND_DURATION_MS; column++)
        has_duration |= csv_reader_has(reader, column);
    for (size_t type = 0; type < ASCEND_CORE_TYPES; type++)
        has_figures |= ascend_has_figures(reader, type, ASCEND_FIGURES);
    if (has_duration &&
        (csv_reader_has(reader, ASCEND_NAME) ||
         (csv_reader_has(reader, ASCEND_OP_TYPE) && csv_reader_has(reader, ASCEND_CALLS))))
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

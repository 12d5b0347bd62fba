#include "sim/targets/ascend/chip.h"

#include <math.h>
#include <stdio.h>

#include "base/array.h"

const struct cube_traits CUBE_TYPES[] = {{"int4", 4}, {"int8", 8}, {"fp16", 16}, {"fp32", 32}};

const struct core_names CORE_NAMES[] = {
    {"cube", "mac", "fixpipe", {"hbm_to_l1", "l2_to_l1"}, "mmad", {"l0c_to_hbm", "l0c_to_l2"}},
    {"vector",
     "vec",
     "mte3",
     {"hbm_to_ub", "l2_to_ub", "workspace_to_ub"},
     "vector",
     {"ub_to_hbm", "ub_to_l2", "ub_to_workspace"}},
};
const char *const L0_LOADS[] = {"l1_to_l0a", "l1_to_l0b"};

enum cube_type cube_type_of(enum data_type type) {
    if (type == TYPE_FP4 || type == TYPE_FP8)
        return CUBE_FP16;
    enum cube_type cube = CUBE_INT4;
    while (cube < CUBE_FP32 && CUBE_TYPES[cube].bits < data_type_bits(type))
        cube++;
    return cube;
}

struct chip_reader {
    const struct machine *machine;
    struct error *error;
    bool failed;
};

/* The setting whose dotted path is the three texts in a row; or NaN. */
static double find(const struct chip_reader *reader, const char *group, const char *name,
                   const char *key, char (*path)[96]) {
    snprintf(*path, sizeof *path, "%s%s%s", group, name, key);
    return machine_setting(reader->machine, *path).number;
}

static double need(struct chip_reader *reader, const char *group, const char *name,
                   const char *key) {
    char path[96];
    double value = find(reader, group, name, key, &path);
    if (isnan(value) && !reader->failed)
        reader->failed = !FAIL(reader->error, "an Ascend machine must give %s", path);
    return value;
}

static double startup_of(const struct chip_reader *reader, const char *class) {
    char path[96];
    return fmax(find(reader, "classes.", class, ".startup", &path), 0);
}

static struct link read_link(struct chip_reader *reader, const char *class) {
    return (struct link){need(reader, "transfers.", class, ".bytes_per_cycle"),
                         startup_of(reader, class)};
}

static bool read_cores(struct chip_reader *reader, struct chip *chip, enum core_kind kind) {
    const struct machine *machine = reader->machine;
    const struct core_names *names = &CORE_NAMES[kind];
    struct core_figures *core = &chip->cores[kind];
    for (size_t i = 0; i < ROUTES && names->loads[i]; i++) {
        core->load[i] = read_link(reader, names->loads[i]);
        core->store[i] = read_link(reader, names->stores[i]);
    }
    core->compute_startup = startup_of(reader, names->compute);
    for (uint32_t i = 0; i < machine->core_type_count; i++) {
        if (strcmp(machine->core_types[i].name, names->type) == 0) {
            core->first = machine->core_types[i].first;
            core->count = machine->core_types[i].count;
        }
    }
    return core->count > 0 ||
           FAIL(reader->error, "an Ascend machine must give core_types.%s", names->type);
}

static void read_kernels(struct chip_reader *reader, struct chip *chip, double clock_ghz) {
    static const char *const KINDS[LAUNCH_KINDS] = {"cube", "vector", "attention"};
    for (size_t i = 0; i < LAUNCH_KINDS; i++) {
        chip->launch_cycles[i] =
            round(need(reader, "kernels.", KINDS[i], "_launch_us") * 1e3 * clock_ghz);
        chip->operand_copies[i] = need(reader, "kernels.", KINDS[i], "_operand_copies");
    }
    chip->attention_host_cycles =
        need(reader, "kernels.", "attention_host_us", "") * 1e3 * clock_ghz;
#define READ(name) chip->name = need(reader, "kernels.", #name, "")
    READ(global_startup_cycles);
    READ(strided_row_cycles);
    READ(most_pass_depth);
    READ(slow_repeat_cycles);
    READ(reduce_repeat_cycles);

    READ(attention_task_cycles);
    READ(attention_row_cycles);
    READ(score_repeat_cycles);
#undef READ
    chip->l2_bytes *= need(reader, "kernels.", "l2_usable_share", "");
}

bool chip_read(struct chip *chip, const struct machine *machine, struct error *error) {
    struct chip_reader reader = {machine, error, false};
    double clock_ghz = need(&reader, "", "clock_ghz", "");
    double efficiency = fmin(machine_setting(machine, "dram_efficiency").number, 1);
    *chip = (struct chip){0};
    chip->level_rates[LEVEL_L2] = need(&reader, "", "l2_gbps", "") / clock_ghz;
    chip->level_rates[LEVEL_DRAM] = need(&reader, "", "dram_gbps", "") * efficiency / clock_ghz;
    chip->repeat_bytes = 2 * need(&reader, "", "vector_peak", ""); /* it counts fp16 lanes */
    chip->l0_bytes[0] = need(&reader, "", "l0a_bytes", "");
    chip->l0_bytes[1] = need(&reader, "", "l0b_bytes", "");
    chip->l0c_bytes = need(&reader, "", "l0c_bytes", "");
    chip->l1_bytes = need(&reader, "", "l1_bytes", "");
    chip->ub_bytes = need(&reader, "", "ub_bytes", "");
    chip->l2_bytes = need(&reader, "", "l2_bytes", "");
    read_kernels(&reader, chip, clock_ghz);
    for (size_t i = 0; i < COUNT_OF(L0_LOADS); i++)
        chip->l0[i] = read_link(&reader, L0_LOADS[i]);
    for (size_t i = 0; i < CUBE_TYPE_COUNT; i++)
        chip->mac_peaks[i] = need(&reader, "mac_peaks.", CUBE_TYPES[i].name, "");
    return read_cores(&reader, chip, CUBE_CORE) && read_cores(&reader, chip, VECTOR_CORE) &&
           !reader.failed;
}

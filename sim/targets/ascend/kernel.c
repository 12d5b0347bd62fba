#include "sim/targets/ascend/kernel.h"

#include <math.h>

static double bytes_of_use(const struct tensor_use *use) {
    return (double)storage_bytes(use->storage, use->elements);
}

static double footprint(const struct fused_operation *fused) {
    double bytes = bytes_of_use(&fused->output);
    for (size_t i = 0; i < fused->input_count; i++)
        bytes += bytes_of_use(&fused->inputs[i]);
    return bytes;
}

/* An operator that stands alone is timed as in a benchmark's loop, where some copies of its
 * operands take turns. L2 keeps all that fits, and nothing of a cycle twice its size. */
static double cold_part(const struct ascend_kernel *kernel) {
    double copies = kernel->chip->operand_copies[kernel->launch];
    if (!kernel->fused->stands_alone || copies == 0)
        return 1;
    return fmin(fmax(copies * footprint(kernel->fused) / kernel->chip->l2_bytes - 1, 0), 1);
}

void ascend_kernel_start(struct ascend_kernel *kernel, enum launch_kind launch) {
    kernel->launch = launch;
    kernel->mac_type = cube_type_of(kernel->fused->operation.input.type);
    kernel->cold = cold_part(kernel);
    kernel->phase = 0;
    kernel->jobs.count = 0;
}

void ascend_kernel_add(struct ascend_kernel *kernel, struct job job) {
    job.phase = kernel->phase;
    kernel->failed =
        kernel->failed || (job.tiles && !ARRAY_PUSH(&kernel->jobs, kernel->error, job));
}

struct flow flow_of_input(const struct ascend_kernel *kernel, size_t input, double times) {
    const struct tensor_use *use = &kernel->fused->inputs[input];
    double bytes = bytes_of_use(use);
    return (struct flow){bytes * times,
                         use->place == PLACE_ON_CHIP ? 0 : bytes * fmin(times, 1) * kernel->cold};
}

/* L2 writes back. An operator that stands alone ends with its output's share of L2 unwritten. */
struct flow flow_of_output(const struct ascend_kernel *kernel) {
    const struct fused_operation *fused = kernel->fused;
    double bytes = bytes_of_use(&fused->output), kept = fused->output.place == PLACE_ON_CHIP;
    if (fused->stands_alone)
        kept = fmin(kernel->chip->l2_bytes / footprint(fused), 1);
    return (struct flow){bytes, bytes * (1 - kept)};
}

struct flow flow_of_temporary(const struct chip *chip, double bytes) {
    return (struct flow){bytes, fmax(bytes - chip->l2_bytes, 0)};
}

struct route_bytes flow_part(struct flow flow, double part, uint64_t tiles) {
    uint64_t bytes = (uint64_t)ceil(flow.bytes * part - 1e-6);
    uint64_t missed = MIN((uint64_t)ceil(flow.hbm_bytes * part - 1e-6), bytes);
    return (struct route_bytes){{[LEVEL_L2] = bytes - missed, [LEVEL_DRAM] = missed}, tiles, 0};
}

/* What a core's tile keeps busy: its pipes, and its share of each level. */
enum {
    BUSY_LOAD,
    BUSY_L0,
    BUSY_COMPUTE,
    BUSY_STORE,
    BUSY_LEVELS,
    BUSY_COUNT = BUSY_LEVELS + LEVELS
};

struct phase_estimate {
    const struct chip *chip;
    const struct job *first, *end;
    double shares[LEVELS]; /* bytes a cycle, of each core that uses the level */
};

static bool uses_level(const struct job *job, enum level level) {
    for (const struct stage *stage = job->stages; stage < job->stages + MOST_STAGES; stage++)
        if (stage->count && (stage->load.at[level] || stage->store.at[level]))
            return true;
    return false;
}

static void share_levels(struct phase_estimate *phase) {
    for (enum level level = 0; level < LEVELS; level++) {
        uint64_t users[CORE_KINDS] = {0};
        for (const struct job *job = phase->first; job < phase->end; job++)
            if (uses_level(job, level))
                users[job->cores] =
                    MIN(users[job->cores] + job->tiles, phase->chip->cores[job->cores].count);
        phase->shares[level] =
            phase->chip->level_rates[level] / (double)MAX(users[CUBE_CORE] + users[VECTOR_CORE], 1);
    }
}

static void add_moves(const struct phase_estimate *phase, const struct link *links,
                      struct route_bytes bytes, size_t pipe, double *busy) {
    for (size_t route = 0; route < ROUTES; route++) {
        if (!bytes.at[route])
            continue;
        double moved = (double)bytes.at[route], shared = 0;
        if (route < LEVELS) {
            shared = moved / phase->shares[route];
            busy[BUSY_LEVELS + route] += shared;
        }
        double startup = links[route].startup + (double)route_startup(phase->chip, &bytes, route);
        busy[pipe] += startup + fmax(moved / links[route].rate, shared);
    }
}

static void time_pass(const struct phase_estimate *phase, enum core_kind kind,
                      const struct stage *stage, double *busy) {
    const struct chip *chip = phase->chip;
    const struct core_figures *core = &chip->cores[kind];
    double slices = (double)MAX(stage->slices, 1);
    add_moves(phase, core->load, stage->load, BUSY_LOAD, busy);
    add_moves(phase, core->store, stage->store, BUSY_STORE, busy);
    for (size_t i = 0; stage->slices && i < 2; i++)
        busy[BUSY_L0] +=
            slices * chip->l0[i].startup + (double)stage->l0_bytes[i] / chip->l0[i].rate;
    busy[BUSY_COMPUTE] = (double)stage->cycles + slices * core->compute_startup;
}

static double busiest(const double *busy) {
    double most = 0;
    for (size_t i = 0; i < BUSY_COUNT; i++)
        most = fmax(most, busy[i]);
    return most;
}

/* Gives a tile's cycles while the pipes are full, and what filling and draining them adds. */
static double time_tile(const struct phase_estimate *phase, const struct job *job, double *ramp) {
    double busy[BUSY_COUNT] = {0};
    *ramp = 0;
    for (const struct stage *stage = job->stages; stage < job->stages + MOST_STAGES; stage++) {
        double pass[BUSY_COUNT] = {0};
        if (!stage->count)
            continue;
        time_pass(phase, job->cores, stage, pass);
        for (size_t i = 0; i < BUSY_COUNT; i++)
            busy[i] += (double)stage->count * pass[i];
        double cube = fmax(pass[BUSY_L0], pass[BUSY_COMPUTE]);
        *ramp = fmax(*ramp, fmin(pass[BUSY_LOAD], cube) + pass[BUSY_STORE]);
    }
    double steady = busiest(busy);
    *ramp = fmin(*ramp, busy[BUSY_LOAD] + fmax(busy[BUSY_L0], busy[BUSY_COMPUTE]) +
                            busy[BUSY_STORE] - steady);
    if (!job->setup_cycles)
        return steady;
    steady += *ramp + (double)job->setup_cycles;
    *ramp = 0;
    return steady;
}

/* Schedules add their largest tiles first, so the first core finishes last. */
static double time_first_core(const struct phase_estimate *phase, enum core_kind kind) {
    uint64_t dealt = 0, cores = phase->chip->cores[kind].count;
    double cycles = 0, longest_ramp = 0, ramp;
    for (const struct job *job = phase->first; job < phase->end; job++) {
        if (job->cores != kind)
            continue;
        uint64_t own = divide_up(dealt + job->tiles, cores) - divide_up(dealt, cores);
        dealt += job->tiles;
        if (own) {
            cycles += (double)own * time_tile(phase, job, &ramp);
            longest_ramp = fmax(longest_ramp, ramp);
        }
    }
    return cycles + longest_ramp;
}

double ascend_kernel_work_cycles(const struct ascend_kernel *kernel) {
    const struct job *last = kernel->jobs.items + kernel->jobs.count;
    struct phase_estimate phase = {.chip = kernel->chip, .end = kernel->jobs.items};
    double cycles = 0;
    while ((phase.first = phase.end) < last) {
        while (phase.end < last && phase.end->phase == phase.first->phase)
            phase.end++;
        share_levels(&phase);
        cycles += fmax(time_first_core(&phase, CUBE_CORE), time_first_core(&phase, VECTOR_CORE));
    }
    return cycles;
}

double ascend_kernel_launch_cycles(const struct ascend_kernel *kernel, double work_cycles) {
    const struct chip *chip = kernel->chip;
    double host_cycles = kernel->launch == LAUNCH_ATTENTION ? chip->attention_host_cycles : 0;
    return round(fmax(chip->launch_cycles[kernel->launch], host_cycles - work_cycles));
}

#include "tests/bench/vendor_files.h"

#include "tests/bench/harness.h"

static unsigned below(uint64_t *seed, unsigned bound) {
    return (unsigned)random_below(seed, bound);
}

/* A time, cycles, a time and a ratio for each pipe, and a miss rate. */
static void put_side(FILE *file, uint64_t *seed, int pipes, bool ran) {
    unsigned time = 1 + below(seed, 50);
    if (ran)
        fprintf(file, ",%u.%03u,%u", time, below(seed, 1000), time * 1800 * (1 + below(seed, 40)));
    else
        fputs(",0.0,0", file);
    for (int i = 0; i < 2 * pipes + 1; i++)
        if (ran)
            fprintf(file, ",%u.%03u", i % 2 || i == 2 * pipes ? 0 : below(seed, time),
                    below(seed, 1000));
        else
            fputs(",0.0", file);
}

/* 2,000 task names: a quarter on cube cores, one in twenty without counters. */
void vendor_write_ascend(FILE *file, long bytes) {
    fputs(
        "Step Id,Model ID,Task ID,Stream ID,Name,Type,OP State,Accelerator Core,Start Time(us),"
        "Duration(us),Wait Time(us),Block Dim,Mix Block Dim,HF32 Eligible,Input Shapes,"
        "Input Data Types,Input Formats,Output Shapes,Output Data Types,Output Formats,Context ID,"
        "aicore_time(us),aic_total_cycles,aic_mac_time(us),aic_mac_ratio,aic_scalar_time(us),"
        "aic_scalar_ratio,aic_mte1_time(us),aic_mte1_ratio,aic_mte2_time(us),aic_mte2_ratio,"
        "aic_fixpipe_time(us),aic_fixpipe_ratio,aic_icache_miss_rate,aiv_time(us),"
        "aiv_total_cycles,aiv_vec_time(us),aiv_vec_ratio,aiv_scalar_time(us),aiv_scalar_ratio,"
        "aiv_mte2_time(us),aiv_mte2_ratio,aiv_mte3_time(us),aiv_mte3_ratio,aiv_icache_miss_rate,"
        "cube_utilization(%)\r\n",
        file);
    uint64_t seed = 1;
    for (unsigned row = 0; ftell(file) < bytes; row++) {
        unsigned task = below(&seed, 2000);
        fprintf(file,
                "%u,4294967295,%u,2,aclnnOperator_OperatorAiCore_%u,Operator%u,dynamic,%s,"
                "17364088%08u.%03u\t,%u.%03u,%u.%03u,32,0,NO,\"\"\"32,%u,56,56;64,%u,3,3\"\"\","
                "FLOAT;FLOAT,NCHW;NCHW,\"\"\"32,64,56,56\"\"\",FLOAT,NC1HWC0,N/A",
                row / 2000, row % 65536, task, task % 50, task % 4 ? "AI_VECTOR_CORE" : "AI_CORE",
                row * 60, below(&seed, 1000), 51 + below(&seed, 100), below(&seed, 1000),
                below(&seed, 100), below(&seed, 1000), task, task);
        if (task % 20 == 1) {
            for (int i = 0; i < 24; i++)
                fputs(",N/A", file);
        } else {
            put_side(file, &seed, 5, task % 4 == 0);
            put_side(file, &seed, 4, task % 4 != 0);
        }
        fputs(",0\r\n", file);
    }
}

static void put_statistic(FILE *file, const char *owner, const char *name, unsigned long value) {
    int width = fprintf(file, "%s%s", owner, name);
    fprintf(file,
            " %*lu                       # What this statistic counts, in a sentence of the "
            "usual length (Unspecified)\n",
            MAX(52 - width, 12), value);
}

/* Fifteen lines. */
static void put_distribution(FILE *file, uint64_t *seed, const char *owner, int number) {
    static const char *const PARTS[] = {"samples",   "underflows", "0",    "1", "2",
                                        "3",         "4",          "5",    "6", "overflows",
                                        "min_value", "max_value",  "total"};
    for (size_t i = 0; i < COUNT_OF(PARTS); i++) {
        char name[64];
        snprintf(name, sizeof name, "someDistribution%d::%s", number, PARTS[i]);
        put_statistic(file, owner, name, below(seed, 50000));
        for (int k = 0; i == 0 && k < 2; k++)
            fprintf(file,
                    "%ssomeDistribution%d::%s %u.%06u                       # What this "
                    "statistic counts, in a sentence of the usual length (Unspecified)\n",
                    owner, number, k ? "stdev" : "mean", below(seed, 60), below(seed, 1000000));
    }
}

static void put_compute_unit(FILE *file, uint64_t *seed, int unit) {
    char owner[64];
    unsigned issue = below(seed, 100000), no_issue = below(seed, 800000);
    snprintf(owner, sizeof owner, "system.cpu3.CUs%d.", unit);
    put_statistic(file, owner, "totalCycles", issue + no_issue);
    put_statistic(file, owner, "ExecStage.numCyclesWithInstrIssued", issue);
    put_statistic(file, owner, "ExecStage.numCyclesWithNoIssue", no_issue);
    put_statistic(file, owner, "ScoreboardCheckStage.stallCycles::WaitCnt", no_issue * 30UL);
    for (int i = 0; i < 50; i++)
        put_distribution(file, seed, owner, i);
    for (int slot = 0; slot < 40; slot++) {
        snprintf(owner, sizeof owner, "system.cpu3.CUs%d.wavefronts%d.", unit, slot);
        for (int i = 0; i < 3; i++)
            put_distribution(file, seed, owner, i);
    }
}

/* Dumps of 4 units, each with 754 lines of its own and 1,800 of wave slots, and 3,000 others. */
void vendor_write_gem5(FILE *file, long bytes) {
    uint64_t seed = 2;
    for (unsigned long dump = 1; ftell(file) < bytes; dump++) {
        fputs("\n---------- Begin Simulation Statistics ----------\n", file);
        put_statistic(file, "", "simTicks", 1000000000);
        put_statistic(file, "", "finalTick", dump * 1000000000);
        for (int unit = 0; unit < 4; unit++)
            put_compute_unit(file, &seed, unit);
        for (int i = 0; i < 200; i++)
            put_distribution(file, &seed, "system.ruby.network.", i);
        fputs("\n---------- End Simulation Statistics   ----------\n", file);
    }
}

enum { CHIMERA_CORES = 4, EXECS = 15, FIGURES = 44, ENTRY_BYTES = 2900 };

static void put_entry(FILE *file, int core, const char *name, const unsigned long *figures) {
    static const char RULE[] = "------------------------------------------------\n";
    char tag[32];
    unsigned long total = 0;
    snprintf(tag, sizeof tag, "[PROFILE_KGVCID_{00:%02d}]", core);
    for (int i = 0; i < FIGURES; i++)
        total += figures[i];
    fprintf(file, "%s%s Profile: %s\n%s TotalCycles = %lu\n", RULE, tag, name, tag, total);
    for (int i = 0; i < FIGURES; i++)
        fprintf(file, "%s     %s_%d] = %lu\n", tag,
                i < EXECS ? "ExecCycles[CATEGORY" : "StallCycles[REASON", i < EXECS ? i : i - EXECS,
                figures[i]);
    fprintf(file, "%s%s ExtBytes[LOAD] = %lu\n%s ExtBytes[STORE] = %lu\n", RULE, tag, total * 8,
            tag, total * 2);
}

/* Every region has its own name, so the profile grows with the file. */
void vendor_write_chimera(FILE *file, long bytes) {
    unsigned long totals[CHIMERA_CORES][FIGURES] = {{0}};
    long regions = bytes / ENTRY_BYTES / CHIMERA_CORES;
    uint64_t seed = 3;
    for (long region = 1; region <= regions; region++) {
        char name[64];
        snprintf(name, sizeof name, "region: %ld / %ld", region, regions);
        for (int core = 0; core < CHIMERA_CORES; core++) {
            unsigned long figures[FIGURES];
            for (int i = 0; i < FIGURES; i++)
                totals[core][i] += figures[i] = i % 3 == 2 ? 0 : below(&seed, 500000);
            put_entry(file, core, name, figures);
        }
    }
    for (int core = 0; core < CHIMERA_CORES; core++)
        put_entry(file, core, "default", totals[core]);
}

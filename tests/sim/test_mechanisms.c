/* Every category, from a program whose cycles were counted by hand from qc-p.json. */
#include "tests/sim/simulated.h"

struct mechanism {
    const char *category, *program;
    int64_t cycles, total;
    const char *setting; /* and the category's cycles with it */
    int64_t changed;
};

static const struct mechanism EXECS[] = {
    {"COMPUTE", "add r1, r2, r3\nxor r4, r1, r1", 2, 2, "classes.alu.issue=3", 6},
    {"COMPARE", "cmplt r1, r2, r3", 1, 1, "classes.compare.issue=2", 2},
    {"CONDITIONAL", "csel r1, r2, r3, r4", 1, 1, "classes.select.issue=2", 2},
    {"BRANCH", "jal 0\nret", 2, 6, "classes.jump.issue=2", 4},
    /* The set-up, three passes of two instructions, and two refills of two cycles. */
    {"LOOP_SETUP", "loop 3\nnop\nend", 1, 11, "classes.loop_setup.issue=4", 4},
    {"ITERATIVE", "expint r1, r2\ncrdcr r1, r1", 4, 4, "classes.iterative.issue=5", 10},
    {"PREDICATION", "predpush r1", 1, 8, "classes.predicate.issue=2", 2},
    {"CONSTANT_MATERIALIZATION", "stcr r1, 7", 1, 1, "classes.constant.issue=2", 2},
    {"FLOW_SETUP", "stcr f0, 1\ncp r1, f0\nbar", 3, 3, "classes.flow_setup.issue=2", 6},
    {"INTERRUPT", "intr", 1, 50, "classes.interrupt.issue=2", 2},
    {"KERNEL_SETUP", "kernel", 13, 13, "classes.kernel.issue=20", 20},
    {"MAC", "mac r0, r1, r2\naccsumsh8 r3, r0", 2, 3, "classes.accumulate.issue=2", 3},
    {"REG_MOVEMENT", "cp r1, r2\ncpc r3, r1", 2, 2, "classes.copy.issue=2", 4},
    {"DATA_MOVEMENT", "nnop\nnrb r1, r2", 2, 2, "classes.neighbour.issue=2", 4},
};

#define FIVE(line) line line line line line

static const struct mechanism STALLS[] = {
    {"BRANCH", "loop 3\nnop\nend", 4, 11, "classes.jump.latency=5", 8},
    {"DIV", "div r1, r2, r3\nnop", 31, 33, "classes.divide.latency=40", 39},
    {"MUL", "mul r1, r2, r3\nadd r4, r1, r1", 2, 4, "classes.multiply.latency=6", 5},
    {"MUL", "mul r1, r2, r3\nnop\nadd r4, r1, r1", 1, 4, "classes.multiply.latency=2", 0},
    /* A source waits for its last writer only. */
    {"MUL", "mul r1, r2, r3\ncp r1, r2\nadd r4, r1, r1", 0, 3, "classes.multiply.latency=9", 0},
    {"DEREF_REGPTR_CONFLICT", "add p0, p0, 4\ncp r1, [p0]", 2, 4, "hazards.pointer.cycles=5", 5},
    {"DEREF_REGPTR_CONFLICT", "add p0, p0, 4\ncp r1, [p1]", 0, 2, "hazards.pointer.cycles=5", 0},
    {"SPRF_RAW", "add s0, s1, 1\nadd r1, s2, 1", 1, 3, "hazards.sprf.cycles=0", 0},
    {"MODE_WRITE", "add.32 r1, r1, 1\nadd.8 r1, r1, 1\nadd.8 r1, r1, 1\nadd.16 r1, r1, 1", 8, 12,
     "hazards.mode.cycles=1", 2},
    {"PREDICATION", "predpush r1\nnop", 7, 9, "classes.predicate.latency=3", 2},
    {"INTERRUPT", "intr\nnop", 49, 51, "classes.interrupt.latency=10", 9},
    {"INSTRUCTION_FETCH", FIVE("nop\n"), 0, 5, "page_instructions=2", 710},
    {"MEU", "mac r0, r1, r2, steps=16\nnop", 16, 18, "classes.mac.latency=5", 19},
    /* Unblocked, the second waits only for the unit, from cycle 2 to 16. */
    {"MEU", "mac r0, r1, r2, steps=16\nnop\nmac r3, r1, r2", 17, 20, "classes.mac.blocks=false",
     14},
    {"NBR_RAW", "nnb east, r1\ncp r2, east", 2, 4, "hazards.neighbour.cycles=7", 7},
    /* 1,024 bytes take 8 cycles, so they complete at 16, 24, 32, 40 and 48. The fifth comes at 4.
     * With three places, the fourth waits from 3 to 16, and the fifth from 17 to 24. */
    {"QLS_Q_FULL", FIVE("qs r1\n"), 12, 48, "queues.qls.depth=3", 20},
    /* 320 bytes at a quarter of 128 a cycle, and a latency of 64 of which 2 are the issue. */
    {"LOAD", "ocm.load 320\nwait load", 72, 75, "ocm_bytes_per_cycle=256", 67},
    {"STORE", "ocm.store 320\nwait store", 72, 75, "classes.ocm_store.port_share=0.5", 67},
    /* The store has the port from 1 to 9, and the load from 9 to 17. */
    {"LOAD", "qls r1, r2\ncp r3, r1", 22, 25, "classes.queue_load.latency=10", 24},
    {"BAR_LOAD", "flow.load 1280\nbar", 25, 27, "classes.flow_load.latency=6", 15},
    {"BAR_STORE", "flow.store 1280\nbar", 25, 27, "ocm_bytes_per_cycle=64", 35},
    {"RAU", "rau.load r1, r2\nadd r3, r1, r1", 23, 25, "classes.random.latency=30", 29},
    {"RAU", "rau.store r1, r2\nrau.store r1, r2", 15, 40, "classes.random.units.RAU=4", 3},
    /* The fifth comes at 16, and the first completes at 201. */
    {"TENSOR_TABLE_FULL", FIVE("dma.load 24\n"), 185, 402, "queues.tensors.depth=5", 0},
    {"EXT_LOAD", "dma.load 2400\nwait ext_load", 296, 301, "ext_read_gbps=48", 246},
    /* The first of two completes at 300; the second, at 400, is waited for at the end. */
    {"EXT_LOAD", "dma.load 2400\ndma.load 2400\nwait ext_load, 1", 391, 400, "clock_ghz=2", 591},
    {"EXT_STORE", "dma.store 2400\nwait ext_store", 296, 301, "ext_write_gbps=12", 396},
    {"DRAIN", "mul r1, r2, r3", 2, 3, "retire_cycles=1", 3},
};

static void check(const struct mechanism *mechanism, enum event_kind kind) {
    const struct profile *profile =
        simulate((struct trial){.text = mechanism->program, .settings = WORDS("cores=1")});
    int64_t cycles = measured(profile, WHOLE_RUN, kind, mechanism->category);
    int64_t total = total_cycles(profile);
    assert_int_equal(metrics_breakdown(profile, &profile->regions.items->row).unattributed, 0);
    profile = simulate((struct trial){.text = mechanism->program,
                                      .settings = WORDS("cores=1", mechanism->setting)});
    int64_t changed = measured(profile, WHOLE_RUN, kind, mechanism->category);
    if (cycles != mechanism->cycles || total != mechanism->total || changed != mechanism->changed)
        fail_msg("%s: %lld of %lld cycles, then %lld", mechanism->program, (long long)cycles,
                 (long long)total, (long long)changed);
}

static void every_exec_category_has_a_mechanism(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(EXECS); i++)
        check(&EXECS[i], EVENT_EXEC);
}

static void every_stall_has_a_mechanism(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(STALLS); i++)
        check(&STALLS[i], EVENT_STALL);
}

static void a_loop_larger_than_instruction_memory_is_fetched_on_every_pass(void **state) {
    (void)state;
    /* Six instructions are three pages. */
    struct trial trial = {.text = "loop 10\nnop\nnop\nnop\nnop\nend",
                          .settings = WORDS("cores=1", "page_instructions=2")};
    assert_int_equal(measured(simulate(trial), WHOLE_RUN, EVENT_STALL, "INSTRUCTION_FETCH"),
                     2 * 355);
    trial.settings = WORDS("cores=1", "page_instructions=2", "instruction_pages=2");
    assert_int_equal(measured(simulate(trial), WHOLE_RUN, EVENT_STALL, "INSTRUCTION_FETCH"),
                     (2 + 9 * 3) * 355);
}

static void cores_wait_at_a_barrier_for_the_last(void **state) {
    (void)state;
    const struct profile *profile = simulate((struct trial){
        .text =
            "region a\ncores 1-2\nrepeat 10\nnop\nend\nend\ncores 3\nnop\nend\nsync\nend\nnop"});
    assert_int_equal(total_cycles(profile), 12);
    assert_int_equal(measured(profile, region_named(profile, "a"), EVENT_STALL, "CORE_SYNC"),
                     10 + 9);
    assert_int_equal(total_amount(profile, AMOUNT_INSTRUCTIONS), 2 * 10 + 1 + 4 + 4);
}

static void work_overlaps_a_transfer(void **state) {
    (void)state;
    const struct profile *profile = simulate((struct trial){
        .text =
            "dma.load 2400\nrepeat 10\nmac r0, r1, r2, steps=16, macs=1000\nadd r1, r1, 1\nend\n"
            "wait ext_load",
        .settings = WORDS("cores=1")});
    assert_int_equal(total_cycles(profile), 301);
    assert_int_equal(measured(profile, WHOLE_RUN, EVENT_STALL, "EXT_LOAD"), 296 - 180);
    assert_int_equal(measured(profile, WHOLE_RUN, EVENT_BUSY, "DMA_IN"), 100);
    assert_int_equal(measured(profile, WHOLE_RUN, EVENT_BUSY, "MAC_ARRAY"), 160);
    assert_int_equal(measured(profile, WHOLE_RUN, EVENT_BUSY, "PE_ARRAY"), 10);
    assert_int_equal(total_amount(profile, AMOUNT_MACS), 10000);
    assert_int_equal(total_amount(profile, AMOUNT_VECTOR_OPS), 2560);
    assert_int_equal(total_amount(profile, AMOUNT_EXT_LOAD_BYTES), 2400);
}

static void a_wait_counts_completions_in_their_own_order(void **state) {
    (void)state;
    /* 100 slow loads and then a quick one share a queue, which so holds more than it remembers. */
    const struct profile *profile =
        simulate((struct trial){.text = "repeat 100\nflow.load 1\nend\nflow.store 1\nwait load, 63",
                                .settings = WORDS("cores=1", "classes.flow_load.latency=1000",
                                                  "classes.flow_load.queues=[\"load\"]",
                                                  "classes.flow_store.queues=[\"load\"]")});
    /* The slow ones complete from 1,001 on, and the 37th leaves 63. */
    assert_int_equal(measured(profile, WHOLE_RUN, EVENT_STALL, "LOAD"), 1037 - 101);
}

static void cores_that_move_data_share_dram(void **state) {
    (void)state;
#define LOAD "dma.load 2400\nwait ext_load\n"
    /* A lone transfer ends 201 cycles after its bytes, which take 100 on a link. */
    static const struct {
        const char *program, *dram;
        int64_t cycles;
    } CASES[] = {
        {LOAD, "dram_gbps=1000", 100 + 201},
        {LOAD, "dram_gbps=24", 400 + 201},
        {"cores 1-2\n" LOAD "end", "dram_gbps=24", 200 + 201},
        {"dma.store 2400\n" LOAD, "dram_gbps=96", 200 + 201},
        /* One core and then four, twice over, with a cycle for each barrier. */
        {"repeat 2\ncores 0\n" LOAD "end\nsync\n" LOAD "sync\nend", "dram_gbps=24",
         2 * (100 + 202 + 400 + 202)},
        /* After the first barrier, the store of the next pass is yet to come on all cores. */
        {"repeat 2\ndma.store 2400\nwait ext_store\nsync\nend", "dram_gbps=24", 2 * (400 + 202)},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        struct trial trial = {.text = CASES[i].program, .settings = WORDS(CASES[i].dram)};
        assert_int_equal(total_cycles(simulate(trial)), CASES[i].cycles);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_exec_category_has_a_mechanism),
        cmocka_unit_test(every_stall_has_a_mechanism),
        cmocka_unit_test(a_loop_larger_than_instruction_memory_is_fetched_on_every_pass),
        cmocka_unit_test(cores_wait_at_a_barrier_for_the_last),
        cmocka_unit_test(cores_that_move_data_share_dram),
        cmocka_unit_test(work_overlaps_a_transfer),
        cmocka_unit_test(a_wait_counts_completions_in_their_own_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

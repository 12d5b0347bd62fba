/* What a machine declares to the engine, and what the engine gives to a sink. */
#include "sim/machines.h"
#include "tests/sim/simulated.h"

/* At 24 bytes a cycle, each takes 100 cycles. */
#define LOAD_AND_STORE "cores 0\ndma.load 2400\ndma.store 2400\nend"

static const struct profile *simulate_on(const char *machine, const char *text) {
    return simulate((struct trial){.machine = write_text("m.json", machine), .text = text});
}

static void a_machine_names_its_ports_rates_and_amounts(void **state) {
    (void)state;
    const struct profile *profile =
        simulate_on("{\"base\": \"qc-p\", \"transfers\": {\"ext_store\": {\"port\": \"NOC\", "
                    "\"rate\": \"ocm_bytes_per_cycle\", \"amount\": \"noc_bytes\"}}}",
                    LOAD_AND_STORE);
    assert_int_equal(measured(profile, WHOLE_RUN, EVENT_BUSY, "DMA_IN"), 100);
    assert_int_equal(measured(profile, WHOLE_RUN, EVENT_BUSY, "NOC"), 19); /* 2400 ÷ 128 */
    assert_int_equal(measured(profile, WHOLE_RUN, EVENT_AMOUNT, "noc_bytes"), 2400);
    assert_int_equal(profile_find_measure(profile, EVENT_BUSY, "DMA_OUT"), NO_INDEX);
}

static void transfers_take_turns_on_a_shared_port(void **state) {
    (void)state;
    /* The load ends at 4 + 100 + 196. The store ends 4 cycles later, or 100 if it must wait. */
    const struct profile *profile = simulate_on("{\"base\": \"qc-p\"}", LOAD_AND_STORE);
    assert_int_equal(measured(profile, WHOLE_RUN, EVENT_STALL, "EXT_STORE"), 304 - 8);
    profile =
        simulate_on("{\"base\": \"qc-p\", \"transfers\": {\"ext_store\": {\"port\": \"DMA_IN\"}}}",
                    LOAD_AND_STORE);
    assert_int_equal(measured(profile, WHOLE_RUN, EVENT_STALL, "EXT_STORE"), 400 - 8);
}

static void a_machine_without_transfers_or_hazards_gets_its_familys(void **state) {
    (void)state;
    const char *machine =
        "{\"cores\": 1, \"clock_ghz\": 2, \"ocm_bytes\": 4096, \"ext_read_gbps\": 8, "
        "\"classes\": {\"dma_load\": {\"exec\": \"DMA\"}, \"alu\": {\"exec\": \"ALU\"}}}";
    const char *const settings[] = {"hazards.mode.stall=SWITCH", "hazards.mode.cycles=7", NULL};
    const struct profile *profile =
        simulate((struct trial){.machine = write_text("m.json", machine),
                                .settings = settings,
                                .text = "dma.load 400\nadd.32 r1, r2, r3\nadd.8 r1, r2, r3"});
    assert_int_equal(measured(profile, WHOLE_RUN, EVENT_BUSY, "DMA_IN"), 100);
    assert_int_equal(measured(profile, WHOLE_RUN, EVENT_AMOUNT, "ext_load_bytes"), 400);
    assert_int_equal(measured(profile, WHOLE_RUN, EVENT_STALL, "SWITCH"), 7);
}

static void what_a_family_cannot_use_is_refused(void **state) {
    (void)state;
    static const char *const CASES[][3] = {
        {"{\"base\": \"qc-p\", \"hazards\": {\"pointr\": {}}}", "nop",
         "hazards: unknown machine key \"pointr\"; the keys here are: pointer, sprf"},
        {"{\"base\": \"qc-p\", \"transfers\": {\"load\": {}}}", "nop",
         "transfers: unknown machine key \"load\""},
        {"{\"base\": \"qc-p\", \"transfers\": {\"ext_load\": {\"rate\": \"cores\"}}}", "dma.load 1",
         "must give cores"},
        {"{\"base\": \"qc-p\", \"mac_types\": [\"8x16\"]}", "mac r0, r1, r2, macs=1, bits=16x16",
         "\"16x16\" is not one of the machine's mac_types"},
        {"{\"base\": \"gfx1010\"}", "[{\"op\": \"relu\", \"columns\": 1}]", "run only assembly"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const char *message = refusal(
            (struct trial){.machine = write_text("m.json", CASES[i][0]), .text = CASES[i][1]});
        assert_contains(message, CASES[i][2]);
    }
}

/* A sink that adds up MACs, and records no trace. */
static qtrace_id define(void *total, qtrace_kind kind, const char *name) {
    (void)total;
    return kind == QTRACE_AMOUNT && strcmp(name, "macs") == 0;
}

static void *get_core(void *total, uint32_t index) {
    (void)index;
    return total;
}

static bool failed(void *total) {
    (void)total;
    return false;
}

static void begin(void *total, qtrace_id region, uint64_t cycle) {
    (void)total, (void)region, (void)cycle;
}

static void end(void *total, uint64_t cycle) {
    (void)total, (void)cycle;
}

static void slice(void *total, qtrace_id id, uint64_t start, uint64_t cycles) {
    (void)total, (void)id, (void)start, (void)cycles;
}

static void slice_at(void *total, qtrace_id id, uint64_t start, uint64_t cycles, qtrace_id site,
                     qtrace_id waits_for) {
    (void)total, (void)id, (void)start, (void)cycles, (void)site, (void)waits_for;
}

static void amount(void *total, qtrace_id is_macs, uint64_t cycle, uint64_t quantity) {
    (void)cycle;
    *(uint64_t *)total += is_macs ? quantity : 0;
}

static void a_sink_need_not_be_a_trace(void **state) {
    (void)state;
    struct error error;
    struct machine machine;
    struct source source;
    struct workload workload;
    uint64_t macs = 0;
    struct sink sink = {&macs, define, get_core, failed,          begin,
                        end,   slice,  slice_at, .amount = amount};
    machine_init(&machine);
    assert_ok(machines_load(&machine, "qc-p", &error));
    assert_ok(source_open(&source, write_text("work", "Layer,M,N,K\na,20,30,40\n"), &error));
    assert_ok(workload_load(&workload, &source, &machine, (struct workload_options){0}, &error));
    assert_ok(workload_run(&workload, sink,
                           (struct simulation_options){.threads = 1, .no_skip = true}, &error));
    assert_int_equal(macs, 20 * 30 * 40);
    workload_release(&workload);
    source_close(&source);
    machine_release(&machine);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_machine_names_its_ports_rates_and_amounts),
        cmocka_unit_test(transfers_take_turns_on_a_shared_port),
        cmocka_unit_test(a_machine_without_transfers_or_hazards_gets_its_familys),
        cmocka_unit_test(what_a_family_cannot_use_is_refused),
        cmocka_unit_test(a_sink_need_not_be_a_trace),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

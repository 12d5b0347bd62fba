#include "tests/sim/simulated.h"

static void spelling_does_not_matter(void **state) {
    (void)state;
    const struct profile *profile = simulate((struct trial){
        .text =
            "\xEF\xBB\xBF; rows, M, N, K\r\n\r\n  REGION my kernel, part 1 ; why\r\n\tLoop\t2\r\n"
            "ADD R1 ,r2,\t-0x10\r\nCp r2, [ P0 ]\r\nEND\r\nend",
        .settings = WORDS("cores=1")});
    assert_int_equal(profile->regions.items[region_named(profile, "my kernel, part 1")].row.cycles,
                     9);
}

static void a_program_may_come_from_a_ci_log(void **state) {
    (void)state;
    static const char *const LOGS[] = {
        "\033[1;34mregion\033[0m a\n\033[32mloop \033[36m2\033[m\nadd r1, r2, 1\ncp r2, "
        "[p0]\033[K\n"
        "\033[34mend\nend\033[0m\n",
        "2026-01-31T12:00:00.1234567Z region a\r\n2026-01-31T12:00:00.2Z \r\n"
        "2026-01-31 12:00:01,005 loop 2\r\n12:00:02 add r1, r2, 1\r\n12:00:02 cp r2, [p0]\r\n"
        "12:00:03 end\r\n12:00:03 end",
        "[12:00:00] region a\n[12:00:00] loop 2\n\033[2m[12:00:00]\033[0m add r1, r2, 1\n"
        "[12:00:00] cp r2, [p0]\n[12:00:01] end\n[12:00:01] end\n",
    };
    for (size_t i = 0; i < COUNT_OF(LOGS); i++) {
        struct trial trial = {.text = LOGS[i], .settings = WORDS("cores=1")};
        const struct profile *profile = simulate(trial);
        assert_int_equal(profile->regions.items[region_named(profile, "a")].row.cycles, 9);
        assert_lacks(emitted(trial), "\033");
        assert_lacks(emitted(trial), "12:00");
    }
    assert_contains(refusal((struct trial){.text = "[12:00:00] nop\n[12:00:00] \033[1mfrob r1"}),
                    "work:2: unknown instruction \"frob\"");
}

static void a_quoted_name_keeps_every_byte(void **state) {
    (void)state;
    const char *name = " a;#\"\\\n\r,é\033[1m ";
    const char *program = emitted((struct trial){
        .text =
            "[{\"name\": \" a;#\\\"\\\\\\n\\r,é\\u001b[1m \", \"op\": \"relu\", \"columns\": 1}]"});
    assert_int_equal(region_named(simulate((struct trial){.text = program}), name), 1);
}

static void iterations_repeat_a_program(void **state) {
    (void)state;
    struct trial trial = {.text = "region a\nnop\nsync\nend", .options = {.iterations = 5}};
    assert_int_equal(simulate(trial)->regions.items[1].row.calls, 5);
    assert_int_equal(total_cycles(simulate((struct trial){.text = emitted(trial)})), 10);
}

static void ocm_is_free_again_after_a_block(void **state) {
    (void)state;
    const char *text = "alloc 1MB\nregion a\nalloc 1MB\nnop\nend\nalloc 1MB\nkernel\nalloc 2MB";
    assert_int_equal(total_cycles(simulate((struct trial){.text = text})), 14);
}

static void faults_are_named_with_their_line(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"nop\nfrob r1", "work:2: unknown instruction \"frob\""},
        {"nop\nadd.7 r1, r1, r1", "work:2: unknown instruction \"add.7\""},
        {"nop\nloop.8 2", "work:2: unknown instruction"},
        {"add r1, r2", "work:1: add takes 3 operands, not 2"},
        {"clip r1, 1, 2, 3, 4, 5, 6", "from 2 to 4 operands, not 7"},
        {"cp r64, r1", "\"r64\" is not an operand"},
        {"cp r1, [r2]", "\"[r2]\" is not an operand"},
        {"cp r1,", "\"\" is not an operand"},
        {"cp 1, r1", "cannot be a number"},
        {"mac r0, r1, r2, steps=17", "steps is \"17\"; it must be a whole number from 1 to 16"},
        {"mac r0, r1, r2, macs=4097", "from 0 to 4,096"},
        {"mac r0, r1, r2, macs=1, bits=12x3", "not one of the machine's mac_types"},
        {"mac r0, r1, r2, bits=16x16", "macs=N must say how many"},
        {"mac r0, r1, r2, 3", "neither steps=N nor macs=N"},
        {"dma.load lots", "\"lots\" is not a size"},
        {"dma.load 3MB", "needs 3,145,728 bytes of OCM"},
        {"alloc 1MB\nloop 2\nalloc 1025kB\nend", "work:3: this needs 2,098,176 bytes of OCM"},
        {"wait nothing", "no queue \"nothing\""},
        {"wait load, 64", "from 0 to 63"},
        {"loop 0\nend", "work:1: the count is \"0\""},
        {"nop\nloop 2\nregion a\nend", "work:2: this block has no end"},
        {"nop\nend", "work:2: there is no open block"},
        {"cores 4\nnop\nend", "there is no core 4"},
        {"cores 2-1\nnop\nend", "the first core comes after the last"},
        {"region \"\"\nnop\nend", "a name must have"},
        {"region a\nend", "has no instructions"},
        {"cores 0-2\nsync\nend", "would deadlock: core 0 comes to a barrier 1 times and core 3 0"},
        {"loop 3\nsync\ncores 1\nsync\nend\nend", "barrier 3 times and core 1 6"},
        {"repeat 1e9\nrepeat 1e9\nnop\nend\nend", "work:2: this would run more than"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_contains(refusal((struct trial){.text = CASES[i][0]}), CASES[i][1]);
}

static void nesting_has_a_limit(void **state) {
    (void)state;
    const char *text = "";
    for (int i = 0; i <= LIMIT_PROGRAM_NESTING; i++)
        text = text_printf("%srepeat 1\n", text);
    assert_contains(refusal((struct trial){.text = text}), "nested more than");
}

static void a_machine_that_makes_no_sense_is_refused(void **state) {
    (void)state;
    static const char *const CASES[][3] = {
        {"{\"clock_ghz\": 1}", "nop", "needs \"cores\" and \"classes\""},
        {"{\"cores\": 1, \"classes\": {\"alu\": {}}}", "nop", "classes.alu: \"exec\" is missing"},
        {"{\"cores\": 1, \"classes\": {\"a\": {\"exec\": \"A\"}}}", "nop", "no instruction class"},
        {"{\"cores\": 1, \"classes\": {\"a\": {\"exec\": \"A\"}}}",
         "[{\"op\": \"relu\", \"columns\": 1}]", "does not give pe_rows"},
        {"{\"base\": \"qc-p\", \"classes\": {\"alu\": {\"queues\": [\"x\"]}}}", "nop", "no queue"},
        {"{\"base\": \"qc-p\", \"classes\": {\"alu\": {\"units\": {\"DMA_IN\": 1}}}}", "nop",
         "held by transfers alone"},
        {"{\"base\": \"qc-p\", \"ext_read_gbps\": 0.001, \"clock_ghz\": 100}", "dma.load 1MB",
         "over 4 billion cycles"},
        {"{\"base\": \"qc-z\"}", "nop", "m.json: unknown base \"qc-z\"; the built-in machines are"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        struct trial trial = {.machine = write_text("m.json", CASES[i][0]), .text = CASES[i][1]};
        assert_contains(refusal(trial), CASES[i][2]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spelling_does_not_matter),
        cmocka_unit_test(a_program_may_come_from_a_ci_log),
        cmocka_unit_test(a_quoted_name_keeps_every_byte),
        cmocka_unit_test(iterations_repeat_a_program),
        cmocka_unit_test(ocm_is_free_again_after_a_block),
        cmocka_unit_test(faults_are_named_with_their_line),
        cmocka_unit_test(nesting_has_a_limit),
        cmocka_unit_test(a_machine_that_makes_no_sense_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

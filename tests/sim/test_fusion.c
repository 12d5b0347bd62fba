/* Fusion and placement, by the regions that remain and the bytes that move. */
#include "tests/sim/simulated.h"

/* Each makes 64 × 256 values. A product has 65,536 bytes of weights. */
enum { TENSOR = 64 * 256, WEIGHTS = 256 * 256 };
#define FC(name, more) "{'name': '" name "', 'op': 'matmul', 'm': 64, 'n': 256, 'k': 256" more "}"
#define MAP(name, op, inputs)                                                                      \
    "{'name': '" name "', 'op': '" op "', 'rows': 64, 'columns': 256, 'inputs': [" inputs "]}"
#define READS(name) ", 'inputs': ['" name "']"
#define GROUP(keys, operators) "{" keys ", 'operators': [" operators "]}"

static const char *list(const char *operators) {
    char *text = (char *)text_printf("[%s]", operators);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    return text;
}

static const char *regions_of(struct trial trial) {
    const struct profile *profile = simulate(trial);
    const char *names = "";
    for (size_t i = 1; i < profile->regions.count; i++)
        names = text_printf("%s%s", names, profile->regions.items[i].name);
    return names;
}

static void elementwise_operators_join_their_producers_region(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {FC("a", "") "," MAP("b", "add", "'a', {'weights': 256}") "," MAP("c", "gelu", "'b'"), "a"},
        /* A residual add joins the later of its two producers. */
        {FC("a", "") "," FC("b", "") "," MAP("c", "add", "'a', 'b'") "," MAP("d", "relu", "'c'"),
         "ab"},
        /* Its other input would not be ready. */
        {FC("a", "") "," FC("b", ", 'store': true") "," MAP("c", "add", "'a', 'b'"), "abc"},
        {FC("a", "") "," MAP("b", "relu", "'a'") "," FC("c", READS("a")), "abc"},
        {FC("a", ", 'store': true") "," MAP("b", "relu", "'a'"), "ab"},
        {FC("a", "") "," MAP("b", "softmax", "'a'"), "ab"},
        {FC("a", "") "," MAP("b", "relu", ""), "ab"},
        {FC("a", ", 'repeat': 2") "," MAP("b", "relu", "'a'"), "ab"},
        {FC("a", "") "," GROUP("'name': 'g'", MAP("b", "relu", "'a'")), "agb"},
        {FC("a", "") "," GROUP("'name': 'g', 'fuse_across': true", MAP("b", "relu", "'a'")), "a"},
        {GROUP("'name': 'g', 'repeat': 2", FC("a", "") "," MAP("b", "relu", "'a'")), "ga"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_string_equal(regions_of((struct trial){.text = list(CASES[i][0])}), CASES[i][1]);
    assert_string_equal(
        regions_of((struct trial){.text = list(CASES[0][0]), .options.no_fuse = true}), "abc");
}

static void a_long_chain_starts_a_new_kernel(void **state) {
    (void)state;
    const char *chain = FC("a", "");
    for (int i = 0; i < MOST_EPILOGUE_STEPS + 1; i++)
        chain = text_printf("%s," MAP("%c", "relu", "'%c'"), chain, 'b' + i, 'a' + i);
    assert_string_equal(regions_of((struct trial){.text = list(chain)}), "ah");
}

static void assert_moves(struct trial trial, int64_t loaded, int64_t stored) {
    const struct profile *profile = simulate(trial);
    assert_int_equal(total_amount(profile, AMOUNT_EXT_LOAD_BYTES), loaded);
    assert_int_equal(total_amount(profile, AMOUNT_EXT_STORE_BYTES), stored);
}

static struct trial on_one_core(const char *operators, uint64_t iterations) {
    static const char *const SETTINGS[] = {"cores=1", "ocm_bytes=2MB", NULL};
    return (struct trial){
        .text = list(operators), .settings = SETTINGS, .options.iterations = iterations};
}

#define RESIDUAL                                                                                   \
    FC("a", "") "," FC("b", READS("a")) "," FC("c", READS("b")) "," MAP("d", "add", "'c', 'a'")

static void weights_and_input_are_loaded_once_and_only_the_output_is_stored(void **state) {
    (void)state;
    struct trial trial = on_one_core(RESIDUAL, 4);
    assert_moves(on_one_core(RESIDUAL, 1), TENSOR + 3 * WEIGHTS, TENSOR);
    assert_moves(trial, TENSOR + 3 * WEIGHTS, 4 * TENSOR);
    int64_t cycles = total_cycles(simulate(trial));
    trial = (struct trial){.text = emitted(trial), .settings = trial.settings};
    assert_int_equal(total_cycles(simulate(trial)), cycles);
}

static void operators_without_inputs_keep_nothing(void **state) {
    (void)state;
    assert_moves(on_one_core(FC("a", "") "," FC("b", ""), 3), 6 * (TENSOR + WEIGHTS), 6 * TENSOR);
}

static void a_tensor_that_must_be_stored_or_crosses_a_repeat_is_external(void **state) {
    (void)state;
    assert_moves(on_one_core(FC("a", ", 'store': true") "," FC("b", READS("a")), 1),
                 2 * (TENSOR + WEIGHTS), 2 * TENSOR);
    assert_moves(
        on_one_core(
            FC("a", "") "," GROUP("'repeat': 2", FC("b", READS("a")) "," FC("c", READS("b"))), 1),
        3 * TENSOR + 5 * WEIGHTS, 3 * TENSOR);
}

static void each_repeat_needs_room_for_its_own_weights(void **state) {
    (void)state;
    /* 40 layers have 2.6 MB of weights. */
    assert_moves(on_one_core(FC("a", "") "," FC("b", READS("a") ", 'repeat': 40"), 2),
                 TENSOR + WEIGHTS + 2 * 40 * (TENSOR + WEIGHTS), 2 * 41 * TENSOR);
    assert_moves(
        on_one_core(FC("a", "") "," FC("b", READS("a") ", 'repeat': 40, 'shared_weights': true"),
                    2),
        TENSOR + WEIGHTS + 2 * 40 * TENSOR + 40 * WEIGHTS, 2 * 41 * TENSOR);
}

#define WIDE(name, op, more)                                                                       \
    "{'name': '" name "', 'op': '" op "', 'rows': 4096, 'columns': 256" more "}"

static void a_tensor_stays_only_if_each_cores_share_fits(void **state) {
    (void)state;
    enum { BYTES = 4096 * 256 };
    const char *text = list(WIDE("a", "relu", "") "," WIDE("b", "softmax", READS("a")));
    assert_moves((struct trial){.text = text, .settings = WORDS("cores=1", "ocm_bytes=512KB")},
                 2 * BYTES, 2 * BYTES);
    assert_moves((struct trial){.text = text, .settings = WORDS("cores=4", "ocm_bytes=512KB")},
                 BYTES, BYTES);
}

static void a_tensor_that_other_cores_need_is_stored(void **state) {
    (void)state;
    /* With one row, each core makes some columns and then needs them all. */
    const char *text = list("{'name': 'a', 'op': 'matmul', 'm': 1, 'n': 8192, 'k': 512},"
                            "{'op': 'softmax', 'columns': 8192" READS("a") "}");
    assert_int_equal(
        measured(simulate((struct trial){.text = text}), 1, EVENT_AMOUNT, AMOUNT_EXT_STORE_BYTES),
        8192);
}

static void more_cores_on_a_slow_memory_are_not_slower(void **state) {
    (void)state;
    struct trial trial = {.text = read_file(source_path("samples/residual_block.json"), NULL),
                          .settings = WORDS("cores=1", "dram_gbps=6"),
                          .options.iterations = 3};
    int64_t on_one = total_cycles(simulate(trial));
    trial.settings = WORDS("cores=4", "dram_gbps=6");
    require(total_cycles(simulate(trial)) <= on_one + on_one / 20);
}

static void faults_in_inputs_are_named(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {MAP("b", "relu", "'b'"), "inputs[0]: no earlier operator is named \"b\""},
        {MAP("b", "relu", "7"), "it must be an operator's name"},
        {MAP("b", "relu", "{'from': 'a', 'size': 1}"), "unknown key \"size\""},
        {MAP("b", "add", "'a', {'weights': 0}"), "\"weights\" must be a whole number"},
        {FC("b", ", 'inputs': 'a'"), "\"inputs\" must be a list"},
        {WIDE("b", "relu", READS("a")),
         "it has 16,384 elements, but this operator reads 1,048,576"},
        {FC("b", ", 'store': 1"), "\"store\" must be true or false"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_contains(
            refusal((struct trial){.text = list(text_printf(FC("a", "") ",%s", CASES[i][0]))}),
            CASES[i][1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(elementwise_operators_join_their_producers_region),
        cmocka_unit_test(a_long_chain_starts_a_new_kernel),
        cmocka_unit_test(weights_and_input_are_loaded_once_and_only_the_output_is_stored),
        cmocka_unit_test(operators_without_inputs_keep_nothing),
        cmocka_unit_test(a_tensor_that_must_be_stored_or_crosses_a_repeat_is_external),
        cmocka_unit_test(each_repeat_needs_room_for_its_own_weights),
        cmocka_unit_test(a_tensor_stays_only_if_each_cores_share_fits),
        cmocka_unit_test(a_tensor_that_other_cores_need_is_stored),
        cmocka_unit_test(more_cores_on_a_slow_memory_are_not_slower),
        cmocka_unit_test(faults_in_inputs_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

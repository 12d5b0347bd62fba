#include "tests/sim/simulated.h"

#define SIZES                                                                                      \
    "\"hidden_size\": 96, \"intermediate_size\": 200, \"num_hidden_layers\": 3, "                  \
    "\"num_attention_heads\": 4, \"vocab_size\": 500"
#define LLAMA(more) "{\"model_type\": \"llama\", " SIZES more "}"

static int64_t macs(const char *config, struct workload_options options) {
    return total_amount(simulate((struct trial){.text = config, .options = options}), AMOUNT_MACS);
}

static void macs_follow_from_the_config(void **state) {
    (void)state;
    int64_t token = 4 * 96 * 96 + 3 * 96 * 200, key = 2 * 96, head = 96 * 500;
    assert_int_equal(macs(LLAMA(", \"head_dim\": null"), (struct workload_options){.tokens = 10}),
                     3 * 10 * (token + 10 * key) + head);
    assert_int_equal(macs(LLAMA(""), (struct workload_options){.tokens = 10, .layers = 3}),
                     3 * 10 * (token + 10 * key));
    assert_int_equal(macs(LLAMA(""), (struct workload_options){.tokens = 10, .decode = true}),
                     3 * (token + 10 * key) + head);
    assert_int_equal(macs(LLAMA(", \"architectures\": [\"LlamaForSequenceClassification\"]"),
                          (struct workload_options){.tokens = 10}),
                     3 * 10 * (token + 10 * key));
    /* Four query heads and one key/value head, of 32. */
    assert_int_equal(macs(LLAMA(", \"head_dim\": 32, \"num_key_value_heads\": 1"),
                          (struct workload_options){.tokens = 7, .layers = 1}),
                     7 * (96 * (128 + 32 + 32 + 128) + 3 * 96 * 200 + 7 * 2 * 128));
}

static void decode_is_memory_bound(void **state) {
    (void)state;
    const struct profile *profile =
        simulate((struct trial){.text = read_file(source_path("samples/qwen3_8b.json"), NULL),
                                .options = {.tokens = 1024, .layers = 1, .decode = true}});
    struct memory_bound bound = metrics_memory_bound(profile, &profile->regions.items->row);
    assert_true(bound.pipes > 5 && bound.buckets > 5);
    /* The layer's 192,937,984 bytes of weights arrive at 4 × 24 a cycle. */
    assert_in_range(total_cycles(profile), 2009770, 2009770 * 11 / 10);
}

/* Calibration, not validation: the machine was fitted to these figures of the vendor's. */
static void the_published_qwen3_layer_is_matched(void **state) {
    (void)state;
    static const struct {
        const char *name;
        double cycles;
    } REGIONS[] = {
        {"embedding", 1665101},         {"input_norm", 500815},       {"qkv_attention", 15535454},
        {"output_projection", 2123000}, {"add_norm", 1030755},        {"gate_up_swiglu", 16310476},
        {"quantise", 791967},           {"down_projection", 6810763}, {"residual_add", 531192}};
    static const double SHARES[] = {0.356, 0.332, 0.100, 0.170, 0.042};
    const struct profile *profile =
        simulate((struct trial){.text = read_file(source_path("samples/qwen3_8b.json"), NULL),
                                .options = {.tokens = 1024, .layers = 1}});
    assert_int_equal(total_amount(profile, AMOUNT_MACS), 206158430208);
    assert_near((double)total_cycles(profile) / 45299951, 1, 0.05);
    assert_near((double)total_amount(profile, AMOUNT_EXT_LOAD_BYTES) / 4 / 342.19e6, 1, 0.1);
    assert_near((double)total_amount(profile, AMOUNT_EXT_STORE_BYTES) / 4 / 102.24e6, 1, 0.1);
    struct breakdown whole = metrics_breakdown(profile, &profile->regions.items->row);
    for (size_t bucket = 0; bucket < COUNT_OF(SHARES); bucket++)
        assert_near(metrics_ratio(whole.buckets[bucket], whole.core_cycles), SHARES[bucket], 0.05);
    const struct row *embedding = &profile->regions.items[1].row;
    assert_near(
        metrics_ratio(measured(profile, 1, EVENT_STALL, "EXT_STORE"), embedding->core_cycles), 0.44,
        0.05);
    size_t innermost = 0;
    for (uint32_t i = 1; i < profile->regions.count; i++) {
        const struct region *region = &profile->regions.items[i];
        if (region->depth > 1 || strcmp(region->name, "layer") == 0)
            continue;
        require(innermost < COUNT_OF(REGIONS));
        assert_string_equal(region->name, REGIONS[innermost].name);
        assert_near((double)region->row.cycles / REGIONS[innermost++].cycles, 1, 0.1);
    }
    assert_int_equal(innermost, COUNT_OF(REGIONS));
}

static void other_structures_are_refused_by_name(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {LLAMA(", \"num_experts\": 64"), "\"num_experts\" asks for a mixture of experts"},
        {"{\"model_type\": \"mamba\"}", "\"model_type\" is \"mamba\"; it must be one of llama,"},
        {"{\"model_type\": \"qwen2\", " SIZES "}", "is 32 by default"},
        {LLAMA(", \"layer_types\": [\"full_attention\"]"), "must list all 3 layers"},
        {LLAMA(", \"layer_types\": [\"linear_attention\", 1, 1]"),
         "\"linear_attention\" for layer 0"},
        {LLAMA(", \"hidden_act\": \"xielu\""), "\"hidden_act\" is \"xielu\""},
        {LLAMA(", \"dtype\": \"auto\""), "dtype must be"},
        {"{\"model_type\": \"gemma3\", \"text_config\": {\"model_type\": \"llama\"}}",
         "\"text_config\" is of type \"llama\""},
        {"{" SIZES "}", "\"model_type\" is missing"},
        {"{\"model_type\": \"qwen2\"}", "\"hidden_size\" is missing"},
        {LLAMA(", \"num_key_value_heads\": 3"), "must divide"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_contains(refusal((struct trial){.text = CASES[i][0], .options = {.tokens = 1}}),
                        CASES[i][1]);
}

static void options_must_suit_the_workload(void **state) {
    (void)state;
    assert_contains(refusal((struct trial){.text = LLAMA("")}), "needs --tokens");
    assert_contains(
        refusal((struct trial){.text = LLAMA(""), .options = {.tokens = 1, .layers = 4}}),
        "more than the model's 3");
    assert_contains(refusal((struct trial){.text = "nop", .options = {.decode = true}}),
                    "work is not one");
}

static void decoding_reads_only_the_sliding_window(void **state) {
    (void)state;
    struct trial trial = {
        .text = "{\"model_type\": \"mistral\", \"hidden_size\": 64, \"intermediate_size\": 64, "
                "\"num_hidden_layers\": 1, \"num_attention_heads\": 2, \"vocab_size\": 64, "
                "\"num_key_value_heads\": 2, \"sliding_window\": 32}",
        .options = {.tokens = 31, .decode = true}};
    int64_t within = total_amount(simulate(trial), AMOUNT_MACS);
    trial.options.tokens = 500;
    /* One more key and one more value, of 64 elements each. */
    assert_int_equal(total_amount(simulate(trial), AMOUNT_MACS), within + 2 * 64);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(decoding_reads_only_the_sliding_window),
        cmocka_unit_test(macs_follow_from_the_config),
        cmocka_unit_test(decode_is_memory_bound),
        cmocka_unit_test(the_published_qwen3_layer_is_matched),
        cmocka_unit_test(other_structures_are_refused_by_name),
        cmocka_unit_test(options_must_suit_the_workload),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Families and types of language models. Configs are written with ' for ". */
#include <string.h>
#include <sys/stat.h>

#include "tests/support/run.h"

#define SIZES                                                                                      \
    "'hidden_size': 256, 'intermediate_size': 512, 'num_hidden_layers': 4, "                       \
    "'num_attention_heads': 4, 'num_key_value_heads': 2, 'head_dim': 64, 'vocab_size': 1000"
#define EXPERTS "'num_local_experts': 16, 'num_experts_per_tok': 2, 'moe_intermediate_size': 128"
#define LATENT                                                                                     \
    "'q_lora_rank': 48, 'kv_lora_rank': 32, 'qk_nope_head_dim': 24, 'qk_rope_head_dim': 8, "       \
    "'v_head_dim': 20, 'index_n_heads': 3, 'index_head_dim': 16, 'first_k_dense_replace': 4"

/* The weights of those sizes, and the MACs of one query and one key. */
enum { ATTENTION = 256 * 768, MLP = 3 * 256 * 512, HEAD = 256 * 1000, PAIR = 2 * 256 };

static const char *write_json(const char *path, const char *text) {
    char *json = keep(strdup(text));
    for (char *quote = json; (quote = strchr(quote, '\''));)
        *quote = '"';
    return write_text(path, json);
}

static const char *config(const char *type, const char *keys) {
    return write_json("config.json", text_printf("{'model_type': '%s', %s}", type, keys));
}

#define INSPECT(path, ...) RUN_JSON("qtrace", "inspect", path, "--json", "--tokens", __VA_ARGS__)

static int64_t loaded_bytes(void) {
    return count_at(RUN_JSON("qprof", "summarize", "run.qtr", "--json"),
                    "total.amounts.ext_load_bytes");
}

static void published_models_have_their_sizes(void **state) {
    (void)state;
    static const struct {
        const char *type, *keys;
        int64_t parameters;
    } MODELS[] = {
        {"mixtral",
         "'hidden_size': 4096, 'intermediate_size': 14336, 'num_hidden_layers': 32, "
         "'num_attention_heads': 32, 'vocab_size': 32000",
         46702792704},
        {"qwen3_moe",
         "'hidden_size': 4096, 'intermediate_size': 12288, 'num_hidden_layers': 94, "
         "'num_attention_heads': 64, 'head_dim': 128, 'vocab_size': 151936, 'num_experts': 128, "
         "'moe_intermediate_size': 1536",
         235093634560},
        {"deepseek_v3",
         "'hidden_size': 7168, 'intermediate_size': 18432, 'num_hidden_layers': 61, "
         "'num_attention_heads': 128, 'vocab_size': 129280, 'n_routed_experts': 256, "
         "'moe_intermediate_size': 2048",
         671026404352},
        {"gpt_oss",
         "'hidden_size': 2880, 'intermediate_size': 2880, 'num_hidden_layers': 36, "
         "'num_attention_heads': 64, 'vocab_size': 201088",
         116829156672},
        {"gpt2", "'n_embd': 768, 'n_head': 12, 'n_layer': 12, 'vocab_size': 50257", 124439808},
        {"gemma2",
         "'hidden_size': 2304, 'intermediate_size': 9216, 'num_hidden_layers': 26, "
         "'vocab_size': 256000",
         2614341888},
    };
    for (size_t i = 0; i < COUNT_OF(MODELS); i++) {
        const char *path = config(MODELS[i].type, MODELS[i].keys);
        assert_int_equal(count_at(INSPECT(path, "100"), "weight_count"), MODELS[i].parameters);
        assert_int_equal(count_at(INSPECT(path, "100", "--decode"), "weight_count"),
                         MODELS[i].parameters);
    }
}

static void every_family_runs_as_it_is_counted(void **state) {
    (void)state;
    json_t *file =
        keep_json(json_load_file(source_path("sim/workload/language/families.json"), 0, NULL));
    const char *type;
    json_t *row;
    json_object_foreach (json_at(file, "families"), type, row) {
        const char *keys =
            "'hidden_size': 32, 'intermediate_size': 48, 'num_hidden_layers': 2, "
            "'num_attention_heads': 2, 'num_key_value_heads': 1, 'head_dim': 8, 'vocab_size': 50, "
            "'dtype': 'float16', 'first_k_dense_replace': 1, 'shared_expert_intermediate_size': 8";
        const char *path = config(type, keys);
        if (RUN("qtrace", "inspect", path, "--tokens", "3").status != 0)
            config(type, text_printf("%s, " EXPERTS, keys));
        RUN_OK("qtrace", "record", path, "--tokens", "3", "--batch", "2");
        json_t *run = RUN_JSON("qprof", "summarize", "run.qtr", "--json");
        assert_int_equal(count_at(run, "total.amounts.macs"),
                         count_at(INSPECT(path, "3", "--batch", "2"), "macs"));
    }
}

static void each_family_slides_in_its_own_layers(void **state) {
    (void)state;
    static const struct {
        const char *type, *keys;
        int64_t sliding;
    } CASES[] = {
        {"llama", "", 0},
        {"phi3", "", 4},
        {"gemma2", "", 2},
        {"gemma3", "", 4},
        {"gemma3_text", ", 'sliding_window_pattern': 3", 3},
        {"gemma2",
         ", 'layer_types': ['full_attention', 'sliding_attention', 'full_attention', "
         "'full_attention']",
         1},
        {"qwen2", ", 'max_window_layers': 1", 0},
        {"qwen3", ", 'max_window_layers': 1, 'use_sliding_window': true", 3},
        {"qwen2_moe",
         ", 'max_window_layers': 2, 'use_sliding_window': true, 'mlp_only_layers': [0, 1, 2, 3], "
         "'shared_expert_intermediate_size': 8, " EXPERTS,
         1},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const char *path =
            config(CASES[i].type, text_printf(SIZES ", 'sliding_window': 10%s", CASES[i].keys));
        assert_int_equal(count_at(INSPECT(path, "100", "--decode"), "macs"),
                         4 * (ATTENTION + MLP) + HEAD + (400 - 90 * CASES[i].sliding) * PAIR);
    }
}

static void latent_decoding_is_absorbed(void **state) {
    (void)state;
    int64_t weights = 256 * 48 + 48 * 4 * 32 + 256 * 40 + 4 * 32 * (24 + 20) + 4 * 20 * 256 + MLP;
    int64_t key = 4 * (2 * 32 + 8), indexer = 48 * 3 * 16 + 256 * 16 + 256 * 3 + 100 * 3 * 17;
    const char *path = config("deepseek_v3", SIZES ", " EXPERTS ", " LATENT);
    assert_int_equal(count_at(INSPECT(path, "100", "--decode", "--batch", "3"), "macs"),
                     3 * (4 * (weights + 100 * key) + HEAD));
    /* Four layers cache 40 bytes more for each token. */
    RUN_OK("qtrace", "record", path, "--tokens", "10000", "--decode", "--set", "cores=1");
    int64_t before = loaded_bytes();
    RUN_OK("qtrace", "record", path, "--tokens", "20000", "--decode", "--set", "cores=1");
    assert_near((double)(loaded_bytes() - before) / (10000 * 4 * 40), 1, 0.01);
    /* Layers 0, 1 and 3 have an indexer. */
    path = config("glm_moe_dsa",
                  SIZES ", " EXPERTS ", " LATENT ", 'index_topk': 30, 'index_topk_freq': 2");
    assert_int_equal(count_at(INSPECT(path, "100", "--decode"), "macs"),
                     4 * (weights + 30 * key) + 3 * indexer + HEAD);
}

/* Over the matmuls whose weights have that type: how many weights they read. */
static int64_t weights_of_type(const json_t *item, const char *type) {
    const json_t *inner = json_object_get(item, "operators");
    int64_t count = 0;
    for (size_t i = 0; i < json_array_size(inner); i++)
        count += weights_of_type(json_array_get(inner, i), type);
    if (!inner && strcmp(text_at(item, "op"), "matmul") == 0 &&
        strcmp(text_at(item, json_object_get(item, "weights") ? "weights" : "dtype"), type) == 0)
        count = count_at(item, "macs") / count_at(item, "m");
    return count * MAX(json_integer_value(json_object_get(item, "repeat")), 1);
}

static void only_the_experts_touched_are_read(void **state) {
    (void)state;
    const char *path = config("qwen3_moe", SIZES
                              ", " EXPERTS ", 'quantization_config': {'quant_method': 'mxfp4'}");
    /* 16 × (1 − (7/8)^T) is 2, 7.8 and 16.0. */
    static const int64_t TOUCHED[][2] = {{1, 2}, {5, 8}, {100, 16}};
    for (size_t i = 0; i < COUNT_OF(TOUCHED); i++) {
        int64_t tokens = TOUCHED[i][0], expert = 3 * 256 * 128;
        json_t *list = INSPECT(path, "1", "--decode", "--batch", text_printf("%d", (int)tokens));
        assert_int_equal(weights_of_type(list, "mxfp4"), 4 * TOUCHED[i][1] * expert);
        assert_int_equal(count_at(list, "macs"),
                         tokens * (4 * (ATTENTION + PAIR + 256 * 16 + 2 * expert) + HEAD));
    }
}

static const char *quantised(const char *settings) {
    return config(
        "llama",
        text_printf(SIZES ", 'torch_dtype': 'float16', 'quantization_config': {%s}", settings));
}

#define COMPRESSED(weights)                                                                        \
    "'quant_method': 'compressed-tensors', 'config_groups': {'g': {'targets': ['Linear'], "        \
    "'weights': {" weights "}}}"

static void each_method_narrows_its_modules(void **state) {
    (void)state;
    enum { LAYERS = 4 * (ATTENTION + MLP) };
    static const struct {
        const char *settings, *type;
        int64_t weights;
    } CASES[] = {
        {"'quant_method': 'fp8'", "fp8/16384:32", LAYERS},
        {"'quant_method': 'fp8', 'weight_block_size': null, 'ignored_layers': ['model.layers.1']",
         "fp8", LAYERS / 4 * 3 + HEAD},
        {"'quant_method': 'AWQ', 'modules_to_not_convert': ['gate', 'self_attn']", "int4/128:20",
         4 * MLP},
        {"'quant_method': 'gptq', 'bits': 8, 'group_size': -1, 'modules_in_block_to_quantize': "
         "[['mlp.down_proj']]",
         "int8/512:24", 4 * MLP / 3},
        {"'quant_method': 'bitsandbytes', 'load_in_8bit': true", "int8", LAYERS},
        {"'quant_method': 'bitsandbytes', 'load_in_4bit': true, 'llm_int8_skip_modules': ['mlp']",
         "fp4", 4 * ATTENTION + HEAD},
        {COMPRESSED(
             "'num_bits': 4, 'group_size': 32") ", 'ignore': ['re:.*\\\\.[01]\\\\.mlp', 're:head']",
         "int4/32", LAYERS - 2 * MLP + HEAD},
        {COMPRESSED("'num_bits': 4, 'type': 'float', 'group_size': 16") ", 'ignore': ['lm_head', "
                                                                        "'re:model.layers.\\\\d+.(?"
                                                                        ":mlp).up']",
         "nvfp4", LAYERS - 4 * MLP / 3},
        {"'quant_algo': 'NVFP4', 'exclude_modules': ['lm_head', 'model.layers.*.self_attn*']",
         "nvfp4", 4 * MLP},
        {"'quant_algo': 'MIXED_PRECISION', 'quantized_layers': {'model.layers.2.mlp': "
         "{'quant_algo': 'MXFP8'}}",
         "mxfp8", MLP},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        json_t *list = INSPECT(quantised(CASES[i].settings), "5");
        assert_int_equal(weights_of_type(list, CASES[i].type), CASES[i].weights);
        assert_int_equal(weights_of_type(list, "fp16"), LAYERS + HEAD - CASES[i].weights);
    }
    const char *path = quantised("'quant_method': 'hqq'");
    assert_int_equal(weights_of_type(INSPECT(path, "5", "--dtype", "int8"), "int8"), LAYERS + HEAD);
    assert_int_equal(
        weights_of_type(INSPECT(config("llama", SIZES), "5", "--weights", "int4"), "int4"), LAYERS);
}

static void settings_may_lie_beside_the_config(void **state) {
    (void)state;
    require(mkdir("model", 0700) == 0);
    write_json("model/config.json",
               "{'model_type': 'qwen3_vl', 'text_config': {" SIZES ", 'dtype': 'float32'}}");
    write_json("model/hf_quant_config.json",
               "{'quantization': {'quant_algo': 'FP8', 'kv_cache_quant_algo': 'FP8', "
               "'exclude_modules': ['model.language_model.layers.0*']}}");
    assert_int_equal(weights_of_type(INSPECT("model/config.json", "2"), "fp32"), ATTENTION + MLP);
    RUN_OK("qtrace", "record", "model/config.json", "--tokens", "2", "--decode");
    assert_contains(RUN_OK("qprof", "summarize", "run.qtr").out, "dtype fp32, weights fp8, kv fp8");
}

static void what_cannot_be_honoured_is_refused_by_name(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"'quant_method': 'compressed-tensors', 'config_groups': {'g': {'targets': ['LlamaMLP']}}",
         "the target \"LlamaMLP\""},
        {"'quant_method': 'hqq'", "\"quant_method\" is \"hqq\""},
        {"'quant_method': 'gptq', 'bits': 3", "\"bits\" is 3"},
        {"'quant_method': 'gptq', 'dynamic': {'-:.*mlp': {}}", "\"dynamic\""},
        {"'quant_algo': 'W4A8_AWQ'", "\"quant_algo\" is \"W4A8_AWQ\""},
        {"'quant_method': 'fp8', 'ignore': ['re:(?!a)']", "ignore: the expression \"(?!a)\""},
        {"'quant_method': 'fp8', 'ignore': ['re:(a{99}){99}']", "long repeats"},
        {"'quant_method': 'fp8', 'ignore': [1]", "must hold names"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_contains(
            expect_status(2, RUN("qtrace", "inspect", quantised(CASES[i][0]), "--tokens", "1")).err,
            CASES[i][1]);
    const char *path =
        config("mixtral", SIZES ", 'quantization_config': {'quant_method': 'fp8', 'ignore': "
                                "['layers.2.block_sparse_moe.experts.5']}");
    assert_contains(expect_status(2, RUN("qtrace", "inspect", path, "--tokens", "1")).err,
                    "layer 2: experts 0 and 5 are quantised differently");
}

static void only_generators_have_a_head(void **state) {
    (void)state;
    static const char *const NAMES[] = {"LlamaForCausalLM", "LlamaModel",
                                        "LlamaForQuestionAnswering"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        assert_int_equal(
            count_at(
                INSPECT(config("llama", text_printf(SIZES ", 'architectures': ['%s']", NAMES[i])),
                        "1"),
                "macs"),
            4 * (ATTENTION + MLP + PAIR) + (i == 0 ? HEAD : 0));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(published_models_have_their_sizes),
        cmocka_unit_test(every_family_runs_as_it_is_counted),
        cmocka_unit_test(each_family_slides_in_its_own_layers),
        cmocka_unit_test(latent_decoding_is_absorbed),
        cmocka_unit_test(only_the_experts_touched_are_read),
        cmocka_unit_test(each_method_narrows_its_modules),
        cmocka_unit_test(settings_may_lie_beside_the_config),
        cmocka_unit_test(what_cannot_be_honoured_is_refused_by_name),
        cmocka_unit_test(only_generators_have_a_head),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

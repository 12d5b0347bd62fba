/* What must hold for any operator on any machine. The expected counts are the textbook formulas. */
#include <math.h>

#include "tests/sim/simulated.h"

enum { TRIALS = 250 };

struct sample {
    const char *keys;
    uint64_t macs, inputs, weights, outputs; /* the last three in elements */
};

/* From 1 to `most`, and small as often as large. */
static unsigned pick(uint64_t *seed, unsigned most) {
    most >>= random_below(seed, 5);
    return 1 + (unsigned)random_below(seed, MAX(most, 1));
}

#define ONE_OF(seed, table) (table)[random_below(seed, COUNT_OF(table))]

static struct sample sample_matmul(uint64_t *seed) {
    uint64_t batch = pick(seed, 5), m = pick(seed, 700), n = pick(seed, 500), k = pick(seed, 900);
    return (struct sample){
        text_printf("\"op\": \"matmul\", \"batch\": %d, \"m\": %d, \"n\": %d, \"k\": %d",
                    (int)batch, (int)m, (int)n, (int)k),
        batch * m * n * k, batch * m * k, batch * n * k, batch * m * n};
}

/* The inputs along one side that some window covers. */
static unsigned inputs_read(unsigned size, unsigned filter, unsigned stride, unsigned padding) {
    unsigned count = 0, outputs = (size + 2 * padding - filter) / stride + 1;
    for (unsigned at = padding; at < size + padding; at++)
        count += at - MIN(at / stride, outputs - 1) * stride < filter;
    return count;
}

static struct sample sample_window(uint64_t *seed) {
    unsigned rows = pick(seed, 7), columns = pick(seed, 7), down = pick(seed, 7);
    unsigned across = pick(seed, 7);
    unsigned padding = (unsigned)random_below(seed, MIN(rows, columns));
    unsigned height = rows + pick(seed, 50) - 1, width = columns + pick(seed, 50) - 1;
    unsigned batch = pick(seed, 3), groups = pick(seed, 4), depth = pick(seed, 24);
    unsigned channels = groups * depth, filters = groups * pick(seed, 40), times = pick(seed, 3);
    uint64_t pixels = batch * ((height + 2 * padding - rows) / down + 1) *
                      ((width + 2 * padding - columns) / across + 1);
    struct sample sample = {.inputs = batch * channels * inputs_read(height, rows, down, padding) *
                                      inputs_read(width, columns, across, padding)};
    const char *keys;
    switch (random_below(seed, 4)) {
    case 0:
        keys = random_below(seed, 2) ? "\"op\": \"max_pool\"" : "\"op\": \"average_pool\"";
        sample.outputs = pixels * channels;
        break;
    case 1:
        keys = text_printf("\"op\": \"depthwise\", \"multiplier\": %u", times);
        sample.outputs = pixels * channels * times;
        sample.weights = rows * columns * channels * times;
        break;
    default:
        keys = text_printf("\"op\": \"conv\", \"groups\": %u, \"filters\": %u", groups, filters);
        sample.outputs = pixels * filters;
        sample.weights = rows * columns * depth * filters;
    }
    sample.macs = pixels * sample.weights;
    sample.keys =
        text_printf("%s, \"batch\": %u, \"height\": %u, \"width\": %u, \"channels\": %u, "
                    "\"kernel\": [%u, %u], \"stride\": [%u, %u], \"padding\": %u",
                    keys, batch, height, width, channels, rows, columns, down, across, padding);
    return sample;
}

static struct sample sample_transposed(uint64_t *seed) {
    unsigned side = pick(seed, 30), kernel = pick(seed, 4), stride = pick(seed, 3);
    unsigned groups = pick(seed, 3), depth = pick(seed, 24), filters = groups * pick(seed, 30);
    uint64_t pixels = side * side, weights = kernel * kernel * depth * filters;
    uint64_t out_side = (side - 1) * stride + kernel;
    return (struct sample){
        text_printf("\"op\": \"conv_transpose\", \"height\": %u, \"width\": %u, \"channels\": %u, "
                    "\"filters\": %u, \"groups\": %u, \"kernel\": %u, \"stride\": %u",
                    side, side, groups * depth, filters, groups, kernel, stride),
        pixels * weights, pixels * groups * depth, weights, out_side * out_side * filters};
}

static struct sample sample_vector(uint64_t *seed) {
    static const struct vector {
        const char *name;
        uint64_t inputs, weights;
    } VECTORS[] = {
        {"add", 2, 0},       {"multiply", 2, 0}, {"relu", 1, 0},       {"silu", 1, 0},
        {"gelu", 1, 0},      {"swiglu", 2, 0},   {"quantise", 1, 0},   {"rotary", 1, 0},
        {"embedding", 1, 0}, {"rms_norm", 1, 1}, {"layer_norm", 1, 2}, {"softmax", 1, 0},
        {"divide", 2, 0},    {"maximum", 2, 0},  {"compare", 2, 0},    {"select", 3, 0},
        {"power", 2, 0},     {"clip", 1, 0},     {"sigmoid", 1, 0},    {"tanh", 1, 0},
        {"exp", 1, 0},       {"log", 1, 0},      {"sqrt", 1, 0},       {"erf", 1, 0},
        {"trig", 1, 0},      {"negate", 1, 0},   {"cast", 1, 0},       {"batch_norm", 1, 2},
        {"reduce", 1, 0},    {"scan", 1, 0},     {"sort", 1, 0},       {"copy", 1, 0},
        {"transpose", 1, 0}, {"concat", 1, 0},   {"resize", 1, 0}};
    struct vector vector = ONE_OF(seed, VECTORS);
    uint64_t rows = pick(seed, 60), columns = pick(seed, 3000);
    return (struct sample){text_printf("\"op\": \"%s\", \"rows\": %d, \"columns\": %d", vector.name,
                                       (int)rows, (int)columns),
                           0, vector.inputs * rows * columns, vector.weights * columns,
                           rows * (strcmp(vector.name, "reduce") == 0 ? 1 : columns)};
}

static struct sample sample_attention(uint64_t *seed) {
    uint64_t queries = pick(seed, 120), keys = pick(seed, 700), size = pick(seed, 96);
    uint64_t shared = pick(seed, 5), heads = shared * pick(seed, 3), value = pick(seed, 96);
    return (struct sample){
        text_printf("\"op\": \"attention\", \"queries\": %d, \"keys\": %d, \"heads\": %d, "
                    "\"kv_heads\": %d, \"head_dim\": %d, \"value_dim\": %d",
                    (int)queries, (int)keys, (int)heads, (int)shared, (int)size, (int)value),
        heads * queries * keys * (size + value), heads * queries * size,
        shared * keys * (size + value), heads * queries * value};
}

static struct sample sample_any(uint64_t *seed) {
    static struct sample (*const SAMPLERS[])(uint64_t *) = {sample_matmul,     sample_window,
                                                            sample_transposed, sample_vector,
                                                            sample_vector,     sample_attention};
    return ONE_OF(seed, SAMPLERS)(seed);
}

static void require_at_most(double value, double bound, const char *what, const char *workload) {
    if (value > bound)
        stop_test(__FILE__, __LINE__, "%s: %.0f is above %.0f in %s", what, value, bound, workload);
}

static void check_roofs(const struct profile *profile, const char *workload) {
    const struct machine *machine = &profile->machine;
    const struct row *row = &profile->regions.items[1].row;
    double cycles = (double)row->core_cycles;
    const struct {
        const char *amount;
        double peak;
    } roofs[] = {{AMOUNT_MACS, machine->macs_per_cycle},
                 {AMOUNT_VECTOR_OPS, machine->vector_ops_per_cycle},
                 {AMOUNT_EXT_LOAD_BYTES, machine->ext_read_bytes_per_cycle},
                 {AMOUNT_EXT_STORE_BYTES, machine->ext_write_bytes_per_cycle}};
    for (size_t i = 0; i < COUNT_OF(roofs); i++)
        require_at_most((double)total_amount(profile, roofs[i].amount), roofs[i].peak * cycles,
                        roofs[i].amount, workload);
    require_at_most((double)(total_amount(profile, AMOUNT_OCM_LOAD_BYTES) +
                             total_amount(profile, AMOUNT_OCM_STORE_BYTES)),
                    machine->ocm_bytes_per_cycle * cycles, "OCM bytes", workload);
    if (!isnan(machine->dram_bytes_per_cycle))
        require_at_most((double)(total_amount(profile, AMOUNT_EXT_LOAD_BYTES) +
                                 total_amount(profile, AMOUNT_EXT_STORE_BYTES)),
                        machine->dram_bytes_per_cycle * (double)row->cycles, "DRAM bytes",
                        workload);
    assert_int_equal(metrics_breakdown(profile, row).unattributed, 0);
    assert_int_equal(row->core_cycles, row->cycles * machine->cores);
    assert_int_equal(row->cycles, total_cycles(profile));
    assert_false(row->outlived);
}

/* A copy of the whole run's sums, by name, since a profile does not outlive the next one. */
static const char *fingerprint(const struct profile *profile) {
    json_t *sums = keep_json(json_object());
    for (uint32_t i = 0; i < profile->measures.count; i++) {
        const struct measure *measure = &profile->measures.items[i];
        int64_t sum = tallies_get(&profile->regions.items[1].row.tallies, i);
        if (sum)
            json_object_set_new(sums, text_printf("%d %s", measure->kind, measure->name),
                                json_integer(sum));
    }
    return keep(json_dumps(sums, JSON_SORT_KEYS));
}

static void run_trial(uint64_t seed) {
    static const struct type {
        const char *name;
        double bytes;
    } TYPES[] = {{"int8", 1},         {"int8", 1}, {"int4", 0.5},
                 {"int4/32", 0.5625}, {"bf16", 2}, {"int32", 4}};
    static const char *const OCMS[] = {"40kB", "256kB", "300kB", "2MB", "16MB"};
    bool emits = seed % 4 == 0;
    struct sample sample = sample_any(&seed);
    struct type input = ONE_OF(&seed, TYPES), weights = ONE_OF(&seed, TYPES);
    struct type output = ONE_OF(&seed, TYPES);
    const char *settings[] = {
        text_printf("cores=%u", pick(&seed, 13)),
        text_printf("pe_rows=%u", 3 + pick(&seed, 29)),
        text_printf("pe_columns=%u", 3 + pick(&seed, 13)),
        text_printf("macs_per_pe=%u", 3 + pick(&seed, 29)),
        text_printf("pe_register_bytes=%u", 512 * pick(&seed, 8)),
        text_printf("ocm_bytes=%s", ONE_OF(&seed, OCMS)),
        text_printf("ext_read_gbps=%u", pick(&seed, 80)),
        text_printf("ext_write_gbps=%u", pick(&seed, 80)),
        text_printf("page_instructions=%u", 8 * pick(&seed, 128)),
        random_below(&seed, 2) ? "classes.mac.blocks=true" : "classes.mac.blocks=false",
        random_below(&seed, 2) ? text_printf("dram_gbps=%u", pick(&seed, 200)) : NULL,
        NULL};
    struct trial trial = {
        .text = text_printf("[{%s, \"dtype\": \"%s\", \"input\": \"%s\", \"output\": \"%s\"}]",
                            sample.keys, weights.name, input.name, output.name),
        .settings = settings};
    const struct profile *profile = simulate(trial);
    assert_int_equal(total_amount(profile, AMOUNT_MACS), sample.macs);
    require_at_most(floor((double)sample.inputs * input.bytes) +
                        floor((double)sample.weights * weights.bytes),
                    (double)total_amount(profile, AMOUNT_EXT_LOAD_BYTES), "needed", trial.text);
    require_at_most(floor((double)sample.outputs * output.bytes),
                    (double)total_amount(profile, AMOUNT_EXT_STORE_BYTES), "made", trial.text);
    check_roofs(profile, trial.text);

    if (emits) {
        const char *sums = fingerprint(profile);
        profile = simulate((struct trial){.text = emitted(trial), .settings = settings});
        assert_string_equal(fingerprint(profile), sums);
    }
}

static void any_operator_on_any_machine(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < TRIALS; seed++)
        run_trial(seed);
}

/* Each trial takes a random machine, and raises one of its resources through all its steps. */
static void more_of_anything_is_at_most_a_twentieth_slower(void **state) {
    (void)state;
    enum { SWEEPS = 64, STEPS = 5 };
    static const struct {
        const char *key;
        unsigned values[STEPS];
    } RESOURCES[] = {{"cores", {1, 3, 4, 7, 16}},
                     {"ocm_bytes", {65536, 131072, 300000, 1048576, 8388608}},
                     {"macs_per_pe", {4, 8, 12, 16, 64}},
                     {"pe_rows", {4, 8, 12, 16, 32}},
                     {"ext_read_gbps", {6, 12, 24, 48, 96}},
                     {"ext_write_gbps", {6, 12, 24, 48, 96}},
                     {"ocm_bytes_per_cycle", {32, 64, 128, 256, 512}},
                     {"dram_gbps", {12, 24, 48, 96, 4000}}};
    for (uint64_t sweep = 0; sweep < SWEEPS; sweep++) {
        uint64_t seed = sweep, raised = sweep % COUNT_OF(RESOURCES);
        const char *settings[COUNT_OF(RESOURCES) + 1] = {0};
        struct trial trial = {.text = text_printf("[{%s}]", sample_any(&seed).keys),
                              .settings = settings};
        for (size_t i = 0; i < COUNT_OF(RESOURCES); i++)
            settings[i] =
                text_printf("%s=%u", RESOURCES[i].key, ONE_OF(&seed, RESOURCES[i].values));
        double least = INFINITY;
        for (size_t step = 0; step < STEPS; step++) {
            settings[raised] =
                text_printf("%s=%u", RESOURCES[raised].key, RESOURCES[raised].values[step]);
            double cycles = (double)total_cycles(simulate(trial));
            require_at_most(cycles, 1.05 * least, settings[raised], trial.text);
            least = MIN(least, cycles);
            /* Plans are ranked by this estimate, so it must follow the engine. */
            if (step == 0)
                assert_near(planned_cycles(trial) / cycles, 1, 0.05);
        }
    }
}

/* Large enough for several tiles in every direction, with a ragged one at each end. */
static void large_products_are_exact_in_any_ocm(void **state) {
    (void)state;
    const char *text = "Layer,M,N,K\nbig,1301,2099,4999";
    int64_t loaded = INT64_MAX;
    static const char *const OCMS[] = {"ocm_bytes=256kB", "ocm_bytes=2MB", "ocm_bytes=64MB"};
    for (size_t i = 0; i < COUNT_OF(OCMS); i++) {
        const struct profile *profile = simulate(
            (struct trial){.text = text, .machine = "qc-u", .settings = WORDS(OCMS[i], "cores=1")});
        assert_int_equal(total_amount(profile, AMOUNT_MACS), 1301LL * 2099 * 4999);
        assert_int_equal(total_amount(profile, AMOUNT_EXT_STORE_BYTES), 1301 * 2099);
        assert_true(total_amount(profile, AMOUNT_EXT_LOAD_BYTES) < loaded);
        loaded = total_amount(profile, AMOUNT_EXT_LOAD_BYTES);
        check_roofs(profile, text);
    }
    assert_int_equal(loaded, (1301 + 2099) * 4999);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_operator_on_any_machine),
        cmocka_unit_test(more_of_anything_is_at_most_a_twentieth_slower),
        cmocka_unit_test(large_products_are_exact_in_any_ocm)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Every operator, given random inputs and attributes, gives shapes within the limits or an error
 * that names the node; and what passes is lowered or refused. The sanitizers watch the arithmetic.
 */
#include "base/buffer.h"
#include "sim/machines.h"
#include "sim/workload/workload.h"
#include "tests/sim/onnx_reading.h"

enum { TRIES = 25 };

#define PICK(seed, table) (table)[random_below(seed, COUNT_OF(table))]

static const char *const DOMAINS[] = {
#define STANDARD(name, ...) "",
#define MICROSOFT(name, ...) "com.microsoft.",
#include "sim/workload/onnx/operator_table.h"
};

static const char *const ATTRIBUTES[] = {"axis",
                                         "axes",
                                         "perm",
                                         "keepdims",
                                         "kernel_shape",
                                         "strides",
                                         "pads",
                                         "dilations",
                                         "group",
                                         "ceil_mode",
                                         "output_shape",
                                         "output_padding",
                                         "num_heads",
                                         "kv_num_heads",
                                         "q_num_heads",
                                         "to",
                                         "blocksize",
                                         "batch_dims",
                                         "transA",
                                         "transB",
                                         "transBatchA",
                                         "K",
                                         "N",
                                         "bits",
                                         "hidden_size",
                                         "channels_last",
                                         "layout",
                                         "onesided",
                                         "inverse",
                                         "start",
                                         "end",
                                         "split",
                                         "scales",
                                         "shape"};

static void put_numbers(struct buffer *text, uint64_t *seed, uint64_t count) {
    static const char *const USUAL[] = {"0", "1", "1", "2", "2", "-1"};
    static const char *const ODD[] = {"3", "-2", "2000000000", "9223372036854775807",
                                      "-9223372036854775807"};
    for (uint64_t i = 0; i < count; i++)
        buffer_printf(text, "%s%s", i ? "," : "",
                      random_below(seed, 8) ? PICK(seed, USUAL) : PICK(seed, ODD));
}

static void put_input(struct buffer *text, uint64_t *seed, uint64_t index, uint64_t usual_rank) {
    static const uint64_t SIZES[] = {2, 2, 2, 2, 2, 2, 2, 1, 1, 4, 0, 2000000000};
    bool is_constant = random_below(seed, 2);
    uint64_t rank = random_below(seed, 2) ? usual_rank : random_below(seed, is_constant ? 2 : 6),
             count = 1;
    buffer_printf(text, "%s v%d %s[", is_constant ? "const" : "input", (int)index,
                  is_constant ? "int64" : "float");
    for (uint64_t axis = 0; axis < rank; axis++) {
        uint64_t size = SIZES[random_below(seed, COUNT_OF(SIZES) - is_constant)];
        buffer_printf(text, "%s%d", axis ? "," : "", (int)size);
        count *= size;
    }
    buffer_append_text(text, is_constant ? "] = " : "]");
    put_numbers(text, seed, is_constant ? count : 0);
    buffer_append_text(text, "\n");
}

static void put_model(struct buffer *text, uint64_t *seed, enum onnx_operator type) {
    uint64_t inputs = 1 + random_below(seed, random_below(seed, 2) ? 3 : 9),
             rank = random_below(seed, 5);
    for (uint64_t i = 0; i < inputs; i++)
        put_input(text, seed, i, rank);
    buffer_printf(text, "node: y%s = %s%s(v0", random_below(seed, 8) ? "" : ", z", DOMAINS[type],
                  onnx_operator_name(type));
    for (uint64_t i = 1; i < inputs; i++)
        buffer_printf(text, random_below(seed, 8) ? ",v%d" : ", ", (int)i);
    buffer_append_text(text, ") equation=\"...a,a...\"");
    for (uint64_t left = random_below(seed, COUNT_OF(ATTRIBUTES)); left > 0; left--) {
        buffer_printf(text, " %s=[", PICK(seed, ATTRIBUTES));
        put_numbers(text, seed, random_below(seed, 5));
        buffer_append_text(text, "]");
    }
    buffer_append_text(text, "\noutput y");
}

static bool is_lowered(const char *path, const struct machine *machine) {
    static struct workload workload;
    struct source source;
    struct error error;
    assert_ok(source_open(&source, path, &error));
    bool ok = workload_read(&workload, &source, machine, (struct workload_options){0}, &error);
    if (!ok)
        assert_contains(error.message, path);
    workload_release(&workload);
    source_close(&source);
    return ok;
}

static void any_node_is_inferred_or_refused_by_name(void **state) {
    (void)state;
    uint64_t seed = 23;
    size_t accepted = 0, lowered = 0;
    struct machine machine;
    struct error error;
    machine_init(&machine);
    assert_ok(machines_load(&machine, "qc-p", &error));
    for (size_t i = 0; i < (size_t)TRIES * ONNX_OPERATOR_COUNT; i++) {
        struct buffer text = {0};
        put_model(&text, &seed, (enum onnx_operator)(i / TRIES));
        struct reading reading = reading_of(onnx_write("model.onnx", buffer_text(&text)), "",
                                            (struct workload_options){0});
        if (reading.ok)
            assert_ok(onnx_value_check(reading.model.outputs.items[0], &error));
        else if (!strstr(reading.error.message, "model.onnx: input \""))
            assert_contains(reading.error.message, "model.onnx: node \"node\" (");
        accepted += reading.ok;
        lowered += reading.ok && is_lowered("model.onnx", &machine);
        reading_release(&reading);
        buffer_release(&text);
    }
    machine_release(&machine);
    assert_true(accepted > (size_t)TRIES * ONNX_OPERATOR_COUNT / 4 && lowered > accepted / 8);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(any_node_is_inferred_or_refused_by_name)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* ONNX's own tests, from Debian's libonnx-testdata or the folder that ONNX_TEST_DATA names. Each
 * output must have the type and the shape of the real one; and its elements, where they are folded.
 * Each case must then run.
 */
#include <glob.h>
#include <math.h>

#include "base/bytes.h"
#include "tests/sim/onnx_lowered.h"
#include "tests/sim/onnx_reading.h"
#include "tests/support/run.h"

struct tally {
    size_t exact, bounded, folded, refused, wrong, simulated;
    bool has_passed[ONNX_OPERATOR_COUNT];
};

/* A second graph in a file merges with the first, and a second name replaces the first. So a stored
 * tensor can be appended to a model as an initializer, under a new name if that is not NULL. */
static bool append_tensor(struct buffer *model, const char *path, const char *name) {
    enum { MODEL_GRAPH = 7 << 3 | 2, GRAPH_INITIALIZER = 5 << 3 | 2, TENSOR_NAME = 8 << 3 | 2 };
    if (!file_exists(path))
        return false;
    struct buffer tensor = {0}, graph = {0};
    size_t size;
    const char *bytes = read_file(path, &size);
    buffer_append(&tensor, bytes, size);
    if (name) {
        bytes_put_varint(&tensor, TENSOR_NAME);
        bytes_put_string(&tensor, name, strlen(name));
    }
    bytes_put_varint(&graph, GRAPH_INITIALIZER);
    bytes_put_string(&graph, tensor.bytes, tensor.size);
    bytes_put_varint(model, MODEL_GRAPH);
    bytes_put_string(model, graph.bytes, graph.size);
    buffer_release(&tensor);
    buffer_release(&graph);
    return true;
}

/* Inputs from `first_constant` on become constants, since shape arguments are among them. */
static const char *write_case(const char *folder, int first_constant) {
    bool has_named_inputs = !strstr(folder, "/pytorch-");
    struct buffer model = {0};
    size_t size;
    const char *bytes = read_file(text_printf("%s/model.onnx", folder), &size);
    buffer_append(&model, bytes, size);
    const char *data = text_printf("%s/test_data_set_0", folder);
    for (int i = first_constant;
         has_named_inputs && append_tensor(&model, text_printf("%s/input_%d.pb", data, i), NULL);)
        i++;
    for (int i = 0;
         append_tensor(&model, text_printf("%s/output_%d.pb", data, i), text_printf("real %d", i));)
        i++;
    write_bytes("case.onnx", model.bytes, model.size);
    buffer_release(&model);
    return "case.onnx";
}

/* Our inputs and outputs are tensors of numbers. These cases have sequences or optionals there, or
 * text or 2-bit integers; or they use Scan as it was before opset 9; or their files hold bfloat16
 * as uint16. */
static bool is_out_of_scope(const char *name) {
    static const char *const PARTS[] = {"_sequence",     "_seq",     "_opt", "string", "STRING",
                                        "test_scan_sum", "BFLOAT16", "INT2", "int2"};
    for (size_t i = 0; i < COUNT_OF(PARTS); i++)
        if (strstr(name, PARTS[i]) && !strstr(name, "sequence_model") &&
            !strstr(name, "_seq_length"))
            return true;
    return false;
}

static bool needs_constants(const struct error *error) {
    return strstr(error->message, "depends on") || strstr(error->message, "--dim");
}

/* The case runs with as many of its inputs left as data as its shapes allow, unless it has no work.
 */
static void simulate_case(struct tally *tally, const char *folder) {
    enum { MOST_CASE_INPUTS = 4 };
    struct error error;
    const char *path = text_printf("%s/model.onnx", folder);
    const struct graph *graph = graph_of_file(path, &error);
    for (int data = MOST_CASE_INPUTS; !graph && data >= 0 && needs_constants(&error); data--)
        graph = graph_of_file(path = write_case(folder, data), &error);
    if (graph) {
        /* One of PyTorch's pools has a window of 591 × 791, which the default machine refuses. */
        assert_runs(path, graph, strstr(folder, "/pytorch-") ? WORDS("ocm_bytes=8MB") : NULL);
        tally->simulated++;
    } else if (!strstr(error.message, "nothing to run") && !is_out_of_scope(strrchr(folder, '/'))) {
        print_error("%s: %s\n", folder, error.message);
        tally->wrong++;
    }
}

static bool agrees(const struct onnx_value *ours, const struct onnx_value *real) {
    bool ok = ours->type == real->type && ours->shape.rank == real->shape.rank;
    for (int axis = 0; ok && axis < real->shape.rank; axis++)
        ok = ours->is_upper_bound ? ours->shape.sizes[axis] >= real->shape.sizes[axis]
                                  : ours->shape.sizes[axis] == real->shape.sizes[axis];
    for (int64_t i = 0; ok && ours->numbers && real->numbers && i < onnx_elements(&real->shape);
         i++)
        ok = !(fabs(ours->numbers[i] - real->numbers[i]) >
               (ONNX_TYPES[real->type].is_float ? 1e-6 + 1e-2 * fabs(real->numbers[i]) : 0));
    return ok;
}

static void check_case(struct tally *tally, const char *folder) {
    const char *name = strrchr(folder, '/') + 1;
    struct reading reading = reading_of(write_case(folder, 0), "", (struct workload_options){0});
    const struct onnx_model *model = &reading.model;
    bool ok = reading.ok && model->outputs.count > 0, is_bound = false, is_folded = false;
    for (size_t i = 0; ok && i < model->outputs.count; i++) {
        const struct onnx_value *ours = model->outputs.items[i];
        const struct onnx_value *real = reading_find(&reading, text_printf("real %zu", i));
        if (!(ok = real && agrees(ours, real)))
            error_set(&reading.error, "output %zu is %s, not %s", i, describe_value(ours),
                      real ? describe_value(real) : "absent");
        is_bound |= ours->is_upper_bound;
        is_folded |= ours->numbers && real && real->numbers;
    }
    for (size_t i = 0; ok && i < model->nodes.count; i++)
        tally->has_passed[model->nodes.items[i]->type] = true;
    tally->folded += ok && is_folded;
    if (ok) {
        ++*(is_bound ? &tally->bounded : &tally->exact);
        simulate_case(tally, folder);
    } else if (strstr(reading.error.message, " is not supported") || is_out_of_scope(name)) {
        tally->refused++;
    } else {
        print_error("%s: %s\n", name, reading.error.message);
        tally->wrong++;
    }
    reading_release(&reading);
}

static struct tally check_suite(const char *suite) {
    const char *root = getenv("ONNX_TEST_DATA");
    struct tally tally = {0};
    glob_t folders = {0};
    glob(text_printf("%s/%s/test_*", root ? root : "/usr/share/libonnx-testdata/data", suite), 0,
         NULL, &folders);
    if (folders.gl_pathc == 0)
        skip_for_want_of("libonnx-testdata");
    for (size_t i = 0; i < folders.gl_pathc; i++)
        check_case(&tally, folders.gl_pathv[i]);
    size_t operators = 0;
    for (size_t i = 0; i < ONNX_OPERATOR_COUNT; i++)
        operators += tally.has_passed[i];
    print_message("%s: of %zu cases, %zu are exact (%zu folded), %zu bounded and %zu unsupported; "
                  "%zu operators; %zu simulated\n",
                  suite, folders.gl_pathc, tally.exact, tally.folded, tally.bounded, tally.refused,
                  operators, tally.simulated);
    globfree(&folders);
    assert_int_equal(tally.wrong, 0);
    return tally;
}

/* The least counts are those of ONNX 1.12. */
static void node_tests_agree(void **state) {
    (void)state;
    struct tally tally = check_suite("node");
    assert_true(tally.exact >= 866 && tally.bounded >= 14 && tally.folded >= 214);
}

static void models_from_pytorch_agree(void **state) {
    (void)state;
    assert_int_equal(check_suite("pytorch-converted").refused, 0);
    assert_int_equal(check_suite("pytorch-operator").refused, 0);
}

static void small_models_with_sequences_agree(void **state) {
    (void)state;
    assert_true(check_suite("simple").exact >= 15);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(node_tests_agree),
        cmocka_unit_test(models_from_pytorch_agree),
        cmocka_unit_test(small_models_with_sequences_agree),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

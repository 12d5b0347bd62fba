/* Any graph that a reader can build is printed as a list that reads back to the same program. */
#include "cli/qtrace/workload_json.h"
#include "sim/machines.h"
#include "sim/workload/regions.h"
#include "tests/support/random.h"
#include "tests/support/run.h"

enum { SEEDS = 150, MOST_STEPS = 24 };

struct maker {
    uint64_t seed;
    struct graph *graph;
};

static uint64_t below(struct maker *maker, uint64_t bound) {
    return random_below(&maker->seed, bound);
}

static bool one_in(struct maker *maker, uint64_t bound) {
    return below(maker, bound) == 0;
}

/* Names repeat, and look like kinds and like the ids that a printed list makes. */
static struct text make_name(struct maker *maker) {
    static const char *const NAMES[] = {"",      "",         "a",       "b", "relu",
                                        "add#1", "matmul#0", "x/\"y\"", "é"};
    return text_of(one_in(maker, 2) ? NAMES[below(maker, COUNT_OF(NAMES))]
                                    : text_printf("n%d", (int)below(maker, 1000)));
}

static struct storage make_storage(struct maker *maker) {
    struct storage storage = storage_of((enum data_type)(1 + below(maker, TYPE_COUNT - 1)));
    if (one_in(maker, 5)) {
        storage.scale_bits = 4 << below(maker, 4);
        storage.scale_group = 16U << below(maker, 4);
    }
    return storage;
}

/* The outputs need not follow from the other sizes, as in a window folded from three dimensions. */
static struct sliding_window make_window(struct maker *maker) {
    struct sliding_window window;
    uint64_t sizes[sizeof window / sizeof(uint64_t)];
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        sizes[i] = 1 + below(maker, 4);
    memcpy(&window, sizes, sizeof window);
    window.height *= 2;
    window.gaps_down *= one_in(maker, 3);
    window.gaps_across *= one_in(maker, 3);
    return window;
}

/* Most matrices have 8 × 16 elements, so that many operators fuse and many tensors line up. */
static struct operation make_operation(struct maker *maker) {
    uint64_t groups = 1 + below(maker, 2);
    struct operation operation = {.kind = (enum operator_kind)below(maker, OPERATOR_KIND_COUNT),
                                  .batch = 1 + one_in(maker, 6),
                                  .rows = one_in(maker, 6) ? 3 : 8,
                                  .columns = 16,
                                  .depth = 16,
                                  .channels = 2 * groups,
                                  .filters = 3 * groups,
                                  .groups = groups,
                                  .queries = 4,
                                  .heads = 2 * groups,
                                  .kv_heads = 2,
                                  .head_size = 8};
    operation.window = make_window(maker);
    operation.keys = 1 + below(maker, 9);
    operation.value_size = 4 * below(maker, 3);
    operation.sliding_window = below(maker, 3);
    operation.causal = one_in(maker, 2);
    operation.input = make_storage(maker);
    operation.weights = one_in(maker, 2) ? operation.input : make_storage(maker);
    operation.output = one_in(maker, 2) ? operation.input : make_storage(maker);
    return operation;
}

static void add_operator(struct maker *maker) {
    struct operator_spec spec = {.name = make_name(maker)};
    spec.operation = make_operation(maker);
    spec.weight_count = one_in(maker, 3) ? below(maker, 999) : USUAL_WEIGHT_COUNT;
    spec.input_count = below(maker, spec.operation.kind == OPERATOR_CONCAT ? MOST_INPUTS + 1 : 3);
    size_t count = maker->graph->operators.count;
    for (size_t i = 0; i < spec.input_count; i++) {
        if (count > 0 && !one_in(maker, 4))
            spec.inputs[i] = edge_from((tensor_id)(i == 0 ? count - 1 : below(maker, count)));
        else
            spec.inputs[i].from = one_in(maker, 2) ? FROM_WEIGHTS : FROM_EXTERNAL;
        spec.operation.input_elements[i] = one_in(maker, 6) ? 16 : 0;
    }
    struct error error;
    tensor_id output;
    assert_ok(graph_add(maker->graph, &spec, &output, &error));
    if (one_in(maker, 8))
        graph_mark_output(maker->graph, output);
}

static void make_graph(struct maker *maker) {
    struct graph *graph = maker->graph;
    struct error error;
    for (uint64_t steps = below(maker, MOST_STEPS); steps > 0; steps--) {
        if (one_in(maker, 5)) {
            struct group_spec group = {.name = make_name(maker)};
            group.repeats = 1 + one_in(maker, 3);
            group.drawn = one_in(maker, 2);
            group.shares_weights = one_in(maker, 2);
            assert_ok(graph_open_group(graph, group, &error));
        } else if (graph->open_group && one_in(maker, 3)) {
            graph_close_group(graph);
        } else {
            add_operator(maker);
        }
    }
    add_operator(maker);
    while (graph->open_group)
        graph_close_group(graph);
}

static const char *list_of(const struct workload *workload) {
    struct error error;
    struct buffer text = {0};
    assert_ok(workload_json(workload, &text, &error));
    const char *list = text_printf("%s", buffer_text(&text));
    buffer_release(&text);
    return list;
}

static const char *program_of(struct workload *workload) {
    struct error error;
    FILE *file = fopen("program", "w");
    require(file);
    assert_ok(workload_plan(workload, &error) && workload_print(workload, file, NULL, &error));
    require(fclose(file) == 0);
    return read_file("program", NULL);
}

static void assert_same_operator(const struct graph *made, const struct graph *read, tensor_id id) {
    const struct graph_operator *a = &made->operators.items[id], *b = &read->operators.items[id];
    struct operation operation = a->operation;
    operation.weights = b->operation.weights; /* those that matter are compared by input */
    assert_memory_equal(&operation, &b->operation, sizeof operation);
    assert_int_equal(a->input_count, b->input_count);
    assert_memory_equal(a->inputs, b->inputs, sizeof a->inputs);
    for (size_t input = 0; input < a->input_count; input++)
        require(storage_equals(graph_input_storage(made, id, input),
                               graph_input_storage(read, id, input)));
    require(a->is_output == b->is_output && a->states_inputs == b->states_inputs);
}

/* Returns how many operators were fused. */
static size_t check_seed(uint64_t seed, const struct machine *machine) {
    struct error error;
    struct workload made, read;
    struct workload_options options = {.iterations = 1 + seed % 3};
    assert_ok(workload_read(&made, NULL, machine, options, &error));
    fusion_release(&made.fusion);
    graph_release(&made.graph);
    make_graph(&(struct maker){seed, &made.graph});
    made.options.no_fuse = seed % 7 == 0;
    assert_ok(fusion_init(&made.fusion, &made.graph, !made.options.no_fuse, &error) &&
              regions_name_kernels(&made, &error));

    struct source source;
    assert_ok(source_open(&source, write_text("list", list_of(&made)), &error) &&
              workload_read(&read, &source, machine, options, &error));
    size_t count = made.graph.operators.count, fused = 0;
    assert_int_equal(read.graph.operators.count, count);
    assert_int_equal(read.graph.macs, made.graph.macs);
    assert_int_equal(read.graph.weight_count, made.graph.weight_count);
    assert_memory_equal(read.fusion.links, made.fusion.links, count * sizeof *made.fusion.links);
    for (tensor_id id = 0; id < count; id++) {
        assert_same_operator(&made.graph, &read.graph, id);
        fused += !fusion_is_head(&made.fusion, id);
    }
    assert_string_equal(program_of(&read), program_of(&made));
    workload_release(&made);
    workload_release(&read);
    source_close(&source);
    return fused;
}

static void any_graph_is_printed_as_a_list_with_the_same_program(void **state) {
    (void)state;
    struct error error;
    struct machine machine;
    machine_init(&machine);
    assert_ok(machines_load(&machine, DEFAULT_MACHINE, &error));
    size_t fused = 0;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        assert_ok(machine_set(&machine, seed % 2 ? "cores=1" : "cores=4", &error));
        fused += check_seed(seed, &machine);
    }
    require(fused >= SEEDS / 10);
    machine_release(&machine);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_graph_is_printed_as_a_list_with_the_same_program),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

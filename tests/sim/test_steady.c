/* Skipping changes no event. The expected events are those of a run that skips nothing, and for
 * runs too long for that, figures worked out by hand. */
#include <inttypes.h>

#include "base/hash.h"
#include "format/trace/cursor.h"
#include "format/trace/scan.h"
#include "sim/machines.h"
#include "tests/sim/simulated.h"

enum { MOST_CORES = 4, PROGRAM_TRIALS = 150, LISTING_TRIALS = 30, GRAPH_TRIALS = 25 };

#define ONE_OF(seed, table) (table)[random_below(seed, COUNT_OF(table))]

/* Every field of every event, in order, with the repeats expanded. */
struct timeline {
    const struct trace *trace;
    uint64_t hashes[MOST_CORES], repeats;
};

static bool hash_block(void *context, unsigned worker, const struct block *block,
                       struct error *error) {
    (void)worker;
    struct timeline *timeline = context;
    uint64_t *hash = &timeline->hashes[block->summary.core];
    timeline->repeats += block->summary.repeats;
    struct cursor cursor;
    cursor_init(&cursor, timeline->trace, block);
    while (cursor_next(&cursor))
        for (size_t i = 0; i < cursor.count; i++)
            *hash = *hash * 31 + hash_bytes(&cursor.events[i], sizeof cursor.events[i]);
    return cursor_finish(&cursor, error);
}

static struct timeline read_timeline(void) {
    struct error error;
    struct source source;
    struct trace trace;
    struct timeline timeline = {.trace = &trace};
    assert_ok(source_open(&source, "trial.qtr", &error) && trace_open(&trace, &source, &error) &&
              trace_scan(&trace, &(struct trace_scan){&timeline, .visit = hash_block, .threads = 1},
                         &error));
    trace_close(&trace);
    source_close(&source);
    timeline.trace = NULL;
    return timeline;
}

static const char *keep_text(struct buffer *buffer) {
    const char *text = text_printf("%s", buffer_text(buffer));
    buffer_release(buffer);
    return text;
}

static const char *describe_profile(const struct profile *profile) {
    struct buffer text = {0};
    for (size_t region = 0; region < profile->regions.count; region++) {
        const struct row *row = &profile->regions.items[region].row;
        buffer_printf(&text, "\n%" PRId64 ":", row->cycles);
        for (uint32_t measure = 0; measure < profile->measures.count; measure++)
            buffer_printf(&text, " %" PRId64, tallies_get(&row->tallies, measure));
    }
    return keep_text(&text);
}

/* Gives whether anything was skipped. */
static bool check_both_ways(struct trial trial) {
    const char *profile = describe_profile(simulate(trial));
    struct timeline skipped = read_timeline();
    trial.no_skip = true;
    const char *whole_profile = describe_profile(simulate(trial));
    struct timeline whole = read_timeline();
    assert_int_equal(whole.repeats, 0);
    if (memcmp(skipped.hashes, whole.hashes, sizeof whole.hashes) != 0 ||
        strcmp(profile, whole_profile) != 0) {
        for (const char *const *setting = trial.settings; setting && *setting; setting++)
            print_error("--set %s ", *setting);
        fprintf(stderr, "--iterations %" PRIu64 "\n%s", trial.options.iterations, trial.text);
        stop_test(__FILE__, __LINE__, "skipping changed the events");
    }
    return skipped.repeats > 0;
}

/* From 1 to `most`, and small as often as large. */
static unsigned pick(uint64_t *seed, unsigned most) {
    most >>= random_below(seed, 6);
    return 1 + (unsigned)random_below(seed, MAX(most, 1));
}

struct setting_range {
    const char *key;
    unsigned most;
};

static void pick_machine(uint64_t *seed, unsigned cores, const char *settings[16]) {
    static const struct setting_range KEYS[] = {{"classes.multiply.latency", 400},
                                                {"classes.dma_store.latency", 3000},
                                                {"classes.flow_load.latency", 900},
                                                {"classes.random.units.RAU", 90},
                                                {"queues.tensors.depth", 9},
                                                {"queues.qls.depth", 9},
                                                {"page_instructions", 40},
                                                {"instruction_pages", 4},
                                                {"retire_cycles", 300},
                                                {"dram_gbps", 100}};
    *settings++ = text_printf("cores=%u", cores);
    for (size_t i = 0; i < COUNT_OF(KEYS); i++)
        if (random_below(seed, 2))
            *settings++ = text_printf("%s=%u", KEYS[i].key, 4 * (i < 3) + pick(seed, KEYS[i].most));
    if (random_below(seed, 2))
        *settings++ = "classes.mac.blocks=false";
    *settings = NULL;
}

struct writer {
    uint64_t *seed;
    struct buffer text;
    unsigned cores;
};

static void write_instruction(struct writer *writer) {
    static const char *const PLAIN[] = {"add r1, r2, r3",
                                        "mul r2, r1, r1",
                                        "mul r3, r4, r4",
                                        "add.8 r4, r3, r1",
                                        "add.16 r5, r5, r5",
                                        "add p0, p0, 4",
                                        "cp r1, [p0]",
                                        "add s1, s1, 1",
                                        "ql r4",
                                        "qs r2",
                                        "rau.load r3, r1",
                                        "mac r0, r1, r2, steps=9",
                                        "nop",
                                        "div r6, r2, r1",
                                        "kernel",
                                        "nnb north, r1"};
    static const char *const TRANSFERS[][2] = {{"dma.load", "wait ext_load,"},
                                               {"dma.store", "wait ext_store,"},
                                               {"ocm.load", "wait load,"},
                                               {"flow.load", "bar"}};
    uint64_t *seed = writer->seed;
    if (random_below(seed, 3)) {
        buffer_printf(&writer->text, "%s\n", ONE_OF(seed, PLAIN));
        return;
    }
    const char *const *transfer = ONE_OF(seed, TRANSFERS);
    if (random_below(seed, 5))
        buffer_printf(&writer->text, "%s %u\n", transfer[0],
                      pick(seed, random_below(seed, 3) ? 300 : 2000000));
    if (random_below(seed, 2))
        buffer_printf(&writer->text, "%s %u\n", transfer[1], pick(seed, 8) - 1);
}

/* Its loops multiply to at most `passes`. */
static void write_block(struct writer *writer, unsigned passes, unsigned depth, bool all_cores) {
    uint64_t *seed = writer->seed;
    for (uint64_t left = 1 + random_below(seed, 5); left > 0; left--) {
        uint64_t choice = random_below(seed, depth < 4 ? 12 : 6);
        unsigned count = pick(seed, passes), core = (unsigned)random_below(seed, writer->cores);
        if (choice == 0 && all_cores) {
            buffer_append_text(&writer->text, "sync\n");
            continue;
        }
        if (choice < 6) {
            write_instruction(writer);
            continue;
        }
        if (choice == 6)
            buffer_printf(&writer->text, "region r%u\n", core);
        else if (choice == 7)
            buffer_printf(&writer->text, "cores %u-%u\n", core / 2, core);
        else
            buffer_printf(&writer->text, "%s %u\n", choice == 8 ? "repeat" : "loop", count);
        write_block(writer, choice > 7 ? passes / count : passes, depth + 1,
                    all_cores && choice != 7);
        buffer_append_text(&writer->text, "end\n");
    }
}

static void assembly_gives_the_same_events(void **state) {
    (void)state;
    unsigned skipped = 0;
    for (uint64_t trial = 0; trial < PROGRAM_TRIALS; trial++) {
        uint64_t seed = trial;
        struct writer writer = {&seed, .cores = 1 + (unsigned)random_below(&seed, 3)};
        const char *settings[16];
        pick_machine(&seed, writer.cores, settings);
        unsigned iterations = random_below(&seed, 3) ? 1 : pick(&seed, 40);
        buffer_append_text(&writer.text, "kernel\nadd r1, r1, r1\n");
        write_block(&writer, 1000 / iterations, 0, true);
        skipped += check_both_ways((struct trial){.text = keep_text(&writer.text),
                                                  .settings = settings,
                                                  .options.iterations = iterations});
    }
    assert_true(skipped > PROGRAM_TRIALS / 3);
}

/* What the two types of core in the sample machine can run. Flags may join any two of their pipes.
 */
static const struct piped_type {
    const char *cores[3], *pipes[4], *instructions[6];
} PIPED_TYPES[] = {
    {{"cube", "cube", "0"},
     {"scalar", "mte2", "mac", "fixpipe"},
     {"load ", "load ", "mmad cycles=", "mmad cycles=", "result ", "launch cycles="}},
    {{"vector", "1", "2"},
     {"scalar", "mte2", "vec", "mte3"},
     {"load ", "load transfer=out ", "vadd ops=", "vadd cycles=", "store ", "launch cycles="}},
};

static void write_piped_block(struct writer *writer, const struct piped_type *type, unsigned passes,
                              unsigned depth);

/* A flag that is set up to three times ahead, and that a loop waits for and sets again. */
static void write_buffered_loop(struct writer *writer, const struct piped_type *type,
                                const char *flag, unsigned passes, unsigned depth) {
    unsigned buffers = 1 + (unsigned)random_below(writer->seed, 3),
             count = pick(writer->seed, passes);
    buffer_printf(&writer->text, "repeat %u\nset %s\nend\nrepeat %u\nwait %s\n", buffers, flag,
                  count, flag);
    write_piped_block(writer, type, passes / count, depth + 1);
    buffer_printf(&writer->text, "set %s\nend\nrepeat %u\nwait %s\nend\n", flag, buffers, flag);
}

/* With no `type`, all cores run it. */
static void write_piped_block(struct writer *writer, const struct piped_type *type, unsigned passes,
                              unsigned depth) {
    uint64_t *seed = writer->seed;
    struct buffer *text = &writer->text;
    for (uint64_t left = 1 + random_below(seed, type ? 5 : 3); left > 0; left--) {
        uint64_t choice = random_below(seed, depth < 4 ? 12 : 8);
        unsigned count = choice == 9 ? pick(seed, passes) : 1;
        if (choice == 8 || choice == 9) {
            buffer_printf(text, choice == 8 ? "region r%u\n" : "repeat %u\n", count);
            write_piped_block(writer, type, passes / count, depth + 1);
            buffer_append_text(text, "end\n");
        } else if (!type && choice < 2) {
            buffer_append_text(text, "sync\n");
        } else if (!type) {
            const struct piped_type *chosen = &ONE_OF(seed, PIPED_TYPES);
            buffer_printf(text, "cores %s\n", ONE_OF(seed, chosen->cores));
            write_piped_block(writer, chosen, passes, depth + 1);
            buffer_append_text(text, "end\n");
        } else if (choice < 5) {
            const char *instruction = ONE_OF(seed, type->instructions);
            buffer_printf(text, "%s%u\n", instruction,
                          pick(seed, random_below(seed, 9) ? 400 : 40000));
        } else {
            const char *producer = ONE_OF(seed, type->pipes), *consumer = ONE_OF(seed, type->pipes);
            const char *flag = text_printf("%s %s %u", producer, consumer, choice < 8 ? 9 : depth);
            if (choice < 8)
                buffer_printf(text, "set %s\nwait %s\n", flag, flag);
            else
                write_buffered_loop(writer, type, flag, passes, depth);
        }
    }
}

static void pipes_give_the_same_events(void **state) {
    (void)state;
    static const struct setting_range KEYS[] = {{"pipes.mte2.depth", 9},
                                                {"pipes.mac.depth", 9},
                                                {"pipes.vec.depth", 9},
                                                {"classes.load.latency", 2000},
                                                {"classes.mmad.latency", 300},
                                                {"classes.store.startup", 90},
                                                {"classes.vadd.issue", 40},
                                                {"retire_cycles", 300},
                                                {"dram_gbps", 200}};
    unsigned skipped = 0;
    for (uint64_t trial = 0; trial < PROGRAM_TRIALS; trial++) {
        uint64_t seed = trial;
        struct writer writer = {.seed = &seed};
        const char *settings[16] = {"cores=1", "classes.launch.latency=0"}, **next = settings + 2;
        for (size_t i = 0; i < COUNT_OF(KEYS); i++)
            if (random_below(&seed, 2))
                *next++ = text_printf("%s=%u", KEYS[i].key, pick(&seed, KEYS[i].most));
        unsigned iterations = random_below(&seed, 2) ? 1 : pick(&seed, 60);
        buffer_append_text(&writer.text, "load 1\n");
        write_piped_block(&writer, NULL, 600 / iterations, 0);
        skipped +=
            check_both_ways((struct trial){.text = keep_text(&writer.text),
                                           .machine = source_path("samples/own_machine/duo.json"),
                                           .settings = settings,
                                           .options.iterations = iterations});
    }
    assert_true(skipped > PROGRAM_TRIALS / 4);
}

static void listings_give_the_same_events(void **state) {
    (void)state;
    static const char *const LINES[] = {"v_add_f32 v0, v1, v2",
                                        "v_mul_f32 v1, v0, v3",
                                        "v_rcp_f32 v3, v4",
                                        "v_fma_f64 v[6:7], v[6:7], v[0:1], v[2:3]",
                                        "s_add_u32 s0, s0, s1",
                                        "global_load_dword v4, v[8:9], off",
                                        "global_store_dword v[8:9], v1, off",
                                        "ds_read_b32 v2, v10",
                                        "s_waitcnt vmcnt(3)",
                                        "s_waitcnt lgkmcnt(0)"};
    unsigned skipped = 0;
    for (uint64_t trial = 0; trial < LISTING_TRIALS; trial++) {
        uint64_t seed = trial;
        bool is_region = random_below(&seed, 2);
        const char *text = is_region ? "# LLVM-MCA-BEGIN\n" : "";
        for (unsigned left = pick(&seed, 40); left > 0; left--)
            text = text_printf("%s%s\n", text, ONE_OF(&seed, LINES));
        skipped += check_both_ways(
            (struct trial){.text = text_printf("%s%s", text, is_region ? "# LLVM-MCA-END\n" : ""),
                           .machine = "gfx1010",
                           .options.iterations = 200 + pick(&seed, 500)});
    }
    assert_true(skipped > LISTING_TRIALS / 2);
}

static const char *pick_operator(uint64_t *seed) {
    unsigned a = pick(seed, 150), b = pick(seed, 150), c = pick(seed, 300);
    switch (random_below(seed, 3)) {
    case 0:
        return text_printf("\"op\": \"matmul\", \"m\": %u, \"n\": %u, \"k\": %u", a, b, c);
    case 1:
        return text_printf("\"op\": \"softmax\", \"rows\": %u, \"columns\": %u", a, c);
    default:
        return text_printf("\"op\": \"add\", \"rows\": %u, \"columns\": %u", a, c);
    }
}

/* Operators have no sites, so their slices are merged. */
static void operators_and_layers_give_the_same_events(void **state) {
    (void)state;
    unsigned skipped = 0;
    for (uint64_t trial = 0; trial < GRAPH_TRIALS; trial++) {
        uint64_t seed = trial;
        const char *settings[16], *first = pick_operator(&seed), *second = pick_operator(&seed);
        pick_machine(&seed, 1 + (unsigned)random_below(&seed, MOST_CORES), settings);
        unsigned layers = 1 + (unsigned)random_below(&seed, 6), inner = pick(&seed, 8);
        const char *text =
            text_printf("{\"operators\": [{%s}, {\"name\": \"layer\", \"repeat\": %u, "
                        "\"operators\": [{%s, \"repeat\": %u}, {%s}]}]}",
                        first, layers, second, inner, first);
        skipped += check_both_ways((struct trial){
            .text = text, .settings = settings, .options.iterations = pick(&seed, 12)});
    }
    assert_true(skipped > GRAPH_TRIALS / 2);
}

/* Each pass here has more events than a repeat or a clip may hold, since its port falls behind. */
static void what_does_not_fit_in_a_repeat_is_unrolled(void **state) {
    (void)state;
    assert_true(
        check_both_ways((struct trial){.text = "repeat 3\nrepeat 70000\nflow.load 4kB\nend\nbar\n"
                                               "loop 500\nadd r1, r1, r1\nend\nend\n",
                                       .settings = WORDS("cores=2")}));
}

/* The store holds one of four places in a queue. The loads go quicker once it has ended. */
static void a_skip_ends_where_a_long_transfer_leaves_a_shared_queue(void **state) {
    (void)state;
    assert_true(check_both_ways((struct trial){
        .text = "dma.store 2MB\nloop 3000\ndma.load 1\nend\n", .settings = WORDS("cores=1")}));
}

static int64_t cycles_of(const char *text, const char *const *settings, uint64_t iterations) {
    return total_cycles(simulate(
        (struct trial){.text = text, .settings = settings, .options.iterations = iterations}));
}

/* None of these would end in a lifetime without skipping. */
static void huge_loops_take_their_exact_cycles(void **state) {
    (void)state;
    const int64_t million = 1000000, trillion = million * million;
    /* A loop of n passes of b cycles takes 1 + n × (b + 3) − 2. */
    assert_int_equal(
        cycles_of("loop 1000000\nloop 1000000\nadd r1, r1, r1\nend\nend\n", WORDS("cores=1"), 1000),
        1000 * (million * (4 * million - 1 + 3) - 1));
    /* Core 1 takes 3 cycles to the barrier and through it, and core 0 waits. */
    assert_int_equal(cycles_of("cores 1\nnop\nnop\nend\nsync\n", NULL, (uint64_t)trillion),
                     3 * trillion);
    /* The cores are in loops of their own, of different lengths. */
    assert_int_equal(cycles_of("cores 0\nrepeat 1000000000000\nsync\nend\nend\n"
                               "cores 1\nrepeat 1000000000000\nnop\nsync\nend\nend\n",
                               WORDS("cores=2"), 1),
                     2 * trillion);
    /* Three loads are in flight, and each takes 1,000 cycles after 3 on the port: the period is
     * three passes. */
    const char *const *three = WORDS("queues.qls.depth=3", "classes.queue_load.latency=1000");
    const char *loads = "repeat 999999999999\nql r1\nend\n";
    int64_t short_run = cycles_of("repeat 6\nql r1\nend\n", three, 1);
    int64_t period = cycles_of("repeat 9\nql r1\nend\n", three, 1) - short_run;
    assert_int_equal(cycles_of(loads, three, 1), short_run + (trillion - 7) / 3 * period);
}

/* The store takes 2^21 × 1,000 cycles on its port, and ends 200 cycles after it began to issue. */
static void a_long_transfer_does_not_hold_up_skipping(void **state) {
    (void)state;
    static const char *const BODIES[] = {"add r1, r1, r1\n", "add r1, r1, r1\nsync\n",
                                         "dma.load 1\nwait ext_load\n"};
    const char *const *slow = WORDS("cores=2", "ext_write_gbps=0.001");
    int64_t alone = cycles_of("dma.store 2MB\n", slow, 1);
    assert_true(alone > 1999999999);
    for (size_t i = 0; i < COUNT_OF(BODIES); i++) {
        const char *hidden = text_printf("dma.store 2MB\nrepeat 9000000\n%send\n", BODIES[i]);
        assert_int_equal(cycles_of(hidden, slow, 1), alone);
        const char *loop = text_printf("repeat 100000000000\n%send\n", BODIES[i]);
        assert_int_equal(cycles_of(text_printf("dma.store 2MB\n%s", loop), slow, 1),
                         4 + cycles_of(loop, slow, 1));
        size_t size;
        read_file("trial.qtr", &size);
        assert_true(size < 20000);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(assembly_gives_the_same_events),
        cmocka_unit_test(pipes_give_the_same_events),
        cmocka_unit_test(listings_give_the_same_events),
        cmocka_unit_test(operators_and_layers_give_the_same_events),
        cmocka_unit_test(what_does_not_fit_in_a_repeat_is_unrolled),
        cmocka_unit_test(a_skip_ends_where_a_long_transfer_leaves_a_shared_queue),
        cmocka_unit_test(huge_loops_take_their_exact_cycles),
        cmocka_unit_test(a_long_transfer_does_not_hold_up_skipping),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

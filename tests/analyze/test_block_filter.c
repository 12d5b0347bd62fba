#include <fnmatch.h>
#include <qtrace.h>

#include "analyze/scope/block_filter.h"
#include "tests/support/support.h"

enum { BLOCKS = 100, MOST_DEPTH = 3 };

/* One block for each nest of regions, and the names and paths that are open in it. */
struct nests {
    const char *texts[BLOCKS][2 * MOST_DEPTH];
    struct source source;
    struct trace trace;
};

static const char *random_text(uint64_t *random, const char *const *bits, size_t count) {
    const char *text = "";
    for (uint64_t left = 1 + random_below(random, 4); left > 0; left--)
        text = text_printf("%s%s", text, bits[random_below(random, count)]);
    return text;
}

static void open_trace(struct nests *nests) {
    struct error error;
    assert_ok(source_open(&nests->source, "nests.qtr", &error));
    assert_ok(trace_open(&nests->trace, &nests->source, &error));
}

static void close_trace(struct nests *nests) {
    trace_close(&nests->trace);
    source_close(&nests->source);
}

static bool *sift(const struct nests *nests, const char *glob) {
    struct error error;
    bool *needed = filter_blocks(&nests->trace, &(struct globs){&glob, 1, 1}, &error);
    assert_ok(needed);
    return keep(needed);
}

static void record_random_nests(struct nests *nests, uint64_t *random) {
    static const char *const BITS[] = {"a", "b", "ab", "c", "/", "[", "]", "\\", "*", "卷"};
    qtrace_writer *writer = qtrace_open("nests.qtr", NULL, NULL);
    for (uint32_t block = 0; block < BLOCKS; block++) {
        qtrace_core *core = qtrace_get_core(writer, block);
        const char **texts = nests->texts[block];
        for (size_t depth = 0; depth < MOST_DEPTH; depth++) {
            const char *name = texts[2 * depth] = random_text(random, BITS, COUNT_OF(BITS));
            texts[2 * depth + 1] = depth ? text_printf("%s/%s", texts[2 * depth - 1], name) : name;
            qtrace_begin(core, qtrace_define(writer, QTRACE_REGION, name), depth);
        }
        for (size_t depth = 0; depth < MOST_DEPTH; depth++)
            qtrace_end(core, 9);
    }
    require(qtrace_close(writer, NULL));
}

static void no_block_that_is_needed_is_dropped(void **state) {
    (void)state;
    static const char *const BITS[] = {"a", "b",  "c",  "/",    "*",    "*",    "?",          "[",
                                       "]", "\\", "卷", "[a/]", "[]b]", "[!a]", "[[:alpha:]]"};
    size_t matches = 0, dropped = 0;
    for (uint64_t seed = 0, random = 0; seed < 4; seed++) {
        struct nests nests;
        record_random_nests(&nests, &random);
        open_trace(&nests);
        for (size_t i = 0; i < 500; i++) {
            const char *glob = i < BLOCKS ? nests.texts[i][i % COUNT_OF(nests.texts[i])]
                                          : random_text(&random, BITS, COUNT_OF(BITS));
            const bool *needed = sift(&nests, glob);
            for (size_t block = 0; block < BLOCKS; block++) {
                dropped += !needed[block];
                for (size_t j = 0; j < COUNT_OF(nests.texts[block]); j++) {
                    const char *text = nests.texts[block][j];
                    bool match = strcmp(glob, text) == 0 || fnmatch(glob, text, 0) == 0;
                    matches += match;
                    if (match && !needed[block])
                        fail_msg("'%s' matches '%s'", glob, text);
                }
            }
        }
        close_trace(&nests);
    }
    assert_true(matches > 1000 && dropped > 1000);
}

static void only_the_blocks_of_a_region_are_kept(void **state) {
    (void)state;
    qtrace_writer *writer = qtrace_open("nests.qtr", NULL, NULL);
    qtrace_core *core = qtrace_get_core(writer, 0);
    for (uint64_t layer = 0; layer < 12; layer++) {
        const char *name = text_printf("layer%d", (int)layer);
        qtrace_begin(core, qtrace_define(writer, QTRACE_REGION, name), 10 * layer);
        require(qtrace_flush_core(core, NULL));
        qtrace_begin(core, qtrace_define(writer, QTRACE_REGION, "mlp"), 10 * layer);
        qtrace_end(core, 10 * layer + 5);
        qtrace_end(core, 10 * layer + 5);
        require(qtrace_flush_core(core, NULL));
    }
    require(qtrace_close(writer, NULL));
    static const struct {
        const char *glob, *kept;
    } CASES[] = {
        {"layer1", "..##...................."}, {"layer1*", "..##................####"},
        {"*1", "..##..................##"},     {"layer1/mlp", "...#...................."},
        {"*/m?p", ".#.#.#.#.#.#.#.#.#.#.#.#"},  {"ayer1", "........................"},
    };
    struct nests nests;
    open_trace(&nests);
    assert_int_equal(nests.trace.catalog.blocks.count, 24);
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const bool *needed = sift(&nests, CASES[i].glob);
        for (size_t block = 0; block < 24; block++)
            assert_int_equal(needed[block], CASES[i].kept[block] == '#');
    }
    close_trace(&nests);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_block_that_is_needed_is_dropped),
        cmocka_unit_test(only_the_blocks_of_a_region_are_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

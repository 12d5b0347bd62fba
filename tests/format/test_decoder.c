/* The decoder, on blocks written here by the rules of docs/reference/trace_format.md. */
#include "format/trace/cursor.h"
#include "format/trace/repeats.h"
#include "tests/support/support.h"

enum { ROWS = 3 * DECODER_QUEUE, END = 0, BEGIN = 2, EXEC = 4, BUSY = 6, FOLLOWED = 1 };

static const struct source SOURCE = {.name = "made.qtr"};
static const struct trace TRACE = {.source = &SOURCE,
                                   .catalog = {.names = {[SPACE_REGION] = {.count = 1},
                                                         [SPACE_SLICE] = {.count = 2},
                                                         [SPACE_AMOUNT] = {.count = 1}},
                                               .slice_kinds = {EVENT_EXEC, EVENT_BUSY}}};

struct made {
    struct block block;
    struct repeat repeats[2];
    uint8_t planes[PLANES][ROWS];
};

static void set(struct made *made, enum column column, size_t row, uint64_t value) {
    for (unsigned byte = 0; byte < 8; byte++, value >>= 8) {
        made->planes[PLANE(column, byte)][row] = (uint8_t)value;
        if (value)
            made->block.widths[column] = MAX(made->block.widths[column], byte + 1);
    }
}

static void add_step(struct made *made, uint64_t code, uint64_t value, uint64_t offset) {
    size_t row = made->block.summary.steps++;
    set(made, COLUMN_CODE, row, code);
    set(made, COLUMN_VALUE, row, value);
    set(made, COLUMN_OFFSET, row, offset);
}

/* A region from cycle 10 holds `count` exec slices of `cycles` each, with an amount at the start of
 * each. Then comes a busy slice that started 3 cycles earlier, and the region's end. */
static struct made *make(size_t count, uint64_t cycles) {
    struct made *made = calloc(1, sizeof *made);
    assert_non_null(made);
    for (unsigned plane = 0; plane < PLANES; plane++)
        made->block.planes[plane] = made->planes[plane];
    made->block.summary = (struct block_summary){
        .last_cycle = 10 + count * cycles, .regions = 1, .amounts = (uint32_t)count};
    add_step(made, BEGIN, 0, 10);
    for (size_t i = 0; i < count; i++) {
        add_step(made, EXEC | FOLLOWED, cycles, 0);
        set(made, COLUMN_AMOUNT_CODE, i, CODE_FROM_STEP);
        set(made, COLUMN_AMOUNT_VALUE, i, i * cycles);
    }
    add_step(made, BUSY, 2, 5);
    add_step(made, END, 0, 0);
    return made;
}

/* Reads one kind at a time, and sums each kind's cycles and values. */
static bool sum_by_kind(const struct block *block, uint64_t cycles[EVENT_KINDS],
                        uint64_t values[EVENT_KINDS]) {
    struct decoder_memory memory;
    struct decoder decoder;
    struct event event;
    decoder_init(&decoder, &memory, &TRACE, block);
    while (!decoder_done(&decoder)) {
        while (decode_slice(&decoder, DATED, &event))
            cycles[event.kind] += event.cycle, values[event.kind] += event.value;
        while (decode_amount(&decoder, DATED, &event))
            cycles[event.kind] += event.cycle, values[event.kind] += event.value;
        if (decode_begin_or_end(&decoder, &event))
            cycles[event.kind] += event.cycle, values[event.kind] += event.value;
    }
    return decoder_finish(&decoder, &(struct error){0});
}

static void amounts_keep_their_cycles_past_a_full_queue_at_any_width(void **state) {
    (void)state;
    const uint64_t count = 2 * DECODER_QUEUE + 7, triangle = count * (count - 1) / 2;
    for (uint64_t length = 7; length < UINT64_C(1) << 44; length *= 200) {
        struct made *made = make(count, length);
        uint64_t cycles[EVENT_KINDS] = {0}, values[EVENT_KINDS] = {0};
        assert_true(sum_by_kind(&made->block, cycles, values));
        assert_int_equal(values[EVENT_EXEC], count * length);
        assert_int_equal(values[EVENT_AMOUNT], triangle * length);
        assert_int_equal(cycles[EVENT_AMOUNT], 10 * count + triangle * length);
        assert_int_equal(cycles[EVENT_BUSY], 10 + count * length - 3);
        assert_int_equal(cycles[EVENT_END], 10 + count * length);
        free(made);
    }
}

static void impossible_numbers_are_refused_in_either_order_of_reading(void **state) {
    (void)state;
    static const struct {
        enum column column;
        size_t row;
        uint64_t value;
    } FAULTS[] = {
        {COLUMN_CODE, 0, END},               /* an end with no begin */
        {COLUMN_VALUE, 0, 64},               /* an undefined region */
        {COLUMN_CODE, 1, 8 | FOLLOWED},      /* an undefined category */
        {COLUMN_AMOUNT_CODE, 0, 4},          /* an undefined amount */
        {COLUMN_CODE, 1, EXEC},              /* an amount that follows nothing */
        {COLUMN_CODE, 4, END | FOLLOWED},    /* a missing amount */
        {COLUMN_OFFSET, 4, 1},               /* an end after the last cycle */
        {COLUMN_OFFSET, 2, UINT64_MAX - 14}, /* a clock that wraps round */
    };
    for (size_t i = 0; i < COUNT_OF(FAULTS); i++) {
        struct made *made = make(2, 5);
        set(made, FAULTS[i].column, FAULTS[i].row, FAULTS[i].value);
        assert_false(
            sum_by_kind(&made->block, (uint64_t[EVENT_KINDS]){0}, (uint64_t[EVENT_KINDS]){0}));
        struct cursor cursor;
        cursor_init(&cursor, &TRACE, &made->block);
        while (cursor_next(&cursor))
            continue;
        assert_false(cursor_finish(&cursor, &(struct error){0}));
        free(made);
    }
}

/* Three passes of 100 cycles from cycle 10, each a region around two passes of a 4-cycle slice. */
static struct made *make_repeats(void) {
    static const uint64_t STEPS[][3] = {{END, 2, 10}, {BEGIN, 0, 0}, {END, 2, 1}, {EXEC, 4, 0},
                                        {END, 3, 0},  {END, 0, 0},   {END, 3, 0}};
    struct made *made = make(0, 0);
    made->block.summary =
        (struct block_summary){.last_cycle = 220, .regions = 1, .repeats = 2, .events = 12};
    for (size_t i = 0; i < COUNT_OF(STEPS); i++)
        add_step(made, STEPS[i][0], STEPS[i][1], STEPS[i][2]);
    made->block.repeats = made->repeats;
    made->repeats[0] = (struct repeat){.count = 3, .period = 100};
    made->repeats[1] = (struct repeat){.count = 2, .period = 5};
    return made;
}

static void a_reader_may_read_any_pass_or_skip_a_body(void **state) {
    (void)state;
    struct made *made = make_repeats();
    struct decoder decoder;
    struct decoder_memory memory;
    struct event event;
    repeats_measure(&TRACE, &made->block);
    assert_int_equal(made->repeats[0].last, 20);
    decoder_init(&decoder, &memory, &TRACE, &made->block);
    require(decode_repeat(&decoder, &event) && event.cycle == 10 && event.value == 3);
    decoder_seek_pass(&decoder, 1);
    require(decode_recorded(&decoder, DATED, &event) && event.cycle == 110);
    require(decode_repeat(&decoder, &event) && event.cycle == 111);
    decoder_skip_body(&decoder);
    require(decode_repeat(&decoder, &event) && event.kind == EVENT_REPEAT_END &&
            event.cycle == 120);
    decoder_skip_body(&decoder);
    require(decode_repeat(&decoder, &event) && event.cycle == 220 && decoder.depth == 0);
    assert_true(decoder_done(&decoder) && decoder_finish(&decoder, &(struct error){0}));
    free(made);
}

static void impossible_repeats_are_refused(void **state) {
    (void)state;
    static const struct {
        uint64_t count, period; /* of the outer repeat */
        size_t row;
        uint64_t code, value;
        uint64_t events;
    } FAULTS[] = {
        {3, 9, 3, EXEC, 4, 12},                 /* a body longer than its period */
        {4, 100, 3, EXEC, 4, 16},               /* a pass after the last cycle */
        {3, UINT64_C(1) << 63, 3, EXEC, 4, 12}, /* a last pass that wraps round */
        {3, 100, 3, EXEC, 4, 11},               /* a false count of events */
        {3, 100, 5, EXEC, 0, 12},               /* a region that is left open */
        {3, 100, 3, END, 0, 12},                /* a region that ends in an inner repeat */
        {3, 100, 6, EXEC, 0, 12},               /* a repeat that never ends */
        {3, 100, 0, END, 3, 12},                /* an end with no repeat */
        {3, 100, 3, END, 2, 12},                /* more repeats than the table has */
        {3, 100, 4, END, 4, 12},                /* an unknown value */
    };
    for (size_t i = 0; i < COUNT_OF(FAULTS); i++) {
        struct made *made = make_repeats();
        made->repeats[0] = (struct repeat){.count = FAULTS[i].count, .period = FAULTS[i].period};
        made->block.summary.events = FAULTS[i].events;
        set(made, COLUMN_CODE, FAULTS[i].row, FAULTS[i].code);
        set(made, COLUMN_VALUE, FAULTS[i].row, FAULTS[i].value);
        repeats_measure(&TRACE, &made->block);
        struct cursor cursor;
        cursor_init(&cursor, &TRACE, &made->block);
        assert_false(cursor_next(&cursor) || cursor_finish(&cursor, &(struct error){0}));
        free(made);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(amounts_keep_their_cycles_past_a_full_queue_at_any_width),
        cmocka_unit_test(impossible_numbers_are_refused_in_either_order_of_reading),
        cmocka_unit_test(a_reader_may_read_any_pass_or_skip_a_body),
        cmocka_unit_test(impossible_repeats_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "analyze/import/ascend/ascend_row.h"

#include <math.h>

/* Past these a counter is broken. Sound rows come near 1 on the first two, and to a few hundred
 * on the third: 2 GHz on some dozens of cores. */
enum { MOST_RATIO = 10, MOST_TIME_PER_DURATION = 2, MOST_CYCLES_PER_NANOSECOND = 10000 };
/* Counters start a little before a task and stop a little after it. */
enum { SLACK_NANOSECONDS = 10000 };

/* Beside the columns of cube and vector cores, a bare total_cycles can only be their sum. */
static bool has_side(const struct csv_reader *reader, size_t side) {
    bool may_be_sum = side == 0 && (csv_reader_has(reader, ascend_column(1, ASCEND_CYCLES)) ||
                                    csv_reader_has(reader, ascend_column(2, ASCEND_CYCLES)));
    return ascend_has_figures(reader, side, may_be_sum ? ASCEND_MEANS : ASCEND_FIGURES);
}

void ascend_plan_init(struct ascend_plan *plan, const struct csv_reader *reader) {
    *plan = (struct ascend_plan){.table = ascend_table(reader),
                                 .duration = ASCEND_DURATION_NS,
                                 .header_cells = reader->row.cells.count};
    while (plan->duration < ASCEND_DURATION_MS && !csv_reader_has(reader, plan->duration))
        plan->duration++;
    plan->sums_calls = plan->table == ASCEND_TASKS && !csv_reader_has(reader, ASCEND_NAME);
    bool with_cycles = false, without = false;
    for (size_t side = 0; side < ASCEND_SIDES; side++)
        if (has_side(reader, side))
            *(csv_reader_has(reader, ascend_column(side, ASCEND_CYCLES)) ? &with_cycles
                                                                         : &without) = true;
    plan->by_cycles = with_cycles && !without;
    plan->drops_cycles = with_cycles && without;
    for (size_t side = 0; side < ASCEND_SIDES; side++) {
        struct ascend_side_plan *own = &plan->sides[side];
        if (!has_side(reader, side))
            continue;
        for (enum ascend_figure figure = 0; figure < ASCEND_FIGURES; figure++)
            if (csv_reader_has(reader, ascend_column(side, figure)) &&
                (figure != ASCEND_CYCLES || plan->by_cycles))
                own->figures[own->count++] = figure;
    }
}

bool ascend_is_absent(struct text cell) {
    /* Most names and numbers are told at once from what msprof, pandas and spreadsheets write. */
    return cell.size == 0 ||
           (cell.size <= 4 && !text_is_digit(cell.bytes[cell.size - 1]) &&
            (text_equals(cell, text_of("N/A")) || text_match(cell, "NA|NaN|null")));
}

struct cells {
    const struct csv_reader *reader;
    enum ascend_verdict verdict; /* the worst so far */
    struct error *problem;
};

static void reject(struct cells *cells, enum ascend_verdict verdict, size_t column,
                   const char *problem) {
    if (verdict <= cells->verdict)
        return;
    cells->verdict = verdict;
    csv_reader_reject(cells->reader, column, problem, cells->problem);
}

/* The cell's number × 10^places, or NaN. */
static double read_number(struct cells *cells, size_t column, int places, bool is_count) {
    struct text cell = text_trim(csv_reader_text(cells->reader, column));
    if (ascend_is_absent(cell))
        return NAN;
    struct decimal number;
    enum decimal_status status =
        decimal_parse(cell, csv_reader_mark(cells->reader, column, is_count), &number);
    if (status == DECIMAL_OK) {
        number.exponent += places;
        return decimal_to_double(number);
    }
    bool fatal =
        status == DECIMAL_AMBIGUOUS || text_match(cell, ASCEND_LAYOUT.columns[column].spellings);
    reject(cells, fatal ? ASCEND_FATAL : ASCEND_DAMAGED, column, decimal_problem(status));
    return NAN;
}

static double read_figure(struct cells *cells, size_t side, size_t figure, double nanoseconds) {
    bool is_time = figure == ASCEND_TIME || figure >= ASCEND_FIGURES;
    size_t column = ascend_column(side, figure);
    int places = figure < ASCEND_MEANS ? 6 : is_time ? 3 : 0;
    double value = read_number(cells, column, places, places == 0);
    double longest = nanoseconds + SLACK_NANOSECONDS;
    double most = figure < ASCEND_RATIOS    ? MOST_RATIO * ASCEND_RATIO_UNIT
                  : figure == ASCEND_CYCLES ? MOST_CYCLES_PER_NANOSECOND * longest
                  : is_time                 ? MOST_TIME_PER_DURATION * longest
                                            : INFINITY;
    if (value < 0 || value > most || value >= 0x1p62)
        reject(cells, ASCEND_BROKEN_COUNTER, column,
               figure < ASCEND_RATIOS || value < 0 ? "no sound counter gives that"
                                                   : "that cannot fit in the task's duration");
    return value;
}

/* A block's printed ratios share the denominator of the whole task; its times are its own. */
static void take_ratios_from_times(struct cells *cells, size_t side, struct ascend_side *own) {
    double whole = read_figure(cells, side, ASCEND_TIME, NAN);
    for (size_t pipe = 0; pipe < ASCEND_PIPES && whole > 0; pipe++) {
        double time = read_figure(cells, side, ASCEND_FIGURES + pipe, NAN);
        if (!isnan(time))
            own->figures[pipe] = time / whole * ASCEND_RATIO_UNIT;
    }
}

static void read_side(struct cells *cells, const struct ascend_plan *plan, size_t side,
                      struct ascend_row *row) {
    struct ascend_side *own = &row->sides[side];
    if (plan->sides[side].count == 0)
        own->weight = NAN;
    else if (plan->by_cycles)
        own->weight = read_figure(cells, side, ASCEND_CYCLES, row->nanoseconds);
    else
        own->weight = plan->table == ASCEND_TASKS ? row->nanoseconds : 1;
    if (!(own->weight > 0))
        return;
    for (size_t i = 0; i < plan->sides[side].count; i++) {
        enum ascend_figure figure = plan->sides[side].figures[i];
        own->figures[figure] = figure == ASCEND_CYCLES
                                   ? own->weight
                                   : read_figure(cells, side, figure, row->nanoseconds);
    }
    if (plan->table == ASCEND_BLOCKS)
        take_ratios_from_times(cells, side, own);
}

/* Empty cells at the end may come and go, as long as the header's last cell has its own. */
static bool is_shifted(const struct ascend_plan *plan, const struct csv_reader *reader) {
    size_t width = csv_reader_width(reader);
    return width > reader->header_width ||
           (width < reader->header_width && reader->row.cells.count < plan->header_cells);
}

/* A spreadsheet fills a shifted row up with an empty cell. What then gives it away is a time where
 * a word or a count belongs. */
static bool is_padded(const struct ascend_plan *plan, const struct csv_reader *reader) {
    if (csv_reader_width(reader) == reader->header_width)
        return false;
    bool misplaced = text_is_digit(*csv_reader_text(reader, ASCEND_TASK_TYPE).bytes);
    for (size_t side = 0; side < ASCEND_SIDES && plan->by_cycles; side++) {
        size_t column = ascend_column(side, ASCEND_CYCLES);
        uint64_t cycles;
        misplaced |=
            decimal_parse_count(csv_reader_text(reader, column),
                                csv_reader_mark(reader, column, true), &cycles) == DECIMAL_FRACTION;
    }
    return misplaced;
}

enum ascend_verdict ascend_row_read(struct ascend_row *row, const struct ascend_plan *plan,
                                    const struct csv_reader *reader, struct error *problem) {
    if (is_shifted(plan, reader) || is_padded(plan, reader)) {
        error_set(problem, "the header has %zu cells and the row %zu, so %s", reader->header_width,
                  csv_reader_width(reader),
                  lines_cut(&reader->lines) ? "the file is cut short" : "its columns are shifted");
        csv_reader_locate(reader, problem);
        return ASCEND_DAMAGED;
    }
    struct cells cells = {reader, ASCEND_SOUND, problem};
    row->nanoseconds =
        read_number(&cells, plan->duration, 3 * (int)(plan->duration - ASCEND_DURATION_NS), false);
    if (row->nanoseconds < 0 || row->nanoseconds >= 0x1p62)
        reject(&cells, ASCEND_DAMAGED, plan->duration, "no task takes that long");
    double calls = plan->sums_calls ? read_number(&cells, ASCEND_CALLS, 0, true) : 1;
    if (!(calls >= 1 && calls <= UINT32_MAX && calls == trunc(calls)))
        reject(&cells, ASCEND_DAMAGED, ASCEND_CALLS, "that is no count of tasks");
    else
        row->calls = (int64_t)calls;
    row->weight = plan->sums_calls || isnan(row->nanoseconds) ? calls : fmax(row->nanoseconds, 1);
    for (size_t side = 0; side < ASCEND_SIDES; side++)
        read_side(&cells, plan, side, row);
    for (size_t side = 0; side < ASCEND_SIDES && cells.verdict != ASCEND_SOUND; side++)
        row->sides[side].weight = row->weight = 0;
    return cells.verdict;
}

#include "analyze/import/ascend/ascend_row.h"

#include <math.h>

/* A counter above these is broken. Good rows reach about 1 on the first two, and a few hundred on
 * the third (2 GHz on dozens of cores). */
enum { MOST_RATIO = 10, MOST_TIME_PER_DURATION = 2, MOST_CYCLES_PER_NANOSECOND = 10000 };
/* Counters start a little before a task and stop a little after it. */
enum { SLACK_NANOSECONDS = 10000 };

/* Beside the columns of cube and vector cores, a bare total_cycles can only be their sum. */
static bool has_core_type(const struct csv_reader *reader, size_t type) {
    bool may_be_sum = type == 0 && (csv_reader_has(reader, ascend_column(1, ASCEND_CYCLES)) ||
                                    csv_reader_has(reader, ascend_column(2, ASCEND_CYCLES)));
    return ascend_has_figures(reader, type, may_be_sum ? ASCEND_MEANS : ASCEND_FIGURES);
}

void ascend_header_init(struct ascend_header *header, const struct csv_reader *reader) {
    *header = (struct ascend_header){.table = ascend_table(reader),
                                     .duration = ASCEND_DURATION_NS,
                                     .header_cells = reader->row.cells.count};
    while (header->duration < ASCEND_DURATION_MS && !csv_reader_has(reader, header->duration))
        header->duration++;
    header->sums_calls = header->table == ASCEND_TASKS && !csv_reader_has(reader, ASCEND_NAME);
    bool with_cycles = false, without = false;
    for (size_t type = 0; type < ASCEND_CORE_TYPES; type++)
        if (has_core_type(reader, type))
            *(csv_reader_has(reader, ascend_column(type, ASCEND_CYCLES)) ? &with_cycles
                                                                         : &without) = true;
    header->by_cycles = with_cycles && !without;
    header->drops_cycles = with_cycles && without;
    for (size_t type = 0; type < ASCEND_CORE_TYPES; type++) {
        struct ascend_type_columns *own = &header->types[type];
        if (!has_core_type(reader, type))
            continue;
        for (enum ascend_figure figure = 0; figure < ASCEND_FIGURES; figure++)
            if (csv_reader_has(reader, ascend_column(type, figure)) &&
                (figure != ASCEND_CYCLES || header->by_cycles))
                own->figures[own->count++] = figure;
    }
}

bool ascend_is_absent(struct text cell) {
    /* The cheap tests come first, and rule out most names and numbers. */
    return cell.size == 0 ||
           (cell.size <= 4 && !text_is_digit(cell.bytes[cell.size - 1]) &&
            (text_equals(cell, text_of("N/A")) || text_match(cell, "NA|NaN|null")));
}

struct cells {
    const struct csv_reader *reader;
    enum ascend_row_status status; /* the worst so far */
    struct error *problem;
};

static void reject(struct cells *cells, enum ascend_row_status status, size_t column,
                   const char *problem) {
    if (status <= cells->status)
        return;
    cells->status = status;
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

static double read_figure(struct cells *cells, size_t type, size_t figure, double nanoseconds) {
    bool is_time = figure == ASCEND_TIME || figure >= ASCEND_FIGURES;
    size_t column = ascend_column(type, figure);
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
static void take_ratios_from_times(struct cells *cells, size_t type,
                                   struct ascend_type_figures *own) {
    double whole = read_figure(cells, type, ASCEND_TIME, NAN);
    for (size_t pipe = 0; pipe < ASCEND_PIPES && whole > 0; pipe++) {
        double time = read_figure(cells, type, ASCEND_FIGURES + pipe, NAN);
        if (!isnan(time))
            own->figures[pipe] = time / whole * ASCEND_RATIO_UNIT;
    }
}

static void read_core_type(struct cells *cells, const struct ascend_header *header, size_t type,
                           struct ascend_row *row) {
    struct ascend_type_figures *own = &row->types[type];
    if (header->types[type].count == 0)
        own->weight = NAN;
    else if (header->by_cycles)
        own->weight = read_figure(cells, type, ASCEND_CYCLES, row->nanoseconds);
    else
        own->weight = header->table == ASCEND_TASKS ? row->nanoseconds : 1;
    if (!(own->weight > 0))
        return;
    for (size_t i = 0; i < header->types[type].count; i++) {
        enum ascend_figure figure = header->types[type].figures[i];
        own->figures[figure] = figure == ASCEND_CYCLES
                                   ? own->weight
                                   : read_figure(cells, type, figure, row->nanoseconds);
    }
    if (header->table == ASCEND_BLOCKS)
        take_ratios_from_times(cells, type, own);
}

/* Empty cells at the end do not matter, as long as the row reaches the header's last column. */
static bool is_shifted(const struct ascend_header *header, const struct csv_reader *reader) {
    size_t width = csv_reader_width(reader);
    return width > reader->header_width ||
           (width < reader->header_width && reader->row.cells.count < header->header_cells);
}

/* The number in a column's cell or, with a `shift` of 1, in the cell before it; or NaN. */
static double number_at(const struct csv_reader *reader, size_t column, size_t shift) {
    struct text cell = text_trim(csv_reader_cell(reader, reader->places[column] - shift));
    struct decimal number;
    return cell.size > 0 &&
                   decimal_parse(cell, csv_reader_mark(reader, column, true), &number) == DECIMAL_OK
               ? decimal_to_double(number)
               : NAN;
}

/* Whether a core type's figures stand one column too early. Either its cycles have moved to the
 * column of its time, or a pipe's time and ratio agree only when read from the cells before. */
static bool has_moved_left(const struct ascend_header *header, const struct csv_reader *reader,
                           size_t type) {
    static const double AGREES = 0.005, DIFFERS = 0.02;
    double time = number_at(reader, ascend_column(type, ASCEND_TIME), 0);
    double cycles =
        header->by_cycles ? number_at(reader, ascend_column(type, ASCEND_CYCLES), 0) : NAN;
    if (cycles > floor(cycles) ||
        (cycles == 0 && time == floor(time) &&
         time > MOST_TIME_PER_DURATION * number_at(reader, ASCEND_DURATION_US, 0)))
        return true;
    for (size_t pipe = 0; pipe < ASCEND_PIPES && time > 0; pipe++) {
        size_t column = ascend_column(type, ASCEND_FIGURES + pipe);
        double figure = number_at(reader, column, 0);
        if (figure > DIFFERS && fabs(number_at(reader, column, 1) / time - figure) < AGREES &&
            fabs(figure / time - number_at(reader, ascend_column(type, pipe), 0)) > DIFFERS)
            return true;
    }
    return false;
}

/* A spreadsheet or a script fills up a row that lost a cell, with an empty cell or with N/A. */
static bool is_padded(const struct ascend_header *header, const struct csv_reader *reader) {
    if (!ascend_is_absent(csv_reader_cell(reader, reader->header_width - 1)))
        return false;
    bool misplaced = text_is_digit(*csv_reader_text(reader, ASCEND_TASK_TYPE).bytes);
    for (size_t type = 0; type < ASCEND_CORE_TYPES; type++)
        misplaced |= has_moved_left(header, reader, type);
    return misplaced;
}

enum ascend_row_status ascend_row_read(struct ascend_row *row, const struct ascend_header *header,
                                       const struct csv_reader *reader, struct error *problem) {
    bool wrong_width = is_shifted(header, reader);
    if (wrong_width || is_padded(header, reader)) {
        if (wrong_width)
            error_set(problem, "the header has %zu cells and the row %zu, so %s",
                      reader->header_width, csv_reader_width(reader),
                      lines_cut(&reader->lines) ? "the file is cut short"
                                                : "its columns are shifted");
        else
            error_set(problem,
                      "the row's figures do not fit their titles, so its columns are shifted");
        csv_reader_locate(reader, problem);
        return ASCEND_DAMAGED;
    }
    struct cells cells = {reader, ASCEND_GOOD, problem};
    row->nanoseconds = read_number(&cells, header->duration,
                                   3 * (int)(header->duration - ASCEND_DURATION_NS), false);
    if (row->nanoseconds < 0 || row->nanoseconds >= 0x1p62)
        reject(&cells, ASCEND_DAMAGED, header->duration, "no task takes that long");
    double calls = header->sums_calls ? read_number(&cells, ASCEND_CALLS, 0, true) : 1;
    if (!(calls >= 1 && calls <= UINT32_MAX && calls == trunc(calls)))
        reject(&cells, ASCEND_DAMAGED, ASCEND_CALLS, "that is no count of tasks");
    else
        row->calls = (int64_t)calls;
    row->weight = header->sums_calls || isnan(row->nanoseconds) ? calls : fmax(row->nanoseconds, 1);
    for (size_t type = 0; type < ASCEND_CORE_TYPES; type++)
        read_core_type(&cells, header, type, row);
    for (size_t type = 0; type < ASCEND_CORE_TYPES && cells.status != ASCEND_GOOD; type++)
        row->types[type].weight = row->weight = 0;
    return cells.status;
}

/* SCALE-Sim topologies: a CSV row for each convolution or matrix product. */
#include "sim/workload/readers.h"
#include "sim/workload/topology_header.h"
#include "sim/workload/window_axis.h"

/* A note may follow a row's last value with no separator between. A spreadsheet's error, such
 * as #REF!, is no note. */
static struct text before_note(struct text cell) {
    bool is_error = text_match(cell, "N/A|REF|DIV/0|VALUE|NAME|NUM|NULL");
    return text_trim(is_error ? cell : text_until(cell, '#'));
}

static struct text value_of(const struct csv_reader *reader, size_t column) {
    return before_note(csv_reader_text(reader, column));
}

static bool is_stated(const struct csv_reader *reader, size_t column) {
    return value_of(reader, column).size > 0;
}

static bool check_size(const struct csv_reader *reader, size_t column, uint64_t size,
                       struct error *error) {
    if (size == 0 && (column < COLUMN_PADDING || column > COLUMN_PADDING_ACROSS))
        return CSV_REJECT(reader, column, "it must be at least 1", error);
    return size <= LIMIT_DIMENSION ||
           CSV_REJECT(reader, column, "it must be at most 2,000,000,000", error);
}

static bool read_size(const struct csv_reader *reader, size_t column, uint64_t *size,
                      struct error *error) {
    struct text cell = value_of(reader, column);
    bool is_plain = decimal_take_digits(&cell, size) && cell.size == 0;
    return (is_plain || csv_reader_count(reader, column, size, error)) &&
           check_size(reader, column, *size, error);
}

/* An empty cell, or none, is 1. */
static bool read_factor(const struct csv_reader *reader, size_t column, uint64_t *factor,
                        struct error *error) {
    *factor = 1;
    return !is_stated(reader, column) || read_size(reader, column, factor, error);
}

/* Such as 3x5, (3, 5) or [3, 5]. */
static bool parse_pair(struct text cell, uint64_t pair[AXES]) {
    const char *end = text_take(&cell, "(") ? ")" : text_take(&cell, "[") ? "]" : "";
    cell = text_trim(cell);
    if (!decimal_take_digits(&cell, &pair[AXIS_DOWN]))
        return false;
    cell = text_trim(cell);
    if (!text_take(&cell, "x") && !text_take(&cell, "X") && !text_take(&cell, "×") &&
        !(*end && text_take(&cell, ",")))
        return false;
    cell = text_trim(cell);
    return decimal_take_digits(&cell, &pair[AXIS_ACROSS]) &&
           text_equals(text_trim(cell), text_of(end));
}

/* Picks a setting's column for one direction: that direction's own, or else the one for
 * both. SCALE-Sim's one stride, which serves both, may be headed "Stride Height". */
static size_t column_for(const struct csv_reader *reader, size_t both, size_t axis) {
    size_t own = both + 1 + axis;
    if (is_stated(reader, own))
        return own;
    if (csv_reader_has(reader, both))
        return both;
    return both == COLUMN_STRIDE ? COLUMN_STRIDE_DOWN : own;
}

static bool read_side(const struct csv_reader *reader, size_t both, size_t axis, uint64_t *size,
                      struct error *error) {
    size_t column = column_for(reader, both, axis);
    uint64_t pair[AXES];
    if (column != both || !parse_pair(value_of(reader, column), pair))
        return read_size(reader, column, size, error);
    *size = pair[axis];
    return check_size(reader, column, *size, error);
}

static bool states_side(const struct csv_reader *reader, size_t both, size_t axis) {
    return is_stated(reader, column_for(reader, both, axis));
}

static bool read_padding(const struct csv_reader *reader, size_t side, struct window_axis *axis,
                         struct error *error) {
    struct text cell = value_of(reader, column_for(reader, COLUMN_PADDING, side));
    uint64_t end = 0;
    if (text_match(cell, "same"))
        axis->padding = window_axis_same_padding(axis);
    else if (cell.size > 0 && !text_match(cell, "valid|none") &&
             !read_side(reader, COLUMN_PADDING, side, &end, error))
        return false;
    axis->padding += 2 * end;
    return true;
}

/* A stated output side shows the padding, or how the side was rounded. */
static bool pad_to_output(const struct csv_reader *reader, size_t side, struct window_axis *axis,
                          struct error *error) {
    uint64_t outputs;
    if (!read_side(reader, COLUMN_OUTPUT, side, &outputs, error))
        return false;
    uint64_t covered = window_axis_covered(axis, outputs);
    uint64_t most = states_side(reader, COLUMN_PADDING, side) ? axis->padding
                                                              : 2 * window_axis_same_padding(axis);
    if (covered + axis->stride <= axis->input + axis->padding ||
        covered >= axis->input + most + axis->stride)
        return CSV_REJECT(reader, column_for(reader, COLUMN_OUTPUT, side),
                          "the input, filter, stride and padding do not give that", error);
    axis->padding = MAX(covered, axis->input) - axis->input;
    return true;
}

static bool read_axis(const struct csv_reader *reader, size_t side, struct window_axis *axis,
                      struct error *error) {
    *axis = (struct window_axis){.dilation = 1};
    if (!read_side(reader, COLUMN_INPUT, side, &axis->input, error) ||
        !read_side(reader, COLUMN_FILTER, side, &axis->filter, error) ||
        !read_side(reader, COLUMN_STRIDE, side, &axis->stride, error) ||
        (states_side(reader, COLUMN_DILATION, side) &&
         !read_side(reader, COLUMN_DILATION, side, &axis->dilation, error)) ||
        !read_padding(reader, side, axis, error))
        return false;
    if (states_side(reader, COLUMN_OUTPUT, side))
        return pad_to_output(reader, side, axis, error);
    if (!window_axis_fits(axis))
        return CSV_REJECT(reader, column_for(reader, COLUMN_FILTER, side),
                          "it is more than the input's, counting dilation and padding", error);
    /* SCALE-Sim has no padding, and rounds up. That is to pad by just under a stride. */
    if (!states_side(reader, COLUMN_PADDING, AXIS_DOWN) &&
        !states_side(reader, COLUMN_PADDING, AXIS_ACROSS))
        axis->padding = axis->stride - 1;
    return true;
}

/* A type's name in an operator list, or that of PyTorch, Keras or ONNX. */
static bool read_kind(const struct csv_reader *reader, bool has_convolutions,
                      enum operator_kind *kind, struct error *error) {
    enum operator_kind usual = has_convolutions ? OPERATOR_CONVOLUTION : OPERATOR_MATMUL;
    if (!is_stated(reader, COLUMN_TYPE))
        *kind = usual;
    else if (!operator_kind_find(value_of(reader, COLUMN_TYPE), kind) ||
             *kind > (has_convolutions ? OPERATOR_AVERAGE_POOL : OPERATOR_CONVOLUTION))
        return CSV_REJECT(reader, COLUMN_TYPE,
                          "these columns cannot describe it; write a JSON list of operators",
                          error);
    /* Either may be written in the other's columns. */
    if (*kind == OPERATOR_MATMUL || *kind == OPERATOR_CONVOLUTION)
        *kind = usual;
    return true;
}

static bool read_convolution(const struct csv_reader *reader, struct operation *operation,
                             struct error *error) {
    struct window_axis axes[AXES];
    if (!read_axis(reader, AXIS_DOWN, &axes[AXIS_DOWN], error) ||
        !read_axis(reader, AXIS_ACROSS, &axes[AXIS_ACROSS], error) ||
        !read_size(reader, COLUMN_CHANNELS, &operation->channels, error) ||
        !read_size(reader, COLUMN_FILTERS, &operation->filters, error) ||
        !read_factor(reader, COLUMN_GROUPS, &operation->groups, error))
        return false;
    operation->window = window_of_axes(axes);
    uint64_t channels = operation->channels, filters = operation->filters;
    uint64_t groups = operation->groups;
    bool has_dp = strstr(csv_reader_text(reader, COLUMN_NAME).bytes, "DP") != NULL;
    if (operation->kind == OPERATOR_CONVOLUTION && !(has_dp && (groups == 1 || groups == channels)))
        return (channels % groups == 0 && filters % groups == 0) ||
               CSV_REJECT(reader, COLUMN_GROUPS, "it must divide the channels and the filters",
                          error);
    if (groups != 1 && groups != channels)
        return CSV_REJECT(reader, COLUMN_GROUPS, "this layer has a group for each channel", error);
    /* SCALE-Sim counts the filters of one channel, and frameworks those of all. */
    bool counts_all = operation->kind != OPERATOR_CONVOLUTION || groups > 1;
    if (counts_all && filters % channels == 0)
        operation->filters /= channels;
    if (operation->kind == OPERATOR_CONVOLUTION)
        operation->kind = OPERATOR_DEPTHWISE;
    operation->groups = 1;
    return operation->kind == OPERATOR_DEPTHWISE || operation->filters == 1 ||
           CSV_REJECT(reader, COLUMN_FILTERS, "a pool keeps its channels", error);
}

static bool read_product(const struct csv_reader *reader, struct operation *operation,
                         struct error *error) {
    uint64_t heads, groups;
    if (!read_size(reader, COLUMN_M, &operation->rows, error) ||
        !read_size(reader, COLUMN_N, &operation->columns, error) ||
        !read_size(reader, COLUMN_K, &operation->depth, error) ||
        !read_factor(reader, COLUMN_HEADS, &heads, error) ||
        !read_factor(reader, COLUMN_GROUPS, &groups, error))
        return false;
    if (groups > 1)
        return CSV_REJECT(reader, COLUMN_GROUPS,
                          "give one group's M, N and K, and head this column \"batch\"", error);
    operation->batch *= heads;
    return check_size(reader, COLUMN_HEADS, operation->batch, error);
}

static bool read_type(const struct csv_reader *reader, struct operation *operation,
                      struct error *error) {
    static const enum data_type BY_BITS[] = {TYPE_INT4, TYPE_INT8, TYPE_INT16, TYPE_INT32};
    struct text cell = value_of(reader, COLUMN_DTYPE);
    unsigned place = text_match(cell, "4|8|16|32");
    operation->input = storage_of(place ? BY_BITS[place - 1] : TYPE_INT8);
    return cell.size == 0 || place || storage_parse(&operation->input, cell, "", error) ||
           CSV_REJECT(reader, COLUMN_DTYPE, "it must be a type such as int8 or fp16", error);
}

static bool read_layer(struct workload *workload, const struct csv_reader *reader,
                       const struct topology_header *header, struct error *error) {
    struct text name = csv_reader_text(reader, COLUMN_NAME);
    struct operation operation = {0};
    uint64_t repeats;
    if (!read_kind(reader, header->has_convolutions, &operation.kind, error) ||
        !read_factor(reader, COLUMN_BATCH, &operation.batch, error) ||
        !(header->has_convolutions ? read_convolution : read_product)(reader, &operation, error) ||
        !read_factor(reader, COLUMN_REPEATS, &repeats, error) ||
        !read_type(reader, &operation, error))
        return false;
    if (name.size == 0)
        return CSV_FAIL(reader, error, "the layer has no name");
    struct operator_spec spec = {.name = name,
                                 .operation = operation,
                                 .weight_count = USUAL_WEIGHT_COUNT,
                                 .line = (uint32_t)reader->row.line};
    if (graph_add_repeated(&workload->graph, &spec, (struct group_spec){.repeats = repeats}, NULL,
                           error))
        return true;
    error_prefix(error, "%.*s", TEXT_SHOWN(name));
    csv_reader_locate(reader, error);
    return false;
}

/* The whole numbers in a row, from a place on and with nothing between them. */
static size_t count_numbers(const struct csv_reader *reader, size_t place) {
    size_t count = 0;
    uint64_t number;
    while (decimal_parse_count(csv_reader_cell(reader, place + count), '.', &number) == DECIMAL_OK)
        count++;
    return count;
}

/* A row with more numbers than a layer has sizes may not be what its header says. */
static bool check_unread_numbers(const struct csv_reader *reader,
                                 const struct topology_header *header, struct error *error) {
    enum { CONVOLUTION_SIZES = 7 };
    size_t numbers = count_numbers(reader, 1);
    if (numbers <= header->size_count)
        return true;
    for (size_t place = 2; place <= header->size_count + 1; place++) {
        struct text cell = csv_reader_cell(reader, place);
        if (cell.size == strlen("000") && cell.bytes[0] == '0')
            return CSV_FAIL(reader, error, "\"%s,%s\" is two cells; write sizes without separators",
                            csv_reader_cell(reader, place - 1).bytes, cell.bytes);
    }
    if (numbers < reader->header_width)
        return true;
    if (!header->has_convolutions && numbers == CONVOLUTION_SIZES)
        return CSV_FAIL(reader, error, "this is a convolution, but the header is of M, N and K");
    return CSV_FAIL(reader, error,
                    "the number %s has no column in the header; give it one, such as \"Batch\" or "
                    "\"Stride Width\"",
                    csv_reader_cell(reader, reader->header_width).bytes);
}

static bool check_unread_columns(const struct csv_reader *reader,
                                 const struct topology_header *header, struct error *error) {
    for (size_t i = 0; i < header->unread_columns.count; i++) {
        const struct unread_column *column = &header->unread_columns.items[i];
        if (column->may_change_work && before_note(csv_reader_cell(reader, column->place)).size > 0)
            return CSV_FAIL(reader, error,
                            "the column \"%s\" may change the layer's work, but is ambiguous or "
                            "repeated; rename it, as to \"Batch\", \"Padding\" or \"Note\"",
                            column->title);
    }
    return true;
}

/* A ratio may have no header. */
static bool note_sparsity(struct workload *workload, const struct csv_reader *reader,
                          const struct topology_header *header, struct error *error) {
    struct text ratio = csv_reader_has(reader, COLUMN_SPARSITY)
                            ? csv_reader_text(reader, COLUMN_SPARSITY)
                            : csv_reader_cell(reader, 1 + header->size_count);
    uint64_t kept, of;
    bool is_sparse = decimal_take_digits(&ratio, &kept) && text_take(&ratio, ":") &&
                     decimal_take_digits(&ratio, &of) && kept != of;
    return !is_sparse ||
           workload_note(workload, "sparsity saves nothing: this machine's MACs skip no zeros",
                         error);
}

/* One cell of text, such as "Block 2". One with more numbers is a layer with another separator. */
static bool is_heading(const struct csv_reader *reader) {
    struct text cell = csv_reader_cell(reader, 0);
    size_t numbers = 0;
    for (size_t i = 0; i < cell.size; i++)
        numbers += text_is_digit(cell.bytes[i]) && !text_is_digit(cell.bytes[i + 1]);
    return csv_reader_width(reader) == 1 && numbers < COLUMN_K - COLUMN_M + 1;
}

static bool read_row(struct workload *workload, const struct csv_reader *reader,
                     const struct topology_header *header, struct error *error) {
    if (is_heading(reader))
        return workload_note(workload, "a row with a name and no sizes is left out", error);
    if (text_match(csv_reader_text(reader, COLUMN_NAME), "total|totals|grand total"))
        return workload_note(workload, "a row of totals is not a layer, and is left out", error);
    return check_unread_numbers(reader, header, error) &&
           check_unread_columns(reader, header, error) &&
           read_layer(workload, reader, header, error) &&
           note_sparsity(workload, reader, header, error);
}

static bool read_layers(struct workload *workload, struct csv_reader *reader,
                        const struct topology_header *header, struct error *error) {
    while (csv_reader_next(reader, error))
        if (!read_row(workload, reader, header, error))
            return false;
    return !reader->failed &&
           (workload->graph.operators.count > 0 ||
            FAIL(error, "%s has a header but no layers", reader->lines.source->name));
}

bool topology_read(struct workload *workload, const struct source *source, bool *recognised,
                   struct error *error) {
    struct csv_reader reader;
    bool ok = csv_reader_open(&reader, source, &TOPOLOGY_LAYOUT, error);
    *recognised = !reader.headerless;
    struct topology_header header = {0};
    ok = ok && topology_header_read(&header, &reader, error) &&
         read_layers(workload, &reader, &header, error);
    free(header.unread_columns.items);
    csv_reader_close(&reader);
    return ok;
}

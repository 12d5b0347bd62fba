/* SCALE-Sim topologies: a CSV row for each convolution or matrix product, all in 8 bits. */
#include "format/text/csv_reader.h"
#include "sim/workload/readers.h"

enum column {
    COLUMN_NAME,
    COLUMN_HEIGHT,
    COLUMN_WIDTH,
    COLUMN_FILTER_HEIGHT,
    COLUMN_FILTER_WIDTH,
    COLUMN_CHANNELS,
    COLUMN_FILTERS,
    COLUMN_STRIDE,
    COLUMN_M,
    COLUMN_N,
    COLUMN_K,
    /* Further columns, which a file need not have. */
    COLUMN_STRIDE_ACROSS,
    COLUMN_SPARSITY,
    COLUMN_BATCH,
    COLUMN_GROUPS,
    COLUMN_DILATION,
    COLUMN_PADDING,
    COLUMNS
};

static const struct csv_column SPELLINGS[COLUMNS] = {
    {.spellings = "layer name|layer|name|layers|L"},
    {.spellings = "input height|IFMAP height|IFMAP H|IFM height|input H|height|IH"},
    {.spellings = "input width|IFMAP width|IFMAP W|IFM width|input W|width|IW"},
    {.spellings = "filter height|filter H|filt height|filt H|kernel height|FH|KH"},
    {.spellings = "filter width|filter W|filt width|filt W|kernel width|FW|KW"},
    {.spellings = "channels|channel|num channels|num channel|input channels|in channels|CH"},
    {.spellings = "filters|num filter|num filters|num filt|output channels|out channels"},
    {.spellings = "stride|strides|stride height|stride H"},
    {.spellings = "M"},
    {.spellings = "N"},
    {.spellings = "K"},
    {.spellings = "stride width|stride W"},
    {.spellings = "sparsity|sparsity ratio"},
    {.spellings = "batch size|batch"},
    {.spellings = "groups|group"},
    {.spellings = "dilation"},
    {.spellings = "padding|pad"},
};

/* The columns that hold a layer's sizes. In SCALE-Sim they follow its name, in this order. */
struct sizes {
    enum column first, last;
};

static const struct sizes CONVOLUTION = {COLUMN_HEIGHT, COLUMN_STRIDE};
static const struct sizes PRODUCT = {COLUMN_M, COLUMN_K};

static size_t count_sizes(const struct sizes *sizes) {
    return sizes->last - sizes->first + 1;
}

static size_t usual_place(const struct sizes *sizes, size_t column) {
    return 1 + column - sizes->first;
}

static size_t count_named(const struct csv_reader *reader, const struct sizes *sizes) {
    size_t count = 0;
    for (size_t column = sizes->first; column <= sizes->last; column++)
        count += csv_reader_has(reader, column);
    return count;
}

static bool has_convolutions(const struct csv_reader *reader) {
    size_t named = count_named(reader, &CONVOLUTION);
    bool is_product =
        count_named(reader, &PRODUCT) == count_sizes(&PRODUCT) && named < count_sizes(&CONVOLUTION);
    return !is_product && named > 0 && named + csv_reader_has(reader, COLUMN_NAME) >= 2;
}

static bool is_header(const struct csv_reader *reader) {
    return has_convolutions(reader) || count_named(reader, &PRODUCT) >= 2;
}

static const struct csv_layout LAYOUT = {SPELLINGS, COLUMNS, is_header, .has_notes = true,
                                         .allows_doubles = true};

/* Whether every column that is known by its name is where SCALE-Sim has it. */
static bool has_usual_order(const struct csv_reader *reader, const struct sizes *sizes) {
    for (size_t column = sizes->first; column <= sizes->last; column++)
        if (csv_reader_has(reader, column) && reader->places[column] != usual_place(sizes, column))
            return false;
    for (size_t column = COLUMN_STRIDE_ACROSS; column < COLUMNS; column++)
        if (reader->places[column] <= count_sizes(sizes))
            return false;
    return reader->header_width > count_sizes(sizes);
}

/* SCALE-Sim goes by position alone, so its files spell their headers freely, and even give two
 * columns one name. Such columns are taken by position, if the others allow it. */
static bool place_unnamed(struct csv_reader *reader, const struct sizes *sizes,
                          struct error *error) {
    bool is_usual = has_usual_order(reader, sizes), first_is_free = true;
    for (size_t column = sizes->first; column <= sizes->last; column++) {
        const char *name = SPELLINGS[column].spellings;
        if (!csv_reader_has(reader, column) && !is_usual)
            return CSV_FAIL(reader, error, "the header has no column \"%.*s\", or more than one",
                            TEXT_SHOWN(text_first_spelling(name)));
        if (!csv_reader_has(reader, column))
            reader->places[column] = usual_place(sizes, column);
        first_is_free &= reader->places[column] != 0;
    }
    if (!csv_reader_has(reader, COLUMN_NAME) && first_is_free)
        reader->places[COLUMN_NAME] = 0;
    return csv_reader_has(reader, COLUMN_NAME) ||
           CSV_FAIL(reader, error, "the header has no column \"layer name\"");
}

/* A note may follow a row's last number with no separator between. */
static bool read_before_note(const struct csv_reader *reader, size_t column, uint64_t *size) {
    struct text cell = text_trim(csv_reader_text(reader, column));
    if (!decimal_take_digits(&cell, size))
        return false;
    cell = text_trim(cell);
    return text_take(&cell, "#");
}

static bool read_size(const struct csv_reader *reader, size_t column, uint64_t *size,
                      struct error *error) {
    if (!read_before_note(reader, column, size) && !csv_reader_count(reader, column, size, error))
        return false;
    if (*size == 0)
        return CSV_REJECT(reader, column, "it must be at least 1", error);
    return *size <= LIMIT_DIMENSION ||
           CSV_REJECT(reader, column, "it must be at most 2,000,000,000", error);
}

/* `values` are by column. */
static bool read_convolution(const struct csv_reader *reader, const uint64_t *values,
                             struct operation *operation, struct error *error) {
    struct window *window = &operation->window;
    *window = (struct window){.height = values[COLUMN_HEIGHT],
                              .width = values[COLUMN_WIDTH],
                              .filter_height = values[COLUMN_FILTER_HEIGHT],
                              .filter_width = values[COLUMN_FILTER_WIDTH],
                              .stride_down = values[COLUMN_STRIDE],
                              .stride_across = values[COLUMN_STRIDE]};
    if (csv_reader_text(reader, COLUMN_STRIDE_ACROSS).size > 0 &&
        !read_size(reader, COLUMN_STRIDE_ACROSS, &window->stride_across, error))
        return false;
    if (window->filter_height > window->height)
        return CSV_REJECT(reader, COLUMN_FILTER_HEIGHT, "it is more than the input's", error);
    if (window->filter_width > window->width)
        return CSV_REJECT(reader, COLUMN_FILTER_WIDTH, "it is more than the input's", error);
    /* SCALE-Sim rounds up, where frameworks round down. */
    window->out_height = divide_up(window->height - window->filter_height, window->stride_down) + 1;
    window->out_width = divide_up(window->width - window->filter_width, window->stride_across) + 1;
    bool is_depthwise = strstr(csv_reader_text(reader, COLUMN_NAME).bytes, "DP") != NULL;
    operation->kind = is_depthwise ? OPERATOR_DEPTHWISE : OPERATOR_CONVOLUTION;
    operation->channels = values[COLUMN_CHANNELS];
    operation->filters = values[COLUMN_FILTERS];
    operation->groups = 1;
    return true;
}

static bool read_layer(struct workload *workload, const struct csv_reader *reader,
                       const struct sizes *sizes, struct error *error) {
    struct text name = csv_reader_text(reader, COLUMN_NAME);
    uint64_t values[COLUMNS] = {0};
    for (size_t column = sizes->first; column <= sizes->last; column++)
        if (!read_size(reader, column, &values[column], error))
            return false;
    if (name.size == 0)
        return CSV_FAIL(reader, error, "the layer has no name");
    struct operation operation = {.kind = OPERATOR_MATMUL,
                                  .input_bits = 8,
                                  .weight_bits = 8,
                                  .output_bits = 8,
                                  .batch = 1,
                                  .rows = values[COLUMN_M],
                                  .columns = values[COLUMN_N],
                                  .depth = values[COLUMN_K]};
    if (sizes == &CONVOLUTION && !read_convolution(reader, values, &operation, error))
        return false;
    if (workload_add_named(workload, name, &operation, error))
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
static bool check_spare_numbers(struct workload *workload, const struct csv_reader *reader,
                                const struct sizes *sizes, struct error *error) {
    size_t numbers = count_numbers(reader, 1);
    if (numbers <= count_sizes(sizes))
        return true;
    for (size_t place = 2; place <= MIN(numbers, count_sizes(sizes) + 1); place++) {
        struct text cell = csv_reader_cell(reader, place);
        if (cell.size == strlen("000") && cell.bytes[0] == '0')
            return CSV_FAIL(reader, error, "\"%s,%s\" is two cells; write sizes without separators",
                            csv_reader_cell(reader, place - 1).bytes, cell.bytes);
    }
    if (numbers < reader->header_width)
        return true;
    if (sizes == &PRODUCT && numbers == count_sizes(&CONVOLUTION))
        return CSV_FAIL(reader, error, "this is a convolution, but the header is of M, N and K");
    return workload_note(workload, "numbers past the header's last column are not read", error);
}

/* Notes what the row asks for that is not simulated. A ratio may have no header. */
static bool note_unsimulated(struct workload *workload, const struct csv_reader *reader,
                             const struct sizes *sizes, struct error *error) {
    static const struct {
        enum column column;
        uint64_t neutral;
        const char *note;
    } IGNORED[] = {
        {COLUMN_BATCH, 1, "a batch size is not simulated: each layer runs once"},
        {COLUMN_GROUPS, 1, "groups are not read from a topology; a JSON workload can give them"},
        {COLUMN_DILATION, 1, "dilation is not simulated"},
        {COLUMN_PADDING, 0, "padding is not read from a topology; include it in the input's size"},
    };
    for (size_t i = 0; i < COUNT_OF(IGNORED); i++) {
        struct text cell = csv_reader_text(reader, IGNORED[i].column);
        uint64_t value;
        if (decimal_take_digits(&cell, &value) && value != IGNORED[i].neutral &&
            !workload_note(workload, IGNORED[i].note, error))
            return false;
    }
    struct text ratio = csv_reader_has(reader, COLUMN_SPARSITY)
                            ? csv_reader_text(reader, COLUMN_SPARSITY)
                            : csv_reader_cell(reader, 1 + count_sizes(sizes));
    uint64_t kept, of;
    bool is_sparse = decimal_take_digits(&ratio, &kept) && text_take(&ratio, ":") &&
                     decimal_take_digits(&ratio, &of) && kept != of;
    return !is_sparse ||
           workload_note(workload, "sparsity is not simulated: each layer runs dense", error);
}

/* One cell of text, such as "Block 2". One with more numbers is a layer with another separator. */
static bool is_heading(const struct csv_reader *reader) {
    struct text cell = csv_reader_cell(reader, 0);
    size_t numbers = 0;
    for (size_t i = 0; i < cell.size; i++)
        numbers += text_is_digit(cell.bytes[i]) && !text_is_digit(cell.bytes[i + 1]);
    return csv_reader_width(reader) == 1 && numbers < count_sizes(&PRODUCT);
}

static bool read_row(struct workload *workload, const struct csv_reader *reader,
                     const struct sizes *sizes, struct error *error) {
    if (is_heading(reader))
        return workload_note(workload, "a row with a name and no sizes is left out", error);
    if (text_match(csv_reader_text(reader, COLUMN_NAME), "total|totals|grand total"))
        return workload_note(workload, "a row of totals is not a layer, and is left out", error);
    return check_spare_numbers(workload, reader, sizes, error) &&
           read_layer(workload, reader, sizes, error) &&
           note_unsimulated(workload, reader, sizes, error);
}

static bool read_layers(struct workload *workload, struct csv_reader *reader, struct error *error) {
    const struct sizes *sizes = has_convolutions(reader) ? &CONVOLUTION : &PRODUCT;
    if (!place_unnamed(reader, sizes, error) ||
        !workload_open_group(workload, text_of(""), workload->options.iterations, error))
        return false;
    while (csv_reader_next(reader, error))
        if (!read_row(workload, reader, sizes, error))
            return false;
    workload_close_group(workload);
    return !reader->failed &&
           (workload->operations.count > 0 ||
            FAIL(error, "%s has a header but no layers", reader->lines.source->name));
}

bool topology_read(struct workload *workload, const struct source *source, bool *recognised,
                   struct error *error) {
    struct csv_reader reader;
    bool ok = csv_reader_open(&reader, source, &LAYOUT, error);
    *recognised = !reader.headerless;
    ok = ok && read_layers(workload, &reader, error);
    csv_reader_close(&reader);
    return ok;
}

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
    COLUMN_SPARSITY,
    COLUMN_BATCH,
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
    {.spellings = "sparsity|sparsity ratio"},
    {.spellings = "batch size|batch"},
};

static size_t count_named(const struct csv_reader *reader, enum column first, enum column last) {
    size_t count = 0;
    for (size_t column = first; column <= last; column++)
        count += csv_reader_has(reader, column);
    return count;
}

static bool has_convolutions(const struct csv_reader *reader) {
    size_t named = count_named(reader, COLUMN_HEIGHT, COLUMN_STRIDE);
    bool is_product = count_named(reader, COLUMN_M, COLUMN_K) == 3 && named < COLUMN_STRIDE;
    return !is_product && named > 0 && named + csv_reader_has(reader, COLUMN_NAME) >= 2;
}

static bool is_header(const struct csv_reader *reader) {
    return has_convolutions(reader) || count_named(reader, COLUMN_M, COLUMN_K) >= 2;
}

static const struct csv_layout LAYOUT = {SPELLINGS, COLUMNS, is_header, .has_notes = true};

/* SCALE-Sim goes by position alone, so its files spell their headers freely. A column of unknown
 * spelling is taken by position, if all the known ones are where SCALE-Sim has them. */
static bool place_unnamed(struct csv_reader *reader, enum column first, enum column last,
                          struct error *error) {
    bool is_usual = reader->header_width > last - first + 1;
    for (size_t column = 0; column < COLUMNS; column++) {
        size_t place = reader->places[column];
        bool is_wanted = column >= first && column <= last;
        if (place != CSV_ABSENT && (is_wanted || column >= COLUMN_SPARSITY))
            is_usual &= is_wanted ? place == column - first + 1 : place > last - first + 1;
    }
    bool first_is_free = true;
    for (size_t column = first; column <= last; column++) {
        const char *name = SPELLINGS[column].spellings;
        if (!csv_reader_has(reader, column) && !is_usual)
            return CSV_FAIL(reader, error, "the header has no column \"%.*s\"",
                            (int)strcspn(name, "|"), name);
        if (!csv_reader_has(reader, column))
            reader->places[column] = column - first + 1;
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

static bool read_sizes(const struct csv_reader *reader, enum column first, enum column last,
                       uint64_t *sizes, struct error *error) {
    for (size_t column = first; column <= last; column++) {
        if (!read_before_note(reader, column, &sizes[column]) &&
            !csv_reader_count(reader, column, &sizes[column], error))
            return false;
        if (sizes[column] == 0)
            return CSV_REJECT(reader, column, "it must be at least 1", error);
        if (sizes[column] > LIMIT_DIMENSION)
            return CSV_REJECT(reader, column, "it must be at most 2,000,000,000", error);
    }
    return true;
}

static bool read_convolution(const struct csv_reader *reader, const uint64_t *sizes,
                             struct operation *operation, struct error *error) {
    struct window *window = &operation->window;
    *window = (struct window){.height = sizes[COLUMN_HEIGHT],
                              .width = sizes[COLUMN_WIDTH],
                              .filter_height = sizes[COLUMN_FILTER_HEIGHT],
                              .filter_width = sizes[COLUMN_FILTER_WIDTH],
                              .stride_down = sizes[COLUMN_STRIDE],
                              .stride_across = sizes[COLUMN_STRIDE]};
    if (window->filter_height > window->height)
        return CSV_REJECT(reader, COLUMN_FILTER_HEIGHT, "it is more than the input's", error);
    if (window->filter_width > window->width)
        return CSV_REJECT(reader, COLUMN_FILTER_WIDTH, "it is more than the input's", error);
    /* SCALE-Sim rounds up, where frameworks round down. */
    window->out_height = divide_up(window->height - window->filter_height, window->stride_down) + 1;
    window->out_width = divide_up(window->width - window->filter_width, window->stride_across) + 1;
    bool is_depthwise = strstr(csv_reader_text(reader, COLUMN_NAME).bytes, "DP") != NULL;
    operation->kind = is_depthwise ? OPERATOR_DEPTHWISE : OPERATOR_CONVOLUTION;
    operation->channels = sizes[COLUMN_CHANNELS];
    operation->filters = sizes[COLUMN_FILTERS];
    operation->groups = 1;
    return true;
}

static bool read_layer(struct workload *workload, const struct csv_reader *reader,
                       enum column first, enum column last, struct error *error) {
    struct text name = csv_reader_text(reader, COLUMN_NAME);
    uint64_t sizes[COLUMNS] = {0};
    if (!read_sizes(reader, first, last, sizes, error))
        return false;
    if (name.size == 0)
        return CSV_FAIL(reader, error, "the layer has no name");
    struct operation operation = {.kind = OPERATOR_MATMUL,
                                  .input_bits = 8,
                                  .weight_bits = 8,
                                  .output_bits = 8,
                                  .batch = 1,
                                  .rows = sizes[COLUMN_M],
                                  .columns = sizes[COLUMN_N],
                                  .depth = sizes[COLUMN_K]};
    if (first == COLUMN_HEIGHT && !read_convolution(reader, sizes, &operation, error))
        return false;
    if (workload_add_named(workload, name, &operation, error))
        return true;
    error_prefix(error, "%.*s", TEXT_SHOWN(name));
    csv_reader_locate(reader, error);
    return false;
}

/* Whether the row asks for something that is not simulated. A ratio may have no header. */
static bool asks_for_more(const struct csv_reader *reader, size_t after) {
    struct text ratio = csv_reader_has(reader, COLUMN_SPARSITY)
                            ? csv_reader_text(reader, COLUMN_SPARSITY)
                            : csv_reader_cell(reader, after);
    uint64_t kept, of, batch;
    return (decimal_take_digits(&ratio, &kept) && text_take(&ratio, ":") &&
            decimal_take_digits(&ratio, &of) && kept != of) ||
           (decimal_parse_count(csv_reader_text(reader, COLUMN_BATCH), '.', &batch) == DECIMAL_OK &&
            batch > 1);
}

static bool read_layers(struct workload *workload, struct csv_reader *reader, struct error *error) {
    enum column first = has_convolutions(reader) ? COLUMN_HEIGHT : COLUMN_M;
    enum column last = has_convolutions(reader) ? COLUMN_STRIDE : COLUMN_K;
    const char *file = reader->lines.source->name;
    if (!place_unnamed(reader, first, last, error) ||
        !workload_open_group(workload, text_of(""), workload->options.iterations, error))
        return false;
    while (csv_reader_next(reader, error)) {
        if (text_match(csv_reader_text(reader, COLUMN_NAME), "total|totals|grand total")) {
            workload->note = "a row of totals is not a layer, and is left out";
            continue;
        }
        if (!read_layer(workload, reader, first, last, error))
            return false;
        if (asks_for_more(reader, last - first + 2))
            workload->note =
                "sparsity and batch size are not simulated: each layer runs dense, once";
    }
    workload_close_group(workload);
    return !reader->failed &&
           (workload->instructions > 0 || FAIL(error, "%s has a header but no layers", file));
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

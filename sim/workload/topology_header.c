#include "sim/workload/topology_header.h"

#include <ctype.h>
#include <stdio.h>
#include <strings.h>

/* The ways to say a direction, after a setting's name or before it. */
#define SIDED(name, side, letter, axis)                                                            \
    name " " side "|" name " " letter "|" name " " axis "|" letter " " name
#define DOWN(name) SIDED(name, "height", "H", "Y") "|" name " rows|vertical " name
#define ACROSS(name) SIDED(name, "width", "W", "X") "|" name " cols|horizontal " name
#define INPUT(side) side("input") "|" side("IFMAP") "|" side("IFM") "|" side("in")
#define FILTER(side) side("filter") "|" side("filt") "|" side("kernel")
#define OUTPUT(side) side("output") "|" side("OFMAP") "|" side("OFM") "|" side("out")
#define COUNTED(name)                                                                              \
    name "s|" name "|num " name "s|num " name "|n " name "s|number of " name "s|" name " count"

static const struct csv_column SPELLINGS[COLUMNS] = {
    [COLUMN_NAME] = {.spellings = "layer name|layer|name|op name|layers|L"},
    [COLUMN_TYPE] = {.spellings = "type|layer type|op type|op|operator|operation|kind"},
    [COLUMN_DTYPE] = {.spellings = "dtype|data type|precision|bits|bit width"},
    [COLUMN_SPARSITY] = {.spellings = "sparsity|sparsity ratio"},
    [COLUMN_BATCH] = {.spellings =
                          "batch size|batch|batches|num batches|batch count|minibatch|BS|B"},
    [COLUMN_GROUPS] = {.spellings = COUNTED("group") "|conv groups|feature group count|G"},
    [COLUMN_REPEATS] =
        {.spellings = COUNTED(
             "repeat") "|repetitions|repetition|reps|count|times|num layers|"
                       "layer count|instances|occurrences|multiplicity|calls|copies|quantity|qty"},
    [COLUMN_M] = {.spellings = "M"},
    [COLUMN_N] = {.spellings = "N"},
    [COLUMN_K] = {.spellings = "K"},
    [COLUMN_HEADS] = {.spellings = COUNTED("head")},
    [COLUMN_CHANNELS] = {.spellings = COUNTED(
                             "channel") "|input channels|input channel|in channels|in channel|"
                                        "IFMAP channels|channels in|in ch|Cin|in C|IC|CI|CH|C"},
    [COLUMN_FILTERS] = {.spellings =
                            "filters|num filter|num filters|num filt|n filters|number of filters|"
                            "filter count|num kernels|output channels|output channel|out channels|"
                            "out channel|OFMAP channels|channels out|out ch|Cout|out C|OC|CO"},
    [COLUMN_INPUT] = {.spellings = "input size|IFMAP size|image size|resolution"},
    [COLUMN_HEIGHT] = {.spellings = INPUT(DOWN) "|height|IH|H"},
    [COLUMN_WIDTH] = {.spellings = INPUT(ACROSS) "|width|IW|W"},
    [COLUMN_FILTER] = {.spellings = "kernel size|filter size|ksize|kernel"},
    [COLUMN_FILTER_HEIGHT] = {.spellings = FILTER(DOWN) "|FH|KH"},
    [COLUMN_FILTER_WIDTH] = {.spellings = FILTER(ACROSS) "|FW|KW"},
    [COLUMN_STRIDE] = {.spellings = "stride|strides|stride size"},
    [COLUMN_STRIDE_DOWN] = {.spellings = DOWN("stride") "|" DOWN("strides") "|row stride|SH"},
    [COLUMN_STRIDE_ACROSS] = {.spellings = ACROSS("stride") "|" ACROSS(
                                  "strides") "|col stride|column stride|SW"},
    [COLUMN_DILATION] = {.spellings =
                             "dilation|dilations|dilation rate|dilation factor|atrous rate|dil"},
    [COLUMN_DILATION_DOWN] = {.spellings =
                                  DOWN("dilation") "|" DOWN("dilations") "|" DOWN("dil") "|DH"},
    [COLUMN_DILATION_ACROSS] = {.spellings = ACROSS("dilation") "|" ACROSS("dilations") "|" ACROSS(
                                    "dil") "|DW"},
    [COLUMN_PADDING] = {.spellings =
                            "padding|paddings|pad|pads|padding size|pad size|zero padding"},
    [COLUMN_PADDING_DOWN] = {.spellings = DOWN("padding") "|" DOWN("pad") "|PH"},
    [COLUMN_PADDING_ACROSS] = {.spellings = ACROSS("padding") "|" ACROSS("pad") "|PW"},
    [COLUMN_OUTPUT] = {.spellings = "output side"},
    [COLUMN_OUTPUT_HEIGHT] = {.spellings = OUTPUT(DOWN) "|OH"},
    [COLUMN_OUTPUT_WIDTH] = {.spellings = OUTPUT(ACROSS) "|OW"},
    [COLUMN_R] = {.spellings = "R"},
    [COLUMN_S] = {.spellings = "S"},
};

/* A size that a layer needs, and a column that may give it instead. */
struct needed {
    enum topology_column column, other;
};

/* In SCALE-Sim's order, in which they follow the name. */
static const struct needed CONVOLUTION[] = {
    {COLUMN_HEIGHT, COLUMN_INPUT},         {COLUMN_WIDTH, COLUMN_INPUT},
    {COLUMN_FILTER_HEIGHT, COLUMN_FILTER}, {COLUMN_FILTER_WIDTH, COLUMN_FILTER},
    {COLUMN_CHANNELS, COLUMN_CHANNELS},    {COLUMN_FILTERS, COLUMN_FILTERS},
    {COLUMN_STRIDE, COLUMN_STRIDE_DOWN},
};
static const struct needed PRODUCT[] = {
    {COLUMN_M, COLUMN_M}, {COLUMN_N, COLUMN_N}, {COLUMN_K, COLUMN_K}};

static bool is_named(const struct csv_reader *reader, const struct needed *size) {
    return csv_reader_has(reader, size->column) || csv_reader_has(reader, size->other);
}

static size_t count_named(const struct csv_reader *reader, const struct needed *sizes,
                          size_t count) {
    size_t named = 0;
    for (size_t i = 0; i < count; i++)
        named += is_named(reader, &sizes[i]);
    return named;
}

static bool has_convolutions(const struct csv_reader *reader) {
    size_t named = count_named(reader, CONVOLUTION, COUNT_OF(CONVOLUTION));
    bool is_product = count_named(reader, PRODUCT, COUNT_OF(PRODUCT)) == COUNT_OF(PRODUCT) &&
                      named < COUNT_OF(CONVOLUTION);
    return !is_product && named > 0 && named + csv_reader_has(reader, COLUMN_NAME) >= 2;
}

static bool is_header(const struct csv_reader *reader) {
    return has_convolutions(reader) || count_named(reader, PRODUCT, COUNT_OF(PRODUCT)) >= 2;
}

const struct csv_layout TOPOLOGY_LAYOUT = {SPELLINGS, COLUMNS, is_header, .has_notes = true,
                                           .allows_doubles = true};

static bool is_read(const struct csv_reader *reader, size_t place) {
    for (size_t column = 0; column < COLUMNS; column++)
        if (reader->places[column] == place)
            return true;
    return false;
}

static void move_column(struct csv_reader *reader, size_t from, size_t to) {
    if (csv_reader_has(reader, to))
        return;
    reader->places[to] = reader->places[from];
    reader->places[from] = CSV_ABSENT;
}

static void drop_columns(struct csv_reader *reader, size_t first, size_t last) {
    for (size_t column = first; column <= last; column++)
        reader->places[column] = CSV_ABSENT;
}

/* Beside a filter of R by S, K is the filters and N the batch, as in cuDNN and Timeloop. */
static void place_letters(struct csv_reader *reader) {
    if (csv_reader_has(reader, COLUMN_R) && csv_reader_has(reader, COLUMN_S)) {
        move_column(reader, COLUMN_R, COLUMN_FILTER_HEIGHT);
        move_column(reader, COLUMN_S, COLUMN_FILTER_WIDTH);
        move_column(reader, COLUMN_K, COLUMN_FILTERS);
        move_column(reader, COLUMN_N, COLUMN_BATCH);
    }
    drop_columns(reader, COLUMN_R, COLUMN_S);
    /* All of M, N and K are the convolution again, as a product. */
    if (count_named(reader, PRODUCT, COUNT_OF(PRODUCT)) < COUNT_OF(PRODUCT))
        drop_columns(reader, COLUMN_M, COLUMN_K);
    drop_columns(reader, COLUMN_HEADS, COLUMN_HEADS);
}

/* SCALE-Sim goes by position alone, so its files may call both sides of the input "IFMAP Width",
 * or misspell a title. Its header is two IFMAP columns and then the rest in order, of which at
 * most one is unknown. */
static bool is_scale_sim_header(const struct csv_reader *reader) {
    enum { INPUT_SIDES = 2 };
    size_t unknown = 0;
    for (size_t i = 0; i < COUNT_OF(CONVOLUTION); i++) {
        const char *title = csv_reader_cell(reader, 1 + i).bytes;
        if (i < INPUT_SIDES && strncasecmp(title, "IFMAP", strlen("IFMAP")) != 0)
            return false;
        if (reader->places[CONVOLUTION[i].column] == 1 + i ||
            reader->places[CONVOLUTION[i].other] == 1 + i)
            continue;
        if (is_named(reader, &CONVOLUTION[i]) || is_read(reader, 1 + i) || !*title)
            return false;
        unknown += i >= INPUT_SIDES;
    }
    return unknown <= 1;
}

/* Whether a word of the title is one of those that bear on a layer's work, or it is one letter. */
static bool may_change_work(struct text title) {
    static const char *const STEMS[] = {
        "batch", "group",  "pad",      "dilat",     "strid", "repe",  "head",
        "depth", "layers", "transpos", "precision", "bits",  "dtype",
    };
    for (size_t at = 0; at < title.size; at++) {
        const char *word = title.bytes + at;
        if (at > 0 && isalpha((unsigned char)word[-1]) &&
            !(islower((unsigned char)word[-1]) && isupper((unsigned char)word[0])))
            continue;
        for (size_t i = 0; i < COUNT_OF(STEMS); i++)
            if (strncasecmp(word, STEMS[i], strlen(STEMS[i])) == 0)
                return true;
    }
    if (title.size == 1 && isalpha((unsigned char)title.bytes[0]))
        return true;
    /* A second column for something that is read. */
    for (size_t column = COLUMN_DTYPE; column < COLUMNS; column++)
        if (text_match(title, SPELLINGS[column].spellings))
            return true;
    return false;
}

static bool list_unread_columns(struct topology_header *header, const struct csv_reader *reader,
                                struct error *error) {
    for (size_t place = 0; place < reader->header_width; place++) {
        struct text title = csv_reader_cell(reader, place);
        if (title.size == 0 || is_read(reader, place))
            continue;
        struct unread_column column = {.place = place, .may_change_work = may_change_work(title)};
        snprintf(column.title, sizeof column.title, "%.*s", TEXT_SHOWN(title));
        if (!ARRAY_PUSH(&header->unread_columns, error, column))
            return false;
    }
    return true;
}

static bool fail_missing(const struct csv_reader *reader, size_t column, struct error *error) {
    struct buffer unknown = {0};
    for (size_t place = 0; place < reader->header_width; place++)
        if (!is_read(reader, place) && csv_reader_cell(reader, place).size > 0)
            buffer_printf_item(&unknown, "\"%.*s\"", TEXT_SHOWN(csv_reader_cell(reader, place)));
    error_set(error, "the header has no column \"%.*s\", or more than one%s%s",
              TEXT_SHOWN(text_first_spelling(SPELLINGS[column].spellings)),
              unknown.size ? "; rename what is unknown or ambiguous: " : "", buffer_text(&unknown));
    buffer_release(&unknown);
    csv_reader_locate(reader, error);
    return false;
}

bool topology_header_read(struct topology_header *header, struct csv_reader *reader,
                          struct error *error) {
    bool convolves = has_convolutions(reader);
    const struct needed *sizes = convolves ? CONVOLUTION : PRODUCT;
    *header = (struct topology_header){.has_convolutions = convolves,
                                       .size_count =
                                           convolves ? COUNT_OF(CONVOLUTION) : COUNT_OF(PRODUCT)};
    if (convolves)
        place_letters(reader);
    else
        drop_columns(reader, COLUMN_CHANNELS, COLUMNS - 1);
    if (reader->places[COLUMN_TYPE] == 0)
        move_column(reader, COLUMN_TYPE, COLUMN_NAME);
    if (!csv_reader_has(reader, COLUMN_NAME) && !is_read(reader, 0))
        reader->places[COLUMN_NAME] = 0;
    bool by_position = convolves && is_scale_sim_header(reader);
    for (size_t i = 0; i < header->size_count; i++) {
        if (is_named(reader, &sizes[i]))
            continue;
        if (!by_position)
            return fail_missing(reader, sizes[i].column, error);
        reader->places[sizes[i].column] = 1 + i;
    }
    return (csv_reader_has(reader, COLUMN_NAME) || fail_missing(reader, COLUMN_NAME, error)) &&
           list_unread_columns(header, reader, error);
}

#include "analyze/import/chrome/chrome_json.h"

#include <inttypes.h>
#include <yajl/yajl_parse.h>

#include "base/array.h"
#include "base/limits.h"

enum { BLOCK_BYTES = 1 << 20 };

/* What a key may introduce, besides a field. */
enum { KEY_ARGS = CHROME_FIELDS, KEY_OTHER };

struct key {
    const char *text;
    size_t size;
    unsigned meaning;
};
#define KEY(text, meaning)                                                                         \
    { text, sizeof(text) - 1, meaning }

static const struct key SECTION_KEYS[] = {
    KEY("traceEvents", SECTION_EVENTS),
    KEY("deviceProperties", SECTION_DEVICES),
    KEY("distributedInfo", SECTION_RUN),
    KEY("otherData", SECTION_RUN),
};

static const struct key OBJECT_KEYS[] = {
    KEY("ph", FIELD_PHASE),
    KEY("cat", FIELD_CATEGORY),
    KEY("name", FIELD_NAME),
    KEY("pid", FIELD_PROCESS),
    KEY("tid", FIELD_THREAD),
    KEY("ts", FIELD_TIME),
    KEY("dur", FIELD_DURATION),
    KEY("args", KEY_ARGS),
    KEY("id", FIELD_ID),
    KEY("rank", FIELD_RANK),
    KEY("world_size", FIELD_RANKS),
    KEY("complete", FIELD_COMPLETE),
    KEY("totalGlobalMem", FIELD_MEMORY),
};

static const struct key ARGUMENT_KEYS[] = {
    KEY("correlation", FIELD_CORRELATION),
    KEY("device", FIELD_DEVICE),
    KEY("dev-id", FIELD_DEVICE),
    KEY("stream", FIELD_STREAM),
    KEY("name", FIELD_GIVEN_NAME),
    KEY("op_name", FIELD_TYPE),
    KEY("Task Type", FIELD_TYPE),
    KEY("BeginNs", FIELD_BEGIN_NS),
    KEY("EndNs", FIELD_END_NS),
    KEY("Input Dims", FIELD_DIMS),
    KEY("Input dims", FIELD_DIMS),
    KEY("input_type_shape", FIELD_DIMS),
    KEY("Input type", FIELD_TYPES),
    KEY("Concrete Inputs", FIELD_VALUES),
    KEY("output_type_shape", FIELD_OUTPUT_DIMS),
};

/* Depths count the open objects and arrays. One that is 0 means "not inside such a thing". */
struct parser {
    struct chrome_visitor visitor;
    struct chrome_object object;
    yajl_handle yajl;
    struct error *error;
    unsigned depth, object_depth, args_depth, list_depth;
    unsigned key;      /* the meaning of the latest key of the object or of its `args` */
    size_t list_items; /* so far */
    bool is_bare_array, has_advanced;
    bool awaits_value, skips_value;
};

/* Inlined, the loop over a constant table becomes a few comparisons of whole words. */
__attribute__((always_inline)) static inline unsigned
find_key(const struct key *keys, size_t count, struct text text, unsigned otherwise) {
#pragma GCC unroll 16
    for (size_t i = 0; i < count; i++)
        if (keys[i].size == text.size && memcmp(keys[i].text, text.bytes, keys[i].size) == 0)
            return keys[i].meaning;
    return otherwise;
}

/* Leaves out the line breaks that some producers put into a list. */
static void append_to_list(struct buffer *list, struct text text) {
    char *room = buffer_reserve(list, text.size), *at = room;
    for (size_t i = 0; room && i < text.size; i++)
        if ((unsigned char)text.bytes[i] >= ' ')
            *at++ = text.bytes[i];
    list->size += room ? (size_t)(at - room) : 0;
}

/* Separates a value from the one before it. */
static void start_list_value(struct parser *parser) {
    struct buffer *list = &parser->object.fields[parser->key];
    if (parser->depth == parser->list_depth)
        buffer_append(list, ";", parser->list_items++ > 0);
    else if (list->size > 0 && list->bytes[list->size - 1] != ';' &&
             list->bytes[list->size - 1] != ',')
        buffer_append(list, ",", 1);
}

static int on_key(void *context, const unsigned char *bytes, size_t size) {
    struct parser *parser = context;
    struct text key = {(const char *)bytes, size};
    parser->awaits_value = true;
    if (parser->depth == parser->object_depth) {
        parser->key = find_key(OBJECT_KEYS, COUNT_OF(OBJECT_KEYS), key, KEY_OTHER);
    } else if (parser->depth == parser->args_depth) {
        parser->key = find_key(ARGUMENT_KEYS, COUNT_OF(ARGUMENT_KEYS), key, KEY_OTHER);
    } else if (parser->list_depth && parser->key == FIELD_DIMS) { /* [{"float": [4, 3]}] */
        buffer_append(&parser->object.fields[FIELD_TYPES], ";", parser->list_items > 1);
        append_to_list(&parser->object.fields[FIELD_TYPES], key);
    } else if (parser->depth == 1) {
        parser->object.section = find_key(SECTION_KEYS, COUNT_OF(SECTION_KEYS), key, SECTION_NONE);
    }
    return true;
}

static int on_scalar(void *context, const char *bytes, size_t size) {
    struct parser *parser = context;
    parser->has_advanced = true;
    parser->awaits_value = false;
    if (parser->key >= CHROME_FIELDS)
        return true;
    struct buffer *field = &parser->object.fields[parser->key];
    if (parser->list_depth)
        start_list_value(parser);
    else
        field->size = 0;
    if (parser->key >= FIRST_LIST_FIELD)
        append_to_list(field, (struct text){bytes, size});
    else
        buffer_append(field, bytes, size);
    return !field->failed || FAIL_MEMORY(parser->error);
}

/* A tool that has passed a trace through floating point writes the id 7 as 7.0. */
static int on_number(void *context, const char *bytes, size_t size) {
    return on_scalar(context, bytes,
                     text_ends_with((struct text){bytes, size}, ".0") ? size - 2 : size);
}

static int on_string(void *context, const unsigned char *bytes, size_t size) {
    return on_scalar(context, (const char *)bytes, size);
}

static int on_boolean(void *context, int value) {
    const char *word = value ? "true" : "false";
    return on_scalar(context, word, strlen(word));
}

static int on_null(void *context) {
    return on_scalar(context, "", 0);
}

static unsigned depth_of_objects(const struct parser *parser) {
    return parser->is_bare_array || parser->object.section == SECTION_RUN ? 2 : 3;
}

static bool enter(struct parser *parser, bool is_object) {
    parser->awaits_value = false;
    if (parser->list_depth)
        start_list_value(parser);
    if (++parser->depth > LIMIT_NESTING)
        return FAIL(parser->error, "the JSON is nested more than %d deep, the limit",
                    LIMIT_NESTING);
    if (parser->list_depth)
        return true;
    if (parser->key >= FIRST_LIST_FIELD && parser->key < CHROME_FIELDS) {
        parser->list_depth = parser->depth;
        parser->list_items = 0;
        return true;
    }
    if (parser->depth == 1 && !is_object) {
        parser->is_bare_array = true;
        parser->object.section = SECTION_EVENTS;
    } else if (is_object && parser->key == KEY_ARGS) {
        parser->args_depth = parser->depth;
    } else if (is_object && parser->object.section && parser->depth == depth_of_objects(parser)) {
        parser->object_depth = parser->depth;
    }
    parser->key = KEY_OTHER;
    return true;
}

static int on_object(void *context) {
    return enter(context, true);
}

static int on_array(void *context) {
    return enter(context, false);
}

static bool finish_object(struct parser *parser) {
    struct chrome_object *object = &parser->object;
    bool ok = parser->visitor.visit(parser->visitor.context, object, parser->error), failed = false;
    for (size_t i = 0; i < CHROME_FIELDS; i++) {
        failed |= object->fields[i].failed;
        object->fields[i].size = 0;
    }
    parser->object_depth = 0;
    return ok && (!failed || FAIL_MEMORY(parser->error));
}

static int on_close(void *context) {
    struct parser *parser = context;
    unsigned closed = parser->depth--;
    if (parser->list_depth && closed > parser->list_depth)
        return true;
    parser->list_depth = 0;
    parser->key = KEY_OTHER;
    if (closed == parser->args_depth)
        parser->args_depth = 0;
    return closed != parser->object_depth || finish_object(parser);
}

static const yajl_callbacks CALLBACKS = {
    .yajl_null = on_null,
    .yajl_boolean = on_boolean,
    .yajl_number = on_number,
    .yajl_string = on_string,
    .yajl_start_map = on_object,
    .yajl_map_key = on_key,
    .yajl_end_map = on_close,
    .yajl_start_array = on_array,
    .yajl_end_array = on_close,
};

/* The file's text, a block at a time. */
struct blocks {
    const struct source *source;
    struct decompressor decompressor;
    char *bytes;
    size_t size;     /* 0 at the end */
    uint64_t offset; /* of this block in the text */
};

static bool blocks_open(struct blocks *blocks, const struct source *source, struct error *error) {
    *blocks = (struct blocks){source, .bytes = allocate(BLOCK_BYTES, 1, error)};
    return blocks->bytes &&
           (!source->compression || source_decompress(source, &blocks->decompressor, error));
}

static bool blocks_next(struct blocks *blocks, struct error *error) {
    blocks->offset += blocks->size;
    blocks->size = BLOCK_BYTES;
    if (blocks->source->compression)
        return decompressor_read(&blocks->decompressor, blocks->bytes, &blocks->size, error);
    return source_read_some(blocks->source, blocks->offset, blocks->bytes, &blocks->size, error);
}

static void blocks_close(struct blocks *blocks) {
    decompressor_close(&blocks->decompressor);
    free(blocks->bytes);
}

/* Puts the line and column of `offset` before the message. Lines are counted only now, by reading
 * the file again. Returns false. */
static bool locate(const struct source *source, uint64_t offset, struct error *error) {
    if (error_is_memory(error))
        return false;
    struct blocks blocks;
    uint64_t line = 1, line_start = 0;
    bool ok = blocks_open(&blocks, source, error);
    while (ok && (ok = blocks_next(&blocks, error)) && blocks.size && blocks.offset < offset) {
        for (size_t i = 0; i < MIN(blocks.size, offset - blocks.offset); i++) {
            if (blocks.bytes[i] == '\n') {
                line++;
                line_start = blocks.offset + i + 1;
            }
        }
    }
    blocks_close(&blocks);
    return ok && FAIL_AT(error, "%s:%" PRIu64 ":%" PRIu64, source->name, line,
                         MAX(offset - line_start, 1));
}

static void explain_syntax(yajl_handle yajl, struct error *error) {
    unsigned char *message = yajl_get_error(yajl, false, NULL, 0);
    struct text cause = text_until(text_of(message ? (const char *)message : ""), '\n');
    text_take_until(&cause, ':'); /* "parse error" or "lexical error" */
    error_set(error, "this is not JSON:%.*s", TEXT_SHOWN(cause));
    yajl_free_error(yajl, message);
}

/* Replaces yajl's handle with one that has read `opening`, of which the parser sees nothing. */
static bool start_yajl(struct parser *parser, const char *opening) {
    if (parser->yajl)
        yajl_free(parser->yajl);
    if (!(parser->yajl = yajl_alloc(&CALLBACKS, NULL, parser)))
        return FAIL_MEMORY(parser->error);
    yajl_config(parser->yajl, yajl_dont_validate_strings, true); /* outputs replace bad UTF-8 */
    struct parser kept = *parser;
    *parser = (struct parser){.key = KEY_OTHER};
    yajl_parse(kept.yajl, (const unsigned char *)opening, strlen(opening));
    *parser = kept;
    return true;
}

/* Profilers print a rate of 0 ÷ 0 as inf, -nan or N/A, which is no JSON. Tells whether the syntax
 * error is such a word, in an argument that is not used. */
static bool is_bare_word(const struct parser *parser) {
    const char *message = parser->error->message;
    return parser->awaits_value && parser->depth == parser->args_depth &&
           parser->key == KEY_OTHER &&
           (strstr(message, "invalid char in") || strstr(message, "invalid string in") ||
            strstr(message, "minus sign"));
}

/* Takes the text as far as it can be parsed. */
static bool parse_text(struct parser *parser, struct text *text) {
    while (text->size > 0) {
        if (parser->skips_value) {
            parser->skips_value = *text->bytes != ',' && *text->bytes != '}';
            *text = text_after(*text, parser->skips_value);
            continue;
        }
        yajl_status status =
            yajl_parse(parser->yajl, (const unsigned char *)text->bytes, text->size);
        if (status == yajl_status_ok)
            return true;
        *text = text_after(*text, MIN(yajl_get_bytes_consumed(parser->yajl), text->size));
        if (status != yajl_status_error)
            return false;
        explain_syntax(parser->yajl, parser->error);
        if (!is_bare_word(parser) ||
            !start_yajl(parser, parser->is_bare_array ? "[{\"\":{\"\":0" : "{\"\":[{\"\":{\"\":0"))
            return false;
        parser->skips_value = true;
    }
    return true;
}

static bool parse_blocks(struct parser *parser, struct blocks *blocks) {
    const struct source *source = blocks->source;
    struct error *error = parser->error;
    for (uint64_t last_value = 0; blocks_next(blocks, error);) {
        struct text text = {blocks->bytes, blocks->size};
        if (text.size == 0)
            return true;
        if (blocks->offset == 0 && !text_check_start(&text, source->name, error))
            return false;
        parser->has_advanced = false;
        uint64_t end = blocks->offset + blocks->size;
        if (!parse_text(parser, &text))
            return locate(source, end - text.size, error);
        /* yajl scans an unfinished value again with each block. */
        if (parser->has_advanced)
            last_value = end;
        if (end - last_value > LIMIT_LINE_BYTES) {
            error_set(error, "a value is longer than %d MiB, the limit", LIMIT_LINE_BYTES >> 20);
            return locate(source, last_value, error);
        }
        progress_report(parser->visitor.progress,
                        (double)(source->compression ? blocks->decompressor.offset : end),
                        (double)source->size);
    }
    return false;
}

bool chrome_json_read(const struct source *source, struct chrome_visitor visitor,
                      enum chrome_ending *ending, struct error *error) {
    struct parser parser = {visitor, .error = error, .key = KEY_OTHER};
    if (!start_yajl(&parser, ""))
        return false;
    struct blocks blocks;
    bool ok = blocks_open(&blocks, source, error) && parse_blocks(&parser, &blocks);
    bool is_open_array = parser.is_bare_array && parser.depth == 1;
    *ending = is_open_array ? ENDING_OPEN_ARRAY : ENDING_WHOLE;
    if (blocks.decompressor.cut || (parser.depth > 0 && !is_open_array))
        *ending = ENDING_CUT;
    blocks_close(&blocks);
    if (parser.yajl)
        yajl_free(parser.yajl);
    for (size_t i = 0; i < CHROME_FIELDS; i++)
        buffer_release(&parser.object.fields[i]);
    return ok;
}

#include "report/output/json.h"

#include <math.h>

#include "analyze/model/profile.h"
#include "base/text/number.h"
#include "report/output/escape.h"

/* The version of the keys' meanings. */
enum { JSON_SCHEMA = 2 };

/* Down to this depth, each item has a line of its own. */
enum { LINED_DEPTH = 2 };

static void break_line(struct json_writer *json) {
    buffer_append(&json->stream->buffer, "\n    ", 1 + 2 * json->depth);
}

static struct buffer *start_item(struct json_writer *json, const char *key) {
    struct buffer *out = &json->stream->buffer;
    if (json->depth > 0 && json->depth <= LINED_DEPTH) {
        buffer_append(out, ",", json->has_item);
        break_line(json);
    } else if (json->has_item) {
        buffer_append(out, ", ", 2);
    }
    if (key) {
        escape_json(out, key);
        buffer_append(out, ": ", 2);
    }
    json->has_item = true;
    return out;
}

static void open_level(struct json_writer *json, const char *key, const char *bracket) {
    buffer_append(start_item(json, key), bracket, 1);
    json->depth++;
    json->has_item = false;
}

static void close_level(struct json_writer *json, const char *bracket) {
    if (json->depth-- <= LINED_DEPTH && json->has_item)
        break_line(json);
    buffer_append(&json->stream->buffer, bracket, 1);
    buffer_append(&json->stream->buffer, "\n", json->depth == 0);
    json->has_item = true;
    stream_drain(json->stream);
}

void json_open_object(struct json_writer *json, const char *key) {
    open_level(json, key, "{");
}

void json_close_object(struct json_writer *json) {
    close_level(json, "}");
}

void json_open_list(struct json_writer *json, const char *key) {
    open_level(json, key, "[");
}

void json_close_list(struct json_writer *json) {
    close_level(json, "]");
}

void json_put_null(struct json_writer *json, const char *key) {
    buffer_append_text(start_item(json, key), "null");
}

void json_put_text(struct json_writer *json, const char *key, const char *text) {
    if (text)
        escape_json(start_item(json, key), text);
    else
        json_put_null(json, key);
}

void json_put_count(struct json_writer *json, const char *key, int64_t count) {
    buffer_append_text(start_item(json, key),
                       count == UNKNOWN_COUNT ? "null" : number_plain(count).text);
}

void json_put_number(struct json_writer *json, const char *key, double number) {
    buffer_append_text(start_item(json, key),
                       isfinite(number) ? number_exact(number).text : "null");
}

void json_put_flag(struct json_writer *json, const char *key, bool flag) {
    buffer_append_text(start_item(json, key), flag ? "true" : "false");
}

void json_put_notes(struct json_writer *json, const char *key, const struct notes *notes) {
    json_open_list(json, key);
    for (size_t i = 0; i < notes->count; i++)
        json_put_text(json, NULL, notes->items[i]);
    json_close_list(json);
}

void json_put_tree(struct json_writer *json, const char *key, json_t *value) {
    const char *name;
    json_t *item;
    if (json_is_object(value)) {
        json_open_object(json, key);
        json_object_foreach (value, name, item)
            json_put_tree(json, name, item);
        json_close_object(json);
    } else if (json_is_array(value)) {
        json_open_list(json, key);
        for (size_t i = 0; i < json_array_size(value); i++)
            json_put_tree(json, NULL, json_array_get(value, i));
        json_close_list(json);
    } else if (json_is_integer(value)) {
        json_put_count(json, key, json_integer_value(value));
    } else if (json_is_real(value)) {
        json_put_number(json, key, json_real_value(value));
    } else if (json_is_boolean(value)) {
        json_put_flag(json, key, json_is_true(value));
    } else {
        json_put_text(json, key, json_string_value(value));
    }
}

void json_open_report(struct json_writer *json) {
    json_open_object(json, NULL);
    json_put_count(json, "schema", JSON_SCHEMA);
}

void json_close_report(struct json_writer *json, const struct notes *notes) {
    json_put_notes(json, "notes", notes);
    json_close_object(json);
}

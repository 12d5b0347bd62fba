/* Writes JSON as it goes, so that a million rows need no tree in memory. `key` is NULL for an item
 * of a list, and for the outermost value. Failures show in stream_close. */
#pragma once

#include <jansson.h>
#include <stdint.h>

#include "base/notes.h"
#include "report/output/stream.h"

/* Start as `{.stream = stream}`. The two outermost levels get a line for each item. */
struct json_writer {
    struct stream *stream;
    unsigned depth;
    bool has_item;
};

/* Every report is an object that starts with "schema" and ends with "notes". */
void json_open_report(struct json_writer *json);
void json_close_report(struct json_writer *json, const struct notes *notes);

void json_open_object(struct json_writer *json, const char *key);
void json_close_object(struct json_writer *json);
void json_open_list(struct json_writer *json, const char *key);
void json_close_list(struct json_writer *json);

/* NULL, UNKNOWN_COUNT and what is not finite are written as null. */
void json_put_text(struct json_writer *json, const char *key, const char *text);
void json_put_count(struct json_writer *json, const char *key, int64_t count);
void json_put_number(struct json_writer *json, const char *key, double number);
void json_put_flag(struct json_writer *json, const char *key, bool flag);
void json_put_null(struct json_writer *json, const char *key);
void json_put_notes(struct json_writer *json, const char *key, const struct notes *notes);
void json_put_tree(struct json_writer *json, const char *key, json_t *value);

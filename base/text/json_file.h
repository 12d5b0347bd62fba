/* Loads JSON with jansson. A byte order mark is passed over; a key given twice is an error, since
 * one of its values would be lost. Errors read "file:line: cause". */
#pragma once

#include <jansson.h>

#include "base/source.h"
#include "base/text/text.h"

/* An object or an array, to give back with json_decref(); or NULL. `origin` names it in errors. */
json_t *json_file_parse(struct text text, const char *origin, struct error *error);

/* Likewise, from a file of at most LIMIT_JSON_BYTES. */
json_t *json_file_load(const struct source *source, struct error *error);

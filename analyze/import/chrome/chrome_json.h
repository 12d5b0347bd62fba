/* Streams Chrome trace JSON through yajl, and hands over one flat object at a time. */
#pragma once

#include "base/buffer.h"
#include "base/progress.h"
#include "base/source.h"
#include "base/text/text.h"

/* Where in the file an object stands. */
enum chrome_section {
    SECTION_NONE,
    SECTION_EVENTS,
    SECTION_DEVICES,
    SECTION_RUN, /* facts about the whole run */
};

enum chrome_field {
    FIELD_PHASE,
    FIELD_CATEGORY,
    FIELD_NAME,
    FIELD_PROCESS,
    FIELD_THREAD,
    FIELD_TIME,
    FIELD_DURATION,
    FIELD_ID,
    FIELD_MEMORY,
    FIELD_RANK,
    FIELD_RANKS,
    FIELD_COMPLETE,
    /* In `args`. */
    FIELD_GIVEN_NAME,
    FIELD_CORRELATION,
    FIELD_DEVICE,
    FIELD_STREAM,
    FIELD_TYPE,
    FIELD_BEGIN_NS,
    FIELD_END_NS,
    /* Lists with an item for each of an operator's arguments. Whatever their form in the file, ';'
     * separates the items and ',' an item's numbers: "512;141,512;". */
    FIELD_DIMS,
    FIELD_TYPES,
    FIELD_VALUES,
    FIELD_OUTPUT_DIMS,
    CHROME_FIELDS,
    FIRST_LIST_FIELD = FIELD_DIMS,
};

/* Strings and numbers alike are text. A field that the object lacks is empty. */
struct chrome_object {
    enum chrome_section section;
    struct buffer fields[CHROME_FIELDS];
};

static inline struct text chrome_field(const struct chrome_object *object,
                                       enum chrome_field field) {
    const struct buffer *value = &object->fields[field];
    return (struct text){value->size ? value->bytes : "", value->size};
}

enum chrome_ending {
    ENDING_WHOLE,
    ENDING_OPEN_ARRAY, /* between two events of a bare array, whose ']' the format makes optional */
    ENDING_CUT,
};

struct chrome_visitor {
    bool (*visit)(void *context, const struct chrome_object *object, struct error *error);
    void *context;
    struct progress *progress;
};

bool chrome_json_read(const struct source *source, struct chrome_visitor visitor,
                      enum chrome_ending *ending, struct error *error);

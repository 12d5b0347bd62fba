/* Sentences that go with a result: what is missing, estimated or left out. */
#pragma once

#include "base/array.h"

/* All zero is an empty list. The sentences may hold users' text. */
struct notes {
    char **items;
    size_t count, capacity;
};

bool notes_add(struct notes *notes, struct error *error, const char *format, ...) PRINTF_LIKE(3, 4);

/* Adds a sentence, unless it is there already. */
bool notes_add_once(struct notes *notes, const char *note, struct error *error);

void notes_release(struct notes *notes);

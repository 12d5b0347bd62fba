#include "base/notes.h"

#include <stdio.h>

bool notes_add(struct notes *notes, struct error *error, const char *format, ...) {
    if (!ARRAY_RESERVE(notes, notes->count + 1, error))
        return false;
    va_list arguments;
    va_start(arguments, format);
    bool printed = vasprintf(&notes->items[notes->count], format, arguments) >= 0;
    va_end(arguments);
    notes->count += printed;
    return printed || FAIL_MEMORY(error);
}

void notes_release(struct notes *notes) {
    for (size_t i = 0; i < notes->count; i++)
        free(notes->items[i]);
    free(notes->items);
    *notes = (struct notes){0};
}

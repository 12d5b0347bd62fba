#include "base/notes.h"

#include <stdio.h>
#include <string.h>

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

bool notes_add_once(struct notes *notes, const char *note, struct error *error) {
    for (size_t i = 0; i < notes->count; i++)
        if (strcmp(notes->items[i], note) == 0)
            return true;
    return notes_add(notes, error, "%s", note);
}

void notes_release(struct notes *notes) {
    for (size_t i = 0; i < notes->count; i++)
        free(notes->items[i]);
    free(notes->items);
    *notes = (struct notes){0};
}

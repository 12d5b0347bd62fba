#include "analyze/import/troubles.h"

#include <string.h>

#include "base/text/number.h"

enum { MOST_NAMED = 10 };

bool troubles_note(struct troubles *troubles, struct profile *profile, const struct error *problem,
                   const char *outcome, struct error *error) {
    /* A note is shown under its file's name already. */
    const char *from_line = problem->message + strnlen(problem->message, strlen(profile->file) + 1);
    return ++troubles->count > MOST_NAMED ||
           notes_add(&profile->notes, error, "line %s; %s", from_line, outcome);
}

bool troubles_finish(const struct troubles *troubles, struct profile *profile, const char *what,
                     struct error *error) {
    return troubles->count <= MOST_NAMED ||
           notes_add(&profile->notes, error, "%s more %s",
                     number_grouped((int64_t)troubles->count - MOST_NAMED).text, what);
}

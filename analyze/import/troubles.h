/* A file's bad lines as notes: the first few, and then how many more there are. */
#pragma once

#include "analyze/model/profile.h"

struct troubles {
    uint64_t count;
};

/* `problem` names the file and the line; `outcome` says what was done about it. */
bool troubles_note(struct troubles *troubles, struct profile *profile, const struct error *problem,
                   const char *outcome, struct error *error);

/* `what` follows a number: "rows are left out". */
bool troubles_finish(const struct troubles *troubles, struct profile *profile, const char *what,
                     struct error *error);

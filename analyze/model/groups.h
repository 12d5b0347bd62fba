/* --group-by: flat rows by name, by operator type, or by type and shape. */
#pragma once

#include "analyze/model/profile.h"
#include "base/text/text.h"

/* What ran. The type and the shape may be empty. */
struct description {
    struct text name, type, shape;
};

/* For an input that lists tasks, whose calls of one name may differ in shape: finds or adds the
 * described region in `parent` or, if the profile has a grouping, the row of its group. */
bool groups_find_region(struct profile *profile, uint32_t parent, struct description description,
                        uint32_t *region, struct error *error);

/* Gives any other input its grouping, before builder_finish(). The outermost operators are added up
 * or, if it describes none, the innermost regions. Fails if it has no types to group by. */
bool groups_flatten(struct profile *profile, struct error *error);

/* A kernel's name without its result, namespaces, template arguments and parameters. */
struct text groups_bare_name(struct text name);

/* How Ascend names its collectives, in any of its formats. */
#pragma once

#include "analyze/model/builder.h"

/* In "hcom_allReduce__271_0_1", the first number names a group of devices, and differs in every
 * run. Gives each such region a key with the group's order of appearance in its place. */
bool ascend_key_collectives(struct profile *profile, struct error *error);

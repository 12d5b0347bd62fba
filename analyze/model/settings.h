/* A machine's settings, or a workload's options, as flat text under keys such as --set takes. */
#pragma once

#include "format/machine/machine.h"

/* A new JSON object from dotted key to string, empty for a NULL `object`; or NULL. The bucket
 * map and the description in words are no settings. */
json_t *settings_flatten(json_t *object, struct error *error);

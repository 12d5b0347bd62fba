/* A machine's settings as flat text, under the keys that --set takes. */
#pragma once

#include "format/text/machine.h"

/* A new JSON object from dotted key to string, empty for an unknown machine; or NULL. The bucket
 * map and the description in words are no settings. */
json_t *settings_flatten(const struct machine *machine, struct error *error);

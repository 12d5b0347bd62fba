/* Descriptions of real devices. They have a datasheet's dense peaks, divided by the boost clock,
 * and nothing to simulate with. */
#pragma once

#include <stdint.h>

#include "base/embedded.h"

extern const struct embedded_file BUILT_IN_DEVICES[];

/* The description of the very device that its driver calls `name`, or NULL. `memory_bytes` is 0 if
 * it is not known. */
const struct embedded_file *devices_find(const char *name, uint64_t memory_bytes);

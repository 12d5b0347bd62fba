/* Turns a kernel's jobs into instructions and flags. */
#pragma once

#include "sim/engine/program.h"
#include "sim/targets/ascend/kernel.h"

/* Adds the kernel to the program, and to `assembly` unless that is NULL. */
bool ascend_write(const struct ascend_kernel *kernel, struct program *program,
                  struct buffer *assembly, struct error *error);

/* The instructions of each elementwise operator, by itself or in another's epilogue. */
#pragma once

#include "sim/targets/chimera/routines.h"

/* r2 = the operator's result for r1, and for r10 if it has two inputs. */
void recipe_write(struct kernel *kernel, enum operator_kind kind);

/* Applies the kernel's epilogue to r2, and stores that as the next output. If it is `in_range`, an
 * output as narrow as the input needs no scaling. */
void recipe_finish_output(struct kernel *kernel, bool in_range);

/* Makes the Nth allocation or write of the project's own code fail. The linker sends those calls
 * here in test programs whose name ends in _faults. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

enum fault { FAULT_ALLOCATION, FAULT_WRITE };

/* The `nth` such call from now on fails, counting from 1. */
void faults_arm(enum fault fault, size_t nth);

/* Returns whether the fault happened: if not, every call has had its turn. */
bool faults_disarm(void);

/* Runs `work` with each of its allocations failing in turn, of which it must make over a hundred.
 * It must fail, for want of memory, exactly when one did. */
void faults_check_each_allocation(bool (*work)(void *context, struct error *error), void *context);

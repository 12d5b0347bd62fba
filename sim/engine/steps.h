/* Between the parts of the program builder. */
#pragma once

#include "sim/engine/program.h"

/* Adds a step that is an instruction, and so has an address. */
bool steps_add_issue(struct program *program, struct step step, struct error *error);

/* Makes the steps cheaper to run, and changes nothing that they record. */
bool steps_prune(struct program *program, struct error *error);

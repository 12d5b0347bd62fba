/* Reads what a machine's description says of its pipes, for model_init(). */
#pragma once

#include "sim/engine/model.h"

/* Reads the groups "pipes" and "core_types". Does nothing for a machine that has neither. */
bool pipe_model_read(struct model *model, struct error *error);

/* Reads the keys of a class that only a machine with pipes has, and refuses those that it lacks. */
bool pipe_model_read_class(struct model *model, struct instruction_class *class, const json_t *json,
                           struct error *error);

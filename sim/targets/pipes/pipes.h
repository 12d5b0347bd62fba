/* The assembly language of any machine with pipes. Its instructions are the machine's classes. */
#pragma once

#include "sim/targets/target.h"

/* These two are for `struct target`. */
bool pipes_rate_likeness(const struct model *model, struct text head, double *likeness,
                         struct error *error);
bool pipes_read(struct program *program, const struct source *source, uint64_t iterations,
                struct notes *notes, struct error *error);

/* Adds one statement, which has no comment or padding. `site` may be 0. */
bool pipes_add_statement(struct program *program, struct text statement, model_name site,
                         struct error *error);

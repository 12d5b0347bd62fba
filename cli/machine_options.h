/* The options that both programs share. */
#pragma once

#include "cli/arguments.h"
#include "format/machine/machine.h"

extern const struct option_spec MACHINE_OPTION, SET_OPTION, BUCKETS_OPTION, THREADS_OPTION;

/* Applies each --set. */
bool machine_options_set(struct machine *machine, const struct arguments *arguments,
                         struct error *error);

/* Loads --machine, or else `otherwise` unless that is NULL, into an initialised machine; then
 * applies each --set. */
bool machine_options_load(struct machine *machine, const struct arguments *arguments,
                          const char *otherwise, struct error *error);

/* The JSON of the map that --buckets names, checked; NULL if there is none. Free it. */
bool machine_options_buckets(char **text, const struct arguments *arguments, struct error *error);

/* --threads, or else the number of processors, up to 16. */
bool machine_options_threads(unsigned *threads, const struct arguments *arguments,
                             struct error *error);

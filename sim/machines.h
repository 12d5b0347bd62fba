/* The built-in machines, and machine files. */
#pragma once

#include "base/embedded.h"
#include "format/machine/machine.h"

#define DEFAULT_MACHINE "qc-p"

extern const struct embedded_file BUILT_IN_MACHINES[];

/* Loads a built-in machine, or else a file, into an initialised machine. A description whose
 * "base" names a built-in machine starts from that one's settings. What is still missing comes from
 * its family's defaults. */
bool machines_load(struct machine *machine, const char *name_or_path, struct error *error);

/* Prints the description as a machine file. The caller checks the file for errors. */
bool machines_print(const struct machine *machine, FILE *file, struct error *error);

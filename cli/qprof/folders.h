#pragma once

#include "cli/command.h"

/* Replaces each operand that is a folder with the profiles in it, and says which they are. */
bool folders_expand(struct arguments *arguments, struct error *error);

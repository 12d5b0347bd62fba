/* Which GPU a listing is for. Other generations share most mnemonics with gfx10, but not its
 * timing, so their code is refused. */
#pragma once

#include "base/error.h"
#include "base/text/text.h"

/* Checks a directive, such as .amdgcn_target, that may name the processor. */
bool processor_check_directive(struct text name, struct text arguments, struct error *error);

/* A disassembly names no processor, but the comment on each instruction has its encoding. */
bool processor_check_encoding(struct text mnemonic, struct text comment, struct error *error);

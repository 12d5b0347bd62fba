/* The manual page and the bash completion that the build installs, made from the same tables as
 * --help so that they cannot fall behind it. */
#pragma once

#include "cli/command.h"
#include "report/output/page.h"

void manual_roff(struct page *page, const struct executable *program);
void manual_completion(struct page *page, const struct executable *program);

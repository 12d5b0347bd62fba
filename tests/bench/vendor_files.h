/* Large files in the vendors' formats, with the line lengths and the mix of lines of real ones. */
#pragma once

#include <stdio.h>

void vendor_write_ascend(FILE *file, long bytes);
void vendor_write_gem5(FILE *file, long bytes);
void vendor_write_chimera(FILE *file, long bytes);

/* A chart as a command's output file. */
#pragma once

#include "cli/arguments.h"
#include "report/plot/gnuplot.h"

/* The input must have passed the chart's check. */
bool chart_file_write(const char *path, const struct arguments *arguments,
                      const struct chart *chart, const struct chart_input *input,
                      enum picture_format format, struct error *error);

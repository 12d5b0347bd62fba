/* Small runs, written in a line. Each core starts at cycle 0, and its words follow on in time:
 *
 *     [conv  ]   begin and end a region      MAC=50     exec        ~LOAD=30    stall
 *     .=10       a gap                       @DMA_IN=9  busy, from now          +macs=400   amount
 *     |          the next core
 */
#pragma once

#include "tests/support/run.h"

/* Packs the run into a trace at `path`, with each KEY=VALUE of `settings` as its machine. */
const char *sketch(const char *path, const char *words, const char *settings);

/* A Chimera profile.json with a region for each of `count` pairs of exec and stall cycles. */
const char *sketch_numbered(const char *path, const unsigned (*cycles)[2], size_t count);

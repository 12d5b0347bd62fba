/* Every limit on input, in one place. docs/limits.md states them for users. */
#pragma once

enum {
    LIMIT_CORES = 65536,
    LIMIT_NAME_BYTES = 4096,
    LIMIT_ALL_NAMES_BYTES = 256 << 20,
    LIMIT_NESTING = 1024,
    LIMIT_REGIONS = 1500000, /* region names in a trace, and paths in a profile */
    LIMIT_SITES = 4000000,
    LIMIT_CATEGORIES = 16000, /* exec, stall and unit names together; as many amount names */
    LIMIT_BLOCK_EVENTS = 65536,
    LIMIT_RECORD_BYTES = 16 << 20,
    LIMIT_DESCRIPTION_BYTES = 1 << 20, /* a machine, a bucket map or a command line */
    LIMIT_THREADS = 256,
    LIMIT_LINE_BYTES = 16 << 20, /* a line of text, or a row of CSV */
    LIMIT_TITLE_ROWS = 200,      /* above a CSV header */
    LIMIT_COUNTERS = 16000,
    LIMIT_COUNTER_VALUES = 250000000, /* counters × compute units × dumps */
    LIMIT_HEADER_CELLS = 4096,
    LIMIT_JSON_BYTES = 256 << 20,
    LIMIT_JSON_VALUES = 10000000,
    LIMIT_PROGRAM_STEPS = 4000000, /* instructions and block lines, as written */
    LIMIT_PROGRAM_NESTING = 128,
    LIMIT_TIMELINE_ISSUES = 200000, /* rows in the timeline of qprof pipeline */
    LIMIT_WORKLOAD_NESTING = 48,
    LIMIT_OPERATORS = 1000000,
    LIMIT_DIMENSION = 2000000000, /* of a tensor; and repeats, tokens and layers */
};

#define LIMIT_SIMULATED_STEPS 100000000000000LL /* instructions in one run, over all cores */

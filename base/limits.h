/* Every limit past which input is refused. docs/reference/limits.md states them for users. */
#pragma once

/* Traces and profiles */
enum {
    LIMIT_CORES = 65536,
    LIMIT_NAME_BYTES = 4096,
    LIMIT_PROFILE_NAME_BYTES = 1 << 20, /* of a region in another tool's profile */
    LIMIT_SLICES = 1000000000,          /* in a Chrome trace */
    LIMIT_ALL_NAMES_BYTES = 256 << 20,
    LIMIT_NESTING = 1024,
    LIMIT_REGIONS = 1500000, /* region names in a trace, and paths in a profile */
    LIMIT_SITES = 4000000,
    LIMIT_CATEGORIES =
        16000, /* exec, stall and unit names together; as many of amounts, levels, flows */
    LIMIT_BLOCK_EVENTS = 262144, /* rows in each table; and events in an outermost repeat */
    LIMIT_REPEAT_NESTING = 256,
    LIMIT_PASS_STEPS = 50000000,      /* of work on passes that cannot be summed by multiplying */
    LIMIT_PASS_STEPS_PER_EVENT = 256, /* that are allowed besides, for each stored event */
    LIMIT_RECORD_BYTES = 16 << 20,
    LIMIT_DESCRIPTION_BYTES = 1 << 20,      /* a machine, a bucket map or a command line */
    LIMIT_STORED_WORKLOAD_BYTES = 64 << 20, /* the list of operators in a trace */
    LIMIT_COUNTERS = 16000,
    LIMIT_COUNTER_VALUES = 250000000, /* counters × compute units × dumps */
    LIMIT_STATISTIC_NAME_BYTES = 200, /* in a gem5 file */
};

/* Text */
enum {
    LIMIT_LINE_BYTES = 16 << 20, /* a line of text, or a row of CSV */
    LIMIT_TITLE_ROWS = 200,      /* above a CSV header */
    LIMIT_HEADER_CELLS = 4096,
    LIMIT_PIPE_REWIND_BYTES = 4 << 20, /* the start of a pipe, kept so that it can be read again */
    LIMIT_EXPANDED_BYTES = 256 << 20, /* that any compressed input may expand to, and beyond that */
    LIMIT_EXPANSION = 2000,           /* for each of its bytes */
    LIMIT_NUMBER_BYTES = 1100,        /* enough for any double written out in full */
    LIMIT_NUMBER_EXPONENT = 9999,
    LIMIT_JSON_BYTES = 256 << 20,
    LIMIT_JSON_VALUES = 10000000,
};

/* Workloads */
enum {
    LIMIT_OPERATORS = 1000000,
    LIMIT_WORKLOAD_NESTING = 48,
    LIMIT_DIMENSION = 2000000000,  /* of a tensor; and repeats and tokens */
    LIMIT_PROGRAM_STEPS = 4000000, /* instructions and block lines, as written */
    LIMIT_PROGRAM_NESTING = 128,
    LIMIT_INSTRUCTION_REGISTERS = 96, /* that one instruction reads; as many that it writes */
    LIMIT_INSTRUCTION_WAITS = 4,      /* queues that one instruction waits for */
    LIMIT_WAIT_COUNT = 63,            /* entries that a wait may leave in a queue */
    LIMIT_AMDGPU_OPERANDS = 24,       /* registers and register ranges in one instruction */
};
#define LIMIT_OPERATOR_ELEMENTS 0x1p56            /* the product of an operator's sizes */
#define LIMIT_SIMULATED_STEPS 10000000000000000LL /* instructions in one run, over all cores */

/* Language models */
enum {
    LIMIT_MODEL_LAYERS = 4096,
    LIMIT_MODEL_EXPERTS = 65536,  /* in one layer */
    LIMIT_MODULE_PATTERNS = 4096, /* wildcards and regular expressions in a list of modules */
    LIMIT_PATTERN_COPIES = 64,    /* the product of a regular expression's counted repeats */
    LIMIT_MODULE_COMPARISONS = 20000000, /* of a module's name with an entry of such a list */
};

/* ONNX models. Nodes and values are counted with functions inlined and loops unrolled. */
enum {
    LIMIT_ONNX_NODES = 1000000,
    LIMIT_ONNX_VALUES = 8000000, /* names; and uses of values, as inputs and outputs */
    LIMIT_ONNX_NESTING = 32,     /* graphs and functions inside one another */
    LIMIT_ONNX_RANK = 12,
    LIMIT_ONNX_ATTRIBUTES = 64, /* of one node */
    LIMIT_ONNX_EINSUM_INPUTS = 8,
    LIMIT_ONNX_MEMORY_BYTES = 1 << 30, /* for a model without its weights */
};

/* Machines. The range of each other setting is in the table of keys in format/machine/. */
enum {
    LIMIT_MACHINE_UNITS = 64,
    LIMIT_MACHINE_QUEUES = 32,
    LIMIT_MACHINE_TRANSFERS = 32,
    LIMIT_MACHINE_MAC_TYPES = 8,
    LIMIT_MACHINE_PIPES = 16,
    LIMIT_CORE_TYPES = 4,
    LIMIT_PROGRAM_FLAGS = 64,
    LIMIT_FLAG_DEPTH = 15, /* sets of one flag that nothing has waited for */
    LIMIT_CLASS_UNITS = 8, /* that one instruction class uses */
    LIMIT_CLASS_QUEUES = 4,
    LIMIT_SETTING_CYCLES = 1000000, /* a latency, or any other setting in cycles */
    LIMIT_CLOCK_GHZ = 1000,
    LIMIT_FITTED_SETTINGS = 32,
};
#define LIMIT_OCM_BYTES 0x1p40

/* Sweeps */
enum {
    LIMIT_SWEEP_DESIGNS = 10000000, /* in a grid, over all its shards */
    LIMIT_SWEEP_KEYS = 16,
    LIMIT_SWEEP_VALUES = 10000, /* of one key */
    LIMIT_SWEEP_MACHINES = 500,
};

/* Other */
enum {
    LIMIT_THREADS = 256,
    LIMIT_STREAM_OVERLAP = 1024,    /* tasks at once on one stream, in a timeline */
    LIMIT_TIMELINE_ISSUES = 200000, /* rows in the timeline of qprof pipeline */
    LIMIT_PNG_HEIGHT = 16000,       /* drawn at twice this; cairo stops at 32,767 pixels */
};

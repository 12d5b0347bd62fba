/* A Chrome trace in memory, at 32 bytes a slice. Events come in any order, and the names of
 * processes may come last, so nothing is interpreted until the whole file has been read. */
#pragma once

#include "analyze/import/chrome/chrome_json.h"
#include "analyze/model/profile.h"

#define NO_LINK UINT64_MAX

struct chrome_slice {
    int64_t start, end; /* nanoseconds */
    uint64_t link;      /* what a task shares with the call that launched it, or NO_LINK */
    uint32_t label;
    uint32_t arguments; /* for chrome_trace_arguments, or NO_INDEX */
};

/* What a slice is called and where it lies. Texts are never NULL. */
struct chrome_label {
    const char *category, *type, *name;
    const char *device, *stream; /* as its `args` give them */
    uint32_t thread;
    bool is_flow_start; /* the slice has no length, and stands for the start of a flow */
};

struct chrome_thread {
    const char *id, *name;
    uint32_t process;
};

struct chrome_process {
    const char *id, *name;
};

/* A device that the trace describes, whether or not it ran anything. */
struct chrome_device {
    const char *id, *name;
    uint64_t memory_bytes; /* or 0 */
};

/* An operator's recorded arguments, in the form of FIELD_DIMS. Any may be empty. */
struct chrome_arguments {
    struct text dims, types, values, output_dims;
};

/* A "B" or "E" event. */
struct chrome_edge {
    int64_t time;
    uint32_t thread, order;
    uint32_t slice; /* that it begins; NO_INDEX for an end */
};

/* All zero is empty. */
struct chrome_trace {
    ARRAY(struct chrome_slice) slices;
    ARRAY(struct chrome_label) labels;
    ARRAY(struct chrome_thread) threads;
    ARRAY(struct chrome_process) processes;
    ARRAY(struct chrome_device) devices;
    int64_t rank; /* or UNKNOWN_COUNT */
    enum chrome_ending ending;
    bool says_incomplete;
    /* Events that could not be used as they stand. */
    uint64_t untimed, never_ended, never_begun, asynchronous;

    /* For reading. */
    bool (*wants_flow)(struct text category);
    ARRAY(struct chrome_edge) edges;
    struct names label_keys, thread_ids, process_ids, texts;
    struct map flow_by_end; /* from a thread and a time to the link of the flow that ends there */
    struct names flow_ids;
    int64_t flow_offset; /* from the clock of `ts` to that of `BeginNs` */
    bool has_flow_offset;
    uint32_t last_thread;
    struct buffer key;
};

/* Flows are kept only if `wants_flow` says that their category leads from launches to tasks.
 * Release the trace whatever this returns. */
bool chrome_trace_read(struct chrome_trace *trace, const struct source *source,
                       bool (*wants_flow)(struct text category), struct progress *progress,
                       struct error *error);

static inline const struct chrome_label *chrome_trace_label(const struct chrome_trace *trace,
                                                            size_t slice) {
    return &trace->labels.items[trace->slices.items[slice].label];
}

static inline const struct chrome_process *chrome_trace_process(const struct chrome_trace *trace,
                                                                uint32_t thread) {
    return &trace->processes.items[trace->threads.items[thread].process];
}

struct chrome_arguments chrome_trace_arguments(const struct chrome_trace *trace, size_t slice);

void chrome_trace_release(struct chrome_trace *trace);

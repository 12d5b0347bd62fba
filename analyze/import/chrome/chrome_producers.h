/* The programs that write Chrome traces, and what each one's slices stand for. */
#pragma once

#include "analyze/import/chrome/chrome_trace.h"

/* Of two slices with the same extent, the one whose role comes first is the outer one. */
enum chrome_role {
    SLICE_STEP, /* one pass of training or inference */
    SLICE_ANNOTATION,
    SLICE_OPERATOR,
    SLICE_LAUNCH, /* a call to the device's runtime, or the start of a flow to a task */
    SLICE_KERNEL,
    SLICE_COLLECTIVE,
    SLICE_COLLECTIVE_KERNEL, /* repeats a collective; counts only where the trace lists none */
    SLICE_COPY,
    SLICE_IGNORED, /* known not to be work, or to repeat other slices */
    SLICE_UNKNOWN,
    CHROME_ROLES,
};

static inline bool chrome_role_is_task(enum chrome_role role) {
    return role >= SLICE_KERNEL && role <= SLICE_COPY;
}

/* Each member that is set must match. It lists texts between '|'. In those, '*' at either end is
 * any text, and '%' at the end is a number. */
struct chrome_pattern {
    const char *category, *name, *type, *process, *thread;
};

struct chrome_rule {
    enum chrome_role role;
    struct chrome_pattern when;
    const char *name_ends_at; /* text from which on the name is left out of the region's, or NULL */
    const char
        *gathered_in; /* the region for its tasks that have no launch, if not the usual one */
};

/* How a task finds the host's slices that it belongs to. */
enum chrome_linking {
    LINK_BY_ID,    /* a correlation id, or a flow */
    LINK_BY_PLACE, /* the task runs on the host, inside them */
    LINK_BY_ORDER, /* the task follows its operator in the file */
};

struct chrome_producer {
    const char *format;              /* as in struct profile */
    struct chrome_pattern marks[2];  /* a trace is this producer's if it has a slice for each */
    const struct chrome_rule *rules; /* the first that matches counts; the last matches all */
    const char *device;              /* the word before a device's number */
    const char *flows;               /* the category of those that lead to tasks, or NULL */
    bool (*key_regions)(struct profile *profile, struct error *error); /* for diffs; or NULL */
    enum chrome_linking linking;
    bool threads_span_processes; /* its processes only group one program's slices by kind */
    bool may_stay_open;          /* its array of events need not be closed */
};

/* Never NULL: the last producer is any other. */
const struct chrome_producer *chrome_producer_of(const struct chrome_trace *trace);

const struct chrome_rule *chrome_rule_of(const struct chrome_producer *producer,
                                         const struct chrome_trace *trace,
                                         const struct chrome_label *label);

/* Whether flows of this category lead to tasks, for any producer. */
bool chrome_flow_leads_to_task(struct text category);

/* Whether an outermost operator belongs to a backward pass. */
bool chrome_name_is_backward(const char *name);

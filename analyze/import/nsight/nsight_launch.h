/* What the metrics of one launch say in the profile's terms. docs/reference/inputs.md has the
 * rules. */
#pragma once

#include <jansson.h>

#include "analyze/import/nsight/nsight_reader.h"
#include "format/trace/event.h"

#define NSIGHT_ISSUE "issue"
#define NSIGHT_NO_ISSUE "no_issue"
#define NSIGHT_MATH_STALL "math_pipe_throttle"

enum { MOST_FIGURES = 96, MOST_FIGURE_NAME_BYTES = 48 };

/* A category's cycles, a unit's use or an amount. */
struct nsight_figure {
    enum event_kind kind;
    char name[MOST_FIGURE_NAME_BYTES];
    double value;
};

struct nsight_figures {
    struct nsight_figure items[MOST_FIGURES];
    size_t count;
};

/* For all the launch's calls together. Exec and stall cycles add up to `cycles`. */
struct nsight_launch {
    double nanoseconds, cycles; /* or NaN */
    struct nsight_figures figures;
    struct nsight_figures uses; /* of each unit, from 0 to 1 */
    bool has_reasons;           /* for its stalls */
    bool tensor_is_busiest;     /* of the pipes that compute */
    bool lacks_tensor_macs;     /* it uses tensor cores, whose operations the file does not count */
};

void nsight_launch_read(struct nsight_launch *launch, const struct nsight_reader *reader);

/* A machine description with the peaks that the launch states, or NULL for want of memory. */
json_t *nsight_launch_machine(const struct nsight_reader *reader);

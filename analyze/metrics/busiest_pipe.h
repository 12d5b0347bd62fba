/* A row's busiest pipe. Each kind of core has its own pipes, and a mean over kinds would hide a
 * full one, so they are rated apart. */
#pragma once

#include "analyze/model/profile.h"

struct busiest_pipe {
    uint32_t measure; /* NO_INDEX if the row has no pipes */
    double use, next_use;
    bool partial; /* a kind of core that ran lacks its inbound pipe, or all that compute */
};

struct busiest_pipe busiest_pipe_find(const struct profile *profile, const struct row *row);

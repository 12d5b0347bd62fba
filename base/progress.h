/* A callback through which a long job reports its progress. */
#pragma once

struct progress {
    /* Called by one thread at a time, with a fraction from 0 to 1. Cheap enough for every block. */
    void (*report)(struct progress *progress, double fraction);
};

/* `progress` may be NULL. */
static inline void progress_report(struct progress *progress, double done, double total) {
    if (progress && total > 0)
        progress->report(progress, done / total);
}

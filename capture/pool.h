/* The threads that compress blocks and write the file. They block every signal, so a closed pipe
 * or a file size limit comes back as a failed write, and the user's handlers never run on them. */
#pragma once

#include "base/thread.h"
#include "capture/sink.h"
#include "capture/staging.h"

/* malloc reserves 64 MiB for each thread, and more than these would fail under a 1 GB limit. */
enum { POOL_MOST_THREADS = 8 };

/* Called about once a second, on one of the threads, with the count of such calls. It must
 * not wait for a thread that records. */
struct pool_timer {
    void (*tick)(void *context, uint64_t ticks);
    void *context;
};

struct pool {
    struct sink *sink;
    struct pool_timer timer;
    struct thread threads[POOL_MOST_THREADS];
    unsigned thread_count;

    pthread_mutex_t lock; /* guards all below */
    pthread_cond_t work_arrived, work_done;
    struct staging *first, *last; /* waiting to be compressed */
    struct staging *spare;
    size_t waiting_rows, unwritten_rows, spare_rows; /* by capacity */
    unsigned running;
    int recording_processor; /* where the last block came from */
    /* Blocks are written in order of arrival. These count them, and the file's opening. */
    uint64_t submitted, taken, written;
    struct timespec next_tick;
    uint64_t ticks;
    bool stopping;
    enum trace_ending ending;
};

/* Starts the threads, which write the opening. If none starts, that is noted as the failure. */
void pool_start(struct pool *pool, struct sink *sink, unsigned threads, struct pool_timer timer);

/* A clear staging area of this capacity, or NULL for want of memory. */
struct staging *pool_take_staging(struct pool *pool, uint32_t capacity);

/* Takes over a finished block. Waits while too many are in hand. */
void pool_submit(struct pool *pool, struct staging *staging);

/* Waits until everything submitted so far is written. */
void pool_drain(struct pool *pool);

/* Writes the rest and the closing records, and ends the threads. */
void pool_stop(struct pool *pool, enum trace_ending ending);

/* A queue of finished blocks, and the threads that compress and write them. They block every
 * signal, so a closed pipe or a file size limit comes back as a failed write, and the user's
 * handlers never run on them. */
#pragma once

#include "base/thread.h"
#include "capture/staging.h"
#include "capture/trace_file.h"

/* malloc reserves 64 MiB for each thread, and more than these would fail under a 1 GB limit. */
enum { MOST_WRITING_THREADS = 8 };

/* Called about once a second, on one of the threads, with the count of such calls. It must
 * not wait for a thread that records. */
struct write_queue_timer {
    void (*tick)(void *context, uint64_t ticks);
    void *context;
};

struct write_queue {
    struct trace_file *file;
    struct write_queue_timer timer;
    struct thread threads[MOST_WRITING_THREADS];
    unsigned thread_count;

    pthread_mutex_t lock; /* guards all below */
    pthread_cond_t work_arrived, work_done;
    struct staging *first, *last; /* waiting to be compressed */
    struct staging *spare;
    size_t waiting_rows, unwritten_rows, spare_rows; /* sums of the blocks' capacities */
    unsigned running;
    int recording_processor; /* the processor that submitted the last block */
    /* Blocks are written in order of arrival. These count blocks at each stage; the file's opening
     * record counts as the first. */
    uint64_t submitted, taken, written;
    struct timespec next_tick;
    uint64_t ticks;
    bool stopping;
    enum trace_ending ending;
};

/* Starts the threads, which write the opening. If none starts, that is noted as the failure. */
void write_queue_start(struct write_queue *queue, struct trace_file *file, unsigned threads,
                       struct write_queue_timer timer);

/* An empty staging area of this capacity, or NULL if memory runs out. */
struct staging *write_queue_take_staging(struct write_queue *queue, uint32_t capacity);

/* Takes ownership of a finished block. Waits while too many rows are unwritten. */
void write_queue_submit(struct write_queue *queue, struct staging *staging);

/* Waits until everything submitted so far is written. */
void write_queue_drain(struct write_queue *queue);

/* Writes the rest and the closing records, and ends the threads. */
void write_queue_stop(struct write_queue *queue, enum trace_ending ending);

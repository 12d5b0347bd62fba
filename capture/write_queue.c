#include "capture/write_queue.h"

#include <errno.h>
#include <signal.h>

#include "format/trace/record.h"

/* A thread takes a batch of rows at a time. With thousands of cores that is many small blocks, and
 * waking a thread for each took more time than compressing it. */
enum { BATCH_ROWS = USUAL_BLOCK_ROWS, UNBATCHED_BLOCKS = 64 };

/* Large enough that one slow batch does not stall recording, and small enough to stay in cache. */
static size_t most_unwritten_rows(const struct write_queue *queue) {
    return (size_t)3 * BATCH_ROWS * queue->thread_count;
}

struct batch {
    struct staging *first;
    uint64_t position, blocks;
    size_t rows;
};

static struct batch take_batch(struct write_queue *queue) {
    struct batch batch = {.first = queue->first, .position = queue->taken};
    for (; queue->first && batch.rows < BATCH_ROWS; queue->first = queue->first->next) {
        batch.rows += queue->first->capacity;
        batch.blocks++;
    }
    queue->taken += batch.blocks;
    queue->waiting_rows -= batch.rows;
    return batch;
}

static void recycle(struct write_queue *queue, struct staging *staging) {
    pthread_mutex_lock(&queue->lock);
    bool wanted = queue->spare_rows < most_unwritten_rows(queue);
    if (wanted) {
        staging->next = queue->spare;
        queue->spare = staging;
        queue->spare_rows += staging->capacity;
    }
    pthread_mutex_unlock(&queue->lock);
    if (!wanted)
        staging_free(staging);
}

static void compress_batch(struct write_queue *queue, struct batch batch, ZSTD_CCtx *compressor,
                           struct buffer *records) {
    records->size = 0;
    records->failed |= !compressor;
    for (struct staging *next; batch.blocks-- > 0; batch.first = next) {
        size_t start = record_start(records);
        block_encode(&batch.first->block, &batch.first->repeats, compressor, records);
        record_finish(records, start, RECORD_BLOCK);
        next = batch.first->next;
        recycle(queue, batch.first);
    }
}

/* Called with the lock held, which it releases while it works. The batch at position 0 has no
 * blocks, and stands for the file's opening record. */
static void write_batch(struct write_queue *queue, struct batch batch, ZSTD_CCtx *compressor,
                        struct buffer *records) {
    /* Stay off the recording thread's processor, unless that thread is waiting for this one. */
    bool recording = !queue->stopping && queue->unwritten_rows < most_unwritten_rows(queue);
    int busy_processor = recording ? queue->recording_processor : -1;
    pthread_mutex_unlock(&queue->lock);
    thread_leave(busy_processor);
    if (batch.position == 0) {
        trace_file_write_opening(queue->file);
    } else {
        compress_batch(queue, batch, compressor, records);
        pthread_mutex_lock(&queue->lock);
        while (queue->written != batch.position)
            pthread_cond_wait(&queue->work_done, &queue->lock);
        pthread_mutex_unlock(&queue->lock);
        trace_file_write_blocks(queue->file, records);
    }
    pthread_mutex_lock(&queue->lock);
    queue->written += MAX(batch.blocks, 1);
    queue->unwritten_rows -= batch.rows;
    pthread_cond_broadcast(&queue->work_done);
}

static void set_timer(struct write_queue *queue) {
    clock_gettime(CLOCK_MONOTONIC, &queue->next_tick);
    queue->next_tick.tv_sec++;
}

/* Called with the lock held. The deadline also picks up blocks too few to have woken a thread. */
static void wait_for_work(struct write_queue *queue) {
    struct timespec deadline = queue->next_tick;
    uint64_t ticks = queue->ticks;
    if (pthread_cond_timedwait(&queue->work_arrived, &queue->lock, &deadline) == ETIMEDOUT &&
        ticks == queue->ticks) {
        set_timer(queue);
        queue->timer.tick(queue->timer.context, ++queue->ticks);
    }
}

static void work(void *argument) {
    struct write_queue *queue = argument;
    ZSTD_CCtx *compressor = block_new_compressor();
    struct buffer records = {0};
    pthread_mutex_lock(&queue->lock);
    if (queue->taken == 0)
        write_batch(queue, (struct batch){.position = queue->taken++}, compressor, &records);
    while (queue->first || !queue->stopping) {
        if (queue->first)
            write_batch(queue, take_batch(queue), compressor, &records);
        else
            wait_for_work(queue);
    }
    if (--queue->running == 0)
        trace_file_write_closing(queue->file, queue->ending);
    pthread_mutex_unlock(&queue->lock);
    ZSTD_freeCCtx(compressor);
    buffer_release(&records);
}

void write_queue_start(struct write_queue *queue, struct trace_file *file, unsigned threads,
                       struct write_queue_timer timer) {
    *queue = (struct write_queue){.file = file,
                                  .timer = timer,
                                  .lock = PTHREAD_MUTEX_INITIALIZER,
                                  .work_done = PTHREAD_COND_INITIALIZER};
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&queue->work_arrived, &monotonic);
    pthread_condattr_destroy(&monotonic);
    set_timer(queue);
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_mutex_lock(&queue->lock);
    int system_error = 0;
    while (queue->thread_count < MIN(threads, MOST_WRITING_THREADS) && !system_error) {
        system_error = thread_start(&queue->threads[queue->thread_count], 0, work, queue);
        queue->thread_count += !system_error;
    }
    queue->running = queue->thread_count;
    queue->submitted = queue->running > 0;
    pthread_mutex_unlock(&queue->lock);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (queue->thread_count == 0)
        failure_note(file->failure, system_error, "cannot start a thread: %s",
                     strerror(system_error));
}

struct staging *write_queue_take_staging(struct write_queue *queue, uint32_t capacity) {
    pthread_mutex_lock(&queue->lock);
    struct staging *staging = queue->spare;
    if (staging) {
        queue->spare = staging->next;
        queue->spare_rows -= staging->capacity;
    }
    pthread_mutex_unlock(&queue->lock);
    if (staging && staging->capacity == capacity) {
        staging_clear(staging);
        return staging;
    }
    staging_free(staging);
    return staging_new(capacity);
}

void write_queue_submit(struct write_queue *queue, struct staging *staging) {
    pthread_mutex_lock(&queue->lock);
    while (queue->unwritten_rows >= most_unwritten_rows(queue))
        pthread_cond_wait(&queue->work_done, &queue->lock);
    staging->next = NULL;
    *(queue->first ? &queue->last->next : &queue->first) = staging;
    queue->last = staging;
    queue->submitted++;
    queue->recording_processor = sched_getcpu();
    queue->unwritten_rows += staging->capacity;
    queue->waiting_rows += staging->capacity;
    /* The first blocks are written at once, since they may be all that a crash leaves. */
    bool due = queue->waiting_rows >= BATCH_ROWS || queue->submitted < UNBATCHED_BLOCKS;
    pthread_mutex_unlock(&queue->lock);
    if (due)
        pthread_cond_signal(&queue->work_arrived);
}

void write_queue_drain(struct write_queue *queue) {
    pthread_mutex_lock(&queue->lock);
    pthread_cond_signal(&queue->work_arrived);
    for (uint64_t submitted = queue->submitted; queue->written < submitted;)
        pthread_cond_wait(&queue->work_done, &queue->lock);
    pthread_mutex_unlock(&queue->lock);
}

void write_queue_stop(struct write_queue *queue, enum trace_ending ending) {
    pthread_mutex_lock(&queue->lock);
    queue->stopping = true;
    queue->ending = ending;
    pthread_cond_broadcast(&queue->work_arrived);
    pthread_mutex_unlock(&queue->lock);
    for (unsigned i = 0; i < queue->thread_count; i++)
        pthread_join(queue->threads[i].handle, NULL);
    for (struct staging *next; queue->spare; queue->spare = next) {
        next = queue->spare->next;
        staging_free(queue->spare);
    }
}

#include "capture/pool.h"

#include <errno.h>
#include <signal.h>

#include "format/trace/record.h"

/* A thread takes a batch of rows at a time. With thousands of cores that is many small blocks, and
 * waking a thread for each took more time than compressing it. */
enum { BATCH_ROWS = LIMIT_BLOCK_EVENTS, PROMPT_BLOCKS = 64 };

/* Enough to ride out a slow batch, few enough to stay in cache. */
static size_t most_rows_in_hand(const struct pool *pool) {
    return (size_t)3 * BATCH_ROWS * pool->thread_count;
}

struct batch {
    struct staging *first;
    uint64_t turn, blocks;
    size_t rows;
};

static struct batch take_batch(struct pool *pool) {
    struct batch batch = {.first = pool->first, .turn = pool->taken};
    for (; pool->first && batch.rows < BATCH_ROWS; pool->first = pool->first->next) {
        batch.rows += pool->first->capacity;
        batch.blocks++;
    }
    pool->taken += batch.blocks;
    pool->waiting_rows -= batch.rows;
    return batch;
}

static void recycle(struct pool *pool, struct staging *staging) {
    pthread_mutex_lock(&pool->lock);
    bool wanted = pool->spare_rows < most_rows_in_hand(pool);
    if (wanted) {
        staging->next = pool->spare;
        pool->spare = staging;
        pool->spare_rows += staging->capacity;
    }
    pthread_mutex_unlock(&pool->lock);
    if (!wanted)
        staging_free(staging);
}

static void compress_batch(struct pool *pool, struct batch batch, ZSTD_CCtx *compressor,
                           struct buffer *records) {
    records->size = 0;
    records->failed |= !compressor;
    for (struct staging *next; batch.blocks-- > 0; batch.first = next) {
        size_t start = record_start(records);
        block_encode(&batch.first->block, compressor, records);
        record_finish(records, start, RECORD_BLOCK);
        next = batch.first->next;
        recycle(pool, batch.first);
    }
}

/* Called with the lock held, which it gives up while it works. The batch of turn 0 has no blocks:
 * it is the file's opening. */
static void write_batch(struct pool *pool, struct batch batch, ZSTD_CCtx *compressor,
                        struct buffer *records) {
    /* A recorder that is waiting for these threads has no use for its processor. */
    bool recording = !pool->stopping && pool->unwritten_rows < most_rows_in_hand(pool);
    int taken = recording ? pool->recording_processor : -1;
    pthread_mutex_unlock(&pool->lock);
    thread_leave(taken);
    if (batch.turn == 0) {
        sink_write_opening(pool->sink);
    } else {
        compress_batch(pool, batch, compressor, records);
        pthread_mutex_lock(&pool->lock);
        while (pool->written != batch.turn)
            pthread_cond_wait(&pool->work_done, &pool->lock);
        pthread_mutex_unlock(&pool->lock);
        sink_write_blocks(pool->sink, records);
    }
    pthread_mutex_lock(&pool->lock);
    pool->written += MAX(batch.blocks, 1);
    pool->unwritten_rows -= batch.rows;
    pthread_cond_broadcast(&pool->work_done);
}

static void set_timer(struct pool *pool) {
    clock_gettime(CLOCK_MONOTONIC, &pool->next_tick);
    pool->next_tick.tv_sec++;
}

/* Called with the lock held. The deadline also picks up blocks too few to have woken a thread. */
static void wait_for_work(struct pool *pool) {
    struct timespec deadline = pool->next_tick;
    uint64_t ticks = pool->ticks;
    if (pthread_cond_timedwait(&pool->work_arrived, &pool->lock, &deadline) == ETIMEDOUT &&
        ticks == pool->ticks) {
        set_timer(pool);
        pool->timer.tick(pool->timer.context, ++pool->ticks);
    }
}

static void work(void *argument) {
    struct pool *pool = argument;
    ZSTD_CCtx *compressor = block_new_compressor();
    struct buffer records = {0};
    pthread_mutex_lock(&pool->lock);
    if (pool->taken == 0)
        write_batch(pool, (struct batch){.turn = pool->taken++}, compressor, &records);
    while (pool->first || !pool->stopping) {
        if (pool->first)
            write_batch(pool, take_batch(pool), compressor, &records);
        else
            wait_for_work(pool);
    }
    if (--pool->running == 0)
        sink_write_closing(pool->sink, pool->ending);
    pthread_mutex_unlock(&pool->lock);
    ZSTD_freeCCtx(compressor);
    buffer_release(&records);
}

void pool_start(struct pool *pool, struct sink *sink, unsigned threads, struct pool_timer timer) {
    *pool = (struct pool){.sink = sink,
                          .timer = timer,
                          .lock = PTHREAD_MUTEX_INITIALIZER,
                          .work_done = PTHREAD_COND_INITIALIZER};
    pthread_condattr_t steady;
    pthread_condattr_init(&steady);
    pthread_condattr_setclock(&steady, CLOCK_MONOTONIC);
    pthread_cond_init(&pool->work_arrived, &steady);
    pthread_condattr_destroy(&steady);
    set_timer(pool);
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_mutex_lock(&pool->lock);
    int refusal = 0;
    while (pool->thread_count < MIN(threads, POOL_MOST_THREADS) && !refusal) {
        refusal = thread_start(&pool->threads[pool->thread_count], 0, work, pool);
        pool->thread_count += !refusal;
    }
    pool->running = pool->thread_count;
    pool->submitted = pool->running > 0;
    pthread_mutex_unlock(&pool->lock);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (pool->thread_count == 0)
        failure_note(sink->failure, refusal, "cannot start a thread: %s", strerror(refusal));
}

struct staging *pool_take_staging(struct pool *pool, uint32_t capacity) {
    pthread_mutex_lock(&pool->lock);
    struct staging *staging = pool->spare;
    if (staging) {
        pool->spare = staging->next;
        pool->spare_rows -= staging->capacity;
    }
    pthread_mutex_unlock(&pool->lock);
    if (staging && staging->capacity == capacity) {
        staging_clear(staging);
        return staging;
    }
    staging_free(staging);
    return staging_new(capacity);
}

void pool_submit(struct pool *pool, struct staging *staging) {
    pthread_mutex_lock(&pool->lock);
    while (pool->unwritten_rows >= most_rows_in_hand(pool))
        pthread_cond_wait(&pool->work_done, &pool->lock);
    staging->next = NULL;
    *(pool->first ? &pool->last->next : &pool->first) = staging;
    pool->last = staging;
    pool->submitted++;
    pool->recording_processor = sched_getcpu();
    pool->unwritten_rows += staging->capacity;
    pool->waiting_rows += staging->capacity;
    /* A few cores' small first blocks need not wait: they may be all that a crash leaves. */
    bool due = pool->waiting_rows >= BATCH_ROWS || pool->submitted < PROMPT_BLOCKS;
    pthread_mutex_unlock(&pool->lock);
    if (due)
        pthread_cond_signal(&pool->work_arrived);
}

void pool_drain(struct pool *pool) {
    pthread_mutex_lock(&pool->lock);
    pthread_cond_signal(&pool->work_arrived);
    for (uint64_t submitted = pool->submitted; pool->written < submitted;)
        pthread_cond_wait(&pool->work_done, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}

void pool_stop(struct pool *pool, enum trace_ending ending) {
    pthread_mutex_lock(&pool->lock);
    pool->stopping = true;
    pool->ending = ending;
    pthread_cond_broadcast(&pool->work_arrived);
    pthread_mutex_unlock(&pool->lock);
    for (unsigned i = 0; i < pool->thread_count; i++)
        thread_join(&pool->threads[i]);
    for (struct staging *next; pool->spare; pool->spare = next) {
        next = pool->spare->next;
        staging_free(pool->spare);
    }
}

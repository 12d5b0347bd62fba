#include "capture/pool.h"

#include <signal.h>

#include "format/record.h"

/* Blocks in hand for each thread: enough to ride out a slow one, few enough to stay in cache. */
enum { BLOCKS_PER_THREAD = 3 };

/* Takes the lock, and lets the next write go ahead. */
static void pass_turn(struct pool *pool) {
    pthread_mutex_lock(&pool->lock);
    pool->written++;
    pthread_cond_broadcast(&pool->work_done);
}

static void keep_spare(struct pool *pool, struct staging *staging) {
    staging->next = pool->spare;
    pool->spare = staging;
    pool->spare_count++;
}

/* Called with the lock held; gives it up while it works. */
static void write_next_block(struct pool *pool, ZSTD_CCtx *compressor, struct buffer *record) {
    struct staging *staging = pool->first;
    pool->first = staging->next;
    uint64_t turn = pool->taken++;
    bool reuse = pool->spare_count < BLOCKS_PER_THREAD * pool->thread_count;
    pthread_mutex_unlock(&pool->lock);

    struct block_summary summary = staging->block.summary;
    record_start(record);
    if (compressor)
        block_encode(&staging->block, compressor, record);
    else
        record->failed = true;
    record_finish(record, RECORD_BLOCK);
    if (reuse)
        staging_clear(staging);
    else
        staging_free(staging);

    pthread_mutex_lock(&pool->lock);
    if (reuse)
        keep_spare(pool, staging);
    while (pool->written != turn)
        pthread_cond_wait(&pool->work_done, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
    sink_write_block(pool->sink, record, &summary);
    pass_turn(pool);
}

static void *work(void *argument) {
    struct pool *pool = argument;
    ZSTD_CCtx *compressor = block_new_compressor();
    struct buffer record = {0};
    pthread_mutex_lock(&pool->lock);
    if (pool->taken == 0) {
        pool->taken++;
        pthread_mutex_unlock(&pool->lock);
        sink_write_opening(pool->sink);
        pass_turn(pool);
    }
    while (pool->first || !pool->stopping) {
        if (pool->first)
            write_next_block(pool, compressor, &record);
        else
            pthread_cond_wait(&pool->work_arrived, &pool->lock);
    }
    if (--pool->running == 0)
        sink_write_closing(pool->sink, pool->ending);
    pthread_mutex_unlock(&pool->lock);
    ZSTD_freeCCtx(compressor);
    buffer_release(&record);
    return NULL;
}

void pool_start(struct pool *pool, struct sink *sink, unsigned threads) {
    *pool = (struct pool){.sink = sink,
                          .lock = PTHREAD_MUTEX_INITIALIZER,
                          .work_arrived = PTHREAD_COND_INITIALIZER,
                          .work_done = PTHREAD_COND_INITIALIZER};
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_mutex_lock(&pool->lock);
    int refusal = 0;
    while (pool->thread_count < MIN(threads, POOL_MOST_THREADS) && !refusal) {
        refusal = pthread_create(&pool->threads[pool->thread_count], NULL, work, pool);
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
        pool->spare_count--;
    }
    pthread_mutex_unlock(&pool->lock);
    if (staging && staging->capacity == capacity)
        return staging;
    staging_free(staging);
    return staging_new(capacity);
}

void pool_submit(struct pool *pool, struct staging *staging) {
    pthread_mutex_lock(&pool->lock);
    while (pool->submitted - pool->written >= BLOCKS_PER_THREAD * pool->thread_count)
        pthread_cond_wait(&pool->work_done, &pool->lock);
    staging->next = NULL;
    *(pool->first ? &pool->last->next : &pool->first) = staging;
    pool->last = staging;
    pool->submitted++;
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_signal(&pool->work_arrived);
}

void pool_drain(struct pool *pool) {
    pthread_mutex_lock(&pool->lock);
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
        pthread_join(pool->threads[i], NULL);
    for (struct staging *next; pool->spare; pool->spare = next) {
        next = pool->spare->next;
        staging_free(pool->spare);
    }
}

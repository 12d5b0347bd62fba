#include "format/trace/scan.h"

#include <inttypes.h>
#include <pthread.h>

#include "base/parallel.h"
#include "format/trace/cursor.h"
#include "format/trace/record.h"
#include "format/trace/repeats.h"

struct scan_state {
    struct trace *trace;
    const struct trace_scan *scan;
    pthread_mutex_t lock; /* guards all below */
    pthread_cond_t turn_passed;
    size_t next_position, tickets, turn;
    bool failed;
    struct error *error;
};

struct reader {
    struct scan_state *state;
    struct block_decompressor decompressor;
    struct buffer record;
    struct error error;
};

static bool take_block(struct scan_state *state, size_t *position, size_t *ticket) {
    const struct trace_scan *scan = state->scan;
    const struct catalog *catalog = &state->trace->catalog;
    pthread_mutex_lock(&state->lock);
    size_t at = state->next_position;
    while (at < catalog->blocks.count && scan->wants &&
           !scan->wants(scan->context, &catalog->blocks.items[at]))
        at++;
    bool taken = at < catalog->blocks.count && !state->failed;
    progress_report(scan->progress, (double)at, (double)catalog->blocks.count);
    *position = at;
    *ticket = state->tickets;
    state->next_position = at + taken;
    state->tickets += taken;
    pthread_mutex_unlock(&state->lock);
    return taken;
}

static bool same_summary(const struct block_summary *a, const struct block_summary *b) {
    return a->core == b->core && a->sequence == b->sequence && a->first_cycle == b->first_cycle &&
           a->last_cycle == b->last_cycle && a->steps == b->steps && a->amounts == b->amounts &&
           a->regions == b->regions && a->repeats == b->repeats && a->events == b->events;
}

/* The damage may have hit names, and then the blocks that use them cannot be read either. */
static bool lacks_names(const struct trace *trace, const struct block *block) {
    if (trace->damaged_spots == 0)
        return false;
    struct cursor cursor;
    cursor_init(&cursor, trace, block);
    cursor.folded = true;
    while (cursor_next(&cursor))
        continue;
    return !cursor_finish(&cursor, &(struct error){0});
}

/* Reads the block into the decompressor, or marks it as lost. */
static bool read_block(struct reader *reader, struct block_entry *entry) {
    char *record = buffer_reserve(&reader->record, entry->size);
    if (!record)
        return FAIL_MEMORY(&reader->error);
    if (!source_read(reader->state->trace->source, entry->offset, record, entry->size,
                     &reader->error))
        return false;
    const struct trace *trace = reader->state->trace;
    struct block *block = &reader->decompressor.block;
    struct record_header header;
    const char *payload = record + RECORD_HEADER_BYTES;
    entry->lost =
        !(record_parse_header(record, &header) && header.version == trace->version &&
          header.type == RECORD_BLOCK && header.size == entry->size - RECORD_HEADER_BYTES &&
          record_payload_is_sound(&header, payload) &&
          block_decompress(&reader->decompressor, header.version, payload, header.size) &&
          same_summary(&block->summary, &entry->summary));
    if (!entry->lost) {
        repeats_measure(trace, block);
        entry->lost = lacks_names(trace, block);
    }
    return buffer_check(&reader->decompressor.planes, &reader->error);
}

/* False if the scan has failed meanwhile. */
static bool wait_for_turn(struct scan_state *state, size_t ticket) {
    pthread_mutex_lock(&state->lock);
    while (state->turn != ticket && !state->failed)
        pthread_cond_wait(&state->turn_passed, &state->lock);
    bool failed = state->failed;
    pthread_mutex_unlock(&state->lock);
    return !failed;
}

static void finish_block(struct reader *reader, bool ok) {
    struct scan_state *state = reader->state;
    pthread_mutex_lock(&state->lock);
    if (!ok && !state->failed) {
        state->failed = true;
        *state->error = reader->error;
    }
    state->turn++;
    pthread_cond_broadcast(&state->turn_passed);
    pthread_mutex_unlock(&state->lock);
}

static void work(void *context, unsigned worker) {
    struct scan_state *state = context;
    const struct trace_scan *scan = state->scan;
    struct reader reader = {.state = state};
    size_t position, ticket;
    while (take_block(state, &position, &ticket)) {
        struct block_entry *entry = &state->trace->catalog.blocks.items[position];
        struct block *block = &reader.decompressor.block;
        bool ok = read_block(&reader, entry);
        block->position = position;
        ok = ok && (entry->lost || scan->visit(scan->context, worker, block, &reader.error));
        if (ok && scan->commit && wait_for_turn(state, ticket) && !entry->lost)
            ok = scan->commit(scan->context, worker, &reader.error);
        finish_block(&reader, ok);
    }
    block_decompressor_release(&reader.decompressor);
    buffer_release(&reader.record);
}

bool trace_scan(struct trace *trace, const struct trace_scan *scan, struct error *error) {
    struct scan_state state = {.trace = trace,
                               .scan = scan,
                               .lock = PTHREAD_MUTEX_INITIALIZER,
                               .turn_passed = PTHREAD_COND_INITIALIZER,
                               .error = error};
    parallel_run((unsigned)MIN(scan->threads, trace->catalog.blocks.count), work, &state);
    return !state.failed;
}

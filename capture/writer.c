/* The public calls that open, flush and close a writer, and that define names and cores. */
#include "capture/writer.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/parallel.h"

enum { DEFAULT_MOST_THREADS = 4 };

/* The most part-filled blocks that the timer makes a slow run write each second. */
enum { EARLY_BLOCKS_PER_SECOND = 16 };

static bool set_error(qtrace_error *error, const char *message, int system_error) {
    if (error) {
        snprintf(error->message, sizeof error->message, "%s", message);
        error->system_error = system_error;
    }
    return false;
}

static bool check_writer(const qtrace_writer *writer, qtrace_error *error) {
    if (writer_is_in_forked_child(writer))
        return set_error(
            error, "a forked child cannot use its parent's writer; open one after the fork", 0);
    const struct failure *first = writer->failure.happened ? &writer->failure : &writer->misuse;
    return !first->happened || set_error(error, first->error.message, first->system_error);
}

static bool free_writer(qtrace_writer *writer, qtrace_error *error) {
    trace_file_close(&writer->file);
    bool ok = check_writer(writer, error);
    for (size_t i = 0; i < writer->cores.count; i++) {
        if (writer->cores.items[i]) {
            free(writer->cores.items[i]->frames.items);
            repeat_release(writer->cores.items[i]);
        }
        free(writer->cores.items[i]);
    }
    free(writer->cores.items);
    dictionary_release(&writer->dictionary);
    free(writer);
    return ok;
}

/* A slow simulator could take hours to fill a block, and a crash would lose it all. So if the timer
 * finds the same block twice in a row, that core submits it at its next event. */
static void expire_old_blocks(void *context, uint64_t ticks) {
    qtrace_writer *writer = context;
    uint32_t period = 1 + writer->core_count / EARLY_BLOCKS_PER_SECOND;
    /* Only try the lock: a flush may hold it while waiting for this thread. */
    if (ticks % period != 0 || pthread_mutex_trylock(&writer->cores_lock) != 0)
        return;
    for (size_t i = 0; i < writer->cores.count; i++) {
        qtrace_core *core = writer->cores.items[i];
        if (core && atomic_exchange(&core->seen_by_timer, true)) {
            core->expired = true;
            core->capacity = 0;
        }
    }
    pthread_mutex_unlock(&writer->cores_lock);
}

qtrace_writer *qtrace_open(const char *path, const qtrace_options *options, qtrace_error *error) {
    return qtrace_open_annotated(path, options, NULL, NULL, error);
}

qtrace_writer *qtrace_open_annotated(const char *path, const qtrace_options *options,
                                     const char *workload_options, const char *notes,
                                     qtrace_error *error) {
    static const qtrace_options DEFAULTS = {0};
    options = options ? options : &DEFAULTS;
    qtrace_writer *writer = calloc(1, sizeof *writer);
    if (!writer) {
        set_error(error, "out of memory", ENOMEM);
        return NULL;
    }
    pthread_mutex_init(&writer->dictionary.lock, NULL);
    pthread_mutex_init(&writer->failure.lock, NULL);
    pthread_mutex_init(&writer->misuse.lock, NULL);
    writer->forks = forks_count();
    pthread_mutex_init(&writer->cores_lock, NULL);
    char iterations[24];
    snprintf(iterations, sizeof iterations, "%" PRIu64, options->iterations);
    const char *const description[DESCRIPTION_KEYS] = {
        [DESCRIPTION_MACHINE] = options->machine,
        [DESCRIPTION_BUCKETS] = options->buckets,
        [DESCRIPTION_PRODUCER] = options->producer,
        [DESCRIPTION_WORKLOAD] = options->workload,
        [DESCRIPTION_COMMAND] = options->command,
        [DESCRIPTION_ITERATIONS] = options->iterations ? iterations : NULL,
        [DESCRIPTION_OPTIONS] = workload_options,
        [DESCRIPTION_NOTES] = notes,
    };
    if (trace_file_open(&writer->file, path, description, &writer->dictionary, &writer->failure)) {
        unsigned threads =
            options->threads ? options->threads : MIN(parallel_processors(), DEFAULT_MOST_THREADS);
        write_queue_start(&writer->queue, &writer->file, threads,
                          (struct write_queue_timer){expire_old_blocks, writer});
        write_queue_drain(&writer->queue);
        if (!writer->failure.happened)
            return writer;
        write_queue_stop(&writer->queue, ENDING_FAILED);
    }
    free_writer(writer, error);
    return NULL;
}

qtrace_id qtrace_define(qtrace_writer *writer, qtrace_kind kind, const char *name) {
    return writer && !writer_is_in_forked_child(writer)
               ? dictionary_define(&writer->dictionary, kind, name, &writer->misuse)
               : 0;
}

qtrace_id qtrace_define_operator(qtrace_writer *writer, const char *name, const char *type,
                                 const char *shape, const char *fused) {
    return writer && !writer_is_in_forked_child(writer)
               ? dictionary_define_operator(&writer->dictionary, name, type ? type : "",
                                            shape ? shape : "", fused ? fused : "", &writer->misuse)
               : 0;
}

bool qtrace_store_workload(qtrace_writer *writer, const char *operators) {
    return writer && operators && !writer_is_in_forked_child(writer) &&
           dictionary_store_workload(&writer->dictionary, operators, &writer->misuse);
}

static qtrace_core *find_or_add_core(qtrace_writer *writer, uint32_t index) {
    struct error ignored;
    while (writer->cores.count <= index)
        if (!ARRAY_PUSH(&writer->cores, &ignored, NULL))
            return NULL;
    qtrace_core **core = &writer->cores.items[index];
    if (!*core && (*core = aligned_alloc(_Alignof(qtrace_core), sizeof(qtrace_core)))) {
        **core = (qtrace_core){.dictionary = &writer->dictionary,
                               .busy = CYCLE_RANGE_EMPTY,
                               .writer = writer,
                               .index = index};
        writer->core_count++;
    }
    return *core;
}

qtrace_core *qtrace_get_core(qtrace_writer *writer, uint32_t index) {
    if (!writer || writer_is_in_forked_child(writer))
        return NULL;
    if (index >= LIMIT_CORES) {
        failure_note(&writer->misuse, 0, "core %" PRIu32 " is past the limit of %d cores", index,
                     LIMIT_CORES);
        return NULL;
    }
    pthread_mutex_lock(&writer->cores_lock);
    qtrace_core *core = find_or_add_core(writer, index);
    pthread_mutex_unlock(&writer->cores_lock);
    if (!core)
        failure_note_memory(&writer->failure);
    return core;
}

bool qtrace_failed(const qtrace_writer *writer) {
    return !writer || !check_writer(writer, NULL);
}

static void for_each_core(qtrace_writer *writer, void (*action)(qtrace_core *core)) {
    pthread_mutex_lock(&writer->cores_lock);
    for (size_t i = 0; i < writer->cores.count; i++)
        if (writer->cores.items[i])
            action(writer->cores.items[i]);
    pthread_mutex_unlock(&writer->cores_lock);
}

bool qtrace_flush(qtrace_writer *writer, qtrace_error *error) {
    if (!writer)
        return false;
    if (writer_is_in_forked_child(writer))
        return check_writer(writer, error);
    for_each_core(writer, core_submit);
    write_queue_drain(&writer->queue);
    return check_writer(writer, error);
}

bool qtrace_flush_core(qtrace_core *core, qtrace_error *error) {
    if (!core)
        return false;
    if (writer_is_in_forked_child(core->writer))
        return check_writer(core->writer, error);
    core_submit(core);
    write_queue_drain(&core->writer->queue);
    return check_writer(core->writer, error);
}

static void refuse_open_regions(qtrace_core *core) {
    if (repeat_drop_all(core))
        core_note_misuse(core, "a repeat never ends");
    if (core->frames.count == 0)
        return;
    const struct open_region *region = &core->frames.items[core->frames.count - 1].region;
    failure_note(
        &core->writer->misuse, 0,
        "core %" PRIu32 ": the region '%s', begun at cycle %" PRIu64 ", never ends", core->index,
        dictionary_text(&core->writer->dictionary, SPACE_REGION, region->name), region->begin);
}

static void end_open_regions(qtrace_core *core) {
    repeat_drop_all(core);
    for (size_t depth = core->frames.count; depth > 0; depth--) {
        core->refused_begins = 0;
        qtrace_end(core, core->clock);
    }
}

static bool close_as(qtrace_writer *writer, enum trace_ending ending, qtrace_error *error) {
    if (!writer)
        return false;
    if (writer_is_in_forked_child(writer))
        return check_writer(writer, error);
    for_each_core(writer, ending == ENDING_WHOLE ? refuse_open_regions : end_open_regions);
    for_each_core(writer, core_submit);
    if (writer->misuse.happened) {
        writer->file.misuse = writer->misuse.error.message;
        writer->file.refused_events = writer->refused_events;
    }
    write_queue_stop(&writer->queue, qtrace_failed(writer) ? ENDING_FAILED : ending);
    return free_writer(writer, error);
}

bool qtrace_close(qtrace_writer *writer, qtrace_error *error) {
    return close_as(writer, ENDING_WHOLE, error);
}

bool qtrace_close_interrupted(qtrace_writer *writer, qtrace_error *error) {
    return close_as(writer, ENDING_INTERRUPTED, error);
}

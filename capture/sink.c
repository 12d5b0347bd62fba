#include "capture/sink.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "format/trace/record.h"

/* A killed run has no closing records, so the description and names are also repeated on the way:
 * whenever the file has doubled, if they are small beside what was added. */
enum { LEAST_REPEAT_BYTES = 32 << 10, REPEAT_RATIO = 64 };

static void break_sink(struct sink *sink, const char *action, int cause) {
    failure_note(sink->failure, cause, "cannot %s %s: %s", action,
                 sink->name ? sink->name : "the trace",
                 cause == EBUSY ? FILE_CLAIMED : strerror(cause));
    sink->broken = true;
}

static void write_bytes(struct sink *sink, const char *bytes, size_t size) {
    if (!sink->broken && !file_write(sink->descriptor, bytes, size))
        break_sink(sink, "write", errno);
    sink->offset += size;
}

static void write_records(struct sink *sink, const struct buffer *records) {
    if (records->failed)
        break_sink(sink, "write", ENOMEM);
    write_bytes(sink, records->bytes, records->size);
}

static void put_compressed(struct buffer *records, enum record_type type,
                           const struct buffer *plain) {
    size_t start = record_start(records);
    size_t most = ZSTD_compressBound(plain->size);
    char *frame = buffer_reserve(records, most);
    size_t size = frame ? ZSTD_compress(frame, most, plain->bytes, plain->size, 1) : 0;
    if (plain->failed || ZSTD_isError(size))
        records->failed = true;
    else
        records->size += size;
    record_finish(records, start, type);
}

static void write_compressed(struct sink *sink, enum record_type type, const struct buffer *plain) {
    sink->record.size = 0;
    put_compressed(&sink->record, type, plain);
    write_records(sink, &sink->record);
    sink->catalog_bytes += sink->record.size;
}

static void write_new_names(struct sink *sink) {
    struct dictionary *dictionary = sink->dictionary;
    for (enum name_space space = 0; space < (int)NAME_SPACES; space++) {
        size_t *written = &sink->names_written[space];
        for (size_t count = dictionary_count(dictionary, space); *written < count;) {
            sink->plain.size = 0;
            pthread_mutex_lock(&dictionary->lock);
            *written = catalog_put_names(&sink->plain, space, &dictionary->names[space], *written);
            pthread_mutex_unlock(&dictionary->lock);
            write_compressed(sink, RECORD_NAMES, &sink->plain);
        }
    }
}

static bool repeat_is_due(const struct sink *sink, uint64_t offset) {
    uint64_t added = offset - sink->repeated_at;
    return added > MAX(sink->repeated_at, LEAST_REPEAT_BYTES) &&
           added / REPEAT_RATIO > sink->catalog_bytes;
}

static void repeat_catalog(struct sink *sink) {
    sink->catalog_bytes = 0;
    memset(sink->names_written, 0, sizeof sink->names_written);
    sink_write_opening(sink);
    write_new_names(sink);
    sink->repeated_at = sink->offset;
}

static void finish_index_piece(struct sink *sink) {
    put_compressed(&sink->index, RECORD_INDEX, &sink->index_piece);
    sink->index_piece.size = 0;
}

/* Returns the size of the record. */
static size_t index_block(struct sink *sink, const char *record, uint64_t offset) {
    struct record_header header;
    record_parse_header(record, &header);
    struct byte_reader payload = {(const uint8_t *)record + RECORD_HEADER_BYTES, header.size,
                                  false};
    struct block_entry entry = {block_summary_get(&payload), offset,
                                RECORD_HEADER_BYTES + header.size, false};
    if (sink->index_piece.size >= CATALOG_PIECE_BYTES)
        finish_index_piece(sink);
    catalog_put_index(&sink->index_piece, &entry);
    if (sink->index.failed || sink->index_piece.failed)
        break_sink(sink, "write", ENOMEM);
    return entry.size;
}

/* A file is emptied only once it is ours: two writers would ruin each other's trace. */
static bool create(struct sink *sink, const char *path) {
    struct stat status;
    sink->descriptor = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (sink->descriptor < 0 || fstat(sink->descriptor, &status) != 0)
        return false;
    return !S_ISREG(status.st_mode) ||
           (file_claim(sink->descriptor) &&
            (status.st_size == 0 || ftruncate(sink->descriptor, 0) == 0));
}

static bool describe(struct sink *sink, const char *const texts[DESCRIPTION_KEYS]) {
    for (size_t key = 0; key < DESCRIPTION_KEYS; key++) {
        if (texts[key] && strlen(texts[key]) > LIMIT_DESCRIPTION_BYTES) {
            failure_note(sink->failure, 0, "the option '%s' is longer than %d bytes",
                         DESCRIPTION_KEY_NAMES[key], LIMIT_DESCRIPTION_BYTES);
            return false;
        }
    }
    catalog_put_description(&sink->description, texts);
    return true;
}

bool sink_open(struct sink *sink, const char *path, const char *const description[DESCRIPTION_KEYS],
               struct dictionary *dictionary, struct failure *failure) {
    *sink = (struct sink){.descriptor = -1, .dictionary = dictionary, .failure = failure};
    if (!path) {
        failure_note(failure, 0, "the path of the trace is NULL");
        return false;
    }
    if (!describe(sink, description))
        return false;
    bool standard = strcmp(path, "-") == 0;
    sink->name = strdup(standard ? "standard output" : path);
    if (sink->name && standard)
        sink->descriptor = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    if (!sink->name || (standard ? sink->descriptor < 0 : !create(sink, path)))
        break_sink(sink, "create", errno);
    return !sink->broken;
}

void sink_write_opening(struct sink *sink) {
    write_compressed(sink, RECORD_DESCRIPTION, &sink->description);
}

void sink_write_blocks(struct sink *sink, const struct buffer *records) {
    if (records->failed)
        break_sink(sink, "write", ENOMEM);
    write_new_names(sink);
    for (size_t from = 0, to = 0; !sink->broken && from < records->size; from = to) {
        do
            to += index_block(sink, records->bytes + to, sink->offset + (to - from));
        while (to < records->size && !repeat_is_due(sink, sink->offset + (to - from)));
        write_bytes(sink, records->bytes + from, to - from);
        if (repeat_is_due(sink, sink->offset))
            repeat_catalog(sink);
    }
}

void sink_write_closing(struct sink *sink, enum trace_ending ending) {
    struct end_marker end = {.closing_offset = sink->offset, .ending = ending};
    if (sink->index_piece.size > 0)
        finish_index_piece(sink);
    write_records(sink, &sink->index);
    if (sink->misuse) {
        char count[24];
        snprintf(count, sizeof count, "%" PRIu64, sink->refused_events);
        const char *const texts[DESCRIPTION_KEYS] = {[DESCRIPTION_MISUSE] = sink->misuse,
                                                     [DESCRIPTION_REFUSED_EVENTS] =
                                                         sink->refused_events ? count : NULL};
        catalog_put_description(&sink->description, texts);
    }
    repeat_catalog(sink);
    end.offset = sink->offset;
    sink->record.size = 0;
    size_t start = record_start(&sink->record);
    catalog_put_end(&sink->record, &end);
    record_finish(&sink->record, start, RECORD_END);
    write_records(sink, &sink->record);
}

void sink_close(struct sink *sink) {
    if (sink->descriptor >= 0 && !file_close_claimed(sink->descriptor))
        break_sink(sink, "write", errno);
    free(sink->name);
    buffer_release(&sink->index);
    buffer_release(&sink->index_piece);
    buffer_release(&sink->description);
    buffer_release(&sink->plain);
    buffer_release(&sink->record);
}

#include "capture/trace_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "format/trace/record.h"

/* A killed run has no closing records, so the description and names are repeated each time the file
 * doubles, provided they take less than 1/REPEAT_RATIO of the bytes added since the last copy. */
enum { LEAST_REPEAT_BYTES = 32 << 10, REPEAT_RATIO = 64 };

static void fail_file(struct trace_file *file, const char *action, int cause) {
    failure_note(file->failure, cause, "cannot %s %s: %s", action,
                 file->name ? file->name : "the trace",
                 cause == EBUSY ? FILE_IS_LOCKED : strerror(cause));
    file->failed = true;
}

static void write_bytes(struct trace_file *file, const char *bytes, size_t size) {
    if (!file->failed && !file_write(file->descriptor, bytes, size))
        fail_file(file, "write", errno);
    file->offset += size;
}

static void write_records(struct trace_file *file, const struct buffer *records) {
    if (records->failed)
        fail_file(file, "write", ENOMEM);
    write_bytes(file, records->bytes, records->size);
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

static void write_compressed(struct trace_file *file, enum record_type type,
                             const struct buffer *plain) {
    file->record.size = 0;
    put_compressed(&file->record, type, plain);
    write_records(file, &file->record);
    file->catalog_bytes += file->record.size;
}

static void write_new_names(struct trace_file *file) {
    struct dictionary *dictionary = file->dictionary;
    for (enum name_space space = 0; space < (int)STORED_SPACES; space++) {
        size_t *written = &file->names_written[space];
        for (size_t count = dictionary_count(dictionary, space); *written < count;) {
            file->plain.size = 0;
            pthread_mutex_lock(&dictionary->lock);
            *written = catalog_put_names(&file->plain, space, &dictionary->names[space], *written);
            pthread_mutex_unlock(&dictionary->lock);
            write_compressed(file, RECORD_NAMES, &file->plain);
        }
    }
}

static bool repeat_is_due(const struct trace_file *file, uint64_t offset) {
    uint64_t added = offset - file->repeated_at;
    return added > MAX(file->repeated_at, LEAST_REPEAT_BYTES) &&
           added / REPEAT_RATIO > file->catalog_bytes;
}

static void repeat_catalog(struct trace_file *file) {
    file->catalog_bytes = 0;
    memset(file->names_written, 0, sizeof file->names_written);
    trace_file_write_opening(file);
    write_new_names(file);
    file->repeated_at = file->offset;
}

static void finish_index_piece(struct trace_file *file) {
    put_compressed(&file->index, RECORD_INDEX, &file->index_piece);
    file->index_piece.size = 0;
}

/* Returns the size of the record. */
static size_t index_block(struct trace_file *file, const char *record, uint64_t offset) {
    struct record_header header;
    record_parse_header(record, &header);
    struct byte_reader payload = {(const uint8_t *)record + RECORD_HEADER_BYTES, header.size,
                                  false};
    struct block_entry entry = {block_summary_get(&payload, TRACE_VERSION), offset,
                                RECORD_HEADER_BYTES + header.size, false};
    if (file->index_piece.size >= CATALOG_PIECE_BYTES)
        finish_index_piece(file);
    catalog_put_index(&file->index_piece, &entry);
    if (file->index.failed || file->index_piece.failed)
        fail_file(file, "write", ENOMEM);
    return entry.size;
}

/* Locks the file before emptying it, so that a second writer cannot destroy a trace in progress. */
static bool create(struct trace_file *file, const char *path) {
    struct stat status;
    file->descriptor = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (file->descriptor < 0 || fstat(file->descriptor, &status) != 0)
        return false;
    return !S_ISREG(status.st_mode) ||
           (file_lock(file->descriptor) &&
            (status.st_size == 0 || ftruncate(file->descriptor, 0) == 0));
}

static bool describe(struct trace_file *file, const char *const texts[DESCRIPTION_KEYS]) {
    for (size_t key = 0; key < DESCRIPTION_KEYS; key++) {
        if (texts[key] && strlen(texts[key]) > LIMIT_DESCRIPTION_BYTES) {
            failure_note(file->failure, 0, "the option '%s' is longer than %d bytes",
                         DESCRIPTION_KEY_NAMES[key], LIMIT_DESCRIPTION_BYTES);
            return false;
        }
    }
    catalog_put_description(&file->description, texts);
    return true;
}

bool trace_file_open(struct trace_file *file, const char *path,
                     const char *const description[DESCRIPTION_KEYS], struct dictionary *dictionary,
                     struct failure *failure) {
    *file = (struct trace_file){.descriptor = -1, .dictionary = dictionary, .failure = failure};
    if (!path) {
        failure_note(failure, 0, "the path of the trace is NULL");
        return false;
    }
    if (!describe(file, description))
        return false;
    bool standard = strcmp(path, "-") == 0;
    file->name = strdup(standard ? "standard output" : path);
    if (file->name && standard)
        file->descriptor = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    if (!file->name || (standard ? file->descriptor < 0 : !create(file, path)))
        fail_file(file, "create", errno);
    return !file->failed;
}

void trace_file_write_opening(struct trace_file *file) {
    write_compressed(file, RECORD_DESCRIPTION, &file->description);
}

void trace_file_write_blocks(struct trace_file *file, const struct buffer *records) {
    if (records->failed)
        fail_file(file, "write", ENOMEM);
    write_new_names(file);
    for (size_t from = 0, to = 0; !file->failed && from < records->size; from = to) {
        do
            to += index_block(file, records->bytes + to, file->offset + (to - from));
        while (to < records->size && !repeat_is_due(file, file->offset + (to - from)));
        write_bytes(file, records->bytes + from, to - from);
        if (repeat_is_due(file, file->offset))
            repeat_catalog(file);
    }
}

void trace_file_write_closing(struct trace_file *file, enum trace_ending ending) {
    struct end_marker end = {.closing_offset = file->offset, .ending = ending};
    if (file->index_piece.size > 0)
        finish_index_piece(file);
    write_records(file, &file->index);
    if (file->misuse) {
        char count[24];
        snprintf(count, sizeof count, "%" PRIu64, file->refused_events);
        const char *const texts[DESCRIPTION_KEYS] = {[DESCRIPTION_MISUSE] = file->misuse,
                                                     [DESCRIPTION_REFUSED_EVENTS] =
                                                         file->refused_events ? count : NULL};
        catalog_put_description(&file->description, texts);
    }
    repeat_catalog(file);
    end.offset = file->offset;
    file->record.size = 0;
    size_t start = record_start(&file->record);
    catalog_put_end(&file->record, &end);
    record_finish(&file->record, start, RECORD_END);
    write_records(file, &file->record);
}

void trace_file_close(struct trace_file *file) {
    if (file->descriptor >= 0 && !file_close_locked(file->descriptor))
        fail_file(file, "write", errno);
    free(file->name);
    buffer_release(&file->index);
    buffer_release(&file->index_piece);
    buffer_release(&file->description);
    buffer_release(&file->plain);
    buffer_release(&file->record);
}

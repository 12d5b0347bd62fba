#include "capture/sink.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "format/file.h"
#include "format/record.h"

static void break_sink(struct sink *sink, const char *action, int cause) {
    failure_note(sink->failure, cause, "cannot %s %s: %s", action,
                 sink->name ? sink->name : "the trace", strerror(cause));
    sink->broken = true;
}

static void write_records(struct sink *sink, const struct buffer *record) {
    if (record->failed)
        break_sink(sink, "write", ENOMEM);
    if (!sink->broken && !file_write(sink->descriptor, record->bytes, record->size))
        break_sink(sink, "write", errno);
    sink->offset += record->size;
}

static void write_compressed(struct sink *sink, enum record_type type, const struct buffer *plain) {
    struct buffer *record = &sink->record;
    record->size = 0;
    size_t start = record_start(record);
    size_t most = ZSTD_compressBound(plain->size);
    char *frame = buffer_reserve(record, most);
    size_t size = frame ? ZSTD_compress(frame, most, plain->bytes, plain->size, 1) : 0;
    if (plain->failed || ZSTD_isError(size))
        record->failed = true;
    else
        record->size += size;
    record_finish(record, start, type);
    write_records(sink, record);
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

static bool describe(struct sink *sink, const qtrace_options *options) {
    const char *const texts[DESCRIPTION_KEYS] = {
        [DESCRIPTION_MACHINE] = options->machine,   [DESCRIPTION_BUCKETS] = options->buckets,
        [DESCRIPTION_PRODUCER] = options->producer, [DESCRIPTION_WORKLOAD] = options->workload,
        [DESCRIPTION_COMMAND] = options->command,
    };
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

bool sink_open(struct sink *sink, const char *path, const qtrace_options *options,
               struct dictionary *dictionary, struct failure *failure) {
    *sink = (struct sink){.descriptor = -1, .dictionary = dictionary, .failure = failure};
    if (!path) {
        failure_note(failure, 0, "the path of the trace is NULL");
        return false;
    }
    if (!describe(sink, options))
        return false;
    bool standard = strcmp(path, "-") == 0;
    sink->name = strdup(standard ? "standard output" : path);
    if (sink->name)
        sink->descriptor = standard ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
                                    : open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (sink->descriptor < 0)
        break_sink(sink, "create", errno);
    return !sink->broken;
}

void sink_write_opening(struct sink *sink) {
    write_compressed(sink, RECORD_DESCRIPTION, &sink->description);
}

void sink_write_blocks(struct sink *sink, const struct buffer *records) {
    write_new_names(sink);
    struct record_header header;
    for (size_t at = 0; !records->failed && at < records->size;
         at += RECORD_HEADER_BYTES + header.size) {
        const uint8_t *record = (const uint8_t *)records->bytes + at;
        record_parse_header(record, &header);
        struct byte_reader payload = {record + RECORD_HEADER_BYTES, header.size, false};
        struct block_entry entry = {block_summary_get(&payload), sink->offset + at,
                                    RECORD_HEADER_BYTES + header.size, false};
        struct error ignored;
        if (!ARRAY_PUSH(&sink->index, &ignored, entry))
            break_sink(sink, "write", ENOMEM);
    }
    write_records(sink, records);
}

void sink_write_closing(struct sink *sink, enum trace_ending ending) {
    struct end_marker end = {.closing_offset = sink->offset, .ending = ending};
    for (size_t first = 0; first < sink->index.count;) {
        sink->plain.size = 0;
        first = catalog_put_index(&sink->plain, sink->index.items, sink->index.count, first);
        write_compressed(sink, RECORD_INDEX, &sink->plain);
    }
    sink_write_opening(sink);
    memset(sink->names_written, 0, sizeof sink->names_written);
    write_new_names(sink);
    end.offset = sink->offset;
    sink->record.size = 0;
    size_t start = record_start(&sink->record);
    catalog_put_end(&sink->record, &end);
    record_finish(&sink->record, start, RECORD_END);
    write_records(sink, &sink->record);
}

void sink_close(struct sink *sink) {
    if (sink->descriptor >= 0 && close(sink->descriptor) != 0)
        break_sink(sink, "write", errno);
    free(sink->name);
    free(sink->index.items);
    buffer_release(&sink->description);
    buffer_release(&sink->plain);
    buffer_release(&sink->record);
}

#include "base/text/lines.h"

#include <inttypes.h>

#include "base/array.h"
#include "base/limits.h"

/* Small enough to stay in the processor's cache between the read and the search. */
enum { BLOCK_BYTES = 128 << 10 };

bool lines_open(struct lines *lines, const struct source *source, struct error *error) {
    *lines = (struct lines){.source = source, .line = {"", 0}, .ending = "\n"};
    struct text start = {source->head, source->head_size};
    lines->failed = !text_check_start(&start, source->name, error);
    lines->block_offset = source->head_size - start.size;
    return !lines->failed;
}

bool lines_open_program(struct lines *lines, const struct source *source, struct error *error) {
    bool ok = lines_open(lines, source, error);
    lines->drops_colours = lines->drops_timestamps = true;
    return ok;
}

void lines_seek(struct lines *lines, uint64_t offset, uint64_t number) {
    lines->block_offset = offset;
    lines->number = number;
    lines->block.size = lines->next = lines->next_lf = lines->next_cr = lines->next_nul = 0;
    lines->failed = lines->exhausted = false;
}

static size_t find(const struct lines *lines, char byte) {
    const char *start = lines->block.bytes;
    const char *found = memchr(start + lines->next, byte, lines->block.size - lines->next);
    return found ? (size_t)(found - start) : lines->block.size;
}

/* Drops the lines that were given out, and reads on. */
static bool refill(struct lines *lines, struct error *error) {
    struct buffer *block = &lines->block;
    if (lines->next > 0)
        memmove(block->bytes, block->bytes + lines->next, block->size - lines->next);
    block->size -= lines->next;
    lines->block_offset += lines->next;
    lines->next = 0;
    size_t size = MAX(block->size, BLOCK_BYTES);
    char *room = buffer_reserve(block, size + 1);
    if (!room)
        return FAIL_MEMORY(error);
    if (!source_read_some(lines->source, lines->block_offset + block->size, room, &size, error))
        return false;
    block->size += size;
    lines->exhausted = size == 0;
    lines->next_lf = find(lines, '\n');
    lines->next_cr = find(lines, '\r');
    lines->next_nul = find(lines, '\0');
    lines->next_esc = lines->drops_colours ? find(lines, '\033') : block->size;
    progress_report(lines->progress, (double)lines->block_offset, (double)lines->source->size);
    return true;
}

static size_t line_end(const struct lines *lines) {
    return MIN(lines->next_lf, lines->next_cr);
}

/* Reads until the block holds the next line and the byte after it, which may make a CR a CRLF. */
static bool load_line(struct lines *lines, struct error *error) {
    while (line_end(lines) + 1 >= lines->block.size && !lines->exhausted &&
           line_end(lines) - lines->next <= LIMIT_LINE_BYTES)
        if (!refill(lines, error))
            return false;
    return true;
}

static bool check_line(const struct lines *lines, struct error *error) {
    if (lines->next_nul < line_end(lines))
        error_set(error, "a NUL byte: the file is damaged, or is not UTF-8 text");
    else if (line_end(lines) - lines->next > LIMIT_LINE_BYTES)
        error_set(error, "the line is longer than the limit of %d MiB", LIMIT_LINE_BYTES >> 20);
    else
        return true;
    lines_locate(lines, error);
    return false;
}

static void drop_colours(struct lines *lines) {
    char *kept = lines->block.bytes + lines->next_esc;
    for (const char *at = kept; *at; at++) {
        if (at[0] != '\033' || at[1] != '[') {
            *kept++ = *at;
            continue;
        }
        at += 2 + strspn(at + 2, "0123456789;:?");
        if (*at == '\0')
            break;
    }
    *kept = '\0';
    lines->line.size = (size_t)(kept - lines->line.bytes);
    lines->next_esc = find(lines, '\033');
}

bool lines_next(struct lines *lines, struct error *error) {
    lines->failed = !load_line(lines, error);
    if (lines->failed || lines->next == lines->block.size)
        return false;
    lines->number++;
    lines->failed = !check_line(lines, error);
    if (lines->failed)
        return false;
    size_t end = line_end(lines), size = lines->block.size;
    bool is_crlf = lines->next_lf == end + 1 && lines->next_lf < size;
    lines->line = (struct text){lines->block.bytes + lines->next, end - lines->next};
    lines->ending = end == size ? "" : end == lines->next_lf ? "\n" : is_crlf ? "\r\n" : "\r";
    lines->block.bytes[end] = '\0';
    lines->next = MIN(end + 1 + is_crlf, size);
    if (lines->next_lf < lines->next)
        lines->next_lf = find(lines, '\n');
    if (lines->next_cr < lines->next)
        lines->next_cr = find(lines, '\r');
    if (lines->next_esc < end)
        drop_colours(lines);
    if (lines->drops_timestamps)
        lines->line = text_after_stamp(lines->line);
    return true;
}

void lines_locate(const struct lines *lines, struct error *error) {
    error_prefix(error, "%s:%" PRIu64, lines->source->name, lines->number);
}

void lines_close(struct lines *lines) {
    buffer_release(&lines->block);
}

#include "cli/qtrace/recording.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/limits.h"
#include "base/text/csv_reader.h"
#include "cli/terminal.h"
#include "format/trace/event.h"

enum { CORE, KIND, NAME, CYCLE, VALUE, SITE, WAITS_FOR };

static const struct csv_column COLUMNS[] = {
    [CORE] = {"core", true},
    [KIND] = {"kind", true},
    [NAME] = {"name", true},
    [CYCLE] = {"cycle", true},
    [VALUE] = {"value", true},
    [SITE] = {"site", false},
    [WAITS_FOR] = {"waits_for", false},
};
static const struct csv_layout LAYOUT = {.columns = COLUMNS, .column_count = COUNT_OF(COLUMNS)};

static const qtrace_kind NAME_KINDS[RECORDED_KINDS] = {
    [EVENT_BEGIN] = QTRACE_REGION, [EVENT_END] = QTRACE_REGION,    [EVENT_EXEC] = QTRACE_EXEC,
    [EVENT_STALL] = QTRACE_STALL,  [EVENT_BUSY] = QTRACE_BUSY,     [EVENT_AMOUNT] = QTRACE_AMOUNT,
    [EVENT_LEVEL] = QTRACE_LEVEL,  [EVENT_FLOW_OUT] = QTRACE_FLOW, [EVENT_FLOW_IN] = QTRACE_FLOW,
};

struct open_region {
    qtrace_id name;
    uint64_t line;
};

struct core {
    qtrace_core *handle;
    ARRAY(struct open_region) open;
};

struct packer {
    struct csv_reader reader;
    qtrace_writer *writer;
    struct recording *recording;
    struct core *cores; /* LIMIT_CORES of them */
    size_t cores_used;
    bool has_short_rows; /* some row has left out its empty last cells */
};

/* The id of the name in a column, or 0 if the cell is empty. */
static qtrace_id define(struct packer *packer, size_t column, qtrace_kind kind) {
    struct text name = csv_reader_text(&packer->reader, column);
    if (name.size == 0)
        return 0;
    bool is_escaped = name.bytes[0] == '\'' && csv_looks_like_formula(name.bytes);
    return qtrace_define(packer->writer, kind, name.bytes + is_escaped);
}

static bool read_kind(const struct csv_reader *reader, enum event_kind *kind, struct error *error) {
    struct text cell = text_trim(csv_reader_text(reader, KIND));
    for (*kind = 0; (int)*kind < RECORDED_KINDS; ++*kind)
        if (cell.size == strlen(EVENT_KIND_NAMES[*kind]) &&
            strncasecmp(cell.bytes, EVENT_KIND_NAMES[*kind], cell.size) == 0)
            return true;
    return CSV_REJECT(
        reader, KIND,
        "it must be begin, end, exec, stall, busy, amount, level, flow_out or flow_in", error);
}

static bool read_core(struct packer *packer, struct core **core, struct error *error) {
    uint64_t index;
    if (!csv_reader_count(&packer->reader, CORE, &index, error))
        return false;
    if (index >= LIMIT_CORES)
        return CSV_FAIL(&packer->reader, error, "core is %" PRIu64 "; it must be below %d", index,
                        LIMIT_CORES);
    *core = &packer->cores[index];
    packer->cores_used = MAX(packer->cores_used, index + 1);
    if (!(*core)->handle)
        (*core)->handle = qtrace_get_core(packer->writer, (uint32_t)index);
    return true;
}

/* Reads the value. Refuses cells that this kind of event cannot store, instead of dropping them. */
static bool read_value(const struct csv_reader *reader, enum event_kind kind, uint64_t *value,
                       struct error *error) {
    enum name_space space = event_space(kind);
    if (space != SPACE_SLICE && csv_reader_text(reader, SITE).size > 0)
        return CSV_REJECT(reader, SITE, "only exec, stall and busy rows have a site", error);
    if (space != SPACE_SLICE && csv_reader_text(reader, WAITS_FOR).size > 0)
        return CSV_REJECT(reader, WAITS_FOR, "only a stall waits for a site", error);
    if (space == SPACE_REGION && csv_reader_text(reader, VALUE).size == 0)
        return true;
    if (space == SPACE_LEVEL)
        return csv_reader_integer(reader, VALUE, (int64_t *)value, error);
    return csv_reader_count(reader, VALUE, value, error) &&
           (space != SPACE_REGION || *value == 0 ||
            CSV_REJECT(reader, VALUE, "it must be empty for begin and end", error));
}

static bool end_region(const struct csv_reader *reader, struct core *core, qtrace_id name,
                       struct error *error) {
    if (core->open.count == 0)
        return CSV_FAIL(reader, error, "an end, but no region is open on this core");
    struct open_region innermost = core->open.items[--core->open.count];
    return name == 0 || name == innermost.name ||
           CSV_FAIL(reader, error,
                    "this ends \"%.*s\", but the innermost open region is that of line %" PRIu64,
                    TEXT_SHOWN(csv_reader_text(reader, NAME)), innermost.line);
}

static bool record_row(struct packer *packer, struct error *error) {
    const struct csv_reader *reader = &packer->reader;
    struct core *core;
    enum event_kind kind;
    uint64_t cycle, value = 0;
    if (csv_reader_width(reader) > reader->header_width)
        return CSV_FAIL(reader, error, "more cells than the header has; quote text that holds '%c'",
                        reader->row.separator);
    if (!read_core(packer, &core, error) || !read_kind(reader, &kind, error) ||
        !csv_reader_count(reader, CYCLE, &cycle, error) || !read_value(reader, kind, &value, error))
        return false;
    if (kind != EVENT_END && csv_reader_text(reader, NAME).size == 0)
        return CSV_REJECT(reader, NAME, "only an end may leave it out", error);
    qtrace_id name = define(packer, NAME, NAME_KINDS[kind]);
    switch (kind) {
    case EVENT_BEGIN:
        qtrace_begin(core->handle, name, cycle);
        return ARRAY_PUSH(&core->open, error, (struct open_region){name, reader->row.line});
    case EVENT_END:
        if (!end_region(reader, core, name, error))
            return false;
        qtrace_end(core->handle, cycle);
        return true;
    case EVENT_AMOUNT:
        qtrace_amount(core->handle, name, cycle, value);
        return true;
    case EVENT_LEVEL:
        qtrace_level(core->handle, name, cycle, (int64_t)value);
        return true;
    case EVENT_FLOW_OUT:
        qtrace_flow_out(core->handle, name, cycle, value);
        return true;
    case EVENT_FLOW_IN:
        qtrace_flow_in(core->handle, name, cycle, value);
        return true;
    default: {
        qtrace_id site = define(packer, SITE, QTRACE_SITE);
        qtrace_slice_at(core->handle, name, cycle, value, site,
                        define(packer, WAITS_FOR, QTRACE_SITE));
        return true;
    }
    }
}

/* A name may start with #, so a row is a comment only if it has one cell, or the # is in the core
 * column. */
static bool is_comment(const struct csv_reader *reader) {
    const char *first = csv_reader_cell(reader, 0).bytes;
    if (first[0] != '#')
        return false;
    bool spreadsheet_error = isupper((unsigned char)first[1]); /* #N/A, #REF! */
    return csv_reader_width(reader) == 1 || (reader->places[CORE] == 0 && !spreadsheet_error);
}

/* Prints the reason, and marks the trace as incomplete. Always returns true. */
static bool mark_incomplete(struct packer *packer, uint64_t line, const char *why) {
    if (!*packer->recording->stop)
        terminal_say("note: %s:%" PRIu64 ": %s", packer->reader.lines.source->name, line, why);
    packer->recording->incomplete = true;
    return true;
}

static bool drop_cut_row(struct packer *packer) {
    return mark_incomplete(packer, packer->reader.row.line,
                           "the input stops inside this row, which is left out");
}

static const struct open_region *find_open_region(const struct packer *packer) {
    for (size_t i = 0; i < packer->cores_used; i++)
        if (packer->cores[i].open.count > 0)
            return &packer->cores[i].open.items[packer->cores[i].open.count - 1];
    return NULL;
}

/* Editors also save a last row without a line ending. It has been cut, and so may have lost digits,
 * if it is narrower than all other rows, or if the input is known to stop early. */
static bool last_row_is_cut(const struct packer *packer) {
    const struct csv_reader *reader = &packer->reader;
    enum event_kind kind;
    struct error ignored;
    if (*packer->recording->stop || reader->lines.source->cut ||
        !read_kind(reader, &kind, &ignored))
        return true;
    return (reader->row.cells.count < reader->header_width && !packer->has_short_rows) ||
           (kind != EVENT_END && find_open_region(packer));
}

static bool take_row(struct packer *packer, struct error *error) {
    const struct csv_reader *reader = &packer->reader;
    if (is_comment(reader)) {
        const char *comment = csv_reader_cell(reader, 0).bytes;
        return strncasecmp(comment, EVENTS_CSV_INCOMPLETE, strlen(EVENTS_CSV_INCOMPLETE)) != 0 ||
               mark_incomplete(packer, reader->row.line, "these events are marked as incomplete");
    }
    if (lines_cut(&reader->lines))
        return (!last_row_is_cut(packer) && record_row(packer, error)) || drop_cut_row(packer);
    packer->has_short_rows |= reader->row.cells.count < reader->header_width;
    return record_row(packer, error);
}

static bool record_rows(struct packer *packer, struct error *error) {
    struct csv_reader *reader = &packer->reader;
    const struct source *source = reader->lines.source;
    while (csv_reader_next(reader, error)) {
        /* A pipe ends by itself on a signal, after the rows that have been taken from it. */
        if (*packer->recording->stop && !source->pipe)
            return true;
        if (!take_row(packer, error))
            return false;
        qtrace_error misuse;
        if (qtrace_failed(packer->writer) && !qtrace_flush(packer->writer, &misuse))
            /* A failed write is no fault of the row: recording_close() reports it. */
            return misuse.system_error || CSV_FAIL(reader, error, "%s", misuse.message);
        packer->recording->irreplaceable = source->pipe != NULL;
    }
    if (reader->failed)
        return csv_reader_cut_in_quotes(reader) && drop_cut_row(packer);
    const struct open_region *region = find_open_region(packer);
    if (region)
        return mark_incomplete(packer, region->line,
                               "this region never ends; it is closed where its core stopped");
    return !source->cut ||
           mark_incomplete(packer, reader->lines.number, "the compressed data ends early");
}

bool events_csv_record(const struct source *source, struct recording *recording,
                       struct progress *progress, struct error *error) {
    struct packer packer = {.writer = recording->writer, .recording = recording};
    packer.cores = allocate(LIMIT_CORES, sizeof *packer.cores, error);
    if (!packer.cores)
        return false;
    bool ok = csv_reader_open(&packer.reader, source, &LAYOUT, error);
    packer.reader.lines.progress = progress;
    ok = ok && record_rows(&packer, error);
    csv_reader_close(&packer.reader);
    for (size_t i = 0; i < packer.cores_used; i++)
        free(packer.cores[i].open.items);
    free(packer.cores);
    return ok;
}

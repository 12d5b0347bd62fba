/* Chimera's console log. Its entries are lines tagged [PROFILE_KGVCID_{cluster:core}], amid other
 * output, and the lines of different cores may be interleaved. */
#include <inttypes.h>
#include <stdio.h>

#include "analyze/import/chimera/chimera.h"
#include "base/limits.h"
#include "base/text/decimal.h"
#include "base/text/lines.h"

#define MARK "PROFILE_KGVCID_"
#define TAG "[" MARK "{"
#define BANNER "[SDK-CLI] : Executing on"
#define LAST_LINE "[SDK-CLI] : Execution completed"

struct core {
    struct chimera_core figures;
    uint64_t tag;        /* cluster and core */
    uint32_t region;     /* of the open entry, or NO_INDEX */
    uint64_t entry_line; /* on which that starts */
    uint32_t key;        /* of its last line, or NO_INDEX */
    uint32_t entries;    /* how many it has begun */
};

struct log {
    struct profile *profile;
    struct lines lines;
    ARRAY(struct core) cores;
    struct map by_tag;
    struct map seen;          /* by core and key: the last of the core's entries that had it */
    struct names keys;        /* what stands before the '=', such as "StallCycles[MEU]" */
    ARRAY(uint32_t) measures; /* by key; or CYCLES, or NO_INDEX for what we do not read */
    uint32_t last_key;        /* of a whole entry, or NO_INDEX */
    uint64_t bad_lines;
    bool has_banner, has_last_line;
};

enum { CYCLES = 2 * LIMIT_CATEGORIES };

static bool note_damage(struct log *log, uint64_t line, const char *cause, const char *outcome,
                        struct error *error) {
    struct error problem;
    error_set(&problem, "%s:%" PRIu64 ": %s", log->profile->file, line, cause);
    log->profile->complete = false;
    return note_bad_line(&log->bad_lines, log->profile, &problem, outcome, error);
}

static bool drop_entry(struct log *log, struct core *core, uint64_t line, const char *cause,
                       struct error *error) {
    core->region = NO_INDEX;
    return note_damage(log, line, cause, "its entry is left out", error);
}

static bool close_entry(struct log *log, struct core *core, struct error *error) {
    if (core->region == NO_INDEX)
        return true;
    if (core->figures.entry.cycles == UNKNOWN_COUNT)
        return drop_entry(log, core, core->entry_line, "no TotalCycles follows", error);
    log->last_key = core->key;
    return chimera_add(log->profile, &core->figures, core->region, error);
}

static bool add_key(struct log *log, struct text key, uint32_t *index, struct error *error) {
    if (!names_add(&log->keys, 0, key.bytes, key.size, index, error))
        return false;
    if (*index < log->measures.count)
        return true;
    if (*index == LIMIT_CATEGORIES)
        return FAIL(error, "there are more than %d categories, the limit", LIMIT_CATEGORIES);
    uint32_t measure = text_match(key, "TotalCycles") ? CYCLES : NO_INDEX;
    struct text group = text_until(key, '[');
    if (group.size < key.size && text_ends_with(key, "]")) {
        struct text name = {key.bytes + group.size + 1, key.size - group.size - 2};
        if (!chimera_measure(log->profile, group, name, &measure, error))
            return false;
    }
    return ARRAY_PUSH(&log->measures, error, measure);
}

static bool entry_has(const struct log *log, const struct core *core, uint32_t key) {
    return map_find(&log->seen, map_pair(core->figures.index, key)) == core->entries;
}

static bool read_figure(struct log *log, struct core *core, struct text key, struct text value,
                        struct error *error) {
    uint32_t index = core->key + 1;
    if (!names_are(&log->keys, index, key.bytes, key.size) && !add_key(log, key, &index, error))
        return false;
    uint32_t measure = log->measures.items[index];
    uint64_t line = log->lines.number, count;
    if (measure == NO_INDEX || (core->region == NO_INDEX && core->entry_line > 0))
        return true;
    if (core->region == NO_INDEX) {
        core->entry_line = line;
        return drop_entry(log, core, line, "the log starts after this figure's Profile line",
                          error);
    }
    if (decimal_parse_count(value, '.', &count) != DECIMAL_OK || count > INT64_MAX)
        return drop_entry(log, core, line, "the value is not a whole number", error);
    if (entry_has(log, core, index))
        return drop_entry(log, core, line, "this figure comes twice, so lines are lost or doubled",
                          error);
    if (!map_put(&log->seen, map_pair(core->figures.index, index), core->entries, error))
        return false;
    core->key = index;
    if (measure != CYCLES)
        return tallies_add(&core->figures.entry.tallies, measure, count, error);
    core->figures.entry.cycles = (int64_t)count;
    return true;
}

/* `text` is what follows a tag. */
static bool read_message(struct log *log, struct core *core, struct text text,
                         struct error *error) {
    if (text_take(&text, "Profile:")) {
        if (!close_entry(log, core, error))
            return false;
        core->entry_line = log->lines.number;
        core->entries++;
        core->key = NO_INDEX;
        return chimera_begin(log->profile, &core->figures, text_trim(text), true, &core->region,
                             error);
    }
    struct text key = text_until(text, '=');
    if (key.size == text.size)
        return true;
    return read_figure(log, core, text_trim(key), text_trim(text_after(text, key.size + 1)), error);
}

static bool take_tag(struct text *text, uint64_t *tag) {
    uint64_t cluster, core;
    if (!decimal_take_digits(text, &cluster) || !text_take(text, ":") ||
        !decimal_take_digits(text, &core) || !text_take(text, "}]") ||
        (cluster | core) > UINT32_MAX)
        return false;
    *tag = map_pair((uint32_t)cluster, (uint32_t)core);
    return true;
}

static struct core *find_core(struct log *log, uint64_t tag, struct error *error) {
    uint32_t index = map_find(&log->by_tag, tag);
    if (index != NO_INDEX)
        return &log->cores.items[index];
    index = (uint32_t)log->cores.count;
    struct core core = {.figures.index = index, .tag = tag, .region = NO_INDEX, .key = NO_INDEX};
    bool ok = (index < LIMIT_CORES ||
               FAIL(error, "there are more than %d cores, the limit", LIMIT_CORES)) &&
              map_put(&log->by_tag, tag, index, error) && ARRAY_PUSH(&log->cores, error, core);
    return ok ? &log->cores.items[index] : NULL;
}

static const char *find_tag(struct text text) {
    return text_take(&text, TAG) ? text.bytes - strlen(TAG) : strstr(text.bytes, TAG);
}

/* `text` follows the start of a tag. Cores that print at the same time may share a line. */
static bool read_messages(struct log *log, struct text text, struct error *error) {
    for (;;) {
        uint64_t id;
        if (!take_tag(&text, &id))
            return note_damage(log, log->lines.number, "the tag is damaged", "the line is left out",
                               error);
        const char *next = memchr(text.bytes, '{', text.size) ? find_tag(text) : NULL;
        struct text message =
            text_trim((struct text){text.bytes, next ? (size_t)(next - text.bytes) : text.size});
        if (next && message.size == 0)
            return note_damage(log, log->lines.number, "two cores' lines are mixed up",
                               "they are left out", error);
        struct core *core = find_core(log, id, error);
        if (!core || !read_message(log, core, message, error))
            return false;
        if (!next)
            return true;
        text = text_after(text, (size_t)(next - text.bytes) + strlen(TAG));
    }
}

static bool read_line(struct log *log, struct error *error) {
    struct text line = log->lines.line;
    const char *tag = find_tag(line);
    if (!tag) {
        bool is_banner = strstr(line.bytes, BANNER);
        log->has_banner |= is_banner;
        log->has_last_line |= log->cores.count > 0 && strstr(line.bytes, LAST_LINE);
        return !is_banner || log->cores.count == 0 || FAIL(error, CHIMERA_SECOND_RUN);
    }
    if (lines_cut(&log->lines))
        return note_damage(log, log->lines.number, "the log ends inside this line",
                           "it is left out", error);
    struct text text = text_after(line, (size_t)(tag - line.bytes) + strlen(TAG));
    /* A notebook keeps each line as a JSON string. */
    if (text_ends_with(text, "\\n\",") || text_ends_with(text, "\\n\""))
        text.size = (size_t)(strrchr(text.bytes, '\\') - text.bytes);
    return read_messages(log, text, error);
}

/* An entry is known to be whole when the next begins, or when it ends as the others did. */
static bool close_last_entries(struct log *log, struct error *error) {
    uint32_t last_key = log->last_key;
    bool ends_with_bytes =
        last_key != NO_INDEX && log->measures.items[last_key] != CYCLES &&
        log->profile->measures.items[log->measures.items[last_key]].kind == EVENT_AMOUNT;
    for (size_t i = 0; i < log->cores.count; i++) {
        struct core *core = &log->cores.items[i];
        bool cut = core->region != NO_INDEX && ends_with_bytes && !entry_has(log, core, last_key);
        if (cut ? !drop_entry(log, core, core->entry_line, "the log is cut short after this", error)
                : !close_entry(log, core, error))
            return false;
        log->profile->complete &= core->figures.has_whole_run;
    }
    return true;
}

/* The compiler's numbered regions run on every core, and their names tell how many there are. */
static bool note_missing_regions(struct profile *profile, size_t cores, struct error *error) {
    if (!profile->positional_names)
        return true;
    uint64_t entries = 0, regions = chimera_region_count(profile->regions.items[1].name);
    for (size_t i = WHOLE_RUN + 1; i < profile->regions.count; i++)
        entries += profile->regions.items[i].cores.count;
    if (entries / cores >= regions)
        return true;
    profile->complete = false;
    return notes_add(&profile->notes, error,
                     "the log is incomplete: it has %" PRIu64 " entries for %" PRIu64
                     " regions on %zu core%s",
                     entries, regions, cores, cores == 1 ? "" : "s");
}

/* A log without regions may be only the tail of one. A gap in the cores' numbers shows that, and so
 * does the simulator's last line without its first. */
static bool note_missing_start(struct log *log, struct error *error) {
    uint64_t last = log->cores.items[log->cores.count - 1].tag;
    bool has_gap = last <= UINT32_MAX && last >= log->cores.count;
    if (log->profile->regions.count > 1 || !(has_gap || (log->has_last_line && !log->has_banner)))
        return true;
    log->profile->complete = false;
    if (!has_gap)
        return notes_add(&log->profile->notes, error,
                         "the log is incomplete: it lacks its start, and any regions there");
    return notes_add(&log->profile->notes, error,
                     "the log is incomplete: it has only %zu of the cores 0 to %" PRIu64,
                     log->cores.count, last);
}

static int compare_cores(const void *left, const void *right) {
    return COMPARE(((const struct core *)left)->tag, ((const struct core *)right)->tag);
}

/* Cores print in any order. They are numbered in the order of their tags. */
static bool finish(struct log *log, struct error *error) {
    struct profile *profile = log->profile;
    size_t count = log->cores.count;
    ARRAY_SORT(&log->cores, compare_cores);
    uint32_t *numbers = allocate(count, sizeof *numbers, error);
    bool ok = numbers != NULL;
    unsigned warnings = 0;
    for (size_t i = 0; ok && i < count; i++) {
        struct core *core = &log->cores.items[i];
        char name[24];
        snprintf(name, sizeof name, "%02u:%02u", (unsigned)(core->tag >> 32), (unsigned)core->tag);
        ok = builder_core(profile, text_of(name), &numbers[core->figures.index], error) &&
             chimera_finish_core(profile, &core->figures, &warnings, error);
    }
    if (ok)
        builder_renumber_cores(profile, numbers);
    free(numbers);
    return ok && note_more_bad_lines(log->bad_lines, profile, "lines are damaged", error) &&
           chimera_finish(profile, warnings, error) &&
           note_missing_regions(profile, count, error) && note_missing_start(log, error);
}

static bool read_lines(struct log *log, struct error *error) {
    while (lines_next(&log->lines, error)) {
        if (!read_line(log, error)) {
            lines_locate(&log->lines, error);
            return false;
        }
    }
    if (log->lines.failed)
        return false;
    return ((log->cores.count > 0 || FAIL(error, "no line of the profile is whole")) &&
            close_last_entries(log, error) && finish(log, error)) ||
           FAIL_AT(error, "%s", log->profile->file);
}

static bool read_log(struct profile *profile, const struct source *source,
                     const struct load_options *options, struct error *error) {
    struct log log = {.profile = profile, .last_key = NO_INDEX};
    bool ok = lines_open(&log.lines, source, error);
    log.lines.drops_colours = true;
    log.lines.progress = options->progress;
    ok = ok && load_context(profile, options, NULL, NULL, error) && read_lines(&log, error);
    for (size_t i = 0; i < log.cores.count; i++)
        chimera_core_release(&log.cores.items[i].figures);
    free(log.cores.items);
    free(log.measures.items);
    map_release(&log.by_tag);
    map_release(&log.seen);
    names_release(&log.keys);
    lines_close(&log.lines);
    return ok;
}

const struct importer CHIMERA_LOG_IMPORTER = {
    .source = "chimera-log", .format = "Chimera console log", .mark = MARK, .read = read_log};

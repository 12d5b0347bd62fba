#include "format/trace/catalog.h"

#include "format/trace/record.h"

const char *const DESCRIPTION_KEY_NAMES[DESCRIPTION_KEYS] = {
    "machine", "buckets",        "producer",   "workload", "command",
    "misuse",  "refused_events", "iterations", "options",  "notes"};

const uint32_t NAME_LIMITS[STORED_SPACES] = {
    [SPACE_REGION] = LIMIT_REGIONS,
    [SPACE_SLICE] = LIMIT_CATEGORIES,
    [SPACE_AMOUNT] = LIMIT_CATEGORIES,
    [SPACE_SITE] = LIMIT_SITES,
    [SPACE_OPERATOR] = LIMIT_REGIONS,
    [SPACE_WORKLOAD] = LIMIT_STORED_WORKLOAD_BYTES / LIMIT_NAME_BYTES,
    [SPACE_LEVEL] = LIMIT_CATEGORIES,
    [SPACE_FLOW] = LIMIT_CATEGORIES,
};

/* The largest tag, in the spaces that store one before each name. */
static const uint32_t TAG_LIMITS[STORED_SPACES] = {
    [SPACE_SLICE] = EVENT_BUSY, [SPACE_OPERATOR] = LIMIT_REGIONS - 1};

static void put_text(struct buffer *plain, const char *text) {
    bytes_put_string(plain, text, strlen(text));
}

void catalog_put_description(struct buffer *plain, const char *const texts[DESCRIPTION_KEYS]) {
    for (size_t key = 0; key < DESCRIPTION_KEYS; key++) {
        if (texts[key]) {
            put_text(plain, DESCRIPTION_KEY_NAMES[key]);
            put_text(plain, texts[key]);
        }
    }
}

size_t catalog_put_names(struct buffer *plain, enum name_space space, const struct names *names,
                         size_t first) {
    bytes_put_varint(plain, space);
    bytes_put_varint(plain, first);
    for (; first < names->list.count && plain->size < CATALOG_PIECE_BYTES; first++) {
        if (TAG_LIMITS[space])
            bytes_put_varint(plain, names->list.items[first].tag);
        put_text(plain, names->list.items[first].text);
    }
    return first;
}

void catalog_put_index(struct buffer *plain, const struct block_entry *entry) {
    bytes_put_varint(plain, entry->offset);
    bytes_put_varint(plain, entry->size);
    block_summary_put(plain, &entry->summary);
}

void catalog_put_end(struct buffer *payload, const struct end_marker *end) {
    char bytes[END_MARKER_BYTES];
    bytes_store(bytes, 8, end->offset);
    bytes_store(bytes + 8, 8, end->closing_offset);
    bytes_store(bytes + 16, 8, end->ending);
    buffer_append(payload, bytes, sizeof bytes);
}

struct end_marker catalog_get_end(const char *payload) {
    return (struct end_marker){bytes_load(payload, 8), bytes_load(payload + 8, 8),
                               bytes_load(payload + 16, 8)};
}

static const char *get_text(struct byte_reader *plain, size_t most, size_t *size) {
    const char *text = bytes_get_string(plain, most, size);
    plain->failed |= memchr(text, '\0', *size) != NULL;
    return text;
}

bool catalog_get_description(struct catalog *catalog, struct byte_reader *plain,
                             struct error *error) {
    while (plain->left > 0 && !plain->failed) {
        size_t name_size, size;
        const char *name = get_text(plain, LIMIT_NAME_BYTES, &name_size);
        const char *text = get_text(plain, LIMIT_DESCRIPTION_BYTES, &size);
        for (size_t key = 0; key < DESCRIPTION_KEYS && !plain->failed; key++) {
            const char *known = DESCRIPTION_KEY_NAMES[key];
            if (strlen(known) == name_size && memcmp(known, name, name_size) == 0 &&
                !catalog->description[key] && !(catalog->description[key] = strndup(text, size)))
                return FAIL_MEMORY(error);
        }
    }
    return true;
}

bool catalog_get_names(struct catalog *catalog, struct byte_reader *plain, struct error *error) {
    uint64_t space = bytes_get_varint(plain, UINT64_MAX);
    if (space >= STORED_SPACES)
        return true;
    /* After a lost record the numbers do not match the count. Those names are skipped here, and
     * read when the closing records repeat them. */
    for (uint64_t index = bytes_get_varint(plain, UINT32_MAX); plain->left > 0; index++) {
        uint64_t kind = TAG_LIMITS[space] ? bytes_get_varint(plain, TAG_LIMITS[space]) : 0;
        size_t size;
        const char *text = get_text(plain, LIMIT_NAME_BYTES, &size);
        bool is_new = index == catalog->names[space].count;
        plain->failed |= size == 0 || index >= NAME_LIMITS[space] ||
                         (space == SPACE_SLICE && kind < EVENT_EXEC) ||
                         (is_new && catalog->name_bytes + size > LIMIT_ALL_NAMES_BYTES);
        if (plain->failed)
            break;
        if (!is_new)
            continue;
        struct name name = {arena_copy_text(&catalog->name_arena, text, size, error),
                            (uint32_t)size, (uint32_t)kind};
        if (!name.text || !ARRAY_PUSH(&catalog->names[space], error, name))
            return false;
        catalog->name_bytes += size;
        if (space == SPACE_SLICE)
            catalog->slice_kinds[index] = (uint8_t)kind;
    }
    return true;
}

bool catalog_get_index(struct catalog *catalog, unsigned version, struct byte_reader *plain,
                       struct error *error) {
    while (plain->left > 0) {
        struct block_entry entry = {.offset = bytes_get_varint(plain, INT64_MAX)};
        entry.size = (uint32_t)bytes_get_varint(plain, RECORD_HEADER_BYTES + LIMIT_RECORD_BYTES);
        entry.summary = block_summary_get(plain, version);
        if (plain->failed)
            break;
        if (!ARRAY_PUSH(&catalog->blocks, error, entry))
            return false;
    }
    return true;
}

void catalog_release(struct catalog *catalog) {
    for (size_t key = 0; key < DESCRIPTION_KEYS; key++)
        free(catalog->description[key]);
    for (size_t space = 0; space < STORED_SPACES; space++)
        free(catalog->names[space].items);
    arena_release(&catalog->name_arena);
    free(catalog->blocks.items);
    *catalog = (struct catalog){0};
}

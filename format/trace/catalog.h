/* The records of a trace that are not blocks: its description, names, index and end. All but the
 * end are stored as one zstd frame; "plain" is what the frame holds. */
#pragma once

#include "base/arena.h"
#include "base/names.h"
#include "format/trace/block.h"
#include "format/trace/event.h"

enum description_key {
    DESCRIPTION_MACHINE,
    DESCRIPTION_BUCKETS,
    DESCRIPTION_PRODUCER,
    DESCRIPTION_WORKLOAD,
    DESCRIPTION_COMMAND,
    DESCRIPTION_MISUSE,
    DESCRIPTION_REFUSED_EVENTS,
    DESCRIPTION_ITERATIONS,
    DESCRIPTION_OPTIONS,
    DESCRIPTION_NOTES,
};
enum { DESCRIPTION_KEYS = DESCRIPTION_NOTES + 1 };
extern const char *const DESCRIPTION_KEY_NAMES[DESCRIPTION_KEYS];

enum trace_ending { ENDING_WHOLE, ENDING_INTERRUPTED, ENDING_FAILED };

struct block_entry {
    struct block_summary summary;
    uint64_t offset;
    uint32_t size; /* of the record, with its header */
    bool lost;     /* a reader found it damaged */
};

struct end_marker {
    uint64_t offset;         /* of the end record itself */
    uint64_t closing_offset; /* of the first closing record */
    uint64_t ending;         /* an enum trace_ending */
};
enum { END_MARKER_BYTES = 24 };

/* What a reader has gathered from these records. */
struct catalog {
    char *description[DESCRIPTION_KEYS]; /* NULL where absent */
    /* A slice's tag is its enum event_kind, and an operator's the number of its region. */
    ARRAY(struct name) names[STORED_SPACES];
    ARRAY(struct block_entry) blocks;
    struct arena name_arena; /* their texts */
    size_t name_bytes;
    uint8_t slice_kinds[LIMIT_CATEGORIES]; /* the slices' tags again, packed for the decoder */
};

/* How many names each space may hold. */
extern const uint32_t NAME_LIMITS[STORED_SPACES];

/* A long list takes several records, each of about this many plain bytes. */
enum { CATALOG_PIECE_BYTES = 256 << 10 };

void catalog_put_description(struct buffer *plain, const char *const texts[DESCRIPTION_KEYS]);
/* Puts one piece, from name `first` on, and returns the next name. */
size_t catalog_put_names(struct buffer *plain, enum name_space space, const struct names *names,
                         size_t first);
void catalog_put_index(struct buffer *plain, const struct block_entry *entry);
void catalog_put_end(struct buffer *payload, const struct end_marker *end);

/* Reading. These return false if memory runs out; malformed bytes set `plain->failed`. Later
 * records repeat earlier ones, so what the catalog already holds is skipped. */
bool catalog_get_description(struct catalog *catalog, struct byte_reader *plain,
                             struct error *error);
bool catalog_get_names(struct catalog *catalog, struct byte_reader *plain, struct error *error);
bool catalog_get_index(struct catalog *catalog, unsigned version, struct byte_reader *plain,
                       struct error *error);
struct end_marker catalog_get_end(const char *payload);

void catalog_release(struct catalog *catalog);

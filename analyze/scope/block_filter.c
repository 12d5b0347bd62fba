/* A path that matches a glob contains each of the glob's literal parts. A part has no '/', so it
 * lies within one name. A block's summary has a bit for every name in the path of an open region,
 * so a block is needed only if it has, for each part, the bit of a name that contains it. */
#include "analyze/scope/block_filter.h"

enum { MOST_PARTS = 16 }; /* any further ones are not looked for */

struct literal_part {
    const char *text;
    size_t size;
    bool starts_name, ends_name;
};

/* A name may have slashes of its own, which a glob cannot tell from those of a path. */
static bool name_contains(const char *name, const struct literal_part *part) {
    for (const char *at = name; (at = strchr(at, part->text[0])); at++)
        if ((!part->starts_name || at == name || at[-1] == '/') &&
            strncmp(at, part->text, part->size) == 0 &&
            (!part->ends_name || at[part->size] == '\0' || at[part->size] == '/'))
            return true;
    return false;
}

static uint64_t bits_of_names_with(const struct trace *trace, const struct literal_part *part) {
    uint64_t bits = 0;
    for (uint32_t name = 0; name < trace->catalog.names[SPACE_REGION].count; name++)
        if (!(bits & region_bit(name)) &&
            name_contains(trace_name(trace, SPACE_REGION, name), part))
            bits |= region_bit(name);
    return bits;
}

/* For each literal part, gives the bits of the names that contain it. Returns the number of parts.
 * Everything from a '[' to the last ']' counts as a wildcard, so that it need not be parsed. */
static size_t find_part_bits(const struct trace *trace, const char *glob,
                             uint64_t bits[MOST_PARTS]) {
    size_t count = 0;
    for (const char *at = glob; *at && count < MOST_PARTS;) {
        size_t size = strcspn(at, "*?[\\/");
        if (size > 0) {
            struct literal_part part = {at, size, at == glob || at[-1] == '/',
                                        at[size] == '\0' || at[size] == '/'};
            bits[count++] = bits_of_names_with(trace, &part);
        }
        const char *bracket_end = *at == '[' ? strrchr(at, ']') : NULL;
        at = bracket_end ? bracket_end + 1 : at + MAX(size, 1);
    }
    return count;
}

bool *filter_blocks(const struct trace *trace, const struct globs *globs, struct error *error) {
    size_t blocks = trace->catalog.blocks.count;
    bool *needed = allocate(blocks, sizeof *needed, error);
    if (!needed)
        return NULL;
    memset(needed, globs->count == 0, blocks);
    for (size_t glob = 0; glob < globs->count; glob++) {
        uint64_t bits[MOST_PARTS];
        size_t parts = find_part_bits(trace, globs->items[glob], bits);
        for (size_t i = 0; i < blocks; i++) {
            uint64_t regions = trace->catalog.blocks.items[i].summary.regions;
            size_t met = 0;
            while (met < parts && regions & bits[met])
                met++;
            needed[i] |= regions != 0 && met == parts;
        }
    }
    return needed;
}

#include "analyze/diff/renames.h"

#include "analyze/model/groups.h"

/* What two kernels must share, besides their parent, their kind of task and their operator's type.
 * The surest evidence is tried first. */
static const struct evidence {
    enum diff_pairing pairing;
    bool bare_name, shape, place;
} EVIDENCE[] = {
    {PAIRED_BY_BARE_NAME, .bare_name = true, .shape = true},
    {PAIRED_BY_BARE_NAME, .bare_name = true},
    {PAIRED_BY_OPERATOR, .shape = true},
    {PAIRED_BY_POSITION, .place = true},
};

/* A region of one run. */
struct member {
    uint32_t row;
    uint32_t last_paired; /* the row of its latest child so far that both runs have */
    uint8_t kind;         /* of its tasks */
};

/* A kernel that only one run has. */
struct candidate {
    uint32_t key, region;
    enum side side;
};

struct search {
    struct diff *diff;
    struct member *members[SIDES];
    struct names keys;
    struct buffer key;
    ARRAY(struct candidate) candidates;
};

static bool list_members(struct search *search, enum side side, struct error *error) {
    const struct diff *diff = search->diff;
    const struct profile *profile = diff->profiles[side];
    struct member *members = allocate(profile->regions.count, sizeof *members, error);
    if (!(search->members[side] = members))
        return false;
    for (uint32_t i = 0; i < diff->rows.count; i++)
        if (diff->rows.items[i].regions[side] != NO_INDEX)
            members[diff->rows.items[i].regions[side]].row = i;
    for (size_t i = 0; i < profile->tasks.list.count; i++)
        members[profile->tasks.list.items[i].region].kind = profile->tasks.list.items[i].kind;
    return true;
}

static bool add_candidate(struct search *search, const struct evidence *evidence, enum side side,
                          uint32_t index, struct error *error) {
    const struct diff *diff = search->diff;
    const struct region *region = &diff->profiles[side]->regions.items[index];
    const struct member *members = search->members[side], *parent = &members[region->parent];
    if (evidence->pairing == PAIRED_BY_OPERATOR && !row_details(&region->row)->type)
        return true;
    struct buffer *key = &search->key;
    key->size = 0;
    buffer_printf(key, "%u\n%s\n%s\n", members[index].kind,
                  row_details(&region->row)->type ? row_details(&region->row)->type : "",
                  evidence->shape && row_details(&region->row)->shape
                      ? row_details(&region->row)->shape
                      : "");
    if (evidence->bare_name) {
        struct text bare = groups_bare_name(text_of(region->name));
        buffer_append(key, bare.bytes, bare.size);
    } else {
        buffer_printf(key, "%g %u", diff_calls(diff, side, &region->row),
                      evidence->place ? parent->last_paired : 0);
    }
    struct candidate candidate = {.region = index, .side = side};
    return buffer_check(key, error) &&
           names_add(&search->keys, parent->row, key->bytes, key->size, &candidate.key, error) &&
           ARRAY_PUSH(&search->candidates, error, candidate);
}

static bool list_candidates(struct search *search, const struct evidence *evidence, enum side side,
                            struct error *error) {
    const struct profile *profile = search->diff->profiles[side];
    struct member *members = search->members[side];
    members[WHOLE_RUN].last_paired = WHOLE_RUN;
    for (uint32_t i = WHOLE_RUN + 1; i < profile->regions.count; i++) {
        members[i].last_paired = WHOLE_RUN;
        if (diff_status(&search->diff->rows.items[members[i].row]) == DIFF_MATCHED)
            members[profile->regions.items[i].parent].last_paired = members[i].row;
        else if (region_is_innermost(profile, i) &&
                 !add_candidate(search, evidence, side, i, error))
            return false;
    }
    return true;
}

static int compare_candidates(const void *left, const void *right) {
    const struct candidate *a = left, *b = right;
    return a->key != b->key ? COMPARE(a->key, b->key)
                            : COMPARE(map_pair(a->side, a->region), map_pair(b->side, b->region));
}

/* The base's row takes the new run's region, whose own row is left empty. */
static void join(struct search *search, uint32_t base, uint32_t new, enum diff_pairing pairing) {
    struct diff_row *rows = search->diff->rows.items;
    uint32_t kept = search->members[SIDE_BASE][base].row;
    rows[search->members[SIDE_NEW][new].row].regions[SIDE_NEW] = NO_INDEX;
    search->members[SIDE_NEW][new].row = kept;
    rows[kept].regions[SIDE_NEW] = new;
    rows[kept].pairing = (uint8_t)pairing;
    search->diff->renamed++;
}

/* Candidates with one key are paired in order, but only if both runs have equally many. */
static bool join_by(struct search *search, const struct evidence *evidence, struct error *error) {
    search->candidates.count = 0;
    names_release(&search->keys);
    if (!list_candidates(search, evidence, SIDE_BASE, error) ||
        !list_candidates(search, evidence, SIDE_NEW, error))
        return false;
    ARRAY_SORT(&search->candidates, compare_candidates);
    const struct candidate *all = search->candidates.items;
    for (size_t first = 0, end = 0; first < search->candidates.count; first = end) {
        size_t in_base = 0;
        for (; end < search->candidates.count && all[end].key == all[first].key; end++)
            in_base += all[end].side == SIDE_BASE;
        for (size_t i = first; end - first == 2 * in_base && i < first + in_base; i++)
            join(search, all[i].region, all[i + in_base].region, evidence->pairing);
    }
    return true;
}

static bool drop_empty_rows(struct diff *diff, struct error *error) {
    uint32_t *places = allocate(diff->rows.count, sizeof *places, error), kept = 0;
    if (!places)
        return false;
    for (size_t i = 0; i < diff->rows.count; i++) {
        struct diff_row row = diff->rows.items[i];
        places[i] = kept;
        row.parent = places[row.parent];
        if (row.regions[SIDE_BASE] != NO_INDEX || row.regions[SIDE_NEW] != NO_INDEX)
            diff->rows.items[kept++] = row;
    }
    diff->rows.count = kept;
    free(places);
    return true;
}

bool renames_join(struct diff *diff, struct error *error) {
    for (size_t side = 0; side < SIDES; side++)
        if (!diff->profiles[side]->regions_are_kernels || diff->profiles[side]->by_type ||
            diff->rows.count == diff->profiles[side]->regions.count)
            return true;
    struct search search = {.diff = diff};
    bool ok = list_members(&search, SIDE_BASE, error) && list_members(&search, SIDE_NEW, error);
    for (size_t i = 0; ok && i < COUNT_OF(EVIDENCE); i++)
        ok = join_by(&search, &EVIDENCE[i], error);
    free(search.members[SIDE_BASE]);
    free(search.members[SIDE_NEW]);
    free(search.candidates.items);
    names_release(&search.keys);
    buffer_release(&search.key);
    return ok && drop_empty_rows(diff, error);
}

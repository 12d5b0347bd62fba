#include "analyze/diff/pairing.h"

#include "analyze/diff/alignment.h"
#include "analyze/diff/renames.h"
#include "base/limits.h"
#include "base/text/number.h"

static bool add_row(struct diff *diff, uint32_t base, uint32_t new, uint32_t parent,
                    struct error *error) {
    if (!ARRAY_PUSH(&diff->rows, error,
                    (struct diff_row){.regions = {base, new}, .parent = parent}))
        return false;
    diff->rows.items[parent].has_children |= diff->rows.count > 1;
    return true;
}

/* Most runs have the same regions in the same order, and those need no search. */
static bool add_common_prefix(struct diff *diff, struct error *error) {
    const struct profile *base = diff->profiles[SIDE_BASE], *new = diff->profiles[SIDE_NEW];
    for (uint32_t i = WHOLE_RUN + 1; i < MIN(base->regions.count, new->regions.count); i++) {
        const struct region *one = &base->regions.items[i], *other = &new->regions.items[i];
        if (one->parent != other->parent || strcmp(one->name, other->name) != 0)
            break;
        if (!add_row(diff, i, i, one->parent, error))
            return false;
    }
    return true;
}

/* Adds one run's regions from index `first` on. A region's key is its name and its parent's row,
 * not its path, because a name may hold a '/'. Key number i belongs to row `first` + i. */
static bool add_named(struct diff *diff, enum side side, uint32_t first, struct names *keys,
                      struct error *error) {
    const struct profile *profile = diff->profiles[side];
    uint32_t *rows = allocate(profile->regions.count, sizeof *rows, error);
    bool ok = rows != NULL;
    for (uint32_t i = first; ok && i < profile->regions.count; i++) {
        const struct region *region = &profile->regions.items[i];
        struct text name =
            text_of(row_details(&region->row)->key ? row_details(&region->row)->key : region->name);
        uint32_t parent = region->parent < first ? region->parent : rows[region->parent];
        ok = names_add(keys, parent, name.bytes, name.size, &rows[i], error);
        rows[i] += first;
        ok = ok && (rows[i] < diff->rows.count || add_row(diff, NO_INDEX, NO_INDEX, parent, error));
        if (ok)
            diff->rows.items[rows[i]].regions[side] = i;
    }
    free(rows);
    return ok;
}

static bool pair_by_name(struct diff *diff, struct error *error) {
    struct names keys = {0};
    bool ok = add_common_prefix(diff, error);
    uint32_t first = (uint32_t)diff->rows.count;
    ok = ok && add_named(diff, SIDE_BASE, first, &keys, error) &&
         add_named(diff, SIDE_NEW, first, &keys, error) && renames_join(diff, error);
    names_release(&keys);
    if (ok && diff->renamed > 0)
        return notes_add(&diff->notes, error,
                         "%s kernel%s paired with one of another name, as renamed or re-tuned.",
                         number_unsigned(diff->renamed).text,
                         diff->renamed == 1 ? " is" : "s are each");
    size_t in_base = diff->profiles[SIDE_BASE]->regions.count - 1;
    size_t in_new = diff->profiles[SIDE_NEW]->regions.count - 1;
    if (!ok || in_base == 0 || in_new == 0 || diff->rows.count - 1 < in_base + in_new)
        return ok;
    return notes_add(&diff->notes, error,
                     "The runs have no region in common; --match order pairs them by position.");
}

/* The deepest depth at which the runs have equally many innermost regions, if deeper ones are left
 * out; or LIMIT_NESTING, which leaves out none. One region against one tells nothing. */
static int32_t find_common_depth(const struct diff *diff) {
    int64_t changes[SIDES][LIMIT_NESTING + 2] = {{0}}, counts[SIDES] = {0};
    for (size_t side = 0; side < SIDES; side++) {
        const struct profile *profile = diff->profiles[side];
        for (uint32_t i = WHOLE_RUN + 1; i < profile->regions.count; i++) {
            int32_t depth = MIN(profile->regions.items[i].depth, LIMIT_NESTING);
            changes[side][depth]++;
            changes[side][depth + 1] -= !region_is_innermost(profile, i);
        }
    }
    int32_t common = LIMIT_NESTING;
    for (int32_t depth = 0; depth <= LIMIT_NESTING; depth++) {
        for (size_t side = 0; side < SIDES; side++)
            counts[side] += changes[side][depth];
        if (counts[SIDE_BASE] == counts[SIDE_NEW] &&
            (counts[SIDE_BASE] > 1 || depth == LIMIT_NESTING))
            common = depth;
    }
    return common;
}

static bool list_innermost(struct sequence *sequence, const struct profile *profile, int32_t depth,
                           struct error *error) {
    const struct region *regions = profile->regions.items;
    for (uint32_t i = WHOLE_RUN + 1; i < profile->regions.count; i++)
        if ((regions[i].depth == depth ||
             (regions[i].depth < depth && region_is_innermost(profile, i))) &&
            !ARRAY_PUSH(sequence, error, (struct sequence_item){i, NO_INDEX}))
            return false;
    return true;
}

static bool pair_in_order(struct diff *diff, struct sequence *sequences, struct error *error) {
    size_t in_base = sequences[SIDE_BASE].count, in_new = sequences[SIDE_NEW].count;
    for (size_t i = 0; i < MIN(in_base, in_new); i++)
        sequence_join(&sequences[SIDE_BASE].items[i], &sequences[SIDE_NEW].items[i]);
    return in_base == in_new ||
           notes_add(&diff->notes, error,
                     "The base has %s innermost regions and the new run %s, so pairs by position "
                     "may be wrong.",
                     number_grouped((int64_t)in_base).text, number_grouped((int64_t)in_new).text);
}

static bool pair_by_content(struct diff *diff, struct sequence *sequences, struct error *error) {
    return notes_add(&diff->notes, error,
                     "The regions are only numbered, and their count went from %s to %s, so they "
                     "are aligned by content.",
                     number_grouped((int64_t)sequences[SIDE_BASE].count).text,
                     number_grouped((int64_t)sequences[SIDE_NEW].count).text) &&
           alignment_join(diff, sequences, error);
}

static bool pair_innermost(struct diff *diff, struct error *error) {
    struct sequence sequences[SIDES] = {{0}};
    const struct sequence *base = &sequences[SIDE_BASE], *new = &sequences[SIDE_NEW];
    int32_t depth = diff->match == MATCH_ORDER ? find_common_depth(diff) : LIMIT_NESTING;
    bool ok =
        list_innermost(&sequences[SIDE_BASE], diff->profiles[SIDE_BASE], depth, error) &&
        list_innermost(&sequences[SIDE_NEW], diff->profiles[SIDE_NEW], depth, error) &&
        (diff->match == MATCH_ORDER ? pair_in_order : pair_by_content)(diff, sequences, error);
    for (size_t i = 0; ok && i < base->count; i++)
        ok = add_row(diff, base->items[i].region, base->items[i].partner, WHOLE_RUN, error);
    for (size_t i = 0; ok && i < new->count; i++)
        if (new->items[i].partner == NO_INDEX)
            ok = add_row(diff, NO_INDEX, new->items[i].region, WHOLE_RUN, error);
    free(base->items);
    free(new->items);
    return ok;
}

bool pairing_make_rows(struct diff *diff, struct error *error) {
    const struct profile *base = diff->profiles[SIDE_BASE], *new = diff->profiles[SIDE_NEW];
    if (diff->match == MATCH_NAME && base->positional_names && new->positional_names &&
        base->regions.count != new->regions.count)
        diff->match = MATCH_CONTENT;
    return add_row(diff, WHOLE_RUN, WHOLE_RUN, WHOLE_RUN, error) &&
           (diff->match == MATCH_NAME ? pair_by_name : pair_innermost)(diff, error);
}

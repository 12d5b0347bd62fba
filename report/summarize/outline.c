#include "report/summarize/outline.h"

#include <string.h>

#include "analyze/metrics/metrics.h"
#include "base/hash.h"

/* Two regions of one size may be chance. */
enum { LEAST_ALIKE = 3 };

static int compare_lines(const void *left, const void *right) {
    return COMPARE(((const struct outline_line *)left)->first,
                   ((const struct outline_line *)right)->first);
}

static void put_in_order(struct outline *outline, const struct profile *profile) {
    if (!profile->regions_unordered)
        ARRAY_SORT(&outline->lines, compare_lines);
}

bool outline_plain(struct outline *outline, const struct profile *profile,
                   const struct selection *selection, size_t most, struct error *error) {
    struct selection largest;
    bool ok = selection_largest(&largest, selection, profile, most, error);
    for (size_t i = 0; ok && i < largest.count; i++) {
        struct outline_line line = {largest.ranking[i], largest.ranking[i], .alike = 1};
        for (uint32_t at = line.first; selection->picks[at] == PICK_INSIDE; line.level++)
            at = profile->regions.items[at].parent;
        ok = ARRAY_PUSH(&outline->lines, error, line);
    }
    selection_release(&largest);
    put_in_order(outline, profile);
    return ok;
}

/* A region that may get a line, since its parent has one. */
struct candidate {
    double share;
    double copies; /* how many times it recurs in the layers that its parents stand for */
    uint32_t region;
    unsigned level;
    uint64_t likeness; /* or 0, until likeness_of() is asked */
};

struct folder {
    const struct profile *profile;
    ARRAY(struct candidate) candidates; /* equals stand in the order of the tree */
};

static double share_of(const struct profile *profile, uint32_t region) {
    return fmax(metrics_share(profile, &profile->regions.items[region].row), 0);
}

static bool offer(struct folder *folder, uint32_t region, double copies, unsigned level,
                  struct error *error) {
    struct candidate candidate = {share_of(folder->profile, region), copies, region, level, 0};
    return ARRAY_PUSH(&folder->candidates, error, candidate);
}

static struct candidate find_largest(const struct folder *folder) {
    const struct candidate *all = folder->candidates.items, *largest = all;
    for (const struct candidate *other = all; other < all + folder->candidates.count; other++)
        if (other->share * other->copies > largest->share * largest->copies)
            largest = other;
    return *largest;
}

/* A hash of what equal layers share: parent, size of the subtree, calls, top stall, and the name
 * without its digits. It is worked out once, as each candidate is compared for every line. */
static uint64_t likeness_of(const struct profile *profile, struct candidate *candidate) {
    if (candidate->likeness)
        return candidate->likeness;
    const struct region *region = &profile->regions.items[candidate->region];
    uint64_t traits[] = {region->parent, region->end - candidate->region,
                         (uint64_t)region->row.calls,
                         metrics_breakdown(profile, &region->row).top_stall.measure, 0};
    uint64_t *letters = &traits[COUNT_OF(traits) - 1];
    for (const char *at = region->name; *at; at++)
        *letters = text_is_digit(*at) ? *letters : *letters * 257 + (unsigned char)*at;
    return candidate->likeness = hash_bytes(traits, sizeof traits) | 1;
}

static bool are_alike(const struct profile *profile, struct candidate *largest,
                      struct candidate *other) {
    return 100 * fabs(largest->share - other->share) <= ALIKE_PERCENT * largest->share &&
           likeness_of(profile, largest) == likeness_of(profile, other);
}

/* Follows only children for as long as they have their parent's calls and size. */
static uint32_t find_chain_end(const struct profile *profile, uint32_t region) {
    const struct region *regions = profile->regions.items;
    while (!region_is_innermost(profile, region) &&
           regions[region + 1].end == regions[region].end &&
           regions[region + 1].row.calls == regions[region].row.calls &&
           share_of(profile, region + 1) == share_of(profile, region))
        region++;
    return region;
}

/* Makes the line of `largest`, and drops the candidates that it stands for. */
static struct outline_line take_line(struct folder *folder, struct candidate *largest,
                                     bool folds_layers) {
    struct outline_line line = {largest->region, find_chain_end(folder->profile, largest->region),
                                .level = largest->level};
    struct candidate *all = folder->candidates.items;
    size_t alike = 0, kept = 0;
    for (size_t i = 0; folds_layers && i < folder->candidates.count && alike < LEAST_ALIKE; i++)
        alike += are_alike(folder->profile, largest, &all[i]);
    for (size_t i = 0; i < folder->candidates.count; i++) {
        if (all[i].region == largest->region ||
            (alike == LEAST_ALIKE && are_alike(folder->profile, largest, &all[i]))) {
            line.alike++;
            line.alike_share += all[i].share;
        } else {
            all[kept++] = all[i];
        }
    }
    folder->candidates.count = kept;
    return line;
}

/* Moves the newest line to the end of those under its parent. Lines are made largest first, so that
 * ranks each parent's children. */
static void move_under_parent(struct outline *outline, const struct profile *profile) {
    struct outline_line *lines = outline->lines.items;
    size_t newest = outline->lines.count - 1, at = 0;
    struct outline_line line = lines[newest];
    if (line.level == 0)
        return;
    while (lines[at].last != profile->regions.items[line.first].parent)
        at++;
    for (at++; at < newest && lines[at].level >= line.level;)
        at++;
    memmove(&lines[at + 1], &lines[at], (newest - at) * sizeof line);
    lines[at] = line;
}

/* Looks only at the selected regions of at least `least_share`. Leaves the outline empty if a
 * smaller one might have had a part in it. */
static bool fold_above(struct outline *outline, const struct profile *profile,
                       const struct selection *selection, size_t most, double least_share,
                       struct error *error) {
    const struct region *regions = profile->regions.items;
    struct folder folder = {.profile = profile};
    bool ok = true;
    for (uint32_t i = 0; ok && i < profile->regions.count; i++)
        ok = selection->picks[i] != PICK_MATCHED || share_of(profile, i) < least_share ||
             offer(&folder, i, 1, 0, error);
    while (ok && outline->lines.count < most && folder.candidates.count > 0) {
        struct candidate largest = find_largest(&folder);
        if (largest.share * largest.copies * (100 - ALIKE_PERCENT) < 100 * least_share)
            break;
        struct outline_line line = take_line(&folder, &largest, selection->count > most);
        ok = ARRAY_PUSH(&outline->lines, error, line);
        if (ok)
            move_under_parent(outline, profile);
        for (uint32_t child = line.last + 1; ok && child < regions[line.last].end;
             child = regions[child].end)
            ok = offer(&folder, child, largest.copies * (double)line.alike, line.level + 1, error);
    }
    free(folder.candidates.items);
    if (least_share > 0 && outline->lines.count < most)
        outline->lines.count = 0;
    return ok;
}

/* Each line takes a pass over the candidates. Of a million regions the largest nearly always fill
 * the outline, so they are tried alone first. */
bool outline_folded(struct outline *outline, const struct profile *profile,
                    const struct selection *selection, size_t most, struct error *error) {
    double largest = 0;
    for (uint32_t i = 0; i < profile->regions.count; i++)
        if (selection->picks[i] == PICK_MATCHED)
            largest = fmax(largest, share_of(profile, i));
    bool ok = fold_above(outline, profile, selection, most, largest / 2, error) &&
              (outline->lines.count > 0 || fold_above(outline, profile, selection, most, 0, error));
    if (!profile->regions_are_kernels)
        put_in_order(outline, profile);
    return ok;
}

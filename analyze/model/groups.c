#include "analyze/model/groups.h"

#include "analyze/model/builder.h"
#include "base/text/decimal.h"

/* "_ZN2at6native4fillI…" is at::native::fill<…>: each part follows its length. */
static struct text last_mangled_part(struct text name, struct text rest) {
    bool nested = text_take(&rest, "N");
    uint64_t size;
    while (decimal_take_digits(&rest, &size) && size > 0 && size <= rest.size) {
        name = (struct text){rest.bytes, (size_t)size};
        rest = text_after(rest, nested ? name.size : rest.size);
    }
    return name;
}

struct text groups_bare_name(struct text name) {
    struct text rest = name;
    if (text_take(&rest, "_Z"))
        return last_mangled_part(name, rest);
    struct text bare = {name.bytes, 0};
    for (size_t depth = 0; rest.size > 0;) {
        if (depth == 0 && (text_take(&rest, "::") || text_take(&rest, "void ") ||
                           text_take(&rest, "(anonymous namespace)"))) {
            bare = (struct text){rest.bytes, 0};
            continue;
        }
        char byte = *rest.bytes;
        if (depth == 0 && byte == '(')
            break;
        if (depth == 0 && byte != '<' && bare.bytes + bare.size == rest.bytes)
            bare.size++;
        else if (depth == 0 && byte == ' ')
            bare = (struct text){rest.bytes + 1, 0}; /* what came before was the result's type */
        depth += byte == '<';
        depth -= byte == '>' && depth > 0;
        rest = text_after(rest, 1);
    }
    bare = text_trim(bare);
    return bare.size > 0 ? bare : name;
}

static bool find_group(struct profile *profile, struct description description, uint32_t *region,
                       struct error *error) {
    bool by_type = profile->grouping >= GROUP_BY_TYPE && description.type.size > 0;
    struct text name = by_type ? description.type : description.name;
    profile->is_grouped = true;
    profile->by_type |= by_type;
    if (profile->grouping != GROUP_BY_SHAPE || description.shape.size == 0)
        return builder_region(profile, WHOLE_RUN, name, region, error);
    struct buffer joined = {0};
    buffer_append(&joined, name.bytes, name.size);
    buffer_append_text(&joined, " (");
    buffer_append(&joined, description.shape.bytes, description.shape.size);
    buffer_append_text(&joined, ")");
    bool ok = buffer_check(&joined, error) &&
              builder_region(profile, WHOLE_RUN, text_of(buffer_text(&joined)), region, error);
    buffer_release(&joined);
    return ok;
}

bool groups_find_region(struct profile *profile, uint32_t parent, struct description description,
                        uint32_t *region, struct error *error) {
    return (profile->grouping == GROUP_NONE
                ? builder_region(profile, parent, description.name, region, error)
                : find_group(profile, description, region, error)) &&
           builder_describe(profile, *region, description.type, description.shape, error);
}

static bool add_part(struct profile *profile, uint32_t group, const struct core_part *from,
                     struct error *error) {
    struct core_part *to = builder_part(profile, group, from->core, error);
    if (!to)
        return false;
    if (!sum_add(&to->calls, (uint64_t)from->calls, error))
        return false;
    to->seconds = counter_add_known(to->seconds, from->seconds);
    to->outlived |= from->outlived;
    if (from->cycles == UNKNOWN_COUNT && to->cycles <= 0)
        to->cycles = UNKNOWN_COUNT;
    else
        to->cycles = MAX(to->cycles, 0);
    return (from->cycles == UNKNOWN_COUNT || builder_add_part(to, from, error)) &&
           counter_values_add(&profile->counters, &to->counters, &from->counters, error);
}

static bool add_to_group(struct profile *profile, const struct region *member,
                         struct error *error) {
    const struct row_details *details = row_details(&member->row);
    struct description description = {text_of(member->name),
                                      text_of(details->type ? details->type : ""),
                                      text_of(details->shape ? details->shape : "")};
    uint32_t group;
    if (!groups_find_region(profile, WHOLE_RUN, description, &group, error))
        return false;
    struct row *row = &profile->regions.items[group].row;
    row->seconds = counter_add_known(row->seconds, member->row.seconds);
    row->outlived |= member->row.outlived;
    bool ok = sum_add(&row->calls, (uint64_t)member->row.calls, error) &&
              tallies_add_all(&row->tallies, &member->row.tallies, error) &&
              counter_values_add(&profile->counters, &row->counters, &member->row.counters, error);
    for (size_t i = 0; ok && i < member->cores.count; i++)
        ok = add_part(profile, group, &member->cores.items[i], error);
    return ok;
}

/* `tree` has the regions that the profile had. The whole run moves back, and keeps its figures. */
static bool flatten(struct profile *profile, struct profile *tree, bool has_operators,
                    struct error *error) {
    struct region *regions = tree->regions.items;
    if (!builder_start(profile, error))
        return false;
    profile->regions.items[WHOLE_RUN].row = regions[WHOLE_RUN].row;
    profile->regions.items[WHOLE_RUN].cores = regions[WHOLE_RUN].cores;
    regions[WHOLE_RUN] = (struct region){0};
    for (uint32_t i = WHOLE_RUN + 1; i < tree->regions.count;) {
        bool is_member = has_operators ? row_details(&regions[i].row)->type != NULL
                                       : region_is_innermost(tree, i);
        if (is_member && !add_to_group(profile, &regions[i], error))
            return false;
        i = is_member ? regions[i].end : i + 1;
    }
    return true;
}

bool groups_flatten(struct profile *profile, struct error *error) {
    bool has_operators = false, is_nested = false;
    for (size_t i = 0; profile->grouping != GROUP_NONE && i < profile->regions.count; i++) {
        has_operators |= row_details(&profile->regions.items[i].row)->type != NULL;
        is_nested |= profile->regions.items[i].depth > 0;
    }
    if (profile->grouping >= GROUP_BY_TYPE && !has_operators)
        return FAIL(error, "it has no operator types to group by");
    if (profile->is_grouped || !(has_operators || is_nested))
        return true;
    if (!profile->regions.items[WHOLE_RUN].end && !builder_arrange(profile, NULL, error))
        return false;
    struct profile tree;
    profile_init(&tree);
    tree.regions = profile->regions;
    memset(&profile->regions, 0, sizeof profile->regions);
    bool ok = flatten(profile, &tree, has_operators, error);
    profile_release(&tree);
    return ok;
}

#include "analyze/model/builder.h"

#include "base/limits.h"
#include "base/text/number.h"

static const char *const COMMON_AMOUNT_NAMES[COMMON_AMOUNTS] = {
    AMOUNT_MACS,      AMOUNT_VECTOR_OPS,     AMOUNT_EXT_LOAD_BYTES, AMOUNT_EXT_STORE_BYTES,
    AMOUNT_EXT_BYTES, AMOUNT_OCM_LOAD_BYTES, AMOUNT_OCM_STORE_BYTES};

static bool check_size(struct text name, int limit, struct error *error) {
    return name.size <= (size_t)limit ||
           FAIL(error, "the name '%.40s...' is longer than %d bytes", name.bytes, limit);
}

static bool check_name(struct text name, struct error *error) {
    return check_size(name, LIMIT_NAME_BYTES, error);
}

bool builder_reserve_regions(struct profile *profile, size_t count, struct error *error) {
    return region_index_reserve(&profile->region_index, profile->regions.items,
                                profile->regions.count, profile->regions.count + count, error);
}

uint32_t builder_find_region(const struct profile *profile, uint32_t parent, struct text name) {
    return region_index_find(&profile->region_index, profile->regions.items, parent, name,
                             NO_INDEX);
}

bool builder_lean_region(struct profile *profile, uint32_t parent, struct text name,
                         uint32_t *region, struct error *error) {
    uint32_t count = (uint32_t)profile->regions.count;
    if (!builder_reserve_regions(profile, 1, error) ||
        !ARRAY_RESERVE(&profile->regions, count + 1, error))
        return false;
    bool is_full = count > LIMIT_REGIONS;
    struct region *regions = profile->regions.items;
    *region = region_index_find(&profile->region_index, regions, parent, name,
                                is_full ? NO_INDEX : count);
    if (*region != NO_INDEX)
        return true;
    if (is_full)
        return FAIL(error, "there are more than %d distinct regions, the limit", LIMIT_REGIONS);
    *region = (uint32_t)profile->regions.count++;
    regions[count] = (struct region){
        .name = name.bytes,
        .parent = parent,
        .depth = parent == NO_INDEX ? -1 : regions[parent].depth + 1,
        .row = {.calls = parent == NO_INDEX, /* the whole run happens once */
                .cycles = UNKNOWN_COUNT,
                .core_cycles = UNKNOWN_COUNT,
                .seconds = NAN,
                .imbalance = NAN},
    };
    return true;
}

/* The region's details, which are added if it has none. NULL if memory runs out. */
static struct row_details *details_of(struct profile *profile, uint32_t region,
                                      struct error *error) {
    struct row *row = &profile->regions.items[region].row;
    if (!row->details)
        row->details = arena_allocate(&profile->arena, 1, sizeof *row->details, error);
    return row->details;
}

bool builder_start(struct profile *profile, struct error *error) {
    uint32_t whole;
    return builder_lean_region(profile, NO_INDEX, text_of(""), &whole, error) &&
           details_of(profile, whole, error);
}

bool builder_region(struct profile *profile, uint32_t parent, struct text name, uint32_t *region,
                    struct error *error) {
    if (!check_size(name, LIMIT_PROFILE_NAME_BYTES, error) ||
        !builder_reserve_regions(profile, 1, error))
        return false;
    name.size = name.size ? strnlen(name.bytes, name.size) : 0; /* it is shown only up to a NUL */
    if ((*region = builder_find_region(profile, parent, name)) != NO_INDEX)
        return true;
    name.bytes = arena_copy_text(&profile->name_arena, name.bytes, name.size, error);
    return name.bytes && builder_lean_region(profile, parent, name, region, error) &&
           details_of(profile, *region, error);
}

static bool describe(struct profile *profile, const char **fact, struct text text,
                     struct error *error) {
    uint32_t index;
    if (text.size == 0 || (*fact && text_equals(text, text_of(*fact))))
        return true;
    if (*fact)
        text = text_of("various");
    if (!names_add(&profile->descriptions, 0, text.bytes, text.size, &index, error))
        return false;
    *fact = profile->descriptions.list.items[index].text;
    return true;
}

bool builder_describe(struct profile *profile, uint32_t region, struct text type, struct text shape,
                      struct error *error) {
    struct row_details *details = details_of(profile, region, error);
    return details && describe(profile, &details->type, type, error) &&
           describe(profile, &details->shape, shape, error);
}

bool builder_describe_fused(struct profile *profile, uint32_t region, struct text fused,
                            struct error *error) {
    struct row_details *details = details_of(profile, region, error);
    return details && describe(profile, &details->fused, fused, error);
}

bool builder_measure(struct profile *profile, enum event_kind kind, struct text name,
                     uint32_t *measure, struct error *error) {
    if (!check_name(name, error) ||
        !names_add(&profile->measure_names, kind, name.bytes, name.size, measure, error))
        return false;
    if (*measure < profile->measures.count)
        return true;
    if (*measure >= 2 * LIMIT_CATEGORIES)
        return FAIL(error, "there are more than %d categories, units and amounts, the limit",
                    2 * LIMIT_CATEGORIES);
    const char *text = profile->measure_names.list.items[*measure].text;
    struct measure added = {text, kind, bucket_map_find(&profile->buckets, kind, text)};
    profile->has_role[added.meaning.role] |= kind == EVENT_BUSY;
    profile->times_macs |= added.meaning.times_macs;
    profile->waits_for_cores |= added.meaning.waits_for_cores;
    for (size_t i = 0; kind == EVENT_AMOUNT && i < COMMON_AMOUNTS; i++)
        if (strcmp(text, COMMON_AMOUNT_NAMES[i]) == 0)
            profile->common_amounts[i] = *measure;
    return ARRAY_PUSH(&profile->measures, error, added);
}

struct core_part *builder_part(struct profile *profile, uint32_t region, uint32_t core,
                               struct error *error) {
    struct region *owner = &profile->regions.items[region];
    size_t low = 0, high = owner->cores.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (owner->cores.items[middle].core < core)
            low = middle + 1;
        else
            high = middle;
    }
    if (low < owner->cores.count && owner->cores.items[low].core == core)
        return &owner->cores.items[low];
    size_t capacity = owner->cores.capacity;
    if (owner->cores.count == capacity && !array_grow(&owner->cores.items, &capacity, capacity + 1,
                                                      sizeof *owner->cores.items, error))
        return NULL;
    owner->cores.capacity = (uint32_t)capacity;
    struct core_part *part = &owner->cores.items[low];
    memmove(part + 1, part, (owner->cores.count++ - low) * sizeof *part);
    *part = (struct core_part){.seconds = NAN, .core = core};
    return part;
}

bool builder_add(struct profile *profile, uint32_t region, struct core_part *part, uint32_t measure,
                 uint64_t value, struct error *error) {
    const struct measure *added = &profile->measures.items[measure];
    part->stalled += added->kind == EVENT_STALL ? value : 0;
    if (tallies_add(&profile->regions.items[region].row.tallies, measure, value, error) &&
        (!profile->per_core || tallies_add(&part->tallies, measure, value, error)) &&
        (!added->meaning.waits_for_cores || sum_add(&part->waiting, value, error)))
        return true;
    return FAIL_AT(error, "%s '%s'", EVENT_KIND_NAMES[added->kind], added->name);
}

bool builder_core(struct profile *profile, struct text name, uint32_t *core, struct error *error) {
    return check_name(name, error) &&
           names_add(&profile->core_names, 0, name.bytes, name.size, core, error) &&
           (*core < LIMIT_CORES ||
            FAIL(error, "there are more than %d cores, the limit", LIMIT_CORES));
}

bool builder_core_type(struct profile *profile, const char *name, uint32_t *type,
                       struct error *error) {
    struct core_type added = {.name = name};
    *type = (uint32_t)profile->core_types.count;
    return counters_define(&profile->counters, name, NULL, &added.time, error) &&
           ARRAY_PUSH(&profile->core_types, error, added);
}

bool builder_unit(struct profile *profile, struct text name, struct timed_unit unit,
                  struct error *error) {
    return builder_measure(profile, EVENT_BUSY, name, &unit.measure, error) &&
           ARRAY_PUSH(&profile->units, error, unit);
}

/* A call whose time is NaN leaves the least and the greatest unknown for good. */
static void time_call(struct row_details *details, double nanoseconds) {
    if (!details->has_call_times || isnan(nanoseconds) || nanoseconds < details->least_call)
        details->least_call = nanoseconds;
    if (!details->has_call_times || isnan(nanoseconds) || nanoseconds > details->greatest_call)
        details->greatest_call = nanoseconds;
    details->has_call_times = true;
}

void builder_add_calls(struct profile *profile, uint32_t region, int64_t calls, double least,
                       double greatest) {
    struct row *row = &profile->regions.items[region].row;
    row->calls += calls;
    time_call(row->details, least);
    time_call(row->details, greatest);
}

void builder_add_call(struct profile *profile, uint32_t region, double nanoseconds) {
    builder_add_calls(profile, region, 1, nanoseconds, nanoseconds);
}

/* Until builder_sum_tasks(), rows' `seconds` and the profile's `uncounted` hold nanoseconds. */
struct counter_values *builder_add_tasks(struct profile *profile, uint32_t region, int64_t calls,
                                         double nanoseconds, bool have_counters) {
    struct row *row = &profile->regions.items[region].row;
    row->calls += calls;
    if (calls > 0 && !isnan(nanoseconds))
        time_call(row->details, calls == 1 ? nanoseconds : NAN);
    row->details->untimed += isnan(nanoseconds) ? (uint32_t)calls : 0;
    row->seconds = counter_add_known(row->seconds, nanoseconds);
    if (!have_counters)
        profile->uncounted = counter_add_known(profile->uncounted, nanoseconds);
    return &row->counters;
}

bool builder_region_key(struct profile *profile, uint32_t region, struct text key,
                        struct error *error) {
    struct row_details *details = details_of(profile, region, error);
    return details && describe(profile, &details->key, key, error);
}

bool builder_device(struct profile *profile, struct text name, uint32_t *device,
                    struct error *error) {
    return check_name(name, error) &&
           names_add(&profile->tasks.devices, 0, name.bytes, name.size, device, error);
}

bool builder_stream(struct profile *profile, uint32_t device, struct text name, uint16_t *stream,
                    struct error *error) {
    _Static_assert(LIMIT_CORES - 1 <= UINT16_MAX, "a task has room for its stream");
    uint32_t index;
    if (!check_name(name, error) ||
        !names_add(&profile->tasks.streams, device, name.bytes, name.size, &index, error))
        return false;
    *stream = (uint16_t)index;
    return index < LIMIT_CORES ||
           FAIL(error, "there are more than %d streams, the limit", LIMIT_CORES);
}

bool builder_place_task(struct profile *profile, const struct task *task, struct error *error) {
    if (task->end < task->start)
        return FAIL(error, "a task ends before it starts");
    if (task->start <= -TASK_TIME_LIMIT || task->end >= TASK_TIME_LIMIT)
        return FAIL(error, "a task's time passes 2^62 nanoseconds, the limit");
    return ARRAY_PUSH(&profile->tasks.list, error, *task);
}

bool builder_task(struct profile *profile, const struct task *task, struct error *error) {
    return builder_place_task(profile, task, error) &&
           builder_add_tasks(profile, task->region, 1, (double)(task->end - task->start), true);
}

bool builder_sum_tasks(struct profile *profile, struct error *error) {
    struct row *whole = &profile->regions.items[WHOLE_RUN].row;
    int64_t untimed = 0;
    for (size_t i = profile->regions.count - 1; i > WHOLE_RUN; i--) {
        struct row *row = &profile->regions.items[i].row;
        struct row *around = &profile->regions.items[profile->regions.items[i].parent].row;
        untimed += row->details->untimed;
        around->seconds = counter_add_known(around->seconds, row->seconds);
        row->seconds /= 1e9;
        if (!counter_values_add(&profile->counters, &around->counters, &row->counters, error))
            return false;
    }
    whole->seconds /= 1e9;
    profile->uncounted = whole->seconds > 0 ? profile->uncounted / 1e9 / whole->seconds : 0;
    profile->cores = UNKNOWN_COUNT;
    profile->total_is_sum = !profile_has_activity(profile);
    if (profile_has_activity(profile)) {
        if (!tasks_measure(&profile->tasks, error))
            return false;
        whole->seconds = (double)activity_span(&profile->tasks.all) / 1e9;
    }
    return untimed == 0 ||
           notes_add(&profile->notes, error, "no duration is given for %s of the tasks",
                     number_grouped(untimed).text);
}

static bool round_cycles(double value, int64_t *cycles, struct error *error) {
    if (value >= 0x1p63)
        return FAIL(error, "a sum of cycles passes 64 bits");
    *cycles = isnan(value) ? UNKNOWN_COUNT : llround(value);
    return true;
}

static bool count_cycles(const struct profile *profile, const struct counter_values *values,
                         int64_t *core_cycles, struct tallies *tallies, struct error *error) {
    const struct timed_unit *units = profile->units.items;
    for (size_t i = 0; i < profile->units.count;) {
        uint32_t measure = units[i].measure;
        double sum = 0;
        int64_t busy;
        for (; i < profile->units.count && units[i].measure == measure; i++)
            sum = counter_add_known(sum, 1 / UNIT_BUSY_SCALE *
                                             counter_values_get(values, units[i].busy));
        if (!round_cycles(sum, &busy, error) ||
            !tallies_add(tallies, measure, (uint64_t)busy, error))
            return false;
    }
    return round_cycles(profile_core_time(profile, values), core_cycles, error);
}

bool builder_count_cycles(struct profile *profile, struct error *error) {
    profile->counts[EVENT_BUSY] = profile->units.count > 0;
    for (size_t i = 0; i < profile->regions.count; i++) {
        struct region *region = &profile->regions.items[i];
        struct row *row = &region->row;
        if (!count_cycles(profile, &row->counters, &row->core_cycles, &row->tallies, error))
            return false;
        for (size_t k = 0; k < region->cores.count; k++) {
            struct core_part *part = &region->cores.items[k];
            if (!count_cycles(profile, &part->counters, &part->cycles, &part->tallies, error))
                return false;
        }
    }
    return true;
}

bool builder_add_part(struct core_part *to, const struct core_part *from, struct error *error) {
    to->stalled += from->stalled;
    return sum_add(&to->cycles, (uint64_t)from->cycles, error) &&
           sum_add(&to->waiting, (uint64_t)from->waiting, error) &&
           tallies_add_all(&to->tallies, &from->tallies, error);
}

bool builder_roll_up(struct profile *profile, struct error *error) {
    for (size_t i = profile->regions.count - 1; i > WHOLE_RUN; i--) {
        const struct region *child = &profile->regions.items[i];
        if (!tallies_add_all(&profile->regions.items[child->parent].row.tallies,
                             &child->row.tallies, error))
            return false;
        if (profile->omits_parts && child->parent != WHOLE_RUN &&
            !sum_add(&profile->regions.items[child->parent].row.cycles, (uint64_t)child->row.cycles,
                     error))
            return false;
        for (size_t k = 0; k < child->cores.count; k++) {
            const struct core_part *from = &child->cores.items[k];
            if (from->cycles == UNKNOWN_COUNT)
                continue;
            struct core_part *to = builder_part(profile, child->parent, from->core, error);
            if (!to || !builder_add_part(to, from, error))
                return false;
        }
    }
    return true;
}

bool builder_sum_counters(struct profile *profile, struct error *error) {
    const struct counters *counters = &profile->counters;
    struct row *whole = &profile->regions.items[WHOLE_RUN].row;
    for (size_t i = WHOLE_RUN + 1; i < profile->regions.count; i++) {
        struct region *region = &profile->regions.items[i];
        for (size_t k = 0; k < region->cores.count; k++) {
            const struct core_part *part = &region->cores.items[k];
            struct core_part *all = builder_part(profile, WHOLE_RUN, part->core, error);
            if (!all || !counter_values_add(counters, &all->counters, &part->counters, error) ||
                !counter_values_add(counters, &region->row.counters, &part->counters, error))
                return false;
        }
        if (!counter_values_add(counters, &whole->counters, &region->row.counters, error))
            return false;
    }
    return true;
}

bool builder_sum_cores(struct profile *profile, struct error *error) {
    struct region *whole = &profile->regions.items[WHOLE_RUN];
    for (size_t i = 0; i < whole->cores.count; i++) {
        const struct core_part *part = &whole->cores.items[i];
        whole->row.seconds = fmax(whole->row.seconds, part->seconds);
        if (!counter_values_add(&profile->counters, &whole->row.counters, &part->counters, error))
            return false;
    }
    return true;
}

static int compare_parts(const void *left, const void *right) {
    return COMPARE(((const struct core_part *)left)->core, ((const struct core_part *)right)->core);
}

void builder_renumber_cores(struct profile *profile, const uint32_t *numbers) {
    for (size_t i = 0; i < profile->regions.count; i++) {
        struct region *region = &profile->regions.items[i];
        for (size_t k = 0; k < region->cores.count; k++)
            region->cores.items[k].core = numbers[region->cores.items[k].core];
        ARRAY_SORT(&region->cores, compare_parts);
    }
}

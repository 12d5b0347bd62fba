#include "analyze/timeline/synthetic.h"

#include "analyze/metrics/metrics.h"
#include "analyze/metrics/rates.h"
#include "base/text/number.h"

enum { NOMINAL_NANOSECONDS = 100000 };

/* Neighbouring entries that are drawn as one. */
struct group {
    const struct synthetic_entry *first, *last;
};

bool synthetic_needs_time(const struct profile *profile, bool cycles_wanted) {
    const struct row *whole = profile_total(profile);
    return whole->cycles == UNKNOWN_COUNT ||
           (!cycles_wanted && !isnan(whole->seconds) &&
            (profile->measures_time || isnan(profile->machine.clock_ghz)));
}

static bool has_only_ratios(const struct synthetic_timeline *synthetic) {
    return synthetic->by_time && isnan(profile_total(synthetic->profile)->seconds);
}

static uint64_t length_of(const struct synthetic_timeline *synthetic, const struct row *row) {
    if (has_only_ratios(synthetic))
        return NOMINAL_NANOSECONDS;
    if (!synthetic->by_time)
        return (uint64_t)MAX(row->cycles, 0);
    return row->seconds > 0 ? (uint64_t)llround(fmin(row->seconds * 1e9, 0x1p62)) : 0;
}

static int compare_part(const void *core, const void *part) {
    return COMPARE(*(const uint32_t *)core, ((const struct core_part *)part)->core);
}

/* False if the core never entered the region. */
static bool find_row(const struct synthetic_timeline *synthetic, uint32_t index, uint32_t core,
                     struct row *row) {
    const struct region *region = &synthetic->profile->regions.items[index];
    const struct core_part *part = NULL;
    if (synthetic->per_core && region->cores.count > 0)
        part = bsearch(&core, region->cores.items, region->cores.count, sizeof *part, compare_part);
    *row = part ? profile_core_row(synthetic->profile, part) : region->row;
    return part || !synthetic->per_core;
}

static void add_entry(struct synthetic_timeline *synthetic, struct synthetic_entry entry) {
    struct window asked = scope_window(&synthetic->scope);
    if (!window_meets(&asked, entry.start, entry.end))
        return;
    synthetic->entries.items[synthetic->entries.count++] = entry;
    synthetic->window.from = MIN(synthetic->window.from, entry.start);
    synthetic->window.end = MAX(synthetic->window.end, entry.end);
}

/* Adds a last entry for what the run counts outside every region. */
static void add_outside(struct synthetic_timeline *synthetic, struct row whole, uint32_t core,
                        uint64_t start) {
    const struct profile *profile = synthetic->profile;
    synthetic->outside.count = 0;
    for (uint32_t i = 0; i < whole.tallies.count; i++) {
        struct tally rest = whole.tallies.items[i];
        struct row row;
        for (uint32_t region = WHOLE_RUN + 1; region < profile->regions.count;
             region = profile->regions.items[region].end)
            if (find_row(synthetic, region, core, &row))
                rest.value -= tallies_get(&row.tallies, rest.measure);
        if (rest.value > 0)
            synthetic->outside.items[synthetic->outside.count++] = rest;
    }
    uint64_t end = MAX(length_of(synthetic, &whole), start);
    whole.tallies = synthetic->outside;
    if (synthetic->outside.count > 0)
        add_entry(synthetic, (struct synthetic_entry){whole, NULL, start, end});
}

static void list_entries(struct synthetic_timeline *synthetic, uint32_t core) {
    const struct profile *profile = synthetic->profile;
    uint64_t start = 0;
    struct row row;
    synthetic->entries.count = 0;
    for (uint32_t i = WHOLE_RUN + 1; i < profile->regions.count; i++) {
        if (synthetic->selection->picks[i] != PICK_MATCHED || !find_row(synthetic, i, core, &row))
            continue;
        uint64_t end = start + MIN(length_of(synthetic, &row), INT64_MAX - start);
        add_entry(synthetic,
                  (struct synthetic_entry){row, profile->regions.items[i].name, start, end});
        start = end;
    }
    if (synthetic->selection->filtered || !find_row(synthetic, WHOLE_RUN, core, &row))
        return;
    if (profile->regions.count == 1)
        add_entry(synthetic,
                  (struct synthetic_entry){row, "(whole run)", 0, length_of(synthetic, &row)});
    else if (!profile->total_is_sum)
        add_outside(synthetic, row, core, start);
}

static struct group group_at(const struct synthetic_timeline *synthetic, size_t first) {
    size_t last = MIN(first + synthetic->group, synthetic->entries.count) - 1;
    return (struct group){&synthetic->entries.items[first], &synthetic->entries.items[last]};
}

static int64_t group_sum(struct group group, uint32_t measure) {
    int64_t sum = 0;
    for (const struct synthetic_entry *entry = group.first; entry <= group.last; entry++)
        sum += tallies_get(&entry->row.tallies, measure);
    return sum;
}

/* How long `cycles` of an entry's core cycles are drawn. */
static double drawn_length(const struct synthetic_timeline *synthetic, const struct row *row,
                           int64_t cycles) {
    return row->core_cycles > 0
               ? (double)cycles / (double)row->core_cycles * (double)length_of(synthetic, row)
               : (double)cycles;
}

static void put_region(struct group group, struct timeline_sink *sink) {
    if (!group.first->name)
        return;
    struct timeline_slice slice = {group.first->start, group.last->end, .cycles = 0};
    ptrdiff_t others = group.last - group.first - !group.last->name;
    char name[160];
    snprintf(name, sizeof name, "%.100s and %td more", group.first->name, others);
    slice.region = others > 0 ? name : group.first->name;
    for (const struct synthetic_entry *entry = group.first; entry <= group.last; entry++)
        if (entry->row.cycles == UNKNOWN_COUNT || slice.cycles == UNKNOWN_COUNT ||
            (entry->name && __builtin_add_overflow(slice.cycles, entry->row.cycles, &slice.cycles)))
            slice.cycles = UNKNOWN_COUNT;
    sink_put_slice(sink, &slice);
}

/* Where the categories count more than the region lasts, they are drawn shorter, to fit. */
static void put_slices(const struct synthetic_timeline *synthetic, struct group group,
                       struct timeline_sink *sink) {
    const struct profile *profile = synthetic->profile;
    double length = 0;
    int64_t total = 0, done = 0;
    for (const struct synthetic_entry *entry = group.first; entry <= group.last; entry++) {
        struct breakdown breakdown = metrics_breakdown(profile, &entry->row);
        total += breakdown.exec + breakdown.stall;
        length += drawn_length(synthetic, &entry->row, breakdown.exec + breakdown.stall);
    }
    uint64_t start = group.first->start, room = group.last->end - start;
    double scale = total > 0 ? fmin(length, (double)room) / (double)total : 0;
    for (uint32_t bucket = 0; bucket < BUCKETS; bucket++) {
        struct timeline_slice slice = {start, start, .label = bucket};
        for (uint32_t i = 0; i < profile->measures.count; i++) {
            const struct measure *measure = &profile->measures.items[i];
            int64_t cycles = measure->kind <= EVENT_STALL && measure->meaning.bucket == bucket
                                 ? group_sum(group, i)
                                 : 0;
            if (cycles == 0)
                continue;
            done += cycles;
            slice.cycles += cycles;
            slice.end = group.first->start + MIN((uint64_t)round((double)done * scale), room);
            if (!synthetic->by_bucket)
                sink_put_slice(sink, &(struct timeline_slice){start, slice.end, cycles,
                                                              .label = FIRST_MEASURE_LABEL + i});
            start = slice.end;
        }
        if (synthetic->by_bucket && slice.cycles > 0)
            sink_put_slice(sink, &slice);
    }
}

static void put_unit(const struct synthetic_timeline *synthetic, uint32_t measure,
                     struct timeline_sink *sink) {
    uint32_t label = FIRST_MEASURE_LABEL + measure, track = MAIN_TRACK;
    for (size_t i = 0; i < synthetic->entries.count; i += synthetic->group) {
        struct group group = group_at(synthetic, i);
        double length = 0;
        for (const struct synthetic_entry *entry = group.first; entry <= group.last; entry++)
            length += fmax(rates_use(synthetic->profile, &entry->row, measure), 0) *
                      (double)length_of(synthetic, &entry->row);
        if (length == 0)
            continue;
        if (track == MAIN_TRACK)
            track = sink_add_track(sink, label, 0, true);
        uint64_t start = group.first->start, room = group.last->end - start;
        int64_t cycles = group_sum(group, measure);
        sink_put_slice(sink, &(struct timeline_slice){
                                 start, start + (uint64_t)round(fmin(length, (double)room)),
                                 cycles > 0 ? cycles : UNKNOWN_COUNT, label, .track = track});
    }
}

static void put_counter(const struct synthetic_timeline *synthetic, enum gauge gauge,
                        struct timeline_sink *sink) {
    struct gauge_style style = gauge_style(synthetic->profile, gauge);
    uint32_t measure = profile_find_measure(synthetic->profile, EVENT_AMOUNT, style.amount);
    uint64_t end = 0;
    sink_begin_counter(sink, style.name, style.unit);
    for (size_t i = 0; measure != NO_INDEX && i < synthetic->entries.count; i += synthetic->group) {
        struct group group = group_at(synthetic, i);
        double cycles = 0;
        for (const struct synthetic_entry *entry = group.first; entry <= group.last; entry++)
            cycles += entry->name ? metrics_real(entry->row.core_cycles) : 0;
        if (!(cycles > 0))
            continue;
        sink_put_counter(sink, group.first->start,
                         style.scale * (double)group_sum(group, measure) / cycles);
        end = group.last->end;
    }
    if (end > 0)
        sink_put_counter(sink, end, 0);
}

static void put_lane(struct synthetic_timeline *synthetic, uint32_t core,
                     struct timeline_sink *sink) {
    list_entries(synthetic, core);
    if (synthetic->entries.count == 0)
        return;
    uint32_t lane = synthetic->per_core ? core : ALL_CORES;
    sink_begin_lane(sink, lane, lane);
    for (size_t i = 0; i < synthetic->entries.count; i += synthetic->group) {
        put_region(group_at(synthetic, i), sink);
        put_slices(synthetic, group_at(synthetic, i), sink);
    }
    for (uint32_t i = 0; synthetic->has_units && i < synthetic->profile->measures.count; i++)
        if (synthetic->profile->measures.items[i].kind == EVENT_BUSY)
            put_unit(synthetic, i, sink);
    for (enum gauge gauge = 0; gauge < (int)GAUGES; gauge++)
        put_counter(synthetic, gauge, sink);
}

static void put_lanes(struct synthetic_timeline *synthetic, uint64_t most_events,
                      struct timeline_sink *sink) {
    const struct region *whole = &synthetic->profile->regions.items[WHOLE_RUN];
    if (!synthetic->per_core)
        put_lane(synthetic, 0, sink);
    for (size_t i = 0; synthetic->per_core && i < whole->cores.count && sink->events <= most_events;
         i++) {
        uint32_t core = whole->cores.items[i].core;
        if (core >= synthetic->scope.first_core && core <= synthetic->scope.last_core)
            put_lane(synthetic, core, sink);
    }
}

void synthetic_write(struct synthetic_timeline *synthetic, struct timeline_sink *sink) {
    put_lanes(synthetic, UINT64_MAX, sink);
}

/* Gives up the next kind of detail. False if none is left. */
static bool coarsen(struct synthetic_timeline *synthetic, uint64_t events, uint64_t most_events) {
    if (!synthetic->by_bucket)
        synthetic->by_bucket = true;
    else if (synthetic->per_core && !scope_has_cores(&synthetic->scope))
        synthetic->per_core = false;
    else if (synthetic->group < synthetic->profile->regions.count)
        synthetic->group *= (size_t)MAX(events / most_events, 2);
    else if (synthetic->has_units)
        synthetic->has_units = false;
    else
        return false;
    return true;
}

bool synthetic_fit(struct synthetic_timeline *synthetic, uint64_t most_events,
                   struct error *error) {
    const struct profile *profile = synthetic->profile;
    synthetic->per_core = profile->per_core && profile->regions.items[WHOLE_RUN].cores.count > 0;
    synthetic->has_units = true;
    synthetic->group = 1;
    if (!synthetic->per_core && scope_has_cores(&synthetic->scope))
        return FAIL(error, "%s does not tell its cores apart, which --core needs", profile->file);
    synthetic->outside.items = allocate(profile->measures.count, sizeof(struct tally), error);
    if (!synthetic->outside.items ||
        !ARRAY_RESERVE(&synthetic->entries, profile->regions.count, error))
        return false;
    for (;;) {
        struct timeline_sink sink = {0};
        synthetic->window = (struct window){.from = UINT64_MAX};
        put_lanes(synthetic, most_events, &sink);
        if (sink.events == 0)
            return FAIL(error, "%s has no region in what was asked for", profile->file);
        if (sink.events <= most_events)
            return true;
        if (!coarsen(synthetic, sink.events, most_events))
            return FAIL(error, "those cores need at least --max-events %s",
                        number_unsigned(sink.events).text);
    }
}

void synthetic_release(struct synthetic_timeline *synthetic) {
    free(synthetic->entries.items);
    free(synthetic->outside.items);
}

static bool explain_over_counting(const struct synthetic_timeline *synthetic, struct notes *notes,
                                  struct error *error) {
    const struct profile *profile = synthetic->profile;
    size_t count = 0;
    for (uint32_t i = WHOLE_RUN + 1; i < profile->regions.count; i++) {
        struct breakdown breakdown = metrics_breakdown(profile, &profile->regions.items[i].row);
        count += synthetic->selection->picks[i] == PICK_MATCHED && breakdown.known &&
                 breakdown.unattributed < 0;
    }
    return count == 0 ||
           notes_add(notes, error,
                     "in %s region%s the source counts more cycles than passed, so the slices are "
                     "drawn shorter; args.cycles has its counts",
                     number_unsigned(count).text, count == 1 ? "" : "s");
}

bool synthetic_explain(const struct synthetic_timeline *synthetic, struct notes *notes,
                       struct error *error) {
    bool shares_lane = !synthetic->per_core && synthetic->profile->cores > 1;
    return notes_add(
               notes, error,
               has_only_ratios(synthetic)
                   ? "this profile has only ratios, so it is laid out with 100 µs standing for "
                     "100%%"
                   : "this profile has no timeline, so it is laid out region after region: "
                     "lengths are measured, but not the order or overlap of what is inside") &&
           explain_over_counting(synthetic, notes, error) &&
           (!synthetic->by_bucket ||
            notes_add(notes, error,
                      "it is merged to fit --max-events, with %s region%s to a slice%s, and every "
                      "bucket's total exact in args.cycles; zoom in with --region",
                      number_unsigned(synthetic->group).text, synthetic->group == 1 ? "" : "s",
                      shares_lane ? " and all cores in one process" : ""));
}

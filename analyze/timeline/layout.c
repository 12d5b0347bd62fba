#include "analyze/timeline/layout.h"

#include "analyze/metrics/metrics.h"
#include "analyze/metrics/rates.h"
#include "base/text/number.h"

enum { NOMINAL_NANOSECONDS = 100000 };

/* Neighbouring entries that are drawn as one. */
struct group {
    const struct layout_entry *first, *last;
};

bool layout_needs_time(const struct profile *profile, bool cycles_wanted) {
    const struct row *whole = profile_total(profile);
    return whole->cycles == UNKNOWN_COUNT ||
           (!cycles_wanted && !isnan(whole->seconds) &&
            (profile->pipes_only || isnan(profile->machine.clock_ghz)));
}

static bool has_only_ratios(const struct layout *layout) {
    return layout->by_time && isnan(profile_total(layout->profile)->seconds);
}

static uint64_t length_of(const struct layout *layout, const struct row *row) {
    if (has_only_ratios(layout))
        return NOMINAL_NANOSECONDS;
    if (!layout->by_time)
        return (uint64_t)MAX(row->cycles, 0);
    return row->seconds > 0 ? (uint64_t)llround(fmin(row->seconds * 1e9, 0x1p62)) : 0;
}

static int compare_part(const void *core, const void *part) {
    return COMPARE(*(const uint32_t *)core, ((const struct core_part *)part)->core);
}

/* False if the core never entered the region. */
static bool find_row(const struct layout *layout, uint32_t index, uint32_t core, struct row *row) {
    const struct region *region = &layout->profile->regions.items[index];
    const struct core_part *part = NULL;
    if (layout->per_core && region->cores.count > 0)
        part = bsearch(&core, region->cores.items, region->cores.count, sizeof *part, compare_part);
    *row = part ? profile_core_row(layout->profile, part) : region->row;
    return part || !layout->per_core;
}

static void add_entry(struct layout *layout, struct layout_entry entry) {
    struct window asked = scope_window(&layout->scope);
    if (!window_meets(&asked, entry.start, entry.end))
        return;
    layout->entries.items[layout->entries.count++] = entry;
    layout->window.from = MIN(layout->window.from, entry.start);
    layout->window.end = MAX(layout->window.end, entry.end);
}

/* What the run counts beyond its regions comes last. */
static void add_outside(struct layout *layout, struct row whole, uint32_t core, uint64_t start) {
    const struct profile *profile = layout->profile;
    layout->outside.count = 0;
    for (uint32_t i = 0; i < whole.tallies.count; i++) {
        struct tally rest = whole.tallies.items[i];
        struct row row;
        for (uint32_t region = WHOLE_RUN + 1; region < profile->regions.count;
             region = profile->regions.items[region].end)
            if (find_row(layout, region, core, &row))
                rest.value -= tallies_get(&row.tallies, rest.measure);
        if (rest.value > 0)
            layout->outside.items[layout->outside.count++] = rest;
    }
    uint64_t end = MAX(length_of(layout, &whole), start);
    whole.tallies = layout->outside;
    if (layout->outside.count > 0)
        add_entry(layout, (struct layout_entry){whole, NULL, start, end});
}

static void list_entries(struct layout *layout, uint32_t core) {
    const struct profile *profile = layout->profile;
    uint64_t start = 0;
    struct row row;
    layout->entries.count = 0;
    for (uint32_t i = WHOLE_RUN + 1; i < profile->regions.count; i++) {
        if (layout->selection->picks[i] != PICK_MATCHED || !find_row(layout, i, core, &row))
            continue;
        uint64_t end = start + MIN(length_of(layout, &row), INT64_MAX - start);
        add_entry(layout, (struct layout_entry){row, profile->regions.items[i].name, start, end});
        start = end;
    }
    if (layout->selection->filtered || !find_row(layout, WHOLE_RUN, core, &row))
        return;
    if (profile->regions.count == 1)
        add_entry(layout, (struct layout_entry){row, "(whole run)", 0, length_of(layout, &row)});
    else if (!profile->pipes_only)
        add_outside(layout, row, core, start);
}

static struct group group_at(const struct layout *layout, size_t first) {
    size_t last = MIN(first + layout->group, layout->entries.count) - 1;
    return (struct group){&layout->entries.items[first], &layout->entries.items[last]};
}

static int64_t group_sum(struct group group, uint32_t measure) {
    int64_t sum = 0;
    for (const struct layout_entry *entry = group.first; entry <= group.last; entry++)
        sum += tallies_get(&entry->row.tallies, measure);
    return sum;
}

/* How long `cycles` of an entry's core cycles are drawn. */
static double drawn_length(const struct layout *layout, const struct row *row, int64_t cycles) {
    return row->core_cycles > 0
               ? (double)cycles / (double)row->core_cycles * (double)length_of(layout, row)
               : (double)cycles;
}

static void put_region(struct group group, struct piece_sink *sink) {
    if (!group.first->name)
        return;
    struct piece piece = {PIECE_REGION, 0, group.first->start, group.last->end, .cycles = 0};
    ptrdiff_t others = group.last - group.first - !group.last->name;
    char name[160];
    snprintf(name, sizeof name, "%.100s and %td more", group.first->name, others);
    piece.name = others > 0 ? name : group.first->name;
    for (const struct layout_entry *entry = group.first; entry <= group.last; entry++)
        if (entry->row.cycles == UNKNOWN_COUNT || piece.cycles == UNKNOWN_COUNT ||
            (entry->name && __builtin_add_overflow(piece.cycles, entry->row.cycles, &piece.cycles)))
            piece.cycles = UNKNOWN_COUNT;
    piece_put(sink, piece);
}

/* Where the categories count more than the region lasts, they are drawn shorter, to fit. */
static void put_slices(const struct layout *layout, struct group group, struct piece_sink *sink) {
    const struct profile *profile = layout->profile;
    double length = 0;
    int64_t total = 0, done = 0;
    for (const struct layout_entry *entry = group.first; entry <= group.last; entry++) {
        struct breakdown breakdown = metrics_breakdown(profile, &entry->row);
        total += breakdown.exec + breakdown.stall;
        length += drawn_length(layout, &entry->row, breakdown.exec + breakdown.stall);
    }
    uint64_t start = group.first->start, room = group.last->end - start;
    double scale = total > 0 ? fmin(length, (double)room) / (double)total : 0;
    for (uint32_t bucket = 0; bucket < BUCKETS; bucket++) {
        struct piece piece = {PIECE_SLICE, bucket, start, start, .cycles = 0};
        for (uint32_t i = 0; i < profile->measures.count; i++) {
            const struct measure *measure = &profile->measures.items[i];
            int64_t cycles = measure->kind <= EVENT_STALL && measure->meaning.bucket == bucket
                                 ? group_sum(group, i)
                                 : 0;
            if (cycles == 0)
                continue;
            done += cycles;
            piece.cycles += cycles;
            piece.end = group.first->start + MIN((uint64_t)round((double)done * scale), room);
            if (!layout->by_bucket)
                piece_put(sink, (struct piece){PIECE_SLICE, FIRST_MEASURE_LABEL + i, start,
                                               piece.end, .cycles = cycles});
            start = piece.end;
        }
        if (layout->by_bucket && piece.cycles > 0)
            piece_put(sink, piece);
    }
}

static void put_unit(const struct layout *layout, uint32_t measure, struct piece_sink *sink) {
    uint32_t label = FIRST_MEASURE_LABEL + measure;
    bool named = false;
    for (size_t i = 0; i < layout->entries.count; i += layout->group) {
        struct group group = group_at(layout, i);
        double length = 0;
        for (const struct layout_entry *entry = group.first; entry <= group.last; entry++)
            length += fmax(rates_use(layout->profile, &entry->row, measure), 0) *
                      (double)length_of(layout, &entry->row);
        if (length == 0)
            continue;
        if (!named)
            piece_put(sink, (struct piece){PIECE_TRACK, .label = label});
        named = true;
        uint64_t start = group.first->start, room = group.last->end - start;
        int64_t cycles = group_sum(group, measure);
        piece_put(sink, (struct piece){PIECE_BUSY, label, start,
                                       start + (uint64_t)round(fmin(length, (double)room)),
                                       .cycles = cycles > 0 ? cycles : UNKNOWN_COUNT});
    }
}

static void put_counter(const struct layout *layout, enum gauge gauge, struct piece_sink *sink) {
    struct gauge_style style = gauge_style(layout->profile, gauge);
    uint32_t measure = profile_find_measure(layout->profile, EVENT_AMOUNT, style.amount);
    uint64_t end = 0;
    for (size_t i = 0; measure != NO_INDEX && i < layout->entries.count; i += layout->group) {
        struct group group = group_at(layout, i);
        double cycles = 0;
        for (const struct layout_entry *entry = group.first; entry <= group.last; entry++)
            cycles += entry->name ? metrics_real(entry->row.core_cycles) : 0;
        if (!(cycles > 0))
            continue;
        piece_put(sink, (struct piece){PIECE_COUNTER, gauge, group.first->start,
                                       .value = style.scale * (double)group_sum(group, measure) /
                                                cycles});
        end = group.last->end;
    }
    if (end > 0)
        piece_put(sink, (struct piece){PIECE_COUNTER, gauge, end, .value = 0});
}

static void put_lane(struct layout *layout, uint32_t core, struct piece_sink *sink) {
    list_entries(layout, core);
    if (layout->entries.count == 0)
        return;
    uint64_t lane = layout->per_core ? core : ALL_CORES;
    piece_put(sink, (struct piece){PIECE_LANE, .start = lane, .end = lane});
    for (size_t i = 0; i < layout->entries.count; i += layout->group) {
        put_region(group_at(layout, i), sink);
        put_slices(layout, group_at(layout, i), sink);
    }
    for (uint32_t i = 0; layout->has_units && i < layout->profile->measures.count; i++)
        if (layout->profile->measures.items[i].kind == EVENT_BUSY)
            put_unit(layout, i, sink);
    for (enum gauge gauge = 0; gauge < (int)GAUGES; gauge++)
        put_counter(layout, gauge, sink);
}

static void put_lanes(struct layout *layout, uint64_t most_events, struct piece_sink *sink) {
    const struct region *whole = &layout->profile->regions.items[WHOLE_RUN];
    if (!layout->per_core)
        put_lane(layout, 0, sink);
    for (size_t i = 0; layout->per_core && i < whole->cores.count && sink->events <= most_events;
         i++) {
        uint32_t core = whole->cores.items[i].core;
        if (core >= layout->scope.first_core && core <= layout->scope.last_core)
            put_lane(layout, core, sink);
    }
}

void layout_put(struct layout *layout, struct piece_sink *sink) {
    put_lanes(layout, UINT64_MAX, sink);
}

/* False if there is nothing left to give up. */
static bool coarsen(struct layout *layout, uint64_t events, uint64_t most_events) {
    if (!layout->by_bucket)
        layout->by_bucket = true;
    else if (layout->per_core && !scope_has_cores(&layout->scope))
        layout->per_core = false;
    else if (layout->group < layout->profile->regions.count)
        layout->group *= (size_t)MAX(events / most_events, 2);
    else if (layout->has_units)
        layout->has_units = false;
    else
        return false;
    return true;
}

bool layout_fit(struct layout *layout, uint64_t most_events, struct error *error) {
    const struct profile *profile = layout->profile;
    layout->per_core = profile->per_core && profile->regions.items[WHOLE_RUN].cores.count > 0;
    layout->has_units = true;
    layout->group = 1;
    if (!layout->per_core && scope_has_cores(&layout->scope))
        return FAIL(error, "%s does not tell its cores apart, which --core needs", profile->file);
    layout->outside.items = allocate(profile->measures.count, sizeof(struct tally), error);
    if (!layout->outside.items || !ARRAY_RESERVE(&layout->entries, profile->regions.count, error))
        return false;
    for (;;) {
        struct piece_sink sink = {0};
        layout->window = (struct window){.from = UINT64_MAX};
        put_lanes(layout, most_events, &sink);
        if (sink.events == 0)
            return FAIL(error, "%s has no region in what was asked for", profile->file);
        if (sink.events <= most_events)
            return true;
        if (!coarsen(layout, sink.events, most_events))
            return FAIL(error, "those cores need at least --max-events %s",
                        number_unsigned(sink.events).text);
    }
}

void layout_release(struct layout *layout) {
    free(layout->entries.items);
    free(layout->outside.items);
}

static bool explain_over_counting(const struct layout *layout, struct notes *notes,
                                  struct error *error) {
    const struct profile *profile = layout->profile;
    size_t count = 0;
    for (uint32_t i = WHOLE_RUN + 1; i < profile->regions.count; i++) {
        struct breakdown breakdown = metrics_breakdown(profile, &profile->regions.items[i].row);
        count += layout->selection->picks[i] == PICK_MATCHED && breakdown.known &&
                 breakdown.unattributed < 0;
    }
    return count == 0 ||
           notes_add(notes, error,
                     "in %s region%s the source counts more cycles than passed, so the slices are "
                     "drawn shorter; args.cycles has its counts",
                     number_unsigned(count).text, count == 1 ? "" : "s");
}

bool layout_explain(const struct layout *layout, struct notes *notes, struct error *error) {
    bool shares_lane = !layout->per_core && layout->profile->cores > 1;
    return notes_add(
               notes, error,
               has_only_ratios(layout)
                   ? "this profile has only ratios, so it is laid out with 100 µs standing for "
                     "100%%"
                   : "this profile has no timeline, so it is laid out region after region: "
                     "lengths are measured, but not the order or overlap of what is inside") &&
           explain_over_counting(layout, notes, error) &&
           (!layout->by_bucket ||
            notes_add(notes, error,
                      "it is merged to fit --max-events, with %s region%s to a slice%s, and every "
                      "bucket's total exact in args.cycles; zoom in with --region",
                      number_unsigned(layout->group).text, layout->group == 1 ? "" : "s",
                      shares_lane ? " and all cores in one process" : ""));
}

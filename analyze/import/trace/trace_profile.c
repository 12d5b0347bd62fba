/* Each thread sums blocks into a small tree of its own, and merges that into the profile when it
 * moves to another core or the tree grows large. Sums commute, and the order of regions comes from
 * the events alone, so the result is the same at any thread count. */
#include "analyze/import/trace/trace_profile.h"

#include <pthread.h>

#include "analyze/import/importer.h"
#include "analyze/import/trace/block_sums.h"
#include "analyze/import/trace/flow_waits.h"
#include "analyze/import/trace/level_sums.h"
#include "analyze/import/trace/region_overlaps.h"
#include "analyze/model/core_types.h"
#include "base/text/decimal.h"
#include "format/trace/losses.h"
#include "format/trace/scan.h"

/* With a million regions, waiting for the index's memory took a sixth of a summary's time. */
enum { PREFETCH_NODES = 4 };

struct scan {
    struct trace *trace;
    struct profile *profile;
    struct block_sums *workers;
    const char **operators; /* by the number of a region's name: its description, or NULL */
    pthread_mutex_t lock;   /* guards the profile and `appearances` */
    ARRAY(struct appearance) appearances; /* by region */
    /* Every block takes this lock, so it must not wait for another thread's merge. */
    pthread_mutex_t overlaps_lock;
    struct overlaps overlaps;
};

static bool add_measures(struct profile *profile, const struct trace *trace, enum name_space space,
                         struct error *error) {
    for (size_t i = 0; i < trace->catalog.names[space].count; i++) {
        const struct name *name = &trace->catalog.names[space].items[i];
        size_t expected = profile->measures.count;
        uint32_t measure;
        if (!builder_measure(profile, space == SPACE_AMOUNT ? EVENT_AMOUNT : name->tag,
                             text_of(name->text), &measure, error))
            return false;
        if (measure != expected)
            return FAIL(error, "%s defines '%s' twice", trace->source->name, name->text);
    }
    return true;
}

static bool read_options(struct profile *profile, char *const *description, struct error *error) {
    const char *text = description[DESCRIPTION_OPTIONS],
               *stated = description[DESCRIPTION_ITERATIONS];
    profile->options = text ? json_loads(text, 0, NULL) : NULL;
    if (text && !json_is_object(profile->options)) {
        json_decref(profile->options);
        profile->options = NULL;
        return notes_add(&profile->notes, error,
                         "the workload's options are no JSON object, so they are not shown");
    }
    struct text digits = text_of(stated ? stated : "");
    uint64_t iterations = 0;
    if (!decimal_take_digits(&digits, &iterations) || iterations <= 1 || iterations > INT64_MAX)
        return true;
    if (!profile->options)
        profile->options = json_object();
    return json_object_set_new(profile->options, "iterations",
                               json_integer((json_int_t)iterations)) == 0 ||
           FAIL_MEMORY(error);
}

static bool read_notes(struct profile *profile, const char *lines, struct error *error) {
    for (size_t size; lines && *lines; lines += size + (lines[size] != '\0')) {
        size = strcspn(lines, "\r\n");
        if (size > 0 && !notes_add(&profile->notes, error, "%.*s", (int)size, lines))
            return false;
    }
    return true;
}

bool trace_profile_describe(struct profile *profile, const struct trace *trace,
                            const struct load_options *options, struct error *error) {
    char *const *description = trace->catalog.description;
    const char *workload = description[DESCRIPTION_WORKLOAD];
    profile->file = trace->source->name;
    profile->source = TRACE_IMPORTER.source;
    profile->format = TRACE_IMPORTER.format;
    profile->has_events = true;
    for (size_t kind = EVENT_EXEC; kind < EVENT_KINDS; kind++)
        profile->counts[kind] = true;
    if (workload && !(profile->workload = strdup(workload)))
        return FAIL_MEMORY(error);
    return read_options(profile, description, error) &&
           read_notes(profile, description[DESCRIPTION_NOTES], error) &&
           load_context(profile, options, description[DESCRIPTION_MACHINE],
                        description[DESCRIPTION_BUCKETS], error) &&
           add_measures(profile, trace, SPACE_SLICE, error) &&
           add_measures(profile, trace, SPACE_AMOUNT, error);
}

static int compare_appearances(const struct appearance *a, const struct appearance *b) {
    return a->cycle != b->cycle ? COMPARE(a->cycle, b->cycle) : COMPARE(a->place, b->place);
}

/* Finds each region's description. If they are to be `separate`, a description takes the place of
 * its region's name, so that operators with one name but other shapes are not added up. */
static bool find_operators(struct scan *scan, bool separate, struct error *error) {
    struct catalog *catalog = &scan->trace->catalog;
    size_t count = catalog->names[SPACE_REGION].count;
    if (catalog->names[SPACE_OPERATOR].count == 0)
        return true;
    if (!(scan->operators = allocate(count, sizeof *scan->operators, error)))
        return false;
    for (size_t i = 0; i < catalog->names[SPACE_OPERATOR].count; i++) {
        struct name *description = &catalog->names[SPACE_OPERATOR].items[i];
        if (description->tag >= count)
            continue; /* that name was lost */
        scan->operators[description->tag] = description->text;
        if (separate) {
            struct name *name = &catalog->names[SPACE_REGION].items[description->tag], old = *name;
            *name = *description;
            *description = old;
        }
    }
    return true;
}

static bool describe_region(const struct scan *scan, const struct sum_node *node,
                            struct error *error) {
    if (!scan->operators || !scan->operators[node->name])
        return true;
    struct text lines = text_of(scan->operators[node->name]);
    struct text type = text_take_until(&lines, '\n'), shape = text_take_until(&lines, '\n');
    return builder_describe(scan->profile, node->region, type, shape, error) &&
           builder_describe_fused(scan->profile, node->region, lines, error);
}

static struct text name_of(const struct scan *scan, const struct sum_node *node) {
    const struct name *name = &scan->trace->catalog.names[SPACE_REGION].items[node->name];
    return (struct text){name->text, name->size};
}

/* Gives the node its region in the profile, and the region its earliest appearance. */
static bool place_node(struct scan *scan, struct block_sums *sums, struct sum_node *node,
                       struct error *error) {
    if (!builder_lean_region(scan->profile, sums->nodes.items[node->parent].region,
                             name_of(scan, node), &node->region, error) ||
        !describe_region(scan, node, error))
        return false;
    if (node->region == scan->appearances.count)
        return ARRAY_PUSH(&scan->appearances, error, node->appearance);
    if (compare_appearances(&node->appearance, &scan->appearances.items[node->region]) < 0)
        scan->appearances.items[node->region] = node->appearance;
    return true;
}

static bool merge_values(struct profile *profile, uint32_t region, struct core_part *part,
                         const uint64_t *values, uint32_t measures, struct error *error) {
    uint16_t used[2 * LIMIT_CATEGORIES];
    uint32_t count = 0;
    for (uint32_t measure = 0; measure < measures; measure++) {
        used[count] =
            (uint16_t)measure; /* without a branch, since which are used is hard to predict */
        count += values[measure] != 0;
    }
    if (!tallies_reserve(&profile->regions.items[region].row.tallies, count, &profile->arena,
                         error))
        return false;
    for (uint32_t i = 0; i < count; i++)
        if (!builder_add(profile, region, part, used[i], values[used[i]], error))
            return false;
    return true;
}

static bool merge_node(struct scan *scan, struct block_sums *sums, uint32_t index,
                       struct error *error) {
    struct profile *profile = scan->profile;
    struct sum_node *node = &sums->nodes.items[index];
    if (index != WHOLE_RUN && !place_node(scan, sums, node, error))
        return false;
    struct row *row = &profile->regions.items[node->region].row;
    struct core_part only = {.calls = row->calls, .cycles = MAX(row->cycles, 0)};
    struct core_part *part =
        profile->omits_parts ? &only : builder_part(profile, node->region, sums->core, error);
    if (!part || !sum_add(&part->cycles, node->cycles, error) ||
        !sum_add(&part->calls, node->calls, error))
        return false;
    part->outlived |= node->outlived;
    if (profile->omits_parts) {
        row->calls = only.calls;
        row->cycles = only.cycles;
        row->outlived |= only.outlived;
    }
    return merge_values(profile, node->region, part, block_sums_of(sums, index), sums->measures,
                        error);
}

static bool merge(void *context, struct block_sums *sums, struct error *error) {
    struct scan *scan = context;
    bool ok = true;
    pthread_mutex_lock(&scan->lock);
    for (uint32_t i = 0; ok && i < sums->nodes.count; i++) {
        if (i + PREFETCH_NODES < sums->nodes.count) {
            const struct sum_node *later = &sums->nodes.items[i + PREFETCH_NODES];
            region_index_prefetch(&scan->profile->region_index,
                                  sums->nodes.items[later->parent].region, name_of(scan, later));
        }
        ok = merge_node(scan, sums, i, error);
    }
    pthread_mutex_unlock(&scan->lock);
    return ok || FAIL_AT(error, "%s", scan->trace->source->name);
}

static bool visit(void *context, unsigned worker, const struct block *block, struct error *error) {
    struct scan *scan = context;
    struct block_sums *sums = &scan->workers[worker];
    if (!block_sums_add(sums, block, merge, scan, error))
        return false;
    pthread_mutex_lock(&scan->overlaps_lock);
    bool ok = overlaps_add_block(&scan->overlaps, &sums->check, block->position, error);
    pthread_mutex_unlock(&scan->overlaps_lock);
    return ok;
}

/* The whole run's cycles on a core are its span, which the blocks' own ranges give. The run itself
 * lasts from the first event on any core to the last. */
static bool set_spans(struct profile *profile, const struct catalog *catalog, struct error *error) {
    struct row *whole = &profile->regions.items[WHOLE_RUN].row;
    whole->cycles = whole->core_cycles = 0;
    struct core_part *part = NULL;
    uint64_t first = 0, last = 0, run_first = UINT64_MAX, run_last = 0;
    for (size_t i = 0; i < catalog->blocks.count; i++) {
        const struct block_summary *block = &catalog->blocks.items[i].summary;
        if (catalog->blocks.items[i].lost)
            continue;
        bool same_core = part && part->core == block->core;
        first = same_core ? MIN(first, block->first_cycle) : block->first_cycle;
        last = same_core ? MAX(last, block->last_cycle) : block->last_cycle;
        if (!(part = builder_part(profile, WHOLE_RUN, block->core, error)))
            return false;
        part->cycles = 0;
        if (!sum_add(&part->cycles, last - first, error))
            return false;
        run_first = MIN(run_first, first);
        run_last = MAX(run_last, last);
    }
    uint64_t cycles = part ? run_last - run_first : 0;
    whole->cycles = (int64_t)MIN(cycles, INT64_MAX);
    return cycles <= INT64_MAX ||
           notes_add(
               &profile->notes, error,
               "the cores lie more than 2^63 cycles apart, so the run's cycles are a lower bound");
}

/* Only a region's end says that a unit's work outlived it, and a cut trace may lack that. */
static void mark_overfull_regions(struct profile *profile) {
    for (size_t i = WHOLE_RUN + 1; i < profile->regions.count; i++) {
        struct region *region = &profile->regions.items[i];
        double cycles = 0;
        for (size_t k = 0; k < profile_part_count(profile, region); k++)
            cycles += (double)profile_part(profile, region, k).cycles;
        for (uint32_t k = 0; k < region->row.tallies.count; k++) {
            struct tally tally = region->row.tallies.items[k];
            region->row.outlived |= profile->measures.items[tally.measure].kind == EVENT_BUSY &&
                                    (double)tally.value > cycles;
        }
    }
}

static int compare_regions(const void *left, const void *right, void *context) {
    const struct appearance *appearances = context;
    return compare_appearances(&appearances[*(const uint32_t *)left],
                               &appearances[*(const uint32_t *)right]);
}

/* Blocks that contradict each other could rank a region before its parent. */
static bool arrange(struct scan *scan, struct error *error) {
    const struct region *regions = scan->profile->regions.items;
    struct appearance *appearances = scan->appearances.items;
    uint32_t count = (uint32_t)scan->appearances.count;
    bool is_sorted = true;
    for (uint32_t i = count - 1; i > WHOLE_RUN; i--) {
        if (compare_appearances(&appearances[i], &appearances[regions[i].parent]) <= 0)
            return FAIL(error, "the region '%s' begins before the one around it", regions[i].name);
        is_sorted &= compare_appearances(&appearances[i - 1], &appearances[i]) <= 0;
    }
    uint32_t *order = allocate(count, sizeof *order, error);
    if (!order)
        return false;
    for (uint32_t i = 0; i < count; i++)
        order[i] = i;
    if (!is_sorted)
        qsort_r(order, count, sizeof *order, compare_regions, appearances);
    bool ok = builder_arrange(scan->profile, order, error);
    free(order);
    return ok;
}

/* The regions borrow the catalog's names, so the profile takes them over. */
static bool prepare_regions(struct profile *profile, struct catalog *catalog, struct error *error) {
    const struct block_entry *blocks = catalog->blocks.items;
    profile->name_arena = catalog->name_arena;
    catalog->name_arena = (struct arena){0};
    profile->omits_parts = !profile->per_core && profile->grouping == GROUP_NONE &&
                           catalog->blocks.count > 0 &&
                           blocks->summary.core == blocks[catalog->blocks.count - 1].summary.core;
    return builder_reserve_regions(profile, catalog->names[SPACE_REGION].count + 1, error);
}

static bool sum_blocks(struct scan *scan, const struct load_options *options, struct error *error) {
    scan->workers = allocate(options->threads, sizeof *scan->workers, error);
    if (!scan->workers)
        return false;
    bool ok = ARRAY_PUSH(&scan->appearances, error, (struct appearance){0});
    for (unsigned i = 0; i < options->threads; i++)
        ok = ok && block_sums_init(&scan->workers[i], scan->trace, error);
    struct trace_scan blocks = {.context = scan,
                                .visit = visit,
                                .threads = options->threads,
                                .progress = options->progress};
    ok = ok && trace_scan(scan->trace, &blocks, error);
    for (unsigned i = 0; i < options->threads; i++) {
        ok = ok && merge(scan, &scan->workers[i], error);
        block_sums_release(&scan->workers[i]);
    }
    free(scan->workers);
    return ok;
}

static bool read_trace(struct profile *profile, const struct source *source,
                       const struct load_options *options, struct error *error) {
    struct trace trace;
    struct scan scan = {.trace = &trace,
                        .profile = profile,
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .overlaps_lock = PTHREAD_MUTEX_INITIALIZER};
    bool ok = trace_open(&trace, source, error) &&
              trace_profile_describe(profile, &trace, options, error) &&
              core_types_declare(profile, error) &&
              find_operators(&scan, options->grouping >= GROUP_BY_TYPE, error) &&
              prepare_regions(profile, &trace.catalog, error) &&
              sum_blocks(&scan, options, error) &&
              ((builder_roll_up(profile, error) && set_spans(profile, &trace.catalog, error) &&
                region_overlaps_remove(profile, &scan.overlaps, &trace, options, error) &&
                level_sums_add(profile, &trace, options, error) &&
                flow_waits_find(profile, &trace, options, error)) ||
               FAIL_AT(error, "%s", source->name)) &&
              trace_note_losses(&trace, &profile->notes, &profile->complete, error);
    trace_close(&trace);
    ok = ok && (arrange(&scan, error) || FAIL_AT(error, "%s", source->name));
    if (ok && !profile->complete)
        mark_overfull_regions(profile);
    free(scan.overlaps.items);
    free(scan.appearances.items);
    free(scan.operators);
    return ok;
}

const struct importer TRACE_IMPORTER = {
    .source = "qtr", .format = "qtrace trace", .recognise = trace_recognise, .read = read_trace};

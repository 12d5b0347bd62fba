/* The stall categories, the largest first, each in its bucket's colour. */
#include "report/plot/chart.h"
#include "report/plot/rows.h"

struct stalls {
    ARRAY(struct change) list; /* with one run, only the base values are set */
    int64_t core_cycles;
};

const char *chart_stall_meaning(const struct measure *stall) {
    static const char *const BY_BUCKET[BUCKETS] = {[BUCKET_COMPUTE] = "the core's own pipeline",
                                                   [BUCKET_MAC] = "the MAC array",
                                                   [BUCKET_DATA_ARRAY] = "moves within the array",
                                                   [BUCKET_DATA_OCM] = "on-chip memory",
                                                   [BUCKET_DATA_EXTERNAL] = "external memory",
                                                   [BUCKET_OTHER] =
                                                       "something other than compute or memory"};
    const struct meaning *meaning = &stall->meaning;
    return meaning->waits_on          ? meaning->waits_on
           : meaning->waits_for_cores ? "other cores"
           : meaning->mapped          ? BY_BUCKET[meaning->bucket]
                                      : "something that no bucket map describes";
}

static bool check(const struct chart_input *input, struct error *error) {
    bool stalls = false;
    for (size_t i = 0; i < input->count; i++) {
        const struct profile *profile = &input->runs[i].profile;
        struct breakdown whole = metrics_breakdown(profile, profile_total(profile));
        if (!whole.known)
            return FAIL(error, "%s counts no stall cycles; the breakdown chart shows what it has",
                        profile->file);
        stalls |= whole.stall > 0;
    }
    return stalls || FAIL(error, "%s has no stalls to rank", input->runs->profile.file);
}

static bool collect_from_run(struct stalls *stalls, const struct run *run, struct error *error) {
    struct row sum = {0};
    bool ok =
        !run->selection.filtered || selection_sum(&run->selection, &run->profile, &sum, error);
    const struct row *row = run->selection.filtered ? &sum : profile_total(&run->profile);
    stalls->core_cycles = row->core_cycles;
    for (uint32_t i = 0; ok && i < row->tallies.count; i++) {
        struct tally tally = row->tallies.items[i];
        struct change stall = {&run->profile.measures.items[tally.measure], {tally.value}, 0};
        ok = stall.measure->kind != EVENT_STALL || ARRAY_PUSH(&stalls->list, error, stall);
    }
    free(sum.tallies.items);
    free(sum.counters.items);
    return ok;
}

static bool collect_from_diff(struct stalls *stalls, const struct diff *diff, struct error *error) {
    for (size_t i = 0; i < diff->changes.count; i++)
        if (diff->changes.items[i].measure->kind == EVENT_STALL &&
            !ARRAY_PUSH(&stalls->list, error, diff->changes.items[i]))
            return false;
    return true;
}

static int compare_stalls(const void *left, const void *right) {
    const struct change *a = left, *b = right;
    int64_t first = MAX(a->values[0], a->values[1]), second = MAX(b->values[0], b->values[1]);
    return first != second ? COMPARE(second, first) : strcmp(a->measure->name, b->measure->name);
}

static void put_stall(struct bar_rows *rows, const struct stalls *stalls, const char *name,
                      const int64_t values[SIDES], const char *colour) {
    if (rows->sides > 1)
        rows_add(rows, name, "%s", rows_change((double)values[0], (double)values[1]).text);
    else
        rows_add(rows, name, "%s",
                 number_percent(metrics_ratio(values[0], stalls->core_cycles)).text);
    rows_tell_values(rows, "Core cycles", (double)values[0], (double)values[1], rows_count);
    for (size_t side = 0; side < rows->sides; side++)
        rows_bar(rows, side, 0, (double)values[side], colour);
}

static void put_stalls(struct canvas *canvas, const struct chart_input *input,
                       const struct stalls *stalls) {
    struct bar_rows rows = {.canvas = canvas, .sides = input->count};
    size_t shown = MIN(stalls->list.count, input->most_rows);
    int64_t rest[SIDES] = {0};
    unsigned used = 0;
    chart_heading(canvas, input, "Stalls, ranked");
    canvas_caption(canvas, "%s%s",
                   input->count > 1 ? "In each pair the base is above the new run."
                                    : "Percentages are of all core cycles.",
                   input->runs->selection.filtered ? " Only the regions picked count." : "");
    for (size_t i = 0; i < stalls->list.count; i++) {
        const struct change *stall = &stalls->list.items[i];
        enum bucket bucket = stall->measure->meaning.bucket;
        for (size_t side = 0; i >= shown && side < SIDES; side++)
            rest[side] += stall->values[side];
        if (i < shown) {
            put_stall(&rows, stalls, stall->measure->name, stall->values,
                      chart_bucket_colour(bucket));
            rows_tell(&rows, "Waits on %s", chart_stall_meaning(stall->measure));
        }
        used |= (unsigned)(i < shown) << bucket;
    }
    char name[80];
    snprintf(name, sizeof name, "(%s others)", number_unsigned(stalls->list.count - shown).text);
    if (shown < stalls->list.count)
        put_stall(&rows, stalls, name, rest, rows_plain_colour(&rows, SIDE_NEW));
    chart_legend(canvas, used);
    rows_plot(&rows, "Core cycles", false);
}

static bool draw(struct canvas *canvas, const struct chart_input *input, struct error *error) {
    struct stalls stalls = {0};
    bool ok = input->diff ? collect_from_diff(&stalls, input->diff, error)
                          : collect_from_run(&stalls, input->runs, error);
    ARRAY_SORT(&stalls.list, compare_stalls);
    if (ok)
        put_stalls(canvas, input, &stalls);
    free(stalls.list.items);
    return ok;
}

const struct chart STALLS_CHART = {check, draw};

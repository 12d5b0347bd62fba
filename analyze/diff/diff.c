#include "analyze/diff/diff.h"

const char *const DIFF_STATUS_NAMES[DIFF_STATUSES] = {"matched", "added", "removed"};

enum diff_status diff_status(const struct diff_row *row) {
    return row->regions[SIDE_BASE] == NO_INDEX  ? DIFF_ADDED
           : row->regions[SIDE_NEW] == NO_INDEX ? DIFF_REMOVED
                                                : DIFF_MATCHED;
}

struct row_pair diff_pair(const struct diff *diff, uint32_t row) {
    static const struct row EMPTY_ROW = {.imbalance = NAN};
    struct row_pair pair;
    for (size_t side = 0; side < SIDES; side++) {
        uint32_t region = diff->rows.items[row].regions[side];
        pair.rows[side] = region == NO_INDEX ? &EMPTY_ROW
                          : diff_is_per_step(diff)
                              ? &diff->step_rows[side].items[region]
                              : &diff->profiles[side]->regions.items[region].row;
    }
    return pair;
}

struct row_pair diff_scope(const struct diff *diff) {
    return diff->filtered ? (struct row_pair){{&diff->scope[SIDE_BASE], &diff->scope[SIDE_NEW]}}
                          : diff_pair(diff, WHOLE_RUN);
}

static enum side named_side(const struct diff_row *row) {
    return diff_status(row) == DIFF_ADDED ? SIDE_NEW : SIDE_BASE;
}

void diff_path(const struct diff *diff, uint32_t row, struct buffer *path) {
    enum side side = named_side(&diff->rows.items[row]);
    profile_path(diff->profiles[side], diff->rows.items[row].regions[side], path);
}

void diff_short_path(const struct diff *diff, uint32_t row, struct buffer *path) {
    enum side side = named_side(&diff->rows.items[row]);
    profile_short_path(diff->profiles[side], diff->rows.items[row].regions[side], SHORT_PATH_BYTES,
                       path);
}

double diff_cost(const struct diff *diff, const struct row *row) {
    return diff->basis == BASIS_CYCLES    ? metrics_real(row->cycles)
           : diff->basis == BASIS_SECONDS ? row->seconds
                                          : NAN;
}

bool diff_lost_cost(const struct diff *diff, uint32_t row) {
    struct row_pair pair = diff_pair(diff, row);
    const struct row *base = pair.rows[SIDE_BASE], *new = pair.rows[SIDE_NEW];
    return (isnan(diff_cost(diff, new)) && !isnan(diff_cost(diff, base))) ||
           (diff->basis == BASIS_SECONDS &&
            (double)row_details(new)->untimed / (double)diff->steps[SIDE_NEW] >
                (double)row_details(base)->untimed / (double)diff->steps[SIDE_BASE]);
}

double diff_growth(const struct diff *diff, struct row_pair pair) {
    const struct row *base = pair.rows[SIDE_BASE], *new = pair.rows[SIDE_NEW];
    double change = diff->basis == BASIS_CYCLES
                        ? metrics_real(diff_counts(base->cycles, new->cycles))
                        : diff_cost(diff, new) - diff_cost(diff, base);
    return diff_of_base(change, diff_cost(diff, base));
}

double diff_speedup(const struct diff *diff, struct row_pair pair) {
    return diff_cost(diff, pair.rows[SIDE_BASE]) / diff_cost(diff, pair.rows[SIDE_NEW]);
}

bool diff_is_complete(const struct diff *diff) {
    return diff->profiles[SIDE_BASE]->complete && diff->profiles[SIDE_NEW]->complete;
}

/* A measure that a run lacks is 0 if it is an exec or stall category. A missing amount, or a unit
 * of another format, is unknown: the run may simply not count it. */
int64_t diff_value(const struct diff *diff, enum side side, const struct row *row,
                   enum event_kind kind, uint32_t measure) {
    const struct profile *profile = diff->profiles[side];
    bool same_source = strcmp(profile->source, diff->profiles[!side]->source) == 0;
    bool absence_is_zero = kind == EVENT_BUSY ? same_source : kind != EVENT_AMOUNT;
    bool counted = profile->counts[kind] &&
                   (kind != EVENT_AMOUNT || row->calls == 0 || metrics_has_amounts(profile, row)) &&
                   (measure != NO_INDEX || absence_is_zero);
    if (counted && kind == EVENT_BUSY && row->core_cycles != 0)
        counted = units_observed(profile, row, measure);
    return counted ? tallies_get(&row->tallies, measure) : UNKNOWN_COUNT;
}

bool diff_next_change(const struct diff *diff, struct row_pair pair, size_t *position,
                      struct change *change) {
    size_t in_base = pair.rows[SIDE_BASE]->tallies.count;
    while (*position < in_base + pair.rows[SIDE_NEW]->tallies.count) {
        size_t at = (*position)++;
        enum side side = at < in_base ? SIDE_BASE : SIDE_NEW;
        enum side other = at < in_base ? SIDE_NEW : SIDE_BASE;
        struct tally tally = pair.rows[side]->tallies.items[at < in_base ? at : at - in_base];
        uint32_t counterpart = diff->counterparts[side][tally.measure];
        if (side == SIDE_NEW && tallies_find(&pair.rows[other]->tallies, counterpart))
            continue;
        change->measure = &diff->profiles[side]->measures.items[tally.measure];
        change->values[side] = tally.value;
        change->values[other] =
            diff_value(diff, other, pair.rows[other], change->measure->kind, counterpart);
        change->delta = diff_counts(change->values[SIDE_BASE], change->values[SIDE_NEW]);
        return true;
    }
    return false;
}

struct breakdown diff_breakdown(const struct diff *diff, struct row_pair pair) {
    struct breakdown base = metrics_breakdown(diff->profiles[SIDE_BASE], pair.rows[SIDE_BASE]);
    struct breakdown new = metrics_breakdown(diff->profiles[SIDE_NEW], pair.rows[SIDE_NEW]);
    if (!base.known || !new.known)
        return (struct breakdown){0};
    struct breakdown delta = {.known = true,
                              .core_cycles = new.core_cycles - base.core_cycles,
                              .exec = new.exec - base.exec,
                              .stall = new.stall - base.stall};
    /* Only this figure can be negative in a run, and so change by more than 64 bits hold. */
    if (__builtin_sub_overflow(new.unattributed, base.unattributed, &delta.unattributed))
        delta.unattributed = UNKNOWN_COUNT;
    for (size_t bucket = 0; bucket < BUCKETS; bucket++)
        delta.buckets[bucket] = new.buckets[bucket] - base.buckets[bucket];
    return delta;
}

/* Keeps the candidate if it is larger and does not go against `direction`. */
static void keep_larger_cause(struct cause *cause, struct cause candidate, int direction) {
    if (candidate.delta != UNKNOWN_COUNT && direction * COMPARE(candidate.delta, 0) >= 0 &&
        llabs(candidate.delta) > llabs(cause->delta))
        *cause = candidate;
}

/* Units work in parallel, so their busy cycles do not add up to a change. They are used only if the
 * inputs have no exec and stall cycles. */
struct cause diff_cause(const struct diff *diff, struct row_pair pair) {
    struct breakdown delta = diff_breakdown(diff, pair);
    double growth = diff_growth(diff, pair);
    int direction = delta.known ? COMPARE(delta.core_cycles, 0) : COMPARE(growth, 0);
    struct cause cause = {0};
    struct change change;
    for (size_t position = 0; diff_next_change(diff, pair, &position, &change);)
        if (delta.known ? change.measure->kind <= EVENT_STALL : change.measure->kind == EVENT_BUSY)
            keep_larger_cause(&cause, (struct cause){change.measure, change.delta}, direction);
    keep_larger_cause(&cause, (struct cause){NULL, delta.unattributed}, direction);
    return cause;
}

void diff_rank_buckets(const struct breakdown *delta, enum bucket order[BUCKETS]) {
    for (enum bucket bucket = 0; bucket < (int)BUCKETS; bucket++) {
        size_t at = bucket;
        for (; at > 0 && llabs(delta->buckets[order[at - 1]]) < llabs(delta->buckets[bucket]); at--)
            order[at] = order[at - 1];
        order[at] = bucket;
    }
}

struct own_change diff_sum_ranked(const struct diff *diff, size_t first) {
    struct own_change sum = {0};
    /* A partial sum may overflow though the final sum fits, so overflows are counted. */
    int wraps = 0;
    for (size_t i = first; i < diff->ranked.count; i++) {
        const struct diff_row *row = &diff->rows.items[diff->ranked.items[i]];
        sum.cost = counter_add_known(sum.cost, row->own_cost);
        if (row->own_core_cycles != UNKNOWN_COUNT &&
            __builtin_add_overflow(sum.core_cycles, row->own_core_cycles, &sum.core_cycles))
            wraps += COMPARE(row->own_core_cycles, 0);
    }
    sum.core_cycles = wraps ? UNKNOWN_COUNT : sum.core_cycles;
    return sum;
}

bool diff_is_rebalanced(const struct diff *diff, struct row_pair pair) {
    const struct row *base = pair.rows[SIDE_BASE], *new = pair.rows[SIDE_NEW];
    double work = metrics_real(diff_counts(base->core_cycles, new->core_cycles));
    double cycles = metrics_real(diff_counts(base->cycles, new->cycles));
    return diff->by_core_cycles && cycles != 0 && work / cycles < 0.5;
}

bool diff_pick(const struct diff *diff, const struct globs *globs, bool *picked,
               struct error *error) {
    memset(picked, 0, diff->rows.count * sizeof *picked);
    bool ok = true;
    for (size_t side = 0; ok && side < SIDES; side++) {
        struct selection selection;
        ok = selection_init(&selection, diff->profiles[side], globs, error);
        for (size_t i = 0; ok && i < diff->rows.count; i++) {
            uint32_t region = diff->rows.items[i].regions[side];
            picked[i] |= region != NO_INDEX && selection.picks[region] != PICK_NONE;
        }
        selection_release(&selection);
    }
    picked[WHOLE_RUN] = globs->count == 0;
    return ok;
}

void diff_release(struct diff *diff) {
    for (size_t side = 0; side < SIDES; side++) {
        free(diff->scope[side].tallies.items);
        free(diff->scope[side].counters.items);
        free(diff->counterparts[side]);
        for (size_t i = 0; i < diff->step_rows[side].count; i++) {
            free(diff->step_rows[side].items[i].tallies.items);
            free(diff->step_rows[side].items[i].counters.items);
        }
        free(diff->step_rows[side].items);
        json_decref(diff->settings.flat[side]);
        json_decref(diff->options.flat[side]);
    }
    free(diff->rows.items);
    free(diff->ranked.items);
    free(diff->changes.items);
    free(diff->settings.items);
    free(diff->options.items);
    notes_release(&diff->notes);
    *diff = (struct diff){0};
}

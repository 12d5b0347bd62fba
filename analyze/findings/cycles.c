/* Removing a wait on one core also ends the other cores' waits for that core. The run can therefore
 * gain more than the loss itself: also the idle cycles around the region. It never gains more than
 * if the whole wait lay on the critical path. */
#include "analyze/findings/survey.h"

#include "analyze/metrics/mac_mix.h"
#include "analyze/metrics/own_row.h"
#include "analyze/metrics/roofline.h"
#include "analyze/metrics/verdict.h"
#include "analyze/model/core_types.h"

/* Transfers count as not overlapped when the core waits for this much of their time. */
static const double LEAST_EXPOSED_PART = 0.5;

struct visit {
    struct survey *survey;
    double run_cycles; /* the run's cycles times its cores; see run_cycles_for() */
    double
        *removable_idle; /* by region: the idle share of the run that a change there can remove */
    uint32_t region;
    const struct row *own;
    struct roofline_point point;
};

/* The core cycles in which the region's cores have finished early, or wait for each other. */
static double idle_cycles(const struct profile *profile, const struct region *region) {
    double idle = 0;
    for (size_t i = 0; i < profile_part_count(profile, region); i++) {
        struct core_part part = profile_part(profile, region, i);
        idle += (double)(region->row.cycles - core_part_working(&part));
    }
    return idle;
}

/* The idle cycles that an even split of the work would remove. Work cannot move between types. */
static double uneven_cycles(const struct profile *profile, const struct region *region) {
    if (!profile->numbers_core_types)
        return idle_cycles(profile, region);
    struct balance balance = core_types_balance(profile, region);
    return balance.even - balance.working;
}

/* The core cycles that stand for the whole run, for a loss in this region. Types of core take
 * turns, so a loss on all the cores of the types that run there is a loss for the whole chip. */
static double run_cycles_for(const struct survey *survey, const struct region *region) {
    const struct profile *profile = survey->profile;
    return metrics_real(profile_total(profile)->cycles) *
           (profile->numbers_core_types ? (double)roofline_cores(profile, region) : survey->cores);
}

/* Whether all cores leave the region together, so that a change inside it affects them equally:
 * they take equally long, and either meet at a barrier or stall equally. */
static bool cores_leave_together(const struct survey *survey, const struct region *region) {
    bool meet = false, alike = true;
    for (size_t i = 0; i < region->cores.count; i++) {
        const struct core_part *part = &region->cores.items[i];
        if (part->cycles != region->row.cycles)
            return false;
        meet |= part->waiting > 0;
        alike &= part->stalled == region->cores.items->stalled;
    }
    bool has_all = survey->profile->numbers_core_types ||
                   (double)profile_part_count(survey->profile, region) == survey->cores;
    return has_all && (meet || alike);
}

static struct loss loss_of(const struct visit *visit, double cycles, double figure, double whole) {
    double lost = cycles / visit->run_cycles;
    return (struct loss){
        .lost = lost,
        .saving = fmin(lost * visit->survey->cores, lost + visit->removable_idle[visit->region]),
        .figure = figure / visit->run_cycles,
        .whole = whole / visit->run_cycles};
}

/* If a memory's bandwidth limits the region, the stall that waits for it; otherwise NO_INDEX. A
 * bucket map does not tell loads from stores, so this is the longest stall in that memory's bucket.
 */
static uint32_t find_bandwidth_stall(const struct visit *visit) {
    enum resource busiest = visit->point.busiest;
    if (visit->point.bound != BOUND_BY_BUSIEST || busiest == RESOURCE_MAC ||
        busiest == RESOURCE_VECTOR)
        return NO_INDEX;
    enum bucket bucket = busiest == RESOURCE_OCM ? BUCKET_DATA_OCM : BUCKET_DATA_EXTERNAL;
    struct tally longest = {0, NO_INDEX};
    for (uint32_t i = 0; i < visit->own->tallies.count; i++) {
        struct tally tally = visit->own->tallies.items[i];
        const struct measure *measure = &visit->survey->profile->measures.items[tally.measure];
        if (measure->kind == EVENT_STALL && measure->meaning.bucket == bucket &&
            tally.value > longest.value)
            longest = tally;
    }
    return longest.measure;
}

/* Skips waits for the MAC array, which count as its work, and waits for other cores, which count as
 * imbalance. */
static void survey_stalls(const struct visit *visit) {
    const struct row *own = visit->own;
    uint32_t bandwidth_stall = find_bandwidth_stall(visit);
    for (uint32_t i = 0; i < own->tallies.count; i++) {
        struct tally tally = own->tallies.items[i];
        const struct measure *measure = &visit->survey->profile->measures.items[tally.measure];
        if (measure->kind != EVENT_STALL || measure->meaning.times_macs ||
            measure->meaning.waits_for_cores)
            continue;
        double cycles = (double)tally.value;
        struct loss loss = loss_of(visit, cycles, cycles, fmax((double)own->core_cycles, cycles));
        loss.detail = tally.measure == bandwidth_stall ? loss.figure : 0;
        losses_add(&visit->survey->by_measure[tally.measure], visit->region, loss);
    }
}

/* With perfect overlap, a region takes as long as its work or its transfers, if they are longer. */
static void survey_overlap(const struct visit *visit) {
    const struct profile *profile = visit->survey->profile;
    const struct row *own = visit->own;
    if (profile->stall_causes != CAUSES_COUNTED) /* then no wait is known to be for a transfer */
        return;
    double waits = 0, working = (double)own->core_cycles;
    for (uint32_t i = 0; i < own->tallies.count; i++) {
        const struct measure *measure = &profile->measures.items[own->tallies.items[i].measure];
        if (measure->meaning.waits_for_cores)
            working -= (double)own->tallies.items[i].value;
        else if (measure->kind == EVENT_STALL && measure->meaning.bucket == BUCKET_DATA_EXTERNAL)
            waits += (double)own->tallies.items[i].value;
    }
    double in = roofline_link_cycles(profile, own, RESOURCE_READ);
    double out = roofline_link_cycles(profile, own, RESOURCE_WRITE);
    double transfer_cycles = counter_add_known(in, out);
    if (transfer_cycles > 0 && waits >= LEAST_EXPOSED_PART * transfer_cycles)
        losses_add(&visit->survey->by_kind[FINDING_OVERLAP], visit->region,
                   loss_of(visit, fmin(waits, working - fmax(in, out)),
                           fmin(waits, transfer_cycles), transfer_cycles));
}

/* If the machine's peaks are unknown, the best case is an array that is never idle. */
static void survey_mac_use(const struct visit *visit) {
    const struct profile *profile = visit->survey->profile;
    struct roofline_point point = visit->point;
    double whole = (double)visit->own->cycles * (double)point.cores;
    double working = roofline_mac_cycles(profile, visit->own) * (double)point.cores /
                     (double)units_cores_with(profile, visit->own, ROLE_MAC, point.cores);
    bool has_roof = point.array == RESOURCE_MAC && !isnan(point.least_cycles);
    double least = has_roof ? point.least_cycles * (double)point.cores : working;
    if (!(least > 0 && least < ROOFLINE_BINDS * whole))
        return;
    struct loss loss = loss_of(visit, whole - least, working, whole);
    /* The loss already includes the region's own idle cycles. */
    double idle = idle_cycles(profile, &profile->regions.items[visit->region]) / visit->run_cycles;
    loss.saving =
        fmin(loss.saving, loss.lost + fmax(visit->removable_idle[visit->region] - idle, 0));
    loss.detail = has_roof && !point.estimated ? point.use[RESOURCE_MAC] * loss.whole : NAN;
    losses_add(&visit->survey->by_kind[FINDING_MAC_USE], visit->region, loss);
}

/* An array of 8-bit lanes takes several passes over wider operands. A machine that states a peak
 * for each type may have units of each width instead. */
static void survey_wide_types(const struct visit *visit) {
    const struct profile *profile = visit->survey->profile;
    double passes = profile->machine.macs_per_cycle / mac_mix_of(profile, visit->own).peak;
    if (!(passes > 1) || json_object_get(profile->machine.json, "mac_peaks"))
        return;
    double working = roofline_mac_cycles(profile, visit->own), extra = working - working / passes;
    struct loss loss = loss_of(visit, extra, extra, fmax((double)visit->own->core_cycles, working));
    loss.detail = working / visit->run_cycles;
    losses_add(&visit->survey->by_kind[FINDING_WIDE_TYPES], visit->region, loss);
}

/* A region that is bound by compute, and whose vector array works for longer than its MAC array.
 * Everything but its MAC time counts as lost. */
static void survey_vector_work(const struct visit *visit) {
    const struct profile *profile = visit->survey->profile;
    const struct row *own = visit->own;
    double macs = roofline_mac_cycles(profile, own), whole = (double)own->core_cycles;
    double vector = rates_role_busy(profile, own, ROLE_VECTOR);
    bool dominates = isnan(vector)
                         ? visit->point.array == RESOURCE_VECTOR && visit->point.operations > 0
                         : vector > macs;
    if (!dominates)
        return;
    struct verdict verdict = verdict_of(profile, &profile->regions.items[visit->region], own);
    if (verdict.basis != VERDICT_UNKNOWN && verdict.limit == BUCKET_COMPUTE)
        losses_add(&visit->survey->by_kind[FINDING_VECTOR], visit->region,
                   loss_of(visit, whole - macs, whole, whole));
}

/* Idle cycles belong to the innermost region that has them. */
static void survey_imbalance(const struct visit *visit) {
    const struct region *regions = visit->survey->profile->regions.items;
    const struct region *region = &regions[visit->region];
    double idle = uneven_cycles(visit->survey->profile, region);
    for (uint32_t child = visit->region + 1; child < region->end; child = regions[child].end)
        idle -= uneven_cycles(visit->survey->profile, &regions[child]);
    struct loss loss = loss_of(visit, idle, idle,
                               (double)region->row.cycles *
                                   (double)profile_part_count(visit->survey->profile, region));
    if (!visit->survey->profile->numbers_core_types)
        loss.saving = visit->removable_idle[visit->region];
    losses_add(&visit->survey->by_kind[FINDING_IMBALANCE], visit->region, loss);
}

static void survey_region(const struct visit *visit) {
    const struct selection *selection = visit->survey->selection;
    const struct region *region = &visit->survey->profile->regions.items[visit->region];
    if (selection->filtered ? selection->picks[visit->region] == PICK_MATCHED
                            : visit->region == WHOLE_RUN)
        visit->survey->surveyed_and_idle +=
            (double)region->row.cycles *
            (double)profile_part_count(visit->survey->profile, region) / visit->run_cycles;
    visit->survey->surveyed += (double)visit->own->core_cycles / visit->run_cycles;
    survey_stalls(visit);
    if (visit->survey->idle > 0)
        survey_imbalance(visit);
    if (visit->own->outlived)
        return;
    survey_overlap(visit);
    if (!region_is_innermost(visit->survey->profile, visit->region))
        return;
    survey_mac_use(visit);
    survey_wide_types(visit);
    if (visit->region != WHOLE_RUN)
        survey_vector_work(visit);
}

bool survey_cycles(struct survey *survey, struct error *error) {
    const struct profile *profile = survey->profile;
    const struct region *regions = profile->regions.items;
    survey->cores = (double)regions[WHOLE_RUN].cores.count;
    struct visit visit = {.survey = survey,
                          .run_cycles =
                              metrics_real(regions[WHOLE_RUN].row.cycles) * survey->cores};
    if (!(visit.run_cycles > 0))
        return true;
    survey->idle = idle_cycles(profile, &regions[WHOLE_RUN]) / visit.run_cycles;
    /* Where the input counts no work, regions differ in nothing else that is read of a point. */
    bool has_roofs = roofline_counts_work(profile);
    visit.point = roofline_of_region(profile, WHOLE_RUN);
    struct row own = {0};
    bool ok = (visit.removable_idle =
                   allocate(profile->regions.count, sizeof *visit.removable_idle, error));
    for (uint32_t i = 0; ok && i < profile->regions.count; i++) {
        visit.run_cycles = run_cycles_for(survey, &regions[i]);
        visit.removable_idle[i] = i == WHOLE_RUN || cores_leave_together(survey, &regions[i])
                                      ? idle_cycles(profile, &regions[i]) / visit.run_cycles
                                      : visit.removable_idle[regions[i].parent];
        if (!survey_covers(survey, i) || regions[i].row.core_cycles == UNKNOWN_COUNT)
            continue;
        visit.region = i;
        if (has_roofs)
            visit.point = roofline_of_region(profile, i);
        else
            visit.point.cores = roofline_cores(profile, &regions[i]);
        visit.own = region_is_innermost(profile, i) ? &regions[i].row : &own;
        ok = visit.own != &own || own_row_of_region(&own, profile, i, error);
        if (ok)
            survey_region(&visit);
    }
    free(own.tallies.items);
    free(visit.removable_idle);
    return ok;
}

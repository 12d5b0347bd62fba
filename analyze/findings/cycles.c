/* What exec, stall and busy cycles tell. Stakes are shares of the run's cycles on all its cores.
 *
 * Ending a wait on one core also ends the other cores' waits for that one, so the run can gain more
 * than the stake: up to the idle cycles around the region as well, but never more than the whole
 * wait, which is its gain if all of it lies on the critical path. */
#include "analyze/findings/survey.h"
#include "analyze/metrics/own_row.h"
#include "analyze/metrics/verdict.h"

/* Transfers count as not overlapped when the core waits for this much of their time. */
static const double EXPOSED = 0.5;

struct visit {
    struct survey *survey;
    double run;     /* the core cycles that a stake of 1 stands for */
    double *slacks; /* by region: the idle share that a change inside it can take away */
    uint32_t region;
    const struct row *own;
    struct roofline_point point;
};

/* The core cycles in which the region's cores have finished early, or wait for each other. */
static double idle_cycles(const struct region *region) {
    double idle = 0;
    for (size_t i = 0; i < region->cores.count; i++) {
        const struct core_part *part = &region->cores.items[i];
        idle += (double)(region->row.cycles - core_part_working(part));
    }
    return idle;
}

/* Whether all cores leave the region together, so that what happens inside it moves them all
 * alike: they take equally long, and either meet at a barrier or behave the same. */
static bool runs_in_step(const struct survey *survey, const struct region *region) {
    bool meet = false, alike = true;
    for (size_t i = 0; i < region->cores.count; i++) {
        const struct core_part *part = &region->cores.items[i];
        if (part->cycles != region->row.cycles)
            return false;
        meet |= part->waiting > 0;
        alike &= part->stalled == region->cores.items->stalled;
    }
    return (double)region->cores.count == survey->cores && (meet || alike);
}

static struct loss loss_of(const struct visit *visit, double cycles, double figure, double whole) {
    double stake = cycles / visit->run;
    return (struct loss){
        .stake = stake,
        .saving = fmin(stake * visit->survey->cores, stake + visit->slacks[visit->region]),
        .figure = figure / visit->run,
        .whole = whole / visit->run};
}

/* The stall by which the region waits for a bandwidth that binds it, or NO_INDEX. A map does not
 * tell loads from stores, so it is the longest in that memory's bucket. */
static uint32_t find_saturated(const struct visit *visit) {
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

/* A wait for the MAC array is its work, and a wait for other cores is imbalance. */
static void survey_stalls(const struct visit *visit) {
    const struct row *own = visit->own;
    uint32_t saturated = find_saturated(visit);
    for (uint32_t i = 0; i < own->tallies.count; i++) {
        struct tally tally = own->tallies.items[i];
        const struct measure *measure = &visit->survey->profile->measures.items[tally.measure];
        if (measure->kind != EVENT_STALL || measure->meaning.times_macs ||
            measure->meaning.waits_for_cores)
            continue;
        double cycles = (double)tally.value;
        struct loss loss = loss_of(visit, cycles, cycles, fmax((double)own->core_cycles, cycles));
        loss.detail = tally.measure == saturated ? loss.figure : 0;
        pool_add(&visit->survey->by_measure[tally.measure], visit->region, loss);
    }
}

/* With perfect overlap, a region takes as long as its work or its transfers, if they are longer. */
static void survey_overlap(const struct visit *visit) {
    const struct profile *profile = visit->survey->profile;
    const struct row *own = visit->own;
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
    double moving = counter_add_known(in, out);
    if (moving > 0 && waits >= EXPOSED * moving)
        pool_add(&visit->survey->by_kind[FINDING_OVERLAP], visit->region,
                 loss_of(visit, fmin(waits, working - fmax(in, out)), fmin(waits, moving), moving));
}

/* Without the machine's peaks, the roof is an array that never rests. */
static void survey_mac_use(const struct visit *visit) {
    const struct profile *profile = visit->survey->profile;
    struct roofline_point point = visit->point;
    double whole = (double)visit->own->cycles * (double)point.cores;
    double working = roofline_mac_cycles(profile, visit->own);
    bool has_roof = point.array == RESOURCE_MAC && !isnan(point.least_cycles);
    double least = has_roof ? point.least_cycles * (double)point.cores : working;
    if (!(least > 0 && least < ROOFLINE_BINDS * whole))
        return;
    struct loss loss = loss_of(visit, whole - least, working, whole);
    /* The stake holds the region's own idle cycles already. */
    double idle = idle_cycles(&profile->regions.items[visit->region]) / visit->run;
    loss.saving = fmin(loss.saving, loss.stake + fmax(visit->slacks[visit->region] - idle, 0));
    loss.detail = has_roof && !point.estimated ? point.use[RESOURCE_MAC] * loss.whole : NAN;
    pool_add(&visit->survey->by_kind[FINDING_MAC_USE], visit->region, loss);
}

/* A region that is bound by compute, and whose vector array works for longer than its MAC array.
 * All of it but its MACs is at stake. */
static void survey_vector_work(const struct visit *visit) {
    const struct profile *profile = visit->survey->profile;
    const struct row *own = visit->own;
    struct verdict verdict = verdict_of(profile, &profile->regions.items[visit->region], own);
    if (verdict.basis == VERDICT_UNKNOWN || verdict.limit != BUCKET_COMPUTE)
        return;
    double macs = roofline_mac_cycles(profile, own), whole = (double)own->core_cycles;
    double vector = rates_role_busy(profile, own, ROLE_VECTOR);
    bool dominates = isnan(vector)
                         ? visit->point.array == RESOURCE_VECTOR && visit->point.operations > 0
                         : vector > macs;
    if (dominates)
        pool_add(&visit->survey->by_kind[FINDING_VECTOR], visit->region,
                 loss_of(visit, whole - macs, whole, whole));
}

/* Idle cycles belong to the innermost region that has them. */
static void survey_imbalance(const struct visit *visit) {
    const struct region *regions = visit->survey->profile->regions.items;
    const struct region *region = &regions[visit->region];
    double idle = idle_cycles(region);
    for (uint32_t child = visit->region + 1; child < region->end; child = regions[child].end)
        idle -= idle_cycles(&regions[child]);
    struct loss loss =
        loss_of(visit, idle, idle, (double)region->row.cycles * (double)region->cores.count);
    loss.saving = visit->slacks[visit->region];
    pool_add(&visit->survey->by_kind[FINDING_IMBALANCE], visit->region, loss);
}

static void survey_region(const struct visit *visit) {
    const struct selection *selection = visit->survey->selection;
    const struct region *region = &visit->survey->profile->regions.items[visit->region];
    if (selection->filtered ? selection->picks[visit->region] == PICK_MATCHED
                            : visit->region == WHOLE_RUN)
        visit->survey->span +=
            (double)region->row.cycles * (double)region->cores.count / visit->run;
    visit->survey->scope += (double)visit->own->core_cycles / visit->run;
    survey_stalls(visit);
    if (visit->survey->slack > 0)
        survey_imbalance(visit);
    if (visit->own->outlived)
        return;
    survey_overlap(visit);
    if (!region_is_innermost(visit->survey->profile, visit->region))
        return;
    survey_mac_use(visit);
    if (visit->region != WHOLE_RUN)
        survey_vector_work(visit);
}

bool survey_cycles(struct survey *survey, struct error *error) {
    const struct profile *profile = survey->profile;
    const struct region *regions = profile->regions.items;
    survey->cores = (double)regions[WHOLE_RUN].cores.count;
    struct visit visit = {.survey = survey,
                          .run = metrics_real(regions[WHOLE_RUN].row.cycles) * survey->cores};
    if (!(visit.run > 0))
        return true;
    survey->slack = idle_cycles(&regions[WHOLE_RUN]) / visit.run;
    struct row own = {0};
    bool ok = (visit.slacks = allocate(profile->regions.count, sizeof *visit.slacks, error));
    for (uint32_t i = 0; ok && i < profile->regions.count; i++) {
        visit.slacks[i] = i == WHOLE_RUN || runs_in_step(survey, &regions[i])
                              ? idle_cycles(&regions[i]) / visit.run
                              : visit.slacks[regions[i].parent];
        if (!survey_covers(survey, i) || regions[i].row.core_cycles == UNKNOWN_COUNT)
            continue;
        visit.region = i;
        visit.point = roofline_of_region(profile, i);
        visit.own = region_is_innermost(profile, i) ? &regions[i].row : &own;
        ok = visit.own != &own || own_row_of_region(&own, profile, i, error);
        if (ok)
            survey_region(&visit);
    }
    free(own.tallies.items);
    free(visit.slacks);
    return ok;
}

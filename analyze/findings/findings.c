/* Turns a survey's pools into findings, and keeps those with most at stake. */
#include "analyze/findings/survey.h"

/* Of the cycles surveyed. */
static const double LEAST_STAKE = 0.01;
/* A region with this much of a stake has the finding to itself. */
static const double OWNS_FINDING = 2.0 / 3;

void pool_add(struct pool *pool, uint32_t region, struct loss loss) {
    if (!(loss.stake > 0))
        return;
    pool->regions++;
    pool->sum.stake += loss.stake;
    pool->sum.saving += loss.saving;
    pool->sum.figure += loss.figure;
    pool->sum.detail += loss.detail;
    pool->sum.whole += loss.whole;
    if (loss.stake > pool->worst.stake) {
        pool->worst = loss;
        pool->worst_region = region;
    }
}

static void insert(struct findings *findings, struct finding finding) {
    size_t at = findings->count;
    findings->count = MIN(at + 1, MOST_FINDINGS);
    for (; at > 0 && findings->items[at - 1].stake < finding.stake; at--)
        if (at < MOST_FINDINGS)
            findings->items[at] = findings->items[at - 1];
    if (at < MOST_FINDINGS)
        findings->items[at] = finding;
}

/* Idle cycles around several regions belong to none of them. */
static bool is_alone(const struct survey *survey, const struct pool *pool, enum finding_kind kind) {
    if (kind == FINDING_IMBALANCE && !region_is_innermost(survey->profile, pool->worst_region))
        return false;
    return kind == FINDING_LONGEST || pool->worst.stake >= OWNS_FINDING * pool->sum.stake;
}

/* Padding is worth naming once it costs half as much as the array's idle cycles do. */
static double find_padding(const struct loss *loss) {
    double padding = loss->figure - loss->detail, idle = loss->whole - loss->figure;
    return padding > idle / 2 ? padding / loss->figure : 0;
}

static void conclude(struct findings *findings, const struct survey *survey,
                     const struct pool *pool, enum finding_kind kind,
                     const struct measure *measure) {
    bool alone = is_alone(survey, pool, kind);
    struct loss loss = alone ? pool->worst : pool->sum;
    double region_part = pool->worst.stake / loss.stake;
    /* A core that leaves one region early may be the last in the next, and so never idle. */
    if (kind == FINDING_IMBALANCE)
        loss.figure = loss.stake = fmin(loss.stake, survey->slack);
    if (pool->regions == 0 || loss.stake < LEAST_STAKE * survey->scope)
        return;
    /* What several regions wait, or idle, is told as a part of all that is surveyed. */
    if (!alone && (kind == FINDING_STALL || kind == FINDING_IMBALANCE))
        loss.whole = kind == FINDING_STALL ? survey->scope : survey->span;
    /* At best, the work that is left is spread evenly over all cores. */
    double saving = fmin(loss.saving, survey->slack + (kind == FINDING_IMBALANCE ? 0 : loss.stake));
    double cycles = metrics_real(profile_total(survey->profile)->cycles);
    double core_cycles = round(loss.stake * cycles * survey->cores);
    double share = kind == FINDING_STALL
                       ? core_cycles / metrics_real(profile_total(survey->profile)->core_cycles)
                       : loss.stake;
    if (kind == FINDING_VECTOR)
        loss.whole = 1;
    insert(findings, (struct finding){
                         .kind = kind,
                         .measure = measure,
                         .regions = alone ? 1 : pool->regions,
                         .region = pool->worst_region,
                         .alone = alone,
                         .region_part = region_part,
                         .figure = loss.figure / loss.whole,
                         .detail = loss.detail / loss.whole,
                         .saturated = kind == FINDING_STALL && loss.detail > loss.figure / 2,
                         .padding = kind == FINDING_MAC_USE ? find_padding(&loss) : 0,
                         .stake = loss.stake,
                         .share = share,
                         .cycles = core_cycles,
                         .speedup = saving < 1 - 1e-12 ? 1 / (1 - saving) : INFINITY,
                     });
}

bool findings_find(struct findings *findings, const struct profile *profile,
                   const struct selection *selection, struct error *error) {
    *findings = (struct findings){0};
    struct survey survey = {.profile = profile, .selection = selection, .cores = NAN};
    survey.by_measure = allocate(profile->measures.count, sizeof *survey.by_measure, error);
    bool ok = survey.by_measure != NULL;
    if (ok && profile->pipes_only)
        survey_pipes(&survey);
    else
        ok = ok && survey_cycles(&survey, error);
    for (size_t i = 0; ok && i < profile->measures.count; i++)
        conclude(findings, &survey, &survey.by_measure[i],
                 profile->pipes_only ? FINDING_PIPE : FINDING_STALL, &profile->measures.items[i]);
    for (enum finding_kind kind = 0; ok && kind < (int)FINDING_KINDS; kind++)
        conclude(findings, &survey, &survey.by_kind[kind], kind, NULL);
    free(survey.by_measure);
    return ok;
}

#include "analyze/findings/findings.h"

#include "analyze/findings/flows.h"
#include "analyze/findings/survey.h"
#include "analyze/metrics/activity.h"
#include "analyze/metrics/metrics.h"

/* A loss below this share of the surveyed cycles is not reported. */
static const double LEAST_LOSS = 0.01;
/* If one region has this much of a loss, the finding is about that region alone. */
static const double DOMINANT_PART = 2.0 / 3;

/* A straggler comes first, since the other ranks' findings would only show its effects. */
static bool comes_before(const struct finding *one, const struct finding *other) {
    return other->kind != FINDING_STRAGGLER &&
           (one->kind == FINDING_STRAGGLER || one->lost > other->lost);
}

/* Keeps the largest losses, in order. */
static void insert(struct findings *findings, struct finding finding) {
    size_t at = findings->count;
    findings->count = MIN(at + 1, MOST_FINDINGS);
    for (; at > 0 && comes_before(&finding, &findings->items[at - 1]); at--)
        if (at < MOST_FINDINGS)
            findings->items[at] = findings->items[at - 1];
    if (at < MOST_FINDINGS)
        findings->items[at] = finding;
}

static bool is_about_one_region(const struct survey *survey, const struct losses *losses,
                                const struct finding_rule *rule) {
    /* Idle cycles in a parent cannot be blamed on any one region inside it. */
    if (rule->is_idle_time && !region_is_innermost(survey->profile, losses->worst_region))
        return false;
    return rule->worst_region_only || losses->worst.lost >= DOMINANT_PART * losses->sum.lost;
}

static void add_finding(struct findings *findings, const struct survey *survey,
                        const struct losses *losses, enum finding_kind kind,
                        const struct measure *measure) {
    const struct finding_rule *rule = &FINDING_RULES[kind];
    bool one_region = is_about_one_region(survey, losses, rule);
    struct loss loss = one_region ? losses->worst : losses->sum;
    double region_part = losses->worst.lost / loss.lost;
    double idle = survey->idle - (rule->is_idle_time ? survey->idle_for_flows : 0);
    /* A core that leaves one region early may be the last in the next, and so never idle. */
    if (rule->is_idle_time)
        loss.figure = loss.lost = fmin(loss.lost, idle);
    if (losses->regions == 0 || loss.lost < LEAST_LOSS * survey->surveyed)
        return;
    const double wholes[] = {[OF_ITS_REGIONS] = loss.whole,
                             [OF_THE_RUN] = 1,
                             [OF_SURVEYED_CYCLES] = one_region ? loss.whole : survey->surveyed,
                             [OF_SURVEYED_AND_IDLE_CYCLES] =
                                 one_region ? loss.whole : survey->surveyed_and_idle};
    /* At best, the work that is left is spread evenly over all cores. */
    double saving = fmin(loss.saving, idle + (rule->is_idle_time ? 0 : loss.lost));
    const struct row *total = profile_total(survey->profile);
    double cycles = round(loss.lost * metrics_real(total->cycles) * survey->cores);
    insert(findings,
           (struct finding){
               .kind = kind,
               .measure = measure,
               .regions = one_region ? 1 : losses->regions,
               .region = losses->worst_region,
               .one_region = one_region,
               .region_part = region_part,
               .figure = loss.figure / wholes[rule->whole],
               .detail = loss.detail / wholes[rule->whole],
               .lost = loss.lost,
               .share = rule->share_of_core_cycles ? cycles / metrics_real(total->core_cycles)
                                                   : loss.lost,
               .cycles = cycles,
               .speedup = saving < 1 - 1e-12 ? 1 / (1 - saving) : INFINITY,
           });
}

/* `finding` has its kind, and the share of the devices' time that is lost. */
static void add_device_finding(struct findings *findings, struct finding finding) {
    if (!(finding.lost >= LEAST_LOSS))
        return;
    finding.figure = finding.share = finding.lost;
    finding.one_region = true;
    finding.regions = 1;
    finding.cycles = NAN;
    finding.speedup = 1 / (1 - finding.lost);
    insert(findings, finding);
}

static void add_device_findings(struct findings *findings, const struct profile *profile,
                                const struct straggler *straggler) {
    const struct finding all[] = {
        {FINDING_IDLE, .lost = activity_share(profile, ACTIVITY_IDLE),
         .detail = activity_share(profile, ACTIVITY_HOST_WAIT)},
        {FINDING_EXPOSED_COMMUNICATION,
         .lost = activity_share(profile, ACTIVITY_EXPOSED_COMMUNICATION)},
        {FINDING_COPIES, .lost = activity_share(profile, ACTIVITY_COPIES)},
        {FINDING_STRAGGLER, .lost = straggler->profile == profile ? straggler->share : 0,
         .straggler = *straggler},
    };
    for (size_t i = 0; i < COUNT_OF(all); i++)
        add_device_finding(findings, all[i]);
}

/* Takes the waits for flows out of the imbalance, and reports the producer that causes most. */
static bool add_flow_finding(struct findings *findings, struct survey *survey,
                             struct error *error) {
    struct flow_survey flows;
    if (!flows_survey(&flows, survey->profile, error))
        return false;
    double run = metrics_real(profile_total(survey->profile)->cycles);
    double lost = flows.cycles / (run * survey->cores);
    if (!flows.longest)
        return true;
    double waiting = flows.cycles / (double)flows.consumers / run;
    survey->idle_for_flows = flows.idle_cycles / (run * survey->cores);
    if (lost >= LEAST_LOSS && !survey->selection->filtered)
        insert(findings,
               (struct finding){FINDING_PRODUCER, .regions = 1, .one_region = true,
                                .figure = waiting, .detail = (double)flows.consumers, .lost = lost,
                                .share = lost, .cycles = flows.cycles, .speedup = 1 / (1 - waiting),
                                .flow_wait = flows.longest});
    return true;
}

bool findings_find(struct findings *findings, const struct profile *profile,
                   const struct selection *selection, const struct straggler *straggler,
                   struct error *error) {
    *findings = (struct findings){0};
    struct survey survey = {.profile = profile, .selection = selection, .cores = NAN};
    survey.by_measure = allocate(profile->measures.count, sizeof *survey.by_measure, error);
    bool ok = survey.by_measure != NULL;
    if (ok && !profile->counts[EVENT_STALL])
        survey_pipes(&survey);
    else
        ok = ok && survey_cycles(&survey, error);
    survey_roofs(&survey);
    ok = ok && add_flow_finding(findings, &survey, error);
    for (size_t i = 0; ok && i < profile->measures.count; i++)
        add_finding(findings, &survey, &survey.by_measure[i],
                    profile->measures.items[i].kind == EVENT_BUSY ? FINDING_PIPE : FINDING_STALL,
                    &profile->measures.items[i]);
    for (enum finding_kind kind = 0; ok && kind < (int)FINDING_KINDS; kind++)
        add_finding(findings, &survey, &survey.by_kind[kind], kind, NULL);
    if (profile_has_activity(profile) && !selection->filtered)
        add_device_findings(findings, profile, straggler);
    free(survey.by_measure);
    return ok;
}

/* What durations and pipe ratios tell. Stakes are shares of the run's time. */
#include "analyze/findings/survey.h"

static void survey_task(struct survey *survey, uint32_t region, double share) {
    const struct profile *profile = survey->profile;
    double most = 0, next = 0;
    uint32_t busiest = NO_INDEX;
    bool lacks_pipes = false;
    /* Each kind of core has its own pipes, so a mean over kinds would hide a full one. */
    for (unsigned kind = 1; kind <= MOST_CORE_KINDS; kind++) {
        struct row row = rates_kind_row(&profile->regions.items[region].row, kind);
        if (!(rates_kind_share(profile, &profile->regions.items[region].row, kind) > 0))
            continue;
        lacks_pipes |= isnan(rates_role_busy(profile, &row, ROLE_INBOUND)) ||
                       (isnan(rates_role_busy(profile, &row, ROLE_MAC)) &&
                        isnan(rates_role_busy(profile, &row, ROLE_VECTOR)));
        for (uint32_t i = 0; i < profile->measures.count; i++) {
            double use = rates_use(profile, &row, i);
            next = use > most ? most : fmax(next, use);
            busiest = use > most ? i : busiest;
            most = fmax(most, use);
        }
    }
    bool binds = most >= ROOFLINE_BINDS;
    /* A pipe that the file lacks may be the busy one. */
    if (busiest == NO_INDEX || (lacks_pipes && !binds))
        return;
    double stake = share * (binds ? fmin(most, 1) - next : 1 - most);
    pool_add(binds ? &survey->by_measure[busiest] : &survey->by_kind[FINDING_IDLE_PIPES], region,
             (struct loss){stake, stake, share * most, share * next, share});
}

void survey_pipes(struct survey *survey) {
    const struct profile *profile = survey->profile;
    if (profile->regions.count == 1) {
        survey->scope = 1;
        survey_task(survey, WHOLE_RUN, 1);
    }
    for (uint32_t i = WHOLE_RUN + 1; i < profile->regions.count; i++) {
        double share = metrics_share(profile, &profile->regions.items[i].row);
        if (!survey_covers(survey, i) || !(share > 0))
            continue;
        survey->scope += share;
        survey_task(survey, i, share);
        if (survey->selection->count > 1)
            pool_add(&survey->by_kind[FINDING_LONGEST], i,
                     (struct loss){.stake = share, .saving = share, .whole = share});
    }
}

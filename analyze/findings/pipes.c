/* What durations and pipe ratios tell. Stakes are shares of the run's time. */
#include "analyze/findings/survey.h"
#include "analyze/metrics/busiest_pipe.h"

static void survey_task(struct survey *survey, uint32_t region, double share) {
    const struct profile *profile = survey->profile;
    struct busiest_pipe busiest = busiest_pipe_find(profile, &profile->regions.items[region].row);
    double most = busiest.use, next = busiest.next_use;
    bool binds = most >= ROOFLINE_BINDS;
    /* A pipe that the file lacks may be the busy one. */
    if (most == 0 || (busiest.partial && !binds))
        return;
    double stake = share * (binds ? fmin(most, 1) - next : 1 - most);
    pool_add(binds ? &survey->by_measure[busiest.measure] : &survey->by_kind[FINDING_IDLE_PIPES],
             region, (struct loss){stake, stake, share * most, share * next, share});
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

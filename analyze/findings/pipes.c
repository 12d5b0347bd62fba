#include "analyze/findings/survey.h"

#include "analyze/metrics/roofline.h"

static void survey_task(struct survey *survey, uint32_t region, double share) {
    const struct profile *profile = survey->profile;
    struct busiest_pipe busiest = busiest_pipe_find(profile, &profile->regions.items[region].row);
    double use = busiest.use, next_use = busiest.partial ? NAN : busiest.next_use;
    bool is_limit = use >= ROOFLINE_BINDS;
    /* A pipe that the file lacks may be the busy one. */
    if (use == 0 || (busiest.partial && !is_limit))
        return;
    double lost = share * (is_limit ? fmin(use, 1) - fmax(next_use, 0) : 1 - use);
    losses_add(is_limit ? &survey->by_measure[busiest.measure]
                        : &survey->by_kind[FINDING_IDLE_PIPES],
               region, (struct loss){lost, lost, share * use, share * next_use, share});
}

void survey_pipes(struct survey *survey) {
    const struct profile *profile = survey->profile;
    if (profile->regions.count == 1) {
        survey->surveyed = 1;
        survey_task(survey, WHOLE_RUN, 1);
    }
    for (uint32_t i = WHOLE_RUN + 1; i < profile->regions.count; i++) {
        double share = metrics_share(profile, &profile->regions.items[i].row);
        if (!survey_covers(survey, i) || !region_is_innermost(profile, i) || !(share > 0))
            continue;
        survey->surveyed += share;
        survey_task(survey, i, share);
        if (survey->selection->count > 1)
            losses_add(&survey->by_kind[FINDING_LONGEST], i,
                       (struct loss){.lost = share, .saving = share, .whole = share});
    }
}

#include "analyze/findings/survey.h"

#include "analyze/metrics/roofline.h"

/* Measured pipes say more than estimates do, so regions that have them are left to survey_pipes. */
void survey_roofs(struct survey *survey) {
    const struct profile *profile = survey->profile;
    for (uint32_t i = WHOLE_RUN + 1; profile->estimates_work && i < profile->regions.count; i++) {
        const struct row *row = &profile->regions.items[i].row;
        if (!survey_covers(survey, i) || !region_is_innermost(profile, i) ||
            busiest_pipe_find(profile, row).measure != NO_INDEX)
            continue;
        double efficiency = roofline_of_region(profile, i).efficiency;
        double share = metrics_share(profile, row), lost = share * (1 - efficiency);
        if (efficiency < ROOFLINE_BINDS)
            losses_add(&survey->by_kind[FINDING_ROOF], i,
                       (struct loss){lost, lost, share * efficiency, .whole = share});
    }
}

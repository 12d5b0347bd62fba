#include "analyze/metrics/busiest_pipe.h"

#include "analyze/metrics/rates.h"

struct busiest_pipe busiest_pipe_find(const struct profile *profile, const struct row *row) {
    struct busiest_pipe busiest = {.measure = NO_INDEX};
    for (unsigned kind = 1; kind <= MOST_CORE_KINDS; kind++) {
        if (!(rates_kind_share(profile, row, kind) > 0))
            continue;
        struct row view = rates_kind_row(row, kind);
        busiest.partial |= isnan(rates_role_busy(profile, &view, ROLE_INBOUND)) ||
                           (isnan(rates_role_busy(profile, &view, ROLE_MAC)) &&
                            isnan(rates_role_busy(profile, &view, ROLE_VECTOR)));
        for (uint32_t i = 0; i < profile->measures.count; i++) {
            double use = rates_use(profile, &view, i);
            if (isnan(use))
                continue;
            busiest.next_use = fmax(busiest.next_use, fmin(use, busiest.use));
            if (use > busiest.use || busiest.measure == NO_INDEX) {
                busiest.measure = i;
                busiest.use = use;
            }
        }
    }
    return busiest;
}

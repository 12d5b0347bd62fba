#include "sim/targets/chimera/schedules.h"

#include <math.h>

double schedule_try(const struct schedule *schedule, struct kernel *kernel, struct plan *plan) {
    if (schedule->write(kernel, plan))
        return kernel_offer(kernel, plan);
    kernel_repeat(kernel, 0, 0);
    return INFINITY;
}

/* Calibrates some of a machine's settings to measured operators. */
#pragma once

#include "sim/fit/measurements.h"

struct fit_settings {
    size_t count;
    const char *keys[LIMIT_FITTED_SETTINGS]; /* dotted paths of numbers above 0 */
};

/* Changes the settings so that the measurements that are not held out have the least mean size of
 * log(predicted ÷ measured) near where they start. Gives each measurement's simulated seconds. */
bool fit_machine(struct machine *machine, const struct fit_settings *settings,
                 const struct measurements *measurements, double *seconds, struct error *error);

/* Finds losses in exec, stall and busy cycles. They are shares of the run's cycles on all cores. */
#pragma once

#include "analyze/findings/survey.h"

bool survey_cycles(struct survey *survey, struct error *error);

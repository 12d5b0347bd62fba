/* Finds losses in durations and the use of pipes. They are shares of the run's time. */
#pragma once

#include "analyze/findings/survey.h"

void survey_pipes(struct survey *survey);

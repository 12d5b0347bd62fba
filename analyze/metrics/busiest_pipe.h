#include "analyze/metrics/units.h"

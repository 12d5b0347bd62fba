/* The vendors' formats. */
#pragma once

#include "analyze/import/load.h"

extern const struct importer CHIMERA_JSON_IMPORTER, CHIMERA_LOG_IMPORTER, ASCEND_IMPORTER,
    GEM5_IMPORTER;

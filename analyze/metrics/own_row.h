/* A region's own figures: its row, less those of the regions inside it. */
#pragma once

#include "analyze/model/profile.h"

/* Start as all zero, use for any number of regions, and give back with free(own.tallies.items). */
bool own_row_start(struct row *own, const struct row *row, struct error *error);

/* No figure goes below zero, though a vendor's parts may hold more than their whole. */
void own_row_subtract(struct row *own, const struct row *part);

/* Both of the above, for a region and its children. */
bool own_row_of_region(struct row *own, const struct profile *profile, uint32_t region,
                       struct error *error);

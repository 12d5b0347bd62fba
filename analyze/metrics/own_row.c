#include "analyze/metrics/own_row.h"

#include <math.h>

bool own_row_start(struct row *own, const struct row *row, struct error *error) {
    struct tallies tallies = {own->tallies.items, .capacity = own->tallies.capacity};
    *own = *row;
    own->tallies = tallies;
    return tallies_add_all(&own->tallies, &row->tallies, error);
}

static void reduce(int64_t *count, int64_t part) {
    if (*count != UNKNOWN_COUNT && part != UNKNOWN_COUNT)
        *count -= MIN(*count, part);
}

void own_row_subtract(struct row *own, const struct row *part) {
    reduce(&own->cycles, part->cycles);
    reduce(&own->core_cycles, part->core_cycles);
    if (part->seconds > 0)
        own->seconds -= fmin(own->seconds, part->seconds);
    own->outlived |= part->outlived;
    for (uint32_t i = 0; i < part->tallies.count; i++) {
        tally_value *value = tallies_find(&own->tallies, part->tallies.items[i].measure);
        if (value)
            *value -= MIN(*value, part->tallies.items[i].value);
    }
}

bool own_row_of_region(struct row *own, const struct profile *profile, uint32_t region,
                       struct error *error) {
    const struct region *regions = profile->regions.items;
    if (!own_row_start(own, &regions[region].row, error))
        return false;
    for (uint32_t child = region + 1; child < regions[region].end; child = regions[child].end)
        own_row_subtract(own, &regions[child].row);
    return true;
}

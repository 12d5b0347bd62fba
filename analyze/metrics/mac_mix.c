#include "analyze/metrics/mac_mix.h"

const char *mac_mix_type_of(const struct measure *measure) {
    size_t prefix = sizeof AMOUNT_TYPED_MACS - 1;
    return measure->kind == EVENT_AMOUNT && strncmp(measure->name, AMOUNT_TYPED_MACS, prefix) == 0
               ? measure->name + prefix
               : NULL;
}

/* Returns the cycles that the MACs need. */
static double add_type(struct mac_mix *mix, struct mac_type type, double macs) {
    if (mix->count < MOST_MAC_TYPES)
        mix->types[mix->count++] = type;
    return macs / type.peak;
}

struct mac_mix mac_mix_of(const struct profile *profile, const struct row *row) {
    const struct machine *machine = &profile->machine;
    struct mac_mix mix; /* clearing its types would take most of the time */
    mix.macs =
        metrics_real(metrics_amount_of(profile, row, profile->common_amounts[AMOUNT_OF_MACS]));
    mix.peak = machine->macs_per_cycle;
    mix.count = 0;
    double typed = 0, cycles = 0;
    for (uint32_t i = 0; i < row->tallies.count; i++) {
        struct tally tally = row->tallies.items[i];
        const char *type = mac_mix_type_of(&profile->measures.items[tally.measure]);
        if (!type || tally.value <= 0)
            continue;
        typed += (double)tally.value;
        cycles += add_type(&mix, (struct mac_type){type, machine_mac_peak(machine, type)},
                           (double)tally.value);
    }
    if (mix.macs > typed)
        cycles += add_type(&mix, (struct mac_type){NULL, mix.peak}, mix.macs - typed);
    if (typed > 0) {
        mix.macs = fmax(mix.macs, typed);
        mix.peak = mix.count == 1 ? mix.types[0].peak : mix.macs / cycles;
    }
    return mix;
}

bool mac_mix_is_stated(const struct profile *profile) {
    for (size_t i = 0; i < profile->measures.count; i++)
        if (mac_mix_type_of(&profile->measures.items[i]))
            return true;
    return false;
}

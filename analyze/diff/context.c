#include "analyze/diff/context.h"

#include <string.h>

#include "analyze/model/settings.h"
#include "base/text/number.h"

static const char *const SIDE_WORDS[SIDES] = {"base", "new run"};

/* Durations are rounded, so clocks computed from them are equal within this fraction. */
static const double IMPLIED_CLOCK_ERROR = 1e-4;

/* An input that measures time states no clock, but one follows if it also gives cycles. */
static double clock_ghz(const struct profile *profile) {
    return profile->measures_time && profile_has_cycles(profile)
               ? (double)profile_total(profile)->cycles / profile_total(profile)->seconds / 1e9
               : profile->machine.clock_ghz;
}

static bool choose_between_clocks(struct diff *diff, struct error *error) {
    const struct profile *base = diff->profiles[SIDE_BASE], *new = diff->profiles[SIDE_NEW];
    double one = clock_ghz(base), other = clock_ghz(new);
    bool implied = base->measures_time || new->measures_time;
    bool differ = fabs(one - other) > (implied ? IMPLIED_CLOCK_ERROR * one : 0);
    diff->basis = differ ? BASIS_SECONDS : BASIS_CYCLES;
    if (differ)
        return notes_add(&diff->notes, error,
                         "The clocks differ (%g and %g GHz), so time is compared, not cycles.", one,
                         other);
    return profile_has_time(base) == profile_has_time(new) ||
           notes_add(&diff->notes, error, "The %s has no clock, so cycles are compared, not time.",
                     SIDE_WORDS[profile_has_time(base)]);
}

static bool choose_basis(struct diff *diff, struct error *error) {
    const struct profile *base = diff->profiles[SIDE_BASE], *new = diff->profiles[SIDE_NEW];
    if (profile_has_cycles(base) && profile_has_cycles(new))
        return choose_between_clocks(diff, error);
    diff->basis = profile_has_time(base) && profile_has_time(new) ? BASIS_SECONDS : BASIS_NONE;
    if (diff->basis == BASIS_SECONDS)
        return true;
    for (size_t side = 0; side < SIDES; side++)
        if (profile_has_cycles(diff->profiles[side]) && profile_has_time(diff->profiles[!side]))
            return FAIL(
                error,
                "%s gives only cycles and %s only time; give the clock with --set clock_ghz=GHZ",
                diff->profiles[side]->file, diff->profiles[!side]->file);
    return notes_add(&diff->notes, error, "%s gives neither cycles nor time to compare.",
                     (profile_has_cycles(base) || profile_has_time(base) ? new : base)->file);
}

static bool compare_cores(struct diff *diff, struct error *error) {
    int64_t base = diff->profiles[SIDE_BASE]->cores, new = diff->profiles[SIDE_NEW]->cores;
    diff->by_core_cycles = diff->basis == BASIS_CYCLES && base == new;
    return base == new || base <= 0 || new <= 0 ||
           notes_add(&diff->notes, error,
                     "Core cycles are summed over %s core%s in the base and %s in the new run.",
                     number_grouped(base).text, base == 1 ? "" : "s", number_grouped(new).text);
}

static bool find_counterparts(struct diff *diff, enum side side, struct error *error) {
    const struct profile *profile = diff->profiles[side];
    uint32_t *found = allocate(profile->measures.count, sizeof *found, error);
    for (size_t i = 0; found && i < profile->measures.count; i++)
        found[i] = profile_find_measure(diff->profiles[!side], profile->measures.items[i].kind,
                                        profile->measures.items[i].name);
    diff->counterparts[side] = found;
    return found != NULL;
}

/* "2MB" and "2097152" are the same size. */
static bool same_setting(const char *one, const char *other) {
    uint64_t bytes, other_bytes;
    return one && other &&
           (strcmp(one, other) == 0 ||
            (machine_parse_bytes(text_of(one), &bytes) &&
             machine_parse_bytes(text_of(other), &other_bytes) && bytes == other_bytes &&
             (strchr(one, 'B') || strchr(other, 'B'))));
}

static bool list_changes(struct setting_changes *changes, json_t *base, json_t *new,
                         struct error *error) {
    json_t **flat = changes->flat;
    if (!(flat[SIDE_BASE] = settings_flatten(base, error)) ||
        !(flat[SIDE_NEW] = settings_flatten(new, error)))
        return false;
    for (size_t side = 0; side < SIDES; side++) {
        const char *key;
        json_t *value;
        json_object_foreach (flat[side], key, value) {
            struct setting_change change = {.key = key};
            change.values[side] = json_string_value(value);
            change.values[!side] = json_string_value(json_object_get(flat[!side], key));
            bool listed = side == SIDE_NEW && change.values[SIDE_BASE];
            if (!listed && !same_setting(change.values[SIDE_BASE], change.values[SIDE_NEW]) &&
                !ARRAY_PUSH(changes, error, change))
                return false;
        }
    }
    return true;
}

static bool compare_settings(struct diff *diff, struct error *error) {
    json_t *base = diff->profiles[SIDE_BASE]->machine.json,
           *new = diff->profiles[SIDE_NEW]->machine.json;
    bool in_base = json_object_size(base), in_new = json_object_size(new);
    return in_base == in_new ? list_changes(&diff->settings, base, new, error)
                             : notes_add(&diff->notes, error,
                                         "The %s names no machine, so settings are not compared.",
                                         SIDE_WORDS[in_base]);
}

/* Each core has its own link to external memory, so more cores also bring more bandwidth. */
static bool compare_bandwidth(struct diff *diff, struct error *error) {
    const struct profile *base = diff->profiles[SIDE_BASE], *new = diff->profiles[SIDE_NEW];
    double before = profile_bandwidth(base).read, after = profile_bandwidth(new).read;
    double factor = after / before;
    if (base->machine.cores == new->machine.cores || !(fabs(factor - 1) > 1e-9))
        return true;
    const char *verb = fabs(factor - 2) < 1e-9     ? "doubles"
                       : fabs(factor - 0.5) < 1e-9 ? "halves"
                                                   : "changes";
    return notes_add(
        &diff->notes, error,
        "Each core has its own link, so the total external bandwidth also %s: %g → %g GB/s.", verb,
        before, after);
}

bool context_compare(struct diff *diff, struct error *error) {
    return choose_basis(diff, error) && compare_cores(diff, error) &&
           find_counterparts(diff, SIDE_BASE, error) && find_counterparts(diff, SIDE_NEW, error) &&
           compare_settings(diff, error) && compare_bandwidth(diff, error) &&
           list_changes(&diff->options, diff->profiles[SIDE_BASE]->options,
                        diff->profiles[SIDE_NEW]->options, error);
}

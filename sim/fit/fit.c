/* Damped Gauss-Newton steps on the logarithms of the settings, reweighted so that outliers count
 * little. A step needs a prediction for each setting, so steps use the planner's estimates, each
 * scaled to the last simulation of its operator. */
#include "sim/fit/fit.h"

#include <math.h>

enum { MOST = LIMIT_FITTED_SETTINGS, ROUNDS = 3, MOST_STEPS = 12, MOST_DAMPINGS = 6 };
static const double PROBE = 0.05;       /* the change in a logarithm that measures a slope */
static const double LONGEST_STEP = 0.5; /* likewise, in one step */
static const double NOISE = 0.03;       /* errors below this count as squares */
static const double LEAST_GAIN = 0.002; /* of the loss, for which another step is taken */

struct fit {
    struct machine *machine;
    const struct fit_settings *settings;
    const struct measurements *measurements;
    struct fused_operation *kernels;
    /* By measurement: log(predicted ÷ measured), and what that adds to log(estimated seconds). */
    double *errors, *offsets, *tried;
    double *slopes; /* of the errors: a row for each measurement, with a column for each setting */
    struct error *error;
};

/* Keeps four significant digits, or else a whole number. False if the machine takes neither. */
static bool set_value(struct machine *machine, const char *key, double value) {
    char real[32], whole[32];
    struct error ignored;
    snprintf(real, sizeof real, "%.4g", value);
    snprintf(whole, sizeof whole, "%.0f", fmax(value, 1));
    return machine_set_key(machine, text_of(key), text_of(real), &ignored) ||
           machine_set_key(machine, text_of(key), text_of(whole), &ignored);
}

/* A copy of the machine whose settings have moved by `step`, as far as it accepts them. */
static bool move(const struct fit *fit, const double *step, struct machine *moved) {
    machine_init(moved);
    if (!machine_copy(moved, fit->machine, fit->error))
        return false;
    for (size_t i = 0; i < fit->settings->count; i++) {
        const char *key = fit->settings->keys[i];
        for (int halved = 0; step[i] != 0 && halved < 4; halved++)
            if (set_value(moved, key,
                          machine_setting(fit->machine, key).number * exp(ldexp(step[i], -halved))))
                break;
    }
    return true;
}

/* Held-out measurements get no error. */
static bool estimate(const struct fit *fit, const struct machine *machine, double *errors) {
    const struct target *target = target_of(machine);
    struct workload trial;
    bool ok = workload_init(&trial, "", machine, (struct workload_options){0}, fit->error) &&
              (trial.lowering = target->open(&trial.program, fit->error));
    for (size_t i = 0; ok && i < fit->measurements->list.count; i++) {
        struct plan plan;
        errors[i] = 0;
        if (!fit->measurements->list.items[i].is_held_out &&
            (ok = target->plan(trial.lowering, &fit->kernels[i], &plan, fit->error)))
            errors[i] = log(plan.cycles / machine->clock_ghz) + fit->offsets[i];
    }
    workload_release(&trial);
    return ok;
}

static double loss_of(const struct fit *fit, const double *errors) {
    double sum = 0;
    for (size_t i = 0; i < fit->measurements->list.count; i++)
        sum += hypot(errors[i], NOISE) - NOISE;
    return sum;
}

static bool find_slopes(struct fit *fit) {
    for (size_t i = 0; i < fit->settings->count; i++) {
        const char *key = fit->settings->keys[i];
        double value = machine_setting(fit->machine, key).number, change = 0;
        /* A small whole number needs a longer probe, and one at its limit a probe downwards. */
        const double probes[] = {PROBE, log(1 + 1 / value), -PROBE};
        for (size_t probe = 0; change == 0 && probe < COUNT_OF(probes); probe++) {
            double step[MOST] = {0};
            step[i] = probes[probe];
            struct machine moved;
            bool ok = move(fit, step, &moved);
            change = log(machine_setting(&moved, key).number / value);
            ok = ok && (change == 0 || estimate(fit, &moved, fit->tried));
            machine_release(&moved);
            if (!ok)
                return false;
        }
        for (size_t j = 0; j < fit->measurements->list.count; j++) {
            double slope = change == 0 ? 0 : (fit->tried[j] - fit->errors[j]) / change;
            fit->slopes[j * fit->settings->count + i] = isfinite(slope) ? slope : 0;
        }
    }
    return true;
}

/* Solves the weighted normal equations by Gauss-Jordan elimination. Damping keeps pivots above 0.
 */
static void find_step(const struct fit *fit, double damping, double *step) {
    size_t count = fit->settings->count;
    double rows[MOST][MOST + 1] = {{0}};
    for (size_t k = 0; k < fit->measurements->list.count; k++) {
        const double *slopes = &fit->slopes[k * count];
        double weight = 1 / hypot(fit->errors[k], NOISE);
        for (size_t i = 0; i < count; i++)
            for (size_t j = 0; j <= count; j++)
                rows[i][j] += weight * slopes[i] * (j < count ? slopes[j] : -fit->errors[k]);
    }
    for (size_t i = 0; i < count; i++)
        rows[i][i] += damping * (rows[i][i] + 1);
    for (size_t pivot = 0; pivot < count; pivot++) {
        for (size_t i = 0; i < count; i++) {
            double factor = i == pivot ? 0 : rows[i][pivot] / rows[pivot][pivot];
            for (size_t j = 0; j <= count; j++)
                rows[i][j] -= factor * rows[pivot][j];
        }
    }

    for (size_t i = 0; i < count; i++)
        step[i] = fmax(fmin(rows[i][count] / rows[i][i], LONGEST_STEP), -LONGEST_STEP);
}

/* Takes the least damped step that lowers the loss, if there is one. */
static bool take_step(struct fit *fit, bool *gained) {
    double before = loss_of(fit, fit->errors);
    *gained = false;
    for (int i = 0; i < MOST_DAMPINGS; i++) {
        double step[MOST];
        struct machine moved;
        find_step(fit, 1e-3 * pow(8, i), step);
        bool ok = move(fit, step, &moved) && estimate(fit, &moved, fit->tried);
        if (ok && loss_of(fit, fit->tried) < before) {
            *gained = loss_of(fit, fit->tried) < before * (1 - LEAST_GAIN);
            memcpy(fit->errors, fit->tried, fit->measurements->list.count * sizeof *fit->errors);
            machine_release(fit->machine);
            *fit->machine = moved;
            return true;
        }
        machine_release(&moved);
        if (!ok)
            return false;
    }
    return true;
}

static bool simulate(struct fit *fit, double *seconds, bool with_held_out) {
    for (size_t i = 0; i < fit->measurements->list.count; i++)
        if ((with_held_out || !fit->measurements->list.items[i].is_held_out) &&
            !measurements_simulate(fit->measurements, i, fit->machine, &fit->kernels[i],
                                   &seconds[i], fit->error))
            return false;
    return true;
}

static bool run_round(struct fit *fit, const double *seconds) {
    if (!estimate(fit, fit->machine, fit->tried))
        return false;
    for (size_t i = 0; i < fit->measurements->list.count; i++) {
        const struct measurement *measured = &fit->measurements->list.items[i];
        fit->errors[i] = measured->is_held_out ? 0 : log(seconds[i] / measured->seconds);
        fit->offsets[i] += fit->errors[i] - fit->tried[i];
    }
    bool gained = true;
    for (int step = 0; gained && step < MOST_STEPS; step++)
        if (!find_slopes(fit) || !take_step(fit, &gained))
            return false;
    return true;
}

static bool check_settings(const struct machine *machine, const struct fit_settings *settings,
                           struct error *error) {
    for (size_t i = 0; i < settings->count; i++)
        if (!(machine_setting(machine, settings->keys[i]).number > 0))
            return FAIL(error,
                        "%.120s is not a number above 0 in this machine, so it cannot be fitted; "
                        "see the keys with 'qtrace machines NAME', or give it a start with --set",
                        settings->keys[i]);
    return !isnan(machine->clock_ghz) || FAIL(error, "the machine must give clock_ghz");
}

bool fit_machine(struct machine *machine, const struct fit_settings *settings,
                 const struct measurements *measurements, double *seconds, struct error *error) {
    size_t count = measurements->list.count;
    struct fit fit = {machine, settings, measurements, .error = error};
    if (!check_settings(machine, settings, error) ||
        !(fit.errors = allocate(count * (3 + settings->count), sizeof *fit.errors, error)))
        return false;
    fit.offsets = fit.errors + count;
    fit.tried = fit.offsets + count;
    fit.slopes = fit.tried + count;
    bool ok = (fit.kernels = allocate(count, sizeof *fit.kernels, error));
    for (int round = 0; ok && settings->count && round < ROUNDS; round++)
        ok = simulate(&fit, seconds, false) && run_round(&fit, seconds);
    ok = ok && simulate(&fit, seconds, true);
    free(fit.kernels);
    free(fit.errors);
    return ok;
}

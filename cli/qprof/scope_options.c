/* The options that pick a part of a timeline. */
#include "base/text/decimal.h"
#include "cli/qprof/inputs.h"

const struct option_spec FROM_OPTION = {
    "from", 0, "WHEN", "Start at this cycle, or at a time into the run, such as 1.5ms"};
const struct option_spec TO_OPTION = {"to", 0, "WHEN", "Stop just before this cycle or time"};
const struct option_spec CORE_OPTION = {"core", 0, "N[-M]", "Only this core, or these"};

static bool read_cycle_or_time(const struct arguments *arguments, const struct option_spec *spec,
                               uint64_t origin, double cycles_per_nanosecond, uint64_t *cycle,
                               struct error *error) {
    const char *given = arguments_text(arguments, spec, NULL);
    if (!given)
        return true;
    if (!strchr(given, '%') &&
        decimal_parse_count(text_trim(text_of(given)), '.', cycle) == DECIMAL_OK)
        return true;
    double nanoseconds = arguments_nanoseconds(given);
    if (isnan(nanoseconds))
        return FAIL(error, "--%s is '%s'; it must be a cycle, or a time such as 250us or 1.5ms",
                    spec->name, given);
    double cycles = round(nanoseconds * cycles_per_nanosecond);
    if (!(cycles < 0x1p64) || __builtin_add_overflow(origin, (uint64_t)cycles, cycle))
        *cycle = UINT64_MAX;
    return !isnan(cycles_per_nanosecond) ||
           FAIL(error, "--%s is a time, but the clock is not known; give a cycle", spec->name);
}

static bool read_cores(struct scope *scope, const struct arguments *arguments,
                       struct error *error) {
    const char *given = arguments_text(arguments, &CORE_OPTION, NULL);
    if (!given)
        return true;
    struct text text = text_of(given);
    uint64_t first = 0;
    bool ok = decimal_take_digits(&text, &first);
    uint64_t last = first;
    if (!ok || (text_take(&text, "-") && !decimal_take_digits(&text, &last)) || text.size > 0 ||
        first > last || last >= LIMIT_CORES)
        return FAIL(error, "--core is '%s'; it must be a core's number, or a range such as 0-3",
                    given);
    scope->first_core = (uint32_t)first;
    scope->last_core = (uint32_t)last;
    return true;
}

bool inputs_read_scope(struct inputs *inputs, uint64_t origin, double cycles_per_nanosecond,
                       struct error *error) {
    const struct arguments *arguments = inputs->arguments;
    struct scope *scope = &inputs->scope;
    *scope = WHOLE_SCOPE;
    scope->regions = inputs->regions;
    return read_cores(scope, arguments, error) &&
           read_cycle_or_time(arguments, &FROM_OPTION, origin, cycles_per_nanosecond, &scope->from,
                              error) &&
           read_cycle_or_time(arguments, &TO_OPTION, origin, cycles_per_nanosecond, &scope->to,
                              error) &&
           (scope->from < scope->to || FAIL(error, "--from must come before --to"));
}

bool inputs_read_trace_scope(struct inputs *inputs, struct error *error) {
    return inputs_read_scope(inputs, timeline_extent(&inputs->trace).first,
                             inputs->described.machine.clock_ghz, error);
}

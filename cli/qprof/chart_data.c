#include "cli/qprof/chart_data.h"

#include "cli/qprof/scope_options.h"

bool chart_data_load(struct chart_data *loaded, struct inputs *inputs,
                     const struct arguments *arguments, const char *const *paths, size_t count,
                     struct error *error) {
    if (!(count == SIDES ? comparison_load(&loaded->diff, inputs, paths, arguments, error)
                         : inputs_load(inputs, paths, count, error)))
        return false;
    loaded->input = (struct chart_input){.runs = inputs->runs.items,
                                         .count = count,
                                         .diff = count == SIDES ? &loaded->diff : NULL,
                                         .most_rows = CHART_DEFAULT_ROWS};
    return true;
}

bool chart_data_load_timeline(struct chart_data *loaded, struct inputs *inputs,
                              const struct arguments *arguments, struct error *error) {
    struct scope scope;
    loaded->input.timeline = &loaded->timeline;
    if (!inputs_open_trace(inputs, inputs->path, error))
        return false;
    inputs->described.cores = UNKNOWN_COUNT; /* the chart says how many it covers */
    return scope_options_load_trace(&scope, arguments, inputs, error) &&
           timeline_open(&loaded->timeline, &inputs->trace, &inputs->described, &scope, 0,
                         &inputs->load, error) &&
           chart_scan(&loaded->timeline, error) && inputs_note_losses(inputs, error);
}

void chart_data_release(struct chart_data *loaded) {
    diff_release(&loaded->diff);
    timeline_close(&loaded->timeline);
}

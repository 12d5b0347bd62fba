#include "cli/qprof/subject.h"

#include "cli/qprof/scope_options.h"

bool subject_load(struct loaded_subject *loaded, struct inputs *inputs,
                  const struct arguments *arguments, const char *const *paths, size_t count,
                  struct error *error) {
    if (!(count == SIDES ? comparison_load(&loaded->diff, inputs, paths, arguments, error)
                         : inputs_load(inputs, paths, count, error)))
        return false;
    loaded->subject = (struct subject){.runs = inputs->runs.items,
                                       .count = count,
                                       .diff = count == SIDES ? &loaded->diff : NULL,
                                       .most_rows = CHART_DEFAULT_ROWS};
    return true;
}

bool subject_load_timeline(struct loaded_subject *loaded, struct inputs *inputs,
                           const struct arguments *arguments, struct error *error) {
    struct scope scope;
    loaded->subject.timeline = &loaded->timeline;
    if (!inputs_open_trace(inputs, inputs->path, error))
        return false;
    inputs->described.cores = UNKNOWN_COUNT; /* the chart says how many it covers */
    return scope_options_load_trace(&scope, arguments, inputs, error) &&
           timeline_open(&loaded->timeline, &inputs->trace, &inputs->described, &scope, 0,
                         &inputs->load, error) &&
           chart_scan(&loaded->timeline, error) && inputs_note_losses(inputs, error);
}

void subject_release(struct loaded_subject *loaded) {
    diff_release(&loaded->diff);
    timeline_close(&loaded->timeline);
}

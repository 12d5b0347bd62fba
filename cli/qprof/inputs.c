#include "cli/qprof/inputs.h"

#include "cli/qprof/replay.h"
#include "cli/qprof/task_trace.h"

#include "analyze/import/trace/trace_profile.h"
#include "analyze/metrics/activity.h"
#include "analyze/sites/site_scan.h"
#include "format/trace/losses.h"

enum { DEFAULT_TOP = 60 };

const struct option_spec REGION_OPTION = {
    "region", 'r', "GLOB",
    "Only the regions whose name or path matches, and those inside them; may be repeated"};
const struct option_spec TOP_OPTION = {
    "top", 0, "N", "The most rows that a table shows, or 0 for all; by default 60, or fewer"};
const struct option_spec GROUP_BY_OPTION = {
    "group-by", 0, "name|type|shape",
    "Flat rows by kernel name, by operator type, or by type and shapes"};
const struct option_spec COUNTERS_OPTION = {
    "counters", 0, "[GLOB]", "Show the source's further figures: all, or those whose name matches"};
const struct option_spec MATCH_OPTION = {
    "match", 0, "name|order",
    "Pair regions by their path, as by default, or the innermost ones by their position"};
const struct option_spec JSON_OPTION = {"json", 0, NULL, "Print JSON, with every row"};
const struct option_spec CSV_OPTION = {"csv", 0, NULL, "Print CSV, with every row"};
const struct option_spec MARKDOWN_OPTION = {"markdown", 0, NULL,
                                            "Print Markdown, as for a pull request"};

static bool read_style(struct inputs *inputs, const struct arguments *arguments,
                       struct error *error) {
    static const struct option_spec *const STYLES[] = {[STYLE_JSON] = &JSON_OPTION,
                                                       [STYLE_CSV] = &CSV_OPTION,
                                                       [STYLE_MARKDOWN] = &MARKDOWN_OPTION};
    for (enum output_style style = STYLE_JSON; style < COUNT_OF(STYLES); style++) {
        if (!arguments_have(arguments, STYLES[style]))
            continue;
        if (inputs->style != STYLE_TABLE)
            return FAIL(error, "give --%s or --%s, not both", STYLES[inputs->style]->name,
                        STYLES[style]->name);
        inputs->style = style;
    }
    return true;
}

bool inputs_init(struct inputs *inputs, const struct arguments *arguments, struct error *error) {
    *inputs = (struct inputs){arguments, .top = DEFAULT_TOP, .stream = {.file = stdout}};
    machine_init(&inputs->machine);
    profile_init(&inputs->described);
    for (size_t i = 0; i < arguments->options.count; i++) {
        const struct given_option *given = &arguments->options.items[i];
        if (given->spec == &REGION_OPTION && !ARRAY_PUSH(&inputs->regions, error, given->value))
            return false;
    }
    unsigned grouping = 0;
    if (!read_style(inputs, arguments, error) ||
        !arguments_choice(arguments, &GROUP_BY_OPTION, &grouping, error) ||
        !arguments_rows(arguments, &TOP_OPTION, &inputs->top, error) ||
        !machine_options_threads(&inputs->load.threads, arguments, error) ||
        !machine_options_load(&inputs->machine, arguments, NULL, error) ||
        !machine_options_buckets(&inputs->buckets, arguments, error))
        return false;
    inputs->page = inputs->style == STYLE_MARKDOWN
                       ? (struct page){.stream = &inputs->stream, .format = PAGE_MARKDOWN}
                       : terminal_page(&inputs->stream);
    if (arguments_have(arguments, &COUNTERS_OPTION))
        inputs->counters = arguments_text(arguments, &COUNTERS_OPTION, "*");
    if (arguments_have(arguments, &GROUP_BY_OPTION))
        inputs->load.grouping = GROUP_BY_NAME + grouping;
    inputs->load.names_machine = arguments_have(arguments, &MACHINE_OPTION);
    inputs->load.machine = &inputs->machine;
    inputs->load.buckets = inputs->buckets;
    inputs->load.progress = progress_line_start(&inputs->progress, "reading");
    return true;
}

bool inputs_open(struct inputs *inputs, const char *path, struct error *error) {
    if (inputs->path == path)
        return true;
    inputs->path = path;
    source_close(&inputs->source);
    return source_open_streamed(&inputs->source, path, profile_can_stream, error);
}

static bool load_run(struct inputs *inputs, const char *path, struct error *error) {
    if (!ARRAY_PUSH(&inputs->runs, error, (struct run){.counters = inputs->counters}))
        return false;
    struct run *run = &inputs->runs.items[inputs->runs.count - 1];
    profile_init(&run->profile);
    progress_line_start(&inputs->progress, "reading");
    bool ok = inputs_open(inputs, path, error) &&
              profile_load(&run->profile, &inputs->source, &inputs->load, error) &&
              selection_init(&run->selection, &run->profile, &inputs->regions, error);
    progress_line_finish(&inputs->progress);
    return ok;
}

static bool check_counters(const struct inputs *inputs, struct error *error) {
    if (!inputs->counters || strcmp(inputs->counters, "*") == 0)
        return true;
    for (size_t i = 0; i < inputs->runs.count; i++) {
        const struct counters *counters = &inputs->runs.items[i].profile.counters;
        for (size_t k = 0; k < counters->list.count; k++)
            if (counter_matches(&counters->list.items[k], inputs->counters))
                return true;
    }
    return FAIL(error, "no counter's name matches '%s'; --counters alone lists them",
                inputs->counters);
}

bool inputs_load(struct inputs *inputs, const char *const *paths, size_t count,
                 struct error *error) {
    size_t picked = 0;
    for (size_t i = 0; i < count; i++) {
        if (!load_run(inputs, paths[i], error))
            return false;
        picked += inputs->runs.items[inputs->runs.count - 1].selection.count;
    }
    if (inputs->regions.count > 0 && picked == 0)
        return globs_refuse(&inputs->regions, "", error);
    return check_counters(inputs, error);
}

bool inputs_compare(struct inputs *inputs, const char *const *paths, size_t count,
                    struct error *error) {
    unsigned match = MATCH_NAME;
    if (count != SIDES)
        return inputs_load(inputs, paths, count, error);
    if (!arguments_choice(inputs->arguments, &MATCH_OPTION, &match, error) ||
        !inputs_load(inputs, paths, SIDES, error))
        return false;
    struct profile *base = &inputs->runs.items[SIDE_BASE].profile,
                   *new = &inputs->runs.items[SIDE_NEW].profile;
    if (!activity_make_comparable(base, new, error) ||
        !activity_make_comparable(new, base, error) ||
        !diff_init(&inputs->diff, base, new, match, &inputs->regions, error))
        return false;
    inputs->diff.counter_glob = inputs->counters;
    return true;
}

static bool open_trace(struct inputs *inputs, const char *path, bool needs_sites,
                       struct error *error) {
    struct trace *trace = &inputs->trace;
    return inputs_open(inputs, path, error) && trace_open(trace, &inputs->source, error) &&
           (!needs_sites || (replay_with_sites(trace, &inputs->source, inputs->load.threads,
                                               &inputs->progress, error) &&
                             site_profile_check(trace, error))) &&
           trace_profile_describe(&inputs->described, trace, &inputs->load, error);
}

bool inputs_open_any(struct inputs *inputs, const char *path, struct error *error) {
    return inputs_open(inputs, path, error) &&
           (trace_recognise(&inputs->source) || inputs_load(inputs, &path, 1, error));
}

static const struct profile *last_profile(const struct inputs *inputs) {
    return inputs->runs.count > 0 ? &inputs->runs.items[inputs->runs.count - 1].profile : NULL;
}

bool inputs_have_events(const struct inputs *inputs) {
    const struct profile *last = last_profile(inputs);
    return !last || last->has_events || profile_has_activity(last);
}

bool inputs_open_trace(struct inputs *inputs, const char *path, struct error *error) {
    const struct profile *last = last_profile(inputs);
    if (last && profile_has_activity(last))
        return task_trace_open(&inputs->trace, &inputs->source, &inputs->described, last, error);
    return open_trace(inputs, path, false, error);
}

bool inputs_note_losses(struct inputs *inputs, struct error *error) {
    progress_line_finish(&inputs->progress);
    return trace_note_losses(&inputs->trace, &inputs->described.notes, &inputs->described.complete,
                             error);
}

bool inputs_open_sites(struct inputs *inputs, struct error *error) {
    return open_trace(inputs, inputs->arguments->operands.items[0], true, error) &&
           inputs_read_trace_scope(inputs, error);
}

bool inputs_scan_sites(struct inputs *inputs, struct error *error) {
    if (!site_scan(&inputs->sites, &inputs->trace, &inputs->described, &inputs->scope,
                   &inputs->load, error))
        return false;
    inputs->described.cores = inputs->sites.cores;
    return inputs_note_losses(inputs, error);
}

bool inputs_scan_timeline(struct inputs *inputs, struct error *error) {
    if (!inputs_open_trace(inputs, inputs->path, error))
        return false;
    inputs->described.cores = UNKNOWN_COUNT; /* the chart says how many it covers */
    return inputs_read_trace_scope(inputs, error) &&
           timeline_open(&inputs->timeline, &inputs->trace, &inputs->described, &inputs->scope, 0,
                         &inputs->load, error) &&
           chart_scan(&inputs->timeline, error) && inputs_note_losses(inputs, error);
}

struct chart_input inputs_for_charts(const struct inputs *inputs, size_t most_rows) {
    return (struct chart_input){inputs->runs.items, inputs->runs.count,
                                .diff = inputs->runs.count == SIDES ? &inputs->diff : NULL,
                                .timeline = inputs->timeline.trace ? &inputs->timeline : NULL,
                                .most_rows = most_rows};
}

/* Returns whether the profile was complete. */
static bool finish_profile(struct profile *profile, bool ok) {
    bool complete = profile->complete;
    if (ok)
        terminal_notes(profile->file, &profile->notes);
    profile_release(profile);
    return complete;
}

enum exit_status inputs_finish(struct inputs *inputs, bool ok, struct error *error) {
    progress_line_finish(&inputs->progress);
    ok = stream_close(&inputs->stream, ok, error);
    diff_release(&inputs->diff);
    site_profile_release(&inputs->sites);
    timeline_close(&inputs->timeline);
    bool complete = finish_profile(&inputs->described, ok);
    for (size_t i = 0; i < inputs->runs.count; i++) {
        complete &= finish_profile(&inputs->runs.items[i].profile, ok);
        selection_release(&inputs->runs.items[i].selection);
    }
    trace_close(&inputs->trace);
    source_close(&inputs->source);
    machine_release(&inputs->machine);
    free(inputs->runs.items);
    free(inputs->regions.items);
    free(inputs->buckets);
    return !ok ? STATUS_FAILED : complete ? STATUS_DONE : STATUS_INCOMPLETE;
}

enum exit_status inputs_run(const struct arguments *arguments, struct error *error) {
    struct inputs inputs;
    bool ok = inputs_init(&inputs, arguments, error) && arguments->command->work(&inputs, error);
    return inputs_finish(&inputs, ok, error);
}

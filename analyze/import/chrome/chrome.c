/* Chrome trace JSON, as PyTorch's profiler and many other programs write it. chrome_trace.h reads
 * it, chrome_nesting.h relates its slices, and chrome_regions.h fills the profile. */
#include "analyze/import/chrome/chrome_regions.h"
#include "analyze/import/importer.h"
#include "base/text/number.h"

#define EVENTS_KEY "\"traceEvents\""

static bool recognise(const struct source *source) {
    const char *start = source->head + strspn(source->head, "\xEF\xBB\xBF \t\r\n");
    if (*start == '[')
        return start[1 + strspn(start + 1, " \t\r\n")] == '{' && strstr(start, "\"ph\"");
    /* A large job's list of ranks can push the events out of the head. */
    return *start == '{' && (strstr(start, EVENTS_KEY) || strstr(start, "\"deviceProperties\""));
}

static bool note_count(struct profile *profile, uint64_t count, const char *what,
                       struct error *error) {
    return count == 0 ||
           notes_add(&profile->notes, error, "%s: %s", what, number_unsigned(count).text);
}

static bool note_unknown(struct profile *profile, const struct chrome_trace *trace,
                         const struct chrome_nesting *nesting, struct error *error) {
    for (size_t i = 0; i < trace->labels.count; i++) {
        const struct chrome_label *label = &trace->labels.items[i];
        if (nesting->rules[i]->role == SLICE_UNKNOWN)
            return notes_add(&profile->notes, error,
                             "slices of kinds that are not known, such as '%.*s', are left out: %s",
                             TEXT_SHOWN(text_of(*label->category ? label->category : label->name)),
                             number_unsigned(nesting->counts[SLICE_UNKNOWN]).text);
    }
    return true;
}

static bool note_losses(struct profile *profile, const struct chrome_trace *trace,
                        const struct chrome_nesting *nesting, struct error *error) {
    bool is_cut = trace->ending == ENDING_CUT ||
                  (trace->ending == ENDING_OPEN_ARRAY && !nesting->producer->may_stay_open);
    profile->complete =
        !is_cut && !trace->says_incomplete && !trace->untimed && !trace->never_ended;
    return (!is_cut || notes_add(&profile->notes, error,
                                 "the file is cut short; these figures are of the events before "
                                 "the cut, which need not be the earliest")) &&
           (!trace->says_incomplete ||
            notes_add(&profile->notes, error, "the trace says that it is incomplete")) &&
           note_count(profile, trace->untimed,
                      "events without a usable time or duration are left out", error) &&
           note_count(profile, trace->never_ended,
                      "slices that never end are taken to last until the trace does", error) &&
           note_count(profile, trace->never_begun, "ends without a beginning are left out",
                      error) &&
           note_count(profile, trace->asynchronous,
                      "asynchronous slices lie on no thread, and are left out", error) &&
           note_unknown(profile, trace, nesting, error);
}

static bool note_host_times(struct profile *profile, const struct chrome_nesting *nesting,
                            struct error *error) {
    return nesting->has_tasks ||
           ((!nesting->producer->device ||
             notes_add(&profile->notes, error,
                       "the trace has no kernels, so times are those of the host")) &&
            (nesting->host_threads == 1 ||
             notes_add(&profile->notes, error,
                       "regions add up the time of %s threads, and so may exceed the run",
                       number_unsigned(nesting->host_threads).text)));
}

static bool fill(struct profile *profile, const struct chrome_trace *trace,
                 const struct chrome_nesting *nesting, struct error *error) {
    if (trace->slices.count == 0)
        return FAIL(error, "%s",
                    trace->ending == ENDING_CUT
                        ? "the file is cut short before its first slice"
                        : "the trace has no slices (events with \"ph\" X, or B and E) to add up");
    profile->format = nesting->producer->format;
    profile->measures_time = true;
    profile->rank = trace->rank;
    bool ok = note_losses(profile, trace, nesting, error) &&
              note_host_times(profile, nesting, error) &&
              chrome_fill_regions(profile, trace, nesting, error);
    profile->regions_are_kernels = nesting->has_tasks;
    profile->regions_unordered = nesting->has_tasks || profile->is_grouped;
    for (size_t i = 0; i < profile->regions.count; i++)
        profile->regions_unordered &= profile->regions.items[i].depth <= 0;
    return ok;
}

static bool read_trace(struct profile *profile, const struct source *source,
                       const struct load_options *options, struct error *error) {
    struct chrome_trace trace;
    struct chrome_nesting nesting = {0};
    bool ok =
        chrome_trace_read(&trace, source, chrome_flow_leads_to_task, options->progress, error) &&
        load_context(profile, options, NULL, NULL, error) &&
        ((chrome_nest(&nesting, &trace, error) && fill(profile, &trace, &nesting, error) &&
          load_device(profile, options, error)) ||
         FAIL_AT(error, "%s", source->name));
    chrome_nesting_release(&nesting);
    chrome_trace_release(&trace);
    return ok;
}

const struct importer CHROME_IMPORTER = {
    "chrome", "Chrome trace", recognise, .mark = EVENTS_KEY, .streams = true, .read = read_trace,
};

#include "report/summarize/findings.h"

#include "analyze/findings/findings.h"
#include "analyze/metrics/verdict.h"
#include "base/text/number.h"

/* A finding as it is being worded. */
struct wording {
    const struct run *run;
    const struct finding *finding;
    struct buffer sentence, step;
};

static const char *const BUCKET_ADVICE[BUCKETS] = {
    [BUCKET_COMPUTE] = "put independent work between each result and its use",
    [BUCKET_MAC] = "give the MAC array longer runs of work",
    [BUCKET_DATA_ARRAY] = "move less data inside the array, or move it earlier",
    [BUCKET_DATA_OCM] = "start on-chip transfers earlier, and reuse what is loaded",
    [BUCKET_DATA_EXTERNAL] = "ask for data earlier, and make fewer trips to memory",
    [BUCKET_OTHER] = "find the code that causes it, and give the core other work meanwhile",
};

static const char *const ROLE_ADVICE[ROLES] = {
    [ROLE_INBOUND] = "load fewer bytes: fuse operators, reuse tiles or narrow the types",
    [ROLE_OUTBOUND] = "store fewer bytes: fuse operators, or narrow the types",
    [ROLE_MAC] = "only fewer or narrower multiplications will help",
    [ROLE_VECTOR] = "use fewer vector instructions, or narrower types",
    [ROLE_OTHER] = "take work off that pipe: use larger tiles, and hoist work out of loops",
};

static void name_region(struct wording *wording, bool starts_sentence) {
    const struct profile *profile = &wording->run->profile;
    uint32_t region = wording->finding->region;
    bool innermost = region_is_innermost(profile, region);
    if (region == WHOLE_RUN) {
        buffer_printf(&wording->sentence, "%she %s", starts_sentence ? "T" : "t",
                      innermost ? "run" : "code outside any region");
        return;
    }
    profile_path(profile, region, &wording->sentence);
    buffer_append_text(&wording->sentence, innermost ? "" : " (outside its inner regions)");
}

/* Starts the sentence with the region, or with how many there are, and a verb that agrees. */
static void start(struct wording *wording, const char *verb) {
    if (wording->finding->alone)
        name_region(wording, true);
    else
        buffer_printf(&wording->sentence, "%s regions",
                      number_grouped((int64_t)wording->finding->regions).text);
    buffer_printf(&wording->sentence, " %s%s ", verb, wording->finding->alone ? "s" : "");
}

static const char *its(const struct wording *wording) {
    return wording->finding->alone ? "its" : "their";
}

static const char *scope_words(const struct wording *wording) {
    return wording->run->selection.filtered ? "these regions'" : "the run's";
}

/* The bound is rounded up, so that it stays one. */
static void finish(struct wording *wording, const char *remedy) {
    const struct finding *finding = wording->finding;
    if (!finding->alone && finding->region != WHOLE_RUN) {
        buffer_append_text(&wording->sentence, ", led by ");
        name_region(wording, false);
        buffer_printf(&wording->sentence, " (%s of the loss)",
                      number_rough_percent(finding->region_part).text);
    }
    if (isfinite(finding->speedup))
        buffer_printf(&wording->sentence, "; %s the run is %s %s× faster", remedy,
                      finding->kind == FINDING_IDLE_PIPES ? "about" : "at most",
                      number_fixed(ceil(100 * finding->speedup - 1e-9) / 100, 2).text);
    buffer_append_text(&wording->sentence, ".");
}

static const char *advise_on_stall(const struct finding *finding) {
    const struct meaning *meaning = &finding->measure->meaning;
    if (finding->saturated)
        return "move fewer bytes or add bandwidth, since bandwidth is what binds there";
    return meaning->advice ? meaning->advice : BUCKET_ADVICE[meaning->bucket];
}

static void word_stall(struct wording *wording) {
    const struct measure *measure = wording->finding->measure;
    if (wording->finding->alone)
        start(wording, "wait");
    else
        buffer_append_text(&wording->sentence, wording->run->selection.filtered
                                                   ? "These regions wait "
                                                   : "The run waits ");
    if (measure->meaning.waits_on)
        buffer_printf(&wording->sentence, "on %s (%s)", measure->meaning.waits_on, measure->name);
    else
        buffer_printf(&wording->sentence, "on %s", measure->name);
    buffer_printf(&wording->sentence, " for %s of %s cycles",
                  number_rough_percent(wording->finding->figure).text,
                  wording->run->selection.filtered ? its(wording) : "its");
    finish(wording, "without that wait");
    buffer_append_text(&wording->step, advise_on_stall(wording->finding));
}

static void word_overlap(struct wording *wording) {
    start(wording, "wait");
    buffer_printf(&wording->sentence, "through %s of %s external transfers instead of working",
                  number_rough_percent(wording->finding->figure).text, its(wording));
    finish(wording, "with full overlap");
    buffer_append_text(&wording->step,
                       "double-buffer, so that the next tile moves while this one is worked on");
}

static void word_imbalance(struct wording *wording) {
    const struct finding *finding = wording->finding;
    buffer_printf(&wording->sentence, "Imbalance leaves cores idle for %s of ",
                  number_rough_percent(finding->figure).text);
    if (wording->finding->alone) {
        buffer_append_text(&wording->sentence, "the cycles of ");
        name_region(wording, false);
    } else {
        buffer_printf(&wording->sentence, "%s cycles", scope_words(wording));
    }
    finish(wording, "with the work spread evenly");
    buffer_append_text(&wording->step, "split along a dimension that the cores divide evenly; "
                                       "--per-core shows who waits");
}

static void word_mac_use(struct wording *wording) {
    const struct finding *finding = wording->finding;
    if (isnan(finding->detail)) {
        start(wording, "keep");
        buffer_printf(&wording->sentence, "the MAC array at work for only about %s of %s cycles",
                      number_rough_percent(finding->figure).text, its(wording));
    } else {
        start(wording, "use");
        buffer_printf(&wording->sentence, "only %s of the MAC array's peak",
                      number_rough_percent(finding->detail).text);
    }
    finish(wording, isnan(finding->detail)    ? "with the array never idle"
                    : wording->finding->alone ? "at its roof"
                                              : "at their roofs");
    if (finding->padding > 0)
        buffer_printf(
            &wording->step,
            "choose shapes or a mapping that fill the array, since %s of its work is padding%s",
            number_rough_percent(finding->padding).text,
            mac_mix_is_stated(&wording->run->profile) ? "" : ", if its operands have 8 bits");
    else
        buffer_append_text(
            &wording->step,
            "overlap transfers and other work with the MACs; 'qprof roofline' rates each region");
}

static void word_vector(struct wording *wording) {
    start(wording, "take");
    buffer_printf(&wording->sentence, "%s of the run's cycles, with vector work as %s largest part",
                  number_rough_percent(wording->finding->figure).text, its(wording));
    finish(wording, "with nothing but MACs left there");
    buffer_append_text(&wording->step,
                       "use fewer vector instructions an element, as a cheaper approximation or a "
                       "lookup table does, or overlap them with MACs");
}

static void word_pipe(struct wording *wording) {
    const struct finding *finding = wording->finding;
    start(wording, "keep");
    buffer_printf(&wording->sentence, "the %s pipe busy for %s of %s cycles, and the next for %s",
                  finding->measure->name, number_rough_percent(finding->figure).text, its(wording),
                  number_rough_percent(finding->detail).text);
    finish(wording, "with that pipe no busier than the next");
    buffer_append_text(&wording->step, ROLE_ADVICE[finding->measure->meaning.role]);
}

static void word_idle_pipes(struct wording *wording) {
    start(wording, "keep");
    buffer_printf(&wording->sentence, "even %s busiest pipe at work for only %s of %s cycles",
                  its(wording), number_rough_percent(wording->finding->figure).text, its(wording));
    finish(wording, "with that pipe never idle");
    buffer_append_text(&wording->step,
                       "double-buffer, so that the pipes work side by side, or fuse short tasks");
}

static void word_longest(struct wording *wording) {
    const struct finding *finding = wording->finding;
    int64_t calls = wording->run->profile.regions.items[finding->region].row.calls;
    start(wording, "take");
    buffer_printf(&wording->sentence, "%s of the run's time, in %s call%s",
                  number_rough_percent(finding->stake).text, number_grouped(calls).text,
                  calls == 1 ? "" : "s");
    finish(wording, "without it");
    buffer_append_text(&wording->step, "start there, as nothing else takes as long");
}

static const struct {
    const char *key;
    void (*word)(struct wording *wording);
} KINDS[FINDING_KINDS] = {
    [FINDING_STALL] = {"stall", word_stall},
    [FINDING_OVERLAP] = {"overlap", word_overlap},
    [FINDING_IMBALANCE] = {"imbalance", word_imbalance},
    [FINDING_MAC_USE] = {"mac_use", word_mac_use},
    [FINDING_VECTOR] = {"vector", word_vector},
    [FINDING_PIPE] = {"pipe", word_pipe},
    [FINDING_IDLE_PIPES] = {"idle_pipes", word_idle_pipes},
    [FINDING_LONGEST] = {"longest", word_longest},
};

static struct wording word(const struct run *run, const struct finding *finding) {
    struct wording wording = {.run = run, .finding = finding};
    KINDS[finding->kind].word(&wording);
    return wording;
}

static void release(struct wording *wording, struct stream *stream) {
    stream_release_text(stream, &wording->sentence);
    stream_release_text(stream, &wording->step);
}

bool findings_print(struct page *page, const struct run *run, struct error *error) {
    struct findings findings;
    if (!findings_find(&findings, &run->profile, &run->selection, error))
        return false;
    if (findings.count > 0)
        page_heading(page, "Findings%s", run->profile.complete ? "" : ", in what could be read");
    for (size_t i = 0; i < findings.count; i++) {
        struct wording wording = word(run, &findings.items[i]);
        struct buffer next = {0};
        buffer_printf(&next, "Next: %s.", buffer_text(&wording.step));
        page_item(page, i + 1, buffer_text(&wording.sentence), buffer_text(&next));
        stream_release_text(page->stream, &next);
        release(&wording, page->stream);
    }
    return true;
}

static void put_finding(struct json_writer *json, const struct run *run,
                        const struct finding *finding) {
    struct wording wording = word(run, finding);
    struct buffer path = {0};
    profile_path(&run->profile, finding->region, &path);
    json_open_object(json, NULL);
    json_put_text(json, "kind", KINDS[finding->kind].key);
    json_put_text(json, "name", finding->measure ? finding->measure->name : NULL);
    json_put_text(json, "path", buffer_text(&path));
    json_put_count(json, "regions", (int64_t)finding->regions);
    json_put_number(json, "share", finding->share);
    const struct region *region = &run->profile.regions.items[finding->region];
    json_put_text(json, "verdict", verdict_key(verdict_of(&run->profile, region, &region->row)));
    json_put_number(json, "core_cycles", finding->cycles);
    json_put_number(json, "speedup", finding->speedup);
    json_put_text(json, "text", buffer_text(&wording.sentence));
    json_put_text(json, "next_step", buffer_text(&wording.step));
    json_close_object(json);
    stream_release_text(json->stream, &path);
    release(&wording, json->stream);
}

void findings_json(struct json_writer *json, const struct run *run) {
    struct findings findings;
    struct error ignored;
    json->stream->buffer.failed |=
        !findings_find(&findings, &run->profile, &run->selection, &ignored);
    json_open_list(json, "findings");
    for (size_t i = 0; i < findings.count; i++)
        put_finding(json, run, &findings.items[i]);
    json_close_list(json);
}

#include "analyze/findings/kinds.h"

#include "analyze/findings/devices.h"
#include "analyze/findings/flows.h"
#include "analyze/metrics/mac_mix.h"
#include "analyze/metrics/metrics.h"
#include "base/text/number.h"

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

static void append_region(struct finding_text *text, bool starts_sentence) {
    const struct profile *profile = text->profile;
    uint32_t region = text->finding->region;
    bool innermost = region_is_innermost(profile, region);
    if (region == WHOLE_RUN) {
        buffer_printf(&text->sentence, "%she %s", starts_sentence ? "T" : "t",
                      innermost ? "run" : "code outside any region");
        return;
    }
    profile_short_path(profile, region, SHORT_PATH_BYTES, &text->sentence);
    buffer_append_text(&text->sentence, innermost ? "" : " (outside its inner regions)");
}

/* Starts the sentence with the region, or with how many there are, and a verb that agrees. */
static void append_subject(struct finding_text *text, const char *verb) {
    if (text->finding->one_region)
        append_region(text, true);
    else
        buffer_printf(&text->sentence, "%s regions",
                      number_grouped((int64_t)text->finding->regions).text);
    buffer_printf(&text->sentence, " %s%s ", verb, text->finding->one_region ? "s" : "");
}

static const char *its(const struct finding_text *text) {
    return text->finding->one_region ? "its" : "their";
}

static const char *advise_on_stall(const struct finding *finding) {
    const struct meaning *meaning = &finding->measure->meaning;
    if (finding->detail > finding->figure / 2)
        return "move fewer bytes or add bandwidth, since bandwidth is what binds there";
    return meaning->advice ? meaning->advice : BUCKET_ADVICE[meaning->bucket];
}

static const char *describe_stall(struct finding_text *text) {
    const struct measure *measure = text->finding->measure;
    if (text->finding->one_region)
        append_subject(text, "wait");
    else
        buffer_append_text(&text->sentence,
                           text->filtered ? "These regions wait " : "The run waits ");
    if (measure->meaning.waits_on)
        buffer_printf(&text->sentence, "on %s (%s)", measure->meaning.waits_on, measure->name);
    else
        buffer_printf(&text->sentence, "on %s", measure->name);
    buffer_printf(&text->sentence, " for %s of %s cycles",
                  number_rough_percent(text->finding->figure).text,
                  text->filtered ? its(text) : "its");
    buffer_append_text(&text->next_step, advise_on_stall(text->finding));
    return "without that wait";
}

static const char *describe_overlap(struct finding_text *text) {
    append_subject(text, "wait");
    buffer_printf(&text->sentence, "through %s of %s external transfers instead of working",
                  number_rough_percent(text->finding->figure).text, its(text));
    return "with full overlap";
}

static const char *describe_imbalance(struct finding_text *text) {
    const struct finding *finding = text->finding;
    buffer_printf(&text->sentence, "Imbalance leaves cores idle for %s of ",
                  number_rough_percent(finding->figure).text);
    if (text->finding->one_region) {
        buffer_append_text(&text->sentence, "the cycles of ");
        append_region(text, false);
    } else {
        buffer_printf(&text->sentence, "%s cycles",
                      text->filtered ? "these regions'" : "the run's");
    }
    return "with the work spread evenly";
}

static const char *describe_mac_use(struct finding_text *text) {
    const struct finding *finding = text->finding;
    if (isnan(finding->detail)) {
        append_subject(text, "keep");
        buffer_printf(&text->sentence, "the MAC array at work for only about %s of %s cycles",
                      number_rough_percent(finding->figure).text, its(text));
    } else {
        append_subject(text, "use");
        buffer_printf(&text->sentence, "only %s of the MAC array's peak",
                      number_rough_percent(finding->detail).text);
    }
    /* Padding is named once it costs half as much as the array's idle cycles do. */
    double padding = finding->figure - finding->detail;
    if (padding > (1 - finding->figure) / 2)
        buffer_printf(
            &text->next_step,
            "choose shapes or a mapping that fill the array, since %s of its work is padding%s",
            number_rough_percent(padding / finding->figure).text,
            mac_mix_is_stated(text->profile) ? "" : ", if its operands have 8 bits");
    return isnan(finding->detail)      ? "with the array never idle"
           : text->finding->one_region ? "at its roof"
                                       : "at their roofs";
}

static const char *describe_wide_types(struct finding_text *text) {
    const struct finding *finding = text->finding;
    append_subject(text, "spend");
    buffer_printf(
        &text->sentence,
        "%s of %s cycles on extra passes of the MAC array, since types wider than 8 bits "
        "make a MAC take %s passes",
        number_rough_percent(finding->figure).text, its(text),
        number_figure(round(10 * finding->detail / (finding->detail - finding->figure)) / 10).text);
    return "with one pass for each";
}

static const char *describe_vector(struct finding_text *text) {
    append_subject(text, "take");
    buffer_printf(&text->sentence, "%s of the run's cycles, with vector work as %s largest part",
                  number_rough_percent(text->finding->figure).text, its(text));
    return "with nothing but MACs left there";
}

static const char *describe_pipe(struct finding_text *text) {
    const struct finding *finding = text->finding;
    append_subject(text, "keep");
    buffer_printf(&text->sentence, "the %s pipe busy for %s of %s cycles", finding->measure->name,
                  number_rough_percent(finding->figure).text, its(text));
    buffer_append_text(&text->next_step, ROLE_ADVICE[finding->measure->meaning.role]);
    /* The file lacks some pipes, so the next busiest is not known. */
    if (isnan(finding->detail))
        return "without that work";
    buffer_printf(&text->sentence, ", and the next for %s",
                  number_rough_percent(finding->detail).text);
    return "with that pipe no busier than the next";
}

static const char *describe_idle_pipes(struct finding_text *text) {
    append_subject(text, "keep");
    buffer_printf(&text->sentence, "even %s busiest pipe at work for only %s of %s cycles",
                  its(text), number_rough_percent(text->finding->figure).text, its(text));
    return "with that pipe never idle";
}

static const char *describe_roof(struct finding_text *text) {
    append_subject(text, "attain");
    buffer_printf(&text->sentence, "only about %s of %s roof, going by %s shapes",
                  number_rough_percent(text->finding->figure).text, its(text), its(text));
    return "at the roof";
}

static const char *describe_longest(struct finding_text *text) {
    const struct finding *finding = text->finding;
    int64_t calls = text->profile->regions.items[finding->region].row.calls;
    append_subject(text, "take");
    buffer_printf(&text->sentence, "%s of the run's time, in %s call%s",
                  number_rough_percent(finding->lost).text, number_grouped(calls).text,
                  calls == 1 ? "" : "s");
    return "without it";
}

const struct finding_rule FINDING_RULES[FINDING_KINDS] = {
    [FINDING_STALL] = {.key = "stall",
                       .describe = describe_stall,
                       .whole = OF_SURVEYED_CYCLES,
                       .share_of_core_cycles = true},
    [FINDING_OVERLAP] =
        {.key = "overlap",
         .describe = describe_overlap,
         .next_step = "double-buffer, so that the next tile moves while this one is worked on"},
    [FINDING_IMBALANCE] = {.key = "imbalance",
                           .describe = describe_imbalance,
                           .whole = OF_SURVEYED_AND_IDLE_CYCLES,
                           .is_idle_time = true,
                           .next_step = "split along a dimension that the cores divide evenly; "
                                        "--per-core shows who waits"},
    [FINDING_MAC_USE] =
        {.key = "mac_use",
         .describe = describe_mac_use,
         .next_step =
             "overlap transfers and other work with the MACs; 'qprof roofline' rates each region"},
    [FINDING_WIDE_TYPES] =
        {.key = "wide_types",
         .describe = describe_wide_types,
         .next_step =
             "quantise both operands to 8 bits; 'qtrace record --dtype int8' shows the gain"},
    [FINDING_VECTOR] =
        {.key = "vector",
         .describe = describe_vector,
         .whole = OF_THE_RUN,
         .next_step = "use fewer vector instructions an element, as a cheaper approximation or a "
                      "lookup table does, or overlap them with MACs"},
    [FINDING_PIPE] = {.key = "pipe", .describe = describe_pipe},
    [FINDING_IDLE_PIPES] =
        {.key = "idle_pipes",
         .describe = describe_idle_pipes,
         .estimated_speedup = true,
         .next_step = "double-buffer, so that the pipes work side by side, or fuse short tasks"},
    [FINDING_ROOF] = {.key = "roof",
                      .describe = describe_roof,
                      .next_step = "give each call more work, by larger batches or by fusing; "
                                   "'qprof roofline --group-by shape' rates each shape"},
    [FINDING_LONGEST] = {.key = "longest",
                         .describe = describe_longest,
                         .worst_region_only = true,
                         .next_step = "make it faster or call it less often"},
    [FINDING_IDLE] = {.key = "idle", .describe = describe_idle},
    [FINDING_EXPOSED_COMMUNICATION] =
        {.key = "exposed_communication",
         .describe = describe_exposed_communication,
         .next_step = "start collectives earlier, beside compute, or send fewer bytes; summarize "
                      "all ranks together to see whether one is late"},
    [FINDING_COPIES] =
        {.key = "copies",
         .describe = describe_copies,
         .next_step = "keep data on the device, or copy from pinned memory on another stream"},
    [FINDING_PRODUCER] = {.key = "producer",
                          .describe = describe_producer,
                          .estimated_speedup = true,
                          .next_step = "speed up the producer, or have it hand over smaller pieces "
                                       "sooner; 'qprof export' draws each flow"},
    [FINDING_STRAGGLER] =
        {.key = "straggler",
         .describe = describe_straggler,
         .estimated_speedup = true,
         .next_step = "'qprof diff' another rank with that one, to see what it does for longer"},
};

/* The speedup is rounded up, so that it remains an upper bound. Over several devices it is only an
 * estimate, since a loss on one of them may hold up all. */
void finding_describe(struct finding_text *text) {
    const struct finding *finding = text->finding;
    const struct finding_rule *rule = &FINDING_RULES[finding->kind];
    const char *remedy = rule->describe(text);
    if (text->next_step.size == 0 && rule->next_step)
        buffer_append_text(&text->next_step, rule->next_step);
    if (!finding->one_region && finding->region != WHOLE_RUN) {
        buffer_append_text(&text->sentence, ", led by ");
        append_region(text, false);
        buffer_printf(&text->sentence, " (%s of the loss)",
                      number_rough_percent(finding->region_part).text);
    }
    if (isfinite(finding->speedup))
        buffer_printf(&text->sentence, "; %s the run is %s %s× faster", remedy,
                      rule->estimated_speedup || text->profile->tasks.devices.list.count > 1
                          ? "about"
                          : "at most",
                      number_fixed(ceil(100 * finding->speedup - 1e-9) / 100, 2).text);
    buffer_append_text(&text->sentence, ".");
}

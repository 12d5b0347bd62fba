#include "report/summarize/findings.h"

#include "analyze/findings/findings.h"
#include "analyze/metrics/verdict.h"

static struct finding_text describe(const struct run *run, const struct finding *finding) {
    struct finding_text text = {
        .profile = &run->profile, .filtered = run->selection.filtered, .finding = finding};
    finding_describe(&text);
    return text;
}

static void release(struct finding_text *text, struct stream *stream) {
    stream_release_text(stream, &text->sentence);
    stream_release_text(stream, &text->next_step);
}

bool findings_straggler(struct straggler *straggler, const struct run *runs, size_t count,
                        struct error *error) {
    ARRAY(const struct profile *) profiles = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = ARRAY_PUSH(&profiles, error, &runs[i].profile);
    ok = ok && straggler_find(straggler, profiles.items, count, error);
    free(profiles.items);
    return ok;
}

bool findings_print(struct page *page, const struct run *runs, size_t count, struct error *error) {
    struct straggler straggler;
    if (!findings_straggler(&straggler, runs, count, error))
        return false;
    const struct run *run = runs;
    while (straggler.profile && straggler.profile != &run->profile)
        run++;
    struct findings findings = {0};
    if ((count == 1 || straggler.profile) &&
        !findings_find(&findings, &run->profile, &run->selection, &straggler, error))
        return false;
    if (count > 1)
        findings.count = findings.items[0].kind == FINDING_STRAGGLER;
    if (findings.count > 0)
        page_heading(page, "Findings%s", run->profile.complete ? "" : ", in what could be read");
    for (size_t i = 0; i < findings.count; i++) {
        struct finding_text text = describe(run, &findings.items[i]);
        struct buffer next = {0};
        buffer_printf(&next, "Next: %s.", buffer_text(&text.next_step));
        page_item(page, i + 1, buffer_text(&text.sentence), buffer_text(&next));
        stream_release_text(page->stream, &next);
        release(&text, page->stream);
    }
    return true;
}

static void put_finding(struct json_writer *json, const struct run *run,
                        const struct finding *finding) {
    struct finding_text text = describe(run, finding);
    struct buffer path = {0};
    profile_path(&run->profile, finding->region, &path);
    json_open_object(json, NULL);
    json_put_text(json, "kind", FINDING_RULES[finding->kind].key);
    json_put_text(json, "name",
                  finding->measure     ? finding->measure->name
                  : finding->flow_wait ? finding->flow_wait->flow
                                       : NULL);
    json_put_text(json, "path", buffer_text(&path));
    json_put_count(json, "regions", (int64_t)finding->regions);
    json_put_number(json, "share", finding->share);
    const struct region *region = &run->profile.regions.items[finding->region];
    json_put_text(json, "verdict", verdict_key(verdict_of(&run->profile, region, &region->row)));
    json_put_number(json, "core_cycles", finding->cycles);
    json_put_number(json, "speedup", finding->speedup);
    json_put_text(json, "text", buffer_text(&text.sentence));
    json_put_text(json, "next_step", buffer_text(&text.next_step));
    json_close_object(json);
    stream_release_text(json->stream, &path);
    release(&text, json->stream);
}

void findings_json(struct json_writer *json, const struct run *run,
                   const struct straggler *straggler) {
    struct findings findings;
    struct error ignored;
    json->stream->buffer.failed |=
        !findings_find(&findings, &run->profile, &run->selection, straggler, &ignored);
    json_open_list(json, "findings");
    for (size_t i = 0; i < findings.count; i++)
        put_finding(json, run, &findings.items[i]);
    json_close_list(json);
}

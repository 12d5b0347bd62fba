#include "report/hotspots/site_text.h"

#include "base/text/decimal.h"
#include "base/text/number.h"
#include "report/output/profile_fields.h"
#include "report/summarize/summary.h"

struct source_location site_location(const char *name) {
    for (const char *colon = strchr(name, ':'); colon; colon = strchr(colon + 1, ':')) {
        struct text rest = text_of(colon + 1);
        uint64_t line;
        if (colon > name && decimal_take_digits(&rest, &line) && line <= INT64_MAX &&
            (rest.size == 0 || text_take(&rest, ":")))
            return (struct source_location){(size_t)(colon - name), (int64_t)line,
                                            rest.bytes + strspn(rest.bytes, " ")};
    }
    return (struct source_location){0, UNKNOWN_COUNT, name};
}

const char *site_label(const struct site_labels *labels, uint32_t site) {
    return site ? site_name(labels->sites, site) + labels->prefix_size : NO_SITE_LABEL;
}

/* The length of the "file:" that all sites share. 0 if they share none, or if some site would be
 * left with only a line number. */
static size_t shared_prefix_size(const struct trace *trace) {
    const char *first = trace_name(trace, SPACE_SITE, 0);
    size_t size = site_location(first).file_size;
    for (uint32_t i = 0; i < trace->catalog.names[SPACE_SITE].count; i++) {
        const char *name = trace_name(trace, SPACE_SITE, i);
        struct source_location location = site_location(name);
        if (size == 0 || location.file_size != size || !*location.text ||
            memcmp(name, first, size) != 0)
            return 0;
    }
    return size + 1;
}

static void put_scope(struct page *page, const struct scope *scope) {
    struct buffer words = {0};
    for (size_t i = 0; i < scope->regions.count; i++)
        buffer_printf(&words, i ? " or '%s'" : " in '%s'", scope->regions.items[i]);
    if (scope->first_core == scope->last_core)
        buffer_printf(&words, " on core %u", scope->first_core);
    else if (scope->last_core < UINT32_MAX)
        buffer_printf(&words, " on cores %u to %u", scope->first_core, scope->last_core);
    if (scope_has_cycles(scope))
        buffer_printf(&words, " from cycle %s",
                      number_grouped((int64_t)MIN(scope->from, INT64_MAX)).text);
    if (scope->to < UINT64_MAX)
        buffer_printf(&words, " up to %s", number_grouped((int64_t)MIN(scope->to, INT64_MAX)).text);
    if (words.size > 0)
        page_line(page, "Only%s", buffer_text(&words));
    stream_release_text(page->stream, &words);
}

struct site_labels site_view_header(struct page *page, const struct site_profile *sites) {
    const struct row *total = &sites->total;
    summary_title(page, sites->profile);
    put_scope(page, sites->scope);
    page_line(
        page, "%s cycles, %s instruction%s%s, IPC %s; stalled for %s of the time",
        number_grouped(total->cycles).text, number_grouped(sites->instructions).text,
        sites->instructions == 1 ? "" : "s", sites->instructions_are_slices ? " (exec slices)" : "",
        number_fixed(site_profile_ipc(sites), 3).text,
        number_percent(site_profile_share(sites, metrics_breakdown(sites->profile, total).stall))
            .text);
    if (sites->cores > 1)
        page_line(page, "Counts are sums over %s cores, and IPC is per core",
                  number_grouped(sites->cores).text);
    return (struct site_labels){sites, shared_prefix_size(sites->trace)};
}

void site_view_open_json(struct json_writer *json, const struct site_profile *sites) {
    const struct profile *profile = sites->profile;
    json_open_report(json);
    fields_json(json, RUN_FIELDS, profile);
    json_put_count(json, "cycles", sites->total.cycles);
    json_put_count(json, "core_cycles", sites->total.core_cycles);
    json_put_count(json, "unattributed", metrics_breakdown(profile, &sites->total).unattributed);
    json_put_count(json, "instructions", sites->instructions);
    json_put_flag(json, "instructions_are_slices", sites->instructions_are_slices);
    json_put_number(json, "ipc", site_profile_ipc(sites));
}

void site_row_open_json(struct json_writer *json, const struct site_profile *sites,
                        const struct site_row *row) {
    const char *name = site_name(sites, row->site);
    struct source_location location =
        name ? site_location(name) : (struct source_location){.line = UNKNOWN_COUNT};
    json_open_object(json, NULL);
    json_put_text(json, "site", name);
    json_put_count(json, "line", location.line);
    json_put_text(json, "text", location.text);
    json_put_count(json, "executions", row->row.calls);
    json_put_count(json, "cycles", row->row.core_cycles);
}

/* The order of a summary's parts, and how a brief one is kept short. */
#include "base/text/number.h"
#include "report/summarize/findings.h"

enum { BRIEF_MOST_DEVICES = 8 };

static void put_hint(struct page *page, const struct run *runs, size_t count) {
    size_t regions = 0;
    for (size_t i = 0; i < count; i++)
        regions += runs[i].selection.count;
    if (regions > 1)
        page_paragraph(page,
                       "More: --all for every table and all %s regions; --top N; --region GLOB.",
                       number_grouped((int64_t)regions).text);
    else
        page_paragraph(page, "More: --all for every table.");
}

static bool put_tables(struct page *page, const struct run *runs, size_t count,
                       const struct summary_layout *layout, struct error *error) {
    summary_first_devices(page, runs, count, layout->all ? SIZE_MAX : BRIEF_MOST_DEVICES);
    bool ok =
        summary_regions_as(page, runs, count, layout, error) &&
        (count > 1 || (layout->all ? summary_categories : summary_top_stalls)(page, runs, error)) &&
        (count > 1 || summary_levels_and_amounts(page, runs, layout, error)) &&
        (!runs->counters || summary_counters(page, runs, count, layout->most_regions, error));
    if (ok && !layout->all)
        put_hint(page, runs, count);
    return ok;
}

static bool put_answer(struct page *page, const struct run *runs, size_t count,
                       struct error *error) {
    if (count == 1)
        summary_header(page, &runs->profile);
    return findings_print(page, runs, count, error);
}

static size_t count_lines(const struct buffer *text) {
    size_t lines = 0;
    for (size_t i = 0; i < text->size; i++)
        lines += text->bytes[i] == '\n';
    return lines;
}

/* Drafts the tables with fewer and fewer rows, until they fit below the findings. */
static bool put_fitted(struct page *page, const struct run *runs, size_t count,
                       struct summary_layout layout, struct error *error) {
    struct stream draft = {0};
    struct page head = *page;
    head.stream = &draft;
    bool ok = put_answer(&head, runs, count, error);
    size_t head_size = draft.buffer.size;
    while (ok) {
        struct page rest = head;
        draft.buffer.size = head_size;
        ok = put_tables(&rest, runs, count, &layout, error);
        size_t lines = count_lines(&draft.buffer);
        if (lines <= SUMMARY_MOST_LINES || layout.most_regions == 0)
            break;
        if (runs->profile.per_core && !layout.few_cores)
            layout.few_cores = true;
        else /* A region with a row for each of its cores saves several lines. */
            layout.most_regions -=
                layout.few_cores ? 1 : MIN(layout.most_regions, lines - SUMMARY_MOST_LINES);
    }
    buffer_append(&page->stream->buffer, draft.buffer.bytes, draft.buffer.size);
    stream_release_text(page->stream, &draft.buffer);
    page->started = true;
    return ok;
}

bool summary_print(struct page *page, const struct run *runs, size_t count,
                   struct summary_layout layout, struct error *error) {
    if (layout.fits && page->format == PAGE_TEXT)
        return put_fitted(page, runs, count, layout, error);
    return put_answer(page, runs, count, error) && put_tables(page, runs, count, &layout, error);
}

#include "report/report/html.h"

#include "base/embedded.h"
#include "report/diff/diff.h"
#include "report/output/escape.h"
#include "report/plot/gnuplot.h"
#include "report/roofline/roofline.h"
#include "report/summarize/findings.h"

/* Embedded by the build, sorted by file name. */
extern const struct embedded_file HTML_FILES[];
enum { FILE_SCRIPT, FILE_STYLE };

struct report {
    struct page page;
    const struct chart_input *input;
    const struct run *run; /* the only run, or the new one of two */
    size_t most_rows;
    struct picture pictures[CHART_KINDS];
    struct error reasons[CHART_KINDS]; /* why a chart cannot be drawn; or empty */
    struct notes *notes;
};

struct section {
    const char *id, *title;
    enum chart_kind chart;
    /* Optional: what goes above and below the chart. */
    bool (*above)(struct report *report, struct error *error);
    bool (*below)(struct report *report, struct error *error);
    /* Whether there is something to show though the chart cannot be drawn. */
    bool (*has_tables)(const struct report *report);
};

/* With two runs, says which of them the tables that follow are about. */
static void say_which_run(struct report *report) {
    if (report->input->diff)
        page_paragraph(&report->page, "In the new run, %s:", report->run->profile.file);
}

static bool put_headline(struct report *report, struct error *error) {
    (void)error;
    diff_print_headline(&report->page, report->input->diff);
    return true;
}

static bool put_changes(struct report *report, struct error *error) {
    (void)error;
    diff_print_tables(&report->page, report->input->diff, report->most_rows);
    return true;
}

static bool put_regions(struct report *report, struct error *error) {
    say_which_run(report);
    return summary_regions(&report->page, report->run, 1, report->most_rows, error);
}

static bool put_categories(struct report *report, struct error *error) {
    say_which_run(report);
    return summary_categories(&report->page, report->run, error);
}

static bool put_roofline(struct report *report, struct error *error) {
    say_which_run(report);
    return roofline_print(&report->page, report->run, report->most_rows, error);
}

static bool always(const struct report *report) {
    (void)report;
    return true;
}

static bool has_categories(const struct report *report) {
    return summary_has_cycles(&report->run->profile);
}

static bool has_roofline(const struct report *report) {
    struct error error;
    return roofline_check(&report->run->profile, &error);
}

static const struct section SECTIONS[] = {
    {"changes", "What changed", CHART_DIFF, put_headline, put_changes, always},
    {"regions", "Regions", CHART_BREAKDOWN, NULL, put_regions, always},
    {"stalls", "Stalls", CHART_STALLS, NULL, put_categories, has_categories},
    {"roofline", "Roofline", CHART_ROOFLINE, NULL, put_roofline, has_roofline},
    {"timeline", "Over time", CHART_TIMELINE, NULL, NULL, NULL},
};

/* The first section that is about one run and not a diff. The findings go just before it. */
static const struct section *const FIRST_RUN_SECTION = &SECTIONS[1];

static const struct section *first_section(const struct report *report) {
    return report->input->diff ? SECTIONS : FIRST_RUN_SECTION;
}

static const char *reason_of(const struct report *report, const struct section *section) {
    return report->reasons[section->chart].message;
}

static bool is_shown(const struct report *report, const struct section *section) {
    return !*reason_of(report, section) || (section->has_tables && section->has_tables(report));
}

/* Starts a gnuplot for each chart, so that they run in parallel, and then waits for them all. */
static bool draw_charts(struct report *report, struct error *error) {
    for (size_t kind = 0; kind < CHART_KINDS; kind++) {
        struct picture *picture = &report->pictures[kind];
        if (!CHARTS[kind]->check(report->input, &report->reasons[kind]))
            continue;
        bool ok = picture_start(picture, CHARTS[kind], report->input, PICTURE_SVG, error);
        if (picture->lacks_gnuplot)
            error_set(&report->reasons[kind], "gnuplot is missing");
        else if (!ok)
            return false;
    }
    bool lacks_gnuplot = false;
    for (size_t kind = 0; kind < CHART_KINDS; kind++) {
        lacks_gnuplot |= report->pictures[kind].lacks_gnuplot;
        if (!picture_finish(&report->pictures[kind], error))
            return false;
    }
    return !lacks_gnuplot || notes_add(report->notes, error,
                                       "the report has no charts, since gnuplot is not installed, "
                                       "or not on the PATH (Debian: gnuplot-nox)");
}

static void put_head(struct report *report) {
    struct buffer *out = &report->page.stream->buffer;
    buffer_append_text(out,
                       "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                       "<meta name=\"viewport\" content=\"width=device-width\">\n<title>");
    for (size_t i = 0; i < report->input->count; i++) {
        buffer_append_text(out, i > 0 ? " → " : "");
        escape_html(out, report->input->runs[i].profile.file);
    }
    buffer_printf(out, " · qprof</title>\n<style>\n%s</style>\n</head>\n<body>\n<nav><b>qprof</b>",
                  HTML_FILES[FILE_STYLE].text);
    for (const struct section *section = first_section(report);
         section < SECTIONS + COUNT_OF(SECTIONS); section++) {
        if (section == FIRST_RUN_SECTION)
            buffer_append_text(out, "<a href=\"#findings\">Findings</a>");
        if (is_shown(report, section))
            buffer_printf(out, "<a href=\"#%s\">%s</a>", section->id, section->title);
    }
    buffer_append_text(out, "</nav>\n<main>\n");
}

static void put_notes(struct report *report, const struct notes *notes) {
    for (size_t i = 0; i < notes->count; i++)
        page_paragraph(&report->page, "Note: %s.", notes->items[i]);
}

static void put_summary(struct report *report) {
    struct buffer *out = &report->page.stream->buffer;
    for (size_t i = 0; i < report->input->count; i++) {
        const struct profile *profile = &report->input->runs[i].profile;
        buffer_printf(out, "<header class=\"%s%s\">",
                      report->input->count == 1 ? ""
                      : i == SIDE_BASE          ? "base"
                                                : "new",
                      profile->complete ? "" : " incomplete");
        summary_header(&report->page, profile);
        buffer_append_text(out, "<aside>");
        put_notes(report, &profile->notes);
        buffer_append_text(out, "</aside></header>\n");
    }
    buffer_append_text(out, "<aside>");
    put_notes(report, report->notes);
    buffer_append_text(out, "</aside>\n");
}

static bool put_findings(struct report *report, struct error *error) {
    buffer_append_text(&report->page.stream->buffer, "<section id=\"findings\">");
    bool ok = findings_print(&report->page, report->run, 1, error);
    summary_activity(&report->page, report->run, 1);
    buffer_append_text(&report->page.stream->buffer, "</section>\n");
    return ok;
}

static bool put_section(struct report *report, const struct section *section, struct error *error) {
    struct buffer *out = &report->page.stream->buffer;
    struct buffer *picture = &report->pictures[section->chart].bytes;
    const char *svg = *reason_of(report, section) ? NULL : strstr(buffer_text(picture), "<svg");
    buffer_printf(out, "<section id=\"%s\">\n<h1>%s</h1>\n", section->id, section->title);
    if (section->above && !section->above(report, error))
        return false;
    if (svg)
        buffer_printf(out, "<figure>%s</figure>\n", svg);
    else
        page_paragraph(&report->page, "There is no chart: %s.", reason_of(report, section));
    if (section->below && !section->below(report, error))
        return false;
    buffer_append_text(out, "</section>\n");
    return buffer_check(picture, error);
}

static bool put_sections(struct report *report, struct error *error) {
    struct buffer *out = &report->page.stream->buffer;
    const struct section *end = SECTIONS + COUNT_OF(SECTIONS);
    for (const struct section *section = first_section(report); section < end; section++)
        if ((section == FIRST_RUN_SECTION && !put_findings(report, error)) ||
            (is_shown(report, section) && !put_section(report, section, error)))
            return false;
    buffer_append_text(out, "<footer>");
    for (const struct section *section = first_section(report); section < end; section++)
        if (!is_shown(report, section))
            page_paragraph(&report->page, "“%s” is left out: %s.", section->title,
                           reason_of(report, section));
    page_paragraph(&report->page, "Click a column's title to sort by it. Made by qprof %s.",
                   QTRACE_VERSION);
    buffer_printf(out, "</footer>\n</main>\n<script>\n%s</script>\n</body>\n</html>\n",
                  HTML_FILES[FILE_SCRIPT].text);
    return true;
}

bool html_write(struct stream *stream, const struct chart_input *input, size_t most_table_rows,
                struct notes *notes, struct error *error) {
    struct report report = {.page = {.stream = stream, .format = PAGE_HTML},
                            .input = input,
                            .run = &input->runs[input->count - 1],
                            .most_rows = most_table_rows,
                            .notes = notes};
    bool ok = draw_charts(&report, error);
    if (ok) {
        put_head(&report);
        put_summary(&report);
        ok = put_sections(&report, error);
    }
    for (size_t kind = 0; kind < CHART_KINDS; kind++)
        picture_release(&report.pictures[kind]);
    return ok;
}

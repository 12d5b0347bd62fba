#include "report/report/html.h"

#include "base/embedded.h"
#include "report/diff/diff.h"
#include "report/output/escape.h"
#include "report/plot/gnuplot.h"
#include "report/report/tree.h"
#include "report/roofline/roofline.h"
#include "report/summarize/findings.h"

/* Embedded by the build: the style sheet, and then the scripts. */
extern const struct embedded_file HTML_FILES[];

/* Each chart is drawn for both, and the style sheet shows one. */
enum screen { SCREEN_WIDE, SCREEN_NARROW };
enum { SCREENS = SCREEN_NARROW + 1 };

struct report {
    struct page page;
    const struct chart_input *input;
    const struct run *run;   /* the only run, or the new one of two */
    const struct run *types; /* the same by operator type, or NULL */
    size_t most_rows;
    struct picture pictures[SCREENS][CHART_KINDS];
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
    /* If not, the page does not even say that the section is left out. */
    bool (*applies)(const struct report *report);
};

/* With two runs, says which of them the tables that follow are about. */
static void say_which_run(struct report *report) {
    if (report->input->diff)
        page_paragraph(&report->page, "In the new run, %s:", report->run->profile.file);
}

static bool put_changes(struct report *report, struct error *error) {
    (void)error;
    diff_print_tables(&report->page, report->input->diff, report->most_rows);
    return true;
}

/* Rows for cores are not in the tree, so a run that has them keeps its plain table too. */
static bool put_regions(struct report *report, struct error *error) {
    struct buffer *out = &report->page.stream->buffer;
    const struct profile *profile = &report->run->profile;
    bool has_tree = profile->regions.count > 1, hides_table = has_tree && !profile->per_core;
    if (has_tree && !tree_write(report->page.stream, report->run, report->input->diff, error))
        return false;
    buffer_append_text(out, hides_table ? "<noscript>" : "");
    say_which_run(report);
    bool ok = summary_regions(&report->page, report->run, 1, report->most_rows, error);
    buffer_append_text(out, hides_table ? "</noscript>\n" : "");
    return ok;
}

static bool put_types(struct report *report, struct error *error) {
    say_which_run(report);
    return summary_regions(&report->page, report->types, 1, report->most_rows, error);
}

static void explain_stalls(struct report *report) {
    const struct profile *profile = &report->run->profile;
    const struct tallies *tallies = &profile_total(profile)->tallies;
    struct buffer *out = &report->page.stream->buffer;
    size_t count = 0;
    for (uint32_t i = 0; i < tallies->count; i++) {
        const struct measure *stall = &profile->measures.items[tallies->items[i].measure];
        if (stall->kind != EVENT_STALL || !stall->meaning.mapped)
            continue;
        buffer_append_text(
            out, count++ ? "<div><dt>"
                         : "<h2>What each stall waits on</h2>\n<dl class=\"stalls\"><div><dt>");
        escape_html(out, stall->name);
        buffer_append_text(out, "</dt><dd>");
        escape_html(out, chart_stall_meaning(stall));
        buffer_append_text(out, "</dd></div>\n");
    }
    buffer_append_text(out, count ? "</dl>\n" : "");
}

static bool put_categories(struct report *report, struct error *error) {
    explain_stalls(report);
    say_which_run(report);
    struct summary_layout layout = {.all = true, .most_regions = report->most_rows};
    return summary_categories(&report->page, report->run, error) &&
           summary_levels_and_amounts(&report->page, report->run, &layout, error);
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

static bool has_diff(const struct report *report) {
    return report->input->diff != NULL;
}

static bool has_types(const struct report *report) {
    return report->types != NULL;
}

#define NO_CHART ((enum chart_kind)CHART_KINDS)
static const struct section SECTIONS[] = {
    {"changes", "What changed", CHART_DIFF, NULL, put_changes, always, has_diff},
    {"regions", "Regions", CHART_BREAKDOWN, put_regions, NULL, always, always},
    {"types", "Operator types", NO_CHART, put_types, NULL, always, has_types},
    {"stalls", "Stalls", CHART_STALLS, NULL, put_categories, has_categories, always},
    {"roofline", "Roofline", CHART_ROOFLINE, NULL, put_roofline, has_roofline, always},
    {"timeline", "Over time", CHART_TIMELINE, NULL, NULL, NULL, always},
};
static const struct section *const SECTIONS_END = SECTIONS + COUNT_OF(SECTIONS);

static const char *reason_of(const struct report *report, const struct section *section) {
    return section->chart == NO_CHART ? "" : report->reasons[section->chart].message;
}

static bool is_shown(const struct report *report, const struct section *section) {
    return section->applies(report) &&
           (!*reason_of(report, section) || (section->has_tables && section->has_tables(report)));
}

/* Starts a gnuplot for each chart, so that they run in parallel, and then waits for them all. */
static bool draw_charts(struct report *report, struct error *error) {
    bool lacks_gnuplot = false;
    for (size_t kind = 0; kind < CHART_KINDS; kind++) {
        struct chart_input input = *report->input;
        bool wanted = CHARTS[kind]->check(&input, &report->reasons[kind]);
        for (size_t screen = 0; wanted && screen < SCREENS; screen++) {
            struct picture *picture = &report->pictures[screen][kind];
            input.narrow = screen == SCREEN_NARROW;
            bool ok = picture_start(picture, CHARTS[kind], &input, PICTURE_SVG, error);
            lacks_gnuplot |= picture->lacks_gnuplot;
            if (picture->lacks_gnuplot)
                error_set(&report->reasons[kind], "gnuplot is missing");
            else if (!ok)
                return false;
        }
    }
    for (size_t screen = 0; screen < SCREENS; screen++)
        for (size_t kind = 0; kind < CHART_KINDS; kind++)
            if (!picture_finish(&report->pictures[screen][kind], error))
                return false;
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
    buffer_printf(out,
                  " · qprof</title>\n<style>\n%s</style>\n</head>\n<body>\n<nav><b>qprof</b>"
                  "<a href=\"#findings\">Findings</a>",
                  HTML_FILES->text);
    for (const struct section *section = SECTIONS; section < SECTIONS_END; section++)
        if (is_shown(report, section))
            buffer_printf(out, "<a href=\"#%s\">%s</a>", section->id, section->title);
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

/* A diff leads with what it found; one run, with what it is. */
static bool put_findings(struct report *report, struct error *error) {
    struct buffer *out = &report->page.stream->buffer;
    const struct diff *diff = report->input->diff;
    buffer_append_text(out, "<section id=\"findings\">");
    if (diff) {
        buffer_append_text(out, "<header>");
        diff_print_headline(&report->page, diff);
        buffer_append_text(out, "</header>\n");
    } else {
        put_summary(report);
    }
    buffer_printf(out, "<div class=\"findings%s\">", diff ? " new" : "");
    bool ok = findings_print(&report->page, report->run, 1, error);
    summary_activity(&report->page, report->run, 1);
    buffer_append_text(out, "</div>\n");
    if (diff)
        put_summary(report);
    buffer_append_text(out, "</section>\n");
    return ok;
}

/* The overlay goes just inside the end of the SVG. */
static void put_picture(struct buffer *out, struct picture *picture, const char *screen,
                        const char *title) {
    const char *svg = strstr(buffer_text(&picture->bytes), "<svg");
    const char *end = svg ? strstr(svg, "</svg>") : NULL;
    out->failed |= picture->overlay.failed || !end;
    if (!end)
        return;
    buffer_printf(out, "<figure class=\"%s\" role=\"img\" aria-label=\"Chart: %s\">", screen,
                  title);
    buffer_append(out, svg, (size_t)(end - svg));
    buffer_printf(out, "%s</svg></figure>\n", buffer_text(&picture->overlay));
}

static bool put_section(struct report *report, const struct section *section, struct error *error) {
    static const char *const SCREEN_NAMES[SCREENS] = {"wide", "narrow"};
    struct buffer *out = &report->page.stream->buffer;
    buffer_printf(out, "<section id=\"%s\">\n<h1>%s</h1>\n", section->id, section->title);
    if (section->above && !section->above(report, error))
        return false;
    if (*reason_of(report, section))
        page_paragraph(&report->page, "There is no chart: %s.", reason_of(report, section));
    else if (section->chart != NO_CHART)
        for (size_t screen = 0; screen < SCREENS; screen++)
            put_picture(out, &report->pictures[screen][section->chart], SCREEN_NAMES[screen],
                        section->title);
    if (section->below && !section->below(report, error))
        return false;
    buffer_append_text(out, "</section>\n");
    return true;
}

static bool put_sections(struct report *report, struct error *error) {
    struct buffer *out = &report->page.stream->buffer;
    for (const struct section *section = SECTIONS; section < SECTIONS_END; section++)
        if (is_shown(report, section) && !put_section(report, section, error))
            return false;
    buffer_append_text(out, "<footer>");
    for (const struct section *section = SECTIONS; section < SECTIONS_END; section++)
        if (section->applies(report) && !is_shown(report, section))
            page_paragraph(&report->page, "“%s” is left out: %s.", section->title,
                           reason_of(report, section));
    page_paragraph(&report->page, "Made by qprof %s.", QTRACE_VERSION);
    buffer_append_text(out, "</footer>\n</main>\n<script>\n");
    for (const struct embedded_file *script = HTML_FILES + 1; script->text; script++)
        buffer_append_text(out, script->text);
    buffer_append_text(out, "</script>\n</body>\n</html>\n");
    return true;
}

bool html_write(struct stream *stream, const struct chart_input *input, const struct run *types,
                size_t most_table_rows, struct notes *notes, struct error *error) {
    struct report report = {.page = {.stream = stream, .format = PAGE_HTML},
                            .input = input,
                            .run = &input->runs[input->count - 1],
                            .types = types,
                            .most_rows = most_table_rows,
                            .notes = notes};
    bool ok = draw_charts(&report, error);
    if (ok) {
        put_head(&report);
        ok = put_findings(&report, error) && put_sections(&report, error);
    }
    for (size_t screen = 0; screen < SCREENS; screen++)
        for (size_t kind = 0; kind < CHART_KINDS; kind++)
            picture_release(&report.pictures[screen][kind]);
    return ok;
}

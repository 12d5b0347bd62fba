/* What goes above every chart: its title, captions and legend. */
#include "report/plot/chart.h"

#include "report/diff/labels.h"
#include "report/output/page.h"

enum { MOST_SETTINGS = 4 }; /* more differences than this are not listed */

void chart_caption_run(struct canvas *canvas, const char *role, const struct profile *profile) {
    struct buffer line = {0};
    summary_identify(&line, profile);
    buffer_append_text(&line, profile->stall_causes == CAUSES_APPORTIONED
                                  ? "; stalls by cause are estimates"
                                  : "");
    canvas_caption(canvas, "%s%s%s", profile->complete ? "" : "INCOMPLETE INPUT. ", role,
                   buffer_text(&line));
    buffer_release_part(&canvas->script, &line);
}

void chart_heading(struct canvas *canvas, const struct chart_input *input, const char *title) {
    static const char *const ROLES_OF_RUNS[SIDES] = {"Base: ", "New: "};
    canvas_title(canvas, title);
    for (size_t side = 0; side < MIN(input->count, SIDES); side++)
        chart_caption_run(canvas, input->count > 1 ? ROLES_OF_RUNS[side] : "",
                          &input->runs[side].profile);
    /* Two runs of one machine would otherwise have the same caption. */
    if (!input->diff || input->diff->settings.count == 0 ||
        input->diff->settings.count > MOST_SETTINGS)
        return;
    struct buffer line = {0};
    diff_name_settings(&line, input->diff);
    canvas_caption(canvas, "%s", buffer_text(&line));
    buffer_release_part(&canvas->script, &line);
}

const char *chart_bucket_name(size_t bucket) {
    return bucket < BUCKETS ? BUCKET_NAMES[bucket] : "unattributed";
}

const char *chart_bucket_colour(size_t bucket) {
    return bucket < BUCKETS ? BUCKET_STYLES[bucket].colour : "#DDDDDD";
}

void chart_legend(struct canvas *canvas, unsigned used) {
    for (size_t bucket = 0; bucket <= BUCKETS; bucket++)
        if (used >> bucket & 1)
            canvas_legend(canvas, chart_bucket_colour(bucket), chart_bucket_name(bucket));
}

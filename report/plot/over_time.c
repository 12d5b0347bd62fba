/* Each bucket's share of the cores' cycles over time, under the names of one core's regions. */
#include "format/text/number.h"
#include "report/plot/chart.h"

enum {
    BINS = 160,
    MOST_SPANS = 20000,
    PLOT_LEFT = 68,
    PLOT_RIGHT = CANVAS_WIDTH - 48,
    PLOT_HEIGHT = 280,
    NAME_WIDTH = 110, /* when slanted */
    NAME_ANGLE = 45,
    NAME_PITCH = 17,
    FEW_NAMES = 3,
    MOST_NAMES = 40, /* past which only regions wide enough to see are named */
    WIDE_ENOUGH = 8,
};

/* The regions to name: those at one depth on one core. */
struct strip {
    const struct timeline *timeline;
    const struct span *spans;
    size_t count; /* on that core, at any depth */
    size_t at_depth;
    uint16_t depth;
};

bool chart_scan(struct timeline *timeline, struct error *error) {
    return timeline_scan(timeline, (struct timeline_shape){timeline->cores.count, BINS, MOST_SPANS},
                         error);
}

static bool check(const struct subject *subject, struct error *error) {
    const struct timeline *timeline = subject->timeline;
    if (!timeline)
        return FAIL(error, "%s holds totals, not when each cycle was spent; only a trace has that",
                    subject->runs[subject->count - 1].profile.file);
    for (size_t bucket = 0; timeline->grid.lanes > 0 && bucket < BUCKETS; bucket++)
        if (grid_before(&timeline->grid, 0, bucket, SIZE_MAX) > 0)
            return true;
    return FAIL(error, "%s has no exec or stall cycles there", timeline->profile->file);
}

/* The outermost level that has more than a few regions, or else the one that has most. */
static struct strip choose_strip(const struct timeline *timeline) {
    struct strip strip = {timeline, timeline->outline.spans.items, 0, 0, UINT16_MAX};
    uint32_t counts[LIMIT_NESTING] = {0};
    while (strip.count < timeline->outline.spans.count &&
           strip.spans[strip.count].core == strip.spans->core)
        counts[strip.spans[strip.count++].depth]++;
    for (uint16_t depth = 0; depth < LIMIT_NESTING && strip.at_depth <= FEW_NAMES; depth++) {
        if (counts[depth] > strip.at_depth) {
            strip.depth = depth;
            strip.at_depth = counts[depth];
        }
    }
    return strip;
}

/* Those at the strip's depth, and those further out that have nothing inside. */
static bool is_in_strip(const struct strip *strip, const struct span *span) {
    bool innermost = span + 1 == strip->spans + strip->count || span[1].depth <= span->depth;
    return span->depth == strip->depth || (span->depth < strip->depth && innermost);
}

static double place_of(const struct strip *strip, uint64_t cycle) {
    const struct window *window = &strip->timeline->window;
    return PLOT_LEFT + (PLOT_RIGHT - PLOT_LEFT) *
                           (double)(window_clip(window, cycle) - window->from) /
                           (double)MAX(window->end - window->from, 1);
}

static const char *name_of(const struct strip *strip, const struct span *span) {
    return trace_name(strip->timeline->trace, SPACE_REGION, span->name);
}

/* The room that slanted names need above the plot; 0 if all fit lying flat. */
static double slant_height(struct canvas *canvas, const struct strip *strip) {
    double widest = 0;
    bool flat = true;
    for (const struct span *span = strip->spans; span < strip->spans + strip->count; span++) {
        if (!is_in_strip(strip, span))
            continue;
        double width = canvas_text_width(canvas, name_of(strip, span));
        flat &= width + 4 < place_of(strip, span->end) - place_of(strip, span->begin);
        widest = fmax(widest, fmin(width, NAME_WIDTH));
    }
    return flat ? 0 : widest * M_SQRT1_2 + 8;
}

static void put_strip(struct canvas *canvas, const struct strip *strip, struct frame frame,
                      bool slanted) {
    double last_name = -INFINITY;
    for (const struct span *span = strip->spans; span < strip->spans + strip->count; span++) {
        if (!is_in_strip(strip, span))
            continue;
        double left = place_of(strip, span->begin), right = place_of(strip, span->end);
        double middle = (left + right) / 2;
        if (right - left < WIDE_ENOUGH && strip->at_depth > MOST_NAMES)
            continue;
        canvas_line(canvas, (struct point){left, frame.top}, (struct point){left, frame.bottom},
                    "#FFFFFF");
        if (slanted && middle - last_name < NAME_PITCH)
            continue;
        double room = fmin(NAME_WIDTH, (CANVAS_WIDTH - 4 - middle) * M_SQRT2);
        canvas_line(canvas, (struct point){left + fmin(1, middle - left), frame.top - 4},
                    (struct point){right - fmin(1, right - middle - 0.5), frame.top - 4},
                    FAINT_INK);
        canvas_text(canvas, (struct point){middle, frame.top - (slanted ? 10 : 14)},
                    slanted ? (struct lettering){.angle = NAME_ANGLE, .width = room}
                            : (struct lettering){.alignment = ALIGN_CENTRE},
                    "%s", name_of(strip, span));
        last_name = middle;
    }
}

/* Each bin gives two points, so that the areas are steps. */
static void put_shares(struct canvas *canvas, const struct timeline *timeline, uint64_t origin) {
    const struct grid *grid = &timeline->grid;
    canvas_command(canvas, "# cycle, then the percentage up to each bucket\n$shares << END");
    for (size_t point = 0; point < 2 * grid->bins; point++) {
        double sum = 0;
        buffer_append_text(&canvas->script,
                           number_exact((double)(grid_edge(grid, (point + 1) / 2) - origin)).text);
        for (size_t bucket = 0; bucket < BUCKETS; bucket++)
            buffer_printf(&canvas->script, " %.4g",
                          sum += 100 * timeline_share(timeline, bucket, point / 2));
        buffer_append(&canvas->script, "\n", 1);
    }
    buffer_append_text(&canvas->script, "END\nplot ");
}

static bool draw(struct canvas *canvas, const struct subject *subject, struct error *error) {
    (void)error;
    const struct timeline *timeline = subject->timeline;
    const struct window *window = &timeline->window;
    struct strip strip = choose_strip(timeline);
    unsigned used = 0;
    for (size_t bucket = 0; bucket < BUCKETS; bucket++)
        used |= (unsigned)(grid_before(&timeline->grid, 0, bucket, SIZE_MAX) > 0) << bucket;
    canvas_title(canvas, "Buckets over time");
    chart_caption_run(canvas, subject->count > 1 ? "New: " : "", timeline->profile);
    char regions[64] = "";
    if (strip.count > 0)
        snprintf(regions, sizeof regions, " Regions are those of core %u.", strip.spans->core);
    canvas_caption(
        canvas, "Over %s core%s, in bins of %s cycles. White is %s.%s",
        number_unsigned(timeline->cores.count).text, timeline->cores.count == 1 ? "" : "s",
        number_unsigned(timeline->grid.width).text,
        timeline->scope.regions.count ? "idle, unattributed or not picked" : "idle or unattributed",
        regions);
    chart_legend(canvas, used);
    double slant = slant_height(canvas, &strip);
    struct frame frame = canvas_frame(canvas, PLOT_LEFT, PLOT_RIGHT,
                                      strip.count > 0 ? fmax(slant, LINE_HEIGHT) : 0, PLOT_HEIGHT);
    put_strip(canvas, &strip, frame, slant > 0);
    /* Cycles far from zero would leave a double no digits for the differences. */
    uint64_t origin = window->from / 1000000000 > window->end - window->from ? window->from : 0;
    char quantity[80] = "Time in cycles";
    if (origin > 0)
        snprintf(quantity, sizeof quantity, "Cycles after %s", number_unsigned(origin).text);
    canvas_x_axis(canvas, &frame, (double)(window->from - origin), (double)(window->end - origin),
                  quantity, false);
    canvas_y_title(canvas, &frame, "Share of core cycles (%)");
    canvas_command(canvas, "set yrange [0:100]; set ytics 20; unset grid");
    put_shares(canvas, timeline, origin);
    const char *separator = "";
    for (size_t bucket = BUCKETS; bucket-- > 0;) {
        if (!(used >> bucket & 1))
            continue;
        buffer_printf(&canvas->script, "%s$shares using 1:%zu with filledcurves x1 fillcolor '%s'",
                      separator, bucket + 2, chart_bucket_colour(bucket));
        separator = ", \\\n     ";
    }
    buffer_append(&canvas->script, "\n", 1);
    return true;
}

const struct chart TIMELINE_CHART = {check, draw};

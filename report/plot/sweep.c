/* A sweep's designs, in the colours of their verdicts. A few are named bars. Many are dots, in a
 * panel for each varied key, which shows how much that key matters. */
#include "report/sweep/sweep.h"

#include "report/plot/chart.h"
#include "report/plot/rows.h"

enum { PANELS_LEFT = 96, PANELS_HEIGHT = 380, PANEL_GAP = 18, MOST_TICS = 10 };

/* What is plotted: time, unless a design's machine has no clock. */
struct scale {
    bool in_seconds;
    double least, most;
};

static double height_of(const struct design *design, struct scale scale) {
    return scale.in_seconds ? design->seconds : (double)design->cycles;
}

static const char *title_of(struct scale scale) {
    return scale.in_seconds ? "Time" : "Cycles";
}

static struct number_text figure_of(double height, struct scale scale) {
    return scale.in_seconds ? number_seconds(height) : number_scaled(height);
}

static bool is_drawn(const struct sweep *sweep, const struct design *design) {
    return design->state == DESIGN_RAN && sweep_shows(sweep, design);
}

/* Where nothing dominates, that is the largest bucket. */
static const char *colour_of(const struct design *design) {
    return chart_bucket_colour(design->verdict.limit);
}

static bool check(const struct chart_input *input, struct error *error) {
    for (size_t i = 0; i < input->sweep->designs.count; i++)
        if (is_drawn(input->sweep, &input->sweep->designs.items[i]))
            return true;
    return FAIL(error, "there is no design to draw");
}

static void put_bars(struct canvas *canvas, const struct sweep *sweep, struct scale scale) {
    struct bar_rows rows = {.canvas = canvas, .sides = 1};
    struct buffer name = {0};
    for (size_t i = 0; i < sweep->designs.count; i++) {
        const struct design *design = &sweep->designs.items[i];
        if (!is_drawn(sweep, design))
            continue;
        name.size = 0;
        sweep_name_design(sweep, design, &name);
        double speedup = sweep_speedup(sweep, design);
        if (isnan(speedup))
            rows_add(&rows, buffer_text(&name), "%s%s",
                     design->pareto == PARETO_YES ? "Pareto, " : "",
                     figure_of(height_of(design, scale), scale).text);
        else
            rows_add(&rows, buffer_text(&name), "%s×", number_fixed(speedup, 2).text);
        rows_bar(&rows, 0, 0, height_of(design, scale), colour_of(design));
    }
    buffer_release_part(&canvas->script, &name);
    rows_plot(&rows, title_of(scale), scale.in_seconds);
}

/* Tic 0 is 1, and the next are 2, 5, 10 and so on. */
static double tic_value(int tic) {
    static const double STEPS[] = {1, 2, 5};
    int power = (int)floor(tic / 3.0);
    return STEPS[tic - 3 * power] * pow(10, power);
}

static void put_time_axis(struct canvas *canvas, const struct rectangle *frame,
                          struct scale scale) {
    double least = fmax(scale.least, 1e-12);
    int first = 3 * (int)floor(log10(least));
    while (tic_value(first + 1) < least)
        first++;
    int last = first + 1;
    while (tic_value(last) < scale.most)
        last++;
    canvas_command(canvas, "set logscale y; set yrange [%g:%g]; unset xtics; set grid ytics",
                   tic_value(first), tic_value(last));
    buffer_append_text(&canvas->script, "set ytics (");
    for (int tic = first; tic <= last; tic += 1 + (last - first) / MOST_TICS)
        buffer_printf(&canvas->script, "%s'%s' %g", tic > first ? ", " : "",
                      figure_of(tic_value(tic), scale).text, tic_value(tic));
    canvas_command(canvas, ")");
    canvas_y_title(canvas, frame, title_of(scale));
}

/* Where there is no room for every value, some are left out. */
static void label_panel(struct canvas *canvas, const struct sweep_axis *axis,
                        struct rectangle panel) {
    double step = (panel.right - panel.left) / (double)axis->values.count, widest = 0;
    for (size_t i = 0; i < axis->values.count; i++)
        widest = fmax(widest, canvas_text_width(canvas, axis->values.items[i].text));
    size_t every = (size_t)ceil(fmin(widest + 2, 80) / step);
    for (size_t i = 0; i < axis->values.count; i += every)
        canvas_text(canvas,
                    (struct point){panel.left + step * ((double)i + 0.5), panel.bottom + 14},
                    (struct text_style){ALIGN_CENTRE, .width = step * (double)every}, "%s",
                    axis->values.items[i].text);
    canvas_x_title(canvas, &panel, axis->key);
}

/* The designs with one value stand side by side, in the order of the other keys. */
static void put_panel(struct canvas *canvas, const struct sweep *sweep,
                      const struct sweep_axis *axis, struct rectangle panel, struct scale scale) {
    size_t count = axis->values.count, sharers = sweep->points / count;
    for (size_t i = 0; i < sweep->designs.count; i++) {
        const struct design *design = &sweep->designs.items[i];
        size_t rank =
            design->point / (axis->stride * count) * axis->stride + design->point % axis->stride;
        double place = (double)axis_place(axis, design->point) + 0.2 +
                       0.6 * ((double)rank + 0.5) / (double)sharers;
        if (is_drawn(sweep, design))
            canvas_command(canvas, "%.1f %.6g 0x%s %d",
                           panel.left + (panel.right - panel.left) * place / (double)count,
                           height_of(design, scale), colour_of(design) + 1,
                           design->pareto == PARETO_YES);
    }
}

static struct rectangle panel_of(struct rectangle frame, size_t index, size_t count) {
    double step = (frame.right - frame.left + PANEL_GAP) / (double)count;
    frame.left += step * (double)index;
    frame.right = frame.left + step - PANEL_GAP;
    return frame;
}

static void put_panels(struct canvas *canvas, const struct sweep *sweep, struct scale scale) {
    struct rectangle frame =
        canvas_place_axes(canvas, PANELS_LEFT, CANVAS_WIDTH - CANVAS_MARGIN, 0, PANELS_HEIGHT);
    put_time_axis(canvas, &frame, scale);
    size_t count = sweep->axes.count;
    for (size_t i = 0; i < count; i++) {
        struct rectangle panel = panel_of(frame, i, count);
        label_panel(canvas, &sweep->axes.items[i], panel);
        double edge = panel.left - PANEL_GAP / 2.0;
        if (i > 0)
            canvas_line(canvas, (struct point){edge, panel.top}, (struct point){edge, panel.bottom},
                        FAINT_INK);
    }
    canvas_command(canvas, "set xrange [%g:%g]\n# pixels height colour pareto\n$dots << END",
                   frame.left, frame.right);
    for (size_t i = 0; i < count; i++)
        put_panel(canvas, sweep, &sweep->axes.items[i], panel_of(frame, i, count), scale);
    canvas_command(canvas,
                   "END\nplot for [pareto = 0:1] $dots using 1:($4 == pareto ? $2 : NaN):3 with "
                   "points pointtype 6 + pareto pointsize 0.6 linecolor rgb variable");
}

static bool draw(struct canvas *canvas, const struct chart_input *input, struct error *error) {
    (void)error;
    const struct sweep *sweep = input->sweep;
    size_t count = 0;
    unsigned verdicts = 0;
    struct scale scale = {.in_seconds = true, .least = INFINITY};
    for (size_t i = 0; i < sweep->designs.count; i++)
        scale.in_seconds &= !isnan(sweep->designs.items[i].seconds);
    for (size_t i = 0; i < sweep->designs.count; i++) {
        const struct design *design = &sweep->designs.items[i];
        if (!is_drawn(sweep, design))
            continue;
        count++;
        verdicts |= 1U << design->verdict.limit;
        scale.least = fmin(scale.least, height_of(design, scale));
        scale.most = fmax(scale.most, height_of(design, scale));
    }
    bool has_bars = count <= input->most_rows;
    struct buffer caption = {0};
    sweep_describe(&caption, sweep);
    canvas_title(canvas,
                 sweep->doubles ? "Time with each resource doubled" : "Time of each design");
    canvas_caption(canvas, "%s", buffer_text(&caption));
    buffer_release_part(&canvas->script, &caption);
    canvas_caption(canvas, "The colour is the verdict.%s",
                   has_bars ? "" : " Each panel shows every design; the filled dots are Pareto.");
    chart_legend(canvas, verdicts);
    if (has_bars)
        put_bars(canvas, sweep, scale);
    else
        put_panels(canvas, sweep, scale);
    return true;
}

const struct chart SWEEP_CHART = {check, draw};

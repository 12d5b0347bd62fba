#include "report/plot/roofs.h"

#include "base/text/number.h"

enum { PLOT_LEFT = 76, PLOT_HEIGHT = 430 };

void log_axes_cover(struct log_axes *axes, double intensity, double attained) {
    if (isfinite(log10(intensity))) {
        axes->least.x = fmin(axes->least.x, log10(intensity));
        axes->most.x = fmax(axes->most.x, log10(intensity));
    }
    if (isfinite(log10(attained))) {
        axes->least.y = fmin(axes->least.y, log10(attained));
        axes->most.y = fmax(axes->most.y, log10(attained));
    }
}

/* The links' roofs are left out where DRAM's is no higher, since they could never be reached. */
static double below_dram(const struct roofs *roofs, double peak) {
    return peak >= roofs->peaks[RESOURCE_DRAM] ? NAN : peak;
}

static double one_way(const struct roofs *roofs) {
    return below_dram(roofs, roofs->peaks[RESOURCE_READ]);
}

/* The links together, or else DRAM. */
static double both_ways(const struct roofs *roofs) {
    double links = roofs->peaks[RESOURCE_READ] + roofs->peaks[RESOURCE_WRITE];
    if (isnan(below_dram(roofs, links)))
        return roofs->peaks[RESOURCE_DRAM];
    return roofs->needs_both_ways ? links : NAN;
}

void log_axes_cover_roofs(struct log_axes *axes, const struct roofs *roofs) {
    for (size_t i = 0; i < MOST_MAC_TYPES; i++)
        log_axes_cover(axes, NAN, roofs->macs[i].peak);
    for (enum resource array = RESOURCE_MAC; array <= RESOURCE_VECTOR; array++) {
        log_axes_cover(axes, roofs->peaks[array] / one_way(roofs), roofs->peaks[array]);
        log_axes_cover(axes, roofs->peaks[array] / both_ways(roofs), roofs->peaks[array]);
    }
}

/* Over a few decades, 2 and 5 are marked too. */
static void put_axis(struct canvas *canvas, char axis, double least, double most) {
    static const double STEPS[] = {1, 2, 5};
    const char *separator = "";
    buffer_printf(&canvas->script, "set %crange [%.9g:%.9g]; set %ctics (", axis, pow(10, least),
                  pow(10, most), axis);
    int stride = 1 + (int)(most - least) / (canvas->narrow ? 5 : 12);
    for (int power = (int)floor(least); power <= (int)most; power += stride) {
        for (size_t i = 0; i < (most - least <= (canvas->narrow ? 2 : 4) ? COUNT_OF(STEPS) : 1);
             i++) {
            double value = STEPS[i] * pow(10, power);
            buffer_printf(
                &canvas->script, "%s'%s' %g", separator,
                (power >= 0 && power < 7 ? number_fixed(value, 0) : number_exact(value)).text,
                value);
            separator = ", ";
        }
    }
    canvas_command(canvas, ")");
}

void log_axes_place(struct log_axes *axes, struct canvas *canvas, const char *operations) {
    if (axes->least.x > axes->most.x)
        axes->least.x = axes->most.x = 0;
    double spare = fmax(0.45, (axes->most.x - axes->least.x) * 0.12);
    axes->least.x -= spare;
    axes->most.x += spare;
    spare = (fmax(axes->most.y - axes->least.y, 1)) * 0.08;
    axes->least.y = fmin(axes->least.y - spare, axes->most.y - 1);
    axes->most.y += canvas->narrow ? 1.5 * spare : spare;
    axes->frame = canvas_place_axes(canvas, PLOT_LEFT, canvas_width(canvas) - 2 * CANVAS_MARGIN, 0,
                                    PLOT_HEIGHT);
    canvas_command(canvas, "set logscale xy; set grid xtics ytics");
    put_axis(canvas, 'x', axes->least.x, axes->most.x);
    put_axis(canvas, 'y', axes->least.y, axes->most.y);
    char title[80];
    snprintf(title, sizeof title, "Intensity (%s per external byte)", operations);
    canvas_x_title(canvas, &axes->frame, title);
    snprintf(title, sizeof title,
             axes->per_second ? "Attained (trillion %s per second)" : "Attained (%s per cycle)",
             operations);
    canvas_y_title(canvas, &axes->frame, title);
}

static struct point place(const struct log_axes *axes, struct point powers) {
    const struct rectangle *frame = &axes->frame;
    double x = (powers.x - axes->least.x) / (axes->most.x - axes->least.x);
    double y = (powers.y - axes->least.y) / (axes->most.y - axes->least.y);
    return (struct point){frame->left + x * (frame->right - frame->left),
                          frame->bottom - y * (frame->bottom - frame->top)};
}

struct point log_axes_point(const struct log_axes *axes, double intensity, double attained) {
    return place(axes, (struct point){isfinite(intensity) ? log10(intensity) : axes->most.x,
                                      log10(attained)});
}

enum { OTHER_ROOFS = 3, ROOFS = MOST_MAC_TYPES + OTHER_ROOFS };

struct roof {
    const char *name, *unit;
    double peak;
    bool sloped, of_base;
    const char *type;      /* of its MACs, or NULL */
    struct point from, to; /* in powers of ten */
};

static void list_roofs(const struct roofs *roofs, const struct log_axes *axes,
                       struct roof list[ROOFS]) {
    const double *peaks = roofs->peaks;
    double top = fmin(log10(fmax(peaks[RESOURCE_MAC], peaks[RESOURCE_VECTOR])), axes->most.y);
    double slope = log10(fmax(both_ways(roofs), one_way(roofs)));
    for (size_t i = 0; i < MOST_MAC_TYPES; i++)
        list[i] = (struct roof){RESOURCE_NAMES[RESOURCE_MAC].words, "MACs", roofs->macs[i].peak,
                                .type = roofs->macs[i].name};
    struct roof *others = list + MOST_MAC_TYPES;
    others[0] =
        (struct roof){RESOURCE_NAMES[RESOURCE_VECTOR].words, "ops", .peak = peaks[RESOURCE_VECTOR]};
    others[1] = (struct roof){"external reads", "B", one_way(roofs), .sloped = true};
    others[2] = (struct roof){"reads + writes", "B", both_ways(roofs), .sloped = true};
    for (struct roof *roof = list; roof < list + ROOFS; roof++) {
        double peak = log10(roof->peak);
        double foot = fmax(axes->least.x, roof->sloped ? axes->least.y - peak : peak - slope);
        roof->from = (struct point){foot, roof->sloped ? foot + peak : peak};
        roof->to = roof->sloped ? (struct point){fmin(top - peak, axes->most.x),
                                                 fmin(top, axes->most.x + peak)}
                                : (struct point){axes->most.x, peak};
    }
}

static void put_line(const struct roof *roof, const struct log_axes *axes,
                     struct callouts *callouts) {
    canvas_command(callouts->canvas,
                   "set arrow from %.9g, %.9g to %.9g, %.9g nohead back linecolor '%s' "
                   "linewidth 1.6 dashtype %s",
                   pow(10, roof->from.x), pow(10, roof->from.y), pow(10, roof->to.x),
                   pow(10, roof->to.y), roof->of_base ? "#999999" : INK,
                   roof->of_base ? "2" : "solid");
    callouts_avoid(callouts, OBSTACLE_PASSABLE, place(axes, roof->from), place(axes, roof->to), 1);
}

/* Tries positions along the roof, above it, below it and then higher up. If none is free, uses the
 * middle. */
static void put_label(const struct roof *roof, const struct log_axes *axes,
                      struct callouts *callouts) {
    static const double PLACES[] = {0.5, 0.3, 0.7, 0.1, 0.9, 1, 0, 0.5};
    static const double ASIDES[] = {-11, 11, -26};
    char label[120];
    double peak = roof->peak * (axes->per_second && roof->sloped ? 1e3 : 1);
    snprintf(label, sizeof label, "%s%s%s%.32s: %s %s%s/%s",
             roof->of_base && roof->sloped ? "base " : "",
             roof->of_base && !roof->sloped ? "base" : roof->name, roof->type ? ", " : "",
             roof->type ? roof->type : "",
             number_fixed(peak, peak < 100 && peak != round(peak)).text,
             !axes->per_second ? ""
             : roof->sloped    ? "G"
                               : "T",
             roof->unit, axes->per_second ? "s" : "cycle");
    struct point from = place(axes, roof->from), to = place(axes, roof->to), start = from, end = to;
    double angle = atan2(from.y - to.y, to.x - from.x),
           width = canvas_text_width(callouts->canvas, label);
    double spare = hypot(to.x - from.x, to.y - from.y) - width;
    struct point way = {cos(angle), -sin(angle)};
    bool fits = false;
    for (size_t i = 0; !fits && i <= COUNT_OF(ASIDES) * COUNT_OF(PLACES); i++) {
        double along = spare * (roof->sloped || spare > 0 ? PLACES[i % COUNT_OF(PLACES)] : 1);
        double aside = ASIDES[i / COUNT_OF(PLACES) % COUNT_OF(ASIDES)];
        start = (struct point){from.x + along * way.x - aside * way.y,
                               from.y + along * way.y + aside * way.x};
        end = (struct point){start.x + width * way.x, start.y + width * way.y};
        fits = callouts_have_room(callouts, start, end, 5);
    }
    if (!fits && roof->of_base && callouts->canvas->narrow)
        return; /* it would cover a label of the new run */
    canvas_text(callouts->canvas, (struct point){(start.x + end.x) / 2, (start.y + end.y) / 2},
                (struct text_style){ALIGN_CENTRE, roof->of_base ? FAINT_INK : INK,
                                    .angle = angle * 180 / M_PI},
                "%s", label);
    callouts_avoid(callouts, OBSTACLE_SOLID, start, end, 6);
}

void roofs_draw(const struct roofs *roofs, const struct roofs *base, const struct log_axes *axes,
                struct callouts *callouts) {
    struct roof list[2 * ROOFS] = {{0}};
    list_roofs(roofs, axes, list);
    if (base)
        list_roofs(base, axes, list + ROOFS);
    for (size_t i = ROOFS; i < COUNT_OF(list); i++)
        list[i].of_base = true;
    /* The base run's roofs are drawn first, so they show only where they differ. */
    for (size_t i = COUNT_OF(list); i-- > 0;)
        if (list[i].peak > 0)
            put_line(&list[i], axes, callouts);
    for (size_t i = 0; i < COUNT_OF(list); i++)
        if (list[i].peak > 0 && (i < ROOFS || list[i].peak != list[i - ROOFS].peak))
            put_label(&list[i], axes, callouts);
}

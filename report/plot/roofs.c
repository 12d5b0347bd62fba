#include "report/plot/roofs.h"

#include "base/text/number.h"

enum { PLOT_LEFT = 76, PLOT_HEIGHT = 430 };

void plane_cover(struct plane *plane, double intensity, double attained) {
    if (isfinite(log10(intensity))) {
        plane->least.x = fmin(plane->least.x, log10(intensity));
        plane->most.x = fmax(plane->most.x, log10(intensity));
    }
    if (isfinite(log10(attained))) {
        plane->least.y = fmin(plane->least.y, log10(attained));
        plane->most.y = fmax(plane->most.y, log10(attained));
    }
}

static double both_ways(const struct roofs *roofs) {
    return roofs->needs_both_ways ? roofs->peaks[RESOURCE_READ] + roofs->peaks[RESOURCE_WRITE]
                                  : NAN;
}

void plane_cover_roofs(struct plane *plane, const struct roofs *roofs) {
    for (size_t i = 0; i < MOST_MAC_TYPES; i++)
        plane_cover(plane, NAN, roofs->macs[i].peak);
    for (enum resource array = RESOURCE_MAC; array <= RESOURCE_VECTOR; array++) {
        plane_cover(plane, roofs->peaks[array] / roofs->peaks[RESOURCE_READ], roofs->peaks[array]);
        plane_cover(plane, roofs->peaks[array] / both_ways(roofs), roofs->peaks[array]);
    }
}

/* Over a few decades, 2 and 5 are marked too. */
static void put_axis(struct canvas *canvas, char axis, double least, double most) {
    static const double STEPS[] = {1, 2, 5};
    const char *separator = "";
    buffer_printf(&canvas->script, "set %crange [%.9g:%.9g]; set %ctics (", axis, pow(10, least),
                  pow(10, most), axis);
    int stride = 1 + (int)(most - least) / 12;
    for (int power = (int)floor(least); power <= (int)most; power += stride) {
        for (size_t i = 0; i < (most - least <= 4 ? COUNT_OF(STEPS) : 1); i++) {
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

void plane_place(struct plane *plane, struct canvas *canvas, const char *operations) {
    if (plane->least.x > plane->most.x)
        plane->least.x = plane->most.x = 0;
    double spare = fmax(0.45, (plane->most.x - plane->least.x) * 0.12);
    plane->least.x -= spare;
    plane->most.x += spare;
    spare = (fmax(plane->most.y - plane->least.y, 1)) * 0.08;
    plane->least.y = fmin(plane->least.y - spare, plane->most.y - 1);
    plane->most.y += spare;
    plane->frame =
        canvas_frame(canvas, PLOT_LEFT, CANVAS_WIDTH - 2 * CANVAS_MARGIN, 0, PLOT_HEIGHT);
    canvas_command(canvas, "set logscale xy; set grid xtics ytics");
    put_axis(canvas, 'x', plane->least.x, plane->most.x);
    put_axis(canvas, 'y', plane->least.y, plane->most.y);
    char title[80];
    snprintf(title, sizeof title, "Intensity (%s per external byte)", operations);
    canvas_x_title(canvas, &plane->frame, title);
    snprintf(title, sizeof title, "Attained (%s per cycle)", operations);
    canvas_y_title(canvas, &plane->frame, title);
}

static struct point place(const struct plane *plane, struct point powers) {
    const struct frame *frame = &plane->frame;
    double x = (powers.x - plane->least.x) / (plane->most.x - plane->least.x);
    double y = (powers.y - plane->least.y) / (plane->most.y - plane->least.y);
    return (struct point){frame->left + x * (frame->right - frame->left),
                          frame->bottom - y * (frame->bottom - frame->top)};
}

struct point plane_point(const struct plane *plane, double intensity, double attained) {
    return place(plane, (struct point){isfinite(intensity) ? log10(intensity) : plane->most.x,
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

static void list_roofs(const struct roofs *roofs, const struct plane *plane,
                       struct roof list[ROOFS]) {
    const double *peaks = roofs->peaks;
    double top = fmin(log10(fmax(peaks[RESOURCE_MAC], peaks[RESOURCE_VECTOR])), plane->most.y);
    double slope = log10(fmax(both_ways(roofs), peaks[RESOURCE_READ]));
    for (size_t i = 0; i < MOST_MAC_TYPES; i++)
        list[i] = (struct roof){RESOURCE_NAMES[RESOURCE_MAC].words, "MACs", roofs->macs[i].peak,
                                .type = roofs->macs[i].name};
    struct roof *others = list + MOST_MAC_TYPES;
    others[0] =
        (struct roof){RESOURCE_NAMES[RESOURCE_VECTOR].words, "ops", .peak = peaks[RESOURCE_VECTOR]};
    others[1] = (struct roof){"external reads", "B", peaks[RESOURCE_READ], .sloped = true};
    others[2] = (struct roof){"reads + writes", "B", both_ways(roofs), .sloped = true};
    for (struct roof *roof = list; roof < list + ROOFS; roof++) {
        double peak = log10(roof->peak);
        double foot = fmax(plane->least.x, roof->sloped ? plane->least.y - peak : peak - slope);
        roof->from = (struct point){foot, roof->sloped ? foot + peak : peak};
        roof->to = roof->sloped ? (struct point){fmin(top - peak, plane->most.x),
                                                 fmin(top, plane->most.x + peak)}
                                : (struct point){plane->most.x, peak};
    }
}

static void put_line(const struct roof *roof, const struct plane *plane,
                     struct callouts *callouts) {
    canvas_command(callouts->canvas,
                   "set arrow from %.9g, %.9g to %.9g, %.9g nohead back linecolor '%s' "
                   "linewidth 1.6 dashtype %s",
                   pow(10, roof->from.x), pow(10, roof->from.y), pow(10, roof->to.x),
                   pow(10, roof->to.y), roof->of_base ? "#999999" : INK,
                   roof->of_base ? "2" : "solid");
    callouts_avoid(callouts, OBSTACLE_PASSABLE, place(plane, roof->from), place(plane, roof->to),
                   1);
}

/* Along the roof, above it or else below, where there is room; the last place tried will do. */
static void put_label(const struct roof *roof, const struct plane *plane,
                      struct callouts *callouts) {
    static const double PLACES[] = {0.5, 0.3, 0.7, 0.1, 0.9, 1, 0, 0.5};
    char label[120];
    snprintf(label, sizeof label, "%s%s%s%.32s: %s %s/cycle",
             roof->of_base && roof->sloped ? "base " : "",
             roof->of_base && !roof->sloped ? "base" : roof->name, roof->type ? ", " : "",
             roof->type ? roof->type : "",
             number_fixed(roof->peak, roof->peak < 100 && roof->peak != round(roof->peak)).text,
             roof->unit);
    struct point from = place(plane, roof->from), to = place(plane, roof->to), start = from,
                 end = to;
    double angle = atan2(from.y - to.y, to.x - from.x),
           width = canvas_text_width(callouts->canvas, label);
    double spare = hypot(to.x - from.x, to.y - from.y) - width;
    struct point way = {cos(angle), -sin(angle)};
    for (size_t i = 0; i <= 2 * COUNT_OF(PLACES); i++) {
        double along = spare * (roof->sloped || spare > 0 ? PLACES[i % COUNT_OF(PLACES)] : 1);
        double aside = i / COUNT_OF(PLACES) == 1 ? 11 : -11;
        start = (struct point){from.x + along * way.x - aside * way.y,
                               from.y + along * way.y + aside * way.x};
        end = (struct point){start.x + width * way.x, start.y + width * way.y};
        if (callouts_have_room(callouts, start, end, 5))
            break;
    }
    canvas_text(callouts->canvas, (struct point){(start.x + end.x) / 2, (start.y + end.y) / 2},
                (struct lettering){ALIGN_CENTRE, roof->of_base ? FAINT_INK : INK,
                                   .angle = angle * 180 / M_PI},
                "%s", label);
    callouts_avoid(callouts, OBSTACLE_SOLID, start, end, 6);
}

void roofs_draw(const struct roofs *roofs, const struct roofs *base, const struct plane *plane,
                struct callouts *callouts) {
    struct roof list[2 * ROOFS] = {{0}};
    list_roofs(roofs, plane, list);
    if (base)
        list_roofs(base, plane, list + ROOFS);
    for (size_t i = ROOFS; i < COUNT_OF(list); i++)
        list[i].of_base = true;
    /* The base's go underneath, so they show only where they differ. */
    for (size_t i = COUNT_OF(list); i-- > 0;)
        if (list[i].peak > 0)
            put_line(&list[i], plane, callouts);
    for (size_t i = 0; i < COUNT_OF(list); i++)
        if (list[i].peak > 0 && (i < ROOFS || list[i].peak != list[i - ROOFS].peak))
            put_label(&list[i], plane, callouts);
}

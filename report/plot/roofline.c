/* The innermost regions under the machine's roofs. With two runs, an arrow joins each pair. */
#include "analyze/metrics/own_row.h"
#include "base/text/number.h"
#include "base/text/short_name.h"
#include "report/plot/chart.h"
#include "report/plot/roofs.h"

enum {
    MOST_MARKERS = 1000,
    MOST_ARROWS = 60,
    CROWDED_MARKERS = 100,
    LABELS_WHEN_CROWDED = 10,
    LEAST_RADIUS = 4,
    MOST_RADIUS = 9
};

/* A region in one run or both. */
struct marker {
    uint32_t regions[SIDES];
    double share;
    /* `attained` is NaN in a run where the region is not plotted. */
    struct {
        double intensity, attained;
        bool vector;
    } sides[SIDES];
};

struct markers {
    const struct chart_input *input;
    size_t last; /* the side that is drawn in colour */
    ARRAY(struct marker) list;
    size_t left_out; /* regions with no operations, or past MOST_MARKERS */
    bool arrays[RESOURCES], estimated, off_scale;
    bool per_second; /* rates are in trillions per second, not per cycle */
};

static bool check(const struct chart_input *input, struct error *error) {
    for (size_t i = 0; i < input->count; i++) {
        const struct profile *profile = &input->runs[i].profile;
        if (!roofline_check(profile, error))
            return false;
        struct roofline_point whole = roofline_of_region(profile, WHOLE_RUN);
        bool placed = whole.attained > 0;
        for (uint32_t k = WHOLE_RUN + 1;
             !placed && whole.operations > 0 && k < profile->regions.count; k++)
            placed = roofline_of_region(profile, k).attained > 0;
        if (!placed)
            return FAIL(error, "%s counts no MACs or vector operations to place under a roof",
                        profile->file);
    }
    return true;
}

static double rate_scale(const struct markers *markers, size_t side) {
    return markers->per_second ? markers->input->runs[side].profile.machine.clock_ghz / 1e3 : 1;
}

static bool add_marker(struct markers *markers, struct marker marker, struct error *error) {
    bool placed = false;
    for (size_t side = 0; side <= markers->last; side++) {
        const struct profile *profile = &markers->input->runs[side].profile;
        uint32_t region = marker.regions[side];
        struct roofline_point point = {0};
        if (region != NO_INDEX)
            point = roofline_of_region(profile, region);
        marker.sides[side].intensity = point.intensity;
        marker.sides[side].attained =
            point.attained > 0 ? point.attained * rate_scale(markers, side) : NAN;
        marker.sides[side].vector = point.array == RESOURCE_VECTOR;
        if (!(point.attained > 0))
            continue;
        placed = markers->arrays[point.array] = true;
        markers->estimated |= point.estimated;
        markers->off_scale |= !isfinite(point.intensity);
        marker.share =
            fmax(marker.share, metrics_share(profile, &profile->regions.items[region].row));
    }
    placed |= markers->list.count == 0; /* the whole run keeps its place, even if it is not drawn */
    markers->left_out += !placed;
    return !placed || ARRAY_PUSH(&markers->list, error, marker);
}

static int compare_markers(const void *left, const void *right) {
    const struct marker *a = left, *b = right;
    return a->share != b->share ? COMPARE(b->share, a->share)
                                : COMPARE(map_pair(a->regions[0], a->regions[1]),
                                          map_pair(b->regions[0], b->regions[1]));
}

/* The whole run comes first. */
static bool collect_markers(struct markers *markers, struct error *error) {
    const struct run *run = markers->input->runs;
    const struct diff *diff = markers->input->diff;
    bool ok = add_marker(markers, (struct marker){.regions = {WHOLE_RUN, WHOLE_RUN}}, error);
    for (uint32_t i = 1; ok && diff && i < diff->rows.count; i++) {
        const struct diff_row *row = &diff->rows.items[i];
        if (row->picked && !row->has_children)
            ok = add_marker(markers, (struct marker){.regions = {row->regions[0], row->regions[1]}},
                            error);
    }
    for (uint32_t i = 1; ok && !diff && i < run->profile.regions.count; i++)
        if (run->selection.picks[i] != PICK_NONE && region_is_innermost(&run->profile, i))
            ok = add_marker(markers, (struct marker){.regions = {i}}, error);
    if (ok && markers->list.count > 1)
        qsort(markers->list.items + 1, markers->list.count - 1, sizeof(struct marker),
              compare_markers);
    markers->left_out += markers->list.count - MIN(markers->list.count, MOST_MARKERS);
    markers->list.count = MIN(markers->list.count, MOST_MARKERS);
    return ok;
}

static struct roofs roofs_of(const struct markers *markers, size_t side) {
    const struct profile *profile = &markers->input->runs[side].profile;
    struct roofs roofs = {0};
    for (enum resource resource = 0; resource < (int)RESOURCES; resource++)
        roofs.peaks[resource] =
            resource > RESOURCE_VECTOR || markers->arrays[resource]
                ? roofline_run_peak(profile, resource) * rate_scale(markers, side)
                : NAN;
    struct mac_mix mix = mac_mix_of(profile, profile_total(profile));
    double cores = (double)roofline_run_cores(profile, RESOURCE_MAC);
    roofs.macs[0].peak = roofs.peaks[RESOURCE_MAC];
    for (size_t i = 0; markers->arrays[RESOURCE_MAC] && i < mix.count; i++) {
        roofs.macs[i] = (struct mac_type){mix.types[i].name,
                                          mix.types[i].peak * cores * rate_scale(markers, side)};
        roofs.peaks[RESOURCE_MAC] = fmax(roofs.peaks[RESOURCE_MAC], roofs.macs[i].peak);
    }
    for (const struct marker *marker = markers->list.items;
         marker < markers->list.items + markers->list.count; marker++)
        roofs.needs_both_ways |= marker->sides[side].attained >
                                 marker->sides[side].intensity * roofs.peaks[RESOURCE_READ];
    return roofs;
}

/* The marker's largest bucket, or BUCKETS if it has none. */
static size_t bucket_of(const struct markers *markers, const struct marker *marker) {
    const struct profile *profile = &markers->input->runs[markers->last].profile;
    if (marker->regions[markers->last] == NO_INDEX || marker == markers->list.items)
        return BUCKETS;
    struct breakdown breakdown =
        metrics_breakdown(profile, &profile->regions.items[marker->regions[markers->last]].row);
    return breakdown.exec + breakdown.stall > 0 ? metrics_largest_bucket(&breakdown) : BUCKETS;
}

static double radius_of(const struct markers *markers, const struct marker *marker) {
    if (marker == markers->list.items)
        return MOST_RADIUS - 1;
    double radius =
        fmax(LEAST_RADIUS, MOST_RADIUS * sqrt(marker->share / markers->list.items[1].share));
    return markers->list.count > CROWDED_MARKERS ? 0.7 * radius : radius;
}

static struct point position_of(const struct log_axes *axes, const struct marker *marker,
                                size_t side) {
    return log_axes_point(axes, marker->sides[side].intensity, marker->sides[side].attained);
}

static void put_heading(struct canvas *canvas, const struct markers *markers) {
    bool mixed = markers->arrays[RESOURCE_MAC] && markers->arrays[RESOURCE_VECTOR];
    chart_heading(canvas, markers->input,
                  markers->per_second && markers->estimated ? "Roofline (estimated from shapes)"
                  : markers->estimated                      ? "Roofline (MACs estimated)"
                                                            : "Roofline");
    canvas_caption(canvas, "%sInnermost regions are %ssized by their share of the run.%s",
                   isnan(markers->list.items->sides[markers->last].attained)
                       ? ""
                       : "The diamond is the whole run. ",
                   markers->per_second ? "" : "coloured by their largest bucket, and ",
                   markers->last ? " The base's are hollow." : "");
    char left_out[96] = "";
    if (markers->left_out > 0)
        snprintf(
            left_out, sizeof left_out, "Left out: %s %s.", number_unsigned(markers->left_out).text,
            markers->list.count < MOST_MARKERS ? "with no operations counted" : "of the smallest");
    if (mixed || markers->off_scale || markers->left_out > 0)
        canvas_caption(
            canvas, "%s%s%s", mixed ? "Circles count MACs, and squares vector operations. " : "",
            markers->off_scale ? "Those on the right edge count no external bytes. " : "",
            left_out);
    unsigned used = 0;
    for (size_t i = 0; i < markers->list.count; i++)
        used |= 1U << bucket_of(markers, &markers->list.items[i]);
    chart_legend(canvas, used & ~(1U << BUCKETS));
}

static void put_arrow(struct callouts *callouts, struct point from, struct point to,
                      double radius) {
    double length = hypot(to.x - from.x, to.y - from.y), part = 1 - (radius + 1) / length;
    if (!(length > radius + 8))
        return;
    to = (struct point){from.x + part * (to.x - from.x), from.y + part * (to.y - from.y)};
    canvas_command(callouts->canvas,
                   "set arrow from screen X(%.1f), Y(%.1f) to screen X(%.1f), Y(%.1f) head filled "
                   "size screen X(7), 22 fixed front linecolor '%s' linewidth 0.9",
                   from.x, from.y, to.x, to.y, FAINT_INK);
    callouts_avoid(callouts, OBSTACLE_PASSABLE, from, to, 2);
}

enum shape { SHAPE_CIRCLE, SHAPE_DIAMOND, SHAPE_SQUARE };

/* Drawn as a gnuplot object, which has the same size in every format. */
static void put_shape(struct canvas *canvas, struct point at, double radius, enum shape shape,
                      const char *fill, const char *border) {
    if (shape == SHAPE_CIRCLE)
        buffer_printf(&canvas->script,
                      "set object circle at screen X(%.1f), Y(%.1f) size screen X(%.1f)", at.x,
                      at.y, radius);
    for (unsigned i = 0; shape != SHAPE_CIRCLE && i <= 4; i++) {
        double angle = M_PI_2 * i + (shape == SHAPE_SQUARE ? M_PI_4 : 0);
        buffer_printf(&canvas->script, "%s screen X(%.1f), Y(%.1f)",
                      i ? " to" : "set object polygon from", at.x + 1.25 * radius * cos(angle),
                      at.y + 1.25 * radius * sin(angle));
    }
    canvas_command(canvas,
                   " front noclip fillcolor '%s' fillstyle solid border rgb '%s' linewidth 0.8",
                   fill, border);
}

static void put_hint(struct canvas *canvas, const struct markers *markers,
                     const struct marker *marker, size_t side, struct rectangle area) {
    const struct profile *profile = &markers->input->runs[side].profile;
    uint32_t region = marker->regions[side];
    struct roofline_point point = roofline_of_region(profile, region);
    const char *operations = marker->sides[side].vector ? "operations" : "MACs";
    struct buffer name = {0}, hint = {0};
    profile_short_path(profile, region, SHORT_PATH_BYTES, &name);
    hint_line(&hint, "%s%s", region == WHOLE_RUN ? "(whole run)" : buffer_text(&name),
              side == markers->last ? "" : ", in the base");
    hint_line(&hint, "%s of the run",
              number_percent(metrics_share(profile, &profile->regions.items[region].row)).text);
    if (isfinite(point.intensity))
        hint_line(&hint, "Intensity: %s %s per byte", number_figure(point.intensity).text,
                  operations);
    hint_line(&hint,
              markers->per_second ? "Attained: %s trillion %s per second"
                                  : "Attained: %s %s per cycle",
              number_figure(marker->sides[side].attained).text, operations);
    hint_line(&hint, "Efficiency: %s", number_percent(point.efficiency).text);
    canvas_hint(canvas, area, marker->regions[markers->last], buffer_text(&hint));
    buffer_release_part(&canvas->overlay, &name);
    buffer_release_part(&canvas->overlay, &hint);
}

/* The largest come last, so that they answer where markers overlap. The axes let a report mark any
 * other region: their corners in pixels, then as powers of ten, with rates per cycle. */
static void put_overlay(struct canvas *canvas, const struct markers *markers,
                        const struct log_axes *axes) {
    for (size_t side = 0; side <= markers->last; side++) {
        for (const struct marker *marker = markers->list.items + markers->list.count;
             marker-- > markers->list.items;) {
            struct point at = position_of(axes, marker, side);
            double reach = radius_of(markers, marker) + 1;
            if (!isnan(marker->sides[side].attained))
                put_hint(
                    canvas, markers, marker, side,
                    (struct rectangle){at.x - reach, at.y - reach, at.x + reach, at.y + reach});
        }
    }
    double shift = log10(rate_scale(markers, markers->last));
    buffer_printf(&canvas->overlay, "<g data-axes=\"%g %g %g %g %g %g %g %g\"></g>\n",
                  axes->frame.left, axes->frame.right, axes->frame.bottom, axes->frame.top,
                  axes->least.x, axes->most.x, axes->least.y - shift, axes->most.y - shift);
}

/* The whole run is drawn last, on top. The base run's markers are hollow. */
static void put_markers(struct callouts *callouts, const struct markers *markers,
                        const struct log_axes *axes, size_t side) {
    for (size_t i = 1; i <= markers->list.count; i++) {
        const struct marker *marker = &markers->list.items[i % markers->list.count];
        if (isnan(marker->sides[side].attained))
            continue;
        bool whole = marker == markers->list.items, base = side != markers->last;
        struct point at = position_of(axes, marker, side);
        double radius = radius_of(markers, marker) * (base ? 0.7 : 1);
        const char *colour =
            whole ? INK
                  : chart_bucket_colour(markers->per_second ? BUCKET_COMPUTE
                                                            : bucket_of(markers, marker));
        put_shape(callouts->canvas, at, radius,
                  whole                        ? SHAPE_DIAMOND
                  : marker->sides[side].vector ? SHAPE_SQUARE
                                               : SHAPE_CIRCLE,
                  base ? "#FFFFFF" : colour, base ? FAINT_INK : "#FFFFFF");
        bool passable =
            base || markers->list.count > CROWDED_MARKERS; /* or else few labels would fit */
        callouts_avoid(callouts, passable ? OBSTACLE_PASSABLE : OBSTACLE_SOLID, at, at, radius);
        if (side == SIDE_NEW && !isnan(marker->sides[SIDE_BASE].attained) &&
            (whole || i <= MOST_ARROWS))
            put_arrow(callouts, position_of(axes, marker, SIDE_BASE), at, radius);
    }
}

static size_t side_named(const struct markers *markers, const struct marker *marker) {
    return isnan(marker->sides[markers->last].attained) ? SIDE_BASE : markers->last;
}

/* Regions in the same place share the name of the largest. */
static void put_names(struct callouts *callouts, const struct markers *markers,
                      const struct log_axes *axes) {
    bool named[MOST_MARKERS] = {0};
    struct buffer name = {0};
    size_t most =
        MIN(markers->input->most_rows,
            markers->list.count > CROWDED_MARKERS || callouts->canvas->narrow ? LABELS_WHEN_CROWDED
                                                                              : CROWDED_MARKERS);
    for (size_t i = 0, count = 0; i < markers->list.count && count <= most; i++) {
        const struct marker *marker = &markers->list.items[i];
        size_t side = side_named(markers, marker), others = 0;
        struct point at = position_of(axes, marker, side);
        if (named[i] || isnan(at.y))
            continue;
        for (size_t j = i + 1; i > 0 && j < markers->list.count; j++) {
            const struct marker *other = &markers->list.items[j];
            struct point there = position_of(axes, other, side_named(markers, other));
            if (!named[j] && (named[j] = hypot(there.x - at.x, there.y - at.y) < LEAST_RADIUS))
                others++;
        }
        name.size = 0;
        short_name_append(
            &name,
            i == 0 ? "whole run"
                   : markers->input->runs[side].profile.regions.items[marker->regions[side]].name);
        if (others > 0)
            buffer_printf(&name, " (+%zu)", others);
        callouts->insists = i == 0;
        callouts_add(callouts, at, radius_of(markers, marker), buffer_text(&name));
        count++;
    }
    buffer_release_part(&callouts->canvas->script, &name);
}

static void put_chart(struct canvas *canvas, const struct markers *markers) {
    struct log_axes axes = LOG_AXES_EMPTY;
    axes.per_second = markers->per_second;
    struct roofs roofs[SIDES];
    for (size_t side = 0; side <= markers->last; side++) {
        roofs[side] = roofs_of(markers, side);
        log_axes_cover_roofs(&axes, &roofs[side]);
        for (const struct marker *marker = markers->list.items;
             marker < markers->list.items + markers->list.count; marker++)
            log_axes_cover(&axes, marker->sides[side].intensity, marker->sides[side].attained);
    }
    put_heading(canvas, markers);
    log_axes_place(&axes, canvas, markers->arrays[RESOURCE_VECTOR] ? "operations" : "MACs");
    struct callouts callouts = {.canvas = canvas, .frame = axes.frame};
    for (size_t side = 0; side <= markers->last; side++)
        put_markers(&callouts, markers, &axes, side);
    roofs_draw(&roofs[markers->last], markers->last ? roofs : NULL, &axes, &callouts);
    put_names(&callouts, markers, &axes);
    put_overlay(canvas, markers, &axes);
    free(callouts.obstacles.items);
    canvas_command(canvas, "plot NaN");
}

static bool draw(struct canvas *canvas, const struct chart_input *input, struct error *error) {
    struct markers markers = {.input = input, .last = input->diff ? SIDE_NEW : SIDE_BASE};
    for (size_t side = 0; side <= markers.last; side++)
        markers.per_second |= !profile_has_cycles(&input->runs[side].profile);
    bool ok = collect_markers(&markers, error);
    if (ok)
        put_chart(canvas, &markers);
    free(markers.list.items);
    return ok;
}

const struct chart ROOFLINE_CHART = {check, draw};

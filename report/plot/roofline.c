/* The innermost regions under the machine's roofs. With two runs, an arrow joins each pair. */
#include "analyze/metrics/own_row.h"
#include "base/text/number.h"
#include "report/plot/heading.h"
#include "report/plot/roofs.h"

enum {
    MOST_MARKS = 1000,
    MOST_ARROWS = 60,
    CROWD = 100,
    NAMES_IN_CROWD = 10,
    LEAST_RADIUS = 4,
    MOST_RADIUS = 9
};

/* A region in one run or both. */
struct mark {
    uint32_t regions[SIDES];
    double share;
    /* `attained` is NaN in a run where it has no place. */
    struct {
        double intensity, attained;
        bool vector;
    } sides[SIDES];
};

struct marks {
    const struct subject *subject;
    size_t last; /* the side that is drawn in colour */
    ARRAY(struct mark) list;
    size_t left_out; /* for want of operations, or of room */
    bool arrays[RESOURCES], estimated, off_scale;
};

static bool check(const struct subject *subject, struct error *error) {
    for (size_t i = 0; i < subject->count; i++) {
        const struct profile *profile = &subject->runs[i].profile;
        if (!roofline_check(profile, error))
            return false;
        if (!(roofline_of_region(profile, WHOLE_RUN).attained > 0))
            return FAIL(error, "%s counts no MACs or vector operations to place under a roof",
                        profile->file);
    }
    return true;
}

static bool add_mark(struct marks *marks, struct mark mark, struct error *error) {
    bool placed = false;
    for (size_t side = 0; side <= marks->last; side++) {
        const struct profile *profile = &marks->subject->runs[side].profile;
        uint32_t region = mark.regions[side];
        struct roofline_point point = {0};
        if (region != NO_INDEX)
            point = roofline_of_region(profile, region);
        mark.sides[side].intensity = point.intensity;
        mark.sides[side].attained = point.attained > 0 ? point.attained : NAN;
        mark.sides[side].vector = point.array == RESOURCE_VECTOR;
        if (!(point.attained > 0))
            continue;
        placed = marks->arrays[point.array] = true;
        marks->estimated |= point.estimated;
        marks->off_scale |= !isfinite(point.intensity);
        mark.share = fmax(mark.share, metrics_share(profile, &profile->regions.items[region].row));
    }
    marks->left_out += !placed;
    return !placed || ARRAY_PUSH(&marks->list, error, mark);
}

static int compare_marks(const void *left, const void *right) {
    const struct mark *a = left, *b = right;
    return a->share != b->share ? COMPARE(b->share, a->share)
                                : COMPARE(map_pair(a->regions[0], a->regions[1]),
                                          map_pair(b->regions[0], b->regions[1]));
}

/* The whole run comes first. */
static bool gather(struct marks *marks, struct error *error) {
    const struct run *run = marks->subject->runs;
    const struct diff *diff = marks->subject->diff;
    bool ok = add_mark(marks, (struct mark){.regions = {WHOLE_RUN, WHOLE_RUN}}, error);
    for (uint32_t i = 1; ok && diff && i < diff->rows.count; i++) {
        const struct diff_row *row = &diff->rows.items[i];
        if (row->picked && !row->has_children)
            ok = add_mark(marks, (struct mark){.regions = {row->regions[0], row->regions[1]}},
                          error);
    }
    for (uint32_t i = 1; ok && !diff && i < run->profile.regions.count; i++)
        if (run->selection.picks[i] != PICK_NONE && region_is_innermost(&run->profile, i))
            ok = add_mark(marks, (struct mark){.regions = {i}}, error);
    if (ok && marks->list.count > 1)
        qsort(marks->list.items + 1, marks->list.count - 1, sizeof(struct mark), compare_marks);
    marks->left_out += marks->list.count - MIN(marks->list.count, MOST_MARKS);
    marks->list.count = MIN(marks->list.count, MOST_MARKS);
    return ok;
}

static struct roofs roofs_of(const struct marks *marks, size_t side) {
    const struct profile *profile = &marks->subject->runs[side].profile;
    struct roofs roofs = {0};
    for (enum resource resource = 0; resource < (int)RESOURCES; resource++)
        roofs.peaks[resource] = resource > RESOURCE_VECTOR || marks->arrays[resource]
                                    ? roofline_run_peak(profile, resource)
                                    : NAN;
    struct mac_mix mix = mac_mix_of(profile, profile_total(profile));
    double cores = (double)roofline_cores(&profile->regions.items[WHOLE_RUN]);
    roofs.macs[0].peak = roofs.peaks[RESOURCE_MAC];
    for (size_t i = 0; marks->arrays[RESOURCE_MAC] && i < mix.count; i++) {
        roofs.macs[i] = (struct mac_type){mix.types[i].name, mix.types[i].peak * cores};
        roofs.peaks[RESOURCE_MAC] = fmax(roofs.peaks[RESOURCE_MAC], roofs.macs[i].peak);
    }
    for (const struct mark *mark = marks->list.items; mark < marks->list.items + marks->list.count;
         mark++)
        roofs.needs_both_ways |=
            mark->sides[side].attained > mark->sides[side].intensity * roofs.peaks[RESOURCE_READ];
    return roofs;
}

/* Its largest bucket; past the last if it has none. */
static size_t bucket_of(const struct marks *marks, const struct mark *mark) {
    const struct profile *profile = &marks->subject->runs[marks->last].profile;
    if (mark->regions[marks->last] == NO_INDEX || mark == marks->list.items)
        return BUCKETS;
    struct breakdown breakdown =
        metrics_breakdown(profile, &profile->regions.items[mark->regions[marks->last]].row);
    return breakdown.exec + breakdown.stall > 0 ? metrics_largest_bucket(&breakdown) : BUCKETS;
}

static double radius_of(const struct marks *marks, const struct mark *mark) {
    if (mark == marks->list.items)
        return MOST_RADIUS - 1;
    double radius =
        fmax(LEAST_RADIUS, MOST_RADIUS * sqrt(mark->share / marks->list.items[1].share));
    return marks->list.count > CROWD ? 0.7 * radius : radius;
}

static struct point place_of(const struct plane *plane, const struct mark *mark, size_t side) {
    return plane_point(plane, mark->sides[side].intensity, mark->sides[side].attained);
}

static void put_heading(struct canvas *canvas, const struct marks *marks) {
    bool mixed = marks->arrays[RESOURCE_MAC] && marks->arrays[RESOURCE_VECTOR];
    chart_heading(canvas, marks->subject,
                  marks->estimated ? "Roofline (MACs estimated)" : "Roofline");
    canvas_caption(canvas,
                   "Innermost regions are coloured by their largest bucket, and sized by their "
                   "share of the run.%s",
                   marks->last ? " The base's are hollow." : "");
    char left_out[96] = "";
    if (marks->left_out > 0)
        snprintf(left_out, sizeof left_out, "Left out: %s %s.",
                 number_unsigned(marks->left_out).text,
                 marks->list.count < MOST_MARKS ? "with no operations counted" : "of the smallest");
    if (mixed || marks->off_scale || marks->left_out > 0)
        canvas_caption(
            canvas, "%s%s%s", mixed ? "Circles count MACs, and squares vector operations. " : "",
            marks->off_scale ? "Those on the right edge count no external bytes. " : "", left_out);
    unsigned used = 0;
    for (size_t i = 0; i < marks->list.count; i++)
        used |= 1U << bucket_of(marks, &marks->list.items[i]);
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

/* As an object, which has the same size in every format. */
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

/* The whole run is drawn last, on top. A base's mark is hollow. */
static void put_marks(struct callouts *callouts, const struct marks *marks,
                      const struct plane *plane, size_t side) {
    for (size_t i = 1; i <= marks->list.count; i++) {
        const struct mark *mark = &marks->list.items[i % marks->list.count];
        if (isnan(mark->sides[side].attained))
            continue;
        bool whole = mark == marks->list.items, base = side != marks->last;
        struct point at = place_of(plane, mark, side);
        double radius = radius_of(marks, mark) * (base ? 0.7 : 1);
        const char *colour = whole ? INK : chart_bucket_colour(bucket_of(marks, mark));
        put_shape(callouts->canvas, at, radius,
                  whole                      ? SHAPE_DIAMOND
                  : mark->sides[side].vector ? SHAPE_SQUARE
                                             : SHAPE_CIRCLE,
                  base ? "#FFFFFF" : colour, base ? FAINT_INK : "#FFFFFF");
        bool passable = base || marks->list.count > CROWD; /* or few could be named */
        callouts_avoid(callouts, passable ? OBSTACLE_PASSABLE : OBSTACLE_SOLID, at, at, radius);
        if (side == SIDE_NEW && !isnan(mark->sides[SIDE_BASE].attained) &&
            (whole || i <= MOST_ARROWS))
            put_arrow(callouts, place_of(plane, mark, SIDE_BASE), at, radius);
    }
}

static size_t side_named(const struct marks *marks, const struct mark *mark) {
    return isnan(mark->sides[marks->last].attained) ? SIDE_BASE : marks->last;
}

/* Regions in the same place share the name of the largest. */
static void put_names(struct callouts *callouts, const struct marks *marks,
                      const struct plane *plane) {
    bool named[MOST_MARKS] = {0};
    struct buffer name = {0};
    size_t most =
        MIN(marks->subject->most_rows, marks->list.count > CROWD ? NAMES_IN_CROWD : CROWD);
    for (size_t i = 0, count = 0; i < marks->list.count && count <= most; i++) {
        const struct mark *mark = &marks->list.items[i];
        size_t side = side_named(marks, mark), others = 0;
        struct point at = place_of(plane, mark, side);
        if (named[i])
            continue;
        for (size_t j = i + 1; i > 0 && j < marks->list.count; j++) {
            const struct mark *other = &marks->list.items[j];
            struct point there = place_of(plane, other, side_named(marks, other));
            if (!named[j] && (named[j] = hypot(there.x - at.x, there.y - at.y) < LEAST_RADIUS))
                others++;
        }
        name.size = 0;
        buffer_append_text(
            &name,
            i == 0 ? "whole run"
                   : marks->subject->runs[side].profile.regions.items[mark->regions[side]].name);
        if (others > 0)
            buffer_printf(&name, " (+%zu)", others);
        callouts_add(callouts, at, radius_of(marks, mark), buffer_text(&name));
        count++;
    }
    buffer_release_part(&callouts->canvas->script, &name);
}

static void put_chart(struct canvas *canvas, const struct marks *marks) {
    struct plane plane = PLANE_EMPTY;
    struct roofs roofs[SIDES];
    for (size_t side = 0; side <= marks->last; side++) {
        roofs[side] = roofs_of(marks, side);
        plane_cover_roofs(&plane, &roofs[side]);
        for (const struct mark *mark = marks->list.items;
             mark < marks->list.items + marks->list.count; mark++)
            plane_cover(&plane, mark->sides[side].intensity, mark->sides[side].attained);
    }
    put_heading(canvas, marks);
    plane_place(&plane, canvas, marks->arrays[RESOURCE_VECTOR] ? "operations" : "MACs");
    struct callouts callouts = {.canvas = canvas, .frame = plane.frame};
    for (size_t side = 0; side <= marks->last; side++)
        put_marks(&callouts, marks, &plane, side);
    roofs_draw(&roofs[marks->last], marks->last ? roofs : NULL, &plane, &callouts);
    put_names(&callouts, marks, &plane);
    free(callouts.taken.items);
    canvas_command(canvas, "plot NaN");
}

static bool draw(struct canvas *canvas, const struct subject *subject, struct error *error) {
    struct marks marks = {.subject = subject, .last = subject->diff ? SIDE_NEW : SIDE_BASE};
    bool ok = gather(&marks, error);
    if (ok)
        put_chart(canvas, &marks);
    free(marks.list.items);
    return ok;
}

const struct chart ROOFLINE_CHART = {check, draw};

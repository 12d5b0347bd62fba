/* Each bucket's share of the cores' cycles over time, under the names of one core's regions.
 * Where events are tasks, it shows how many of each kind are running. */
#include "analyze/timeline/task_styles.h"
#include "base/text/number.h"
#include "report/plot/chart.h"

enum {
    BINS = 160,
    MOST_CALLS = 20000,
    PLOT_LEFT = 68,
    RIGHT_MARGIN = 48,
    MOST_HINTS = 100,
    PLOT_HEIGHT = 280,
    NAME_WIDTH = 110, /* when slanted */
    NAME_ANGLE = 45,
    NAME_PITCH = 17,
    NAME_GAP = 4,
    FEW_NAMES = 3,
    MOST_NAMES = 40, /* past which only regions wide enough to see are named */
    LEAST_LABELLED_WIDTH = 8,
    FAR_START_RATIO = 10000, /* of a window's start to its length; past it, the axis is relative */
};

/* The label of one call of a region, or of several calls in a row. */
struct label {
    double left, right;
    const char *name;
    size_t calls;
};

/* The labels above the plot: the regions at one depth on the first core. */
struct labels {
    ARRAY(struct label) list;
    uint32_t core;
};

bool chart_scan(struct timeline *timeline, struct error *error) {
    return timeline_scan(timeline, (struct timeline_shape){timeline->cores.count, BINS, MOST_CALLS},
                         error);
}

static unsigned buckets_used(const struct timeline *timeline) {
    unsigned used = 0;
    for (size_t bucket = 0; timeline->histogram.lanes > 0 && bucket < BUCKETS; bucket++)
        used |= (unsigned)(histogram_before(&timeline->histogram, 0, bucket, SIZE_MAX) > 0)
                << bucket;
    return used;
}

static bool check(const struct chart_input *input, struct error *error) {
    const struct timeline *timeline = input->timeline;
    if (!timeline)
        return FAIL(error,
                    "%s holds totals, not when each cycle was spent; only a trace has that, or "
                    "tasks with start times",
                    input->runs[input->count - 1].profile.file);
    return buckets_used(timeline) ||
           FAIL(error, "%s has no %s there", timeline->profile->file,
                events_are_tasks(timeline->profile) ? "tasks" : "exec or stall cycles");
}

/* The outermost level that has more than a few regions, or else the one that has most. */
static uint16_t choose_depth(const struct region_call *calls, size_t count) {
    uint32_t counts[LIMIT_NESTING] = {0};
    uint16_t chosen = 0;
    for (size_t i = 0; i < count; i++)
        counts[calls[i].depth]++;
    for (uint16_t depth = 0; depth < LIMIT_NESTING && counts[chosen] <= FEW_NAMES; depth++)
        if (counts[depth] > counts[chosen])
            chosen = depth;
    return chosen;
}

static double x_of_cycle(const struct canvas *canvas, const struct window *window, uint64_t cycle) {
    return PLOT_LEFT + (canvas_width(canvas) - RIGHT_MARGIN - PLOT_LEFT) *
                           (double)(window_clip(window, cycle) - window->from) /
                           (double)MAX(window->end - window->from, 1);
}

static bool add_label(struct labels *labels, struct label label, bool may_join,
                      struct error *error) {
    struct label *last = labels->list.count ? &labels->list.items[labels->list.count - 1] : NULL;
    if (!may_join || !last || strcmp(last->name, label.name) != 0 || label.left > last->right + 1)
        return ARRAY_PUSH(&labels->list, error, label);
    last->right = label.right;
    last->calls++;
    return true;
}

static void drop_narrow_labels(struct labels *labels) {
    size_t kept = 0;
    for (size_t i = 0; i < labels->list.count; i++)
        if (labels->list.items[i].right - labels->list.items[i].left >= LEAST_LABELLED_WIDTH)
            labels->list.items[kept++] = labels->list.items[i];
    labels->list.count = kept;
}

/* Takes the regions at one depth, and those further out that have nothing inside. */
static bool find_labels(struct labels *labels, const struct canvas *canvas,
                        const struct timeline *timeline, struct error *error) {
    const struct region_call *calls = timeline->call_list.calls.items;
    size_t count = 0;
    while (count < timeline->call_list.calls.count && calls[count].core == calls->core)
        labels->core = calls[count++].core;
    uint16_t depth = choose_depth(calls, count);
    bool none_folded = timeline->call_list.fold_limit >= (depth + 1U) * FOLD_SCORES_PER_DEPTH;
    for (size_t i = 0; i < count; i++) {
        bool innermost = i + 1 == count || calls[i + 1].depth <= calls[i].depth;
        struct label label = {x_of_cycle(canvas, &timeline->window, calls[i].begin),
                              x_of_cycle(canvas, &timeline->window, calls[i].end),
                              trace_name(timeline->trace, SPACE_REGION, calls[i].name), 1};
        if ((calls[i].depth == depth || (calls[i].depth < depth && innermost)) &&
            !add_label(labels, label, none_folded, error))
            return false;
    }
    if (labels->list.count > MOST_NAMES)
        drop_narrow_labels(labels);
    return true;
}

static struct number_text calls_of(const struct label *label) {
    struct number_text text = {""};
    if (label->calls > 1)
        snprintf(text.text, sizeof text.text, " ×%.30s", number_unsigned(label->calls).text);
    return text;
}

/* The room that slanted names need above the plot; 0 if they all fit horizontally. */
static double slant_height(struct canvas *canvas, const struct labels *labels) {
    double widest = 0;
    bool flat = true;
    for (size_t i = 0; i < labels->list.count; i++) {
        const struct label *label = &labels->list.items[i];
        double width = fmin(NAME_WIDTH, canvas_text_width(canvas, label->name) +
                                            canvas_text_width(canvas, calls_of(label).text));
        flat &= width + NAME_GAP < label->right - label->left;
        widest = fmax(widest, width);
    }
    return flat ? 0 : widest * M_SQRT1_2 + 8;
}

static void put_labels(struct canvas *canvas, const struct labels *labels, struct rectangle frame,
                       bool slanted) {
    double last_name = -INFINITY, last_edge = frame.left;
    for (size_t i = 0; i < labels->list.count; i++) {
        const struct label *label = &labels->list.items[i];
        const double edges[] = {label->left, label->right},
                     middle = (label->left + label->right) / 2;
        for (size_t edge = 0; edge < COUNT_OF(edges); edge++) {
            if (edges[edge] < last_edge + 1 || edges[edge] > frame.right - 1)
                continue;
            last_edge = edges[edge];
            canvas_line(canvas, (struct point){last_edge, frame.top - 6},
                        (struct point){last_edge, frame.bottom}, INK);
        }
        if (slanted && middle - last_name < NAME_PITCH)
            continue;
        struct text_style flat = {ALIGN_CENTRE, .width = label->right - label->left - NAME_GAP};
        struct text_style slant = {
            .angle = NAME_ANGLE,
            .width = fmin(NAME_WIDTH, (canvas_width(canvas) - 4 - middle) * M_SQRT2)};
        canvas_text(canvas, (struct point){middle, frame.top - (slanted ? 7 : 11)},
                    slanted ? slant : flat, "%s%s", label->name, calls_of(label).text);
        last_name = middle;
    }
}

/* What a cycle counts as on the x axis, and all the cores together on the y axis. */
struct scales {
    double cycle, all_cores;
};

static double highest_share(const struct timeline *timeline) {
    double highest = 0;
    for (size_t bin = 0; bin < timeline->histogram.bins; bin++) {
        double sum = 0;
        for (size_t bucket = 0; bucket < BUCKETS; bucket++)
            sum += timeline_share(timeline, bucket, bin);
        highest = fmax(highest, sum);
    }
    return highest;
}

/* Each bin gives two points, so that the areas are steps. */
static void put_shares(struct canvas *canvas, const struct timeline *timeline, uint64_t origin,
                       struct scales scales) {
    const struct histogram *histogram = &timeline->histogram;
    canvas_command(canvas, "# time, then the height up to each bucket\n$shares << END");
    for (size_t point = 0; point < 2 * histogram->bins; point++) {
        double sum = 0;
        buffer_append_text(
            &canvas->script,
            number_exact((double)(histogram_edge(histogram, (point + 1) / 2) - origin) *
                         scales.cycle)
                .text);
        for (size_t bucket = 0; bucket < BUCKETS; bucket++)
            buffer_printf(&canvas->script, " %.4g",
                          sum += scales.all_cores * timeline_share(timeline, bucket, point / 2));
        buffer_append(&canvas->script, "\n", 1);
    }
    buffer_append_text(&canvas->script, "END\nplot ");
}

static void put_task_heading(struct canvas *canvas, const struct chart_input *input,
                             const struct labels *labels) {
    const struct timeline *timeline = input->timeline;
    const struct profile *described = timeline->profile;
    canvas_title(canvas, "Tasks over time");
    chart_caption_run(canvas, input->count > 1 ? "New: " : "",
                      &input->runs[input->count - 1].profile);
    canvas_caption(canvas,
                   "The mean in bins of %s. Below 1 is idle time%s; above 1, tasks overlap. Names "
                   "are those on %s.",
                   length_text(described, timeline->histogram.width).text,
                   timeline->scope.regions.count ? " or not picked" : "",
                   profile_core_name(described, labels->core));
    for (size_t kind = 0; kind < TASK_KINDS; kind++)
        if (buckets_used(timeline) >> TASK_STYLES[kind].bucket & 1)
            canvas_legend(canvas, chart_bucket_colour(TASK_STYLES[kind].bucket),
                          TASK_STYLES[kind].name);
}

static void put_heading(struct canvas *canvas, const struct chart_input *input,
                        const struct labels *labels) {
    const struct timeline *timeline = input->timeline;
    canvas_title(canvas, "Buckets over time");
    chart_caption_run(canvas, input->count > 1 ? "New: " : "", timeline->profile);
    char regions[64] = "";
    if (labels->list.count > 0 && timeline->cores.count > 1)
        snprintf(regions, sizeof regions, " Regions are those of core %u.", labels->core);
    canvas_caption(
        canvas, "Over %s core%s, in bins of %s. Blank is %s.%s",
        number_unsigned(timeline->cores.count).text, timeline->cores.count == 1 ? "" : "s",
        length_text(timeline->profile, timeline->histogram.width).text,
        timeline->scope.regions.count ? "idle, unattributed or not picked" : "idle or unattributed",
        regions);
    chart_legend(canvas, buckets_used(timeline));
}

static void put_areas(struct canvas *canvas, const struct timeline *timeline,
                      struct rectangle frame) {
    const struct window *window = &timeline->window;
    /* Cycles far from zero would leave the tics no room for their digits. */
    uint64_t origin =
        window->from / FAR_START_RATIO > window->end - window->from ? window->from : 0;
    bool tasks = events_are_tasks(timeline->profile);
    struct scales scales = {tasks ? 1e-9 : 1, tasks ? (double)timeline->cores.count : 100};
    char quantity[80];
    if (origin > 0)
        snprintf(quantity, sizeof quantity, tasks ? "Time after %s ns" : "Cycles after %s",
                 number_unsigned(origin).text);
    else
        snprintf(quantity, sizeof quantity, tasks ? "Time" : "Time in cycles");
    canvas_x_axis(canvas, &frame, (double)(window->from - origin) * scales.cycle,
                  (double)(window->end - origin) * scales.cycle, quantity, tasks);
    canvas_y_title(canvas, &frame, tasks ? "Tasks running" : "Share of core cycles (%)");
    double top =
        tasks ? fmax(ceil(2 * highest_share(timeline) * scales.all_cores - 1e-6) / 2, 1) : 100;
    canvas_command(canvas, "set yrange [0:%g]; set ytics %g; unset grid", top,
                   top > 2 ? ceil(top / 5) : 0.5);
    put_shares(canvas, timeline, origin, scales);
    const char *separator = "";
    for (size_t bucket = BUCKETS; bucket-- > 0;) {
        if (!(buckets_used(timeline) >> bucket & 1))
            continue;
        buffer_printf(&canvas->script, "%s$shares using 1:%zu with filledcurves x1 fillcolor '%s'",
                      separator, bucket + 2, chart_bucket_colour(bucket));
        separator = ", \\\n     ";
    }
    buffer_append(&canvas->script, "\n", 1);
}

/* One for each few bins, with their mean. */
static void put_hints(struct canvas *canvas, const struct timeline *timeline,
                      const struct labels *labels, struct rectangle frame) {
    const struct histogram *histogram = &timeline->histogram;
    bool tasks = events_are_tasks(timeline->profile);
    struct buffer hint = {0};
    for (size_t first = 0, end; first < histogram->bins; first = end, hint.size = 0) {
        end = MIN(first + 1 + histogram->bins / MOST_HINTS, histogram->bins);
        uint64_t from = histogram_edge(histogram, first), to = histogram_edge(histogram, end);
        frame.left = x_of_cycle(canvas, &timeline->window, from);
        frame.right = x_of_cycle(canvas, &timeline->window, to);
        hint_line(&hint, "%s from %s", length_text(timeline->profile, to - from).text,
                  length_text(timeline->profile, from).text);
        for (size_t i = 0; i < labels->list.count; i++)
            if (labels->list.items[i].left <= frame.left &&
                frame.right <= labels->list.items[i].right)
                hint_line(&hint, "In %.100s", labels->list.items[i].name);
        double means[BUCKETS] = {0};
        for (size_t bin = first; bin < end; bin++)
            for (size_t bucket = 0; bucket < BUCKETS; bucket++)
                means[bucket] +=
                    timeline_share(timeline, bucket, bin) *
                    (double)(histogram_edge(histogram, bin + 1) - histogram_edge(histogram, bin)) /
                    (double)(to - from);
        for (size_t kind = 0; tasks && kind < TASK_KINDS; kind++)
            if (means[TASK_STYLES[kind].bucket] > 0)
                hint_line(&hint, "%s: %.2f running", TASK_STYLES[kind].name,
                          means[TASK_STYLES[kind].bucket] * (double)timeline->cores.count);
        for (size_t bucket = 0; !tasks && bucket < BUCKETS; bucket++)
            if (means[bucket] > 0)
                hint_line(&hint, "%s: %s", BUCKET_NAMES[bucket],
                          number_percent(means[bucket]).text);
        canvas_hint(canvas, frame, NO_INDEX, buffer_text(&hint));
    }
    buffer_release_part(&canvas->overlay, &hint);
}

static bool draw(struct canvas *canvas, const struct chart_input *input, struct error *error) {
    struct labels labels = {0};
    bool ok = find_labels(&labels, canvas, input->timeline, error);
    (events_are_tasks(input->timeline->profile) ? put_task_heading : put_heading)(canvas, input,
                                                                                  &labels);
    double slant = slant_height(canvas, &labels);
    double above = labels.list.count > 0 ? fmax(slant, LINE_HEIGHT) : 0;
    struct rectangle frame = canvas_place_axes(
        canvas, PLOT_LEFT, canvas_width(canvas) - RIGHT_MARGIN, above, PLOT_HEIGHT);
    put_labels(canvas, &labels, frame, slant > 0);
    put_areas(canvas, input->timeline, frame);
    put_hints(canvas, input->timeline, &labels, frame);
    free(labels.list.items);
    return ok;
}

const struct chart TIMELINE_CHART = {check, draw};

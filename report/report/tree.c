/* The types in page_tree.js describe what is written here. */
#include "report/report/tree.h"

#include "base/text/short_name.h"
#include "report/diff/labels.h"
#include "report/output/escape.h"
#include "report/plot/chart.h"
#include "report/roofline/roofline.h"
#include "report/summarize/summary_row.h"

struct tree {
    struct stream *stream;
    struct buffer *out, text, printable, quoted;
    const struct run *run;
    const struct profile *profile;
    const struct diff *diff;
    bool has_roofline, in_cycles;
    uint32_t count;  /* of the diff's rows, or else of the profile's regions */
    uint32_t *place; /* of each of those among the nodes, or NO_INDEX */
};

/* A comma, unless a list or an object has just begun. */
static void separate(struct tree *tree) {
    const struct buffer *out = tree->out;
    if (out->size > 0 && !strchr("[{:", out->bytes[out->size - 1]))
        buffer_append(tree->out, ",", 1);
}

static void open_with(struct tree *tree, const char *opening) {
    separate(tree);
    buffer_append_text(tree->out, opening);
}

static void close_list(struct tree *tree) {
    buffer_append(tree->out, "]", 1);
}

/* Without any '<', nothing in it can end the script element. */
static void put_text(struct tree *tree, const char *text) {
    tree->printable.size = tree->quoted.size = 0;
    escape_terminal(&tree->printable, text);
    escape_json(&tree->quoted, buffer_text(&tree->printable));
    separate(tree);
    const char *rest = buffer_text(&tree->quoted);
    for (const char *bracket; (bracket = strchr(rest, '<')); rest = bracket + 1)
        buffer_printf(tree->out, "%.*s\\u003c", (int)(bracket - rest), rest);
    buffer_append_text(tree->out, rest);
}

/* Writes `tree->text`, and empties it. */
static void put_composed(struct tree *tree) {
    put_text(tree, buffer_text(&tree->text));
    tree->text.size = 0;
}

static void put_number(struct tree *tree, double number) {
    open_with(tree, isfinite(number) ? number_exact(number).text : "null");
}

static void put_cell(struct tree *tree, const char *text, double key) {
    open_with(tree, "[");
    put_text(tree, text);
    put_number(tree, isinf(key) ? copysign(1e308, key) : key);
    close_list(tree);
}

static void put_fact(struct tree *tree, const char *name, const char *text) {
    if (!text || !*text || strcmp(text, NUMBER_UNKNOWN) == 0)
        return;
    open_with(tree, "[");
    put_text(tree, name);
    put_text(tree, text);
    close_list(tree);
}

/* Takes the columns that a command's table would have for the region as facts. */
static void put_fields(struct tree *tree, struct region_row *record, uint32_t region,
                       unsigned views) {
    struct table table = {0};
    record->profile = tree->profile;
    record->region = &tree->profile->regions.items[region];
    region_row_fill(record, NULL);
    fields_columns(&table, record->fields, views, record);
    fields_cells(&table, record->fields, views, record);
    for (size_t i = 0; !table.text.failed && i < table.cells.count; i++)
        put_fact(tree, table.text.bytes + table.columns[i].title,
                 table.text.bytes + table.cells.items[i].text);
    table_print_if(&table, &(struct page){.stream = tree->stream}, false);
}

static void put_facts(struct tree *tree, uint32_t index) {
    const struct profile *profile = tree->profile;
    const struct region *region = &profile->regions.items[index];
    const struct row_details *details = row_details(&region->row);
    struct summary_row summary = SUMMARY_ROW;
    bool any_only_memory = false, cycles = summary_has_cycles(profile);
    summary.any_only_memory = &any_only_memory;
    open_with(tree, "\"facts\":[");
    put_fact(tree, "Type", details->type);
    put_fact(tree, "Shape", details->shape);
    put_fact(tree, "Fused with", details->fused);
    if (index != WHOLE_RUN)
        put_fact(tree, "Calls", number_grouped(region->row.calls).text);
    put_fields(tree, &summary.base, index,
               VIEW_TIME | VIEW_BOUND |
                   (cycles ? VIEW_CYCLES | VIEW_IMBALANCE : VIEW_CALLS | VIEW_CALL_RANGE));
    for (size_t i = 0; i < profile->counters.highlights.count; i++) {
        const struct highlight *highlight = &profile->counters.highlights.items[i];
        buffer_printf(&tree->text, "%s: %s", highlight->group, highlight->label);
        put_fact(tree, buffer_text(&tree->text),
                 summary_highlight(profile, &region->row, highlight).text);
        tree->text.size = 0;
    }
    close_list(tree);
    if (summary.base.verdict.basis != VERDICT_UNKNOWN) {
        open_with(tree, "\"verdict\":");
        verdict_describe(&tree->text, summary.base.verdict, profile, &region->row);
        put_composed(tree);
    }
}

static void put_roofline(struct tree *tree, uint32_t region) {
    struct roofline_row row = ROOFLINE_ROW;
    row.point = roofline_of_region(tree->profile, region);
    if (!(row.point.attained > 0))
        return;
    open_with(tree, "\"point\":[");
    put_number(tree, row.point.intensity);
    put_number(tree, row.point.attained);
    buffer_append_text(tree->out, "],\"roofline\":[");
    put_fields(tree, &row.base, region,
               profile_has_cycles(tree->profile) ? ROOFLINE_PER_CYCLE | ROOFLINE_RATES
                                                 : ROOFLINE_PER_SECOND);
    close_list(tree);
}

/* The measures of a diff's base are numbered after those of the new run. */
static void put_value(struct tree *tree, const struct profile *profile, const struct row *row,
                      uint32_t measure) {
    size_t first = profile == tree->profile ? 0 : tree->profile->measures.count;
    enum event_kind kind = profile->measures.items[measure].kind;
    double value = kind == EVENT_BUSY     ? rates_use(profile, row, measure)
                   : kind == EVENT_AMOUNT ? metrics_real(metrics_amount_of(profile, row, measure))
                                          : (double)tallies_get(&row->tallies, measure);
    if (kind > EVENT_AMOUNT || isnan(value))
        return;
    open_with(tree, "[");
    put_number(tree, (double)(first + measure));
    put_number(tree, value);
    close_list(tree);
}

static void put_tallies(struct tree *tree, const struct profile *profile, const struct row *row) {
    struct breakdown breakdown = metrics_breakdown(profile, row);
    open_with(tree, "{\"coreCycles\":");
    put_number(tree, breakdown.known ? (double)breakdown.core_cycles : NAN);
    open_with(tree, "\"buckets\":[");
    for (size_t bucket = 0; breakdown.exec + breakdown.stall > 0 && bucket <= BUCKETS; bucket++)
        put_number(tree,
                   (double)(bucket < BUCKETS ? breakdown.buckets[bucket] : breakdown.unattributed));
    buffer_append_text(tree->out, "],\"values\":[");
    for (uint32_t i = 0; i < row->tallies.count; i++)
        put_value(tree, profile, row, row->tallies.items[i].measure);
    for (size_t i = 0; i < profile->units.count; i++)
        put_value(tree, profile, row, profile->units.items[i].measure);
    buffer_append_text(tree->out, "]}");
}

static void put_name(struct tree *tree, const struct profile *profile, uint32_t region) {
    const char *name = region == WHOLE_RUN ? "(whole run)" : profile->regions.items[region].name;
    short_name_append(&tree->text, name);
    if (strcmp(buffer_text(&tree->text), name) != 0) {
        open_with(tree, "\"fullName\":");
        put_text(tree, name);
    }
    open_with(tree, "\"name\":");
    put_composed(tree);
}

/* What most explains a row: its top stall, or else its busiest pipe, or else its type. */
static void put_lead(struct tree *tree, const struct row *row) {
    struct breakdown breakdown = metrics_breakdown(tree->profile, row);
    struct busiest_pipe pipe = busiest_pipe_find(tree->profile, row);
    bool cycles = summary_has_cycles(tree->profile);
    uint32_t measure = !cycles                         ? pipe.measure
                       : breakdown.top_stall.value > 0 ? breakdown.top_stall.measure
                                                       : NO_INDEX;
    double share =
        cycles ? metrics_ratio(breakdown.top_stall.value, breakdown.core_cycles) : pipe.use;
    if (measure != NO_INDEX)
        buffer_printf(&tree->text, "%s %s", tree->profile->measures.items[measure].name,
                      number_rough_percent(share).text);
    put_cell(tree, buffer_text(&tree->text), measure == NO_INDEX ? NAN : share);
    tree->text.size = 0;
}

static void put_run_cells(struct tree *tree, uint32_t region) {
    const struct row *row = &tree->profile->regions.items[region].row;
    double size = tree->in_cycles ? metrics_real(row->cycles) : row->seconds;
    double share = metrics_share(tree->profile, row);
    double efficiency =
        tree->has_roofline ? roofline_of_region(tree->profile, region).efficiency : NAN;
    const char *type = row_details(row)->type;
    put_name(tree, tree->profile, region);
    open_with(tree, "\"size\":");
    put_number(tree, size);
    open_with(tree, "\"cells\":[");
    put_cell(tree, (tree->in_cycles ? number_grouped(row->cycles) : number_seconds(size)).text,
             size);
    put_cell(tree, number_percent(share).text, share);
    put_cell(tree,
             row->calls > 1 || (region != WHOLE_RUN && tree->profile->regions_unordered)
                 ? number_grouped(row->calls).text
                 : "",
             (double)row->calls);
    put_cell(tree, isnan(efficiency) ? "" : number_percent(efficiency).text, efficiency);
    put_lead(tree, row);
    put_cell(tree, type ? type : "", NAN);
    close_list(tree);
}

static void put_diff_cells(struct tree *tree, uint32_t index) {
    const struct diff *diff = tree->diff;
    const struct diff_row *row = &diff->rows.items[index];
    struct row_pair pair = diff_pair(diff, index);
    enum side named = row->regions[SIDE_NEW] == NO_INDEX ? SIDE_BASE : SIDE_NEW;
    double base = diff_cost(diff, pair.rows[SIDE_BASE]), new = diff_cost(diff, pair.rows[SIDE_NEW]);
    double growth = diff_growth(diff, pair);
    put_name(tree, diff->profiles[named], row->regions[named]);
    open_with(tree, "\"size\":");
    put_number(tree, fmax(base, new));
    open_with(tree, "\"cells\":[");
    put_cell(tree, diff_cost_text(diff, pair.rows[SIDE_BASE]).text, base);
    put_cell(tree, diff_cost_text(diff, pair.rows[SIDE_NEW]).text, new);
    put_cell(tree,
             (tree->in_cycles ? number_delta(diff_counts(pair.rows[SIDE_BASE]->cycles,
                                                         pair.rows[SIDE_NEW]->cycles))
                              : number_seconds_delta(new - base))
                 .text,
             new - base);
    put_cell(tree,
             diff_status(row) == DIFF_MATCHED ? number_growth(growth).text
                                              : DIFF_STATUS_NAMES[diff_status(row)],
             growth);
    if (!row->has_children)
        diff_explain_row(&tree->text, diff, index);
    put_cell(tree, buffer_text(&tree->text), NAN);
    tree->text.size = 0;
    close_list(tree);
}

static uint32_t parent_of(const struct tree *tree, uint32_t index) {
    return tree->diff ? tree->diff->rows.items[index].parent
                      : tree->profile->regions.items[index].parent;
}

static void put_node(struct tree *tree, uint32_t index) {
    const struct diff *diff = tree->diff;
    uint32_t region = diff ? diff->rows.items[index].regions[SIDE_NEW] : index;
    buffer_printf(tree->out, "%s{\"parent\":", index == WHOLE_RUN ? "" : ",\n");
    put_number(tree, index == WHOLE_RUN ? NAN : (double)tree->place[parent_of(tree, index)]);
    (diff ? put_diff_cells : put_run_cells)(tree, index);
    open_with(tree, "\"sides\":[");
    for (size_t side = 0; diff && side < SIDES; side++)
        put_tallies(tree, diff->profiles[side], diff_pair(diff, index).rows[side]);
    if (!diff)
        put_tallies(tree, tree->profile, &tree->profile->regions.items[region].row);
    close_list(tree);
    if (region != NO_INDEX) {
        buffer_printf(tree->out, ",\"region\":%u", (unsigned)region);
        put_facts(tree, region);
        if (tree->has_roofline)
            put_roofline(tree, region);
    }
    buffer_append(tree->out, "}", 1);
}

static void put_measures(struct tree *tree, const struct profile *profile) {
    for (const struct measure *measure = profile->measures.items;
         measure < profile->measures.items + profile->measures.count; measure++) {
        open_with(tree, "[");
        put_text(tree, EVENT_KIND_NAMES[measure->kind]);
        put_text(tree, measure->name);
        put_number(tree, measure->meaning.bucket);
        put_text(tree, measure->kind == EVENT_STALL ? chart_stall_meaning(measure) : "");
        close_list(tree);
    }
}

static void put_head(struct tree *tree, size_t left_out) {
    buffer_printf(tree->out,
                  "<script type=\"application/json\" "
                  "id=\"region-data\">{\"isDiff\":%s,\"ranked\":%s,\"leftOut\":%zu,\"titles\":[",
                  tree->diff ? "true" : "false",
                  tree->profile->regions_unordered ? "true" : "false", left_out);
    if (tree->diff)
        buffer_printf(tree->out, "\"Base%s\",\"New\",\"Change\",\"Of base\",\"Main cause\"",
                      tree->in_cycles ? " cycles" : "");
    else
        buffer_printf(tree->out, "\"%s\",\"Share\",\"Calls\",\"Efficiency\",\"%s\",\"Type\"",
                      tree->in_cycles ? "Cycles" : "Time",
                      summary_has_cycles(tree->profile) ? "Top stall" : "Busiest pipe");
    buffer_append_text(tree->out, "],\"buckets\":[");
    for (size_t bucket = 0; bucket <= BUCKETS; bucket++)
        buffer_printf(tree->out, "%s[\"%s\",\"%s\"]", bucket ? "," : "", chart_bucket_name(bucket),
                      chart_bucket_colour(bucket));
    buffer_append_text(tree->out, "],\"measures\":[");
    put_measures(tree, tree->profile);
    if (tree->diff)
        put_measures(tree, tree->diff->profiles[SIDE_BASE]);
    buffer_append_text(tree->out, "],\"nodes\":[\n");
}

/* Sets the place of each row that is wanted to 0, and counts those that are too many. */
static bool choose(struct tree *tree, size_t *left_out, struct error *error) {
    const struct diff *diff = tree->diff;
    struct selection largest = {0};
    bool ok = diff || selection_largest(&largest, &tree->run->selection, tree->profile,
                                        TREE_MOST_REGIONS, error);
    for (size_t i = 0; diff && i < MIN(diff->ranked.count, TREE_MOST_REGIONS); i++)
        tree->place[diff->ranked.items[i]] = 0;
    for (uint32_t i = tree->count - 1; ok && i > WHOLE_RUN; i--) {
        bool picked =
            diff ? diff->rows.items[i].picked : tree->run->selection.picks[i] != PICK_NONE;
        if (tree->place[i] == 0 ||
            (diff ? picked && tree->count <= TREE_MOST_REGIONS : largest.picks[i] != PICK_NONE))
            tree->place[i] = tree->place[parent_of(tree, i)] = 0;
        else
            *left_out += picked;
    }
    tree->place[WHOLE_RUN] = 0;
    selection_release(&largest);
    return ok;
}

bool tree_write(struct stream *stream, const struct run *run, const struct diff *diff,
                struct error *error) {
    const struct profile *profile = &run->profile;
    struct error reason;
    struct tree tree = {.stream = stream,
                        .out = &stream->buffer,
                        .run = run,
                        .profile = profile,
                        .diff = diff,
                        .has_roofline = roofline_check(profile, &reason),
                        .in_cycles =
                            diff ? diff->basis == BASIS_CYCLES
                                 : profile_has_cycles(profile) &&
                                       (summary_has_cycles(profile) || !profile_has_time(profile)),
                        .count = (uint32_t)(diff ? diff->rows.count : profile->regions.count)};
    if (!(tree.place = malloc(tree.count * sizeof *tree.place)))
        return FAIL_MEMORY(error);
    memset(tree.place, 0xFF, tree.count * sizeof *tree.place);
    size_t left_out = 0;
    bool ok = choose(&tree, &left_out, error);
    if (ok)
        put_head(&tree, left_out);
    for (uint32_t i = 0, count = 0; ok && i < tree.count && stream_drain(stream); i++) {
        if (tree.place[i] == NO_INDEX)
            continue;
        tree.place[i] = count++;
        put_node(&tree, i);
    }
    buffer_append_text(tree.out, "]}</script>\n");
    stream_release_text(stream, &tree.text);
    stream_release_text(stream, &tree.printable);
    stream_release_text(stream, &tree.quoted);
    free(tree.place);
    return ok;
}

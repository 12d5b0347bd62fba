/* A diff as JSON. The keys are a promise to users' scripts: see docs/outputs.md. */
#include "analyze/diff/counters.h"
#include "report/diff/diff.h"
#include "report/output/profile_json.h"

static const char *const SIDE_KEYS[SIDES] = {"base", "new"};

struct printer {
    struct json_writer json;
    const struct diff *diff;
    struct buffer path;
};

static void put_changes(struct printer *printer, const char *key, struct row_pair pair,
                        enum event_kind kind) {
    const struct diff *diff = printer->diff;
    if (!diff->profiles[SIDE_BASE]->counts[kind] || !diff->profiles[SIDE_NEW]->counts[kind]) {
        json_put_null(&printer->json, key);
        return;
    }
    json_open_object(&printer->json, key);
    struct change change;
    for (size_t position = 0; diff_next_change(diff, pair, &position, &change);)
        if (change.measure->kind == kind && change.delta != 0)
            json_put_count(&printer->json, change.measure->name, change.delta);
    json_close_object(&printer->json);
}

static void put_lengths(struct json_writer *json, int64_t cycles, int64_t core_cycles,
                        double seconds) {
    json_put_count(json, "cycles", cycles);
    json_put_count(json, "core_cycles", core_cycles);
    json_put_number(json, "seconds", seconds);
}

static void put_delta(struct printer *printer, struct row_pair pair) {
    struct json_writer *json = &printer->json;
    const struct row *base = pair.rows[SIDE_BASE], *new = pair.rows[SIDE_NEW];
    struct breakdown delta = diff_breakdown(printer->diff, pair);
    json_open_object(json, "delta");
    put_lengths(json, diff_counts(base->cycles, new->cycles),
                diff_counts(base->core_cycles, new->core_cycles), new->seconds - base->seconds);
    put_changes(printer, "exec", pair, EVENT_EXEC);
    put_changes(printer, "stall", pair, EVENT_STALL);
    put_changes(printer, "busy", pair, EVENT_BUSY);
    put_changes(printer, "amounts", pair, EVENT_AMOUNT);
    json_put_breakdown(json, &delta);
    json_close_object(json);
}

static void put_cause(struct json_writer *json, struct cause cause) {
    if (cause.delta == 0) {
        json_put_null(json, "cause");
        return;
    }
    json_open_object(json, "cause");
    json_put_text(json, "kind",
                  cause.measure ? EVENT_KIND_NAMES[cause.measure->kind] : "unattributed");
    json_put_text(json, "name", cause.measure ? cause.measure->name : NULL);
    json_put_count(json, "delta", cause.delta);
    json_close_object(json);
}

static void put_side(struct printer *printer, enum side side, uint32_t index) {
    const struct profile *profile = printer->diff->profiles[side];
    if (index == NO_INDEX) {
        json_put_null(&printer->json, SIDE_KEYS[side]);
        return;
    }
    const struct region *region = &profile->regions.items[index];
    printer->path.size = 0;
    profile_path(profile, index, &printer->path);
    json_open_object(&printer->json, SIDE_KEYS[side]);
    json_put_text(&printer->json, "path", buffer_text(&printer->path));
    json_put_count(&printer->json, "depth", region->depth);
    json_put_count(&printer->json, "calls", region->row.calls);
    put_lengths(&printer->json, region->row.cycles, region->row.core_cycles, region->row.seconds);
    json_close_object(&printer->json);
}

static void put_path(struct printer *printer, const char *key, uint32_t row) {
    printer->path.size = 0;
    diff_path(printer->diff, row, &printer->path);
    json_put_text(&printer->json, key, buffer_text(&printer->path));
}

static void put_figures(struct json_writer *json, const char *key, const double values[SIDES]) {
    json_open_object(json, key);
    for (size_t side = 0; side < SIDES; side++)
        json_put_number(json, SIDE_KEYS[side], values[side]);
    json_put_number(json, "delta", values[SIDE_NEW] - values[SIDE_BASE]);
    json_close_object(json);
}

static void put_rates(struct json_writer *json, const struct diff *diff, struct row_pair pair) {
    json_open_object(json, "use");
    struct unit_change unit;
    for (size_t position = 0; diff_next_unit(diff, pair, &position, &unit);)
        put_figures(json, unit.name, unit.use);
    json_close_object(json);
    if (!diff->counter_glob)
        return;
    json_open_object(json, "counters");
    struct counter_change counter;
    for (size_t position = 0; diff_next_counter(diff, pair, &position, &counter);)
        put_figures(json, counter.name, counter.values);
    json_close_object(json);
}

static void put_own(struct json_writer *json, const struct diff_row *row) {
    json_put_count(json, "own_core_cycles", row->own_core_cycles);
    put_cause(json, row->cause);
}

static void put_row(struct printer *printer, const char *key, uint32_t index) {
    struct json_writer *json = &printer->json;
    const struct diff *diff = printer->diff;
    const struct diff_row *row = &diff->rows.items[index];
    struct row_pair pair = diff_pair(diff, index);
    json_open_object(json, key);
    put_path(printer, "path", index);
    json_put_text(json, "status", DIFF_STATUS_NAMES[diff_status(row)]);
    put_side(printer, SIDE_BASE, row->regions[SIDE_BASE]);
    put_side(printer, SIDE_NEW, row->regions[SIDE_NEW]);
    json_put_number(json, "percent", 100 * diff_growth(diff, pair));
    json_put_number(json, "speedup", diff_speedup(diff, pair));
    put_delta(printer, pair);
    put_rates(json, diff, pair);
    if (index == WHOLE_RUN)
        put_cause(json, diff_cause(diff, pair));
    else
        put_own(json, row);
    json_close_object(json);
}

static void put_settings(struct json_writer *json, const char *key,
                         const struct setting_changes *changes) {
    json_open_object(json, key);
    for (size_t i = 0; i < changes->count; i++) {
        json_open_object(json, changes->items[i].key);
        for (size_t side = 0; side < SIDES; side++)
            json_put_text(json, SIDE_KEYS[side], changes->items[i].values[side]);
        json_close_object(json);
    }
    json_close_object(json);
}

static void put_gate(struct printer *printer, const struct gate *gate) {
    struct json_writer *json = &printer->json;
    if (!gate) {
        json_put_null(json, "gate");
        return;
    }
    json_open_object(json, "gate");
    json_put_number(json, "percent", gate->percent);
    json_put_flag(json, "passed", gate->verdict == GATE_PASSED);
    json_put_count(json, "checked", (int64_t)gate->checked);
    json_open_list(json, "failures");
    for (size_t i = 0; i < gate->failures.count; i++)
        put_path(printer, NULL, gate->failures.items[i]);
    json_close_list(json);
    json_close_object(json);
}

static void put_context(struct json_writer *json, const struct diff *diff) {
    static const char *const BASES[] = {"cycles", "seconds", NULL};
    static const char *const MATCHES[] = {"name", "order", "content"};
    json_put_count(json, "schema", JSON_SCHEMA);
    json_put_flag(json, "complete", diff_is_complete(diff));
    for (size_t side = 0; side < SIDES; side++) {
        json_open_object(json, SIDE_KEYS[side]);
        json_put_identity(json, diff->profiles[side]);
        json_put_notes(json, "notes", &diff->profiles[side]->notes);
        json_close_object(json);
    }
    json_put_text(json, "basis", BASES[diff->basis]);
    json_put_text(json, "match", MATCHES[diff->match]);
    put_settings(json, "settings", &diff->settings);
    put_settings(json, "options", &diff->options);
}

void diff_json(struct stream *stream, const struct diff *diff, const struct gate *gate) {
    struct printer printer = {.json = {.stream = stream}, .diff = diff};
    struct json_writer *json = &printer.json;
    json_open_object(json, NULL);
    put_context(json, diff);
    put_gate(&printer, gate);
    put_row(&printer, "total", WHOLE_RUN);
    json_open_list(json, "regions");
    for (uint32_t i = WHOLE_RUN + 1; i < diff->rows.count && stream_drain(stream); i++)
        if (diff->rows.items[i].picked)
            put_row(&printer, NULL, i);
    json_close_list(json);
    json_open_object(json, "outside");
    put_own(json, &diff->rows.items[WHOLE_RUN]);
    json_close_object(json);
    json_put_notes(json, "notes", &diff->notes);
    json_close_object(json);
    stream_release_text(stream, &printer.path);
}

#include "tests/support/script.h"

#include <stdio.h>

#include "base/parallel.h"
#include "format/trace/cursor.h"
#include "format/trace/losses.h"
#include "format/trace/scan.h"

enum { MOST_DEPTH = 6 };

struct maker {
    const struct script *script;
    uint64_t seed, clock;
    unsigned bits, region_percent, gap_percent, site_percent;
    struct event open[MOST_DEPTH];
    size_t depth;
};

static bool chance(struct maker *maker, unsigned percent) {
    return random_below(&maker->seed, 100) < percent;
}

static uint64_t some_number(struct maker *maker) {
    unsigned bits = (unsigned)random_below(&maker->seed, maker->bits + 1);
    return random_next(&maker->seed) & (((uint64_t)1 << bits) - 1);
}

static uint32_t some_name(struct maker *maker, enum name_space space) {
    return (uint32_t)random_below(&maker->seed, maker->script->names[space]);
}

static uint32_t some_site(struct maker *maker) {
    return chance(maker, maker->site_percent) ? 1 + some_name(maker, SPACE_SITE) : 0;
}

static uint64_t next_cycle(struct maker *maker) {
    return maker->clock += chance(maker, maker->gap_percent) ? some_number(maker) : 0;
}

static uint64_t any_cycle(struct maker *maker) {
    uint64_t distance = chance(maker, 50) ? some_number(maker) : 0;
    return chance(maker, 50) ? maker->clock + distance : maker->clock - MIN(distance, maker->clock);
}

static struct event make_end(struct maker *maker) {
    struct event begin = maker->open[--maker->depth];
    return (struct event){
        .kind = EVENT_END, .name = begin.name, .cycle = next_cycle(maker), .value = begin.cycle};
}

static struct event make_event(struct maker *maker, const struct event *previous) {
    struct event event = {.kind = EVENT_AMOUNT};
    if (chance(maker, maker->region_percent)) {
        if (maker->depth == MOST_DEPTH || (maker->depth > 0 && chance(maker, 50)))
            return make_end(maker);
        event.kind = EVENT_BEGIN;
        event.name = some_name(maker, SPACE_REGION);
        event.cycle = next_cycle(maker);
        return maker->open[maker->depth++] = event;
    }
    event.value = some_number(maker);
    if (chance(maker, 25)) {
        event.name = some_name(maker, SPACE_AMOUNT);
        event.cycle = previous && chance(maker, 30) ? previous->cycle : any_cycle(maker);
        return event;
    }
    event.name = some_name(maker, SPACE_SLICE);
    event.kind = EVENT_EXEC + event.name % 3;
    event.cycle = event.kind == EVENT_BUSY ? any_cycle(maker) : next_cycle(maker);
    event.site = some_site(maker);
    event.waits_for = some_site(maker);
    maker->clock += event.kind == EVENT_BUSY ? 0 : event.value;
    return event;
}

void script_make(struct script *script, uint64_t seed, size_t most_events_per_core) {
    static const unsigned BITS[] = {4, 9, 18, 40}, PERCENTS[] = {0, 1, 10, 60};
    struct error error;
    struct maker maker = {.script = script, .seed = seed};
    *script = (struct script){0};
    for (size_t space = 0; space < NAME_SPACES; space++)
        script->names[space] =
            1 +
            (uint32_t)random_below(&maker.seed, most_events_per_core > 999 && seed % 2 ? 400 : 8);
    maker.bits = BITS[random_below(&maker.seed, 4)];
    maker.region_percent = 1 + PERCENTS[random_below(&maker.seed, 4)];
    maker.gap_percent = PERCENTS[random_below(&maker.seed, 4)];
    maker.site_percent = PERCENTS[random_below(&maker.seed, 4)];
    for (size_t core = 0; core < SCRIPT_CORES; core++) {
        struct script_events *events = &script->cores[core];
        size_t count =
            core && chance(&maker, 25) ? 0 : 1 + random_below(&maker.seed, most_events_per_core);
        maker.clock = chance(&maker, 20) ? UINT64_MAX / 4 * 3 : some_number(&maker);
        while (events->count < count || maker.depth > 0) {
            const struct event *previous = events->count ? &events->items[events->count - 1] : NULL;
            struct event event =
                events->count < count ? make_event(&maker, previous) : make_end(&maker);
            assert_ok(ARRAY_PUSH(events, &error, event));
        }
    }
}

void script_release(struct script *script) {
    for (size_t core = 0; core < SCRIPT_CORES; core++)
        free(script->cores[core].items);
    *script = (struct script){0};
}

struct player {
    const struct script *script;
    qtrace_writer *writer;
    size_t flush_every;
};

/* Every core defines every name, in the same order, which also shows that an id comes again. */
static void define_names(const struct player *player, qtrace_id ids[NAME_SPACES][512]) {
    static const char *const PREFIXES[] = {"r", "s", "a", "line "};
    static const qtrace_kind KINDS[] = {QTRACE_REGION, QTRACE_EXEC, QTRACE_AMOUNT, QTRACE_SITE};
    for (size_t space = 0; space < NAME_SPACES; space++) {
        for (uint32_t i = 0; i < player->script->names[space]; i++) {
            char name[32];
            snprintf(name, sizeof name, "%s%u", PREFIXES[space], i);
            ids[space][i + 1] = qtrace_define(
                player->writer, KINDS[space] + (space == SPACE_SLICE ? i % 3 : 0), name);
        }
    }
}

static void play_core(void *context, unsigned index) {
    const struct player *player = context;
    const struct script_events *events = &player->script->cores[index];
    qtrace_core *core = qtrace_get_core(player->writer, index);
    qtrace_id ids[NAME_SPACES][512] = {{0}};
    define_names(player, ids);
    for (size_t i = 0; i < events->count; i++) {
        const struct event *event = &events->items[i];
        qtrace_id id = ids[event_space(event->kind)][event->name + 1];
        if (event->kind == EVENT_BEGIN)
            qtrace_begin(core, id, event->cycle);
        else if (event->kind == EVENT_END)
            qtrace_end(core, event->cycle);
        else if (event->kind == EVENT_AMOUNT)
            qtrace_amount(core, id, event->cycle, event->value);
        else if (!event->site && !event->waits_for)
            qtrace_slice(core, id, event->cycle, event->value);
        else
            qtrace_slice_at(core, id, event->cycle, event->value, ids[SPACE_SITE][event->site],
                            ids[SPACE_SITE][event->waits_for]);
        if (player->flush_every && (i + 1) % player->flush_every == 0)
            qtrace_flush_core(core, NULL);
    }
}

void script_play(const struct script *script, qtrace_writer *writer, size_t flush_every,
                 bool threaded) {
    struct player player = {script, writer, flush_every};
    if (threaded)
        parallel_run(SCRIPT_CORES, play_core, &player);
    for (unsigned core = 0; !threaded && core < SCRIPT_CORES; core++)
        play_core(&player, core);
}

void script_record(const struct script *script, const char *path, size_t flush_every) {
    qtrace_error error;
    qtrace_options options = {.machine = "{\"clock_ghz\": 2}"};
    qtrace_writer *writer = qtrace_open(path, &options, &error);
    script_play(script, writer, flush_every, false);
    assert_ok(qtrace_close(writer, &error));
}

struct reading {
    struct script *script;
    const struct trace *trace;
    struct script_events pending[8];
    uint32_t cores[8];
};

static bool visit(void *context, unsigned worker, const struct block *block, struct error *error) {
    struct reading *reading = context;
    struct cursor cursor;
    reading->cores[worker] = block->summary.core;
    reading->pending[worker].count = 0;
    cursor_init(&cursor, reading->trace, block);
    while (cursor_next(&cursor))
        for (size_t i = 0; i < cursor.count; i++)
            if (!ARRAY_PUSH(&reading->pending[worker], error, cursor.events[i]))
                return false;
    return cursor_finish(&cursor, error);
}

static bool commit(void *context, unsigned worker, struct error *error) {
    struct reading *reading = context;
    struct script_events *events = &reading->script->cores[reading->cores[worker] % SCRIPT_CORES];
    for (size_t i = 0; i < reading->pending[worker].count; i++)
        if (!ARRAY_PUSH(events, error, reading->pending[worker].items[i]))
            return false;
    return true;
}

bool script_read(struct script *script, const char *path, unsigned threads, bool *complete,
                 struct error *error) {
    struct source source;
    struct trace trace = {0};
    struct notes notes = {0};
    struct reading reading = {.script = script, .trace = &trace};
    struct trace_scan scan = {
        .context = &reading, .visit = visit, .commit = commit, .threads = threads};
    *script = (struct script){0};
    *complete = true;
    bool ok = source_open(&source, path, error) && trace_open(&trace, &source, error) &&
              trace_scan(&trace, &scan, error) &&
              trace_note_losses(&trace, &notes, complete, error);
    for (size_t i = 0; i < COUNT_OF(reading.pending); i++)
        free(reading.pending[i].items);
    notes_release(&notes);
    trace_close(&trace);
    source_close(&source);
    return ok;
}

static int compare_busy(const void *left, const void *right) {
    const struct event *a = left, *b = right;
    return a->name != b->name     ? COMPARE(a->name, b->name)
           : a->cycle != b->cycle ? COMPARE(a->cycle, b->cycle)
                                  : COMPARE(a->site, b->site);
}

struct script_events script_busy_parts(const struct script_events *core, bool only_r0) {
    struct script_events parts = {.items = keep(calloc(core->count + 1, sizeof *core->items))};
    unsigned inside = !only_r0;
    for (size_t i = 0; i < core->count; i++) {
        const struct event *event = &core->items[i];
        inside += event->kind == EVENT_BEGIN && event->name == 0;
        inside -= event->kind == EVENT_END && event->name == 0;
        if (event->kind == EVENT_BUSY && inside)
            parts.items[parts.count++] = *event;
    }
    ARRAY_SORT(&parts, compare_busy);
    for (size_t i = 1; i < parts.count; i++) {
        struct event *part = &parts.items[i];
        uint64_t reach = part[-1].cycle + part[-1].value, end = part->cycle + part->value;
        if (part->name == part[-1].name && part->cycle < reach) {
            part->cycle = reach;
            part->value = MAX(end, reach) - reach;
        }
    }
    return parts;
}

bool script_same_event(const struct event *a, const struct event *b) {
    return a->kind == b->kind && a->name == b->name && a->cycle == b->cycle &&
           a->value == b->value && a->site == b->site && a->waits_for == b->waits_for;
}

void assert_same_events(const struct script *actual, const struct script *expected) {
    for (size_t core = 0; core < SCRIPT_CORES; core++) {
        require(actual->cores[core].count == expected->cores[core].count);
        for (size_t i = 0; i < expected->cores[core].count; i++)
            if (!script_same_event(&actual->cores[core].items[i], &expected->cores[core].items[i]))
                stop_test(__FILE__, __LINE__, "event %zu of core %zu differs", i, core);
    }
}

bool load_file(struct profile *profile, const char *path, struct load_options options,
               struct error *error) {
    struct source source;
    options.threads = MAX(options.threads, 1);
    profile_init(profile);
    bool ok = source_open(&source, path, error) && profile_load(profile, &source, &options, error);
    source_close(&source);
    return ok;
}

#include "sim/engine/simulation.h"

#include <math.h>

#include "base/parallel.h"

enum {
    TURN_STEPS = 2048,            /* so that a turn's events are still in the processor's cache */
    LEAST_PARALLEL_STEPS = 50000, /* starting threads takes about as long */
    /* What bounds memory: the entries in all paused cores' logs, and the cache of segments. */
    LOG_ENTRIES = 1 << 20,
    LEAST_LOG_ENTRIES = 64,
    CACHE_BYTES = 16 << 20,
    MOST_CALLS_ONCE_STOPPED = 8 << 20, /* more would hold up an interrupt, and are dropped */
    SHORT_SEGMENTS_PER_CHECK = 64,
    LEAST_SEGMENT_STEPS = 64, /* a shorter segment is quicker to run than to look up */
};

/* The cycles of all cores must add up in 63 bits, though a skip and a turn may pass this. */
static const uint64_t MOST_CORE_CYCLES = UINT64_C(1) << 61;

static bool define_names(struct simulation *simulation, bool *has_sites, struct error *error) {
    const struct names *names = &simulation->model->names;
    simulation->ids = allocate(names->list.count + 1, sizeof *simulation->ids, error);
    if (!simulation->ids)
        return false;
    for (size_t i = 0; i < names->list.count; i++) {
        const struct name *name = &names->list.items[i];
        simulation->ids[i + 1] =
            simulation->sink.define(simulation->sink.context, name->tag, name->text);
        *has_sites |= name->tag == QTRACE_SITE;
    }
    return true;
}

bool simulation_open(struct simulation *simulation, const struct program *program, struct sink sink,
                     struct simulation_options options, uint64_t planned, struct error *error) {
    const struct model *model = program->model;
    *simulation =
        (struct simulation){.model = model, .options = options, .sink = sink, .planned = planned};
    if (options.threads == 0)
        simulation->options.threads = parallel_processors();
    uint32_t cores = model->machine->cores;
    struct core prototype = {.log.sink = &simulation->sink,
                             .model = model,
                             .layout = slot_layout_of(model, program->most_awaited + 1),
                             .last_cycle = MOST_CORE_CYCLES / cores,
                             .skips = !options.no_skip};
    if (!define_names(simulation, &prototype.has_sites, error))
        return false;
    prototype.ids = simulation->ids;
    simulation->cores = aligned_alloc(_Alignof(struct core), cores * sizeof(struct core));
    if (!simulation->cores)
        return FAIL_MEMORY(error);
    for (uint32_t i = 0; i < cores; i++) {
        if (!core_init(&simulation->cores[i], &prototype, i, error))
            return false;
        simulation->core_count++;
    }
    return true;
}

void simulation_close(struct simulation *simulation) {
    for (uint32_t i = 0; i < simulation->core_count; i++)
        core_release(&simulation->cores[i]);
    segment_cache_release(&simulation->segments);
    free(simulation->cores);
    free(simulation->ids);
}

static bool is_out_of_time(const struct core *core) {
    return MAX(core->state.now, core->latest[LATEST_RETIREMENT].ready) > core->last_cycle;
}

bool simulation_check(const struct simulation *simulation, struct error *error) {
    for (uint32_t i = 0; i < simulation->core_count; i++) {
        if (simulation->cores[i].log.is_out_of_memory)
            return FAIL_MEMORY(error);
        if (simulation->cores[i].faulty_flag)
            return pipes_fail_at_flag(&simulation->cores[i], simulation->cores[i].faulty_flag,
                                      error);
        if (is_out_of_time(&simulation->cores[i]))
            return FAIL(error, "the run is too long: its cycles would not fit in 64 bits");
    }
    return true;
}

/* Reports the core's progress, and stops the run if there is a reason to. */
static void check_in(struct simulation *simulation, struct core *core, unsigned worker) {
    const struct simulation_options *options = &simulation->options;
    uint64_t issued = core->issued - core->reported;
    core->reported = core->issued;
    issued += atomic_fetch_add(&simulation->issued, issued);
    if (worker == 0)
        progress_report(options->progress, (double)MIN(issued, simulation->planned),
                        (double)simulation->planned);
    if ((options->stop && *options->stop) || simulation->sink.failed(simulation->sink.context) ||
        core->log.is_out_of_memory || core->faulty_flag || is_out_of_time(core))
        simulation->stopped = true;
}

static size_t log_share(uint32_t cores) {
    return MAX(LOG_ENTRIES / MAX(cores, 1), LEAST_LOG_ENTRIES);
}

/* A leader runs only while its segment can still be kept, because others wait for it. */
static bool can_run(const struct simulation *simulation, const struct core *core) {
    return core->status == CORE_RUNNING && !simulation->stopped &&
           (!core->is_leading || event_log_holds(&core->log, core->segment_mark));
}

/* Gives the steps that it ran. */
static uint32_t take_turn(struct simulation *simulation, struct core *core, unsigned worker) {
    uint32_t steps = core_run(core, simulation->program, TURN_STEPS);
    if (core->status == CORE_RUNNING) {
        core_write_log(core, LOG_ENTRIES);
        check_in(simulation, core, worker);
    } else if (core->log.events.count > simulation->paused_entries ||
               core->log.events.capacity > 2 * simulation->paused_entries) {
        core_write_log(core, simulation->paused_entries);
        event_log_shrink(&core->log, simulation->paused_entries);
    }
    return steps;
}

/* Shares the cores from `first` on among threads, each of which calls take_core(). */
static void share_cores(struct simulation *simulation, uint32_t first,
                        void (*work)(void *context, unsigned worker)) {
    simulation->next_core = first;
    parallel_run(MIN(simulation->options.threads, simulation->core_count - first), work,
                 simulation);
}

static struct core *take_core(struct simulation *simulation) {
    unsigned index = atomic_fetch_add(&simulation->next_core, 1);
    return index < simulation->core_count ? &simulation->cores[index] : NULL;
}

static void run_shared_cores(void *context, unsigned worker) {
    for (struct core *core; (core = take_core(context));)
        while (can_run(context, core))
            take_turn(context, core, worker);
}

/* Runs the `count` cores that can until they pause. Threads start once the work has proved long. */
static void run_cores(struct simulation *simulation, uint32_t count) {
    simulation->paused_entries = log_share(count);
    uint64_t steps = 0;
    for (uint32_t i = 0; i < simulation->core_count; i++) {
        while (can_run(simulation, &simulation->cores[i])) {
            if (steps >= LEAST_PARALLEL_STEPS && count > 1) {
                share_cores(simulation, i, run_shared_cores);
                return;
            }
            steps += take_turn(simulation, &simulation->cores[i], 0);
        }
    }
}

static void write_shared_logs(void *context, unsigned worker) {
    struct simulation *simulation = context;
    for (struct core *core; (core = take_core(simulation));) {
        if (simulation->stopped && simulation->unwritten_calls > MOST_CALLS_ONCE_STOPPED &&
            core->index > 0)
            return;
        core_write_log(core, simulation->paused_entries);
        event_log_shrink(&core->log, log_share(simulation->core_count));
        check_in(simulation, core, worker);
    }
}

/* Writes each core's log, but for at most `entries` that may yet be repeated. */
static void write_logs(struct simulation *simulation, size_t entries) {
    simulation->paused_entries = entries;
    share_cores(simulation, 0, write_shared_logs);
    if (!simulation->stopped)
        simulation->unwritten_calls = 0;
}

/* Between segments. Logs are written in large batches, so that it pays to use threads. */
static void limit_memory(struct simulation *simulation) {
    size_t share = log_share(simulation->core_count);
    bool is_due = simulation->unwritten_calls > LOG_ENTRIES;
    for (uint32_t i = 0; i < simulation->core_count; i++)
        is_due |= simulation->cores[i].log.events.count > MIN(share, QTRACE_REPEAT_EVENTS);
    if (simulation->segments.bytes > CACHE_BYTES) {
        write_logs(simulation, 0);
        if (!simulation->stopped) /* or else a log may still hold clips */
            segment_cache_release(&simulation->segments);
    } else if (is_due) {
        write_logs(simulation, share);
    }
}

/* Simulates each distinct segment that the running cores start, and replays it on the others. Cores
 * whose segment is too long to keep are left running. */
static bool share_segments(struct simulation *simulation, struct error *error) {
    const struct program *program = simulation->program;
    struct segment_cache *cache = &simulation->segments;
    struct core *cores = simulation->cores;
    uint32_t leaders = 0, path = 0;
    for (uint32_t i = 0; i < simulation->core_count; i++) {
        while (path < program->path_starts.count && program->path_starts.items[path] <= i)
            path++;
        struct segment_start start = {simulation->program_key, path, cores[i].position};
        if (cores[i].status == CORE_RUNNING && !segment_begin(cache, &cores[i], start, error))
            return false;
        leaders += cores[i].is_leading;
    }
    run_cores(simulation, leaders);
    /* A leader comes before its followers. */
    for (uint32_t i = 0; i < simulation->core_count; i++) {
        if (cores[i].is_leading && !segment_keep(cache, &cores[i], error))
            return false;
        uint64_t calls = event_log_end(&cores[i].log).calls;
        if (cores[i].status == CORE_FOLLOWING)
            segment_follow(cache, &cores[i]);
        simulation->unwritten_calls += event_log_end(&cores[i].log).calls - calls;
    }
    return true;
}

/* Runs every core to its next pause. */
static bool run_segments(struct simulation *simulation, bool shares, struct error *error) {
    if (shares && !share_segments(simulation, error))
        return false;
    run_cores(simulation, simulation->core_count);
    if (!shares && simulation->cores->status != CORE_STOPPED &&
        ++simulation->short_segments % SHORT_SEGMENTS_PER_CHECK != 0)
        return true;
    for (uint32_t i = 0; i < simulation->core_count; i++) {
        if (!shares)
            core_write_log(&simulation->cores[i], log_share(simulation->core_count));
        check_in(simulation, &simulation->cores[i], i);
    }
    limit_memory(simulation);
    return true;
}

/* A checkpoint needs every core to be at the end of a pass, though not all of one loop. */
static void checkpoint_joint_loops(struct simulation *simulation) {
    struct core *cores = simulation->cores;
    for (uint32_t i = 0; i < simulation->core_count; i++) {
        const struct step *step = core_pause(&cores[i], simulation->program);
        if (!cores[i].skips || step->kind != STEP_JOINT_LOOP_END)
            return;
        watches_top(&cores[i].watches)->passes_left = cores[i].passes_left[step->depth] - 1;
    }
    steady_checkpoint(cores, simulation->core_count);
    for (uint32_t i = 0; i < simulation->core_count; i++)
        cores[i].passes_left[core_pause(&cores[i], simulation->program)->depth] =
            watches_top(&cores[i].watches)->passes_left + 1;
}

/* Lets the cores that are at joint loops go on. False if there are none. */
static bool leave_joint_steps(struct simulation *simulation) {
    checkpoint_joint_loops(simulation);
    bool any = false;
    for (uint32_t i = 0; i < simulation->core_count; i++) {
        if (simulation->cores[i].status == CORE_AT_JOINT_LOOP) {
            core_leave_joint_step(&simulation->cores[i], simulation->program);
            any = true;
        }
    }
    return any;
}

/* A type of core that has issued nothing since the last barrier has no part in this work. */
static void leave_barrier(struct simulation *simulation) {
    const struct model *model = simulation->model;
    uint64_t last = 0, last_of_type[LIMIT_CORE_TYPES] = {0};
    bool took_part[LIMIT_CORE_TYPES] = {false};
    for (uint32_t i = 0; i < simulation->core_count; i++) {
        const struct core_state *state = &simulation->cores[i].state;
        uint32_t type = machine_type_of_core(model->machine, i);
        last = MAX(last, state->now);
        last_of_type[type] = MAX(last_of_type[type], state->now);
        took_part[type] |= state->modes.has_issued != 0;
    }
    for (uint32_t i = 0; i < simulation->core_count; i++) {
        uint32_t type = machine_type_of_core(model->machine, i);
        struct slot all = {last, took_part[type] ? model->other_cores : model->idle, 0};
        core_leave_barrier(&simulation->cores[i], simulation->program, last_of_type[type], all);
    }
}

/* The cores that use a level before the next barrier get equal shares of it, once the transfers
 * from before the last have ended. So no core depends on another's progress. */
static void share_level(struct simulation *simulation, enum level level) {
    struct core *cores = simulation->cores;
    uint32_t sharers = 0, slot = cores->layout.levels + level;
    uint64_t free_from = 0;
    for (uint32_t i = 0; i < simulation->core_count; i++) {
        sharers += core_will_use(&cores[i], simulation->program, level);
        if (cores[i].state.slots[slot].ready > cores[i].state.now)
            free_from = MAX(free_from, cores[i].state.slots[slot].ready);
    }
    for (uint32_t i = 0; i < simulation->core_count; i++) {
        cores[i].state.modes.sharers[level] = sharers;
        cores[i].state.slots[slot].ready = free_from;
    }
}

static void share_levels(struct simulation *simulation) {
    for (enum level level = 0; level < LEVELS; level++)
        if (!isnan(simulation->model->levels[level].bytes_per_cycle))
            share_level(simulation, level);
}

bool simulation_run(struct simulation *simulation, const struct program *program, uint32_t key,
                    struct error *error) {
    simulation->program = program;
    simulation->program_key = key;
    for (uint32_t i = 0; i < simulation->core_count; i++) {
        simulation->cores[i].position = 0;
        simulation->cores[i].status = CORE_RUNNING;
    }
    uint64_t segment_steps =
        program->work / simulation->model->machine->cores / (program->barriers + 1);
    bool shares = !simulation->options.no_skip && segment_steps >= LEAST_SEGMENT_STEPS;
    share_levels(simulation);
    while (!simulation->stopped) {
        if (!run_segments(simulation, shares, error))
            return false;
        if (simulation->stopped || leave_joint_steps(simulation))
            continue;
        if (simulation->cores->status == CORE_STOPPED)
            break;
        leave_barrier(simulation);
        share_levels(simulation);
    }
    return simulation_check(simulation, error);
}

/* Gives the passes that are still left. Those that it skips are no part of the progress. */
static uint64_t checkpoint_passes(struct simulation *simulation, uint64_t passes_left) {
    struct core *cores = simulation->cores;
    if (simulation->options.no_skip || simulation->stopped)
        return passes_left;
    for (uint32_t i = 0; i < simulation->core_count; i++)
        watches_top(&cores[i].watches)->passes_left = passes_left;
    steady_checkpoint(cores, simulation->core_count);
    for (uint32_t i = 0; i < simulation->core_count; i++)
        cores[i].reported = cores[i].issued;
    return watches_top(&cores->watches)->passes_left;
}

bool simulation_loop(struct simulation *simulation, uint64_t passes, bool (*pass)(void *context),
                     void *context, struct error *error) {
    if (passes <= 1)
        return passes == 0 || pass(context);
    for (uint32_t i = 0; i < simulation->core_count; i++)
        steady_enter_loop(&simulation->cores[i], UINT32_MAX, true);
    if (!simulation_check(simulation, error))
        return false;
    uint64_t planned_passes = simulation->options.no_skip ? passes : MIN(passes, PLANNED_PASSES);
    for (uint64_t done = 1, left = passes; left > 0 && !simulation->stopped; done++) {
        uint64_t issued = simulation->issued;
        if (!pass(context))
            return false;
        left = checkpoint_passes(simulation, left - 1);
        if (done >= PLANNED_PASSES) {
            simulation->planned += (done + left - planned_passes) * (simulation->issued - issued);
            planned_passes = done + left;
        }
    }
    for (uint32_t i = 0; i < simulation->core_count && !simulation->stopped; i++)
        steady_leave_loop(&simulation->cores[i]);
    return true;
}

void simulation_begin(struct simulation *simulation, qtrace_id region) {
    for (uint32_t i = 0; i < simulation->core_count; i++)
        core_begin(&simulation->cores[i], region);
}

void simulation_end(struct simulation *simulation) {
    for (uint32_t i = 0; i < simulation->core_count; i++)
        core_end(&simulation->cores[i]);
}

void simulation_keep(struct simulation *simulation, uint64_t bytes) {
    for (uint32_t i = 0; i < simulation->core_count; i++)
        core_log_ocm(&simulation->cores[i], LOGGED_RESIDENT, bytes);
}

void simulation_finish(struct simulation *simulation) {
    for (uint32_t i = 0; i < simulation->core_count; i++) {
        core_drain(&simulation->cores[i]);
        core_flush(&simulation->cores[i]);
    }
    write_logs(simulation, 0);
}

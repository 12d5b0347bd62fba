#include "sim/engine/simulation.h"

#include <math.h>

#include "base/parallel.h"

/* Starting threads takes about as long as this many steps. */
enum { LEAST_PARALLEL_STEPS = 50000 };

/* A core stops here, so that one more core_run() cannot overflow its clock. */
static const uint64_t LAST_CYCLE = UINT64_C(1) << 61;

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
    struct core prototype = {
        .sink = sink, .model = model, .queue_history = program->most_awaited + 1};
    if (!define_names(simulation, &prototype.has_sites, error))
        return false;
    prototype.ids = simulation->ids;
    uint32_t cores = model->machine->cores;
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
    free(simulation->cores);
    free(simulation->ids);
}

static bool is_out_of_time(const struct core *core) {
    return MAX(core->now, core->completion) > LAST_CYCLE;
}

static void take_turn(struct simulation *simulation, struct core *core, unsigned worker) {
    const struct simulation_options *options = &simulation->options;
    core_run(core, simulation->program);
    if (core->issued) {
        uint64_t issued = core->issued + atomic_fetch_add(&simulation->issued, core->issued);
        core->issued = 0;
        if (worker == 0)
            progress_report(options->progress, (double)issued, (double)simulation->planned);
    }
    if ((options->stop && *options->stop) || simulation->sink.failed(simulation->sink.context) ||
        is_out_of_time(core))
        simulation->stopped = true;
}

static void run_cores(void *context, unsigned worker) {
    struct simulation *simulation = context;
    for (unsigned i; (i = atomic_fetch_add(&simulation->next_core, 1)) < simulation->core_count;)
        while (simulation->cores[i].state == CORE_RUNNING && !simulation->stopped)
            take_turn(simulation, &simulation->cores[i], worker);
}

static void leave_barrier(struct simulation *simulation) {
    uint64_t last_arrival = 0;
    for (uint32_t i = 0; i < simulation->core_count; i++)
        last_arrival = MAX(last_arrival, simulation->cores[i].now);
    for (uint32_t i = 0; i < simulation->core_count; i++)
        core_leave_barrier(&simulation->cores[i], simulation->program, last_arrival);
}

/* The cores that use DRAM before the next barrier get equal shares of it, once the transfers from
 * before the last have ended. So no core depends on another's progress. */
static void share_dram(struct simulation *simulation) {
    struct core *cores = simulation->cores;
    uint32_t sharers = 0;
    uint64_t free_from = 0;
    for (uint32_t i = 0; i < simulation->core_count; i++) {
        sharers += core_will_use_dram(&cores[i], simulation->program);
        free_from = MAX(free_from, cores[i].dram_free);
    }
    for (uint32_t i = 0; i < simulation->core_count; i++) {
        cores[i].dram_sharers = sharers;
        cores[i].dram_free = free_from;
    }
}

static void run_to_barrier(struct simulation *simulation, uint64_t steps) {
    if (!isnan(simulation->model->machine->dram_bytes_per_cycle))
        share_dram(simulation);
    simulation->next_core = 0;
    unsigned workers = MIN(simulation->options.threads, simulation->core_count);
    if (workers == 1 || steps < LEAST_PARALLEL_STEPS)
        run_cores(simulation, 0);
    else
        parallel_run(workers, run_cores, simulation);
}

bool simulation_run(struct simulation *simulation, const struct program *program,
                    struct error *error) {
    simulation->program = program;
    for (uint32_t i = 0; i < simulation->core_count; i++) {
        simulation->cores[i].position = 0;
        simulation->cores[i].state = CORE_RUNNING;
    }
    for (uint64_t passed = 0; !simulation->stopped; passed++) {
        run_to_barrier(simulation, program->work / MAX(program->barriers, 1));
        if (passed == program->barriers)
            break;
        if (!simulation->stopped)
            leave_barrier(simulation);
    }
    for (uint32_t i = 0; i < simulation->core_count; i++)
        if (is_out_of_time(&simulation->cores[i]))
            return FAIL(error, "the run is too long: its cycles would not fit in 64 bits");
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

void simulation_finish(struct simulation *simulation) {
    for (uint32_t i = 0; i < simulation->core_count; i++) {
        core_drain(&simulation->cores[i]);
        core_flush(&simulation->cores[i]);
    }
}

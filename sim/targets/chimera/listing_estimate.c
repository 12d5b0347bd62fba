/* Times a listing in microseconds, so that plans can be ranked by their own programs. No reported
 * figure comes from here. */
#include <math.h>

#include "sim/targets/chimera/listing.h"

/* Double buffers have settled after two passes, and may then alternate between two lengths. */
enum { SETTLING_PASSES = 2, MEASURED_PASSES = 2 };

/* Times at which something is free or done. Those before CLOCK_DRAM are all that a loop changes if
 * it moves no data. After the ports come the last two completions of each queue. */
enum {
    CLOCK_NOW,
    CLOCK_MAC,
    CLOCK_DRAM,
    CLOCK_PORTS,
    MOST_CLOCKS = CLOCK_PORTS + LIMIT_MACHINE_TRANSFERS + 2 * LIMIT_MACHINE_QUEUES
};

struct timer {
    const struct routine_table *table;
    const struct model *model;
    const struct instruction_class *jump;
    size_t first_queue, clock_count;
    double dram_byte_cycles; /* on a core's share */
    bool mac_overlaps;       /* the core goes on while the MAC unit works */
    double clocks[MOST_CLOCKS];
};

static void wait_for_queues(struct timer *timer, const struct instruction *wait) {
    for (uint32_t i = 0; i < wait->await_count; i++) {
        const struct await *await = &wait->awaits[i];
        double done = timer->clocks[timer->first_queue + 2 * await->queue + MIN(await->most, 1)];
        timer->clocks[CLOCK_NOW] = MAX(timer->clocks[CLOCK_NOW], done);
    }
}

static void time_transfer(struct timer *timer, const struct line *line) {
    const struct instruction *instruction = routine_start(timer->table, line->routine);
    const struct instruction_class *class = instruction->class;
    double *clocks = timer->clocks, bytes = (double)line->number;
    double *port = &clocks[CLOCK_PORTS + instruction->transfer->port_index];
    double cycles = ceil(bytes * timer->table->routines.items[line->routine].byte_cycles);
    clocks[CLOCK_NOW] += class->issue;
    *port = MAX(*port, clocks[CLOCK_NOW]) + cycles;
    if (instruction->transfer->level == LEVEL_DRAM) {
        double turn = MAX(clocks[CLOCK_NOW], clocks[CLOCK_DRAM]);
        clocks[CLOCK_DRAM] = turn + ceil(bytes * timer->dram_byte_cycles);
        *port = MAX(MAX(*port, turn + cycles), clocks[CLOCK_DRAM]);
    }
    double done = *port + class->latency - class->issue;
    for (uint32_t i = 0; i < class->queue_count; i++) {
        double *completions = &clocks[timer->first_queue + 2 * class->queues[i]];
        completions[1] = completions[0];
        completions[0] = done;
    }
    if (class->blocks)
        clocks[CLOCK_NOW] = done;
}

static void time_mac(struct timer *timer, const struct line *line) {
    const struct instruction_class *class = routine_start(timer->table, line->routine)->class;
    double *clocks = timer->clocks, start = MAX(clocks[CLOCK_NOW], clocks[CLOCK_MAC]);
    double hold = class->units[0].hold, held = hold * (double)line->number;
    clocks[CLOCK_MAC] = start + held;
    clocks[CLOCK_NOW] = start + (class->blocks ? class->latency + held - hold : class->issue);
    timer->mac_overlaps = !class->blocks;
}

static void time_lines(struct timer *timer, const struct line *line, const struct line *end);

static void time_passes(struct timer *timer, const struct line *loop, uint64_t count) {
    for (uint64_t pass = 0; pass < count; pass++) {
        time_lines(timer, loop + 1, loop + loop->other);
        timer->clocks[CLOCK_NOW] += timer->jump->blocks ? timer->jump->latency : timer->jump->issue;
    }
}

/* Times some passes, and takes `more` to go at the pace of the busiest resource in those. */
static void time_steady_passes(struct timer *timer, const struct line *loop, uint64_t measured,
                               uint64_t more) {
    size_t count = loop->moves_data ? timer->clock_count : CLOCK_DRAM;
    double *clocks = timer->clocks, before[MOST_CLOCKS], period = 0;
    memcpy(before, clocks, count * sizeof *clocks);
    time_passes(timer, loop, measured);
    for (size_t i = 0; i < MIN(count, timer->first_queue); i++)
        if (clocks[i] > before[i])
            period =
                MAX(period, MAX(clocks[i], clocks[CLOCK_NOW]) - MAX(before[i], before[CLOCK_NOW]));
    for (size_t i = 0; i < count; i++)
        if (clocks[i] > before[i])
            clocks[i] += period * (double)more / (double)measured;
}

static void time_loop(struct timer *timer, const struct line *loop) {
    uint64_t settling = loop->moves_data ? SETTLING_PASSES : timer->mac_overlaps;
    uint64_t measured = loop->moves_data ? MEASURED_PASSES : 1;
    if (loop->number <= settling + measured) {
        time_passes(timer, loop, loop->number);
    } else {
        time_passes(timer, loop, settling);
        time_steady_passes(timer, loop, measured, loop->number - settling - measured);
    }
    if (timer->jump->blocks) /* the last jump is not taken */
        timer->clocks[CLOCK_NOW] -= timer->jump->latency - timer->jump->issue;
}

static void time_lines(struct timer *timer, const struct line *line, const struct line *end) {
    for (; line < end; line++) {
        double cycles = timer->table->routines.items[line->routine].cycles;
        switch (line->kind) {
        case LINE_ROUTINE:
            if (line->moves_data)
                wait_for_queues(timer, routine_start(timer->table, line->routine));
            timer->clocks[CLOCK_NOW] += cycles * (double)line->number;
            break;
        case LINE_TRANSFER:
            time_transfer(timer, line);
            break;
        case LINE_MAC:
            time_mac(timer, line);
            break;
        case LINE_LOOP:
            timer->clocks[CLOCK_NOW] += cycles;
            time_loop(timer, line);
            line += line->other;
            break;
        case LINE_KERNEL:
            timer->dram_byte_cycles = (double)(line->other - line->number + 1) /
                                      timer->model->machine->dram_bytes_per_cycle;
            /* fall through */
        case LINE_SYNC:
            timer->clocks[CLOCK_NOW] += cycles;
            break;
        default:
            break;
        }
    }
}

/* Each page of a kernel but its first is fetched once. */
static double fetch_cycles(const struct timer *timer, const struct line *line,
                           const struct line *end) {
    uint64_t pages = 0, instructions = 0;
    for (; line < end; line++) {
        uint64_t count = timer->table->routines.items[line->routine].count;
        if (line->kind == LINE_SYNC) {
            pages += instructions / timer->model->page_instructions;
            instructions = 0;
        } else if (line->kind != LINE_ALLOC) {
            instructions += line->kind == LINE_ROUTINE ? count * line->number : 1;
        }
    }
    return (double)pages * timer->model->fetch.cycles;
}

double listing_estimate(const struct listing *listing, size_t start) {
    const struct model *model = listing->table.assembler.program->model;
    struct timer timer = {.table = &listing->table,
                          .model = model,
                          .jump = listing->jump,
                          .first_queue = CLOCK_PORTS + model->transfer_count};
    timer.clock_count = timer.first_queue + 2 * model->queue_names.list.count;
    const struct line *first = listing->lines.items + start;
    const struct line *end = listing->lines.items + listing->lines.count;
    time_lines(&timer, first, end);
    return timer.clocks[CLOCK_NOW] + fetch_cycles(&timer, first, end);
}

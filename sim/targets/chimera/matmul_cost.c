#include "sim/targets/chimera/matmul_cost.h"

#include <math.h>

/* The weight of total work in a cost, so that of two equally fast plans the leaner one wins. */
static const double TIE_BREAK_FACTOR = 0.01;

/* A split that gives cores whole rows lines up with most other operators, so it wins a near tie. */
static const double BROKEN_ROWS_FACTOR = 1.01;

/* Cores are left idle only for a gain: their waits would hide what the others wait for. This is the
 * part by which a cost grows if all but one are idle. */
static const double IDLE_CORES_FACTOR = 0.015;

struct product matmul_product(const struct matmul *matmul, struct pe_layout layout) {
    const struct tensor_use *inputs = matmul->fused->inputs;
    return (struct product){layout, inputs[MATMUL_LEFT].storage, inputs[MATMUL_RIGHT].storage,
                            matmul->channels && matmul->extents[MATMUL_DEPTH] > matmul->channels};
}

uint64_t matmul_array_bytes(const struct matmul *matmul, const uint64_t *sizes) {
    uint64_t expanded = sizes[MATMUL_BATCH] * sizes[MATMUL_ROWS] * sizes[MATMUL_DEPTH];
    return storage_bytes(matmul->fused->inputs[MATMUL_LEFT].storage,
                         MIN(matmul_inputs(matmul, MATMUL_LEFT, sizes, true), expanded));
}

struct traffic matmul_sides_once(const struct kernel *kernel, const struct matmul *matmul,
                                 const struct plan *plan, const uint64_t *share) {
    const uint64_t *extents = matmul->extents;
    if (matmul_is_partial(plan))
        return (struct traffic){0};
    if (!matmul->channels)
        return side_traffic_once(&kernel->sides, extents[MATMUL_COLUMNS], share[MATMUL_COLUMNS]);
    return side_traffic_once(&kernel->sides, extents[MATMUL_BATCH] * extents[MATMUL_COLUMNS],
                             share[MATMUL_BATCH] * share[MATMUL_COLUMNS]);
}

void matmul_cost_split(struct matmul_cost *cost) {
    struct kernel *kernel = cost->kernel;
    const struct matmul *matmul = cost->matmul;
    const struct product_costs *costs = &cost->costs;
    const struct core_split *split = &cost->trial.split;
    uint64_t cores = split_cores(split), outputs = matmul_outputs(matmul, split->parts);
    bool is_partial = matmul_is_partial(&cost->trial);
    struct traffic made = traffic_of(product_output(kernel, is_partial), outputs);
    struct traffic sides = product_sides(kernel, outputs, is_partial);
    struct traffic once = matmul_sides_once(kernel, matmul, &cost->trial, split->parts);
    struct share_costs *share = &cost->share;
    *share = (struct share_costs){
        .is_partial = is_partial,
        .fetch = kernel_link(kernel, DMA_LOAD, cores),
        .write = kernel_link(kernel, DMA_STORE, cores),
        .storing = (double)divide_up(outputs, kernel->pe_count) * costs->stores[is_partial] +
                   (double)made.loaded * costs->store.byte_cycles +
                   (double)sides.loaded * costs->load.byte_cycles,
        .buffer_latency =
            costs->store.latency + 2 * costs->jump + (sides.loaded ? costs->load.latency : 0),
        .once_bytes = once.buffered,
        .factor = is_partial || split_count(split, MATMUL_COLUMNS) > 1 ? BROKEN_ROWS_FACTOR : 1,
    };
    share->factor += IDLE_CORES_FACTOR * (1 - (double)cores / (double)kernel->cores);
    for (unsigned i = MATMUL_LEFT; i <= MATMUL_RIGHT; i++) {
        struct traffic read =
            traffic_of(&kernel->fused->inputs[i], matmul_inputs(matmul, i, split->parts, true));
        share->bytes[i] = (double)read.loaded;
        share->fetching[i] = (double)read.fetched * share->fetch.byte_cycles;
    }
    if (matmul->channels)
        share->row_pixels = (double)window_inputs(&matmul->window, split->parts[MATMUL_ROWS]) /
                            (double)split->parts[MATMUL_ROWS];
    share->streaming = share->bytes[MATMUL_RIGHT] * costs->flow.byte_cycles;
    share->side_fetching = (double)sides.fetched * share->fetch.byte_cycles;
    share->writing = (double)made.fetched * share->write.byte_cycles;
    share->fixed = (share->fetching[0] + share->fetching[1] > 0 ? share->fetch.latency : 0) +
                   (made.fetched ? share->write.latency : 0) +
                   (double)once.fetched * share->fetch.byte_cycles +
                   streaming_merge_cycles(kernel, cores, split_count(split, MATMUL_DEPTH));
}

/* The cost of a share whose steps take `cycles`, of which the core works for `working`. */
static double total_cost(const struct matmul_cost *cost, double cycles, double working,
                         double fetching) {
    const struct share_costs *share = &cost->share;
    if (kernel_cores_compete(cost->kernel)) {
        double dram = (double)split_cores(&cost->trial.split) / cost->kernel->dram_bytes_per_cycle;
        cycles = MAX(cycles, dram * (fetching / share->fetch.byte_cycles +
                                     share->writing / share->write.byte_cycles));
    }
    return share->factor *
           (MAX(cycles, share->writing) + share->fixed + TIE_BREAK_FACTOR * (working + fetching));
}

double matmul_cost_bound(const struct matmul_cost *cost, uint64_t passes) {
    const struct share_costs *share = &cost->share;
    const struct product_costs *costs = &cost->costs;
    const uint64_t *parts = cost->trial.split.parts;
    double multiplying = (double)passes * product_pass_cycles(costs, parts[MATMUL_DEPTH]);
    double working = MAX(multiplying, share->streaming) + share->storing + share->buffer_latency +
                     (double)matmul_array_bytes(cost->matmul, parts) * costs->load.byte_cycles +
                     costs->load.latency + costs->flow.latency;
    double fetching = share->fetching[0] + share->fetching[1] + share->side_fetching;
    return total_cost(cost, MAX(working, fetching), working, fetching);
}

/* The counts and costs that follow from a tile's sizes, over one core's share. */
struct tile_costs {
    double counts[SPLIT_DIMENSIONS];
    uint64_t buffers[2];      /* bytes of an operand for one step */
    double first_fetch, halo; /* the cycles of the first step's load; the left one's growth by it */
    double step, store,
        last_write; /* cycles of the mean step, of storing a tile, of its last buffer */
};

static void measure_work(const struct matmul_cost *cost, struct tile_costs *tile) {
    const struct product_costs *costs = &cost->costs;
    const struct share_costs *share = &cost->share;
    const uint64_t *parts = cost->trial.split.parts, *sizes = cost->trial.tiling.sizes;
    struct pe_layout layout = cost->trial.tiling.layout;
    const double *counts = tile->counts;
    uint64_t depth = sizes[MATMUL_DEPTH], rest = parts[MATMUL_DEPTH] % depth;
    uint64_t whole_steps = parts[MATMUL_DEPTH] / depth;
    double pass = (double)whole_steps * product_pass_cycles(costs, depth) +
                  (rest ? product_pass_cycles(costs, rest) : 0);
    double groups =
        sizes[MATMUL_BATCH] > 1
            ? (double)passes_along(parts[MATMUL_BATCH] * parts[MATMUL_COLUMNS],
                                   sizes[MATMUL_BATCH] * sizes[MATMUL_COLUMNS], layout.columns)
            : counts[MATMUL_BATCH] * (double)passes_along(parts[MATMUL_COLUMNS],
                                                          sizes[MATMUL_COLUMNS], layout.columns);
    double passes = (double)passes_along(parts[MATMUL_ROWS], sizes[MATMUL_ROWS], layout.rows);
    double tiles = counts[MATMUL_BATCH] * counts[MATMUL_ROWS] * counts[MATMUL_COLUMNS];
    double steps = tiles * counts[MATMUL_DEPTH];
    /* A group starts a flow and waits for one. Its passes need a loop only if there are several. */
    double group_overhead = 2 + (sizes[MATMUL_ROWS] >= 2 * layout.rows ? costs->jump - 1 : 0);
    double multiplying =
        groups * (passes * pass + group_overhead * counts[MATMUL_ROWS] * counts[MATMUL_DEPTH]);
    double streaming = share->streaming * counts[MATMUL_ROWS];
    /* Nothing overlaps the first group's flow in each step, or the last group's work. */
    double exposed = counts[MATMUL_BATCH] * counts[MATMUL_COLUMNS] / groups;
    double latencies = steps / exposed * costs->flow.latency;
    double flowing = MAX(streaming, (streaming + multiplying + latencies) / 2);
    double loading = costs->load.byte_cycles * (double)matmul_array_bytes(cost->matmul, sizes) *
                     (double)(parts[MATMUL_BATCH] * parts[MATMUL_ROWS] * parts[MATMUL_DEPTH]) /
                     (double)(sizes[MATMUL_BATCH] * sizes[MATMUL_ROWS] * depth) *
                     counts[MATMUL_COLUMNS];
    tile->step = (MAX(multiplying, flowing) * (1 - exposed) + (multiplying + streaming) * exposed +
                  loading) /
                     steps +
                 costs->load.latency + costs->flow.latency + 2 * costs->jump;
    uint64_t outputs = matmul_outputs(cost->matmul, sizes);
    uint64_t buffer = product_buffer_outputs(cost->kernel, outputs, share->is_partial);
    double buffers = (double)divide_up(outputs, buffer), writing = share->writing / tiles;
    tile->store = share->storing / tiles + buffers * share->buffer_latency;
    /* A buffer is free again only when it has been written. */
    tile->last_write = MAX(writing / buffers, writing - tile->store * (buffers - 1) / buffers);
    tile->store = MAX(tile->store, (writing + buffers * share->write.latency / 2 * (writing > 0)) *
                                       (buffers - 2) / buffers);
}

/* An operand that could stay in OCM: the extra bytes that it takes, and the cycles that it saves.
 */
struct cache_choice {
    double bytes, saving;
};

static struct cache_choice weigh_keeping(const struct matmul_cost *cost,
                                         const struct tile_costs *tile, unsigned dimension) {
    const struct matmul *matmul = cost->matmul;
    unsigned operand = matmul_operand(dimension), other = MATMUL_ROWS + MATMUL_COLUMNS - dimension;
    double buffer = (double)tile->buffers[operand], tiles = tile->counts[MATMUL_DEPTH];
    double bytes = cost->share.bytes[operand] / tile->counts[MATMUL_BATCH];
    double loads = tile->counts[other] * (operand == MATMUL_LEFT ? tile->halo : 1);
    if (dimension == cost->trial.tiling.outer) {
        double halo = operand == MATMUL_LEFT ? (double)matmul_halo_bytes(matmul) : 0;
        bytes = MIN(bytes, buffer * tiles + halo);
    }
    return (struct cache_choice){buffer > 0 ? MAX(bytes - buffer, 0) : 0,
                                 cost->share.fetching[operand] * (loads - 1)};
}

/* Keeps in OCM what fits, the greater saving first. */
static void choose_kept(struct matmul_cost *cost, const struct tile_costs *tile) {
    struct plan *plan = &cost->trial;
    const struct cache_choice choices[] = {weigh_keeping(cost, tile, MATMUL_ROWS),
                                           weigh_keeping(cost, tile, MATMUL_COLUMNS)};
    unsigned first = choices[MATMUL_RIGHT].saving > choices[MATMUL_LEFT].saving;
    for (unsigned turn = 0; turn < 2; turn++) {
        unsigned operand = first ^ turn;
        double room = (double)(cost->kernel->fused->tile_ocm_bytes - plan->tile_ocm_bytes);
        plan->tiling.keeps[operand] = choices[operand].saving > 0 && choices[operand].bytes <= room;
        if (plan->tiling.keeps[operand])
            plan->tile_ocm_bytes += (uint64_t)choices[operand].bytes;
    }
}

/* A step takes the longer of its own work and the next step's fetch, and two fetches at most are
 * under way. */
static double step_cycles(const struct matmul_cost *cost, double work, double fetch) {
    return fetch > 0 ? MAX(MAX(work, fetch), (work + fetch + cost->share.fetch.latency) / 2) : work;
}

/* Tiles are taken at their mean size. An operand that stays in OCM is loaded only by the first tile
 * of a loop. A tile is first or later in each of two loops, which makes four kinds. */
static void estimate(struct matmul_cost *cost, const struct tile_costs *tile) {
    const struct share_costs *share = &cost->share;
    const struct tiling *tiling = &cost->trial.tiling;
    const double *counts = tile->counts, steps = counts[MATMUL_DEPTH], batch = counts[MATMUL_BATCH];
    double tiles = batch * counts[MATMUL_ROWS] * counts[MATMUL_COLUMNS];
    double left = share->fetching[MATMUL_LEFT] * (tiling->keeps[MATMUL_LEFT] ? 1 : tile->halo) /
                  (batch * counts[MATMUL_ROWS] * steps);
    double right = share->fetching[MATMUL_RIGHT] / (batch * counts[MATMUL_COLUMNS] * steps);
    double cycles = 0, fetching = 0, last_wait = 0, sides = share->side_fetching / tiles;
    for (unsigned kind = 0; kind < 4; kind++) {
        bool later_rows = kind & 1, later_columns = kind & 2;
        double count = batch * (later_rows ? counts[MATMUL_ROWS] - 1 : 1) *
                       (later_columns ? counts[MATMUL_COLUMNS] - 1 : 1);
        if (count == 0)
            continue;
        double fetch = (later_columns && tiling->keeps[MATMUL_LEFT] ? 0 : left) +
                       (later_rows && tiling->keeps[MATMUL_RIGHT] ? 0 : right);
        double last = step_cycles(cost, tile->step + tile->store, fetch + sides);
        cycles += count * ((steps - 1) * step_cycles(cost, tile->step, fetch) + last);
        fetching += count * (steps * fetch + sides);
        last_wait = last - tile->step - tile->store;
    }
    /* Nothing hides the first fetch or the last store, and the last step has nothing to fetch. */
    double first_fetch = tile->first_fetch + sides;
    double first_tile = first_fetch + (steps - 1) * step_cycles(cost, tile->step, left + right) +
                        tile->step + tile->store - tile->last_write;
    cycles = MAX(cycles - last_wait + first_fetch + tile->last_write, first_tile + share->writing);
    struct plan *plan = &cost->trial;
    plan->reload_cycles = fetching - share->fetching[0] - share->fetching[1] - share->side_fetching;
    plan->cycles = total_cost(cost, cycles, tiles * (steps * tile->step + tile->store), fetching) +
                   cost->kernel->reload_weight * plan->reload_cycles;
}

static double try_order(struct matmul_cost *cost, const struct tile_costs *tile, unsigned outer,
                        uint64_t buffers) {
    cost->trial.tiling.outer = outer;
    cost->trial.tile_ocm_bytes = buffers;
    choose_kept(cost, tile);
    estimate(cost, tile);
    return cost->trial.cycles;
}

double matmul_cost_tile(struct matmul_cost *cost) {
    const struct kernel *kernel = cost->kernel;
    const struct matmul *matmul = cost->matmul;
    struct plan *plan = &cost->trial;
    const uint64_t *parts = plan->split.parts, *sizes = plan->tiling.sizes;
    cost->product.layout = plan->tiling.layout;
    if (product_registers(&cost->product, sizes[MATMUL_BATCH], sizes[MATMUL_ROWS],
                          sizes[MATMUL_BATCH] * sizes[MATMUL_COLUMNS],
                          sizes[MATMUL_DEPTH]) > kernel->register_bytes)
        return INFINITY;
    struct traffic left = traffic_of(&kernel->fused->inputs[MATMUL_LEFT],
                                     matmul_inputs(matmul, MATMUL_LEFT, sizes, true));
    struct traffic right = traffic_of(&kernel->fused->inputs[MATMUL_RIGHT],
                                      matmul_inputs(matmul, MATMUL_RIGHT, sizes, true));
    uint64_t buffers =
        2 * (left.buffered + right.buffered) + cost->share.once_bytes +
        product_store_bytes(kernel, matmul_outputs(matmul, sizes), cost->share.is_partial);
    if (buffers > kernel->fused->tile_ocm_bytes)
        return INFINITY;
    struct tile_costs tile = {.buffers = {left.buffered, right.buffered},
                              .first_fetch = (double)(left.fetched + right.fetched) *
                                             cost->share.fetch.byte_cycles,
                              .halo = 1};
    for (size_t i = 0; i < SPLIT_DIMENSIONS; i++)
        tile.counts[i] = (double)divide_up(parts[i], sizes[i]);
    if (matmul->channels && sizes[MATMUL_ROWS] < parts[MATMUL_ROWS])
        tile.halo = MAX((double)window_inputs(&matmul->window, sizes[MATMUL_ROWS]) /
                            (double)sizes[MATMUL_ROWS] / cost->share.row_pixels,
                        1);
    measure_work(cost, &tile);
    double by_rows = try_order(cost, &tile, MATMUL_ROWS, buffers);
    if (tile.counts[MATMUL_ROWS] == 1 || tile.counts[MATMUL_COLUMNS] == 1)
        return by_rows; /* the order makes no difference */
    double by_columns = try_order(cost, &tile, MATMUL_COLUMNS, buffers);
    return by_columns < by_rows ? by_columns : try_order(cost, &tile, MATMUL_ROWS, buffers);
}

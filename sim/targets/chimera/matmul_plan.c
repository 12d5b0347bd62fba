/* The search narrows in three stages: splits over cores, layouts of the array, and tiles. The first
 * two are ranked by what a share would take if it were one tile, which no real tiling beats. */
#include "sim/targets/chimera/matmul_plan.h"

#include <math.h>

/* How many go on from each stage. */
enum { BEST_SPLITS = 12, BEST_LAYOUTS = 16, BEST_TILINGS = 6 };

/* The weight of total work in a cost, so that of two equally fast plans the leaner one wins. */
static const double TIE_BREAK_FACTOR = 0.01;

/* A split that gives cores whole rows lines up with most other operators, so it wins a near tie. */
static const double BROKEN_ROWS_FACTOR = 1.01;

/* Costs within this factor are too close for the rough estimate to tell apart. */
static const double NEARLY_AS_QUICK = 1.02;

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

/* What follows from a split alone, for one core. */
struct share_costs {
    bool is_partial;
    struct link fetch, write;
    double bytes[2];    /* of each operand, once */
    double fetching[2]; /* cycles to fetch those */
    double side_fetching, writing;
    double storing, streaming; /* cycles to put the outputs in OCM, and the right operand by once */
    double buffer_latency;     /* of each buffer of outputs */
    double fixed;              /* the first load's and the last store's latency, and any merge */
    uint64_t once_bytes;
    double factor;
};

struct search {
    struct kernel *kernel;
    const struct matmul *matmul;
    struct product product;
    struct product_costs costs;
    struct share_costs share;
    struct plan trial;
    struct shortlist *shortlist; /* of the present stage */
};

static void measure_share(struct search *search) {
    struct kernel *kernel = search->kernel;
    const struct matmul *matmul = search->matmul;
    const struct product_costs *costs = &search->costs;
    const struct core_split *split = &search->trial.split;
    uint64_t cores = split_cores(split), outputs = matmul_outputs(matmul, split->parts);
    bool is_partial = matmul_is_partial(&search->trial);
    struct traffic made = traffic_of(product_output(kernel, is_partial), outputs);
    struct traffic sides = product_sides(kernel, outputs, is_partial);
    struct traffic once = matmul_sides_once(kernel, matmul, &search->trial, split->parts);
    struct share_costs *share = &search->share;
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
    for (unsigned i = MATMUL_LEFT; i <= MATMUL_RIGHT; i++) {
        struct traffic read =
            traffic_of(&kernel->fused->inputs[i], matmul_inputs(matmul, i, split->parts, true));
        share->bytes[i] = (double)read.loaded;
        share->fetching[i] = (double)read.fetched * share->fetch.byte_cycles;
    }
    share->streaming = share->bytes[MATMUL_RIGHT] * costs->flow.byte_cycles;
    share->side_fetching = (double)sides.fetched * share->fetch.byte_cycles;
    share->writing = (double)made.fetched * share->write.byte_cycles;
    share->fixed = (share->fetching[0] + share->fetching[1] > 0 ? share->fetch.latency : 0) +
                   (made.fetched ? share->write.latency : 0) +
                   (double)once.fetched * share->fetch.byte_cycles +
                   streaming_merge_cycles(kernel, cores, split_count(split, MATMUL_DEPTH));
}

/* The cost of a share whose steps take `cycles`, of which the core works for `working`. */
static double total_cost(const struct search *search, double cycles, double working,
                         double fetching) {
    const struct share_costs *share = &search->share;
    if (kernel_cores_compete(search->kernel)) {
        double dram =
            (double)split_cores(&search->trial.split) / search->kernel->dram_bytes_per_cycle;
        cycles = MAX(cycles, dram * (fetching / share->fetch.byte_cycles +
                                     share->writing / share->write.byte_cycles));
    }
    return share->factor *
           (MAX(cycles, share->writing) + share->fixed + TIE_BREAK_FACTOR * (working + fetching));
}

/* Offers the trial at the cost of a share that takes so many passes of the array, as one tile. */
static void offer_bound(struct search *search, uint64_t passes) {
    const struct share_costs *share = &search->share;
    const struct product_costs *costs = &search->costs;
    const uint64_t *parts = search->trial.split.parts;
    double multiplying = (double)passes * product_pass_cycles(costs, parts[MATMUL_DEPTH]);
    double working = MAX(multiplying, share->streaming) + share->storing + share->buffer_latency +
                     (double)matmul_array_bytes(search->matmul, parts) * costs->load.byte_cycles +
                     costs->load.latency + costs->flow.latency;
    double fetching = share->fetching[0] + share->fetching[1] + share->side_fetching;
    search->trial.cycles = total_cost(search, MAX(working, fetching), working, fetching);
    shortlist_offer(search->shortlist, &search->trial);
}

static void rank_split(void *context, const struct core_split *split) {
    struct search *search = context;
    search->trial.split = *split;
    measure_share(search);
    const uint64_t *parts = split->parts;
    offer_bound(search, divide_up(parts[MATMUL_BATCH] * parts[MATMUL_ROWS] * parts[MATMUL_COLUMNS],
                                  search->kernel->pe_count));
}

static void rank_layouts(struct search *search) {
    const uint64_t *parts = search->trial.split.parts;
    uint64_t rows = parts[MATMUL_ROWS], columns = parts[MATMUL_BATCH] * parts[MATMUL_COLUMNS];
    struct pe_layouts layouts = pe_layouts_for(search->kernel->pe_count, rows, columns);
    for (size_t i = 0; i < layouts.count; i++) {
        struct pe_layout layout = search->trial.tiling.layout = layouts.items[i];
        offer_bound(search, divide_up(rows, layout.rows) * divide_up(columns, layout.columns));
    }
}

/* The counts and costs that follow from a tile's sizes, over one core's share. */
struct tile_costs {
    double counts[SPLIT_DIMENSIONS];
    uint64_t buffers[2];      /* bytes of an operand for one step */
    double first_fetch, halo; /* the cycles of the first step's load; the left one's growth by it */
    double step, store,
        last_write; /* cycles of the mean step, of storing a tile, of its last buffer */
};

static void measure_work(const struct search *search, struct tile_costs *tile) {
    const struct product_costs *costs = &search->costs;
    const struct share_costs *share = &search->share;
    const uint64_t *parts = search->trial.split.parts, *sizes = search->trial.tiling.sizes;
    struct pe_layout layout = search->trial.tiling.layout;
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
    double loading = costs->load.byte_cycles * (double)matmul_array_bytes(search->matmul, sizes) *
                     (double)(parts[MATMUL_BATCH] * parts[MATMUL_ROWS] * parts[MATMUL_DEPTH]) /
                     (double)(sizes[MATMUL_BATCH] * sizes[MATMUL_ROWS] * depth) *
                     counts[MATMUL_COLUMNS];
    tile->step = (MAX(multiplying, flowing) * (1 - exposed) + (multiplying + streaming) * exposed +
                  loading) /
                     steps +
                 costs->load.latency + costs->flow.latency + 2 * costs->jump;
    uint64_t outputs = matmul_outputs(search->matmul, sizes);
    uint64_t buffer = product_buffer_outputs(search->kernel, outputs, share->is_partial);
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

static struct cache_choice weigh_keeping(const struct search *search, const struct tile_costs *tile,
                                         unsigned dimension) {
    const struct matmul *matmul = search->matmul;
    unsigned operand = matmul_operand(dimension), other = MATMUL_ROWS + MATMUL_COLUMNS - dimension;
    double buffer = (double)tile->buffers[operand], tiles = tile->counts[MATMUL_DEPTH];
    double bytes = search->share.bytes[operand] / tile->counts[MATMUL_BATCH];
    double loads = tile->counts[other] * (operand == MATMUL_LEFT ? tile->halo : 1);
    if (dimension == search->trial.tiling.outer) {
        double halo = operand == MATMUL_LEFT ? (double)matmul_halo_bytes(matmul) : 0;
        bytes = MIN(bytes, buffer * tiles + halo);
    }
    return (struct cache_choice){buffer > 0 ? MAX(bytes - buffer, 0) : 0,
                                 search->share.fetching[operand] * (loads - 1)};
}

/* Keeps in OCM what fits, the greater saving first. */
static void choose_kept(struct search *search, const struct tile_costs *tile) {
    struct plan *plan = &search->trial;
    const struct cache_choice choices[] = {weigh_keeping(search, tile, MATMUL_ROWS),
                                           weigh_keeping(search, tile, MATMUL_COLUMNS)};
    unsigned first = choices[MATMUL_RIGHT].saving > choices[MATMUL_LEFT].saving;
    for (unsigned turn = 0; turn < 2; turn++) {
        unsigned operand = first ^ turn;
        double room = (double)(search->kernel->fused->tile_ocm_bytes - plan->tile_ocm_bytes);
        plan->tiling.keeps[operand] = choices[operand].saving > 0 && choices[operand].bytes <= room;
        if (plan->tiling.keeps[operand])
            plan->tile_ocm_bytes += (uint64_t)choices[operand].bytes;
    }
}

/* A step takes the longer of its own work and the next step's fetch, and two fetches at most are
 * under way. */
static double step_cycles(const struct search *search, double work, double fetch) {
    return fetch > 0 ? MAX(MAX(work, fetch), (work + fetch + search->share.fetch.latency) / 2)
                     : work;
}

/* Tiles are taken at their mean size. An operand that stays in OCM is loaded only by the first tile
 * of a loop. A tile is first or later in each of two loops, which makes four kinds. */
static void estimate(struct search *search, const struct tile_costs *tile) {
    const struct share_costs *share = &search->share;
    const struct tiling *tiling = &search->trial.tiling;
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
        double last = step_cycles(search, tile->step + tile->store, fetch + sides);
        cycles += count * ((steps - 1) * step_cycles(search, tile->step, fetch) + last);
        fetching += count * (steps * fetch + sides);
        last_wait = last - tile->step - tile->store;
    }
    /* Nothing hides the first fetch or the last store, and the last step has nothing to fetch. */
    double first_fetch = tile->first_fetch + sides;
    double first_tile = first_fetch + (steps - 1) * step_cycles(search, tile->step, left + right) +
                        tile->step + tile->store - tile->last_write;
    cycles = MAX(cycles - last_wait + first_fetch + tile->last_write, first_tile + share->writing);
    struct plan *plan = &search->trial;
    plan->reload_cycles = fetching - share->fetching[0] - share->fetching[1] - share->side_fetching;
    plan->cycles =
        total_cost(search, cycles, tiles * (steps * tile->step + tile->store), fetching) +
        search->kernel->reload_weight * plan->reload_cycles;
}

/* Gives its cost, which is infinite if the tile does not fit. */
static double try_tile(struct search *search) {
    const struct kernel *kernel = search->kernel;
    const struct matmul *matmul = search->matmul;
    struct plan *plan = &search->trial;
    const uint64_t *parts = plan->split.parts, *sizes = plan->tiling.sizes;
    if (product_registers(&search->product, sizes[MATMUL_BATCH], sizes[MATMUL_ROWS],
                          sizes[MATMUL_BATCH] * sizes[MATMUL_COLUMNS],
                          sizes[MATMUL_DEPTH]) > kernel->register_bytes)
        return INFINITY;
    struct traffic left = traffic_of(&kernel->fused->inputs[MATMUL_LEFT],
                                     matmul_inputs(matmul, MATMUL_LEFT, sizes, true));
    struct traffic right = traffic_of(&kernel->fused->inputs[MATMUL_RIGHT],
                                      matmul_inputs(matmul, MATMUL_RIGHT, sizes, true));
    uint64_t buffers =
        2 * (left.buffered + right.buffered) + search->share.once_bytes +
        product_store_bytes(kernel, matmul_outputs(matmul, sizes), search->share.is_partial);
    if (buffers > kernel->fused->tile_ocm_bytes)
        return INFINITY;
    struct tile_costs tile = {.buffers = {left.buffered, right.buffered},
                              .first_fetch = (double)(left.fetched + right.fetched) *
                                             search->share.fetch.byte_cycles,
                              .halo = 1};
    for (size_t i = 0; i < SPLIT_DIMENSIONS; i++)
        tile.counts[i] = (double)divide_up(parts[i], sizes[i]);
    if (matmul->channels && sizes[MATMUL_ROWS] < parts[MATMUL_ROWS])
        tile.halo = (double)window_inputs(&matmul->window, sizes[MATMUL_ROWS]) /
                    (double)window_own_inputs(&matmul->window, sizes[MATMUL_ROWS]);
    measure_work(search, &tile);
    double least = INFINITY;
    for (plan->tiling.outer = MATMUL_ROWS; plan->tiling.outer <= MATMUL_COLUMNS;
         plan->tiling.outer++) {
        plan->tile_ocm_bytes = buffers;
        choose_kept(search, &tile);
        estimate(search, &tile);
        shortlist_offer(search->shortlist, plan);
        least = MIN(least, plan->cycles);
        if (tile.counts[MATMUL_ROWS] == 1 || tile.counts[MATMUL_COLUMNS] == 1)
            break; /* the order makes no difference */
    }
    return least;
}

/* Tries depths that double from that of one MAC instruction, and then those that halve from it,
 * each for as long as that helps. False if none fits. */
static bool try_depths(struct search *search) {
    uint64_t *depth = &search->trial.tiling.sizes[MATMUL_DEPTH];
    uint64_t whole = search->trial.split.parts[MATMUL_DEPTH];
    uint64_t first = *depth = MIN(search->costs.mac_depth, whole);
    double least = try_tile(search), usual = least;
    while (isfinite(usual) && *depth < whole) {
        *depth = MIN(2 * *depth, whole);
        double cycles = try_tile(search);
        if (cycles > least * NEARLY_AS_QUICK)
            break;
        least = MIN(least, cycles);
    }
    for (*depth = first, usual = least; *depth > 1 && least == usual;) {
        *depth = UINT64_C(1) << halvings(*depth) >> 1;
        usual = try_tile(search);
        least = MIN(least, usual);
    }
    return isfinite(least);
}

/* Tries ever more outputs in each PE, until the tile is whole or too large. False if none fits. */
static bool try_columns(struct search *search) {
    struct tiling *tiling = &search->trial.tiling;
    uint64_t whole = search->trial.split.parts[MATMUL_COLUMNS];
    for (uint64_t count = 1;; count = next_count(count)) {
        tiling->sizes[MATMUL_COLUMNS] = MIN(count * tiling->layout.columns, whole);
        if (!try_depths(search))
            return count > 1;
        if (tiling->sizes[MATMUL_COLUMNS] == whole)
            return true;
    }
}

static void try_tiles(struct search *search) {
    struct tiling *tiling = &search->trial.tiling;
    const uint64_t *parts = search->trial.split.parts;
    search->product.layout = tiling->layout;
    tiling->sizes[MATMUL_BATCH] = 1;
    for (uint64_t count = 1;; count *= 2) {
        tiling->sizes[MATMUL_ROWS] = MIN(count * tiling->layout.rows, parts[MATMUL_ROWS]);
        if (!try_columns(search) || tiling->sizes[MATMUL_ROWS] == parts[MATMUL_ROWS])
            break;
    }
    memcpy(tiling->sizes, parts, sizeof tiling->sizes);
    for (uint64_t count = 1; count < parts[MATMUL_BATCH];) {
        count = next_count(count);
        tiling->sizes[MATMUL_BATCH] = MIN(count, parts[MATMUL_BATCH]);
        if (isinf(try_tile(search)))
            break;
    }
}

/* Goes on with each plan of the stage before, unless even its bound is no better than `best`. */
static void refine(struct search *search, const struct shortlist *before, const double *best,
                   void (*stage)(struct search *search)) {
    for (size_t i = 0; i < before->count && before->plans[i].cycles < *best; i++) {
        search->trial = before->plans[i];
        measure_share(search);
        stage(search);
    }
}

void matmul_shortlist(struct kernel *kernel, const struct matmul *matmul, struct shortlist *plans) {
    struct shortlist splits, layouts;
    shortlist_init(&splits, BEST_SPLITS);
    shortlist_init(&layouts, BEST_LAYOUTS);
    shortlist_init(plans, BEST_TILINGS);
    struct search search = {.kernel = kernel,
                            .matmul = matmul,
                            .shortlist = &splits,
                            .product = matmul_product(matmul, (struct pe_layout){1, 1})};
    search.costs = product_measure(kernel, &search.product);
    split_each(&(struct split_search){kernel->cores,
                                      kernel_cores_compete(kernel),
                                      kernel->fused->parts,
                                      {MATMUL_DEPTH, MATMUL_COLUMNS, MATMUL_BATCH, MATMUL_ROWS},
                                      rank_split,
                                      &search},
               matmul->extents);
    search.shortlist = &layouts;
    refine(&search, &splits, &(double){INFINITY}, rank_layouts);
    search.shortlist = plans;
    refine(&search, &layouts, &plans->plans[0].cycles, try_tiles);
}

#include "sim/targets/chimera/attention_plan.h"

#include <math.h>

enum { MOST_BLOCK_KEYS = 1024, LEAST_BLOCK_KEYS = 16, BEST_SPLITS = 6, BEST_TILINGS = 6 };

/* A split whose rough cost is this far above the best plan is not searched. */
static const double HOPELESS = 1.25;

struct search {
    struct kernel *kernel;
    struct product_costs costs;
    /* A softmax's cycles for each word of scores, for each halving of the PEs that share a row, for
     * each word of outputs, and besides. */
    double score, halving, rescale, block;
    struct link fetch, write;
    double merging;
    struct shortlist splits[2]; /* by whether they split the keys */
    struct plan trial;
    struct shortlist tilings;
};

static double time_softmax(struct kernel *kernel, uint64_t columns, uint64_t keys) {
    attention_write_softmax(kernel, (struct pe_layout){1, columns}, keys);
    return kernel_take_cycles(kernel, 0);
}

static void measure_softmax(struct search *search) {
    struct kernel *kernel = search->kernel;
    uint64_t size = kernel->fused->operation.value_size, wide = 4 * size;
    double base = time_softmax(kernel, wide, 2 * wide), narrow = time_softmax(kernel, 1, 2);
    search->score = time_softmax(kernel, wide, 3 * wide) - base;
    search->halving = time_softmax(kernel, 2 * wide, 4 * wide) - base;
    double reducing = search->halving * halvings(wide);
    search->rescale = (narrow - (base - reducing)) / (double)size;
    search->block = base - reducing - 2 * search->score;
}

/* A tile's product, whose right operand is `bytes` for each pass of the layout's rows. */
static double product_cycles(const struct search *search, uint64_t columns, uint64_t depth,
                             double bytes) {
    const struct product_costs *costs = &search->costs;
    double groups = (double)divide_up(columns, search->trial.tiling.layout.columns);
    double rows = (double)divide_up(search->trial.tiling.sizes[ATTENTION_ROWS],
                                    search->trial.tiling.layout.rows);
    double work = rows * product_pass_cycles(costs, depth) + 2;
    double flow = bytes * costs->flow.byte_cycles / groups;
    return costs->flow.latency + flow + work + (groups - 1) * MAX(work, flow);
}

/* The longer of a block's own work and its fetch. */
static double block_cycles(const struct search *search, uint64_t keys, bool is_fetched) {
    const struct operation *operation = &search->kernel->fused->operation;
    const struct tiling *tiling = &search->trial.tiling;
    const struct tensor_use *inputs = search->kernel->fused->inputs;
    uint64_t columns = tiling->layout.columns;
    if (keys == 0)
        return 0;
    double softmax = search->block + search->score * (double)divide_up(keys, columns) +
                     search->halving * halvings(MIN(keys, columns)) +
                     search->rescale * (double)divide_up(operation->value_size, columns);
    double work = softmax * (double)divide_up(tiling->sizes[ATTENTION_ROWS], tiling->layout.rows) +
                  product_cycles(search, keys, operation->head_size,
                                 (double)storage_bytes(inputs[INPUT_KEYS].storage,
                                                       keys * operation->head_size)) +
                  product_cycles(search, operation->value_size, keys,
                                 (double)storage_bytes(inputs[INPUT_VALUES].storage,
                                                       keys * operation->value_size));
    double fetch =
        (double)attention_cache(search->kernel, keys).fetched * search->fetch.byte_cycles;
    return is_fetched ? MAX(work, fetch) : work;
}

static double estimate(const struct search *search) {
    const struct kernel *kernel = search->kernel;
    const struct product_costs *costs = &search->costs;
    const struct plan *plan = &search->trial;
    const uint64_t *parts = plan->split.parts, *sizes = plan->tiling.sizes;
    uint64_t rows = sizes[ATTENTION_ROWS], block = sizes[ATTENTION_KEYS];
    uint64_t blocks = parts[ATTENTION_KEYS] / block,
             outputs = rows * kernel->fused->operation.value_size;
    bool is_partial = attention_is_partial(plan);
    struct traffic queries = attention_queries(kernel, rows);
    struct traffic made = traffic_of(product_output(kernel, is_partial), outputs);
    double ends = costs->load.latency + (double)queries.loaded * costs->load.byte_cycles +
                  costs->store.latency + (double)made.loaded * costs->store.byte_cycles +
                  (double)divide_up(outputs, kernel->pe_count) * costs->stores[is_partial];
    double tile[2]; /* by whether it fetches the cache */
    for (size_t i = 0; i < 2; i++)
        tile[i] = ends + (double)blocks * block_cycles(search, block, i) +
                  block_cycles(search, parts[ATTENTION_KEYS] % block, i);
    double tiles = (double)passes_along(parts[ATTENTION_ROWS], rows, plan->tiling.layout.rows) /
                   (double)divide_up(rows, plan->tiling.layout.rows);
    double heads = (double)parts[ATTENTION_HEADS], later = tile[!plan->tiling.keeps[INPUT_KEYS]];
    double cache = (double)attention_cache(kernel, parts[ATTENTION_KEYS]).fetched;
    double share = (double)parts[ATTENTION_ROWS] / (double)rows;
    double fetching = heads * search->fetch.byte_cycles *
                      ((double)queries.fetched * share +
                       cache * (plan->tiling.keeps[INPUT_KEYS] ? 1 : ceil(share)));
    double writing = (double)made.fetched * search->write.byte_cycles;
    double moving = kernel_cores_compete(kernel) ? fetching + heads * share * writing
                                                 : MAX(fetching, heads * share * writing);
    double first_fetch = (double)(queries.fetched + attention_cache(kernel, block).fetched) *
                         search->fetch.byte_cycles;
    double cycles = heads * (tile[1] + (tiles - 1) * later) + first_fetch + writing -
                    (block_cycles(search, block, true) - block_cycles(search, block, false));
    return MAX(cycles, moving + block_cycles(search, block, false)) + search->merging;
}

static bool fits(struct search *search) {
    const struct kernel *kernel = search->kernel;
    const struct operation *operation = &kernel->fused->operation;
    struct plan *plan = &search->trial;
    struct product product = attention_product(kernel, plan->tiling.layout, INPUT_KEYS);
    uint64_t rows = plan->tiling.sizes[ATTENTION_ROWS], keys = plan->tiling.sizes[ATTENTION_KEYS];
    bool is_partial = attention_is_partial(plan);
    plan->tile_ocm_bytes =
        2 * (attention_queries(kernel, rows).buffered + attention_cache(kernel, keys).buffered +
             attention_masks(kernel, rows, keys).buffered) +
        product_store_bytes(kernel, rows * operation->value_size, is_partial) +
        (is_partial ? 0 : side_traffic_once(&kernel->sides, 1, 1).buffered);
    if (plan->tile_ocm_bytes > kernel->fused->tile_ocm_bytes ||
        product_registers(&product, 1, rows, keys, operation->head_size) +
                product_registers(&product, 1, rows, operation->value_size, keys) >
            kernel->register_bytes)
        return false;
    uint64_t more = attention_cache(kernel, plan->split.parts[ATTENTION_KEYS]).buffered;
    plan->tiling.keeps[INPUT_KEYS] = rows < plan->split.parts[ATTENTION_ROWS] &&
                                     more <= kernel->fused->tile_ocm_bytes - plan->tile_ocm_bytes;
    plan->tile_ocm_bytes += plan->tiling.keeps[INPUT_KEYS] ? more : 0;
    return true;
}

/* Offers blocks that halve from the largest; very short ones only if nothing else fits. */
static bool try_blocks(struct search *search) {
    struct plan *plan = &search->trial;
    bool any_fits = false;
    uint64_t whole = plan->split.parts[ATTENTION_KEYS], *keys = &plan->tiling.sizes[ATTENTION_KEYS];
    for (*keys = MIN(whole, MOST_BLOCK_KEYS); *keys >= (any_fits ? LEAST_BLOCK_KEYS : 1);
         *keys = power_below(*keys)) {
        if (!fits(search))
            continue;
        any_fits = true;
        plan->cycles = estimate(search);
        shortlist_offer(&search->tilings, plan);
    }
    return any_fits;
}

static void start_split(struct search *search, const struct core_split *split) {
    uint64_t cores = split_cores(split);
    search->trial.split = *split;
    search->fetch = kernel_link(search->kernel, DMA_LOAD, cores);
    search->write = kernel_link(search->kernel, DMA_STORE, cores);
    search->merging =
        streaming_merge_cycles(search->kernel, cores, split_count(split, ATTENTION_KEYS));
}

static struct pe_layouts layouts_of(const struct search *search) {
    const uint64_t *parts = search->trial.split.parts;
    return pe_layouts_for(search->kernel->pe_count, parts[ATTENTION_ROWS],
                          MAX(parts[ATTENTION_KEYS], search->kernel->fused->operation.value_size));
}

/* A split is ranked by its best layout, as if any tile would fit. */
static void rank_split(void *context, const struct core_split *split) {
    /* A short block is quicker where fetching is the limit, and a long one elsewhere. */
    static const uint64_t BLOCKS[] = {32, 256};
    struct search *search = context;
    struct plan *plan = &search->trial;
    start_split(search, split);
    struct pe_layouts layouts = layouts_of(search);
    plan->cycles = INFINITY;
    plan->tiling.keeps[INPUT_KEYS] = true;
    for (size_t i = 0; i < layouts.count; i++) {
        plan->tiling.layout = layouts.items[i];
        plan->tiling.sizes[ATTENTION_ROWS] = plan->tiling.layout.rows;
        for (size_t j = 0; j < COUNT_OF(BLOCKS); j++) {
            plan->tiling.sizes[ATTENTION_KEYS] = MIN(split->parts[ATTENTION_KEYS], BLOCKS[j]);
            plan->cycles = fmin(plan->cycles, estimate(search));
        }
    }
    shortlist_offer(&search->splits[attention_is_partial(plan)], plan);
}

static void try_tiles(struct search *search) {
    struct tiling *tiling = &search->trial.tiling;
    uint64_t whole = search->trial.split.parts[ATTENTION_ROWS];
    struct pe_layouts layouts = layouts_of(search);
    for (size_t i = 0; i < layouts.count; i++) {
        tiling->layout = layouts.items[i];
        for (uint64_t rows = tiling->layout.rows;; rows *= 2) {
            tiling->sizes[ATTENTION_ROWS] = MIN(rows, whole);
            if (!try_blocks(search) || rows >= whole)
                break;
        }
    }
}

static void time_best(struct search *search, const struct shortlist *splits) {
    shortlist_init(&search->tilings, BEST_TILINGS);
    for (size_t i = 0;
         i < splits->count && splits->plans[i].cycles < HOPELESS * search->kernel->best_cost; i++) {
        start_split(search, &splits->plans[i].split);
        try_tiles(search);
    }
    for (size_t i = 0; i < search->tilings.count; i++)
        schedule_try(&ATTENTION_SCHEDULE, search->kernel, &search->tilings.plans[i]);
}

static void search_plans(struct kernel *kernel) {
    const struct operation *operation = &kernel->fused->operation;
    struct product product = attention_product(kernel, (struct pe_layout){1, 1}, INPUT_KEYS);
    struct search search = {.kernel = kernel, .costs = product_measure(kernel, &product)};
    for (size_t i = 0; i < COUNT_OF(search.splits); i++)
        shortlist_init(&search.splits[i], BEST_SPLITS);
    measure_softmax(&search);
    const uint64_t extents[] = {operation->batch * operation->kv_heads,
                                operation->queries * (operation->heads / operation->kv_heads),
                                operation->keys, 1};
    split_each(&(struct split_search){kernel->cores,
                                      kernel_cores_compete(kernel),
                                      kernel->fused->parts,
                                      {SPLIT_DIMENSIONS - 1, ATTENTION_KEYS, ATTENTION_ROWS,
                                       ATTENTION_HEADS},
                                      rank_split,
                                      &search},
               extents);
    for (size_t i = 0; i < COUNT_OF(search.splits); i++)
        time_best(&search, &search.splits[i]);
    product_try_smaller_stores(&ATTENTION_SCHEDULE, kernel);
}

const struct schedule ATTENTION_SCHEDULE = {search_plans, attention_share, attention_write};

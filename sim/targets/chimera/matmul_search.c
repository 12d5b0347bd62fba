/* The search for a product's plan. Splits over cores, and then layouts of the array, are ranked by
 * their bounds. The tiles of the best are found by climbing downhill on the rough cost. The
 * best of those are written and timed, and the winner climbs once more, on its timing. */
#include <math.h>

#include "sim/targets/chimera/matmul_cost.h"

/* The most splits that are searched, and the most tilings of each that are timed. */
enum { BEST_SPLITS = 16, BEST_TILINGS = 4 };

/* The depth from which a search for a wide tile starts. */
enum { SHALLOW_DEPTH = 32 };

/* Factors on a cost. They trade the time to plan against the risk of missing the best plan. */
static const double GAIN = 1.002;      /* a move must gain this much */
static const double MISJUDGED = 1.02;  /* a rough cost is wrong if its timing is this much above */
static const double NEAR_BOUND = 1.03; /* a plan this near its bound is good enough */
static const double MAY_WIN = 1.08;    /* a rough cost this near the best timing is timed */
static const double MAY_LEAD = 1.25;   /* the same for a move, which may lead further */
static const double FAR_FROM_BOUND = 1.2; /* beyond this, each layout is searched afresh */

/* A change to a tile: so many rungs up or down each dimension's ladder of sizes. Two rungs are a
 * factor of two. */
struct move {
    int8_t rungs[SPLIT_DIMENSIONS];
};

/* The first are all that are timed. */
enum { TIMED_MOVES = 8 };
static const struct move MOVES[] = {
    {{0, -2, 0, 0}}, {{0, 0, -2, 0}}, {{0, 0, 0, -2}}, {{0, 2, 0, 0}},  {{0, 0, 2, 0}},
    {{0, 0, 0, 2}},  {{2, 0, 0, 0}},  {{-2, 0, 0, 0}}, {{0, 2, -2, 0}}, {{0, -2, 2, 0}},
    {{0, 2, 0, -2}}, {{0, 0, 2, -2}}, {{0, -2, 0, 2}}, {{0, 0, -2, 2}}, {{0, 1, 0, 0}},
    {{0, 0, 1, 0}},  {{0, -1, 0, 0}}, {{0, 0, -1, 0}}, {{0, 0, 0, 1}},  {{0, 0, 0, -1}},
};

struct search {
    struct matmul_cost cost;
    struct shortlist splits, tilings;
};

/* What a tile's size is a multiple of, unless it is smaller. */
static uint64_t unit_of(const struct matmul_cost *cost, size_t dimension) {
    struct pe_layout layout = cost->trial.tiling.layout;
    const uint64_t units[] = {1, layout.rows, layout.columns, cost->costs.mac_depth};
    return units[dimension];
}

/* The ladder is 1, 2, 3, 4, 6, 8… units. Below a unit, sizes double. */
static uint64_t climb_ladder(uint64_t size, uint64_t unit, int rungs) {
    if (rungs > 0 ? size < unit : size <= unit)
        return rungs > 0 ? MIN(2 * size, unit) : divide_up(size, 2);
    uint64_t count = rungs > 0 ? size / unit : divide_up(size, unit);
    uint64_t power = power_below(count + (rungs > 0)), middle = power + power / 2;
    if (rungs == 2 || rungs == -2)
        return (rungs > 0 ? 2 * count : divide_up(count, 2)) * unit;
    if (rungs > 0)
        return (count < middle ? middle : 2 * power) * unit;
    return (count > middle ? middle : power) * unit;
}

/* False if the move changes nothing, or puts parts of several products in a tile. */
static bool apply_move(struct matmul_cost *cost, struct move move) {
    const uint64_t *parts = cost->trial.split.parts;
    uint64_t *sizes = cost->trial.tiling.sizes;
    for (size_t i = 0; i < SPLIT_DIMENSIONS; i++) {
        if (move.rungs[i] == 0)
            continue;
        uint64_t size = MIN(climb_ladder(sizes[i], unit_of(cost, i), move.rungs[i]), parts[i]);
        if (size == sizes[i])
            return false;
        sizes[i] = size;
    }
    return sizes[MATMUL_BATCH] == 1 ||
           memcmp(sizes + MATMUL_ROWS, parts + MATMUL_ROWS, 3 * sizeof *sizes) == 0;
}

/* Repeats any of the first `count` moves that lowers the trial's cost from `least`, until none
 * does. */
static void climb(struct matmul_cost *cost, size_t count, double least,
                  double (*rate)(struct matmul_cost *cost)) {
    struct tiling best = cost->trial.tiling;
    for (size_t move = 0, failures = 0; failures < count;) {
        double rating = apply_move(cost, MOVES[move]) ? rate(cost) : INFINITY;
        if (rating * GAIN < least) {
            least = rating;
            best = cost->trial.tiling;
            failures = 0;
        } else {
            cost->trial.tiling = best;
            move = (move + 1) % count;
            failures++;
        }
    }
}

/* Rounds the tile to the layout, and halves it until it fits. Gives its cost. */
static double fit_tile(struct matmul_cost *cost) {
    const uint64_t *parts = cost->trial.split.parts;
    uint64_t *sizes = cost->trial.tiling.sizes;
    for (size_t i = MATMUL_ROWS; i <= MATMUL_COLUMNS; i++)
        sizes[i] = MIN(divide_up(sizes[i], unit_of(cost, i)) * unit_of(cost, i), parts[i]);
    for (;;) {
        double rating = matmul_cost_tile(cost);
        if (isfinite(rating))
            return rating;
        size_t longest = MATMUL_BATCH;
        for (size_t i = MATMUL_ROWS; i < SPLIT_DIMENSIONS && sizes[MATMUL_BATCH] == 1; i++)
            if (sizes[i] > 1 && (longest == MATMUL_BATCH ||
                                 (double)sizes[i] / (double)unit_of(cost, i) >
                                     (double)sizes[longest] / (double)unit_of(cost, longest)))
                longest = i;
        if (sizes[longest] == 1)
            return INFINITY;
        sizes[longest] = climb_ladder(sizes[longest], unit_of(cost, longest), -2);
    }
}

static void rank_split(void *context, const struct core_split *split) {
    struct search *search = context;
    struct matmul_cost *cost = &search->cost;
    const uint64_t *parts = split->parts;
    cost->trial.split = *split;
    matmul_cost_split(cost);
    cost->trial.cycles = matmul_cost_bound(
        cost, divide_up(parts[MATMUL_BATCH] * parts[MATMUL_ROWS] * parts[MATMUL_COLUMNS],
                        cost->kernel->pe_count));
    shortlist_offer(&search->splits, &cost->trial);
}

/* Climbs from a tiling. */
static void climb_from(struct search *search, struct tiling start) {
    struct matmul_cost *cost = &search->cost;
    cost->trial.tiling = start;
    double rating = fit_tile(cost);
    if (isinf(rating))
        return;
    climb(cost, COUNT_OF(MOVES), rating, matmul_cost_tile);
    if (matmul_cost_tile(cost) != search->tilings.plans[0].cycles) /* or it is the same again */
        shortlist_offer(&search->tilings, &cost->trial);
}

/* What OCM can keep makes several valleys, so the search starts from a deep tile, from a wide and
 * shallow one, and from a small one. */
static void climb_from_corners(struct search *search, struct pe_layout layout, double bound) {
    const uint64_t *parts = search->cost.trial.split.parts;
    uint64_t rows = parts[MATMUL_ROWS], columns = parts[MATMUL_COLUMNS],
             depth = parts[MATMUL_DEPTH];
    uint64_t shallow = MIN(MIN(depth, SHALLOW_DEPTH), search->cost.costs.mac_depth);
    const struct tiling corners[] = {
        {.sizes = {1, rows, columns, depth}, .layout = layout},
        {.sizes = {1, rows, columns, shallow}, .layout = layout},
        {.sizes = {1, 1, 1, MIN(depth, search->cost.costs.mac_depth)}, .layout = layout}};
    for (size_t i = 0;
         i < COUNT_OF(corners) && bound * NEAR_BOUND < search->tilings.plans[0].cycles; i++)
        climb_from(search, corners[i]);
}

/* Finds the best layouts and tiles for the trial's split. Each layout after the first starts from
 * the best tile so far, and afresh too if that is poor. */
static void search_split(struct search *search) {
    struct matmul_cost *cost = &search->cost;
    const uint64_t *parts = cost->trial.split.parts;
    uint64_t rows = parts[MATMUL_ROWS], columns = parts[MATMUL_BATCH] * parts[MATMUL_COLUMNS];
    struct pe_layouts layouts = pe_layouts_for(cost->kernel->pe_count, rows, columns);
    const struct plan *best = search->tilings.plans;
    shortlist_init(&search->tilings, BEST_TILINGS);
    for (size_t turn = 0; turn < layouts.count; turn++) {
        /* From the middle outward: a square layout suits most tiles. */
        size_t middle = layouts.count / 2;
        struct pe_layout layout =
            layouts.items[turn % 2 ? middle - (turn + 1) / 2 : middle + turn / 2];
        double bound = matmul_cost_bound(cost, divide_up(rows, layout.rows) *
                                                   divide_up(columns, layout.columns));
        if (bound >= MIN(best->cycles, cost->kernel->best_cost))
            continue;
        if (isfinite(best->cycles)) {
            struct tiling start = best->tiling;
            start.layout = layout;
            climb_from(search, start);
        }
        if (MIN(best->cycles, cost->kernel->best_cost) > bound * FAR_FROM_BOUND ||
            isinf(best->cycles))
            climb_from_corners(search, layout, bound);
    }
}

static double time_tile(struct matmul_cost *cost) {
    if (matmul_cost_tile(cost) >= cost->kernel->best_cost * MAY_LEAD)
        return INFINITY;
    return schedule_try(&MATMUL_SCHEDULE, cost->kernel, &cost->trial);
}

/* Where the rough cost of a split's best tile proves wrong, a better one may lie near it. */
static void time_tilings(struct search *search) {
    struct kernel *kernel = search->cost.kernel;
    for (size_t i = 0; i < search->tilings.count; i++) {
        struct plan *plan = &search->tilings.plans[i];
        double rough = plan->cycles;
        if (rough >= kernel->best_cost * MAY_WIN)
            break;
        double timed = schedule_try(&MATMUL_SCHEDULE, kernel, plan);
        if (i == 0 && timed > rough * MISJUDGED && rough * MISJUDGED < kernel->best_cost) {
            search->cost.trial = *plan;
            climb(&search->cost, TIMED_MOVES, timed, time_tile);
        }
        if (timed < rough)
            break; /* the others would have to be misjudged further still */
    }
}

static void search_plans(struct kernel *kernel) {
    struct matmul matmul = matmul_of(kernel->fused);
    struct search search;
    struct matmul_cost *cost = &search.cost;
    *cost = (struct matmul_cost){.kernel = kernel,
                                 .matmul = &matmul,
                                 .product = matmul_product(&matmul, (struct pe_layout){1, 1})};
    cost->costs = product_measure(kernel, &cost->product);
    shortlist_init(&search.splits, BEST_SPLITS);
    split_each(&(struct split_search){kernel->cores,
                                      kernel_cores_compete(kernel),
                                      kernel->fused->parts,
                                      {MATMUL_DEPTH, MATMUL_COLUMNS, MATMUL_BATCH, MATMUL_ROWS},
                                      rank_split,
                                      &search},
               matmul.extents);
    const struct plan *splits = search.splits.plans;
    for (size_t i = 0; i < search.splits.count && splits[i].cycles < kernel->best_cost; i++) {
        cost->trial = splits[i];
        matmul_cost_split(cost);
        search_split(&search);
        time_tilings(&search);
    }
    if (isinf(kernel->best_cost) || kernel->best_cost < splits[0].cycles * NEAR_BOUND)
        return;
    cost->trial = kernel->best;
    matmul_cost_split(cost);
    climb(cost, TIMED_MOVES, kernel->best_cost, time_tile);
    product_try_smaller_stores(&MATMUL_SCHEDULE, kernel);
}

const struct schedule MATMUL_SCHEDULE = {search_plans, matmul_share, matmul_write};

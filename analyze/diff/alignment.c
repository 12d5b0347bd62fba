/* The cheapest edit of one sequence into the other (Needleman and Wunsch), searched in a band
 * around the diagonal so that time and memory stay bounded. */
#include "analyze/diff/alignment.h"

enum {
    SLOTS = 8,
    SLACK = 256, /* how far regions may shift beyond what the change in their count explains */
    LEAST_REACH = 8,
    MOST_CELLS = 32 << 20,
};

/* Distances run from 0 to 1, so only very unlike regions count as one removed and one added. */
static const double UNPAIRED_COST = 0.4;

/* The work that a region does tells more of what it is than its waits, which tuning changes. */
static const float WEIGHTS[EVENT_KINDS] = {
    [EVENT_EXEC] = 0.5F, [EVENT_STALL] = 0.2F, [EVENT_AMOUNT] = 0.3F};

/* A region's measures of each kind, folded into a few slots. */
struct fingerprint {
    float slots[EVENT_KINDS][SLOTS];
};

enum move { MOVE_PAIR, MOVE_SKIP_LONG, MOVE_SKIP_SHORT };

struct strand {
    struct sequence_item *items;
    struct fingerprint *prints;
    size_t count;
};

/* Cell (i, j) aligns the first i of the longer strand with the first j of the shorter. */
struct grid {
    struct strand longer, shorter;
    size_t reach, width;
    uint8_t *moves;
};

static struct fingerprint take_fingerprint(const struct diff *diff, enum side side,
                                           uint32_t region) {
    const struct profile *profile = diff->profiles[side];
    const struct row *row = &profile->regions.items[region].row;
    struct fingerprint print = {0};
    print.slots[EVENT_EXEC][0] = row->tallies.count ? 0 : (float)MAX(row->core_cycles, 0);
    for (uint32_t i = 0; i < row->tallies.count; i++) {
        struct tally tally = row->tallies.items[i];
        uint32_t in_base =
            side == SIDE_BASE ? tally.measure : diff->counterparts[SIDE_NEW][tally.measure];
        enum event_kind kind = profile->measures.items[tally.measure].kind;
        print.slots[kind][in_base % SLOTS] += (float)tally.value;
    }
    return print;
}

/* Bray and Curtis's: 0 for equal, 1 for nothing in common. */
static float dissimilarity(const float one[SLOTS], const float other[SLOTS]) {
    float apart = 0, together = 0;
    for (size_t i = 0; i < SLOTS; i++) {
        apart += fabsf(one[i] - other[i]);
        together += one[i] + other[i];
    }
    return apart == 0 ? 0 : apart / together;
}

static double distance(const struct grid *grid, size_t i, size_t j) {
    const struct fingerprint *one = &grid->longer.prints[i], *other = &grid->shorter.prints[j];
    double sum = 0;
    for (size_t kind = 0; kind < EVENT_KINDS; kind++)
        if (WEIGHTS[kind] > 0)
            sum += WEIGHTS[kind] * dissimilarity(one->slots[kind], other->slots[kind]);
    return sum;
}

/* Equal regions at either end need no search. */
static void join_equal_ends(struct grid *grid) {
    struct strand *longer = &grid->longer, *shorter = &grid->shorter;
    for (; shorter->count > 0 && distance(grid, 0, 0) == 0; longer->count--, shorter->count--) {
        sequence_join(longer->items++, shorter->items++);
        longer->prints++;
        shorter->prints++;
    }
    while (shorter->count > 0 && distance(grid, longer->count - 1, shorter->count - 1) == 0)
        sequence_join(&longer->items[--longer->count], &shorter->items[--shorter->count]);
}

static size_t first_column(const struct grid *grid, size_t i) {
    size_t middle = i * grid->shorter.count / grid->longer.count;
    return middle - MIN(middle, grid->reach);
}

/* `costs` holds row i - 1 by column, and is infinite where no row has reached. */
static void fill_row(struct grid *grid, size_t i, double *costs) {
    size_t first = first_column(grid, i), end = MIN(first + grid->width, grid->shorter.count + 1);
    bool shifted = i > 0 && first > first_column(grid, i - 1);
    double diagonal = shifted ? costs[first - 1] : INFINITY, left = INFINITY;
    for (size_t j = first; j < end; j++) {
        double best = i == 0 && j == 0 ? 0 : costs[j] + UNPAIRED_COST;
        enum move move = MOVE_SKIP_LONG;
        if (left + UNPAIRED_COST < best) {
            best = left + UNPAIRED_COST;
            move = MOVE_SKIP_SHORT;
        }
        double paired = diagonal < best ? diagonal + distance(grid, i - 1, j - 1) : INFINITY;
        if (paired < best) {
            best = paired;
            move = MOVE_PAIR;
        }
        diagonal = costs[j];
        left = costs[j] = best;
        grid->moves[i * grid->width + j - first] = (uint8_t)move;
    }
}

static void follow_moves(const struct grid *grid) {
    for (size_t i = grid->longer.count, j = grid->shorter.count; i > 0 && j > 0;) {
        enum move move = grid->moves[i * grid->width + j - first_column(grid, i)];
        i -= move != MOVE_SKIP_SHORT;
        j -= move != MOVE_SKIP_LONG;
        if (move == MOVE_PAIR)
            sequence_join(&grid->longer.items[i], &grid->shorter.items[j]);
    }
}

static bool search(struct grid *grid, struct notes *notes, struct error *error) {
    size_t rows = grid->longer.count + 1, columns = grid->shorter.count + 1;
    size_t needed = MIN(rows - columns + LEAST_REACH, columns);
    grid->reach = MIN(needed + SLACK, MAX(MOST_CELLS / 2 / rows, LEAST_REACH));
    grid->width = MIN(2 * grid->reach + 1, columns);
    double *costs = allocate(columns, sizeof *costs, error);
    grid->moves = costs ? allocate(rows, grid->width, error) : NULL;
    bool ok = grid->moves != NULL;
    for (size_t j = 0; ok && j < columns; j++)
        costs[j] = INFINITY;
    for (size_t i = 0; ok && i < rows; i++)
        fill_row(grid, i, costs);
    if (ok)
        follow_moves(grid);
    free(costs);
    free(grid->moves);
    return ok && (grid->reach >= needed ||
                  notes_add(notes, error,
                            "With so many regions the alignment is approximate: each was sought "
                            "within %zu places of where it was expected.",
                            grid->reach));
}

bool alignment_join(struct diff *diff, struct sequence sequences[SIDES], struct error *error) {
    size_t in_base = sequences[SIDE_BASE].count, in_new = sequences[SIDE_NEW].count;
    struct fingerprint *prints = allocate(in_base + in_new, sizeof *prints, error);
    if (!prints)
        return false;
    struct strand strands[SIDES] = {{sequences[SIDE_BASE].items, prints, in_base},
                                    {sequences[SIDE_NEW].items, prints + in_base, in_new}};
    for (enum side side = 0; side < (int)SIDES; side++)
        for (size_t i = 0; i < strands[side].count; i++)
            strands[side].prints[i] = take_fingerprint(diff, side, strands[side].items[i].region);
    struct grid grid = {.longer = strands[in_new > in_base], .shorter = strands[in_new <= in_base]};
    join_equal_ends(&grid);
    bool ok = grid.shorter.count == 0 || search(&grid, &diff->notes, error);
    free(prints);
    return ok;
}

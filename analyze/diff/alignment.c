/* Needleman-Wunsch sequence alignment. Only a band around the diagonal of its matrix is searched,
 * so that time and memory stay bounded. */
#include "analyze/diff/alignment.h"

enum {
    SLOTS = 8,
    EXTRA_SHIFT =
        256, /* how far regions may shift beyond what the change in their count explains */
    LEAST_HALF_WIDTH = 8,
    MOST_CELLS = 32 << 20,
};

/* Distances run from 0 to 1, so only very unlike regions count as one removed and one added. */
static const double UNPAIRED_COST = 0.4;

/* Stalls weigh least: tuning changes them, so they identify a region less well than its work. */
static const float WEIGHTS[EVENT_KINDS] = {
    [EVENT_EXEC] = 0.5F, [EVENT_STALL] = 0.2F, [EVENT_AMOUNT] = 0.3F};

/* A region's measures of each kind, folded into a few slots. */
struct fingerprint {
    float slots[EVENT_KINDS][SLOTS];
};

enum move { MOVE_PAIR, MOVE_SKIP_LONG, MOVE_SKIP_SHORT };

struct span {
    struct sequence_item *items;
    struct fingerprint *fingerprints;
    size_t count;
};

/* Cell (i, j) aligns the first i of the longer span with the first j of the shorter. */
struct matrix {
    struct span longer, shorter;
    size_t half_width, width; /* of the band */
    uint8_t *moves;
};

static struct fingerprint take_fingerprint(const struct diff *diff, enum side side,
                                           uint32_t region) {
    const struct profile *profile = diff->profiles[side];
    const struct row *row = &profile->regions.items[region].row;
    struct fingerprint fingerprint = {0};
    fingerprint.slots[EVENT_EXEC][0] = row->tallies.count ? 0 : (float)MAX(row->core_cycles, 0);
    for (uint32_t i = 0; i < row->tallies.count; i++) {
        struct tally tally = row->tallies.items[i];
        uint32_t in_base =
            side == SIDE_BASE ? tally.measure : diff->counterparts[SIDE_NEW][tally.measure];
        enum event_kind kind = profile->measures.items[tally.measure].kind;
        fingerprint.slots[kind][in_base % SLOTS] += (float)tally.value;
    }
    return fingerprint;
}

/* The Bray-Curtis dissimilarity: 0 if equal, 1 if they have nothing in common. */
static float dissimilarity(const float one[SLOTS], const float other[SLOTS]) {
    float difference = 0, total = 0;
    for (size_t i = 0; i < SLOTS; i++) {
        difference += fabsf(one[i] - other[i]);
        total += one[i] + other[i];
    }
    return difference == 0 ? 0 : difference / total;
}

static double distance(const struct matrix *matrix, size_t i, size_t j) {
    const struct fingerprint *one = &matrix->longer.fingerprints[i],
                             *other = &matrix->shorter.fingerprints[j];
    double sum = 0;
    for (size_t kind = 0; kind < EVENT_KINDS; kind++)
        if (WEIGHTS[kind] > 0)
            sum += WEIGHTS[kind] * dissimilarity(one->slots[kind], other->slots[kind]);
    return sum;
}

/* Equal regions at either end need no search. */
static void join_equal_ends(struct matrix *matrix) {
    struct span *longer = &matrix->longer, *shorter = &matrix->shorter;
    for (; shorter->count > 0 && distance(matrix, 0, 0) == 0; longer->count--, shorter->count--) {
        sequence_join(longer->items++, shorter->items++);
        longer->fingerprints++;
        shorter->fingerprints++;
    }
    while (shorter->count > 0 && distance(matrix, longer->count - 1, shorter->count - 1) == 0)
        sequence_join(&longer->items[--longer->count], &shorter->items[--shorter->count]);
}

static size_t first_column(const struct matrix *matrix, size_t i) {
    size_t middle = i * matrix->shorter.count / matrix->longer.count;
    return middle - MIN(middle, matrix->half_width);
}

/* `costs` holds the costs of row i - 1 by column; infinite in columns not yet visited. */
static void fill_row(struct matrix *matrix, size_t i, double *costs) {
    size_t first = first_column(matrix, i),
           end = MIN(first + matrix->width, matrix->shorter.count + 1);
    bool shifted = i > 0 && first > first_column(matrix, i - 1);
    double diagonal = shifted ? costs[first - 1] : INFINITY, left = INFINITY;
    for (size_t j = first; j < end; j++) {
        double best = i == 0 && j == 0 ? 0 : costs[j] + UNPAIRED_COST;
        enum move move = MOVE_SKIP_LONG;
        if (left + UNPAIRED_COST < best) {
            best = left + UNPAIRED_COST;
            move = MOVE_SKIP_SHORT;
        }
        double paired = diagonal < best ? diagonal + distance(matrix, i - 1, j - 1) : INFINITY;
        if (paired < best) {
            best = paired;
            move = MOVE_PAIR;
        }
        diagonal = costs[j];
        left = costs[j] = best;
        matrix->moves[i * matrix->width + j - first] = (uint8_t)move;
    }
}

static void follow_moves(const struct matrix *matrix) {
    for (size_t i = matrix->longer.count, j = matrix->shorter.count; i > 0 && j > 0;) {
        enum move move = matrix->moves[i * matrix->width + j - first_column(matrix, i)];
        i -= move != MOVE_SKIP_SHORT;
        j -= move != MOVE_SKIP_LONG;
        if (move == MOVE_PAIR)
            sequence_join(&matrix->longer.items[i], &matrix->shorter.items[j]);
    }
}

static bool search(struct matrix *matrix, struct notes *notes, struct error *error) {
    size_t rows = matrix->longer.count + 1, columns = matrix->shorter.count + 1;
    size_t needed = MIN(rows - columns + LEAST_HALF_WIDTH, columns);
    matrix->half_width = MIN(needed + EXTRA_SHIFT, MAX(MOST_CELLS / 2 / rows, LEAST_HALF_WIDTH));
    matrix->width = MIN(2 * matrix->half_width + 1, columns);
    double *costs = allocate(columns, sizeof *costs, error);
    matrix->moves = costs ? allocate(rows, matrix->width, error) : NULL;
    bool ok = matrix->moves != NULL;
    for (size_t j = 0; ok && j < columns; j++)
        costs[j] = INFINITY;
    for (size_t i = 0; ok && i < rows; i++)
        fill_row(matrix, i, costs);
    if (ok)
        follow_moves(matrix);
    free(costs);
    free(matrix->moves);
    return ok && (matrix->half_width >= needed ||
                  notes_add(notes, error,
                            "With so many regions the alignment is approximate: each was sought "
                            "within %zu places of where it was expected.",
                            matrix->half_width));
}

bool alignment_join(struct diff *diff, struct sequence sequences[SIDES], struct error *error) {
    size_t in_base = sequences[SIDE_BASE].count, in_new = sequences[SIDE_NEW].count;
    struct fingerprint *fingerprints = allocate(in_base + in_new, sizeof *fingerprints, error);
    if (!fingerprints)
        return false;
    struct span spans[SIDES] = {{sequences[SIDE_BASE].items, fingerprints, in_base},
                                {sequences[SIDE_NEW].items, fingerprints + in_base, in_new}};
    for (enum side side = 0; side < (int)SIDES; side++)
        for (size_t i = 0; i < spans[side].count; i++)
            spans[side].fingerprints[i] = take_fingerprint(diff, side, spans[side].items[i].region);
    struct matrix matrix = {.longer = spans[in_new > in_base], .shorter = spans[in_new <= in_base]};
    join_equal_ends(&matrix);
    bool ok = matrix.shorter.count == 0 || search(&matrix, &diff->notes, error);
    free(fingerprints);
    return ok;
}

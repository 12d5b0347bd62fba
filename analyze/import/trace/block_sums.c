/* This reads the planes directly, where format/trace/cursor.h would build each event: a profile
 * needs no order between slices and amounts, and is several times faster without. */
#include "analyze/import/trace/block_sums.h"

bool block_sums_init(struct block_sums *sums, const struct trace *trace, struct error *error) {
    const struct catalog *catalog = &trace->catalog;
    size_t slices = catalog->names[SPACE_SLICE].count;
    sums->trace = trace;
    sums->measures = (uint32_t)(slices + catalog->names[SPACE_AMOUNT].count);
    sums->advances = allocate(slices, sizeof *sums->advances, error);
    for (size_t i = 0; sums->advances && i < slices; i++)
        sums->advances[i] = catalog->names[SPACE_SLICE].items[i].tag == EVENT_BUSY ? 0 : UINT64_MAX;
    return sums->advances && overlap_check_init(&sums->check, trace, error);
}

void block_sums_release(struct block_sums *sums) {
    free(sums->nodes.items);
    free(sums->values.items);
    free(sums->advances);
    overlap_check_release(&sums->check);
    map_release(&sums->children);
}

void block_sums_clear(struct block_sums *sums) {
    sums->nodes.count = 0;
    map_clear(&sums->children);
}

void block_sums_start(struct block_sums *sums, const struct block *block, size_t position) {
    overlap_check_clear(&sums->check);
    sums->block = block;
    sums->core = block->summary.core;
    sums->clock = block->clock;
    sums->place = ((uint64_t)position + 1) << 32;
    sums->step = sums->amount = 0;
    sums->depth = block->depth;
    memcpy(sums->open, block->open, block->depth * sizeof *block->open);
}

static bool refuse(const struct block_sums *sums, struct error *error) {
    return trace_refuse_block(sums->trace, sums->block, error);
}

static bool add_node(struct block_sums *sums, struct sum_node node, struct error *error) {
    sums->node = (uint32_t)sums->nodes.count;
    if (!ARRAY_RESERVE(&sums->values, (sums->nodes.count + 1) * sums->measures + 1, error) ||
        !ARRAY_PUSH(&sums->nodes, error, node))
        return false;
    memset(block_sums_of(sums, sums->node), 0, sums->measures * sizeof(uint64_t));
    return true;
}

/* Moves from the current node to its child. */
static bool enter(struct block_sums *sums, struct open_region region, uint64_t place,
                  struct error *error) {
    uint64_t key = map_pair(sums->node, region.name);
    uint32_t child = map_find(&sums->children, key);
    if (child != NO_INDEX) {
        sums->node = child;
        return true;
    }
    if (region.name >= sums->trace->catalog.names[SPACE_REGION].count)
        return refuse(sums, error);
    struct sum_node node = {
        .appearance = {region.begin, place}, .parent = sums->node, .name = region.name};
    return add_node(sums, node, error) && map_put(&sums->children, key, sums->node, error);
}

/* Finds the node of the regions that are open. They began in an earlier block, or earlier in this
 * one, so the places given here only count if that block is lost. */
static bool resume(struct block_sums *sums, struct error *error) {
    if (sums->nodes.count == 0 && !add_node(sums, (struct sum_node){0}, error))
        return false;
    sums->node = 0;
    for (uint32_t i = 0; i < sums->depth; i++)
        if (!enter(sums, sums->open[i], sums->place++, error))
            return false;
    return true;
}

/* As block_get. If the block is `narrow`, the column has no more than these `bytes`. */
static inline uint64_t get(const struct block *block, enum column column, size_t row,
                           unsigned bytes, bool narrow) {
    if (!narrow)
        return block_get(block, column, row, bytes);
    uint64_t low = block->planes[PLANE(column, 0)][row];
    return bytes == 1 ? low : low | (uint64_t)block->planes[PLANE(column, 1)][row] << 8;
}

/* Adds the slices up to the next begin or end. Returns how many of them an amount follows. It is
 * compiled twice: most blocks are narrow, and then need no test of a column's width. */
static inline __attribute__((always_inline)) size_t add_slices(struct block_sums *sums, bool narrow,
                                                               bool *wrapped) {
    const struct block *block = sums->block;
    const uint64_t *advances = sums->advances;
    uint64_t *values = block_sums_of(sums, sums->node);
    uint64_t slices = sums->trace->catalog.names[SPACE_SLICE].count, clock = sums->clock;
    size_t row = sums->step, rows = block->summary.steps, followed = 0;
    for (; row < rows; row++) {
        uint64_t code = get(block, COLUMN_CODE, row, 1, narrow);
        uint64_t slice = (code >> STEP_SHIFT) - OPERATION_FIRST_SLICE;
        if (slice >= slices)
            break;
        uint64_t cycles = get(block, COLUMN_VALUE, row, 2, narrow);
        if (__builtin_add_overflow(values[slice], cycles, &values[slice]))
            *wrapped = true;
        uint64_t offset = get(block, COLUMN_OFFSET, row, 2, narrow);
        if (advances[slice])
            clock += offset + cycles;
        else
            overlap_check_add(&sums->check, (uint32_t)slice, clock + unzigzag(offset), cycles);
        followed += code & CODE_AMOUNT_FOLLOWS;
    }
    sums->step = (uint32_t)row;
    sums->clock = clock;
    return followed;
}

/* Adds the next `chains` runs of amounts. False if the block does not have them. */
static bool add_amounts(struct block_sums *sums, size_t chains, bool *wrapped) {
    const struct block *block = sums->block;
    uint64_t names = sums->trace->catalog.names[SPACE_AMOUNT].count;
    uint64_t *values = block_sums_of(sums, sums->node) + (sums->measures - names);
    size_t row = sums->amount, rows = block->summary.amounts;
    for (; chains > 0 && row < rows; row++) {
        uint64_t code = block_get(block, COLUMN_AMOUNT_CODE, row, 1), name = code >> AMOUNT_SHIFT;
        if (name >= names)
            break;
        if (__builtin_add_overflow(values[name], block_get(block, COLUMN_AMOUNT_VALUE, row, 2),
                                   &values[name]))
            *wrapped = true;
        chains -= 1 - (code & CODE_AMOUNT_FOLLOWS);
    }
    sums->amount = (uint32_t)row;
    return chains == 0;
}

/* Takes the begin or end at the current step. */
static bool cross(struct block_sums *sums, struct error *error) {
    const struct block *block = sums->block;
    uint64_t operation = block_get(block, COLUMN_CODE, sums->step, 1) >> STEP_SHIFT;
    uint64_t value = block_get(block, COLUMN_VALUE, sums->step++, 2);
    if (operation == OPERATION_END && sums->depth > 0) {
        struct sum_node *node = &sums->nodes.items[sums->node];
        node->outlived |= value != 0;
        sums->node = node->parent;
        sums->depth--;
        return true;
    }
    if (operation != OPERATION_BEGIN || sums->depth == LIMIT_NESTING || value >= LIMIT_REGIONS)
        return refuse(sums, error);
    struct open_region region = {sums->clock, (uint32_t)value};
    sums->open[sums->depth++] = region;
    if (!enter(sums, region, sums->place++, error))
        return false;
    sums->nodes.items[sums->node].calls++;
    return true;
}

/* Adds all up to the next begin or end, and moves the clock to it. */
static bool add_stretch(struct block_sums *sums, struct error *error) {
    const struct block *block = sums->block;
    uint64_t start = sums->clock;
    uint64_t before = sums->step ? block_get(block, COLUMN_CODE, sums->step - 1, 1) : block->lead;
    bool wrapped = false;
    bool narrow = block->widths[COLUMN_CODE] <= 1 && block->widths[COLUMN_VALUE] <= 2 &&
                  block->widths[COLUMN_OFFSET] <= 2;
    size_t chains = (before & CODE_AMOUNT_FOLLOWS) +
                    (narrow ? add_slices(sums, true, &wrapped) : add_slices(sums, false, &wrapped));
    if (sums->step < block->summary.steps)
        sums->clock += block_get(block, COLUMN_OFFSET, sums->step, 1);
    if (!add_amounts(sums, chains, &wrapped) || sums->clock < start ||
        sums->clock > block->summary.last_cycle)
        return refuse(sums, error);
    if (sums->depth > 0)
        sums->nodes.items[sums->node].cycles += sums->clock - start;
    return !wrapped || FAIL(error, "%s: a sum passes 64 bits", sums->trace->source->name);
}

bool block_sums_add(struct block_sums *sums, size_t most_values, struct error *error) {
    const struct block_summary *summary = &sums->block->summary;
    if (!resume(sums, error))
        return false;
    size_t most_nodes = most_values / (sums->measures + 8) + 2 * (size_t)sums->depth;
    do {
        if (!add_stretch(sums, error))
            return false;
        if (sums->step == summary->steps) {
            if (sums->amount != summary->amounts)
                return refuse(sums, error);
            sums->block = NULL;
            return true;
        }
        if (!cross(sums, error))
            return false;
    } while (sums->nodes.count <= most_nodes);
    return true;
}

/* Flash attention. A task is a block of queries with the keys that it sees. Its cube core makes the
 * scores and later weighs the values; vector cores take the softmax between. They meet in L2, and
 * run side by side. Blocks of keys that a mask hides from the whole task are skipped. */
#include <math.h>

#include "sim/targets/ascend/schedules.h"

enum { QUERIES, KEYS, VALUES };
/* A tiling has the side of a block of scores, and the tasks over which one row of blocks is split.
 */
enum { TILE_SIDE, TILE_PARTS };
enum { BLOCK_SIDE = 128, SCORE_BYTES = 4, MOST_HEAD_PART = 256, MOST_PARTS = 32 };
/* With more blocks of queries than this, neighbours are taken to see as many keys as each other. */
enum { MOST_ROW_JOBS = 128 };

struct attention {
    struct ascend_kernel *kernel;
    const struct operation *operation;
    uint64_t side, parts;
    uint64_t task_queries, task_heads; /* heads that share their keys fill a block together */
    double key_bytes[3];               /* of one key's K and V, and one query's Q */
    double miss_rate;                  /* of all that the cube cores load */
    struct flow other, store;          /* a mask and the like; and the output */
    double loaded;                     /* bytes of Q, K and V, by all tasks */
};

/* Smaller blocks are tried only for the sake of smaller buffers. With fewer queries than a block
 * has, as in decoding, tasks may split the keys. */
static bool next(const struct ascend_kernel *kernel, struct tiling *tiling) {
    const struct operation *operation = &kernel->fused->operation;
    uint64_t *sizes = tiling->sizes;
    if (sizes[TILE_SIDE] == 0) {
        sizes[TILE_SIDE] = BLOCK_SIDE;
        uint64_t head = MIN(MAX(operation->head_size, operation->value_size), MOST_HEAD_PART);
        while (sizes[TILE_SIDE] > CUBE_SIDE &&
               !cube_pass(kernel, sizes[TILE_SIDE], MAX(sizes[TILE_SIDE], head), 1).slices)
            sizes[TILE_SIDE] /= 2;
    }
    uint64_t blocks = divide_up(operation->keys, sizes[TILE_SIDE]);
    bool may_split = operation->queries < sizes[TILE_SIDE];
    return ++sizes[TILE_PARTS] <= (may_split ? MIN(blocks, MOST_PARTS) : 1);
}

/* The keys in the blocks that `count` queries from `first` on can see. The queries are the last. */
static uint64_t keys_seen(const struct attention *attention, uint64_t first, uint64_t count) {
    const struct operation *operation = attention->operation;
    uint64_t keys = operation->keys, before = keys - MIN(keys, operation->queries);
    uint64_t side = attention->side, window = operation->sliding_window;
    uint64_t end =
        operation->causal ? MIN(divide_up(before + first + count, side) * side, keys) : keys;
    if (window && !operation->causal)
        return MIN(keys, (divide_up(window + count - 1, side)) * side);
    uint64_t own = MIN(before + first + 1, end);
    return end - (window && own > window ? (own - window) / side * side : 0);
}

static struct route_bytes in_workspace(double bytes) {
    return (struct route_bytes){{[ROUTE_WORKSPACE] = (uint64_t)ceil(bytes)}, 1, 0};
}

/* Loads `bytes` of the inputs, and `exchanged` bytes that the vector cores have made. */
static struct route_bytes load_of(const struct attention *attention, double bytes,
                                  double exchanged) {
    double other = attention->other.bytes / attention->loaded;
    return flow_part((struct flow){bytes * (1 + other) + exchanged, bytes * attention->miss_rate},
                     1, exchanged > 0 ? 2 : 1);
}

/* A wide head goes through L0C in parts, which count as slices. */
static struct stage weigh_values(const struct attention *attention, uint64_t rows, uint64_t keys) {
    uint64_t width = attention->operation->value_size, parts = divide_up(width, MOST_HEAD_PART);
    struct stage pass = cube_pass(attention->kernel, rows, divide_up(width, parts), keys);
    pass.cycles *= parts;
    pass.slices *= parts;
    pass.l0_bytes[0] *= parts;
    pass.l0_bytes[1] *= parts;
    pass.macs = rows * keys * width;
    return pass;
}

static bool add_tasks(struct attention *attention, uint64_t tasks, uint64_t rows, uint64_t keys) {
    struct ascend_kernel *kernel = attention->kernel;
    const struct chip *chip = kernel->chip;
    const struct operation *operation = attention->operation;
    const double *bytes = attention->key_bytes;
    double weight_bytes = CUBE_TYPES[kernel->mac_type].bits / 8.0;
    double setup = chip->attention_task_cycles + chip->attention_row_cycles * (double)rows;
    struct job cube = {.cores = CUBE_CORE, .tiles = tasks, .setup_cycles = (uint64_t)setup};
    /* A task's rows are shared by the vector cores that go with one cube core. */
    uint64_t helpers =
        MIN(rows, MAX(chip->cores[VECTOR_CORE].count / chip->cores[CUBE_CORE].count, 1));
    struct job vector = {
        .cores = VECTOR_CORE, .tiles = tasks * helpers, .setup_cycles = cube.setup_cycles};
    uint64_t earlier = (keys - 1) / attention->side;
    for (size_t last = 0; last < 2; last++) {
        uint64_t block = last ? keys - earlier * attention->side : attention->side;
        double scores = (double)(rows * block), own = scores / (double)helpers;
        struct stage *score = &cube.stages[last], *weigh = &cube.stages[2 + last];
        *score = cube_pass(kernel, rows, block, operation->head_size);
        score->load = load_of(
            attention, (double)block * bytes[KEYS] + (double)(last * rows) * bytes[QUERIES], 0);
        score->store = flow_part((struct flow){scores * SCORE_BYTES, 0}, 1, 1);
        *weigh = weigh_values(attention, rows, block);
        weigh->load = load_of(attention, (double)block * bytes[VALUES], scores * weight_bytes);
        /* A token's heads lie side by side, so one head's keys are rows with gaps between. */
        score->load.strided_rows = weigh->load.strided_rows = operation->kv_heads > 1 ? block : 0;
        vector.stages[last] =
            (struct stage){.load = in_workspace(own * SCORE_BYTES),
                           .store = in_workspace(own * weight_bytes),
                           .cycles = (uint64_t)ceil(own * chip->score_repeat_cycles * SCORE_BYTES /
                                                    chip->repeat_bytes)};
        score->count = weigh->count = vector.stages[last].count = last ? 1 : earlier;
        if (!score->slices || !weigh->slices)
            return false;
    }
    double all_rows =
        (double)operation->batch * (double)operation->heads * (double)operation->queries;
    cube.stages[3].store =
        flow_part(attention->store, (double)rows / all_rows / (double)attention->parts, 1);
    ascend_kernel_add(kernel, cube);
    ascend_kernel_add(kernel, vector);
    return true;
}

static bool count_loads(struct attention *attention, uint64_t tasks, uint64_t rows, uint64_t keys) {
    const double *bytes = attention->key_bytes;
    attention->loaded += (double)tasks * ((double)rows * bytes[QUERIES] +
                                          (double)keys * (bytes[KEYS] + bytes[VALUES]));
    return true;
}

typedef bool task_visitor(struct attention *attention, uint64_t tasks, uint64_t rows,
                          uint64_t keys);

/* The tasks of `blocks` equal blocks of queries, in every head of every sequence. */
static bool visit_blocks(struct attention *attention, task_visitor *visit, uint64_t blocks,
                         uint64_t queries, uint64_t keys) {
    const struct operation *operation = attention->operation;
    uint64_t group = operation->heads / operation->kv_heads;
    uint64_t part = divide_up(divide_up(keys, attention->side), attention->parts) * attention->side;
    for (unsigned edges = 0; edges < 4; edges++) {
        uint64_t heads = edges & 1 ? group % attention->task_heads : attention->task_heads;
        uint64_t own_keys = edges & 2 ? keys % part : part;
        uint64_t tasks = blocks * operation->batch * operation->kv_heads *
                         (edges & 1 ? heads > 0 : group / heads) *
                         (edges & 2 ? own_keys > 0 : keys / part);
        if (tasks && !visit(attention, tasks, heads * queries, own_keys))
            return false;
    }
    return true;
}

/* From the last queries, which see the most keys, to the first. */
static bool visit_tasks(struct attention *attention, task_visitor *visit) {
    const struct operation *operation = attention->operation;
    uint64_t size = attention->task_queries, whole = operation->queries / size;
    uint64_t rest = operation->queries % size;
    if (rest && !visit_blocks(attention, visit, 1, rest, keys_seen(attention, whole * size, rest)))
        return false;
    uint64_t step = operation->causal ? divide_up(whole, MOST_ROW_JOBS) : whole;
    for (uint64_t end = whole, blocks; end > 0; end -= blocks) {
        blocks = MIN(step, end);
        uint64_t keys = keys_seen(attention, (end - 1) * size, size) +
                        keys_seen(attention, (end - blocks) * size, size);
        if (!visit_blocks(attention, visit, blocks, size, divide_up(keys, 2)))
            return false;
    }
    return true;
}

/* Tasks that split their keys leave partial outputs, which the vector cores weigh and add. */
static bool merge_parts(const struct attention *attention, struct flow output) {
    struct ascend_kernel *kernel = attention->kernel;
    double cycles = 2 * vector_element_cycles(kernel->chip, OPERATOR_ADD, TYPE_FP32);
    kernel->phase++;
    return vector_add_work(kernel,
                           (struct vector_work){.units = kernel->fused->output.elements,
                                                .unit_elements = 1,
                                                .unit_cycles = cycles * (double)attention->parts,
                                                .load = attention->store,
                                                .store = output});
}

static bool build(struct ascend_kernel *kernel, const struct tiling *tiling) {
    const struct fused_operation *fused = kernel->fused;
    const struct operation *operation = &fused->operation;
    struct attention attention = {.kernel = kernel,
                                  .operation = operation,
                                  .side = tiling->sizes[TILE_SIDE],
                                  .parts = tiling->sizes[TILE_PARTS]};
    ascend_kernel_start(kernel, LAUNCH_ATTENTION);
    attention.task_queries = MIN(operation->queries, attention.side);
    attention.task_heads =
        MIN(operation->heads / operation->kv_heads, attention.side / attention.task_queries);
    struct flow output = epilogue_cube_store(kernel, &attention.other);
    double partial_bytes = (double)attention.parts * (double)fused->output.elements * SCORE_BYTES;
    attention.store = attention.parts > 1 ? flow_of_temporary(kernel->chip, partial_bytes) : output;
    for (size_t i = VALUES + 1; i < fused->own_input_count; i++)
        flow_add(&attention.other, flow_of_input(kernel, i, 1));
    struct flow once = {0};
    for (size_t i = QUERIES; i <= VALUES; i++) {
        uint64_t size = i == VALUES ? operation->value_size : operation->head_size;
        struct flow flow = flow_of_input(kernel, i, 1);
        attention.key_bytes[i] = flow.bytes / (double)fused->inputs[i].elements * (double)size;
        flow_add(&once, flow);
    }
    visit_tasks(&attention, count_loads);
    /* A window may leave keys unread. */
    attention.miss_rate = once.hbm_bytes / fmax(attention.loaded, once.bytes) +
                          attention.other.hbm_bytes / attention.loaded;
    return visit_tasks(&attention, add_tasks) &&
           (attention.parts == 1 || merge_parts(&attention, output)) && epilogue_add_phase(kernel);
}

const struct ascend_schedule ASCEND_ATTENTION = {next, build};

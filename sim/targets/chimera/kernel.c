#include "sim/targets/chimera/kernel.h"

#include <inttypes.h>

#include "base/text/number.h"

bool kernel_init(struct kernel *kernel, const struct model *model, struct error *error) {
    const json_t *choices = json_object_get(model->machine->json, "kernels");
    *kernel = (struct kernel){
        .cores = model->machine->cores,
        .replicates_embedding = json_is_true(json_object_get(choices, "replicate_embedding")),
    };
    return model_elements(model, &kernel->elements, error) &&
           model_setting(model, "macs_per_pe", &kernel->lanes, error) &&
           model_setting(model, "mac_steps", &kernel->mac_steps, error) &&
           model_setting(model, "pe_register_bytes", &kernel->register_bytes, error) &&
           model_setting(model, "ocm_bytes", &kernel->ocm_bytes, error);
}

void kernel_write(struct kernel *kernel, const char *lines) {
    buffer_append_text(&kernel->text, lines);
}

void kernel_write_number(struct kernel *kernel, const char *start, uint64_t number) {
    char digits[24];
    char *end = number_write(digits, number);
    *end++ = '\n';
    kernel_write(kernel, start);
    buffer_append(&kernel->text, digits, (size_t)(end - digits));
}

static void insert(struct buffer *text, size_t place, const char *bytes, size_t size) {
    if (!buffer_reserve(text, size))
        return;
    memmove(text->bytes + place + size, text->bytes + place, text->size - place);
    memcpy(text->bytes + place, bytes, size);
    text->size += size;
}

/* Puts a loop around the text from `start` to `end`, unless it runs once. */
static void wrap(struct buffer *text, size_t start, size_t end, uint64_t count) {
    if (count == 1 || start == end || text->failed)
        return;
    char line[32] = "loop ";
    char *line_end = number_write(line + strlen(line), count);
    *line_end++ = '\n';
    insert(text, end, "end\n", strlen("end\n"));
    insert(text, start, line, (size_t)(line_end - line));
}

void kernel_repeat(struct kernel *kernel, size_t start, uint64_t count) {
    if (count == 0)
        kernel->text.size = start;
    wrap(&kernel->text, start, kernel->text.size, count);
}

void kernel_loop(struct kernel *kernel, uint64_t count, const char *lines) {
    size_t start = kernel->text.size;
    kernel_write(kernel, lines);
    kernel_repeat(kernel, start, count);
}

void kernel_prefetch(struct kernel *kernel, uint64_t this_bytes, uint64_t next_bytes) {
    if (next_bytes)
        kernel_write_number(kernel, "dma.load ", next_bytes);
    if (this_bytes)
        kernel_write_number(kernel, "wait ext_load, ", next_bytes ? 1 : 0);
}

void kernel_load_array(struct kernel *kernel, uint64_t bytes) {
    kernel_write_number(kernel, "ocm.load ", bytes);
    kernel_write(kernel, "wait load\n");
}

void kernel_store_array(struct kernel *kernel, uint64_t bytes) {
    kernel_write_number(kernel, "wait ext_store, 1\nocm.store ", bytes);
    kernel_write_number(kernel, "wait store\ndma.store ", bytes);
}

struct walk walk_start(struct kernel *kernel, uint64_t extent, uint64_t tile) {
    return (struct walk){
        .kernel = kernel, .extent = extent, .tile = tile, .count = divide_up(extent, tile)};
}

struct walk walk_start_pipelined(struct kernel *kernel, uint64_t extent, uint64_t tile) {
    struct walk walk = walk_start(kernel, extent, tile);
    walk.has_edges = true;
    return walk;
}

/* Folds the body just written into the one before it, or closes that one's loop. */
static void settle(struct walk *walk) {
    struct buffer *text = &walk->kernel->text;
    size_t size = text->size - walk->start;
    if (walk->earlier_times > 0 && size == walk->start - walk->earlier_start &&
        memcmp(text->bytes + walk->earlier_start, text->bytes + walk->start, size) == 0) {
        text->size = walk->start;
        walk->earlier_times += walk->times;
        return;
    }
    if (walk->earlier_times > 0)
        wrap(text, walk->earlier_start, walk->start, walk->earlier_times);
    walk->earlier_start = text->size - size;
    walk->earlier_times = walk->times;
}

static uint64_t size_at(const struct walk *walk, uint64_t index) {
    return index < walk->count ? MIN(walk->tile, walk->extent - index * walk->tile) : 0;
}

bool walk_next(struct walk *walk) {
    struct buffer *text = &walk->kernel->text;
    if (text->failed)
        return false;
    if (walk->times > 0)
        settle(walk);
    walk->index += walk->times;
    if (walk->index == walk->count) {
        if (walk->count > 0)
            wrap(text, walk->earlier_start, text->size, walk->earlier_times);
        return false;
    }
    /* The tiles at the end that may differ: a ragged one, and in a pipeline the one before it. */
    uint64_t ragged = walk->extent % walk->tile != 0;
    uint64_t special = ragged + walk->has_edges;
    bool alone = (walk->has_edges && walk->index == 0) || walk->index + special >= walk->count;
    walk->times = alone ? 1 : walk->count - special - walk->index;
    walk->size = size_at(walk, walk->index);
    walk->next_size = size_at(walk, walk->index + 1);
    walk->start = text->size;
    return true;
}

/* The share that is short in the dimensions whose bits are in `edges`. Gives how many have it. */
static uint64_t find_share(const struct grid *grid, unsigned edges, uint64_t *share) {
    uint64_t cores = 1;
    for (size_t i = 0; i < GRID_DIMENSIONS; i++) {
        uint64_t rest = grid->extents[i] % grid->parts[i];
        share[i] = edges >> i & 1 ? rest : grid->parts[i];
        cores *= edges >> i & 1 ? rest > 0 : grid->extents[i] / grid->parts[i];
    }
    return cores;
}

void kernel_split(struct kernel *kernel, const struct grid *grid,
                  void (*write)(struct kernel *, const void *context, const uint64_t *share),
                  const void *context) {
    uint64_t first = 0;
    for (unsigned edges = 0; edges < 1U << GRID_DIMENSIONS; edges++) {
        uint64_t share[GRID_DIMENSIONS], cores = find_share(grid, edges, share);
        if (cores == 0)
            continue;
        /* Even if they are all, so that a printed program does no more work on more cores. */
        buffer_printf(&kernel->text, "cores %" PRIu64 "-%" PRIu64 "\n", first, first + cores - 1);
        kernel_write(kernel, "kernel\n");
        write(kernel, context, share);
        kernel_write(kernel, "wait ext_store\nend\n");
        first += cores;
    }
    kernel_write(kernel, "sync\n");
}

#include "sim/targets/chimera/kernel.h"

#include <inttypes.h>
#include <math.h>

#include "base/text/number.h"

bool kernel_init(struct kernel *kernel, const struct model *model, struct error *error) {
    const json_t *choices = json_object_get(model->machine->json, "kernels");
    *kernel = (struct kernel){
        .cores = model->machine->cores,
        .replicates_embedding = json_is_true(json_object_get(choices, "replicate_embedding")),
    };
    return read_pe_count(model, &kernel->pe_count, error) &&
           model_setting(model, "macs_per_pe", &kernel->macs_per_pe, error) &&
           model_setting(model, "mac_steps", &kernel->mac_steps, error) &&
           model_setting(model, "pe_register_bytes", &kernel->register_bytes, error) &&
           model_setting(model, "ocm_bytes", &kernel->ocm_bytes, error);
}

uint64_t window_inputs(const struct sliding_window *window, uint64_t outputs) {
    uint64_t plane = window->height * window->width;
    uint64_t out_plane = window->out_height * window->out_width, rest = outputs % out_plane;
    if (rest == 0)
        return outputs / out_plane * plane;
    /* A band of whole rows or a square patch, whichever has the smaller halo. */
    uint64_t rows = divide_up(rest, window->out_width), side = (uint64_t)ceil(sqrt((double)rest));
    uint64_t span_down = window->filter_height + window->gaps_down;
    uint64_t span_across = window->filter_width + window->gaps_across;
    double band = (double)((rows - 1) * window->stride_down + span_down) * (double)window->width;
    double patch = (double)((side - 1) * window->stride_down + span_down) *
                   (double)((side - 1) * window->stride_across + span_across);
    uint64_t read = (uint64_t)fmin(fmin(band, patch), (double)plane);
    return outputs / out_plane * plane + MAX(read, scale_up(plane, rest, out_plane));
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

struct tile_loop tile_loop_start(struct kernel *kernel, uint64_t extent, uint64_t tile) {
    return (struct tile_loop){
        .kernel = kernel, .extent = extent, .tile = tile, .count = divide_up(extent, tile)};
}

struct tile_loop tile_loop_start_pipelined(struct kernel *kernel, uint64_t extent, uint64_t tile) {
    struct tile_loop loop = tile_loop_start(kernel, extent, tile);
    loop.is_pipelined = true;
    return loop;
}

/* Folds the body just written into the one before it, or closes that one's loop. */
static void fold_body(struct tile_loop *loop) {
    struct buffer *text = &loop->kernel->text;
    size_t size = text->size - loop->start;
    if (loop->previous_times > 0 && size == loop->start - loop->previous_start &&
        memcmp(text->bytes + loop->previous_start, text->bytes + loop->start, size) == 0) {
        text->size = loop->start;
        loop->previous_times += loop->times;
        return;
    }
    if (loop->previous_times > 0)
        wrap(text, loop->previous_start, loop->start, loop->previous_times);
    loop->previous_start = text->size - size;
    loop->previous_times = loop->times;
}

static uint64_t size_at(const struct tile_loop *loop, uint64_t index) {
    return index < loop->count ? MIN(loop->tile, loop->extent - index * loop->tile) : 0;
}

bool tile_loop_next(struct tile_loop *loop) {
    struct buffer *text = &loop->kernel->text;
    if (text->failed)
        return false;
    if (loop->times > 0)
        fold_body(loop);
    loop->index += loop->times;
    if (loop->index == loop->count) {
        if (loop->count > 0)
            wrap(text, loop->previous_start, text->size, loop->previous_times);
        return false;
    }
    /* The tiles at the end that may differ: a ragged one, and in a pipeline the one before it. */
    uint64_t ragged = loop->extent % loop->tile != 0;
    uint64_t special = ragged + loop->is_pipelined;
    bool alone = (loop->is_pipelined && loop->index == 0) || loop->index + special >= loop->count;
    loop->times = alone ? 1 : loop->count - special - loop->index;
    loop->size = size_at(loop, loop->index);
    loop->next_size = size_at(loop, loop->index + 1);
    loop->start = text->size;
    return true;
}

/* Finds the share that is a remainder in each dimension whose bit is set in `edges`. Returns how
 * many cores have such a share. */
static uint64_t find_share(const struct core_split *split, unsigned edges, uint64_t *share) {
    uint64_t cores = 1;
    for (size_t i = 0; i < SPLIT_DIMENSIONS; i++) {
        uint64_t rest = split->extents[i] % split->parts[i];
        share[i] = edges >> i & 1 ? rest : split->parts[i];
        cores *= edges >> i & 1 ? rest > 0 : split->extents[i] / split->parts[i];
    }
    return cores;
}

void kernel_split(struct kernel *kernel, const struct core_split *split,
                  void (*write)(struct kernel *, const void *context, const uint64_t *share),
                  const void *context) {
    uint64_t first = 0;
    for (unsigned edges = 0; edges < 1U << SPLIT_DIMENSIONS; edges++) {
        uint64_t share[SPLIT_DIMENSIONS], cores = find_share(split, edges, share);
        if (cores == 0)
            continue;
        /* Written even for all cores, so that the printed program does the same work on a larger
         * machine. */
        buffer_printf(&kernel->text, "cores %" PRIu64 "-%" PRIu64 "\n", first, first + cores - 1);
        kernel_write(kernel, "kernel\n");
        write(kernel, context, share);
        kernel_write(kernel, "wait ext_store\nend\n");
        first += cores;
    }
    kernel_write(kernel, "sync\n");
}

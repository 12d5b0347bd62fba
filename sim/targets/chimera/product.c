#include "sim/targets/chimera/product.h"

#include <math.h>

/* The share of OCM for each of the two output buffers, and the most tiles in one. */
enum { STORE_BUFFER_SHARE = 16, MOST_STORE_TILES = 64 };

static const char ACCUMULATE[] = "accsumsh8 [p1], r0, [p1]\nadd p1, p1, 4\n";

uint64_t product_registers(const struct product *product, uint64_t products, uint64_t rows,
                           uint64_t columns, uint64_t depth) {
    uint64_t own_rows = divide_up(rows, product->layout.rows);
    uint64_t own_columns = divide_up(columns, product->layout.columns);
    /* The streamed operand passes through buffers of the MAC unit's own. */
    return own_rows * (own_columns * WORD_BYTES +
                       MIN(products, own_columns) * bytes_of(depth, storage_bits(product->left)));
}

static void write_dot(struct kernel *kernel, const struct product *product, uint64_t outputs,
                      uint64_t depth) {
    const char *operands = product->slides ? "nnbr r1, [p0]\ncp r2, [p0]\nadd p0, p0, 256\n"
                                           : "cp r1, [p0]\ncp r2, [p0]\nadd p0, p0, 256\n";
    routine_dot(kernel, outputs, depth, storage_bits(product->left), storage_bits(product->right),
                operands, kernel->mac_overhead_instructions);
}

void product_multiply(struct kernel *kernel, const struct product *product, uint64_t rows,
                      uint64_t columns, uint64_t depth) {
    const struct pe_layout *layout = &product->layout;
    kernel_transfer(kernel, FLOW_LOAD,
                    storage_bytes(product->right, MIN(columns, layout->columns) * depth));
    struct tile_loop group = tile_loop_start_pipelined(kernel, columns, layout->columns);
    while (tile_loop_next(&group)) {
        kernel_transfer(kernel, FLOW_LOAD, storage_bytes(product->right, group.next_size * depth));
        kernel_write(kernel, group.next_size ? "bar 1\n" : "bar\n");
        for (struct tile_loop row = tile_loop_start(kernel, rows, layout->rows);
             tile_loop_next(&row);) {
            write_dot(kernel, product, row.size * group.size, depth);
            kernel_write(kernel, ACCUMULATE);
        }
    }
}

uint64_t product_buffer_outputs(const struct kernel *kernel, uint64_t outputs, bool is_partial) {
    const struct tensor_use *output = product_output(kernel, is_partial);
    uint64_t tile_bytes = traffic_of(output, kernel->pe_count).buffered;
    uint64_t tiles = tile_bytes ? kernel->fused->tile_ocm_bytes / STORE_BUFFER_SHARE / tile_bytes
                                : MOST_STORE_TILES;
    return MIN(MAX(MIN(tiles, MOST_STORE_TILES), 1) * kernel->pe_count, outputs);
}

uint64_t product_store_bytes(const struct kernel *kernel, uint64_t outputs, bool is_partial) {
    uint64_t buffer = product_buffer_outputs(kernel, outputs, is_partial);
    return 2 * (traffic_of(product_output(kernel, is_partial), buffer).buffered +
                product_sides(kernel, outputs, is_partial).buffered);
}

/* The zero point is added to each accumulator. */
static void write_output(struct kernel *kernel, bool is_partial) {
    kernel_write(kernel, "cp r2, [p0]\nadd p0, p0, 4\nadd r2, r2, r24\n");
    if (is_partial)
        routine_store_output(kernel, false);
    else
        recipe_finish_output(kernel, false);
}

void product_store(struct kernel *kernel, const struct tiling *tiling, uint64_t outputs,
                   bool is_partial) {
    uint64_t tiles =
        divide_up(product_buffer_outputs(kernel, outputs, is_partial), kernel->pe_count);
    uint64_t buffer = divide_up(tiles, UINT64_C(1) << tiling->store_halvings) * kernel->pe_count;
    for (struct tile_loop part = tile_loop_start(kernel, outputs, buffer); tile_loop_next(&part);) {
        kernel_load_array(kernel, product_sides(kernel, part.size, is_partial).loaded);
        size_t start = kernel_mark(kernel);
        write_output(kernel, is_partial);
        kernel_repeat(kernel, start, divide_up(part.size, kernel->pe_count));
        kernel_store_array(kernel, product_output(kernel, is_partial), part.size);
    }
}

void product_try_smaller_stores(const struct schedule *schedule, struct kernel *kernel) {
    struct plan plan = kernel->best;
    while (isfinite(plan.cycles) &&
           plan.tiling.store_halvings == kernel->best.tiling.store_halvings) {
        plan.tiling.store_halvings++;
        schedule_try(schedule, kernel, &plan);
    }
}

struct product_costs product_measure(struct kernel *kernel, const struct product *product) {
    const struct instruction_class *jump = kernel->listing.jump;
    unsigned passes = mac_passes(storage_bits(product->left), storage_bits(product->right));
    struct product_costs costs = {.mac_depth = mac_depth(kernel, passes),
                                  .depth_steps = passes / (double)kernel->macs_per_pe,
                                  .jump = jump->blocks ? jump->latency : jump->issue,
                                  .flow = kernel_link(kernel, FLOW_LOAD, 1),
                                  .load = kernel_link(kernel, OCM_LOAD, 1),
                                  .store = kernel_link(kernel, OCM_STORE, 1)};
    size_t start = kernel_mark(kernel);
    write_dot(kernel, product, 1, 1);
    if (kernel->failed)
        return costs;
    const struct line *last = &kernel->listing.lines.items[kernel_mark(kernel) - 1];
    const struct instruction_class *mac =
        routine_start(&kernel->listing.table, (last - (last->kind == LINE_END))->routine)->class;
    costs.step = mac->units[0].hold;
    costs.overlaps = !mac->blocks;
    costs.instruction = kernel_take_cycles(kernel, start) -
                        (mac->blocks ? costs.step * ceil(costs.depth_steps) : 0);
    kernel_write(kernel, ACCUMULATE);
    costs.pass = kernel_take_cycles(kernel, start) + costs.jump;
    for (size_t is_partial = 0; is_partial < 2; is_partial++) {
        write_output(kernel, is_partial);
        costs.stores[is_partial] = kernel_take_cycles(kernel, start) + costs.jump;
    }
    return costs;
}

double product_pass_cycles(const struct product_costs *costs, uint64_t depth) {
    uint64_t whole = depth / costs->mac_depth, rest = depth % costs->mac_depth;
    double working =
        costs->step * ((double)whole * ceil((double)costs->mac_depth * costs->depth_steps) +
                       ceil((double)rest * costs->depth_steps));
    double issuing = costs->pass + costs->instruction * (double)(whole + (rest > 0)) +
                     (whole > 1 ? costs->jump * (double)whole - 1 : 0);
    return costs->overlaps ? MAX(working, issuing) : working + issuing;
}

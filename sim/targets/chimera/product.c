#include "sim/targets/chimera/product.h"

/* The share of OCM for each of the two output buffers, and the most tiles in one. */
enum { STORE_BUFFER_SHARE = 16, MOST_STORE_TILES = 64 };

struct pe_layout pe_layout_first(const struct kernel *kernel) {
    return (struct pe_layout){kernel->pe_count, 1};
}

struct pe_layout pe_layout_next(const struct kernel *kernel, struct pe_layout layout) {
    uint64_t rows = layout.rows / 2;
    return (struct pe_layout){rows, rows ? kernel->pe_count / rows : 0};
}

double passes_along(uint64_t extent, uint64_t tile, uint64_t pe_count) {
    uint64_t whole = extent / tile * divide_up(tile, pe_count);
    return (double)(whole + divide_up(extent % tile, pe_count));
}

uint64_t product_registers(const struct product *product, uint64_t rows, uint64_t columns,
                           uint64_t depth) {
    uint64_t own_rows = divide_up(rows, product->layout.rows);
    uint64_t own_columns = divide_up(columns, product->layout.columns);
    /* The streamed operand passes through buffers of the MAC unit's own. */
    return own_rows * (own_columns * ACCUMULATOR_BYTES + bytes_of(depth, product->left_bits));
}

void product_multiply(struct kernel *kernel, const struct product *product, uint64_t rows,
                      uint64_t columns, uint64_t depth) {
    /* Before each MAC instruction: its operands, and the place of the next on the mesh. */
    const char *operands = product->slides ? "cp r1, [p0]\nnnbr r1, r1\ncp r2, [p0]\n"
                                             "add p0, p0, 256\nstcr r4, 256\ncp f0, r4\n"
                                           : "cp r1, [p0]\ncp r2, [p0]\ncp r3, [p0]\n"
                                             "add p0, p0, 256\nstcr r4, 256\ncp f0, r4\n";
    const struct pe_layout *layout = &product->layout;
    kernel_write_number(kernel, "flow.load ",
                        bytes_of(MIN(columns, layout->columns) * depth, product->right_bits));
    struct tile_loop group = tile_loop_start_pipelined(kernel, columns, layout->columns);
    while (tile_loop_next(&group)) {
        if (group.next_size)
            kernel_write_number(kernel, "flow.load ",
                                bytes_of(group.next_size * depth, product->right_bits));
        kernel_write(kernel, group.next_size ? "bar 1\n" : "bar\n");
        for (struct tile_loop row = tile_loop_start(kernel, rows, layout->rows);
             tile_loop_next(&row);) {
            routine_dot(kernel, row.size * group.size, depth, product->left_bits,
                        product->right_bits, operands);
            kernel_write(kernel, "accsumsh8 [p1], r0, [p1]\nadd p1, p1, 4\n");
        }
    }
}

uint64_t product_store_outputs(const struct kernel *kernel, uint64_t outputs, unsigned bits) {
    uint64_t tiles = kernel->ocm_bytes / STORE_BUFFER_SHARE / bytes_of(kernel->pe_count, bits);
    return MIN(MAX(MIN(tiles, MOST_STORE_TILES), 1) * kernel->pe_count, outputs);
}

uint64_t product_store_bytes(const struct kernel *kernel, uint64_t outputs, unsigned bits) {
    return 2 * bytes_of(product_store_outputs(kernel, outputs, bits), bits);
}

void product_store(struct kernel *kernel, uint64_t outputs, uint64_t store_outputs, unsigned bits) {
    for (struct tile_loop part = tile_loop_start(kernel, outputs, store_outputs);
         tile_loop_next(&part);) {
        size_t start = kernel->text.size;
        kernel_write(kernel, "cp r2, [p0]\nadd p0, p0, 4\nadd r2, r2, r24\n");
        routine_store_output(kernel, bits < WORD_BITS);
        kernel_repeat(kernel, start, divide_up(part.size, kernel->pe_count));
        kernel_store_array(kernel, bytes_of(part.size, bits));
    }
}

#include "sim/targets/chimera/routines.h"

void routine_exp(struct kernel *kernel) {
    /* Split x into a whole and a fractional part, and clamp the whole one. */
    kernel_write(kernel, "cmplt r3, r2, r16\ncsel r2, r3, r16, r2\nsra r4, r2, 16\n"
                         "and r5, r2, r17\nstcr r6, 65536\n");
    /* Shift-and-add steps: each takes a table entry off its part, if that is large enough. */
    kernel_loop(kernel, 4,
                "cp r7, [p3]\ncp r9, [p5]\ncmplte r3, r7, r4\nexpint r6, r6, r7\n"
                "expint r6, r6, r9\nsub r7, r4, r7\ncsel r4, r3, r7, r4\n"
                "cp r7, [p3]\ncp r9, [p5]\ncmplte r3, r7, r5\nexpfrc r6, r6, r7\n"
                "expfrc r6, r6, r9\nsub r7, r5, r7\ncsel r5, r3, r7, r5\n"
                "add p3, p3, 8\nadd p5, p5, 8\nshl r5, r5, 4\nshl r4, r4, 1\n");
    kernel_write(kernel, "expnscl r2, r6, r4\ncmplt r3, r2, 0\ncsel r2, r3, r18, r2\n");
}

void routine_sigmoid(struct kernel *kernel) {
    routine_exp(kernel);
    kernel_write(kernel, "add r2, r2, r19\ndiv r2, r19, r2\n");
}

void routine_sqrt(struct kernel *kernel) {
    kernel_write(kernel, "add r8, r8, r20\nsfs r9, r8\n");
    kernel_loop(kernel, 4, "crdcv r9, r9\ncrdcv r9, r9\ncrdcv r9, r9\ncrdcv r9, r9\n");
    kernel_write(kernel, "sfe r8, r9\n");
}

void routine_log(struct kernel *kernel) {
    /* Shift-and-add steps bring x to 1, and add a table entry for each shift. */
    kernel_write(kernel, "max r2, r2, r20\nstcr r6, 0\n");
    kernel_loop(kernel, 4,
                "cp r7, [p3]\ncp r9, [p5]\nlogint r2, r2, r7\nlogint r6, r6, r9\n"
                "logfrc r2, r2, r7\nlogfrc r6, r6, r9\nadd p3, p3, 8\nadd p5, p5, 8\n");
    kernel_write(kernel, "logxerr r2, r2\nlogycor r2, r6, r2\n");
}

void routine_rotate(struct kernel *kernel) {
    kernel_loop(kernel, 4,
                "crdcr r1, r1, r3\ncrdcr r1, r1, east\ncrdcr r1, r1, r3\ncrdcr r1, r1, east\n");
    kernel_write(kernel, "mul r2, r1, r24\nround r2, r2\n");
}

void routine_reduce(struct kernel *kernel, uint64_t pe_count, bool is_maximum) {
    kernel_loop(kernel, halvings(pe_count),
                is_maximum ? "nnb east, r8\nmax r8, r8, east\n"
                           : "nnb east, r8\nadd r8, r8, east\n");
}

void routine_store_output(struct kernel *kernel, bool scales) {
    if (scales)
        kernel_write(kernel, "mul r2, r2, r21\nround r2, r2\nclip r2, r2, r22, r23\n");
    kernel_write(kernel, "cp [p1], r2\nadd p1, p1, 4\n");
}

void routine_dot(struct kernel *kernel, uint64_t outputs, uint64_t depth, unsigned left_bits,
                 unsigned right_bits, const char *operands, uint64_t overhead) {
    unsigned passes = mac_passes(left_bits, right_bits);
    struct line mac = {.kind = LINE_MAC};
    if (passes > 1) {
        /* Operands wider than a word take their own passes, but count as words. */
        mac.left_bits = (uint8_t)MIN(MAX(MIN(left_bits, right_bits), 8), WORD_BITS);
        mac.right_bits = (uint8_t)MIN(MAX(left_bits, right_bits), WORD_BITS);
    }
    struct tile_loop part = tile_loop_start(kernel, depth, mac_depth(kernel, passes));
    while (tile_loop_next(&part)) {
        kernel_write(kernel, operands);
        kernel_write_times(kernel, "cp r3, r3\n", overhead - overhead / 2);
        kernel_write_times(kernel, "nop\n", overhead / 2);
        /* Only very wide operands on a very narrow unit need more than one instruction. */
        uint64_t steps = divide_up(part.size * passes, kernel->macs_per_pe);
        for (struct tile_loop run = tile_loop_start_pipelined(kernel, steps, kernel->mac_steps);
             tile_loop_next(&run);) {
            mac.number = run.size;
            mac.other = run.index == 0 ? outputs * part.size : 0;
            kernel_add(kernel, "mac r0, r1, r2", mac);
        }
    }
}

#include "sim/targets/chimera/listing.h"

#include <inttypes.h>

bool listing_wrap(struct listing *listing, size_t start, size_t end, struct line loop,
                  struct error *error) {
    if (!ARRAY_RESERVE(&listing->lines, listing->lines.count + 2, error))
        return false;
    struct line *lines = listing->lines.items;
    for (size_t i = start; i < end && !loop.moves_data; i++)
        loop.moves_data = lines[i].moves_data;
    loop.other = end - start + 1;
    memmove(lines + end + 2, lines + end, (listing->lines.count - end) * sizeof *lines);
    memmove(lines + start + 1, lines + start, (end - start) * sizeof *lines);
    lines[start] = loop;
    lines[end + 1] = (struct line){.kind = LINE_END};
    listing->lines.count += 2;
    return true;
}

bool listing_repeats(const struct listing *listing, size_t start, size_t count) {
    for (size_t i = start; i < start + count; i++) {
        const struct line *one = &listing->lines.items[i], *other = one + count;
        if (one->kind != other->kind || one->routine != other->routine ||
            one->number != other->number || one->other != other->other ||
            one->left_bits != other->left_bits || one->right_bits != other->right_bits)
            return false;
    }
    return true;
}

static bool add_routine(const struct routine_table *table, uint32_t routine, uint64_t times,
                        struct error *error) {
    for (uint64_t pass = 0; pass < times; pass++)
        for (size_t i = 0; i < table->routines.items[routine].count; i++)
            if (!program_add(table->assembler.program, routine_start(table, routine) + i, error))
                return false;
    return true;
}

struct mac_type_name {
    char text[8];
};

static struct mac_type_name mac_type_name(const struct line *line) {
    struct mac_type_name name;
    snprintf(name.text, sizeof name.text, "%ux%u", line->left_bits, line->right_bits);
    return name;
}

static bool add_mac(const struct routine_table *table, const struct line *line,
                    struct error *error) {
    struct instruction *mac = routine_start(table, line->routine);
    mac->steps = (uint32_t)line->number;
    mac->macs = line->other;
    mac->mac_type = WORK_MACS;
    return (!line->left_bits ||
            model_mac_type(table->assembler.program->model, text_of(mac_type_name(line).text),
                           &mac->mac_type, error)) &&
           add_routine(table, line->routine, 1, error);
}

static bool add_line(const struct listing *listing, const struct line *line, struct error *error) {
    const struct routine_table *table = &listing->table;
    struct program *program = table->assembler.program;
    switch (line->kind) {
    case LINE_ROUTINE:
        return add_routine(table, line->routine, line->number, error);
    case LINE_TRANSFER:
        routine_start(table, line->routine)->bytes = line->number;
        return add_routine(table, line->routine, 1, error);
    case LINE_MAC:
        return add_mac(table, line, error);
    case LINE_LOOP:
        return add_routine(table, line->routine, 1, error) &&
               program_loop(program, line->number, listing->jump, error);
    case LINE_KERNEL:
        return program_cores(program, line->number, line->other, error) &&
               program_kernel(program, error) && add_routine(table, line->routine, 1, error);
    case LINE_END:
        return program_end(program, 0, error);
    case LINE_SYNC:
        return add_routine(table, line->routine, 1, error) && program_barrier(program, 0, error);
    default:
        return program_alloc(program, line->number, error);
    }
}

bool listing_add_to_program(struct listing *listing, struct error *error) {
    for (size_t i = 0; i < listing->lines.count; i++)
        if (!add_line(listing, &listing->lines.items[i], error))
            return false;
    return true;
}

static void print_line(const struct line *line, const char *routine, struct buffer *text) {
    switch (line->kind) {
    case LINE_ROUTINE:
        for (uint64_t pass = 0; pass < line->number; pass++)
            buffer_append_text(text, routine);
        break;
    case LINE_MAC:
        buffer_printf(text, "%s, steps=%" PRIu64 ", macs=%" PRIu64 "%s%s\n", routine, line->number,
                      line->other, line->left_bits ? ", bits=" : "",
                      line->left_bits ? mac_type_name(line).text : "");
        break;
    case LINE_KERNEL:
        buffer_printf(text, "cores %" PRIu64 "-%" PRIu64 "\n%s", line->number, line->other,
                      routine);
        break;
    case LINE_END:
        buffer_append_text(text, "end\n");
        break;
    case LINE_SYNC:
        buffer_append_text(text, routine);
        break;
    default:
        buffer_printf(text, "%s%" PRIu64 "\n", line->kind == LINE_ALLOC ? "alloc " : routine,
                      line->number);
    }
}

void listing_print(const struct listing *listing, struct buffer *text) {
    for (size_t i = 0; i < listing->lines.count; i++) {
        const struct line *line = &listing->lines.items[i];
        print_line(line, listing->table.routines.items[line->routine].text, text);
    }
}

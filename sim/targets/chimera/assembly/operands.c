#include "sim/targets/chimera/assembly/operands.h"

#include <ctype.h>

#include "base/text/decimal.h"

/* Besides the registers, there are slots for the moment from which each pointer can be followed,
 * each neighbour port can be read, and the scalar file's one port is free. */
enum {
    SLOT_REGISTERS = 0,
    SLOT_SCALARS = 64,
    SLOT_POINTERS = SLOT_SCALARS + 32,
    SLOT_FLOWS = SLOT_POINTERS + 8,
    SLOT_POINTEES = SLOT_FLOWS + 8,
    SLOT_NEIGHBOURS = SLOT_POINTEES + 8,
    SLOT_FOLLOWS = SLOT_NEIGHBOURS + 4,
    SLOT_SCALAR_PORT = SLOT_FOLLOWS + 8,
    SLOTS,
};

/* Both by enum operand_kind. A kind's registers end where the next one's slots start. */
static const char LETTERS[] = "rspf";
static const uint32_t FIRST_SLOTS[] = {SLOT_REGISTERS, SLOT_SCALARS,    SLOT_POINTERS, SLOT_FLOWS,
                                       SLOT_POINTEES,  SLOT_NEIGHBOURS, SLOT_FOLLOWS};

struct registers registers_add(struct model *model) {
    return (struct registers){model_add_slots(model, SLOTS), model_hazard(model, "pointer"),
                              model_hazard(model, "sprf"), model_hazard(model, "neighbour")};
}

bool read_pe_count(const struct model *model, uint64_t *pe_count, struct error *error) {
    uint64_t rows, columns;
    if (!model_setting(model, "pe_rows", &rows, error) ||
        !model_setting(model, "pe_columns", &columns, error))
        return false;
    *pe_count = rows * columns;
    return true;
}

static bool parse_register(struct operand *operand, struct text text) {
    const char *letter = text.size ? strchr(LETTERS, tolower((unsigned char)*text.bytes)) : NULL;
    if (!letter)
        return false;
    size_t kind = (size_t)(letter - LETTERS);
    uint64_t number;
    text = text_after(text, 1);
    if (!decimal_take_digits(&text, &number) || text.size > 0 ||
        number >= FIRST_SLOTS[kind + 1] - FIRST_SLOTS[kind])
        return false;
    *operand = (struct operand){(enum operand_kind)kind, (uint32_t)number};
    return true;
}

/* A value has no bearing on time, so any that starts as a number will do. */
static bool is_number(struct text text) {
    text_take(&text, "-");
    return text.size > 0 && text_is_digit(text.bytes[0]) && !memchr(text.bytes, ' ', text.size);
}

bool operand_parse(struct operand *operand, struct text text, struct error *error) {
    *operand = (struct operand){OPERAND_NUMBER, 0};
    if (parse_register(operand, text) || is_number(text))
        return true;
    if (text.size > 2 && text.bytes[0] == '[' && text.bytes[text.size - 1] == ']' &&
        parse_register(operand, text_trim((struct text){text.bytes + 1, text.size - 2})) &&
        operand->kind == OPERAND_POINTER) {
        operand->kind = OPERAND_POINTEE;
        return true;
    }
    unsigned side = text_match(text, "north|east|south|west");
    *operand = (struct operand){OPERAND_NEIGHBOUR, side - 1};
    return side > 0 || FAIL(error,
                            "\"%.*s\" is not an operand: use r0–r63, s0–s31, p0–p7, [p0]–[p7], "
                            "f0–f7, north, east, south, west or a number",
                            TEXT_SHOWN(text));
}

/* The slot is ready a hazard's cycles after the instruction's result. */
static void write_hazard(struct instruction *instruction, uint32_t slot, struct hazard hazard) {
    if (hazard.cycles == 0)
        instruction_write(instruction, slot);
    else
        instruction_write_as(
            instruction,
            (struct slot_use){slot, instruction->class->latency + hazard.cycles, hazard.stall});
}

void operand_use(struct operand operand, bool written, const struct registers *registers,
                 struct instruction *instruction) {
    if (operand.kind == OPERAND_NUMBER)
        return;
    uint32_t first_slot = registers->first_slot;
    uint32_t slot = first_slot + FIRST_SLOTS[operand.kind] + operand.number;
    uint32_t follow = first_slot + SLOT_FOLLOWS + operand.number;
    if (operand.kind == OPERAND_POINTEE)
        instruction_read(instruction, follow);
    if (!written) {
        instruction_read(instruction, slot);
        if (operand.kind == OPERAND_SCALAR)
            instruction_read(instruction, first_slot + SLOT_SCALAR_PORT);
        return;
    }
    if (operand.kind == OPERAND_NEIGHBOUR)
        write_hazard(instruction, slot, registers->neighbour);
    else
        instruction_write(instruction, slot);
    if (operand.kind == OPERAND_POINTER)
        write_hazard(instruction, follow, registers->pointer);
    if (operand.kind == OPERAND_SCALAR && registers->sprf.cycles > 0)
        write_hazard(instruction, first_slot + SLOT_SCALAR_PORT, registers->sprf);
}

#include "sim/targets/chimera/assembly/assembler.h"

#include "base/text/number.h"
#include "sim/targets/assembly.h"

enum { MAC_REGISTERS = 3 };

bool assembler_init(struct assembler *assembler, struct program *program, struct error *error) {
    *assembler = (struct assembler){.program = program,
                                    .registers = registers_add(program->model),
                                    .mode_switch = model_hazard(program->model, "mode")};
    return mnemonics_init(&assembler->mnemonics, error);
}

void assembler_release(struct assembler *assembler) {
    mnemonics_release(&assembler->mnemonics);
}

static const char *choose_class(const struct mnemonic_group *group,
                                const struct operand *operands) {
    enum operand_kind result = operands[0].kind;
    if (group->form == FORM_ALU && (result == OPERAND_SCALAR || result == OPERAND_POINTER))
        return "scalar";
    if (group->form == FORM_COPY && (result == OPERAND_FLOW || operands[1].kind == OPERAND_FLOW))
        return "flow_setup";
    return group->class;
}

/* How many of the operands are registers and numbers. They come first. */
static uint32_t count_registers(const struct statement *statement) {
    switch (statement->group->form) {
    case FORM_PLAIN:
    case FORM_ALU:
    case FORM_COPY:
    case FORM_QUEUE:
        return statement->operand_count;
    case FORM_MAC:
        return MAC_REGISTERS;
    default:
        return 0;
    }
}

/* Starts an instruction with its registers. */
static bool read_registers(const struct assembler *assembler, const struct statement *statement,
                           model_name site, struct instruction *instruction, struct error *error) {
    const struct mnemonic_group *group = statement->group;
    uint32_t count = count_registers(statement);
    struct operand operands[STATEMENT_MOST_OPERANDS] = {0};
    for (uint32_t i = 0; i < count; i++)
        if (!operand_parse(&operands[i], statement->operands[i], error))
            return false;
    if (group->writes && operands[0].kind == OPERAND_NUMBER)
        return FAIL(error, "the first operand takes the result, so it cannot be a number");
    const struct transfer *transfer = NULL;
    const struct instruction_class *class =
        model_class(assembler->program->model, choose_class(group, operands), error);
    if (!class || (group->transfer &&
                   !(transfer = model_transfer(assembler->program->model, group->transfer, error))))
        return false;
    instruction_init(instruction, class, site);
    instruction->transfer = transfer;
    if (statement->mode) {
        instruction->mode_switch = assembler->mode_switch;
        instruction->mode = statement->mode % WORD_BITS; /* a core starts with whole words */
    }
    for (uint32_t i = 0; i < count; i++)
        operand_use(operands[i], i == 0 && group->writes, &assembler->registers, instruction);
    return true;
}

static bool read_mac(const struct model *model, const struct statement *statement,
                     struct instruction *instruction, struct error *error) {
    uint64_t pe_count, macs_per_pe, steps = 1, most_steps;
    if (!read_pe_count(model, &pe_count, error) ||
        !model_setting(model, "macs_per_pe", &macs_per_pe, error) ||
        !model_setting(model, "mac_steps", &most_steps, error))
        return false;
    if (instruction->class->unit_count == 0)
        return FAIL(error, "the machine's class \"mac\" must hold a unit");
    struct text macs = {0}, bits = text_of("8x8");
    for (uint32_t i = MAC_REGISTERS; i < statement->operand_count; i++) {
        struct text operand = statement->operands[i];
        if (text_take(&operand, "macs="))
            macs = operand;
        else if (text_take(&operand, "bits="))
            bits = operand;
        else if (!text_take(&operand, "steps="))
            return FAIL(error, "\"%.*s\" is neither steps=N nor macs=N nor bits=AxB",
                        TEXT_SHOWN(operand));
        else if (!assembly_number(operand, "steps", 1, most_steps, &steps, error))
            return false;
    }
    instruction->steps = (uint32_t)steps;
    if (!text_match(bits, "8x8") && !model_mac_type(model, bits, &instruction->mac_type, error))
        return false;
    instruction->macs = steps * pe_count * macs_per_pe;
    if (macs.bytes)
        return assembly_number(macs, "macs", 0, instruction->macs, &instruction->macs, error);
    if (instruction->mac_type != WORK_MACS)
        return FAIL(error, "with wide operands, macs=N must say how many MACs the steps come to");
    return true;
}

/* QLS is a store and a load in turn. */
static bool read_queue_move(const struct assembler *assembler, const struct statement *statement,
                            struct instruction *instruction, struct error *error) {
    uint64_t pe_count;
    if (!read_pe_count(assembler->program->model, &pe_count, error))
        return false;
    instruction->bytes = pe_count * WORD_BYTES;
    if (statement->operand_count == 2) {
        struct instruction store = *instruction;
        store.write_count = 0;
        return (store.class = model_class(assembler->program->model, "queue_store", error)) &&
               (store.transfer = model_transfer(assembler->program->model, "ocm_store", error)) &&
               program_add(assembler->program, &store, error);
    }
    return true;
}

/* A size that fits in OCM beside `taken` bytes. */
static bool read_size(const struct model *model, struct text operand, uint64_t taken,
                      uint64_t *bytes, struct error *error) {
    uint64_t capacity;
    if (!model_setting(model, "ocm_bytes", &capacity, error) ||
        !assembly_size(operand, bytes, error))
        return false;
    return taken + *bytes <= capacity ||
           FAIL(error, "this needs %s bytes of OCM, and the machine's ocm_bytes is %s",
                number_grouped((int64_t)(taken + *bytes)).text,
                number_grouped((int64_t)capacity).text);
}

/* `count` is the operand that says how many may stay outstanding, or NULL. */
static bool read_await(const struct model *model, struct text name, const struct text *count,
                       struct instruction *instruction, struct error *error) {
    uint32_t queue;
    uint64_t most = 0;
    if (!model_queue(model, name, &queue, error) ||
        (count && !assembly_number(*count, "the count", 0, LIMIT_WAIT_COUNT, &most, error)))
        return false;
    instruction_await(instruction, queue, (uint32_t)most);
    return true;
}

/* Reads the operands that are not registers. */
static bool read_rest(const struct assembler *assembler, const struct statement *statement,
                      struct instruction *instruction, struct error *error) {
    const struct model *model = assembler->program->model;
    const struct text *operands = statement->operands;
    const struct text *count =
        statement->operand_count == statement->group->most_operands && statement->operand_count > 0
            ? &operands[statement->operand_count - 1]
            : NULL;
    switch (statement->group->form) {
    case FORM_MAC:
        return read_mac(model, statement, instruction, error);
    case FORM_QUEUE:
        return read_queue_move(assembler, statement, instruction, error);
    case FORM_TRANSFER:

        return read_size(model, operands[0], 0, &instruction->bytes, error);
    case FORM_WAIT:
        return read_await(model, operands[0], count, instruction, error);
    case FORM_BAR:
        return read_await(model, text_of("flow_load"), count, instruction, error) &&
               read_await(model, text_of("flow_store"), count, instruction, error);
    default:
        return true;
    }
}

static bool add_instruction(const struct assembler *assembler, const struct statement *statement,
                            model_name site, struct error *error) {
    struct instruction instruction;
    return read_registers(assembler, statement, site, &instruction, error) &&
           read_rest(assembler, statement, &instruction, error) &&
           program_add(assembler->program, &instruction, error);
}

static bool open_loop(const struct assembler *assembler, const struct statement *statement,
                      model_name site, struct error *error) {
    uint64_t count;
    if (!assembly_number(statement->operands[0], "the count", 1, LIMIT_SIMULATED_STEPS, &count,
                         error))
        return false;
    if (statement->group->form == FORM_REPEAT)
        return program_loop(assembler->program, count, NULL, error);
    const struct instruction_class *jump = model_class(assembler->program->model, "jump", error);
    return jump && add_instruction(assembler, statement, site, error) &&
           program_loop(assembler->program, count, jump, error);
}

static bool add_statement(struct assembler *assembler, const struct statement *statement,
                          model_name site, struct error *error) {
    struct program *program = assembler->program;
    uint64_t bytes;
    switch (statement->group->form) {
    case FORM_LOOP:
    case FORM_REPEAT:
        return open_loop(assembler, statement, site, error);
    case FORM_REGION:
        return assembly_open_region(program, statement->operands[0], error);
    case FORM_CORES:
        return assembly_open_cores(program, statement->operands[0], error);
    case FORM_END:
        return program_end(program, site, error);
    case FORM_ALLOC:
        return read_size(program->model, statement->operands[0],
                         program->blocks[program->depth].allocated, &bytes, error) &&
               program_alloc(program, bytes, error);
    case FORM_KERNEL:
        return program_kernel(program, error) && add_instruction(assembler, statement, site, error);
    case FORM_SYNC:
        return add_instruction(assembler, statement, site, error) &&
               program_barrier(program, site, error);
    default:
        return add_instruction(assembler, statement, site, error);
    }
}

bool assembler_decode(const struct assembler *assembler, struct text line,
                      struct instruction *instruction, struct error *error) {
    struct statement statement;
    return statement_parse(&statement, &assembler->mnemonics, line, error) &&
           read_registers(assembler, &statement, 0, instruction, error) &&
           read_rest(assembler, &statement, instruction, error);
}

bool assembler_rate_likeness(const struct model *model, struct text head, double *likeness,
                             struct error *error) {
    (void)model;
    /* A known word with the wrong operands may be a faulty statement, or a layer's name. */
    static const double UNSOUND_SCORE = 0.25;
    double score = 0;
    unsigned tried = 0;
    struct mnemonics mnemonics;
    bool ok = mnemonics_init(&mnemonics, error);
    while (ok && tried < LIKENESS_LINES && head.size > 0) {
        struct statement statement;
        struct error ignored;
        bool is_sound =
            statement_parse(&statement, &mnemonics, text_take_until(&head, '\n'), &ignored) &&
            (statement.operand_count == 0 || statement.operands[0].size > 0);
        if (statement.group)
            score += is_sound ? 1 : UNSOUND_SCORE;
        tried += statement.text.size > 0;
    }
    mnemonics_release(&mnemonics);
    *likeness = score / MAX(tried, 1);
    return ok;
}

static bool add_line(void *context, struct text line, model_name site, struct error *error) {
    struct assembler *assembler = context;
    struct statement statement;
    return statement_parse(&statement, &assembler->mnemonics, line, error) &&
           add_statement(assembler, &statement, site, error);
}

bool assembler_read(struct program *program, const struct source *source, uint64_t iterations,
                    struct notes *notes, struct error *error) {
    (void)notes;
    struct assembler assembler;
    bool ok = assembler_init(&assembler, program, error) &&
              assembly_read(program, source, iterations, add_line, &assembler, error);
    assembler_release(&assembler);
    return ok;
}

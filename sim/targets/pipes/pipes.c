#include "sim/targets/pipes/pipes.h"

#include <math.h>

#include "base/text/number.h"
#include "sim/targets/assembly.h"

/* Commas between operands are optional. */
static struct text take_operand(struct text *rest) {
    struct text operand = {0};
    while (operand.size == 0 && rest->size > 0) {
        size_t size = 0;
        while (size < rest->size && !strchr(" \t", rest->bytes[size]))
            size++;
        operand = (struct text){rest->bytes, size - (size > 0 && rest->bytes[size - 1] == ',')};
        *rest = text_trim(text_after(*rest, MAX(size, 1)));
    }
    return operand;
}

static bool read_flag(struct model *model, struct text rest, uint32_t *flag, struct error *error) {
    struct text producer = take_operand(&rest), consumer = take_operand(&rest);
    uint64_t number;
    if (rest.size == 0)
        return FAIL(error, "a flag is the pipe that sets it, the pipe that waits, and a number");
    return assembly_number(rest, "the flag's number", 0, UINT32_MAX, &number, error) &&
           model_flag(model, producer, consumer, (uint32_t)number, flag, error);
}

enum keyword { NO_KEYWORD, SET, WAIT, REPEAT, REGION, CORES, END, SYNC, DRAIN, KERNEL };

static enum keyword keyword_of(struct text word) {
    return (enum keyword)text_match(word, "set|wait|repeat|region|cores|end|sync|drain|kernel");
}

static const struct instruction_class *find_class(const struct model *model, struct text word) {
    uint32_t index = names_find(&model->class_names, 0, word.bytes, word.size);
    for (uint32_t i = 0; index == NO_INDEX && i < model->classes.count; i++)
        if (text_match(word, model->class_names.list.items[i].text))
            index = i;
    return index == NO_INDEX ? NULL : &model->classes.items[index];
}

static bool fail_unknown(const struct model *model, struct text word, struct error *error) {
    struct buffer known = {0};
    for (size_t i = 0; i < model->classes.count; i++)
        buffer_printf_item(&known, "%s", model->class_names.list.items[i].text);
    error_set(error, "unknown instruction \"%.*s\"; the machine's classes are %s", TEXT_SHOWN(word),
              buffer_text(&known));
    buffer_release(&known);
    return false;
}

static bool read_operand(const struct model *model, struct text operand,
                         struct instruction *instruction, struct error *error) {
    static const uint64_t MOST_OPERATIONS = UINT64_C(1) << 53;
    char name[LIMIT_NAME_BYTES + 1];
    if (text_take(&operand, "cycles="))
        return assembly_number(operand, "cycles", 1, UINT32_MAX, &instruction->cycles, error);
    if (text_take(&operand, "macs="))
        return assembly_number(operand, "macs", 0, MOST_OPERATIONS, &instruction->macs, error);
    if (text_take(&operand, "ops="))
        return assembly_number(operand, "ops", 0, MOST_OPERATIONS, &instruction->vector_ops, error);
    if (text_take(&operand, "type="))
        return model_mac_type(model, operand, &instruction->mac_type, error);
    if (text_take(&operand, "transfer=")) {
        snprintf(name, sizeof name, "%.*s", (int)operand.size, operand.bytes);
        return (instruction->transfer = model_transfer(model, name, error));
    }
    if (instruction->bytes > 0 || !text_is_digit(operand.bytes[0]))
        return FAIL(error,
                    "\"%.*s\" is neither the one size nor cycles=, macs=, type=, ops= or "
                    "transfer=",
                    TEXT_SHOWN(operand));
    return assembly_size(operand, &instruction->bytes, error);
}

/* Without cycles=, operations run at the machine's peak. */
static bool time_operations(const struct machine *machine, struct instruction *instruction,
                            struct error *error) {
    const char *type = NULL;
    if (instruction->mac_type != WORK_MACS)
        type = json_string_value(json_array_get(json_object_get(machine->json, "mac_types"),
                                                instruction->mac_type - WORK_TYPED_MACS));
    double mac_peak = type ? machine_mac_peak(machine, type) : machine->macs_per_cycle;
    double mac_cycles = instruction->macs ? ceil((double)instruction->macs / mac_peak) : 0;
    if (isnan(mac_cycles))
        return FAIL(error, "macs= needs a type= that is among the machine's mac_peaks");
    if (instruction->cycles > 0)
        return (double)instruction->cycles >= mac_cycles ||
               FAIL(error, "at the machine's peak, these MACs take %s cycles",
                    number_exact(mac_cycles).text);
    uint64_t ops = instruction->vector_ops;
    double vector_cycles = ops ? ceil((double)ops / machine->vector_ops_per_cycle) : 0;
    if (isnan(vector_cycles))
        return FAIL(error, "ops= needs cycles=, or else the machine's vector_peak");
    instruction->cycles = (uint64_t)fmax(mac_cycles, vector_cycles);
    return true;
}

static bool add_instruction(struct program *program, struct text word, struct text rest,
                            model_name site, struct error *error) {
    const struct model *model = program->model;
    const struct instruction_class *class = find_class(model, word);
    if (!class)
        return fail_unknown(model, word, error);
    struct instruction instruction;
    instruction_init(&instruction, class, site);
    for (struct text operand; (operand = take_operand(&rest)).size > 0;)
        if (!read_operand(model, operand, &instruction, error))
            return false;
    if (!instruction.transfer != !instruction.bytes)
        return FAIL(error,
                    instruction.transfer ? "%.*s needs a size, such as 4096 or 64kB"
                                         : "%.*s makes no transfer, so it takes no size",
                    TEXT_SHOWN(word));
    return time_operations(model->machine, &instruction, error) &&
           program_add(program, &instruction, error);
}

bool pipes_add_statement(struct program *program, struct text statement, model_name site,
                         struct error *error) {
    struct text rest = statement, word = assembly_take_word(&rest);
    enum keyword keyword = keyword_of(word);
    if (keyword >= END && rest.size > 0)
        return FAIL(error, "%.*s takes no operands", TEXT_SHOWN(word));
    uint32_t flag;
    uint64_t count;
    switch (keyword) {
    case SET:
        return read_flag(program->model, rest, &flag, error) &&
               program_set_flag(program, flag, site, error);
    case WAIT:
        return read_flag(program->model, rest, &flag, error) &&
               program_wait_flag(program, flag, site, error);
    case REPEAT:
        return assembly_number(rest, "the count", 1, LIMIT_SIMULATED_STEPS, &count, error) &&
               program_loop(program, count, NULL, error);
    case REGION:
        return assembly_open_region(program, rest, error);
    case CORES:
        return assembly_open_cores(program, rest, error);
    case END:
        return program_end(program, site, error);
    case SYNC:
        return program_barrier(program, site, error);
    case DRAIN:
        return program_drain(program, error);
    case KERNEL:
        return program_kernel(program, error);
    default:
        return add_instruction(program, word.size ? word : statement, rest, site, error);
    }
}

/* Whether any line sets a flag, as no other language's does. */
static bool sets_a_flag(struct text lines) {
    while (lines.size > 0) {
        struct text rest = assembly_statement(text_take_until(&lines, '\n'));
        if (keyword_of(assembly_take_word(&rest)) == SET && take_operand(&rest).size > 0 &&
            take_operand(&rest).size > 0 && rest.size == 1 && text_is_digit(rest.bytes[0]))
            return true;
    }
    return false;
}

bool pipes_rate_likeness(const struct model *model, struct text head, double *likeness,
                         struct error *error) {
    (void)error;
    if (model->pipe_count == 0) {
        *likeness = sets_a_flag(head); /* so that pipes_read() can say what is wrong */
        return true;
    }
    unsigned known = 0, tried = 0;
    while (tried < LIKENESS_LINES && head.size > 0) {
        struct text statement = assembly_statement(text_take_until(&head, '\n'));
        tried += statement.size > 0;
        struct text word = assembly_take_word(&statement);
        known += word.size > 0 && (keyword_of(word) || find_class(model, word));
    }
    *likeness = (double)known / MAX(tried, 1);
    return true;
}

static bool add_line(void *program, struct text statement, model_name site, struct error *error) {
    return pipes_add_statement(program, statement, site, error);
}

bool pipes_read(struct program *program, const struct source *source, uint64_t iterations,
                struct notes *notes, struct error *error) {
    (void)notes;
    if (program->model->pipe_count == 0)
        return FAIL(error, "%s is for a machine with pipes; choose one with --machine",
                    source->name);
    return assembly_read(program, source, iterations, add_line, program, error);
}

static const struct embedded_file NO_DEFAULTS = {.name = "pipes", .text = "{}"};

const struct target PIPES_TARGET = {.name = "user-defined",
                                    .defaults = &NO_DEFAULTS,
                                    .rate_likeness = pipes_rate_likeness,
                                    .read = pipes_read,
                                    .quote = assembly_quote};

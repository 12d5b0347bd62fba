#include "sim/targets/amdgpu/translator.h"

#include <ctype.h>

bool translator_init(struct translator *translator, struct model *model, struct error *error) {
    *translator = (struct translator){
        .model = model,
        .first_slot = model_add_slots(model, REGISTERS),
        .mca.copies_missed_reads =
            json_is_true(json_object_get(model->machine->json, "llvm_mca_14_reads")),
    };
    return opcodes_init(&translator->opcodes, error);
}

void translator_release(struct translator *translator) {
    opcodes_release(&translator->opcodes);
    buffer_release(&translator->lower_case);
    mca_faults_release(&translator->mca);
}

static void read_tuple(const struct translator *translator, struct tuple tuple,
                       struct instruction *instruction) {
    for (uint32_t i = 0; i < tuple.count; i++)
        instruction_read(instruction, translator->first_slot + tuple.first + i);
}

/* The result is ready when that of an instruction of `class` would be. */
static void write_tuple(const struct translator *translator, struct tuple tuple,
                        const struct instruction_class *class, struct instruction *instruction) {
    for (uint32_t i = 0; i < tuple.count; i++)
        instruction_write_as(instruction,
                             (struct slot_use){translator->first_slot + tuple.first + i,
                                               class->latency, class->stall});
}

static void use_implicit(const struct translator *translator, unsigned traits,
                         struct instruction *instruction) {
    static const struct {
        enum opcode_trait trait;
        struct tuple tuple;
    } READS[] = {
        {READS_EXEC, {.first = REGISTER_EXEC, .count = 2}},
        {READS_VCC, {.first = REGISTER_VCC, .count = 2}},
        {READS_M0, {.first = REGISTER_M0, .count = 1}},
    };
    for (size_t i = 0; i < COUNT_OF(READS); i++)
        if (traits & READS[i].trait)
            read_tuple(translator, READS[i].tuple, instruction);
    if (traits & WRITES_EXEC)
        write_tuple(translator, READS[0].tuple, instruction->class, instruction);
}

static bool use_operands(struct translator *translator, const struct syntax *syntax,
                         unsigned traits, uint64_t line, struct instruction *instruction,
                         struct error *error) {
    const struct instruction_class *class = instruction->class;
    const struct instruction_class *writers[2] = {
        traits & WRITES_FIRST ? class : NULL,
        traits & UPDATES_SECOND ? class : NULL,
    };
    if (traits & CARRIES_OUT && !(writers[1] = model_class(translator->model, "salu", error)))
        return false;
    bool overwrites_first = (traits & (WRITES_FIRST | UPDATES_FIRST)) == WRITES_FIRST;
    struct effects effects = {
        .issue = class->issue,
        .is_memory = class->queue_count > 0,
        .read = ~((overwrites_first ? 1U : 0) | (traits & CARRIES_OUT ? 2U : 0)),
        .latencies = {writers[0] ? writers[0]->latency : 0, writers[1] ? writers[1]->latency : 0},
    };
    if (!mca_faults_check(&translator->mca, syntax, &effects, line, error))
        return false;
    for (uint32_t i = 0; i < syntax->tuple_count; i++) {
        struct tuple tuple = syntax->tuples[i];
        if (effects.read & tuple_operand_bit(tuple))
            read_tuple(translator, tuple, instruction);
        if (tuple.operand < COUNT_OF(writers) && writers[tuple.operand])
            write_tuple(translator, tuple, writers[tuple.operand], instruction);
    }
    return true;
}

static bool await_counters(const struct translator *translator, const struct syntax *syntax,
                           struct instruction *instruction, struct error *error) {
    for (size_t counter = 0; counter < COUNTERS; counter++) {
        uint32_t queue;
        if (!model_queue(translator->model, text_of(COUNTER_NAMES[counter]), &queue, error))
            return false;
        instruction_await(instruction, queue, syntax->awaited[counter]);
    }
    return true;
}

static bool parse(struct translator *translator, struct text text, struct syntax *syntax,
                  struct error *error) {
    char *lower = buffer_reserve(&translator->lower_case, text.size + 1);
    if (!lower)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < text.size; i++)
        lower[i] = (char)tolower((unsigned char)text.bytes[i]);
    lower[text.size] = '\0';
    return syntax_parse(syntax, &translator->opcodes, (struct text){lower, text.size}, error);
}

bool translator_read(struct translator *translator, struct text text, uint64_t line,
                     struct instruction *instruction, struct error *error) {
    struct syntax syntax;
    if (!parse(translator, text, &syntax, error))
        return false;
    const struct opcode *opcode = syntax.opcode;
    bool returns = opcode->returning_class && syntax.has_glc;
    const struct instruction_class *class =
        model_class(translator->model, returns ? opcode->returning_class : opcode->class, error);
    if (!class)
        return false;
    /* DPP keeps the destination's value in the lanes that have no source. */
    unsigned traits =
        opcode->traits | (returns ? WRITES_FIRST : 0U) | (syntax.is_dpp ? UPDATES_FIRST : 0U);
    /* m0 has the address in LDS. */
    if (syntax.loads_to_lds)
        traits = (traits & ~(unsigned)WRITES_FIRST) | READS_M0;
    instruction_init(instruction, class, 0);
    use_implicit(translator, traits, instruction);
    return use_operands(translator, &syntax, traits, line, instruction, error) &&
           (!(traits & WAITS) || await_counters(translator, &syntax, instruction, error));
}

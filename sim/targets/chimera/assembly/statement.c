#include "sim/targets/chimera/assembly/statement.h"

#include "sim/targets/assembly.h"

static bool find_group(struct statement *statement, const struct mnemonics *mnemonics,
                       struct text word) {
    statement->group = mnemonics_find(mnemonics, word);
    const char *dot = statement->group ? NULL : memrchr(word.bytes, '.', word.size);
    if (dot) {
        struct text stem = {word.bytes, (size_t)(dot - word.bytes)};
        static const uint32_t WIDTHS[] = {0, 8, 16, 32};
        statement->mode = WIDTHS[text_match(text_after(word, stem.size), "8|16|32")];
        statement->group = statement->mode ? mnemonics_find(mnemonics, stem) : NULL;
    }
    return statement->group && (!statement->mode || statement->group->writes);
}

bool statement_parse(struct statement *statement, const struct mnemonics *mnemonics,
                     struct text line, struct error *error) {
    struct text rest = assembly_statement(line);
    *statement = (struct statement){.text = rest};
    if (rest.size == 0)
        return true;
    struct text word = assembly_take_word(&rest);
    if (!find_group(statement, mnemonics, word))
        return FAIL(error, "unknown instruction \"%.*s\"",
                    TEXT_SHOWN(word.size ? word : statement->text));
    const struct mnemonic_group *group = statement->group;
    uint32_t count = 0;
    for (bool more = rest.size > 0; more; more = text_take(&rest, ","), count++) {
        struct text operand = group->form == FORM_REGION ? assembly_take_until(&rest, ';', '#')
                                                         : assembly_take_until(&rest, ',', ',');
        if (count < STATEMENT_MOST_OPERANDS)
            statement->operands[count] = operand;
    }
    statement->operand_count = count;
    if (count >= group->least_operands && count <= group->most_operands)
        return true;
    if (group->least_operands == group->most_operands)
        return FAIL(error, "%.*s takes %u operand%s, not %u", TEXT_SHOWN(word),
                    group->most_operands, group->most_operands == 1 ? "" : "s", count);
    return FAIL(error, "%.*s takes from %u to %u operands, not %u", TEXT_SHOWN(word),
                group->least_operands, group->most_operands, count);
}

#include "sim/targets/chimera/assembly/statement.h"

#include "base/text/decimal.h"
#include "base/text/number.h"

/* Each of these is written as a backslash and the letter below it. */
static const char ESCAPED[] = "\"\\\n\r\033";
static const char ESCAPES[] = "\"\\nre";

/* Takes off the text up to the first of two stops that is outside quotes. */
static struct text take_until(struct text *text, char stop, char other_stop) {
    size_t size = 0;
    for (bool quoted = false; size < text->size; size++) {
        char byte = text->bytes[size];
        if (!quoted && (byte == stop || byte == other_stop))
            break;
        quoted ^= byte == '"';
        size += quoted && byte == '\\' && size + 1 < text->size;
    }
    struct text taken = {text->bytes, size};
    *text = text_after(*text, size);
    return text_trim(taken);
}

static struct text take_word(struct text *text) {
    size_t size = 0;
    while (size < text->size && text->bytes[size] > ' ' && text->bytes[size] < 0x7F)
        size++;
    struct text word = {text->bytes, size};
    *text = text_trim(text_after(*text, size));
    return word;
}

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
    struct text rest = take_until(&line, ';', '#');
    *statement = (struct statement){.text = rest};
    if (rest.size == 0)
        return true;
    struct text word = take_word(&rest);
    if (!find_group(statement, mnemonics, word))
        return FAIL(error, "unknown instruction \"%.*s\"",
                    TEXT_SHOWN(word.size ? word : statement->text));
    const struct mnemonic_group *group = statement->group;
    uint32_t count = 0;
    for (bool more = rest.size > 0; more; more = text_take(&rest, ","), count++) {
        struct text operand =
            group->form == FORM_REGION ? take_until(&rest, ';', '#') : take_until(&rest, ',', ',');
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

bool statement_number(struct text operand, const char *what, uint64_t least, uint64_t most,
                      uint64_t *value, struct error *error) {
    if (decimal_parse_count(operand, '.', value) == DECIMAL_OK && *value >= least && *value <= most)
        return true;
    return FAIL(error, "%s is \"%.*s\"; it must be a whole number from %s to %s", what,
                TEXT_SHOWN(operand), number_grouped((int64_t)least).text,
                number_grouped((int64_t)most).text);
}

void statement_unquote(struct text operand, struct buffer *name) {
    if (operand.size < 2 || operand.bytes[0] != '"' || operand.bytes[operand.size - 1] != '"') {
        buffer_append(name, operand.bytes, operand.size);
        return;
    }
    for (size_t i = 1; i + 1 < operand.size; i++) {
        const char *escape =
            operand.bytes[i] == '\\' ? strchr(ESCAPES, operand.bytes[i + 1]) : NULL;
        buffer_append(name, escape ? &ESCAPED[escape - ESCAPES] : &operand.bytes[i], 1);
        i += escape != NULL;
    }
}

void statement_quote(const char *name, struct buffer *operand) {
    buffer_append_text(operand, "\"");
    for (; *name; name++) {
        const char *escaped = strchr(ESCAPED, *name);
        if (escaped)
            buffer_printf(operand, "\\%c", ESCAPES[escaped - ESCAPED]);
        else
            buffer_append(operand, name, 1);
    }
    buffer_append_text(operand, "\"");
}

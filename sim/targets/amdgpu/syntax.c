#include "sim/targets/amdgpu/syntax.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/text/decimal.h"

const char *const COUNTER_NAMES[COUNTERS] = {"vmcnt", "vscnt", "lgkmcnt", "expcnt"};
static const uint32_t COUNTER_MOST[COUNTERS] = {63, 63, 63, 7};

enum encoding { ENCODING_32, ENCODING_64, ENCODING_DPP, ENCODING_SDWA, ENCODING_UNSAID };
static const char *const SUFFIXES[ENCODING_UNSAID] = {"_e32", "_e64", "_dpp", "_sdwa"};

struct register_name {
    const char *name;
    uint32_t first, count;
};

static const struct register_name FILES[] = {
    {"v", REGISTER_VECTOR, REGISTER_SCALAR - REGISTER_VECTOR},
    {"s", REGISTER_SCALAR, REGISTER_TRAP - REGISTER_SCALAR},
    {"ttmp", REGISTER_TRAP, REGISTER_VCC - REGISTER_TRAP},
};

static const struct register_name SPECIALS[] = {
    {"vcc", REGISTER_VCC, 2},        {"vcc_lo", REGISTER_VCC, 1},
    {"vcc_hi", REGISTER_VCC + 1, 1}, {"exec", REGISTER_EXEC, 2},
    {"exec_lo", REGISTER_EXEC, 1},   {"exec_hi", REGISTER_EXEC + 1, 1},
    {"m0", REGISTER_M0, 1},          {"null", 0, 0},
};

struct text syntax_take_word(struct text *text) {
    size_t size = 0;
    for (; size < text->size; size++) {
        unsigned char byte = (unsigned char)text->bytes[size];
        if (!isalnum(byte) && byte != '_' && byte != '.' && byte != '$' && byte != '@')
            break;
    }
    struct text word = {text->bytes, size};
    *text = text_after(*text, size);
    return word;
}

static bool take_mark(struct text *text, const char *mark) {
    *text = text_trim(*text);
    return text_take(text, mark);
}

/* Decimal, hexadecimal, binary or octal, as an assembler reads it. */
static bool take_number(struct text *text, uint64_t *value) {
    *text = text_trim(*text);
    struct text word = syntax_take_word(text);
    int base = text_take(&word, "0b") ? 2 : 0;
    char *end;
    *value = strtoull(word.bytes, &end, base);
    return word.size > 0 && end == word.bytes + word.size;
}

static bool add_tuple(struct syntax *syntax, struct tuple tuple, struct error *error) {
    if (syntax->tuple_count == LIMIT_AMDGPU_OPERANDS)
        return FAIL(error, "the instruction has too many operands");
    syntax->tuples[syntax->tuple_count++] = tuple;
    return true;
}

/* Reads what follows the name of a register file: 7 in `digits`, or else [7] or [4:7] in `rest`. */
static bool read_numbered(struct syntax *syntax, const struct register_name *file,
                          struct text digits, struct text *rest, struct error *error) {
    uint64_t first = 0, last = 0;
    if (digits.size > 0) {
        if (!decimal_take_digits(&digits, &first) || digits.size > 0)
            return true;
        last = first;
    } else {
        if (!take_mark(rest, "["))
            return true;
        bool ok = take_number(rest, &first);
        last = first;
        if (!ok || (take_mark(rest, ":") && !take_number(rest, &last)) || !take_mark(rest, "]") ||
            last < first)
            return FAIL(error, "write a range of registers in plain numbers, as in %s[4:7]",
                        file->name);
    }
    if (last >= file->count)
        return FAIL(error, "there is no register %s%" PRIu64 "; the last is %s%u", file->name, last,
                    file->name, file->count - 1);
    return add_tuple(syntax,
                     (struct tuple){file->first + (uint32_t)first, (uint32_t)(last - first) + 1,
                                    syntax->operand_count},
                     error);
}

/* Constants, symbols and most modifiers have no bearing on time. */
static bool read_word(struct syntax *syntax, struct text word, struct text *rest,
                      struct error *error) {
    for (size_t i = 0; i < COUNT_OF(SPECIALS); i++)
        if (text_equals(word, text_of(SPECIALS[i].name)))
            return add_tuple(
                syntax, (struct tuple){SPECIALS[i].first, SPECIALS[i].count, syntax->operand_count},
                error);
    syntax->has_glc |= text_equals(word, text_of("glc"));
    syntax->loads_to_lds |=
        syntax->opcode->traits & MAY_LOAD_TO_LDS && text_equals(word, text_of("lds"));
    if (text_take(&word, "src_"))
        return add_tuple(syntax, (struct tuple){.operand = syntax->operand_count}, error);
    if (text_take(&word, "row_") || text_take(&word, "quad_perm") || text_take(&word, "dpp8"))
        return syntax->is_dpp = true;
    for (size_t i = 0; i < COUNT_OF(FILES); i++)
        if (text_take(&word, FILES[i].name))
            return read_numbered(syntax, &FILES[i], word, rest, error);
    return true;
}

static enum encoding take_suffix(struct text *mnemonic) {
    enum encoding encoding = 0;
    for (; encoding < ENCODING_UNSAID; encoding++) {
        if (text_ends_with(*mnemonic, SUFFIXES[encoding])) {
            mnemonic->size -= strlen(SUFFIXES[encoding]);
            break;
        }
    }
    return encoding;
}

static bool is_mnemonic(const struct opcodes *opcodes, struct text word) {
    take_suffix(&word);
    return memchr(word.bytes, '_', word.size) && opcodes_find(opcodes, word);
}

static bool read_operands(struct syntax *syntax, const struct opcodes *opcodes, struct text rest,
                          struct error *error) {
    if (rest.size == 0)
        return true;
    bool has_word = false;
    int depth = 0;
    while (rest.size > 0) {
        struct text word = syntax_take_word(&rest);
        if (word.size > 0) {
            if (is_mnemonic(opcodes, word))
                return FAIL(error, "%.*s starts a second instruction; give it a line of its own",
                            TEXT_SHOWN(word));
            has_word = true;
            if (!(syntax->opcode->traits & TAKES_LABEL) && !read_word(syntax, word, &rest, error))
                return false;
            continue;
        }
        char mark = rest.bytes[0];
        rest = text_after(rest, 1);
        depth += (mark == '[' || mark == '(') - (mark == ']' || mark == ')');
        if (mark == ',' && depth == 0) {
            if (!has_word)
                break;
            syntax->operand_count++;
            has_word = false;
        }
    }
    syntax->operand_count++;
    if (depth != 0)
        return FAIL(error, "the brackets do not match");
    return has_word || FAIL(error, "operand %u is empty", syntax->operand_count);
}

/* The 32-bit encodings have no room to name vcc, and use all of it whatever is written. */
static bool imply_vcc(struct syntax *syntax, struct error *error) {
    const struct opcode *opcode = syntax->opcode;
    bool left_out = syntax->operand_count + (unsigned)__builtin_popcount(opcode->vcc_operands) ==
                    opcode->operands;
    for (uint32_t operand = 0; operand < opcode->operands; operand++) {
        if (!(opcode->vcc_operands >> operand & 1))
            continue;
        for (uint32_t i = 0; i < syntax->tuple_count; i++) {
            struct tuple *tuple = &syntax->tuples[i];
            if (left_out)
                tuple->operand += tuple->operand >= operand;
            else if (tuple->operand == operand && tuple->first == REGISTER_VCC)
                tuple->count = 2;
        }
        if (left_out && !add_tuple(syntax, (struct tuple){REGISTER_VCC, 2, operand}, error))
            return false;
        syntax->operand_count += left_out;
    }
    return true;
}

static bool take_counter(struct text *text, enum counter *counter) {
    for (*counter = 0; *counter < (int)COUNTERS; ++*counter)
        if (take_mark(text, COUNTER_NAMES[*counter]))
            return true;
    return false;
}

/* Such as "vmcnt(0) & lgkmcnt(2)". */
static bool read_named_counts(struct syntax *syntax, struct text rest) {
    do {
        enum counter counter;
        uint64_t count;
        if (!take_counter(&rest, &counter))
            return false;
        bool saturates = text_take(&rest, "_sat");
        if (!take_mark(&rest, "(") || !take_number(&rest, &count) || !take_mark(&rest, ")") ||
            (count > COUNTER_MOST[counter] && !saturates))
            return false;
        syntax->awaited[counter] = (uint32_t)MIN(count, COUNTER_MOST[counter]);
    } while (take_mark(&rest, "&") || take_mark(&rest, ",") || rest.size > 0);
    return true;
}

static bool read_counts(struct syntax *syntax, struct text rest, struct error *error) {
    memcpy(syntax->awaited, COUNTER_MOST, sizeof COUNTER_MOST);
    struct text name = syntax->mnemonic, number = rest;
    enum counter counter;
    uint64_t value;
    if (text_take(&name, "s_waitcnt_") && take_counter(&name, &counter)) {
        syntax_take_word(&number);
        if (!take_mark(&number, ",") || !take_number(&number, &value) || number.size > 0)
            return FAIL(error, "write a register and a count, as in: null, 0");
        syntax->awaited[counter] = (uint32_t)MIN(value, COUNTER_MOST[counter]);
    } else if (take_number(&number, &value) && number.size == 0) {
        syntax->awaited[COUNTER_VM] = (uint32_t)((value & 15) | (value >> 14 & 3) << 4);
        syntax->awaited[COUNTER_EXP] = value >> 4 & 7;
        syntax->awaited[COUNTER_LGKM] = value >> 8 & 63;
    } else if (!read_named_counts(syntax, rest)) {
        return FAIL(error, "write counts as in vmcnt(0) lgkmcnt(0), up to 63; or expcnt, up to 7");
    }
    return true;
}

static bool first_is_register(const struct syntax *syntax) {
    for (uint32_t i = 0; i < syntax->tuple_count; i++)
        if (syntax->tuples[i].operand == 0)
            return true;
    return false;
}

bool syntax_parse(struct syntax *syntax, const struct opcodes *opcodes, struct text text,
                  struct error *error) {
    struct text rest = text, name = syntax_take_word(&rest);
    *syntax = (struct syntax){.mnemonic = name};
    enum encoding encoding = take_suffix(&name);
    const struct opcode *opcode = syntax->opcode = opcodes_find(opcodes, name);
    if (!opcode)
        return FAIL(error, "unknown mnemonic \"%.*s\"; it is not a gfx10 instruction",
                    TEXT_SHOWN(name.size ? syntax->mnemonic : text));
    rest = text_trim(rest);
    syntax->is_dpp = encoding == ENCODING_DPP;
    /* SDWA has a field for the result of a comparison. */
    bool names_vcc =
        encoding == ENCODING_64 || (encoding == ENCODING_SDWA && opcode->vcc_operands == 1);
    if (!read_operands(syntax, opcodes, rest, error) || (!names_vcc && !imply_vcc(syntax, error)))
        return false;
    unsigned fewest = opcode->operands - syntax->loads_to_lds;
    if (syntax->operand_count < fewest)
        return FAIL(error, "%.*s needs at least %u operand%s, and has %u",
                    TEXT_SHOWN(syntax->mnemonic), fewest, fewest == 1 ? "" : "s",
                    syntax->operand_count);
    if (opcode->traits & WRITES_FIRST && !syntax->loads_to_lds && !first_is_register(syntax))
        return FAIL(error, "the first operand of %.*s must be a register",
                    TEXT_SHOWN(syntax->mnemonic));
    return !(opcode->traits & WAITS) || read_counts(syntax, rest, error);
}

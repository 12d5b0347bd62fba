#include "sim/targets/amdgpu/processor.h"

#include <inttypes.h>

#include "base/array.h"
#include "base/text/decimal.h"

#define ADVICE "; only gfx10 code can be timed, so compile it for gfx1010 or gfx1030"

/* Such as "amdgcn-amd-amdhsa--gfx90a:xnack-", with its quotes. */
static bool check_name(struct text target, struct error *error) {
    struct text processor = target;
    while (processor.size > 0 && !text_take(&processor, "gfx"))
        processor = text_after(processor, 1);
    processor = text_until(text_until(processor, '"'), ':');
    if (processor.size == 0)
        return FAIL(error, "the target %.*s names no gfx processor" ADVICE, TEXT_SHOWN(target));
    struct text rest = processor;
    return text_take(&rest, "10") ||
           FAIL(error, "this code is for gfx%.*s" ADVICE, TEXT_SHOWN(processor));
}

/* Such as 9,0,6. With no numbers, the assembler's command line decides. */
static bool check_version(struct text arguments, struct error *error) {
    uint64_t parts[3];
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        struct text part = text_trim(text_take_until(&arguments, ','));
        if (!decimal_take_digits(&part, &parts[i]))
            return true;
    }
    return parts[0] == 10 ||
           FAIL(error,
                "this code is for gfx%" PRIu64 " (ISA %" PRIu64 ".%" PRIu64 ".%" PRIu64 ")" ADVICE,
                parts[0], parts[0], parts[1], parts[2]);
}

bool processor_check_directive(struct text name, struct text arguments, struct error *error) {
    if (text_match(name, "amdgcn_target|amd_amdgpu_isa"))
        return check_name(arguments, error);
    return !text_match(name, "hsa_code_object_isa") || check_version(arguments, error);
}

/* The opcode bits, in gfx10, of common instructions that gfx9 or gfx11 encodes otherwise. */
static const struct {
    const char *mnemonics;
    uint32_t mask, bits;
} ENCODINGS[] = {
    {"s_endpgm", 0xFFFF0000, 0xBF810000},
    {"s_waitcnt", 0xFFFF0000, 0xBF8C0000},
    {"s_setpc_b64", 0xFF80FF00, 0xBE802000},
    {"s_mov_b32", 0xFF80FF00, 0xBE800300},
    {"s_load_dword|s_load_dwordx2|s_load_dwordx4|s_load_dwordx8", 0xFC000000, 0xF4000000},
    {"global_load_dword|flat_load_dword", 0xFDFC0000, 0xDC300000},
    {"v_add_f32_e32", 0xFE000000, 0x06000000},
    {"v_mul_f32_e32", 0xFE000000, 0x10000000},
    {"v_fma_f32", 0xFFFF0000, 0xD54B0000},
};

bool processor_check_encoding(struct text mnemonic, struct text comment, struct error *error) {
    enum { WORD_DIGITS = 8, ADDRESS_DIGITS = 12 };
    if (text_take_until(&comment, ':').size != ADDRESS_DIGITS)
        return true;
    comment = text_trim(comment);
    if (comment.size < WORD_DIGITS)
        return true;
    char digits[WORD_DIGITS + 1] = {0}, *end;
    memcpy(digits, comment.bytes, WORD_DIGITS);
    unsigned long word = strtoul(digits, &end, 16);
    for (size_t i = 0; *end == '\0' && i < COUNT_OF(ENCODINGS); i++)
        if ((word & ENCODINGS[i].mask) != ENCODINGS[i].bits &&
            text_match(mnemonic, ENCODINGS[i].mnemonics))
            return FAIL(error, "%.*s is encoded as %s, so this code is not for gfx10" ADVICE,
                        TEXT_SHOWN(mnemonic), digits);
    return true;
}

#include "sim/targets/amdgpu/listing.h"

#include <inttypes.h>

#include "base/limits.h"
#include "base/text/lines.h"
#include "base/text/number.h"
#include "sim/targets/amdgpu/processor.h"
#include "sim/targets/amdgpu/syntax.h"

/* Each of these is closed by .end_ and its own name. What lies between is not assembly. */
#define METADATA_BLOCKS                                                                            \
    "amdgpu_metadata|amdhsa_kernel|amd_kernel_code_t|amd_amdgpu_hsa_metadata|amdgpu_pal_metadata"

/* These directives change which instructions run, so they are refused instead of ignored. */
#define EXPANDING_DIRECTIVES "macro|rept|rep|irp|irpc|include|else"

struct scanner {
    struct listing *listing;
    struct lines lines;
    struct buffer code;         /* the line without its comments */
    uint64_t comment_line;      /* where an open block comment started, or 0 */
    uint64_t metadata_line;     /* likewise */
    unsigned metadata_kind;     /* its place in METADATA_BLOCKS */
    size_t open[LIMIT_NESTING]; /* regions */
    size_t open_count;
    bool has_device_part; /* of an offload bundle, which hipcc -S writes */
    bool is_host_part;
    bool is_data_section;
    bool is_disassembly;
    bool is_past_return; /* of the function, in a disassembly */
};

static struct stored_text keep_text(struct listing *listing, struct text text) {
    struct stored_text stored = {listing->texts.size, text.size};
    buffer_append(&listing->texts, text.bytes, text.size);
    buffer_append(&listing->texts, "", 1);
    return stored;
}

/* Fills `code`, with one space for each run of blanks. Gives the comment that ends the line. */
static struct text strip_comments(struct scanner *scanner, struct text rest) {
    char *code = scanner->code.bytes;
    size_t size = 0;
    bool quoted = false;
    while (rest.size > 0) {
        char byte = rest.bytes[0];
        if (scanner->comment_line && text_take(&rest, "*/")) {
            scanner->comment_line = 0;
            continue;
        }
        if (!scanner->comment_line && !quoted) {
            if (text_take(&rest, ";") || text_take(&rest, "#") || text_take(&rest, "//"))
                break;
            if (text_take(&rest, "/*")) {
                scanner->comment_line = scanner->lines.number;
                continue;
            }
        }
        rest = text_after(rest, quoted && byte == '\\' && rest.size > 1 ? 2 : 1);
        if (scanner->comment_line || byte == '\t')
            byte = ' ';
        quoted ^= byte == '"';
        if (byte != ' ' || (size > 0 && code[size - 1] != ' '))
            code[size++] = byte;
    }
    scanner->code.size = size;
    return text_trim(rest);
}

static struct instruction_range start_stretch(struct scanner *scanner, struct text name) {
    struct listing *listing = scanner->listing;
    return (struct instruction_range){keep_text(listing, name), scanner->lines.number,
                                      listing->instructions.count, SIZE_MAX};
}

static size_t find_open(const struct scanner *scanner, struct text name) {
    const struct listing *listing = scanner->listing;
    size_t i = 0;
    while (i < scanner->open_count &&
           !text_equals(listing_text(listing, listing->regions.items[scanner->open[i]].name), name))
        i++;
    return i;
}

static bool begin_region(struct scanner *scanner, struct text name, struct error *error) {
    struct listing *listing = scanner->listing;
    if (find_open(scanner, name) < scanner->open_count)
        return FAIL(error,
                    "regions that overlap need different names; is an LLVM-MCA-END missing?");
    if (scanner->open_count == LIMIT_NESTING)
        return FAIL(error, "more than %d regions are open at once", LIMIT_NESTING);
    scanner->open[scanner->open_count++] = listing->regions.count;
    return ARRAY_PUSH(&listing->regions, error, start_stretch(scanner, name)) &&
           buffer_check(&listing->texts, error);
}

static bool end_region(struct scanner *scanner, struct text name, struct error *error) {
    struct listing *listing = scanner->listing;
    /* As in llvm-mca, an end that comes first closes a region of all that came before. */
    if (listing->regions.count == 0 && name.size == 0) {
        if (!begin_region(scanner, name, error))
            return false;
        listing->regions.items[0].first = 0;
        listing->regions.items[0].line = 1;
    }
    size_t i = name.size == 0 && scanner->open_count == 1 ? 0 : find_open(scanner, name);
    if (i == scanner->open_count)
        return FAIL(error, "this LLVM-MCA-END names no region that is open");
    listing->regions.items[scanner->open[i]].end = listing->instructions.count;
    scanner->open[i] = scanner->open[--scanner->open_count];
    return true;
}

/* A bundle has a part for each GPU, and one for the host. */
static bool begin_part(struct scanner *scanner, struct text target, struct error *error) {
    scanner->is_host_part = text_take(&target, "host-");
    if (scanner->has_device_part && !scanner->is_host_part)
        return FAIL(error, "this starts the code for a second GPU, %.*s; give one --offload-arch",
                    TEXT_SHOWN(target));
    scanner->has_device_part |= !scanner->is_host_part;
    return true;
}

static bool read_comment(struct scanner *scanner, struct text comment, struct error *error) {
    if (text_take(&comment, "LLVM-MCA-BEGIN"))
        return begin_region(scanner, text_trim(comment), error);
    return !text_take(&comment, "LLVM-MCA-END") || end_region(scanner, text_trim(comment), error);
}

static bool begin_function(struct scanner *scanner, struct text name, struct error *error) {
    struct listing *listing = scanner->listing;
    if (listing->functions.count > 0)
        listing->functions.items[listing->functions.count - 1].end = listing->instructions.count;
    return ARRAY_PUSH(&listing->functions, error, start_stretch(scanner, name));
}

static bool read_directive(struct scanner *scanner, struct text name, struct text rest,
                           struct error *error) {
    struct text start = name;
    if (text_match(name, EXPANDING_DIRECTIVES) || text_take(&start, ".if"))
        return FAIL(error,
                    "%.*s is not expanded here; record what llvm-mc -triple=amdgcn "
                    "-mcpu=gfx1010 prints for the file",
                    TEXT_SHOWN(name));
    if (!processor_check_directive(name, rest, error))
        return false;
    if (text_match(name, "text|data|rodata|bss|section")) {
        struct text section = text_match(name, "section") ? rest : name;
        text_take(&section, "\"");
        scanner->is_data_section = !text_take(&section, ".text");
    }
    if (!scanner->is_data_section && text_match(name, "long|int|inst|4byte"))
        return FAIL(
            error,
            "%.*s among the code is an instruction that was not decoded; write its mnemonic, "
            "or disassemble with the right --mcpu",
            TEXT_SHOWN(name));
    if ((scanner->metadata_kind = text_match(name, METADATA_BLOCKS)))
        scanner->metadata_line = scanner->lines.number;
    struct text symbol = syntax_take_word(&rest);
    return !text_match(name, "type") || !text_match(rest, "function") ||
           begin_function(scanner, symbol, error);
}

/* Whether the line is llvm-objdump's "0000000000000100 <name>:". */
static bool is_symbol(struct text code, struct text *name) {
    syntax_take_word(&code);
    *name = text_trim(code);
    if (!text_take(name, "<") || !text_ends_with(*name, ">:"))
        return false;
    name->size -= strlen(">:");
    return true;
}

/* Blocks have symbols too, such as BB0_1, .LBB0_1 and L0. */
static bool names_block(struct text name) {
    bool has_prefix = text_take(&name, ".LBB") || text_take(&name, "BB") || text_take(&name, "L");
    return has_prefix && name.size > 0 && text_is_digit(name.bytes[0]);
}

/* llvm-objdump's headings and relocations, and the padding after a function, which a compiler gives
 * as a directive. */
static bool is_filler(struct scanner *scanner, struct text code) {
    if (text_ends_with(code, "file format elf64-amdgpu") || text_take(&code, "Disassembly of ") ||
        text_take(&code, "R_AMDGPU_"))
        return true;
    if (!scanner->is_disassembly)
        return false;
    struct text mnemonic = syntax_take_word(&code);
    if (scanner->is_past_return && text_match(mnemonic, "s_nop|s_code_end"))
        return true;
    scanner->is_past_return = text_match(mnemonic, "s_endpgm|s_setpc_b64|s_branch");
    return false;
}

static bool read_code(struct scanner *scanner, struct text code, struct text comment,
                      struct error *error) {
    struct listing *listing = scanner->listing;
    struct text rest, word;
    code = text_trim(code);
    if (is_symbol(code, &word)) {
        scanner->is_disassembly = true;
        return names_block(word) || begin_function(scanner, word, error);
    }
    for (;; code = rest) {
        rest = code = text_trim(code);
        word = syntax_take_word(&rest);
        const char *quote = text_take(&rest, "\"") ? memchr(rest.bytes, '"', rest.size) : NULL;
        rest = text_trim(quote ? text_after(rest, (size_t)(quote + 1 - rest.bytes)) : rest);
        if (!text_take(&rest, ":"))
            break;
    }
    if (code.size == 0 || text_take(&rest, "="))
        return true;
    if (code.bytes[0] == '.')
        return read_directive(scanner, word, rest, error);
    if (is_filler(scanner, code))
        return true;
    if (!processor_check_encoding(word, comment, error))
        return false;
    if (listing->instructions.count == LIMIT_PROGRAM_STEPS)
        return FAIL(error, "the program is longer than %s instructions",
                    number_grouped(LIMIT_PROGRAM_STEPS).text);
    struct listed_instruction instruction = {keep_text(listing, code), scanner->lines.number};
    return ARRAY_PUSH(&listing->instructions, error, instruction);
}

static bool read_line(struct scanner *scanner, struct error *error) {
    struct text line = text_trim(scanner->lines.line);
    if (text_take(&line, "# __CLANG_OFFLOAD_BUNDLE____START__"))
        return begin_part(scanner, text_trim(line), error);
    if (scanner->is_host_part)
        return true;
    if (scanner->metadata_line) {
        if (text_take(&line, ".end_") &&
            text_match(syntax_take_word(&line), METADATA_BLOCKS) == scanner->metadata_kind)
            scanner->metadata_line = 0;
        return true;
    }
    scanner->code.size = 0;
    if (!buffer_reserve(&scanner->code, line.size + 1))
        return FAIL_MEMORY(error);
    struct text comment = strip_comments(scanner, line);
    return read_code(scanner, (struct text){scanner->code.bytes, scanner->code.size}, comment,
                     error) &&
           read_comment(scanner, comment, error);
}

bool listing_read(struct listing *listing, const struct source *source, struct error *error) {
    *listing = (struct listing){0};
    struct scanner scanner = {.listing = listing};
    bool ok = lines_open_program(&scanner.lines, source, error);
    while (ok && lines_next(&scanner.lines, error))
        if (!(ok = read_line(&scanner, error)))
            lines_locate(&scanner.lines, error);
    ok = ok && !scanner.lines.failed && buffer_check(&listing->texts, error);
    lines_close(&scanner.lines);
    buffer_release(&scanner.code);
    if (ok && (scanner.comment_line || scanner.metadata_line))
        return FAIL(error, "%s:%" PRIu64 ": this %s has no end; is the file cut short?",
                    source->name, MAX(scanner.comment_line, scanner.metadata_line),
                    scanner.comment_line ? "comment" : "block of metadata");
    return ok;
}

void listing_release(struct listing *listing) {
    buffer_release(&listing->texts);
    free(listing->instructions.items);
    free(listing->regions.items);
    free(listing->functions.items);
}

#include "sim/targets/assembly.h"

#include <inttypes.h>

#include "base/text/decimal.h"
#include "base/text/lines.h"
#include "base/text/number.h"

/* Each of these is written as a backslash and the letter below it. */
static const char ESCAPED[] = "\"\\\n\r\033";
static const char ESCAPES[] = "\"\\nre";

struct text assembly_take_until(struct text *text, char stop, char other_stop) {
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

struct text assembly_take_word(struct text *text) {
    size_t size = 0;
    while (size < text->size && text->bytes[size] > ' ' && text->bytes[size] < 0x7F)
        size++;
    struct text word = {text->bytes, size};
    *text = text_trim(text_after(*text, size));
    return word;
}

bool assembly_number(struct text operand, const char *what, uint64_t least, uint64_t most,
                     uint64_t *value, struct error *error) {
    if (decimal_parse_count(operand, '.', value) == DECIMAL_OK && *value >= least && *value <= most)
        return true;
    return FAIL(error, "%s is \"%.*s\"; it must be a whole number from %s to %s", what,
                TEXT_SHOWN(operand), number_grouped((int64_t)least).text,
                number_grouped((int64_t)most).text);
}

bool assembly_size(struct text operand, uint64_t *bytes, struct error *error) {
    return (machine_parse_bytes(operand, bytes) && *bytes > 0) ||
           FAIL(error, "\"%.*s\" is not a size, such as 4096 or 64kB", TEXT_SHOWN(operand));
}

static void unquote(struct text operand, struct buffer *name) {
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

void assembly_quote(const char *name, struct buffer *operand) {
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

bool assembly_open_region(struct program *program, struct text operand, struct error *error) {
    struct buffer name = {0};
    unquote(operand, &name);
    model_name region;
    bool ok = buffer_check(&name, error) &&
              model_add_name(program->model, QTRACE_REGION, (struct text){name.bytes, name.size},
                             &region, error) &&
              program_region(program, region, error);
    buffer_release(&name);
    return ok;
}

bool assembly_open_cores(struct program *program, struct text operand, struct error *error) {
    const struct machine *machine = program->model->machine;
    for (uint32_t i = 0; i < machine->core_type_count; i++) {
        const struct machine_core_type *type = &machine->core_types[i];
        if (text_match(operand, type->name))
            return program_cores(program, type->first, type->first + type->count - 1, error);
    }
    if (machine->core_type_count > 0 && operand.size > 0 && !text_is_digit(operand.bytes[0]))
        return FAIL(error, "\"%.*s\" is not one of the machine's core_types", TEXT_SHOWN(operand));
    struct text from = text_until(operand, '-');
    struct text to = from.size < operand.size ? text_after(operand, from.size + 1) : from;
    uint64_t first, last;
    return assembly_number(text_trim(from), "the first core", 0, LIMIT_CORES - 1, &first, error) &&
           assembly_number(text_trim(to), "the last core", 0, LIMIT_CORES - 1, &last, error) &&
           program_cores(program, first, last, error);
}

bool assembly_read(struct program *program, const struct source *source, uint64_t iterations,
                   bool (*add)(void *context, struct text statement, model_name site,
                               struct error *error),
                   void *context, struct error *error) {
    if (!program_loop(program, iterations, NULL, error))
        return false;
    uint32_t outside = program->depth;
    uint64_t opened_at[PROGRAM_MOST_DEPTH + 1] = {0};
    struct lines lines;
    bool ok = lines_open_program(&lines, source, error);
    while (ok && lines_next(&lines, error)) {
        struct text statement = assembly_statement(lines.line);
        if (statement.size == 0)
            continue;
        uint32_t before = program->depth;
        model_name site;
        ok = model_add_site(program->model, source->name, lines.number, statement, &site, error) &&
             add(context, statement, site, error) &&
             (program->depth >= outside || FAIL(error, "there is no open block to end"));
        if (!ok)
            lines_locate(&lines, error);
        if (program->depth > before)
            opened_at[program->depth] = lines.number;
    }
    ok = ok && !lines.failed;
    lines_close(&lines);
    if (ok && program->depth > outside)
        return FAIL(error, "%s:%" PRIu64 ": this block has no end", source->name,
                    opened_at[program->depth]);
    return ok && (program_end(program, 0, error) || FAIL_AT(error, "%s", source->name));
}

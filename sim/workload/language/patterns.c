#include "sim/workload/language/patterns.h"

#include <fnmatch.h>

#include "base/buffer.h"
#include "base/limits.h"

/* Writes a Python expression as POSIX has it. Fails on what POSIX lacks, and on repeats of repeats,
 * which regcomp() would write out in full. */
static bool translate_expression(struct text python, struct buffer *posix) {
    bool in_set = false;
    uint64_t copies = 1;
    buffer_append_text(posix, "^(");
    while (python.size && copies <= LIMIT_PATTERN_COPIES && !posix->failed) {
        if (text_take(&python, "\\d")) {
            buffer_append_text(posix, in_set ? "0-9" : "[0-9]");
        } else if (text_take(&python, "\\w")) {
            buffer_append_text(posix, in_set ? "[:alnum:]_" : "[[:alnum:]_]");
        } else if (text_take(&python, "\\")) {
            if (!python.size || !strchr(".-_b", *python.bytes))
                return false;
            buffer_printf(posix, "%s%c", in_set ? "" : "\\", *python.bytes);
            python = text_after(python, 1);
        } else if (text_take(&python, "(?")) {
            if (!text_take(&python, ":"))
                return false;
            buffer_append_text(posix, "(");
        } else {
            char byte = *python.bytes;
            in_set = byte == '[' || (in_set && byte != ']');
            if (byte == '+' && strchr(")+*?}", posix->bytes[posix->size - 1]))
                copies *= 2;
            if (byte == '{' || byte == ',')
                copies *= MAX(MIN(strtoul(python.bytes + 1, NULL, 10), LIMIT_DIMENSION), 1);
            buffer_append(posix, &byte, 1);
            python = text_after(python, 1);
        }
    }
    buffer_append_text(posix, ")");
    return copies <= LIMIT_PATTERN_COPIES;
}

static bool compile_expression(struct module_pattern *pattern, struct text python,
                               struct error *error) {
    struct buffer posix = {0};
    bool is_valid = translate_expression(python, &posix);
    regex_t *compiled = buffer_check(&posix, error) ? allocate(1, sizeof *compiled, error) : NULL;
    if (compiled && is_valid && !regcomp(compiled, buffer_text(&posix), REG_EXTENDED | REG_NOSUB)) {
        pattern->expression = compiled;
    } else if (compiled) {
        error_set(error,
                  "the expression \"%.*s\" is faulty, or has look-arounds, back-references or long "
                  "repeats, which are not supported; list the modules instead",
                  TEXT_SHOWN(python));
        free(compiled);
    }
    buffer_release(&posix);
    return pattern->expression;
}

/* The glob is for a name with a dot at either end. */
static bool make_glob(struct module_pattern *pattern, struct text parts, struct error *error) {
    struct buffer glob = {0};
    buffer_printf(&glob, "*.%.*s.*", (int)parts.size, parts.bytes);
    buffer_text(&glob);
    pattern->glob = glob.bytes;
    return buffer_check(&glob, error);
}

bool module_patterns_add(struct module_patterns *patterns, const char *entry, uint32_t value,
                         struct error *error) {
    struct text text = text_of(entry);
    if (text.size > LIMIT_NAME_BYTES)
        return FAIL(error, "a module's name is longer than %d bytes", LIMIT_NAME_BYTES);
    const char *experts = strstr(entry, "experts");
    patterns->tells_experts_apart |= experts && strpbrk(experts, "0123456789?");
    bool is_expression = text_take(&text, "re:");
    if (!is_expression) {
        text_take(&text, ".");
        text.size -= text_ends_with(text, ".");
    }
    if (!is_expression && !strpbrk(entry, "*?[\\")) {
        if (!patterns->plain)
            patterns->plain = json_object();
        return !json_object_setn_new(patterns->plain, text.bytes, text.size, json_integer(value)) ||
               FAIL_MEMORY(error);
    }
    if (patterns->others.count == LIMIT_MODULE_PATTERNS)
        return FAIL(error, "more than %d modules are given by wildcards or expressions",
                    LIMIT_MODULE_PATTERNS);
    return ARRAY_PUSH(&patterns->others, error, (struct module_pattern){.value = value}) &&
           (is_expression ? compile_expression : make_glob)(
               &patterns->others.items[patterns->others.count - 1], text, error);
}

/* Looks up each run of whole parts. */
static uint32_t find_plain(struct module_patterns *patterns, struct text name) {
    uint32_t value = 0;
    for (size_t longest = 0; name.size; text_take_until(&name, '.'))
        for (size_t size = name.size; size > longest; size--) {
            if (size < name.size && name.bytes[size] != '.')
                continue;
            const json_t *found = json_object_getn(patterns->plain, name.bytes, size);
            patterns->comparisons++;
            if (found) {
                value = (uint32_t)json_integer_value(found);
                longest = size;
            }
        }
    return value;
}

bool module_patterns_find(struct module_patterns *patterns, const char *name, uint32_t *value,
                          struct error *error) {
    char dotted[LIMIT_NAME_BYTES];
    snprintf(dotted, sizeof dotted, ".%s.", name);
    *value = patterns->plain ? find_plain(patterns, text_of(name)) : 0;
    for (size_t i = 0; !*value && i < patterns->others.count; i++, patterns->comparisons++) {
        const struct module_pattern *pattern = &patterns->others.items[i];
        if (pattern->glob ? fnmatch(pattern->glob, dotted, 0) == 0
                          : regexec(pattern->expression, name, 0, NULL, 0) == 0)
            *value = pattern->value;
    }
    return patterns->comparisons <= LIMIT_MODULE_COMPARISONS ||
           FAIL(error, "its lists of modules take more than %d comparisons to apply",
                LIMIT_MODULE_COMPARISONS);
}

void module_patterns_release(struct module_patterns *patterns) {
    for (size_t i = 0; i < patterns->others.count; i++) {
        struct module_pattern *pattern = &patterns->others.items[i];
        if (pattern->expression)
            regfree(pattern->expression);
        free(pattern->expression);
        free(pattern->glob);
    }
    free(patterns->others.items);
    json_decref(patterns->plain);
}

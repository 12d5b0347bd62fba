#include "base/text/short_name.h"

#include "base/array.h"
#include "base/text/text.h"

enum { WHOLE_BYTES = 47, DETAILED_BYTES = 56, MOST_DEPTH = 32 };

/* Takes the brackets that the text starts with, and all between them. */
static void take_group(struct text *text, char open, char close) {
    size_t size = 0;
    for (size_t depth = 0; size < text->size && (size == 0 || depth > 0); size++) {
        depth += text->bytes[size] == open;
        depth -= text->bytes[size] == close;
    }
    *text = text_after(*text, size);
}

/* Such as the shapes in "aten::mm [2, 3]". */
static bool starts_remark(struct text text) {
    return text_take(&text, " [") || (text_take(&text, " (") && !text_take(&text, "anonymous"));
}

/* Copies a C++ name without its argument lists and scopes. A lambda is known by the function that
 * holds it. */
static void drop_scopes(struct buffer *out, struct text name) {
    size_t starts[MOST_DEPTH] = {out->size}, depth = 0; /* of the qualified name at each depth */
    while (name.size > 0) {
        char next = *name.bytes;
        size_t *start = &starts[MIN(depth, MOST_DEPTH - 1)];
        if (next == '(' || next == '{' || next == '[') {
            take_group(&name, next, strchr("(){}[]", next)[1]);
        } else if (text_take(&name, "::{")) {
            name = (struct text){name.bytes - 1, name.size + 1};
        } else if (text_take(&name, "::operator") || text_take(&name, " const")) {
            continue;
        } else if (text_take(&name, "::")) {
            out->size = MIN(out->size, *start);
        } else if (next == ' ' && depth == 0 && starts_remark(name)) {
            buffer_append(out, name.bytes, name.size);
            return;
        } else if (next == ' ' && (name.size == 1 || name.bytes[1] == '>')) {
            name = text_after(name, 1);
        } else {
            buffer_append(out, &next, 1);
            name = text_after(name, 1);
            depth += next == '<';
            depth -= next == '>' && depth > 0;
            if (next == '<' || next == ' ' || next == ',')
                starts[MIN(depth, MOST_DEPTH - 1)] = out->size;
        }
    }
}

static bool is_detail(struct text argument) {
    return argument.size == 0 || text_is_digit(*argument.bytes) || *argument.bytes == '-' ||
           text_match(argument, "true|false|bool|char|short|int|long|float|double|unsigned char|"
                                "signed char|unsigned int|unsigned long|half|bfloat16|bfloat16_t|"
                                "half_t|nv_bfloat16|array");
}

/* Copies a name without the template arguments that are details, or lists that have no others. */
static void drop_details(struct buffer *out, struct text name) {
    size_t first = out->size;
    while (name.size > 0 && !out->failed) {
        size_t size = strcspn(name.bytes, "<,>");
        struct text word = text_trim((struct text){name.bytes, size});
        char mark = name.bytes[size];
        name = text_after(name, MIN(size + 1, name.size));
        if (out->size > first && is_detail(word)) {
            if (mark == '<') {
                name = (struct text){name.bytes - 1, name.size + 1};
                take_group(&name, '<', '>');
                continue;
            }
            word.size = 0;
        }
        if (word.size > 0 && out->size > first && out->bytes[out->size - 1] != '<')
            buffer_append_text(out, ", ");
        buffer_append(out, word.bytes, word.size);
        if (mark == '>' && out->size > first && out->bytes[out->size - 1] == '<')
            out->size--;
        else if (mark == '<' || mark == '>')
            buffer_append(out, &mark, 1);
    }
}

static void shorten_cpp(struct buffer *out, struct text name) {
    struct buffer plain = {0};
    drop_scopes(&plain, name);
    if (plain.size > DETAILED_BYTES && strchr(buffer_text(&plain), '<'))
        drop_details(out, text_of(buffer_text(&plain)));
    else
        buffer_append_text(out, buffer_text(&plain));
    buffer_release_part(out, &plain);
}

static bool is_cpp(const char *name) {
    size_t word = strcspn(name, " (<");
    return strstr(name, "::") ||
           (name[word] && name[word] != ' ' && text_ends_with(text_of(name), ")"));
}

void short_name_append(struct buffer *out, const char *name) {
    size_t start = out->size;
    struct text text = text_of(name);
    bool is_function = text_ends_with(text, ")") && text_take(&text, "void ");
    if (is_function || (text.size > WHOLE_BYTES && is_cpp(name)))
        shorten_cpp(out, text);
    if (out->size == start)
        buffer_append(out, text.bytes, text.size);
    if (out->size - start > SHORT_NAME_BYTES) {
        out->size = start + SHORT_NAME_BYTES - strlen("…");
        while (out->size > start && (out->bytes[out->size] & 0xC0) == 0x80) /* inside a character */
            out->size--;
        buffer_append_text(out, "…");
    }
}

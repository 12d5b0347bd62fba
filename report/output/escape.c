#include "report/output/escape.h"

#include <string.h>

#include "base/array.h"
#include "base/text/csv_row.h"

#define REPLACEMENT "\uFFFD"
enum { NOT_UTF8 = -1, LAST_CHARACTER = 0x10FFFF };

/* Reads one character, or one byte as NOT_UTF8. */
static size_t decode(const char *text, wchar_t *character) {
    *character = (unsigned char)*text;
    if (*character < 0x80)
        return 1;
    mbstate_t state = {0};
    size_t size = mbrtowc(character, text, strnlen(text, 4), &state);
    if (size <= 4 && *character <= LAST_CHARACTER)
        return size;
    *character = NOT_UTF8;
    return 1;
}

static bool is_letter_or_digit(char byte) {
    return (unsigned)((byte | ' ') - 'a') < 26 || (unsigned)(byte - '0') < 10;
}

/* `replace` appends what stands for a character and returns true, or leaves it as it is. */
static inline void escape(struct buffer *out, const char *text,
                          bool (*replace)(struct buffer *out, wchar_t character)) {
    for (size_t size; *text; text += size) {
        for (size = 0; is_letter_or_digit(text[size]);)
            size++;
        buffer_append(out, text, size);
        if (!*(text += size))
            break;
        wchar_t character;
        size = decode(text, &character);
        if (character == NOT_UTF8)
            buffer_append_text(out, REPLACEMENT);
        else if (!replace(out, character))
            buffer_append(out, text, size);
    }
}

static bool replace_json(struct buffer *out, wchar_t character) {
    if (character == '"' || character == '\\')
        buffer_printf(out, "\\%c", (char)character);
    else if (character < ' ' || (character >= 0x7F && character <= 0x9F))
        buffer_printf(out, "\\u%04x", (unsigned)character);
    else
        return false;
    return true;
}

void escape_json(struct buffer *out, const char *text) {
    /* Nearly every key and name is plain ASCII, which is copied without being decoded. */
    char *start = buffer_reserve(out, 1 + strlen(text)), *at = start;
    if (!start)
        return;
    for (*at++ = '"'; *text > '"' && *text < 0x7F && *text != '\\';)
        *at++ = *text++;
    out->size += (size_t)(at - start);
    if (*text)
        escape(out, text, replace_json);
    buffer_append(out, "\"", 1);
}

static bool is_blank(char byte) {
    return (unsigned char)byte <= ' ' || (unsigned char)byte >= 0x80; /* may be a no-break space */
}

void escape_csv(struct buffer *out, const char *text) {
    size_t size = strlen(text);
    bool formula = csv_looks_like_formula(text);
    bool quoted = text[strcspn(text, "\",;\t\r\n")] ||
                  (size > 0 && (is_blank(text[0]) || is_blank(text[size - 1])));
    if (!quoted && !formula) {
        buffer_append(out, text, size);
        return;
    }
    buffer_append(out, "\"", quoted);
    buffer_append(out, "'", formula);
    for (const char *quote; (quote = strchr(text, '"')); text = quote + 1) {
        buffer_append(out, text, (size_t)(quote - text));
        buffer_append(out, "\"\"", 2);
    }
    buffer_append_text(out, text);
    buffer_append(out, "\"", quoted);
}

static bool reorders_text(wchar_t character) {
    return (character >= 0x2028 && character <= 0x202E) ||
           (character >= 0x2066 && character <= 0x2069) || character == 0x200E ||
           character == 0x200F || character == 0xFFFE || character == 0xFFFF;
}

static bool replace_control(struct buffer *out, wchar_t character) {
    if (character == '\n' || character == '\t' || character == '\r')
        buffer_append_text(out, character == '\n' ? "\\n" : character == '\t' ? "\\t" : "\\r");
    else if (character < ' ' || (character >= 0x7F && character <= 0x9F))
        buffer_printf(out, "\\x%02x", (unsigned)character);
    else if (reorders_text(character))
        buffer_printf(out, "\\u%04x", (unsigned)character);
    else
        return false;
    return true;
}

void escape_terminal(struct buffer *out, const char *text) {
    escape(out, text, replace_control);
}

static bool replace_html(struct buffer *out, wchar_t character) {
    if (!wcschr(L"&<>\"'", character))
        return replace_control(out, character);
    buffer_printf(out, "&#%d;", (int)character);
    return true;
}

void escape_html(struct buffer *out, const char *text) {
    escape(out, text, replace_html);
}

/* A pull request turns @name and #1 into links even after a backslash, so a zero-width space
 * follows those signs. */
static bool replace_markdown(struct buffer *out, wchar_t character) {
    if (character == '<' || character == '>' || character == '&')
        buffer_append_text(out, character == '<' ? "&lt;" : character == '>' ? "&gt;" : "&amp;");
    else if (character == '@' || character == '#')
        buffer_printf(out, "\\%c&#8203;", (char)character);
    else if (wcschr(L"\\`*_[]|~$", character))
        buffer_printf(out, "\\%c", (char)character);
    else
        return replace_control(out, character);
    return true;
}

void escape_markdown(struct buffer *out, const char *text) {
    escape(out, text, replace_markdown);
}

size_t printed_take(const char *text, size_t size, size_t *width) {
    size_t at = 0;
    while (at < size) {
        wchar_t character;
        size_t bytes = decode(text + at, &character);
        int columns = character < 0x80 ? 1 : wcwidth(character);
        size_t taken = columns < 0 ? 1 : (size_t)columns;
        if (taken > *width)
            break;
        *width -= taken;
        at += bytes;
    }
    return at;
}

size_t printed_width(const char *text, size_t size) {
    size_t left = (size_t)-1;
    printed_take(text, size, &left);
    return (size_t)-1 - left;
}

void printed_shorten(struct buffer *out, const char *text, size_t width) {
    size_t size = strlen(text), whole = printed_width(text, size);
    if (whole <= width) {
        buffer_append(out, text, size);
        return;
    }
    size_t head = width / 2, tail = MAX(width - head, 1) - 1;
    buffer_append(out, text, printed_take(text, size, &head));
    buffer_append_text(out, "…");
    size_t skipped = whole - tail - head;
    size_t at = printed_take(text, size, &skipped);
    if (skipped > 0) { /* a wide character straddles the cut */
        skipped = 2;
        at += printed_take(text + at, size - at, &skipped);
    }
    buffer_append(out, text + at, size - at);
}

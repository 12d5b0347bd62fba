#include "base/text/text.h"

#include <ctype.h>

#include "base/array.h"

#define NO_BREAK_SPACE "\xC2\xA0"

struct text text_trim_blanks(struct text text) {
    while (text_take(&text, " ") || text_take(&text, "\t") || text_take(&text, NO_BREAK_SPACE))
        continue;
    for (;;) {
        const char *end = text.bytes + text.size;
        if (text.size >= 1 && (end[-1] == ' ' || end[-1] == '\t'))
            text.size -= 1;
        else if (text.size >= 2 && memcmp(end - 2, NO_BREAK_SPACE, 2) == 0)
            text.size -= 2;
        else
            return text;
    }
}

/* Takes the next letter or digit, in lower case; 0 at the end. A micro sign is a "u". */
static int take_letter(struct text *text) {
    while (text->size > 0) {
        if (text_take(text, "µ") || text_take(text, "μ"))
            return 'u';
        unsigned char byte = (unsigned char)*text->bytes;
        *text = text_after(*text, 1);
        if (isalnum(byte))
            return tolower(byte);
    }
    return 0;
}

static bool same_letters(struct text text, struct text other) {
    for (;;) {
        int letter = take_letter(&text);
        if (letter != take_letter(&other))
            return false;
        if (letter == 0)
            return true;
    }
}

unsigned text_match(struct text text, const char *spellings) {
    for (unsigned place = 1;; place++) {
        const char *end = strchrnul(spellings, '|');
        if (same_letters(text, (struct text){spellings, (size_t)(end - spellings)}))
            return place;
        if (*end == '\0')
            return 0;
        spellings = end + 1;
    }
}

unsigned text_match_hash(struct text text) {
    unsigned hash = 0;
    for (int letter; (letter = take_letter(&text)) != 0;)
        hash = hash * 37 + (unsigned)letter;
    return hash;
}

bool text_check_start(struct text *start, const char *origin, struct error *error) {
    if (text_take(start, "\xFF\xFE") || text_take(start, "\xFE\xFF"))
        return FAIL(error, "%s is UTF-16 text; save it as UTF-8", origin);
    if (memchr(start->bytes, '\0', MIN(start->size, 64)))
        return FAIL(error, "%s is not UTF-8 text: it is binary, compressed or UTF-16", origin);
    text_take(start, "\xEF\xBB\xBF");
    return true;
}

static bool is_one_of(struct text text, size_t at, const char *bytes) {
    return at < text.size && text.bytes[at] && strchr(bytes, text.bytes[at]);
}

struct text text_after_stamp(struct text line) {
    size_t at = is_one_of(line, 0, "["), colons = 0;
    if (!is_one_of(line, at, "0123456789"))
        return line;
    /* A space may separate the date from the time. */
    for (; is_one_of(line, at, colons ? "0123456789:.,+-Z" : "0123456789:-/T "); at++)
        colons += line.bytes[at] == ':';
    return colons < 2 ? line : text_after(line, at + is_one_of(line, at, "]"));
}

#include "tests/cli/edits.h"

#include <string.h>

const char *sample_text(const char *name) {
    return read_file(sample_path(name), NULL);
}

const char *text_before(const char *text, const char *old) {
    const char *found = strstr(text, old);
    require(found);
    return text_printf("%.*s", (int)(found - text), text);
}

const char *replace_first(const char *text, const char *old, const char *new) {
    const char *before = text_before(text, old);
    return text_printf("%s%s%s", before, new, text + strlen(before) + strlen(old));
}

const char *replace_all(const char *text, const char *old, const char *new) {
    const char *before = text_before(text, old), *after = text + strlen(before) + strlen(old);
    return text_printf("%s%s%s", before, new,
                       strstr(after, old) ? replace_all(after, old, new) : after);
}

const char *wrap_lines(const char *text, const char *prefix, const char *suffix) {
    const char *wrapped = replace_all(text, "\n", text_printf("%s\n%s", suffix, prefix));
    return text_printf("%s%.*s", prefix, (int)(strlen(wrapped) - strlen(prefix)), wrapped);
}

struct result summarize_text(const char *text) {
    return RUN("qprof", "summarize", write_text("input", text), "--json", "--per-core");
}

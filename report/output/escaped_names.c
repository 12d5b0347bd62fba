#include "report/output/escaped_names.h"

bool escaped_names_add(struct escaped_names *names, struct error *error) {
    size_t start = names->ends.count > 0 ? names->ends.items[names->ends.count - 1] : 0;
    names->longest = MAX(names->longest, names->text.size - start);
    return buffer_check(&names->text, error) && ARRAY_PUSH(&names->ends, error, names->text.size);
}

bool escaped_names_init(struct escaped_names *names, const struct trace *trace,
                        enum name_space space, void (*escape)(struct buffer *, const char *),
                        struct error *error) {
    for (uint32_t i = 0; i < trace->catalog.names[space].count; i++) {
        escape(&names->text, trace_name(trace, space, i));
        if (!escaped_names_add(names, error))
            return false;
    }
    return true;
}

void escaped_names_release(struct escaped_names *names) {
    buffer_release(&names->text);
    free(names->ends.items);
}

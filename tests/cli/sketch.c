#include "tests/cli/sketch.h"

#include <string.h>

#include "base/buffer.h"

enum { MOST_DEPTH = 16, MOST_WORDS = 32 };

struct sketcher {
    struct buffer csv;
    unsigned core, depth;
    unsigned long long cycle;
    const char *open[MOST_DEPTH];
};

static void put_event(struct sketcher *sketcher, const char *kind, const char *name,
                      const char *value) {
    buffer_printf(&sketcher->csv, "%u,%s,%s,%llu,%s\n", sketcher->core, kind, name, sketcher->cycle,
                  value);
}

static void put_word(struct sketcher *sketcher, char *word) {
    static const char MARKS[] = "~@+";
    static const char *const KINDS[] = {"stall", "busy", "amount"};
    char *equals = strrchr(word, '=');
    if (*word == '|') {
        sketcher->core++;
        sketcher->cycle = 0;
    } else if (*word == '[') {
        require(sketcher->depth < MOST_DEPTH);
        put_event(sketcher, "begin", sketcher->open[sketcher->depth++] = word + 1, "");
    } else if (*word == ']') {
        require(sketcher->depth > 0);
        put_event(sketcher, "end", sketcher->open[--sketcher->depth], "");
    } else {
        require(equals);
        *equals = '\0';
        const char *mark = strchr(MARKS, *word);
        if (*word != '.')
            put_event(sketcher, mark ? KINDS[mark - MARKS] : "exec", word + !!mark, equals + 1);
        if (!mark || *mark == '~')
            sketcher->cycle += strtoull(equals + 1, NULL, 10);
    }
}

const char *sketch(const char *path, const char *words, const char *settings) {
    struct sketcher sketcher = {0};
    buffer_append_text(&sketcher.csv, "core,kind,name,cycle,value\n");
    char *rest = keep(strdup(words));
    for (char *word; (word = strtok_r(rest, " ", &rest));)
        put_word(&sketcher, word);
    const char *command[MOST_WORDS + 1] = {"qtrace", "pack", "sketch.csv", "-o", path};
    write_text("sketch.csv", buffer_text(&sketcher.csv));
    buffer_release(&sketcher.csv);
    size_t count = 5;
    rest = keep(strdup(settings));
    for (char *word; count + 2 <= MOST_WORDS && (word = strtok_r(rest, " ", &rest));) {
        command[count++] = "--set";
        command[count++] = word;
    }
    expect_status(0, run_words(NULL, command));
    return path;
}

static void put_entry(struct buffer *json, const char *name, size_t exec, size_t stall) {
    buffer_printf(json,
                  "{\"name\": \"%s\", \"data\": {\"TotalCycles\": %zu, \"ExecCycles\": "
                  "{\"COMPUTE\": %zu}, \"StallCycles\": {\"LOAD\": %zu}}}",
                  name, exec + stall, exec, stall);
}

const char *sketch_numbered(const char *path, const unsigned (*cycles)[2], size_t count) {
    struct buffer json = {0};
    size_t exec = 0, stall = 0;
    buffer_append_text(&json, "[");
    for (size_t i = 0; i < count; i++) {
        char name[64];
        snprintf(name, sizeof name, "region: %zu / %zu", i + 1, count);
        put_entry(&json, name, cycles[i][0], cycles[i][1]);
        buffer_append_text(&json, ",\n");
        exec += cycles[i][0];
        stall += cycles[i][1];
    }
    put_entry(&json, "default", exec, stall);
    buffer_append_text(&json, "]\n");
    write_text(path, buffer_text(&json));
    buffer_release(&json);
    return path;
}

/* The README and the manual tell the truth: their sessions run, and their links lead somewhere. */
#include <glob.h>
#include <string.h>
#include <unistd.h>

#include "tests/support/run.h"

static const char *take_line(const char **text) {
    size_t size = strcspn(*text, "\n");
    const char *line = text_printf("%.*s", (int)size, *text);
    *text += size + ((*text)[size] == '\n');
    return line;
}

/* In a console block, "$ " starts a command. Its output must have the lines below it, in order. */
static size_t run_sessions(const char *path) {
    size_t commands = 0;
    const char *output = NULL;
    for (const char *text = read_file(path, NULL); *text;) {
        const char *line = take_line(&text);
        if (strncmp(line, "```", 3) == 0) {
            output = strcmp(line, "```console") == 0 ? "" : NULL;
        } else if (output && strncmp(line, "$ ", 2) == 0) {
            output = text_printf("\n%s", RUN_OK("bash", "-c", line + 2).out);
            commands++;
        } else if (output && *line && strcmp(line, "…") != 0) {
            const char *found = strstr(output, text_printf("\n%s\n", line));
            if (!found)
                stop_test(path, 0, "this line is not in the output:\n%s\n%s", line, output);
            output = found + 1;
        }
    }
    return commands;
}

static size_t follow_links(const char *path) {
    size_t links = 0;
    const char *text = read_file(path, NULL);
    for (; (text = strstr(text, "](")); links++) {
        text += 2;
        const char *target = text_printf("%.*s/%.*s", (int)(strrchr(path, '/') - path), path,
                                         (int)strcspn(text, "#)"), text);
        if (strncmp(text, "https:", 6) != 0 && !file_exists(target))
            stop_test(path, 0, "%s is missing", target);
    }
    return links;
}

static size_t for_each_page(size_t (*check)(const char *path)) {
    glob_t pages;
    size_t count = check(source_path("README.md"));
    require(glob(source_path("docs/*.md"), 0, NULL, &pages) == 0);
    require(glob(source_path("docs/*/*.md"), GLOB_APPEND, NULL, &pages) == 0);
    for (size_t i = 0; i < pages.gl_pathc; i++)
        count += check(pages.gl_pathv[i]);
    globfree(&pages);
    return count;
}

static void every_session_gives_the_output_shown(void **state) {
    (void)state;
    require(symlink(source_path("samples"), "samples") == 0);
    setenv("PATH", text_printf("%s:%s", build_path(""), getenv("PATH")), true);
    setenv("PARALLEL_HOME", ".", true);
    assert_true(for_each_page(run_sessions) >= 15);
}

static void every_link_leads_somewhere(void **state) {
    (void)state;
    assert_true(for_each_page(follow_links) >= 30);
}

int main(void) {
    need_program("gnuplot");
    need_program("parallel");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_session_gives_the_output_shown),
        cmocka_unit_test(every_link_leads_somewhere),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

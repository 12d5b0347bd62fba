#include "cli/help.h"

#include <string.h>

#include "base/text/text.h"

struct option_label help_option_label(const struct option_spec *spec) {
    struct option_label label;
    char letter[] = {'-', spec->letter, ',', ' ', '\0'};
    snprintf(label.text, sizeof label.text, "%s--%s%s%s", spec->letter ? letter : "", spec->name,
             spec->value ? " " : "", spec->value ? spec->value : "");
    return label;
}

static void put_examples(struct page *page, const char *examples, size_t most) {
    for (struct text rest = text_of(examples); rest.size > 0 && most-- > 0;) {
        struct text line = text_take_until(&rest, '\n');
        buffer_printf(&page->stream->buffer, "  %.*s\n", (int)line.size, line.bytes);
    }
}

void help_version(struct page *page, const struct executable *program) {
    page_line(page, "%s %s", program->name, QTRACE_VERSION);
}

void help_program(struct page *page, const struct executable *program) {
    page_heading(page, "Usage: %s COMMAND [OPTIONS]", program->name);
    page_paragraph(page, "%s.", program->summary);
    page_heading(page, "Commands:");
    for (const struct command *const *command = program->commands; *command; command++)
        page_definition(page, (*command)->name, 10, (*command)->summary);
    page_heading(page, "Examples:");
    for (const struct command *const *command = program->commands; *command; command++)
        put_examples(page, (*command)->examples, 1);
    page_paragraph(page, "'%s COMMAND --help' says more, and '%s --version' gives the version.",
                   program->name, program->name);
    page_paragraph(page, EXIT_STATUS_HELP);
}

void help_command(struct page *page, const struct executable *program,
                  const struct command *command) {
    page_heading(page, "Usage: %s %s %s%s", program->name, command->name, command->operands,
                 command->options[0] ? " [OPTIONS]" : "");
    page_paragraph(page, "%s.", command->summary);
    for (struct text rest = text_of(command->description); rest.size > 0;) {
        struct text line = text_take_until(&rest, '\n');
        page_paragraph(page, "%.*s", (int)line.size, line.bytes);
    }
    size_t width = 0;
    for (const struct option_spec *const *spec = command->options; *spec; spec++)
        width = MAX(width, strlen(help_option_label(*spec).text));
    if (width > 0)
        page_heading(page, "Options:");
    for (const struct option_spec *const *spec = command->options; *spec; spec++)
        page_definition(page, help_option_label(*spec).text, width, (*spec)->help);
    page_heading(page, "Examples:");
    put_examples(page, command->examples, SIZE_MAX);
}

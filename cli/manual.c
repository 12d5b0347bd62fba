
#include <string.h>

#include "base/text/text.h"
#include "cli/help.h"

/* Writes each line of the text after the request `before`. */
static void put_roff(struct buffer *out, const char *before, const char *text) {
    for (struct text rest = text_of(text); rest.size > 0;) {
        struct text line = text_take_until(&rest, '\n');
        buffer_printf(out, "%s\\&", before);
        for (const char *at = line.bytes; at < line.bytes + line.size; at++) {
            const char *special = *at == '-'    ? "\\-"
                                  : *at == '\\' ? "\\e"
                                  : *at == '\'' ? "\\(aq"
                                                : NULL;
            buffer_append(out, special ? special : at, special ? strlen(special) : 1);
        }
        buffer_append(out, "\n", 1);
    }
}

static void put_roff_command(struct buffer *out, const struct executable *program,
                             const struct command *command) {
    buffer_printf(out, ".SS %s %s %s\n%s.\n", program->name, command->name, command->operands,
                  command->summary);
    put_roff(out, ".PP\n", command->description);
    for (const struct option_spec *const *spec = command->options; *spec; spec++) {
        put_roff(out, ".TP\n.B ", help_option_label(*spec).text);
        put_roff(out, "", (*spec)->help);
    }
    buffer_append_text(out, ".PP\nExamples:\n.RS\n.EX\n");
    put_roff(out, "", command->examples);
    buffer_append_text(out, ".EE\n.RE\n");
}

void manual_roff(struct page *page, const struct executable *program) {
    struct buffer *out = &page->stream->buffer;
    buffer_printf(out,
                  ".\\\" -*- coding: UTF-8 -*-\n.TH %s 1 \"\" \"qtrace %s\"\n.nh\n.ad l\n"
                  ".SH NAME\n%s \\- %s\n.SH SYNOPSIS\n.B %s\nCOMMAND [OPTIONS]\n.SH COMMANDS\n",
                  program->name, QTRACE_VERSION, program->name, program->summary, program->name);
    for (const struct command *const *command = program->commands; *command; command++)
        put_roff_command(out, program, *command);
    put_roff(out, ".SH EXIT STATUS\n", EXIT_STATUS_HELP);
    buffer_append_text(out, ".SH SEE ALSO\n.BR qtrace (1),\n.BR qprof (1),\n"
                            "and the manual in share/doc/qtrace.\n");
}

/* Offers the words of a value such as "name|order"; an upper-case one is left to file names. */
static void put_choices(struct buffer *out, const char *command, const char *before,
                        const char *word, const char *choices) {
    size_t size = strspn(choices, "abcdefghijklmnopqrstuvwxyz|");
    if (!memchr(choices, '|', size))
        return;
    buffer_printf(out, "    '%s %s%s'*) words='", command, before, word);
    for (size_t i = 0; i < size; i++)
        buffer_append(out, choices[i] == '|' ? " " : &choices[i], 1);
    buffer_append_text(out, "' ;;\n");
}

void manual_completion(struct page *page, const struct executable *program) {
    struct buffer *out = &page->stream->buffer;
    const struct command *const *command;
    buffer_printf(out, "_%s() {\n  local words=\n  case \"${COMP_WORDS[1]} $3 $2\" in\n",
                  program->name);
    for (command = program->commands; *command; command++) {
        const char *name = (*command)->name;
        const struct option_spec *const *spec;
        buffer_printf(out, "    '%s '*' -'*) words='--help", name);
        for (spec = (*command)->options; *spec; spec++)
            buffer_printf(out, " --%s", (*spec)->name);
        buffer_append_text(out, "' ;;\n");
        put_choices(out, name, "", name, (*command)->operands);
        for (spec = (*command)->options; *spec; spec++)
            put_choices(out, name, "--", (*spec)->name, (*spec)->value ? (*spec)->value : "");
    }
    buffer_append_text(out, "  esac\n  ((COMP_CWORD > 1)) || words='--help --version");
    for (command = program->commands; *command; command++)
        buffer_printf(out, " %s", (*command)->name);
    buffer_printf(out,
                  "'\n  mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$2\")\n}\n"
                  "complete -o default -F _%s %s\n",
                  program->name, program->name);
}

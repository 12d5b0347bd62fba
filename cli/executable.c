#include "cli/command.h"

#include <fcntl.h>
#include <locale.h>
#include <malloc.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/text/text.h"
#include "cli/help.h"
#include "cli/standard_streams.h"
#include "cli/terminal.h"

/* What a program prints about itself. */
static const struct {
    const char *word;
    void (*print)(struct page *page, const struct executable *program);
} TOPICS[] = {
    {"--help", help_program},    {"-h", help_program},   {"help", help_program},
    {"--version", help_version}, {"--man", manual_roff}, {"--completion", manual_completion},
};

static const struct command *find_command(const struct executable *program, const char *name) {
    const struct command *const *command = program->commands;
    while (*command && strcmp((*command)->name, name) != 0)
        command++;
    return *command;
}

static bool asks_for_help(int count, char **words) {
    for (int i = 1; i < count && strcmp(words[i], "--") != 0; i++)
        if (strcmp(words[i], "--help") == 0 || strcmp(words[i], "-h") == 0)
            return true;
    return false;
}

static bool check_operands(const struct command *command, const struct arguments *arguments,
                           struct error *error) {
    size_t least = 0, most = 0;
    for (struct text rest = text_of(command->operands); rest.size > 0; most++)
        least += *text_take_until(&rest, ' ').bytes != '[';
    if (arguments->operands.count < least)
        return FAIL(error, "%s needs %s", command->name, command->operands);
    if (arguments->operands.count > most && !strstr(command->operands, "..."))
        return FAIL(error, "'%s' is one operand too many", arguments->operands.items[most]);
    return true;
}

static enum exit_status run_command(const struct executable *program, const struct command *command,
                                    int count, char **words, struct error *error) {
    struct arguments arguments = {command, .words = words};
    enum exit_status status = STATUS_FAILED;
    if (arguments_parse(&arguments, command->options, count - 1, words + 1, error) &&
        check_operands(command, &arguments, error)) {
        if (!program->prepare || program->prepare(&arguments, error))
            status = command->run(&arguments, error);
    } else {
        struct error cause = *error;
        error_set(error, "%s; see '%s %s --help'", cause.message, program->name, command->name);
    }
    arguments_release(&arguments);
    return status;
}

static enum exit_status dispatch(const struct executable *program, int count, char **words,
                                 struct error *error) {
    struct stream stream = {.file = count > 1 ? stdout : stderr};
    struct page page = terminal_page(&stream);
    const char *word = count > 1 ? words[1] : "--help";
    const struct command *command = find_command(program, word);
    if (command && !asks_for_help(count, words))
        return run_command(program, command, count, words, error);
    if (count > 2 && strcmp(word, "help") == 0)
        command = find_command(program, word = words[2]);
    size_t topic = 0;
    while (topic < COUNT_OF(TOPICS) && strcmp(word, TOPICS[topic].word) != 0)
        topic++;
    if (command) {
        help_command(&page, program, command);
    } else if (topic < COUNT_OF(TOPICS)) {
        TOPICS[topic].print(&page, program);
    } else {
        error_set(error, "'%s' is not a command; see '%s --help'", word, program->name);
        return STATUS_FAILED;
    }
    return stream_close(&stream, true, error) && (count > 1 || FAIL(error, "give a command"))
               ? STATUS_DONE
               : STATUS_FAILED;
}

static void prepare_process(void) {
    setlocale(LC_CTYPE, "C.UTF-8");
    /* A closed pipe or a file size limit then makes a write fail, instead of killing us. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    /* Fill a closed standard descriptor with an unusable one, so that no file takes its number. */
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
#ifdef M_ARENA_MAX
    /* glibc would reserve 64 MiB for each thread, which counts against `ulimit -v`. */
    mallopt(M_ARENA_MAX, 2);
#endif
}

int executable_run(const struct executable *program, int count, char **words) {
    prepare_process();
    struct error error;
    struct standard_streams saved;
    enum exit_status status = standard_streams_replace(&saved) || FAIL_MEMORY(&error)
                                  ? dispatch(program, count, words, &error)
                                  : STATUS_FAILED;
    if (status != STATUS_FAILED && (fflush(stdout) != 0 || ferror(stdout))) {
        error_set_system(&error, "cannot write the output");
        status = STATUS_FAILED;
    }
    if (status == STATUS_FAILED)
        terminal_say("%s: %s", program->name, error.message);
    standard_streams_restore(&saved);
    return (int)status;
}

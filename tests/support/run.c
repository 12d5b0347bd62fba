#include "tests/support/run.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"

static const char OUT[] = ".stdout", ERR[] = ".stderr";

pid_t run_start(int input, int output, const char *const *words) {
    bool ours = strcmp(words[0], "qtrace") == 0 || strcmp(words[0], "qprof") == 0;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (input < 0)
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    else
        posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    unlink(OUT);
    unlink(ERR);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, OUT, O_WRONLY | O_CREAT, 0600);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, ERR, O_WRONLY | O_CREAT, 0600);
    if (output >= 0)
        posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    pid_t child;
    int refusal = posix_spawnp(&child, ours ? build_path(words[0]) : words[0], &actions, NULL,
                               (char *const *)words, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (refusal)
        stop_test(__FILE__, __LINE__, "cannot start %s: %s", words[0], strerror(refusal));
    return child;
}

struct result run_wait(pid_t child) {
    int status;
    require(waitpid(child, &status, 0) == child);
    struct result result = {.status =
                                WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                            .err = read_file(ERR, NULL)};
    result.out = read_file(OUT, &result.out_size);
    return result;
}

struct result run_words(const char *input, const char *const *words) {
    if (!input)
        return run_wait(run_start(-1, -1, words));
    int ends[2];
    size_t size;
    const char *bytes = read_file(input, &size);
    require(pipe2(ends, O_CLOEXEC) == 0);
    pid_t child = run_start(ends[0], -1, words);
    close(ends[0]);
    void (*before)(int) = signal(SIGPIPE, SIG_IGN); /* the program may refuse its input unread */
    file_write(ends[1], bytes, size);
    signal(SIGPIPE, before);
    close(ends[1]);
    return run_wait(child);
}

struct result check_status(int status, struct result result, const char *file, int line) {
    if (result.status != status)
        stop_test(file, line, "the status is %d, not %d:\n%s", result.status, status, result.err);
    return result;
}

json_t *parse_json(const char *text) {
    json_error_t problem;
    json_t *json = json_loads(text, JSON_REJECT_DUPLICATES, &problem);
    if (!json)
        stop_test(__FILE__, __LINE__, "line %d: %s, in:\n%.2000s", problem.line, problem.text,
                  text);
    return keep_json(json);
}

json_t *json_at(const json_t *json, const char *path) {
    size_t size = strcspn(path, ".");
    json_t *next = json_is_array(json) ? json_array_get(json, strtoul(path, NULL, 10))
                                       : json_object_getn(json, path, size);
    return next && path[size] ? json_at(next, path + size + 1) : next;
}

static const json_t *expect_type(const json_t *value, bool right, const char *path) {
    if (!right)
        stop_test(__FILE__, __LINE__, "%s is %s", path,
                  value ? (const char *)keep(json_dumps(value, JSON_ENCODE_ANY)) : "missing");
    return value;
}

int64_t count_at(const json_t *json, const char *path) {
    const json_t *value = json_at(json, path);
    return json_integer_value(expect_type(value, json_is_integer(value), path));
}

double number_at(const json_t *json, const char *path) {
    const json_t *value = json_at(json, path);
    return json_number_value(expect_type(value, json_is_number(value), path));
}

const char *text_at(const json_t *json, const char *path) {
    const json_t *value = json_at(json, path);
    return json_string_value(expect_type(value, json_is_string(value), path));
}

#include "tests/bench/harness.h"

#include <fcntl.h>
#include <math.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

const char QTRACE[] = BINARY_DIR "/qtrace", QPROF[] = BINARY_DIR "/qprof";

void bench_fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    exit(2);
}

double bench_now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

struct timing bench_run(unsigned runs, const char *output, const char *const *words) {
    static const char ERRORS[] = "errors.txt";
    struct timing best = {INFINITY, 0};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output ? output : "/dev/null",
                                     O_WRONLY | O_CREAT, 0600);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, ERRORS, O_WRONLY | O_CREAT, 0600);
    while (runs-- > 0) {
        unlink(ERRORS);
        if (output)
            unlink(output);
        pid_t child;
        int status = 0;
        struct rusage usage;
        double start = bench_now();
        if (posix_spawnp(&child, words[0], &actions, NULL, (char *const *)words, environ) != 0 ||
            wait4(child, &status, 0, &usage) != child || status != 0) {
            char said[1000] = "";
            FILE *errors = fopen(ERRORS, "r");
            if (errors)
                said[fread(said, 1, sizeof said - 1, errors)] = '\0';
            bench_fail("%s failed: %s", words[0], said);
        }
        best.seconds = fmin(best.seconds, bench_now() - start);
        best.peak_bytes = fmax(best.peak_bytes, (double)usage.ru_maxrss * 1024);
    }
    posix_spawn_file_actions_destroy(&actions);
    return best;
}

double bench_file_bytes(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0)
        bench_fail("%s is missing", path);
    return (double)status.st_size;
}

void bench_title(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    putchar('\n');
    vprintf(format, arguments);
    va_end(arguments);
    printf("\n%-44s %-11s %9s %9s %8s  %s\n", "", "unit", "ours", "peer", "ratio", "target");
}

static void end_row(const char *relation, double target, bool met) {
    if (target > 0)
        printf("  %s %g, %s", relation, target, met ? "met" : "MISSED");
    putchar('\n');
    fflush(stdout);
}

void bench_compare(const char *what, const char *unit, double ours, double peer, double target) {
    printf("%-44s %-11s %9.4g %9.4g %7.2fx", what, unit, ours, peer, peer / ours);
    end_row("at least", target, peer / ours >= target);
}

static void start_lone_row(const char *what, const char *unit, double ours, double target) {
    printf("%-44s %-11s %9.4g%*s", what, unit, ours, target > 0 ? 19 : 0, "");
}

void bench_least(const char *what, const char *unit, double ours, double least) {
    start_lone_row(what, unit, ours, least);
    end_row("at least", least, ours >= least);
}

void bench_limit(const char *what, const char *unit, double ours, double most) {
    start_lone_row(what, unit, ours, most);
    end_row("at most", most, ours <= most);
}
